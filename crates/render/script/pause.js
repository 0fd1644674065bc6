// All that the page knows of one pause.

import { unpackColumn } from "./columns.js";
import { element, share, table } from "./dom.js";
import { sortName } from "./ledger.js";
import { bytes, decimal, duration } from "./units.js";

/** @typedef {import("./ledger.js").Ledger} Ledger */
/** @typedef {Field & {values: number[]}} Detail */

/** @type {WeakMap<Column, Promise<Float64Array>>} */
const unpackedDetails = new WeakMap();

/** @param {Column} column @param {number} count */
function unpackOnce(column, count) {
  const values = unpackedDetails.get(column) ?? unpackColumn(column, count);
  unpackedDetails.set(column, values);
  return values;
}

/** `null` if the page had no room for them. @param {Ledger} ledger @param {number} row @returns {Promise<Detail[] | null>} */
export async function detailsOf({ details, each }, row) {
  const shapes = await unpackOnce(details.shape, each.at.length);
  if (!shapes[row]) return null;
  const { count, fields } = details.shapes[shapes[row] - 1];
  const rank = shapes.subarray(0, row).reduce((alike, shape) => alike + Number(shape === shapes[row]), 0);
  const valuesOf = (/** @type {Field} */ { columns }) => Promise.all(columns.map(async (column) => (await unpackOnce(column, count))[rank]));
  return Promise.all(fields.map(async (field) => ({ ...field, values: await valuesOf(field) })));
}

/** @param {Detail[]} details @param {number} length Of the pause. */
function phaseTable(details, length) {
  const phases = details.filter(({ subject }) => subject === "phase").map(({ name, depth, values: [time] }) => ({ name, depth, time }));
  const rest = phases.reduce((rest, { depth, time }) => (depth ? rest : rest - time), length);
  // Less than this may be only the rounding of the others.
  if (phases.length && rest > length / 10) phases.push({ name: "outside logged phases", depth: 0, time: rest });
  const rows = phases.map(({ name, depth, time }) => {
    const label = element("span", "phase", name);
    label.style.marginLeft = `${Math.min(depth, 6)}rem`;
    return [label, duration(time), share(Math.min(1, time / (length || 1)))];
  });
  return table("Phases", ["phase", ">time", ">share"], rows);
}

/** @param {Detail[]} details @param {number} length Of the pause. */
function activityTable(details, length) {
  const states = details.filter(({ subject }) => subject === "activity");
  const rows = states.map(({ name, values: [elapsed, threads] }) => [name, duration(elapsed), share(Math.min(1, elapsed / (length || 1))), duration(threads)]);
  return table("What GC threads did", ["state", ">time", ">share", ">all threads"], rows);
}

/** @param {Detail[]} details */
function heapTable(details) {
  const sizes = details.filter(({ subject }) => subject === "heap" || subject === "space");
  const rows = sizes.map(({ subject, name, values: [before, after, size] }) => {
    const change = after === before ? "0 B" : `${after > before ? "+" : "−"}${bytes(Math.abs(after - before))}`;
    return [subject === "heap" ? element("b", "", "heap") : name, bytes(before), bytes(after), change, size ? bytes(size) : ""];
  });
  const columns = sizes.some(({ values }) => values[2]) ? 5 : 4;
  const headings = ["space", ">before", ">after", ">change", ">size"].slice(0, columns);
  return table(sizes[0]?.name ?? "", headings, rows.map((cells) => cells.slice(0, columns)));
}

/** @param {Detail[]} details */
function counterTable(details) {
  /** @type {Partial<Record<Field["subject"], (value: number) => string>>} */
  const writers = { count: decimal, bytes, ns: duration, text: () => "" };
  const rows = details.flatMap(({ subject, name, values }) => (writers[subject] ? [[name, writers[subject](values[0])]] : []));
  return table("Work", ["figure", ">value"], rows);
}

/** @param {Ledger} ledger @param {number} row @param {boolean} hasTimes @returns {Spot} */
export function pauseSpot({ each, sorts }, row, hasTimes) {
  const [at, length] = [each.at[row], each.duration[row]];
  return {
    title: `${sortName(sorts[each.sort[row]])}: ${duration(length)}`,
    range: [at, at + (hasTimes ? length : 0)],
    position: [each.source[row], each.place[row]],
    facts: [],
  };
}

/** @param {Ledger} ledger @param {number} row @param {boolean} namesIt False if the heading does. */
export async function describePause(ledger, row, namesIt) {
  const [sort, length] = [ledger.sorts[ledger.each.sort[row]], ledger.each.duration[row]];
  const details = await detailsOf(ledger, row);
  const [id, cpu] = ["id", "cpu"].map((wanted) => details?.find(({ subject }) => subject === wanted)?.values);
  /** @type {[string, string | undefined][]} */
  const facts = [
    ["Pause", namesIt ? `${sort.label}, ${duration(length)}` : undefined],
    ["Kind", sort.kind.split(" or ").includes(sort.label) ? undefined : sort.kind],
    ["Cause", sort.cause ?? "none stated"],
    ["GC number", id && String(id[0])],
    ["CPU", cpu && `user ${duration(cpu[0])}, system ${duration(cpu[1])}, real ${duration(cpu[2])}`],
    ["Details", details ? undefined : "The page has room for the phases, heap and CPU time of longer pauses only. A report on a shorter stretch has them all."],
  ];
  return {
    facts: facts.flatMap(([label, text]) => (text ? [/** @type {[string, string]} */ ([label, text])] : [])),
    tables: [activityTable(details ?? [], length), phaseTable(details ?? [], length), heapTable(details ?? []), counterTable(details ?? [])].filter((one) => one !== null),
  };
}

/** The pause that a spot stands on, if there is one. @param {Ledger} ledger @param {Spot} spot */
export function pauseAt({ each }, { position, range }) {
  if (!position) return null;
  const distance = (/** @type {number} */ row) => Math.abs(each.at[row] - (range?.[0] ?? 0));
  let best = null;
  for (let row = each.place.indexOf(position[1]); row >= 0; row = each.place.indexOf(position[1], row + 1)) {
    if (each.source[row] === position[0] && (best === null || distance(row) < distance(best))) best = row;
  }
  return best;
}
