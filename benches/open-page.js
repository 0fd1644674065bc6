// The size of the HTML report on some inputs, and how long Chromium takes to open it.
// Usage: cargo build --release && npm ci && node benches/open-page.js INPUT...

import { statSync } from "node:fs";

import { launch, open, report } from "../tests/browser/support.js";

const ROUNDS = 5;

const begun = performance.now();
const path = report(process.argv.slice(2));
console.log(`${(statSync(path).size / 1e6).toFixed(2)} MB, written in ${Math.round(performance.now() - begun)} ms`);

const browser = await launch();
const times = [];
for (let round = 0; round < ROUNDS; round++) {
  const { page, faults } = await open(browser, path);
  if (faults.length) throw new Error(faults.join("\n"));
  // The second frame begins once the first, with every chart in it, has been shown.
  /** @type {number} */
  const shown = await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  times.push(Math.round(shown));
  await page.close();
}
await browser.close();
times.sort((one, other) => one - other);
console.log(`opened in ${times[ROUNDS >> 1]} ms (median; ${times[0]} to ${times[ROUNDS - 1]})`);
