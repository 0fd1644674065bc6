// Shows the figures of the stretch in view.

import { element, linkButton, share, table } from "./dom.js";
import { measure } from "./stretch.js";
import { byteRate, bytes, counted, decimal, digitsOf, duration, elapsed, percent, setting } from "./units.js";

/** @typedef {import("./explorer.js").RunExplorer} RunExplorer */
/** @typedef {ReturnType<typeof measure>} Measured */

/** @param {string} label @param {Node | string} value @param {string} note */
function tile(label, value, note) {
  return element("div", "", element("dt", "", label), element("dd", "figure", value), element("dd", "", note));
}

/** @param {boolean} isExact */
function aboutIf(isExact) {
  return isExact ? "" : "≈ ";
}

/** @param {NonNullable<Measured["pauses"]>} pauses @param {RunExplorer} explorer */
function pauseTiles({ isExact, count, total, longest, max, percentiles, throughput }, explorer) {
  const { ledger, clock } = explorer;
  const about = aboutIf(isExact);
  const tiles = [tile(ledger.only ? "Recorded pauses" : "Pauses", about + decimal(count), `${about}${duration(total)} paused`)];
  if (throughput !== null) tiles.push(tile("Throughput", about + percent(throughput), "left to the program"));
  if (longest !== null) {
    const link = linkButton(duration(max), () => explorer.select({ pause: String(longest + 1) }, link));
    tiles.push(tile("Longest pause", link, `at ${clock.write(ledger.each.at[longest])}`));
  } else if (count) {
    tiles.push(tile("Longest pause", `≤ ${duration(max)}`, "not on this page"));
  }
  const at = (/** @type {number} */ wanted) => duration(percentiles.find(({ share }) => share === wanted)?.value ?? 0);
  if (percentiles.length && !ledger.only) tiles.push(tile("p99 pause", at(990), `median ${at(500)}`));
  return tiles;
}

/** @param {Measured} measured @param {RunExplorer} explorer */
function stallTiles({ stalls, pauses }, { clock }) {
  if (!stalls) return [];
  if (stalls.elapsed === null || !clock.hasTimes) return [tile("Threads held up", duration(stalls.threadTime), "summed over threads")];
  return [tile("Threads stalled", aboutIf(pauses?.isExact ?? true) + duration(stalls.elapsed), `in ${counted(stalls.count, "stall")}`)];
}

/** @param {Measured["memory"]} memory */
function memoryTiles({ isExact, peak, rate, measuredShare }) {
  const measured = measuredShare < 0.5 ? `measured in ${percent(measuredShare)} of the time` : "on average";
  return [
    ...(peak === null ? [] : [tile("Peak heap", bytes(peak), "in its collections")]),
    ...(rate === null ? [] : [tile("Allocation", aboutIf(isExact) + byteRate(rate), measured)]),
  ];
}

/** @param {NonNullable<Measured["pauses"]>} pauses @param {RunExplorer} explorer */
function pauseTables({ isExact, count, total, percentiles, mmu, causes }, { ledger, clock, zoom }) {
  if (!count) return [];
  const about = aboutIf(isExact);
  const ofPercentiles = (ledger.only ? [] : percentiles).map(({ share, value }) => [`p${share / 10}`, duration(value)]);
  const ofWindows = mmu.map(({ window, start, utilization }) => {
    const link = linkButton(clock.write(start), () => zoom.show(start - window, start + 2 * window));
    return [setting(window), percent(utilization), link];
  });
  const ofCauses = causes.map((own) => [own.cause ?? "none stated", about + decimal(own.count), about + duration(own.total), share(own.total / (total || 1))]);
  return [
    table("Percentiles", ["percentile", ">pause"], ofPercentiles),
    table("Worst windows", [">window", ">MMU", "starts at"], ofWindows),
    table("Causes", ["cause", ">count", ">total", ">share"], causes.some(({ cause }) => cause !== null) ? ofCauses : []),
  ].filter((one) => one !== null);
}

/** What the reader must know so as not to take the figures for more than they are. @param {Measured} measured @param {RunExplorer} explorer */
function caveats({ pauses, memory }, { ledger }) {
  const kept = counted(ledger.each.at.length, "pause");
  const lines = [
    pauses?.isExact === false && `These figures are not exact. The page has room for ${kept}, mostly the longest, and only for sums of the others. Percentiles and MMU are left out.`,
    !memory.isExact && "The allocation rate is not exact, and the peak is left out. The page has room only for sums of neighbouring collections.",
    !ledger.stalls && "Threads were also stalled, more often than the page has room for. That time is not in these figures.",
    !ledger.has_all_gaps && "Throughput is left out. The input has lost more stretches of time than the page has room for.",
    ledger.only && `The pauses are incomplete (${ledger.only}).`,
  ];
  return lines.flatMap((line) => (line ? [element("p", "alert", line)] : []));
}

/** The options that give the stretch in view. @param {RunExplorer} explorer */
function sameStretch({ zoom: { range, whole }, ledger: { cut } }) {
  const options = ["--from", "--to"].flatMap((option, end) => (range[end] !== whole[end] || cut[end] ? [option, elapsed(range[end])] : []));
  return element("p", "hint", "For the verdict and findings of this stretch, run gcscope again with ", element("code", "", options.join(" ")));
}

/** @param {RunExplorer} explorer */
export function stretchFigures(explorer) {
  const { ledger, clock, zoom } = explorer;
  const [from, to] = zoom.range;
  const measured = measure(ledger, zoom.range, zoom.whole);
  const { pauses, memory } = measured;
  const digits = Math.min(6, Math.max(digitsOf(from), digitsOf(to)));
  const length = clock.hasTimes ? ` (${duration(to - from)})` : "";
  return [
    element("h3", "", `From ${clock.write(from, digits)} to ${clock.write(to, digits)}${length}`),
    ...caveats(measured, explorer),
    element("dl", "tiles", ...(pauses ? pauseTiles(pauses, explorer) : []), ...stallTiles(measured, explorer), ...memoryTiles(memory)),
    element("div", "tables", ...(pauses ? pauseTables(pauses, explorer) : [])),
    ...(clock.hasTimes ? [sameStretch(explorer)] : []),
  ];
}
