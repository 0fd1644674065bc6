// The HTML report in Chromium. tests/suite/html.rs runs this.

import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { drawn, launch, open, report, scratch } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const G1 = "samples/g1.log";
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };
const browser = await launch();
after(() => browser.close());

/**
 * Runs `body` on a page, which must make no request and log no error.
 * @param {string} path @param {(page: Page) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
async function onPage(path, body, options) {
  const { page, faults } = await open(browser, path, options);
  assert.deepEqual(faults, []);
  await body(page);
  assert.deepEqual(faults, []);
  await page.close();
}

/** The titles of the charts in view, which must all show a series' colour. @param {Page} page */
async function paintedCharts(page) {
  const charts = await page.locator("figure > canvas:visible").evaluateAll((all) => all.map((canvas) => {
    if (!(canvas instanceof HTMLCanvasElement)) throw new Error("not a canvas");
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let coloured = 0;
    for (let at = 0; at < pixels.length; at += 4) {
      const rgb = [pixels[at], pixels[at + 1], pixels[at + 2]];
      coloured += Number(pixels[at + 3] > 128 && Math.max(...rgb) - Math.min(...rgb) > 80);
    }
    return { title: canvas.parentElement?.querySelector("h3")?.textContent ?? "", coloured };
  }));
  assert.deepEqual(charts.filter(({ coloured }) => coloured < 4), []);
  return charts.map(({ title }) => title);
}

/** @param {Page} page @param {string} title */
function chart(page, title) {
  return page.locator("figure:visible").filter({ has: page.getByRole("heading", { name: title, exact: true }) }).locator("> canvas");
}

/** What a chart shows, in seconds. @param {Page} page @param {string} title */
async function seconds(page, title) {
  return ((await chart(page, title).getAttribute("data-range")) ?? "").split(" ").map((nanos) => Number(nanos) / 1e9);
}

/** The selected line must be the file's own. Returns it. @param {Page} page @param {string} file */
async function selectedLine(page, file) {
  const mark = page.locator(".spot mark:visible");
  const line = readFileSync(file, "utf8").split("\n")[Number(await mark.getAttribute("data-line")) - 1];
  assert.equal(await mark.textContent(), line);
  return line;
}

test("every sample's view draws its charts and fits a phone, behind an overview", async () => {
  await onPage(report(["samples"]), async (page) => {
    assert.deepEqual(await paintedCharts(page), ["MMU", "Pause percentiles", "Heap after GC"]);
    const links = await page.locator("#overview td a").evaluateAll((all) => all.map((link) => link.getAttribute("href") ?? ""));
    assert.ok(links.length > 25);
    const seen = new Set();
    for (const link of links) {
      await page.evaluate((hash) => (location.hash = hash), link);
      await page.locator(link).waitFor();
      await drawn(page);
      for (const title of await paintedCharts(page)) seen.add(title.replace(/ of \d.*/, ""));
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), link);
    }
    for (const title of ["Stalled threads", "Concurrent cycles", "Room left when marking began", "The pause", "Allocation and promotion"]) {
      assert.ok(seen.has(title), title);
    }
    await page.getByRole("link", { name: "All runs" }).click();
    await page.locator("#overview td a").first().click();
    await page.locator(links[0]).waitFor();
  }, PHONE);
});

test("a comparison lays both sides over each other", async () => {
  await onPage(report(["compare", "--base", G1, "--new", G1]), async (page) => {
    assert.deepEqual(await paintedCharts(page), ["MMU", "Pause percentiles", "Heap after GC"]);
    assert.deepEqual(await page.locator(".legend").first().locator("button").allTextContents(), ["base", "new"]);
    assert.doesNotMatch(await page.locator(".answer").innerText(), /^REGRESSION/);
  });
});

test("a finding zooms every chart to its evidence and shows its lines", async () => {
  await onPage(report([G1]), async (page) => {
    const whole = await seconds(page, "Heap");
    const finding = page.locator(".finding h3 button").first();
    await finding.click();
    const [from, to] = await seconds(page, "Heap");
    const stamp = Number((await selectedLine(page, G1)).match(/\[([\d.]+)s\]/)?.[1]);
    assert.ok(from <= stamp && stamp <= to && to - from < whole[1] / 2, `${stamp} in ${from} to ${to}`);
    for (const linked of ["Pauses", "Allocation and promotion"]) assert.deepEqual(await seconds(page, linked), [from, to]);

    await page.keyboard.press("Escape");
    assert.deepEqual(await seconds(page, "Heap"), whole);
    assert.ok(await finding.evaluate((button) => button === document.activeElement));
  });
});

test("a worst window zooms to it, and so does dragging", async () => {
  await onPage(report([G1]), async (page) => {
    await page.getByRole("row", { name: /^100 ms 2\.3%/ }).getByRole("button").click();
    const [from, to] = await seconds(page, "Pauses");
    assert.ok(3.5 < from && from < 4.358 && 4.458 < to && to < 5, `${from} to ${to}`);
    assert.match(await selectedLine(page, G1), /Pause Full .* 96\.5\d+ms/);

    await page.getByRole("button", { name: "Show all" }).first().click();
    const box = await chart(page, "Heap").boundingBox();
    assert.ok(box);
    await page.mouse.move(box.x + box.width / 2, box.y + 60);
    await page.mouse.down();
    await page.mouse.move(box.x + (box.width * 3) / 4, box.y + 60);
    await page.mouse.up();
    assert.deepEqual((await seconds(page, "Pauses")).map(Math.round), [2, 4]);
    assert.match(await page.locator(".range").innerText(), /--from 2\.\d+s --to 3\.\d+s/);
  });
});

test("the keyboard reaches points, zooms and changes the theme", async () => {
  await onPage(report([G1]), async (page) => {
    await chart(page, "Pauses").focus();
    await page.keyboard.press("ArrowRight");
    assert.match(await page.locator(".tip:visible").innerText(), /^young: 28\.3 ms.*at 1\.069s/s);
    for (const key of ["ArrowUp", "+", "+", "+"]) await page.keyboard.press(key);
    const [from, to] = await seconds(page, "Heap");
    assert.ok(from < 4.358 && 4.358 < to && to - from < 0.7);
    await page.keyboard.press("Enter");
    assert.match(await selectedLine(page, G1), /Pause Full .* 96\.5\d+ms/);

    const red = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
    assert.ok((await red()) < 50);
    await page.locator(".theme").press("Enter");
    assert.ok((await red()) > 200);
    assert.ok((await paintedCharts(page)).includes("Heap"));
  }, { colorScheme: "dark" });
});

test("where there are no lines, a click gives the position and the record", async () => {
  const cases = [
    { path: report(["-"], readFileSync(G1)), expected: /Pause Full.*96\.5 ms.*standard input\):816.*only once/s },
    { path: report(["samples/jfr/jdk21-g1-chunks.jfr"]), expected: /Pause.* ms.*\.jfr, byte \d+.*binary/s },
  ];
  for (const { path, expected } of cases) {
    await onPage(path, async (page) => {
      await page.locator(".tiles button").first().click();
      assert.match(await page.locator(".spot").innerText(), expected);
      assert.equal(await page.locator(".spot pre").count(), 0);
    });
  }
});

test("markup in a file's name, a cause or a thread's name stays text", async () => {
  const markup = "</script><b class=made>&amp;<!--<script>";
  const log = join(scratch, "<i class=made>.log");
  const stalls = readFileSync("samples/unified/jdk17-zgc-evac-stall.log", "utf8");
  writeFileSync(log, stalls.replace(/Allocation Stall \([^)]*\)/g, `Allocation Stall (${markup})`).replaceAll("(Warmup)", `(${markup})`));
  await onPage(report([log]), async (page) => {
    await chart(page, "Stalled threads").focus();
    await page.keyboard.press("ArrowUp");
    assert.ok((await page.locator(".tip:visible").innerText()).includes(markup));
    await page.keyboard.press("Enter");
    assert.ok((await selectedLine(page, log)).includes(markup));
    assert.ok((await page.locator("h1").innerText()).includes("<i class=made>.log"));
    assert.equal(await page.locator(".made").count(), 0);
  });
});

test("the page's policy forbids requests", async () => {
  const { page } = await open(browser, report([G1]));
  // Without the policy this address would be answered, by the browser itself.
  await assert.rejects(page.evaluate(() => fetch("data:,").then(({ ok }) => ok)), /Failed to fetch/);
  await page.close();
});

test("a log with more pauses than a page can hold keeps its spike", async () => {
  const lines = Array.from({ length: 230_000 }, (_, id) => {
    const pause = id === 123_457 ? 87.654 : 1 + ((id * 7919) % 9000) / 1000;
    return `[${(1 + id / 10).toFixed(3)}s][info][gc] GC(${id}) Pause Young (Allocation Failure) ${900 + (id % 97)}M->${id % 89}M(999M) ${pause.toFixed(3)}ms\n`;
  });
  const log = join(scratch, "long.log");
  writeFileSync(log, lines.join(""));
  const path = report([log]);
  assert.ok(statSync(path).size < 10e6);
  await onPage(path, async (page) => {
    assert.ok(await page.getByText("of 230,000 points").count());
    await chart(page, "Pauses").focus();
    for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
    assert.match(await selectedLine(page, log), /GC\(123457\).* 87\.654ms/);
  });
});
