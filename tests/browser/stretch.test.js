// The script's arithmetic against the program's, without a browser. tests/suite/html.rs runs this.

import assert from "node:assert/strict";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { test } from "node:test";

import { readStretch } from "../../crates/render/script/bounds.js";
import { Clock, OWN_ZONE } from "../../crates/render/script/clock.js";
import { unpackLedger } from "../../crates/render/script/ledger.js";
import { calendarTicks } from "../../crates/render/script/scales.js";
import { measure } from "../../crates/render/script/stretch.js";
import { byteRate, duration, elapsed, percent } from "../../crates/render/script/units.js";
import { gcscope, logOfAutumnNight, report, scratchFile } from "./support.js";

/** Numbers from 0 to 1, the same on every run. @param {number} seed */
function seeded(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

/** What the page of one run knows; `null` if there are several. @param {string[]} args */
async function load(args) {
  const page = readFileSync(report(args), "utf8");
  const [runs, ledgers] = ["run", "ledger"].map((name) => [...page.matchAll(new RegExp(`<script class="${name}"[^>]*>(.*?)</script>`, "g"))]);
  if (runs.length !== 1) return null;
  /** @type {RunData} */
  const run = JSON.parse(runs[0][1]);
  const ledger = await unpackLedger(JSON.parse(ledgers[0][1]));
  return { args, ledger, clock: new Clock(run.axis, run.range, ledger.calendar) };
}

/** @typedef {NonNullable<Awaited<ReturnType<typeof load>>>} Loaded */

/** The stretch's figures must be those that the program gives for the same words. @param {Loaded} loaded @param {string} from @param {string} to */
function assertSame({ args, ledger, clock }, from, to) {
  const command = [args[0], "--from", from, "--to", to, "--format", "json"];
  const { pauses, stalls, memory } = measure(ledger, readStretch(from, to, clock, OWN_ZONE), clock.range);
  const { stdout, stderr } = gcscope(command);
  assert.ok(stdout, stderr);
  const theirs = JSON.parse(stdout).runs[0];
  /** @param {string} name @param {number | null | undefined} own @param {number | null | undefined} other */
  const same = (name, own, other) => {
    const agree = typeof own === "number" && typeof other === "number" ? Math.abs(own - other) <= 1e-11 * Math.abs(other) : (own ?? null) === (other ?? null);
    assert.ok(agree, `${name} is ${own}, and ${other} by ${command.join(" ")}`);
  };
  same("peak", memory.peak, theirs.heap?.peak_bytes);
  same("allocation", memory.rate, theirs.heap?.allocation?.bytes_per_second);
  same("stalls", stalls?.count ?? 0, theirs.stalls?.count ?? 0);
  if (stalls) same("stalled time", stalls.elapsed && stalls.elapsed / 1e6, theirs.stalls.elapsed_ms);
  same("count", pauses?.count, theirs.pauses?.count);
  if (!pauses) return;
  assert.ok(pauses.isExact && memory.isExact);
  same("total", pauses.total / 1e6, theirs.pauses.total_ms);
  same("throughput", pauses.throughput, theirs.pauses.throughput);
  same("longest", pauses.longest === null ? null : ledger.each.duration[pauses.longest] / 1e6, theirs.pauses.max_ms);
  assert.equal(pauses.percentiles.length > 0, pauses.count > 0);
  for (const { share, value } of pauses.percentiles) same(`p${share}`, value / 1e6, theirs.pauses[`p${String(share / 10).replace(".", "")}_ms`]);
  /** @type {{window_ms: number, utilization: number}[]} */
  const windows = theirs.mmu ?? [];
  assert.equal(pauses.mmu.length > 0, windows.some(({ window_ms }) => window_ms === 1));
  for (const { window, utilization } of pauses.mmu) same(`MMU at ${window}`, utilization, windows.find(({ window_ms }) => window_ms * 1e6 === window)?.utilization);
  /** @type {{cause: string | null, count: number, total_ms: number}[]} */
  const causes = theirs.pauses.by_cause;
  for (const { cause, count, total } of pauses.causes) {
    const alike = causes.filter((other) => other.cause === cause);
    same(`count of ${cause}`, count, alike.reduce((sum, other) => sum + other.count, 0));
    same(`total of ${cause}`, total / 1e6, alike.reduce((sum, other) => sum + other.total_ms, 0));
  }
}

/** Half of the ends lie anywhere, and the others where a pause starts, is half done or ends. @param {Loaded} loaded @param {number} stretches */
function assertSameAtRandom(loaded, stretches) {
  const random = seeded(20260301 + loaded.ledger.each.at.length);
  const [{ at, duration }, [first, last]] = [loaded.ledger.each, loaded.clock.range];
  const instant = () => {
    const row = Math.floor(random() * at.length);
    const time = at.length && random() < 0.5 ? at[row] + (duration[row] * Math.floor(random() * 3)) / 2 : first + random() * (last - first);
    return Math.min(last, Math.max(0, first, Math.round(time)));
  };
  for (let done = 0; done < stretches; ) {
    const [from, to] = [instant(), instant()].sort((one, other) => one - other);
    if (from === to) continue;
    assertSame(loaded, elapsed(from), elapsed(to));
    done++;
  }
}

test("random stretches of every sample", async () => {
  const names = readdirSync("samples", { recursive: true, encoding: "utf8" }).map((name) => `samples/${name}`);
  let tried = 0;
  for (const name of names.filter((name) => statSync(name).isFile() && !name.endsWith(".md"))) {
    const loaded = await load([name]);
    if (!loaded?.clock.hasTimes) continue;
    assertSameAtRandom(loaded, Number(process.env.STRETCHES ?? 4));
    tried++;
  }
  assert.ok(tried > 30);
});

test("random stretches where pauses overlap, collections are lost and the page is bounded", async () => {
  const random = seeded(7);
  let time = 1000;
  const lines = Array.from({ length: 1500 }, (_, id) => {
    const length = random() < 0.7 ? random() * 2 : random() * 90;
    time += length + (random() < 0.5 ? 0.05 : random() * 80);
    const cause = ["Allocation Failure", "GCLocker Initiated GC"][id % 2];
    return `[${(time / 1000).toFixed(3)}s][info][gc] GC(${id}) Pause Young (${cause}) ${50 + (id % 31)}M->${id % 17}M(99M) ${length.toFixed(3)}ms\n`;
  });
  const log = scratchFile("crowded.log", lines.filter((_, id) => id % 400 < 370).join(""));
  for (const bounds of [[], ["--from", "11.5s", "--to", "40s"]]) {
    const loaded = await load([log, ...bounds]);
    assert.ok(loaded?.ledger.gaps.length);
    assertSameAtRandom(loaded, 20);
    assertSame(loaded, "11.5s", "20s");
  }
});

test("times are read as --from and --to read them", async () => {
  const loaded = await load([logOfAutumnNight()]);
  assert.ok(loaded);
  const pairs = [
    ["90", "1h30m"], ["+1.5h", "2h 5m 30s"], ["PT20M", "9000000ms"], ["0s", "1d"], ["0:30", "01:15:30.5"], ["01:30", "02:30"], ["02:15", "04:00"],
    ["23:00", "01:00"], ["2026-10-25T02:30:00+02:00", "2026-10-25T02:30:00+0100"], ["2026-10-25", "2026-10-25 03:30"], ["2026-10-24T23:00Z", "4h"],
  ];
  for (const [from, to] of pairs) assertSame(loaded, from, to);
  for (const [from, to] of [["soon", "1h"], ["-5s", "1h"], ["14:05+02:00", "1h"], ["2026-02-30", "1h"], ["25:00", "1h"], ["2h", "1h"], ["9h", "10h"]]) {
    assert.throws(() => readStretch(from, to, loaded.clock, OWN_ZONE), RangeError);
    assert.notEqual(gcscope([loaded.args[0], `--from=${from}`, `--to=${to}`]).status, 0, from);
  }
});

test("ticks are round on the wall across a change of daylight saving", async () => {
  const clock = (await load([logOfAutumnNight()]))?.clock;
  assert.ok(clock);
  const ticks = (/** @type {string} */ zone, most = 9) => {
    clock.setZone(zone);
    return calendarTicks(clock, clock.range, most).ticks.sort(([one], [other]) => one - other).map(([at, label]) => `${(at / 1e9 - 10) / 60} ${label}`);
  };
  const inBerlin = ["50 01:00 +02", "110 02:00 +02", "170 02:00 +01", "230 03:00 +01", "290 04:00 +01", "350 05:00 +01"];
  for (const zone of [OWN_ZONE, "Europe/Berlin"]) assert.deepEqual(ticks(zone), inBerlin);
  assert.deepEqual(ticks(OWN_ZONE, 5), ["110 02:00 +02", "170 02:00 +01", "290 04:00 +01"]);
  assert.deepEqual(ticks("Asia/Kolkata").slice(0, 2), ["20 04:00", "80 05:00"]);
  assert.deepEqual(readStretch("19:00", "21:00", clock, "America/New_York"), [3010e9, 10210e9]);
  assert.deepEqual(readStretch("01:00", "04:00", clock, "Europe/Berlin"), [3010e9, 17410e9]);
});

test("figures are rounded as in the text report", () => {
  assert.deepEqual([9_000, 999_499, 999_500, 2_125_000, 2_375_000, 99_960_000, 10_800e9].map(duration), ["9.00 µs", "999 µs", "1.00 ms", "2.12 ms", "2.38 ms", "100 ms", "3.00 h"]);
  assert.deepEqual([0, 1e-9, 0.00004, 0.41, 0.9996, 1 - 1e-9, 1].map(percent), ["0%", "<0.0001%", "0.004%", "41.0%", "99.96%", ">99.9999%", "100%"]);
  assert.deepEqual([3e8, 5e4, 100].map(byteRate), ["286 MiB/s", "2.86 MiB/min", "352 KiB/h"]);
});
