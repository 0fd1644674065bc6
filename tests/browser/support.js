// Makes reports with the program that GCSCOPE names, and opens them in the browser that
// GCSCOPE_BROWSER names: chromium, unless it is firefox.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Browser} Browser */
/** @typedef {import("playwright-core").BrowserContextOptions & {fragment?: string}} Options */

const PATIENCE = 120_000;

export const scratch = mkdtempSync(join(tmpdir(), "gcscope-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
/** @type {Map<string, string>} */
const reports = new Map();

/** @param {string[]} args @param {Buffer} [input] */
export function gcscope(args, input) {
  const result = spawnSync(process.env.GCSCOPE ?? "target/release/gcscope", args, { input, encoding: "utf8", maxBuffer: Infinity });
  if (result.error) throw result.error;
  return result;
}

/** Runs gcscope once for these arguments, and returns the page's path. @param {string[]} args @param {Buffer} [input] */
export function report(args, input) {
  const page = reports.get(args.join()) ?? join(scratch, `${reports.size}.html`);
  reports.set(args.join(), page);
  // A comparison writes its page whatever its verdict and exit status.
  const errors = existsSync(page) ? "" : gcscope([...args, "-o", page], input).stderr;
  assert.ok(existsSync(page), errors);
  return page;
}

/** Writes a file under `scratch`, and returns its path. @param {string} name @param {string} text */
export function scratchFile(name, text) {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** The program that a variable names, or else the first of `names` on the PATH. @param {string} variable @param {string[]} names */
function program(variable, names) {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((directory) => names.map((name) => join(directory, name)));
  const found = process.env[variable] ?? onPath.find(existsSync);
  if (!found) throw new Error(`install ${names[0]}, or set ${variable}`);
  return found;
}

export function launch() {
  if (process.env.GCSCOPE_BROWSER !== "firefox") return chromium.launch({ executablePath: program("CHROMIUM", ["chromium"]) });
  // This channel drives a stock Firefox. Playwright 1.66 sends it a command that the ESR lacks.
  return firefox.launch({ channel: "moz-firefox", executablePath: program("FIREFOX", ["firefox-esr", "firefox"]) });
}

/** Opens a file, waits for its charts, and collects whatever a page must never do. @param {Browser} browser @param {string} path @param {Options} options */
export async function open(browser, path, { fragment = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  page.setDefaultTimeout(PATIENCE);
  const address = pathToFileURL(path).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("request", (request) => request.url().startsWith(address) || request.url().startsWith("data:") || faults.push(`request: ${request.url()}`));
  await page.goto(address + fragment);
  if (!faults.length) await drawn(page);
  return { page, faults };
}

/** Runs `body` on a page, which must make no request and log no error. @param {Browser} browser @param {string} path @param {Options} options @param {(page: Page) => Promise<void>} body */
export async function onPage(browser, path, options, body) {
  const { page, faults } = await open(browser, path, options);
  try {
    assert.deepEqual(faults, []);
    await body(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until the page has followed its address, and painted every chart in view. @param {Page} page */
export function drawn(page) {
  return page.locator('body[aria-busy="false"]').waitFor();
}

/** Asks until the answer is the one expected. @param {() => Promise<unknown>} ask @param {unknown} expected A regular expression is matched. */
export async function eventually(ask, expected) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      const answer = await ask();
      return expected instanceof RegExp ? assert.match(String(answer), expected) : assert.deepEqual(answer, expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((done) => setTimeout(done, 30));
    }
  }
}

/** Waits for the text of the one element in view that `selector` finds. @param {Page} page @param {string} selector @param {RegExp | string} expected */
export function shows(page, selector, expected) {
  return eventually(() => page.locator(selector).filter({ visible: true }).innerText(), expected);
}

/** @param {Page} page @param {string} title */
export function chart(page, title) {
  return page.locator(`.view:not([hidden]) canvas[aria-label="Chart: ${title}"]`);
}

/** What a chart shows, in seconds. @param {Page} page @param {string} title */
export async function seconds(page, title) {
  return ((await chart(page, title).getAttribute("data-range")) ?? "").split(" ").map((nanos) => Number(nanos) / 1e9);
}

/** The titles of the charts in view, which must all show a series' colour. @param {Page} page */
export async function paintedCharts(page) {
  const charts = await page.locator(".view:not([hidden]) figure > canvas").evaluateAll((all) => all.map((canvas) => {
    if (!(canvas instanceof HTMLCanvasElement)) throw new Error("not a canvas");
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let coloured = 0;
    for (let at = 0; at < pixels.length && coloured < 4; at += 4) {
      const rgb = [pixels[at], pixels[at + 1], pixels[at + 2]];
      coloured += Number(pixels[at + 3] > 64 && Math.max(...rgb) - Math.min(...rgb) > 80);
    }
    return { title: canvas.parentElement?.querySelector("h3")?.textContent ?? "", coloured };
  }));
  assert.deepEqual(charts.filter(({ coloured }) => coloured < 4), []);
  return charts.map(({ title }) => title);
}

/** A log of six hours in Berlin, in which the clocks go back at 03:00. It has a pause each minute. */
export function logOfAutumnNight() {
  const lines = Array.from({ length: 360 }, (_, id) => {
    const unix = Date.parse("2026-10-24T22:10:00Z") + id * 60_000;
    const hours = unix < Date.parse("2026-10-25T01:00:00Z") ? 2 : 1;
    const local = new Date(unix + hours * 3_600_000).toISOString().replace("Z", `+0${hours}00`);
    const what = id === 200 ? "Full (System.gc()) 90M->20M(128M) 2500.000ms" : `Young (Allocation Failure) 90M->20M(128M) ${1 + (id % 7)}.000ms`;
    return `[${local}][${10 + id * 60}.000s][info][gc] GC(${id}) Pause ${what}\n`;
  });
  return scratchFile("autumn.log", lines.join(""));
}
