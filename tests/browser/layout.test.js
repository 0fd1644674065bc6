// The HTML report on a phone, to a screen reader and at its limits. It needs Chromium's touch
// events. tests/suite/html.rs runs this.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { after, test } from "node:test";

import axe from "axe-core";

import { chart, drawn, eventually, launch, logOfAutumnNight, onPage, paintedCharts, report, scratchFile, seconds, shows } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const G1 = "samples/g1.log";
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };
const browser = await launch();
after(() => browser.close());

/** @param {Page} page @param {string} id Of a view. @param {string} rest Of the address. */
async function goTo(page, id, rest = "") {
  await page.evaluate((fragment) => (location.hash = fragment), `#${id}${rest}`);
  await page.locator(`#${id}`).waitFor();
  await drawn(page);
}

/** Waits until what was last changed is on the screen. @param {Page} page */
function nextFrame(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/** @param {Page} page */
async function assertAccessible(page) {
  await page.evaluate(axe.source);
  // Boxes that scroll are given their names in the frame after they are laid out.
  await nextFrame(page);
  /** @type {import("axe-core").AxeResults} */
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
}

test("every sample's view draws its charts and fits a phone, behind an overview", () => onPage(browser, report(["samples"]), PHONE, async (page) => {
  assert.deepEqual(await paintedCharts(page), ["MMU", "Pause percentiles", "Heap after GC"]);
  const links = await page.locator("#overview td a").evaluateAll((all) => all.map((link) => link.getAttribute("href") ?? ""));
  assert.ok(links.length > 25);
  const seen = new Set();
  for (const link of links) {
    await goTo(page, link.slice(1), "&pause=1");
    for (const title of await paintedCharts(page)) seen.add(title.replace(/ of \d.*/, ""));
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), link);
  }
  for (const title of ["Stalled threads", "Concurrent cycles", "The pause", "Allocation and promotion"]) assert.ok(seen.has(title), title);
}));

test("two fingers zoom a chart, and a wide table keeps its first column in view", () => onPage(browser, report([G1]), PHONE, async (page) => {
  await chart(page, "Heap").scrollIntoViewIfNeeded();
  await nextFrame(page);
  const box = await chart(page, "Heap").boundingBox();
  assert.ok(box);
  const session = await page.context().newCDPSession(page);
  /** @param {"touchStart" | "touchMove" | "touchEnd"} type @param {number[]} places */
  const touch = (type, ...places) => session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map((x, id) => ({ x, y: box.y + 60, id })) });
  await touch("touchStart", 180, 220);
  for (const apart of [40, 60, 80]) await touch("touchMove", 200 - apart, 200 + apart);
  await touch("touchEnd");
  await shows(page, ".stretch h3", /^From .*\(1\.2\d s\)/);
  const [from, to] = await seconds(page, "Pauses");
  assert.ok(from > 1 && to < 4, `${from} to ${to}`);

  const list = page.locator(".list .scroll[tabindex]");
  await list.evaluate((box) => box.scrollTo(9999, 0));
  await eventually(() => list.evaluate((box) => box.scrollLeft > 0 && box.querySelector("td")?.getBoundingClientRect().left === box.getBoundingClientRect().left), true);
}));

test("axe finds no fault in any kind of view, light or dark, wide or narrow", async () => {
  await onPage(browser, report([G1, logOfAutumnNight()]), { ...PHONE, colorScheme: "dark" }, async (page) => {
    await assertAccessible(page);
    await goTo(page, "run-1", "&from=4s&to=5s&pause=51");
    await assertAccessible(page);
  });
  await onPage(browser, report(["compare", "--base", G1, "--new", logOfAutumnNight()]), {}, async (page) => {
    await assertAccessible(page);
    await goTo(page, "metric-1");
    await assertAccessible(page);
    await goTo(page, "new-1", "&from=3h&spot=0");
    await assertAccessible(page);
  });
});

test("a log with more pauses than a page can hold keeps its spike, and says what is not exact", async () => {
  const lines = Array.from({ length: 601_000 }, (_, id) => {
    const pause = id === 123_457 ? 87.654 : 1 + ((id * 7919) % 9000) / 1000;
    // Readings of the heap take long without optimisation, so there are only enough to be merged.
    const heap = id < 201_000 ? ` ${900 + (id % 97)}M->${id % 89}M(999M)` : "";
    return `[${(1 + id / 10).toFixed(3)}s][info][gc] GC(${id}) Pause Young (Allocation Failure)${heap} ${pause.toFixed(3)}ms\n`;
  });
  const path = report([scratchFile("long.log", lines.join(""))]);
  assert.ok(statSync(path).size < 10e6);
  await onPage(browser, path, { fragment: "#from=3h&to=4h" }, async (page) => {
    await shows(page, ".stretch", /not exact.*≈ (36,0|35,9)\d\d\s.*≈ 94\.5%.*87\.7 ms/s);
    assert.doesNotMatch(await page.locator(".stretch .tiles").innerText(), /p99/);
    await shows(page, "figure:has([aria-label='Chart: Heap']) .hint", /shaded bands/);
    await chart(page, "Pauses").focus();
    for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
    await shows(page, ".spot mark", /GC\(123457\).* 87\.654ms/);
  });
});
