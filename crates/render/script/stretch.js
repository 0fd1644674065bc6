// Computes the figures of a stretch of a run, step for step as `--from` and `--to` do.

import { countBelow, greatest } from "./columns.js";
import { rowsIn } from "./ledger.js";

/** @typedef {import("./ledger.js").Ledger} Ledger */
/** @typedef {{count: number, total: number, max: number}} Tally */

const MILLISECOND = 1e6;
/** In thousandths. */
const PERCENTILES = [500, 900, 950, 990, 999];

/** The union of some intervals, which are added in order of their starts. */
class Cover {
  /** @type {number[]} */
  starts = [];
  /** @type {number[]} */
  ends = [];
  /** The length of the first 0, 1, 2 and so on. */
  lengths = [0];

  /** @param {number} start @param {number} end */
  add(start, end) {
    const { starts, ends, lengths } = this;
    const last = ends.length - 1;
    if (end <= start) return;
    if (last < 0 || start > ends[last]) {
      starts.push(start);
      ends.push(end);
      lengths.push(lengths[last + 1] + (end - start));
    } else if (end > ends[last]) {
      lengths[last + 1] += end - ends[last];
      ends[last] = end;
    }
  }

  /** How much is covered before `time`. @param {number} time @param {number} next The first interval that does not end before it. */
  before(time, next = countBelow(this.ends, time)) {
    return this.lengths[next] + (next < this.starts.length ? Math.max(0, time - this.starts[next]) : 0);
  }

  get length() {
    return this.lengths[this.starts.length];
  }
}

/** The time in `range` that pauses take. @param {Ledger} ledger @param {Range2} range */
function pausedIn({ each: { at, duration }, longest }, [from, to]) {
  /** @type {Range2[]} */
  const placed = [];
  let resumed = -Infinity;
  for (let row = countBelow(at, from - longest); row < at.length && at[row] < to; row++) {
    let start = Math.max(at[row], from);
    let end = Math.min(at[row] + duration[row], to);
    if (end <= start) continue;
    // Timestamps in whole milliseconds make close pauses overlap, so the later one is moved on.
    if (start < resumed && resumed <= start + MILLISECOND && resumed < to) [start, end] = [resumed, Math.min(resumed + (end - start), to)];
    resumed = Math.max(resumed, end);
    placed.push([start, end]);
  }
  return coverOf(placed);
}

/** @param {Range2[]} intervals */
function coverOf(intervals) {
  const cover = new Cover();
  for (const interval of intervals.sort((one, other) => one[0] - other[0])) cover.add(interval[0], interval[1]);
  return cover;
}

/** How much of `range` lies in `intervals` and is not `paused`. @param {Range2[]} intervals @param {Range2} range @param {Cover} paused */
function unpausedIn(intervals, [from, to], paused) {
  const { starts, ends, length } = coverOf(intervals.map(([start, end]) => [Math.max(start, from), Math.min(end, to)]));
  return starts.reduce((rest, start, part) => rest - (paused.before(ends[part]) - paused.before(start)), length);
}

/** The worst window begins with a pause, or is the last. @param {Cover} paused @param {Range2} range @param {number} window */
function worstWindow(paused, [from, to], window) {
  const { starts, ends, lengths } = paused;
  let [most, start, next] = [0, from, 0];
  for (let first = 0; first < starts.length && starts[first] <= to - window; first++) {
    const end = starts[first] + window;
    while (next < ends.length && ends[next] < end) next++;
    const inside = paused.before(end, next) - lengths[first];
    if (inside > most) [most, start] = [inside, starts[first]];
  }
  const inLast = paused.before(to) - paused.before(to - window);
  if (inLast > most) [most, start] = [inLast, to - window];
  return { window, start, utilization: (window - most) / window };
}

/** Powers of ten from a millisecond, and those asked for. @param {number[]} requested @param {number} length */
function windowsUpTo(requested, length) {
  const round = Array.from({ length: 12 }, (_, power) => MILLISECOND * 10 ** power);
  return [...new Set([...round, ...requested])].filter((window) => window <= length).sort((one, other) => one - other);
}

/** Each sort's pauses. Sums that reach over an end of `range` count in part. @param {Ledger} ledger @param {Range2} range @param {number[]} rows */
function tallySorts({ sorts, each, merged }, [from, to], [first, end]) {
  const tallies = sorts.map(() => ({ count: 0, total: 0, max: 0 }));
  for (let row = first; row < end; row++) addTo(tallies[each.sort[row]], each.duration[row], each.duration[row], 1);
  const summed = { count: 0, total: 0, max: 0 };
  merged.at.forEach((start, row) => {
    const width = Math.max(1, merged.width[row]);
    const share = (Math.min(to, start + width) - Math.max(from, start)) / width;
    if (share <= 0) return;
    for (const tally of [tallies[merged.sort[row]], summed]) addTo(tally, merged.total[row] * share, merged.high[row], merged.count[row] * share);
  });
  return { tallies, summed };
}

/** @param {Tally} tally @param {number} total @param {number} max @param {number} count */
function addTo(tally, total, max, count) {
  tally.count += count;
  tally.total += total;
  tally.max = Math.max(tally.max, max);
}

/** The greatest total first. @param {Tally[]} tallies @param {Sort[]} sorts */
function byCause(tallies, sorts) {
  /** @type {Map<string | null, Tally>} */
  const causes = new Map();
  tallies.forEach(({ count, total, max }, sort) => {
    const tally = causes.get(sorts[sort].cause) ?? { count: 0, total: 0, max: 0 };
    addTo(tally, total, max, count);
    if (count) causes.set(sorts[sort].cause, tally);
  });
  return [...causes].map(([cause, tally]) => ({ cause, ...tally })).sort((one, other) => other.total - one.total);
}

/** @param {Ledger} ledger @param {Range2} range @param {Range2} whole @param {Cover | null} paused */
function pauseFigures(ledger, range, whole, paused) {
  const rows = rowsIn(ledger.each.at, range, whole, ledger);
  const { tallies, summed } = tallySorts(ledger, range, rows);
  const causes = byCause(tallies, ledger.sorts);
  const durations = ledger.each.duration.subarray(rows[0], rows[1]);
  const [sorted, isExact] = [durations.toSorted(), summed.count === 0];
  const max = sorted.at(-1) ?? -1;

  const observed = paused && ledger.has_all_gaps ? range[1] - range[0] - unpausedIn(ledger.gaps, range, paused) : 0;
  const windows = isExact && ledger.windows ? windowsUpTo(ledger.windows, range[1] - range[0]) : [];
  return {
    /** If not, counts, totals and throughput are estimates, and percentiles and MMU are left out. */
    isExact,
    count: causes.reduce((sum, { count }) => sum + count, 0),
    total: causes.reduce((sum, { total }) => sum + total, 0),
    causes,
    /** The row of the longest pause, unless that may be among those that are only summed. */
    longest: max >= summed.max ? rows[0] + durations.indexOf(max) : null,
    max: Math.max(max, summed.max),
    percentiles: (isExact && sorted.length ? PERCENTILES : []).map((share) => ({ share, value: sorted[Math.ceil((sorted.length * share) / 1000) - 1] })),
    throughput: paused && observed > 0 ? Math.max(0, observed - paused.length - summed.total) / observed : null,
    mmu: paused ? windows.map((window) => worstWindow(paused, range, window)) : [],
  };
}

/** `null` if the run has none, or the page lacks them. @param {Ledger} ledger @param {Range2} range @param {Range2} whole @param {Cover | null} paused */
function stallFigures(ledger, range, whole, paused) {
  const { stalls } = ledger;
  if (!stalls?.at.length) return null;
  const [first, end] = rowsIn(stalls.at, range, whole, ledger);
  const intervals = Array.from(stalls.at.subarray(0, end), (at, row) => /** @type {Range2} */ ([at, at + stalls.duration[row]]));
  return {
    count: end - first,
    threadTime: stalls.duration.subarray(first, end).reduce((sum, length) => sum + length, 0),
    /** With at least one thread stalled and the program not paused. Sums do not tell that. */
    elapsed: stalls.summed.subarray(first, end).includes(1) ? null : unpausedIn(intervals, range, paused ?? new Cover()),
  };
}

/** Only allocation that was measured wholly inside `range` counts. @param {Ledger} ledger @param {Range2} range @param {Range2} whole */
function memoryFigures(ledger, [from, to], whole) {
  const { flows, peaks } = ledger;
  let [bytes, measured] = [0, 0];
  for (let row = countBelow(flows.at, from); row < flows.at.length && flows.at[row] <= to; row++) {
    if (flows.at[row] + flows.width[row] > to) continue;
    bytes += flows.bytes[row];
    measured += flows.width[row] - flows.unmeasured[row];
  }
  const inside = peaks?.bytes.subarray(...rowsIn(peaks.at, [from, to], whole, ledger));
  return {
    isExact: ledger.memory.has_each_flow && peaks !== null,
    peak: inside?.length ? greatest(inside) : null,
    rate: measured > 0 && inside?.length !== 0 ? (bytes * 1e9) / measured : null,
    measuredShare: Math.min(1, measured / (to - from)),
  };
}

/** @param {Ledger} ledger @param {Range2} range @param {Range2} whole All that the page holds. */
export function measure(ledger, range, whole) {
  const paused = ledger.windows && pausedIn(ledger, range);
  return {
    pauses: ledger.has_pauses ? pauseFigures(ledger, range, whole, paused) : null,
    stalls: stallFigures(ledger, range, whole, paused),
    memory: memoryFigures(ledger, range, whole),
  };
}
