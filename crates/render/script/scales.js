// From values to pixels, with round ticks and a title that names the unit.

import { NO_ZONE, writeOffset } from "./clock.js";
import { DAY, SECOND, WHOLE, amount, decimal, digitsFor, elapsed, unitFor } from "./units.js";

/** @typedef {import("./clock.js").Clock} Clock */

const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400];

/** The least of 1, 2, 5, 10 and so on that is at least `least`. @param {number} least */
function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((step) => step * decade >= least) ?? 10);
}

/** @param {Range2} range @param {number} step @param {number} shift Added before rounding. */
function multiples([from, to], step, shift = 0) {
  const first = Math.ceil((from + shift) / step - 1e-9);
  const count = Math.floor((to + shift) / step + 1e-9) - first + 1;
  return Array.from({ length: Math.min(count, 100) }, (_, index) => (first + index) * step - shift || 0);
}

/** @param {number} least */
function clockStep(least) {
  if (least < SECOND) return roundStep(least);
  return SECOND * (CLOCK_STEPS.find((step) => step * SECOND >= least) ?? 86400 * roundStep(least / DAY));
}

/** @typedef {Pick<Scale, "ticks" | "title">} Ticks */

/** @param {number[]} values @param {(value: number) => string} label @param {string} title @returns {Ticks} */
function labelled(values, label, title) {
  return { ticks: values.map((value) => [value, label(value)]), title };
}

/** @param {string} title @param {Range2} range @param {number} most */
function elapsedTicks(title, range, most) {
  const step = clockStep((range[1] - range[0]) / most);
  return labelled(multiples(range, step), (at) => elapsed(at, digitsFor(step / SECOND)), title);
}

/** Round times on the wall, which lie unevenly where its clocks change. @param {Clock} clock @param {Range2} range @param {number} most @returns {Ticks} */
export function calendarTicks(clock, range, most) {
  const [from, to] = range;
  const offsets = clock.offsetsIn(range);
  const hasDays = to - from > DAY;
  const step = clockStep(Math.max(1e3, ((to - from) / most) * (hasDays || offsets.length > 1 || to - from < most * SECOND ? 1.4 : 1)));
  const digits = digitsFor(step / SECOND);
  const end = step >= DAY ? 10 : step >= 60 * SECOND ? 16 : undefined;
  const ticks = offsets.flatMap((offset) => {
    const zone = offsets.length > 1 && step < DAY ? ` ${writeOffset(offset).replace(":00", "")}` : "";
    return multiples([clock.unix(from), clock.unix(to)], step, offset).flatMap((unix) => {
      const at = clock.timeAt(unix);
      const label = clock.calendar(unix + offset, digits).slice(hasDays ? 5 : 11, end) + zone;
      return at >= from && at <= to && clock.offset(at) === offset ? [/** @type {[number, string]} */ ([at, label])] : [];
    });
  });
  const [first, last] = range.map((at) => clock.dateAndTime(at).slice(0, 10));
  return { ticks, title: `${first === last ? first : `${first} to ${last}`}, ${clock.zoneName(range)}` };
}

/** @param {ScaleData} data @param {Range2} range @param {number} most */
function logTicks(data, [from, to], most) {
  const decades = multiples([Math.floor(Math.log10(from)), Math.log10(to)], 1);
  const every = (/** @type {number[]} */ steps) =>
    decades.flatMap((power) => steps.map((step) => step * 10 ** power)).filter((at) => at >= from && at <= to);
  const fitting = [...(to < 20 * from ? [[1, 2, 3, 4, 5, 7]] : []), [1, 2, 5], [1, 3]].map(every).find((all) => all.length <= most);
  const values = fitting ?? every([1]).filter((_, index, all) => index % Math.ceil(all.length / most) === 0);
  if (values.length < 2) return linearTicks(data, [from, to], most);
  const label = (/** @type {number} */ at) => {
    if (data.unit === "count") return decimal(at, 1);
    const { size, name } = unitFor(data.unit, at);
    return `${decimal(at / size, 2)} ${name}`;
  };
  return labelled(values, label, `${data.label}, log scale`);
}

/** @param {ScaleData} data @param {Range2} range @param {number} most */
function linearTicks({ unit, label }, range, most) {
  const least = (range[1] - range[0]) / most;
  if (unit === "nines") {
    const halves = range[1] < 3.5 * WHOLE ? [Math.log10(2) * WHOLE] : [];
    const values = [...multiples(range, WHOLE * Math.ceil(least / WHOLE)), ...halves];
    return labelled(values.filter((at) => at <= range[1]), (at) => amount(unit, at), label);
  }
  if (unit === "share" || unit === "count") {
    return labelled(multiples(range, roundStep(Math.max(1, least))), (at) => (unit === "share" ? `${decimal((at / WHOLE) * 100, 4)}%` : decimal(at)), label);
  }
  const { size, name } = unit === "cores" ? { size: SECOND, name: "" } : unitFor(unit, range[1]);
  const step = roundStep(least / size);
  return labelled(multiples(range, step * size), (at) => decimal(at / size, digitsFor(step)), name ? `${label} (${name})` : label);
}

/** @param {ScaleData} data @param {Range2} range @param {number} most @param {Clock} [clock] */
function ticksFor(data, range, most, clock) {
  if (data.unit === "run" && clock) {
    if (!clock.hasTimes) return linearTicks({ ...data, unit: "count", label: `${clock.axis} in order (no timestamps)` }, range, most);
    if (clock.zone !== NO_ZONE) return calendarTicks(clock, range, most);
    return elapsedTicks(clock.axis === "uptime" ? "uptime" : "time since the first timestamp", range, most);
  }
  if (data.unit === "elapsed") return elapsedTicks(data.label, range, most);
  return (data.log ? logTicks : linearTicks)(data, range, most);
}

/**
 * @param {ScaleData} data
 * @param {Range2} range
 * @param {Range2} pixels Where the two ends of `range` lie.
 * @param {number} spacing The least distance between ticks.
 * @param {Clock} [clock] Of the run whose axis this may be.
 * @returns {Scale}
 */
export function makeScale(data, range, pixels, spacing, clock) {
  const [warp, unwarp] = data.log ? [(/** @type {number} */ at) => Math.log(Math.max(at, range[0] / 2)), Math.exp] : [Number, Number];
  const [start, slope] = [warp(range[0]), (pixels[1] - pixels[0]) / (warp(range[1]) - warp(range[0]))];
  const most = Math.max(3, Math.abs(pixels[1] - pixels[0]) / spacing);
  return {
    range,
    pixel: (value) => pixels[0] + (warp(value) - start) * slope,
    value: (pixel) => unwarp(start + (pixel - pixels[0]) / slope),
    ...ticksFor(data, range, most, clock),
  };
}
