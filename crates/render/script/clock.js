// Turns places on a run's axis into times of day in the chosen zone, and back.

import { countBelow } from "./columns.js";
import { DAY, SECOND, decimal, elapsed, fraction, roundedTime } from "./units.js";

/** Times are given as they are on the run's own clock. */
export const NO_ZONE = "uptime";
/** Times are given in the zone that the input is written in. */
export const OWN_ZONE = "logged";

/** @type {Map<string, Intl.DateTimeFormat>} */
const zoneFormats = new Map();

/** Throws a RangeError for a zone that the browser does not know. @param {string} timeZone */
function zoneFormat(timeZone) {
  const format = zoneFormats.get(timeZone) ?? new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  zoneFormats.set(timeZone, format);
  return format;
}

/** Nanoseconds east of UTC, from the end of text such as `GMT+05:30`. @param {string} text */
export function readOffset(text) {
  const [, sign, hours = 0, minutes = 0] = text.match(/([-+−])(\d\d):?(\d\d)?(?::\d\d)?$/) ?? [];
  return (sign === "+" ? 1 : -1) * (Number(hours) * 60 + Number(minutes)) * 60 * SECOND || 0;
}

/** Such as `+05:30`. @param {number} offset */
export function writeOffset(offset) {
  return (offset < 0 ? "-" : "+") + new Date(Math.abs(offset) / 1e6).toISOString().slice(11, 16);
}

/**
 * `unix` and `local` are nanoseconds since the midnight before the run, in UTC and on the wall.
 * Counting from the epoch would take more digits than a number has.
 */
export class Clock {
  /** @param {RunData["axis"]} axis @param {Range2} range @param {Calendar} calendar */
  constructor(axis, range, { day, has_zone, anchors }) {
    this.axis = axis;
    this.range = range;
    this.day = day;
    this.anchors = anchors;
    this.hasTimes = axis === "uptime" || axis === "elapsed";
    this.hasDates = anchors.at.length > 0;
    this.hasZone = has_zone;
    this.usualZone = this.hasDates ? OWN_ZONE : NO_ZONE;
    this.zone = this.usualZone;
  }

  /** Falls back on the usual zone where `zone` cannot apply. @param {string} [zone] */
  setZone(zone = this.usualZone) {
    const isOwn = zone === NO_ZONE || zone === this.usualZone;
    try {
      this.zone = isOwn || (this.hasZone && zoneFormat(zone)) ? zone : this.usualZone;
    } catch {
      this.zone = this.usualZone;
    }
  }

  /** @param {number} time */
  #anchorAt(time) {
    return Math.max(0, countBelow(this.anchors.at, time + 1) - 1);
  }

  /** @param {number} time */
  unix(time) {
    const anchor = this.#anchorAt(time);
    return this.anchors.unix[anchor] + (time - this.anchors.at[anchor]);
  }

  /** @param {number} time @param {string} zone */
  offset(time, zone = this.zone) {
    if (zone === OWN_ZONE || zone === NO_ZONE) return this.anchors.offset[this.#anchorAt(time)];
    return readOffset(zoneFormat(zone).format((this.day * DAY + this.unix(time)) / 1e6));
  }

  /** Each offset from UTC that holds somewhere in `range`. @param {Range2} range @param {string} zone */
  offsetsIn([from, to], zone = this.zone) {
    const samples = Array.from({ length: 13 }, (_, step) => this.offset(from + ((to - from) * step) / 12, zone));
    return [...new Set(samples)];
  }

  /** As `--from` finds it: by the last anchor that is not later. @param {(anchor: number) => number} unixBy */
  #locate(unixBy) {
    const { at, unix } = this.anchors;
    const anchor = Math.max(0, unix.findLastIndex((own, anchor) => unixBy(anchor) >= own));
    return at[anchor] + (unixBy(anchor) - unix[anchor]);
  }

  /** @param {number} unix */
  timeAt(unix) {
    return this.#locate(() => unix);
  }

  /** When the wall shows `local`; the later time, if it does so twice. @param {number} local @param {string} zone */
  timeAtLocal(local, zone) {
    if (zone === OWN_ZONE || zone === NO_ZONE) return this.#locate((anchor) => local - this.anchors.offset[anchor]);
    const [before, after] = [-DAY, DAY].map((shift) => this.offset(this.timeAt(local) + shift, zone));
    const later = this.timeAt(local - after);
    return this.offset(later, zone) === after && later <= this.range[1] ? later : this.timeAt(local - before);
  }

  /** Such as `2026-03-01 14:05:00.250`. @param {number} local @param {number} digits */
  calendar(local, digits) {
    const time = roundedTime(local, digits);
    const date = new Date((this.day * 86400 + Math.floor(time / SECOND)) * 1000);
    return date.toISOString().slice(0, 19).replace("T", " ") + fraction(time, digits);
  }

  /** @param {number} time @param {number} digits */
  dateAndTime(time, digits = 3) {
    return this.calendar(this.unix(time) + this.offset(time), digits);
  }

  /** `zone` in a word or two. @param {Range2} range */
  zoneName(range) {
    if (!this.hasZone) return "as logged";
    if (this.zone !== OWN_ZONE && this.zone !== NO_ZONE) return this.zone;
    return this.offsetsIn(range).map((offset) => (offset ? `UTC${writeOffset(offset)}` : "UTC")).join(", then ");
  }

  /** @type {{zone: string, hasDays: boolean, hasOffsets: boolean} | undefined} */
  #style;

  /** A place on the axis, with the date and the offset only if the run has several. @param {number} time */
  write(time, digits = 3) {
    if (!this.hasTimes) return `${this.axis.slice(0, -1)} ${decimal(time)}`;
    if (this.zone === NO_ZONE) return elapsed(time, digits);
    if (this.#style?.zone !== this.zone) {
      const [first, last] = this.range.map((end) => this.dateAndTime(end).slice(0, 10));
      this.#style = { zone: this.zone, hasDays: first !== last, hasOffsets: this.offsetsIn(this.range).length > 1 };
    }
    const text = this.dateAndTime(time, digits);
    if (this.#style.hasOffsets) return text + writeOffset(this.offset(time));
    return this.#style.hasDays ? text : text.slice(11);
  }

  /** A place on the axis in every way that it is known. @param {number} time */
  writeFully(time) {
    if (!this.hasDates) return this.write(time);
    const own = this.axis === "uptime" ? `uptime ${elapsed(time, 3)}` : `${elapsed(time, 3)} into the record`;
    return `${this.dateAndTime(time)} ${this.zoneName([time, time])}, ${own}`;
  }
}
