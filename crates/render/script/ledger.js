// Unpacks a run's pauses and allocation, which src/html/ledger.rs writes.

import { countBelow, greatest, unpackTable } from "./columns.js";

/** @param {LedgerData} data */
export async function unpackLedger(data) {
  const { pauses, memory, calendar } = data;
  const [each, merged, stalls, flows, peaks, gaps, anchors] = await Promise.all([
    unpackTable(pauses.each),
    unpackTable(pauses.merged),
    data.stalls && unpackTable(data.stalls),
    unpackTable(memory.flows),
    memory.peaks && unpackTable(memory.peaks),
    unpackTable(data.gaps),
    unpackTable(calendar.anchors),
  ]);
  return {
    ...data,
    sorts: pauses.sorts,
    each,
    merged,
    stalls,
    flows,
    peaks,
    longest: greatest(each.duration),
    gaps: Array.from(gaps.start, (start, row) => /** @type {Range2} */ ([start, gaps.end[row]])),
    calendar: { ...calendar, anchors },
  };
}

/** @typedef {Awaited<ReturnType<typeof unpackLedger>>} Ledger */

/** `Pause Young (Allocation Failure)` @param {Sort} sort */
export function sortName({ label, cause }) {
  return cause === null ? label : `${label} (${cause})`;
}

/**
 * The first row that begins in `range`, and the first after it. As with `--from` and `--to`, an end
 * of the run itself leaves nothing out.
 * @param {Float64Array} starts @param {Range2} range @param {Range2} whole @param {Ledger} ledger
 */
export function rowsIn(starts, [from, to], whole, { cut }) {
  return [from > whole[0] || cut[0] ? countBelow(starts, from) : 0, to < whole[1] || cut[1] ? countBelow(starts, to) : starts.length];
}

/** A series for each kind of pause, and a band for those that are only summed. @param {Ledger} ledger @param {boolean} hasTimes */
export function pausePlots({ sorts, each, merged }, hasTimes) {
  const texts = sorts.map(sortName);
  return [...new Map(sorts.map(({ kind, colour }) => [kind, colour]))].flatMap(([name, colour]) => {
    /** @param {Mark} mark @param {Table<"at" | "sort">} table @param {Float64Array} high @param {Float64Array | null} wide @param {Float64Array | null} low @returns {Plot} */
    const plot = (mark, table, high, wide, low) => {
      const isOwn = sorts.map((sort) => sort.kind === name);
      const rows = [];
      for (let row = 0; row < table.sort.length; row++) if (isOwn[table.sort[row]]) rows.push(row);
      const [row, none] = [new Float64Array(rows), new Float64Array(rows.length)];
      const own = (/** @type {Float64Array | null} */ column) => (column ? row.map((at) => column[at]) : none);
      const [x, y, width, text] = [own(table.at), own(high), own(wide), row.map((at) => table.sort[at] + 1)];
      const shared = { name, mark, colour, count: rows.length, x, y, width, widest: greatest(width), text, texts };
      return { ...shared, low: own(low), source: none, place: none, spot: none, link: null, row: low ? null : row };
    };
    const plots = [plot("stems", each, each.duration, hasTimes ? each.duration : null, null), plot("band", merged, merged.high, merged.width, merged.low)];
    return plots.filter(({ count }) => count);
  });
}
