// What the HTML report does, in Chromium and in Firefox. tests/suite/html.rs runs this.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { chart, drawn, eventually, launch, logOfAutumnNight, onPage, open, paintedCharts, report, scratchFile, seconds, shows } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const G1 = "samples/g1.log";
const browser = await launch();
after(() => browser.close());

/** The selected line must be the file's own. Returns it. @param {Page} page @param {string} file */
async function selectedLine(page, file) {
  const mark = page.locator(".spot mark:visible");
  const line = readFileSync(file, "utf8").split("\n")[Number(await mark.getAttribute("data-line")) - 1];
  assert.equal(await mark.textContent(), line);
  return line;
}

/** @param {Page} page @param {string} expected */
function hasFragment(page, expected) {
  return eventually(() => page.evaluate(() => location.hash), expected);
}

/** @param {Page} page @param {string} selector */
function hasFocus(page, selector) {
  return eventually(() => page.evaluate((selector) => document.activeElement?.matches(selector), selector), true);
}

/** @param {Page} page @param {string} from @param {string} to */
async function typeStretch(page, from, to) {
  await page.locator("[name=from]:visible").fill(from);
  await page.locator("[name=to]:visible").fill(to);
  await page.locator("[name=to]:visible").press("Enter");
}

test("a stretch that is linked, typed or dragged has its own figures", () => onPage(browser, report([G1]), { fragment: "#from=3.5s&to=4.8s" }, async (page) => {
  await shows(page, ".stretch .tiles", /57\s+497 ms paused.*63\.6%.*96\.5 ms.*median 4\.41 ms.*63\.0 MiB.*178 MiB\/s/s);
  await shows(page, ".stretch .tables", /p90\s+13\.4 ms.*1 s\s+57\.7%\s+3\.800s.*G1 Compaction Pause\s+3\s+226 ms/s);
  await shows(page, ".tally", "57 pauses in the stretch in view.");

  await typeStretch(page, "1", "2s");
  await shows(page, ".stretch", /^From 1s to 2s.*Pauses\s+2\s.*--from 1s --to 2s/s);
  await typeStretch(page, "9m", "");
  await shows(page, ".refusal", /outside this run, which goes from 0\.004s to 5\.073s/);
  assert.deepEqual(await seconds(page, "Heap"), [1, 2]);

  await page.getByRole("button", { name: "Whole run" }).click();
  await chart(page, "Heap").scrollIntoViewIfNeeded();
  const box = await chart(page, "Heap").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + box.width / 2, box.y + 60);
  await page.mouse.down();
  await page.mouse.move(box.x + (box.width * 3) / 4, box.y + 60);
  await page.mouse.up();
  await shows(page, ".stretch", /--from 2\.\d+s --to 3\.\d+s/);
  const [from, to] = await seconds(page, "Pauses");
  await hasFragment(page, `#from=${from}s&to=${to}s`);
}));

test("a finding zooms every chart to its evidence, and Escape goes back", () => onPage(browser, report([G1]), {}, async (page) => {
  const whole = await seconds(page, "Heap");
  await page.locator(".finding h3 button").first().click();
  const stamp = Number((await selectedLine(page, G1)).match(/\[([\d.]+)s\]/)?.[1]);
  const [from, to] = await seconds(page, "Heap");
  assert.ok(from <= stamp && stamp <= to && to - from < whole[1] / 2, `${stamp} in ${from} to ${to}`);
  for (const linked of ["Pauses", "Allocation and promotion"]) assert.deepEqual(await seconds(page, linked), [from, to]);

  await page.keyboard.press("Escape");
  await hasFocus(page, ".finding h3 button");
  assert.deepEqual(await seconds(page, "Heap"), whole);

  await page.getByRole("row", { name: /^100 ms 2\.3%/ }).getByRole("button").click();
  assert.match(await selectedLine(page, G1), /Pause Full .* 96\.5\d+ms/);
}));

test("the list sorts and filters pauses, and opens any of them", () => onPage(browser, report([G1]), {}, async (page) => {
  const first = ".list tbody tr:first-child";
  await shows(page, first, /^4\.358s\s+96\.5 ms\s+full.*G1 Compaction Pause\s+line 816/);
  await page.locator(".list th button", { hasText: "start" }).click();
  await shows(page, first, /^1\.069s\s+28\.3 ms/);
  await page.locator(".further").click();
  await eventually(() => page.locator(".list tbody tr").count(), 60);
  await page.locator("[name=kind]").selectOption("full");
  await shows(page, ".tally", "4 of the 75 pauses in the run.");
  await page.locator("[name=words]").fill("evacuation");
  await shows(page, ".tally", /^0 of/);
  await page.locator("[name=kind]").selectOption("young");
  await page.locator("[name=least]").fill("7");
  await shows(page, ".tally", /^20 of/);

  await page.locator(".further").click();
  await page.locator(".list td button", { hasText: "4.342s" }).click();
  await shows(page, ".spot .facts", /young.*G1 Evacuation Pause.*43.*user 0 ms, system 0 ms, real 10\.0 ms/s);
  await shows(page, ".spot .tables", /Post Evacuate Collection Set\s+5\.35 ms.*heap\s+62\.0 MiB\s+61\.0 MiB.*eden\s+2\.00 MiB\s+0 B.*old\s+60\.0 MiB\s+61\.0 MiB/s);
  assert.match(await selectedLine(page, G1), /GC\(43\) Pause Young/);
  await page.getByRole("button", { name: "Next pause" }).click();
  await shows(page, ".spot mark", /GC\(44\) Pause Young/);
  await page.keyboard.press("Escape");
  await hasFocus(page, ".list td button");
}));

test("what ends in “3 more” expands", async () => {
  await onPage(browser, report([G1]), {}, async (page) => {
    await page.getByRole("button", { name: "and 5 more" }).click();
    await eventually(() => page.locator("#run-1-incidents [data-spot]:visible").count(), 10);
    const phases = page.locator("#run-1-phases");
    await phases.getByRole("button", { name: /^Show \d+ more/ }).click();
    await eventually(() => phases.locator("tr[hidden]").count(), 0);
  });
  await onPage(browser, report(["samples/mmtk/v030-genimmix.log"]), {}, async (page) => {
    await page.getByRole("link", { name: /^\d+ more$/ }).first().click();
    await shows(page, "#run-1-all-work thead", /type\s+count\s+total/);
  });
});

test("Back, Forward, Escape and reload keep to the run, the zoom and the selection", () => onPage(browser, report([G1, logOfAutumnNight()]), {}, async (page) => {
  const travel = (/** @type {number} */ by) => page.evaluate((by) => history.go(by), by);
  await page.locator("#overview").getByRole("link", { name: /g1\.log/ }).click();
  await drawn(page);
  await typeStretch(page, "4s", "4.5s");
  await page.locator("#run-1 .stretch .tiles button").click();
  await shows(page, ".spot h3", /Pause Full.*96\.5 ms/);
  await hasFragment(page, "#run-1&from=4s&to=4.5s&pause=51");

  await page.reload();
  await drawn(page);
  await shows(page, ".spot h3", /Pause Full.*96\.5 ms/);
  assert.deepEqual(await seconds(page, "Heap"), [4, 4.5]);
  await travel(-1);
  await page.locator("#run-1 .spot").waitFor({ state: "hidden" });
  await travel(-1);
  await eventually(() => seconds(page, "Heap"), [0.004, 5.073]);
  await travel(-1);
  await page.locator("#overview").waitFor();
  await travel(3);
  await shows(page, ".spot h3", /Pause Full/);

  await page.locator("#run-1 nav").getByRole("link", { name: "Memory" }).click();
  await hasFragment(page, "#run-1-memory&from=4s&to=4.5s&pause=51");
  await drawn(page);
  await page.keyboard.press("Escape");
  await page.locator("#run-1 .spot").waitFor({ state: "hidden" });
  await page.keyboard.press("Escape");
  await hasFragment(page, "#run-1");

  // Only the second run has such times.
  await page.evaluate(() => (location.hash = "#from=2026-10-25T01:00:00+02:00&to=01:30"));
  await shows(page, "#run-2 .stretch .tiles", /^Pauses\s+30\s/);
}));

test("every time follows the chosen zone", () => onPage(browser, report([logOfAutumnNight()]), {}, async (page) => {
  const [evidence, listed] = [".finding li >> nth=0", ".list tbody tr:first-child button"];
  for (const where of [evidence, listed]) await shows(page, where, /2026-10-25 02:29:57\.500\+01:00/);
  await page.locator("[name=zone]").selectOption("Asia/Tokyo");
  for (const where of [evidence, listed]) await shows(page, where, /(^| )10:29:57\.500/);
  await typeStretch(page, "10:00", "10:30");
  await hasFragment(page, "#from=2h50m10s&to=3h20m10s&zone=Asia/Tokyo");
  await page.reload();
  await shows(page, ".stretch h3", "From 10:00:00 to 10:30:00 (30.0 min)");
  await page.locator("[name=zone]").selectOption("uptime");
  await shows(page, evidence, /3h20m07\.500s/);
}));

test("a comparison leads from a figure to its distributions, and on to a run", async () => {
  const log = (/** @type {string} */ name, /** @type {number} */ pause) => {
    const line = (/** @type {number} */ id) => `[${(1 + id / 2).toFixed(3)}s][info][gc] GC(${id}) Pause Young (Allocation Failure) 9M->2M(48M) ${pause + (id % 5)}.000ms\n`;
    return scratchFile(name, Array.from({ length: 80 }, (_, id) => line(id)).join(""));
  };
  const args = ["compare", "--base", log("old/a/gc.log", 10), log("old/b/gc.log", 11), "--new", log("new/a/gc.log", 40), log("new/b/gc.log", 42)];
  await onPage(browser, report(args), {}, async (page) => {
    assert.deepEqual(await paintedCharts(page), ["MMU", "Pause percentiles", "Heap after GC"]);
    await shows(page, "#comparison-metrics tr:has-text('MMU at 100 ms')", /85\.5%\s+55\.0%\s+-3[01] pt/);
    await page.getByRole("link", { name: "p50 pause" }).press("Enter");
    await drawn(page);
    assert.deepEqual(await paintedCharts(page), ["The value of each run", "Pause percentiles"]);
    await shows(page, "#metric-1-runs", /base 2: old\/b\/gc\.log\s+13\.0 ms\s+base 1: old\/a\/gc\.log\s+12\.0 ms.*new 2: new\/b\/gc\.log\s+44\.0 ms/s);
    await chart(page, "The value of each run").press("ArrowLeft");
    await page.keyboard.press("Enter");
    await shows(page, "h1", /^new 2: .*new.b.gc\.log$/);
    await drawn(page);
    assert.ok((await paintedCharts(page)).includes("Heap"));
  });
});

test("each runtime has its own charts and words", async () => {
  const cases = [
    { file: "go/go1.26-memlimit.log", charts: ["Marking by the program's threads", "Allocation", "CPU use"], pause: /^Sweep termination.*whole collection.*7\.00 MiB\s+20\.0 MiB/s },
    { file: "cpython/python3.14-growing.log", charts: ["Objects in each collection"], pause: /^Generation 0.*objects examined\s+2,002/s },
    { file: "dotnet/net10-hard-limit.nettrace", charts: ["Spaces after GC"], pause: /^Gen 0.*in this pause.*large objects/s },
  ];
  for (const { file, charts, pause } of cases) {
    await onPage(browser, report([`samples/${file}`]), { fragment: "#pause=3" }, async (page) => {
      const painted = await paintedCharts(page);
      assert.deepEqual(charts.filter((title) => !painted.includes(title)), []);
      await shows(page, ".spot", pause);
      assert.doesNotMatch(await page.locator("main").innerText(), /JVM|safepoint|-XX|metaspace|initial mark/i);
    });
  }
});

test("a capture shows what GC threads did, under the pauses and in each", () => onPage(browser, report(["samples/captures/jdk17-throttled.gcs"]), {}, async (page) => {
  const painted = await paintedCharts(page);
  assert.equal(painted[painted.indexOf("Pauses") + 1], "What GC threads did in each pause");
  await page.locator(".list td button").first().click();
  await shows(page, ".spot .tables", /What GC threads did.*running.*waiting for a CPU.*throttled\s+\d\d\.\d ms.*blocked/s);
}));

test("the keyboard reaches points, zooms and changes the theme", () => onPage(browser, report([G1]), {}, async (page) => {
  await chart(page, "Pauses").focus();
  await page.keyboard.press("ArrowRight");
  await shows(page, ".tip", /^young: 28\.3 ms.*at 1\.069s/s);
  for (const key of ["ArrowUp", "+", "+", "+"]) await page.keyboard.press(key);
  const [from, to] = await seconds(page, "Heap");
  assert.ok(from < 4.358 && 4.358 < to && to - from < 0.7);
  await page.keyboard.press("Enter");
  assert.match(await selectedLine(page, G1), /Pause Full .* 96\.5\d+ms/);

  const isDark = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 50);
  const wasDark = await isDark();
  await page.locator(".theme").press("Enter");
  await eventually(isDark, !wasDark);
  assert.ok((await paintedCharts(page)).includes("Heap"));
}));

test("where there are no lines, a click gives the position and the record", async () => {
  const cases = [
    { path: report(["-"], readFileSync(G1)), expected: /Pause Full.*96\.5 ms.*standard input\):816.*only once/s },
    { path: report(["samples/jfr/jdk21-g1-chunks.jfr"]), expected: /Pause.* ms.*Memory in this pause.*\.jfr, byte \d+.*binary/s },
  ];
  for (const { path, expected } of cases) {
    await onPage(browser, path, {}, async (page) => {
      await page.locator(".tiles button").first().click();
      await shows(page, ".spot", expected);
      assert.equal(await page.locator(".spot pre").count(), 0);
    });
  }
});

test("markup in a file's name, a cause, a thread's name or the address stays text", async () => {
  const markup = "</script><b class=made>&amp;<!--<script>";
  const stalls = readFileSync("samples/unified/jdk17-zgc-evac-stall.log", "utf8");
  const log = scratchFile("<i class=made>.log", stalls.replace(/Allocation Stall \([^)]*\)/g, `Allocation Stall (${markup})`).replaceAll("(Warmup)", `(${markup})`));
  await onPage(browser, report([log]), { fragment: `#from=${encodeURIComponent(markup)}&zone=nowhere&pause=0&point=9.9.9` }, async (page) => {
    assert.ok((await page.locator(".refusal").innerText()).includes(markup));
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
  assert.equal(await page.evaluate(() => fetch("data:,").then(() => "answered", () => "refused")), "refused");
  await page.close();
});
