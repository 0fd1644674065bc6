// Figures as people read them, in the units of the rest of the report.

export const SECOND = 1e9;
/** Shares and nines come in millionths. */
export const WHOLE = 1e6;

/** @type {[number, string][]} */
const TIME_UNITS = [[1, "ns"], [1e3, "µs"], [1e6, "ms"], [SECOND, "s"]];
/** @type {[number, string][]} */
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"].map((name, power) => [1024 ** power, name]);

/** The largest unit that `value` has one of. @param {Unit} unit @param {number} value */
export function unitFor(unit, value) {
  const units = unit === "bytes" || unit === "rate" ? BYTE_UNITS : TIME_UNITS;
  const [size, name] = units.findLast(([size]) => Math.abs(value) >= size) ?? units[0];
  return { size, name: unit === "rate" ? `${name}/s` : name };
}

/** @param {number} value @param {number} digits At most this many after the point. */
export function decimal(value, digits) {
  return value.toLocaleString("en", { maximumFractionDigits: digits });
}

/** How many digits after the point tell multiples of `step` apart. @param {number} step */
export function digitsFor(step) {
  return Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
}

/** A time since some start, such as `9.5s` or `1h02m`, which `--from` takes. @param {number} nanos @param {number} digits */
export function elapsed(nanos, digits) {
  const seconds = Number((nanos / SECOND).toFixed(digits));
  if (seconds < 60) return `${seconds.toFixed(digits)}s`;
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const rest = (seconds % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  const coarse = hours ? `${hours}h${String(minutes).padStart(2, "0")}m` : `${minutes}m`;
  return rest === "00" ? coarse : `${coarse}${rest}s`;
}

/** An instant in milliseconds of local time since the epoch. @param {RunData} run @param {number} time */
export function localTime(run, time) {
  const [since, local] = run.anchors.findLast(([since]) => since <= time) ?? run.anchors[0];
  return local + (time - since) / 1e6;
}

/** Such as `2026-03-01 14:05:00.250`. @param {RunData} run @param {number} time */
export function dateAndTime(run, time) {
  return new Date(Math.round(localTime(run, time))).toISOString().slice(0, -1).replace("T", " ");
}

/** @param {RunData} run */
export function hasTimes(run) {
  return run.axis === "uptime" || run.axis === "elapsed";
}

/** A place on a run's axis. @param {RunData} run @param {number} at */
export function moment(run, at) {
  if (!hasTimes(run)) return `${run.axis.slice(0, -1)} ${decimal(at, 0)}`;
  return elapsed(at, 3) + (run.anchors.length ? ` (${dateAndTime(run, at)})` : "");
}

/** @param {Unit} unit @param {number} value */
export function amount(unit, value) {
  switch (unit) {
    case "share": {
      // Only all reads as 100%, and only none as 0%.
      const distance = Math.min(value, WHOLE - value) / 1e4;
      return `${decimal(value / 1e4, distance > 0 ? Math.max(1, digitsFor(distance)) : 0)}%`;
    }
    case "nines":
      return `p${decimal(100 - 100 / 10 ** (value / WHOLE), Math.floor(value / WHOLE) + 1)}`;
    case "count":
    case "lane":
      return decimal(value, 0);
    default: {
      const { size, name } = unitFor(unit, value);
      const scaled = value / size;
      return `${decimal(scaled, scaled >= 100 ? 0 : scaled >= 10 ? 1 : 2)} ${name}`;
    }
  }
}
