// Makes reports with the program that GCSCOPE names, and opens them in Chromium.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const scratch = mkdtempSync(join(tmpdir(), "gcscope-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
let reports = 0;

/** Runs gcscope, and returns the page's path. @param {string[]} args @param {Buffer} [input] */
export function report(args, input) {
  const page = join(scratch, `${++reports}.html`);
  const { error, stderr } = spawnSync(process.env.GCSCOPE ?? "target/release/gcscope", [...args, "-o", page], { input });
  // A comparison writes its page whatever its verdict and exit status.
  if (!existsSync(page)) throw error ?? new Error(String(stderr));
  return page;
}

/** The Chromium that CHROMIUM names, or else the one on the PATH. */
export function launch() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("install chromium, or set CHROMIUM");
  return chromium.launch({ executablePath });
}

/**
 * Opens a file, waits for its charts, and collects whatever a page must never do.
 * @param {import("playwright-core").Browser} browser
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(browser, path, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  page.setDefaultTimeout(120_000);
  const address = pathToFileURL(path).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("request", (request) => request.url() === address || faults.push(`request: ${request.url()}`));
  await page.goto(address);
  if (!faults.length) await drawn(page);
  return { page, faults };
}

/** Waits until every chart in view has been painted. @param {Page} page */
export function drawn(page) {
  return page.waitForFunction(() =>
    [...document.querySelectorAll(".view:not([hidden]) figure")].every((figure) => figure.querySelector("[data-range]")));
}
