// Reads a time as `--from` and `--to` do.

import { readOffset } from "./clock.js";
import { DAY, SECOND } from "./units.js";

/** @typedef {import("./clock.js").Clock} Clock */

/** @type {[RegExp, number][]} */
const UNIT_NAMES = [
  [/^(ns|nanos?|nsecs?|nanoseconds?)$/, 1],
  [/^([uµ]s|micros?|[uµ]secs?|microseconds?)$/, 1e3],
  [/^(ms|millis?|msecs?|milliseconds?)$/, 1e6],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, 60 * SECOND],
  [/^(h|hrs?|hours?)$/, 3600 * SECOND],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
];
const AMOUNT = /(\d+(?:[.,]\d+)?)\s*([a-zµ]+)[\s,]*/g;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?$/;
const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d[\d:.,]*)\s*(z|[-+]\d\d(?::?\d\d)?)?)?$/;

/** NaN unless it is such as `90`, `1h30m` or `PT90S`. @param {string} text */
function readElapsed(text) {
  const plain = text.replace(/^\+/, "").replace(/^p(\d+d)?t?/, "$1").replace(/^[\d.]+$/, "$&s");
  let sum = 0;
  const rest = plain.replace(AMOUNT, (_, number, unit) => {
    sum += Math.round(Number(number.replace(",", ".")) * (UNIT_NAMES.find(([names]) => names.test(unit))?.[1] ?? NaN));
    return "";
  });
  return rest || !plain ? NaN : sum;
}

/** NaN unless it is such as `14:05`. @param {string} text */
function readTimeOfDay(text) {
  const [, hours, minutes, seconds = "0"] = text.match(TIME_OF_DAY) ?? [];
  return (Number(hours) * 60 + Number(minutes)) * 60 * SECOND + Math.round(Number(seconds.replace(",", ".")) * SECOND);
}

/** Its first occurrence in `within`, or else the nearest. @param {number} sinceMidnight @param {Clock} clock @param {string} zone @param {Range2} within */
function findTimeOfDay(sinceMidnight, clock, zone, [from, to]) {
  const localStart = clock.unix(from) + clock.offset(from, zone);
  const untilNext = (((sinceMidnight - localStart) % DAY) + DAY) % DAY;
  const earlierIsNearer = DAY - untilNext < untilNext - Math.max(0, to - from);
  return clock.timeAtLocal(localStart + untilNext - (earlierIsNearer ? DAY : 0), zone);
}

/**
 * The place on the axis that `typed` means. Throws a RangeError that says what is wrong with it.
 * @param {string} typed
 * @param {Clock} clock
 * @param {string} zone Of a time that states none.
 * @param {Range2} within Where a time of day is looked for.
 */
export function readBound(typed, clock, zone, within = clock.range) {
  const text = typed.trim().toLowerCase();
  if (!clock.hasTimes) {
    if (/^\d+$/.test(text)) return Number(text);
    throw new RangeError(`This run has no timestamps. Give the number of one of its ${clock.axis}.`);
  }
  const sinceStart = readElapsed(text);
  if (!Number.isNaN(sinceStart)) return sinceStart;

  const [, date, time = date ? "00:00" : text, offset] = text.match(DATE_AND_TIME) ?? [];
  const sinceMidnight = readTimeOfDay(time);
  const midnight = new Date(`${date}T00:00Z`);
  if (Number.isNaN(sinceMidnight) || (date && !midnight.toJSON()?.startsWith(date))) {
    throw new RangeError(`“${typed}” is not a time. Give an uptime (90s, 1h30m), a time of day (14:05) or a date and time (2026-03-01T14:05:00+01:00).`);
  }
  if (!clock.hasDates) throw new RangeError("This run has no times of day. Give an uptime, such as 90s.");
  if (!date) return findTimeOfDay(sinceMidnight, clock, zone, within);
  if (offset && !clock.hasZone) throw new RangeError("This run's times have no zone. Give the time without one.");
  const local = (midnight.getTime() / 864e5 - clock.day) * DAY + sinceMidnight;
  return offset ? clock.timeAt(local - readOffset(offset)) : clock.timeAtLocal(local, zone);
}

/**
 * The part of the run between two bounds, each of which is typed, known or missing. Throws a
 * RangeError if there is none.
 * @param {string | number | undefined} first
 * @param {string | number | undefined} last
 * @param {Clock} clock
 * @param {string} zone
 * @returns {Range2}
 */
export function readStretch(first, last, clock, zone) {
  const [start, end] = clock.range;
  /** @param {typeof first} bound @param {number} missing @param {Range2} within */
  const read = (bound, missing, within) => (typeof bound === "number" ? bound : bound?.trim() ? readBound(bound, clock, zone, within) : missing);
  const from = read(first, -Infinity, clock.range);
  const to = read(last, Infinity, [Number.isFinite(from) ? from : start, end]);
  if (from >= to) throw new RangeError("The start of the stretch is not before its end.");
  if (from >= end || to <= start) throw new RangeError(`That lies outside this run, which goes from ${clock.write(start)} to ${clock.write(end)}.`);
  return [Math.max(from, start), Math.min(to, end)];
}
