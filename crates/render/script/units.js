// Figures as people read them. Each function writes what its namesake in the text report does.

export const SECOND = 1e9;
export const DAY = 86400 * SECOND;
/** Shares and nines come in millionths. */
export const WHOLE = 1e6;

/** @type {[number, string][]} */
const TIME_UNITS = [[1, "ns"], [1e3, "µs"], [1e6, "ms"], [SECOND, "s"]];
/** @type {[number, string][]} */
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"].map((name, power) => [1024 ** power, name]);
/** Each unit, with the duration at which the next takes over. @type {[number, string, number][]} */
const DURATIONS = [
  [1e3, "µs", 999_500],
  [1e6, "ms", 999_500_000],
  [SECOND, "s", 1000 * SECOND],
  [60 * SECOND, "min", 7200 * SECOND],
  [3600 * SECOND, "h", 360_000 * SECOND],
  [DAY, "days", Infinity],
];

/** The largest unit that `value` has one of. @param {Unit} unit @param {number} value */
export function unitFor(unit, value) {
  const units = unit === "bytes" || unit === "rate" ? BYTE_UNITS : TIME_UNITS;
  const [size, name] = units.findLast(([size]) => Math.abs(value) >= size) ?? units[0];
  return { size, name: unit === "rate" ? `${name}/s` : name };
}

/** @param {number} value @param {number} digits At most this many after the point. */
export function decimal(value, digits = 0) {
  return value.toLocaleString("en", { maximumFractionDigits: digits });
}

/** `1 pause` or `2 pauses`. @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${decimal(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** How many digits after the point tell multiples of `step` apart. @param {number} step */
export function digitsFor(step) {
  return Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
}

/** Rounds an exact half to the even digit, as Rust does. @param {number} value @param {number} digits */
function fixed(value, digits) {
  const roundsDown = (value * 2 ** (digits + 1)) % 2 === 1 && Math.floor(value * 10 ** digits) % 2 === 0;
  return (roundsDown ? value - 0.25 / 10 ** digits : value).toFixed(digits);
}

/** @param {number} value */
function threeDigits(value) {
  return fixed(value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2);
}

/** @param {number} nanos */
export function duration(nanos) {
  const [size, name] = DURATIONS.find(([, , limit]) => nanos < limit) ?? DURATIONS[0];
  return nanos ? `${threeDigits(nanos / size)} ${name}` : "0 ms";
}

/** A chosen duration, such as a window. @param {number} nanos */
export function setting(nanos) {
  const { size, name } = unitFor("duration", nanos);
  return `${nanos / size} ${name}`;
}

/** @param {number} value */
export function bytes(value) {
  const { size, name } = unitFor("bytes", value);
  return `${size > 1 ? threeDigits(value / size) : fixed(value, 0)} ${name}`;
}

/** @param {number} perSecond */
export function byteRate(perSecond) {
  if (perSecond >= 2 ** 20 || !perSecond) return `${bytes(perSecond)}/s`;
  return perSecond * 60 >= 2 ** 20 ? `${bytes(perSecond * 60)}/min` : `${bytes(perSecond * 3600)}/h`;
}

/** Only all reads as 100%, and only none as 0%. @param {number} share From 0 to 1. */
export function percent(share) {
  const distance = Math.min(share, 1 - share) * 100;
  const digits = distance <= 0 ? 0 : [0.1, 0.01, 0.001, 0.0001].findIndex((least) => distance >= least) + 1 || null;
  if (digits === null) return share < 0.5 ? "<0.0001%" : ">99.9999%";
  return `${fixed(share * 100, digits)}%`;
}

/** The part of `nanos` below a second, such as `.250`. @param {number} nanos @param {number} digits */
export function fraction(nanos, digits) {
  return digits ? `.${String(((nanos % SECOND) + SECOND) % SECOND).padStart(9, "0").slice(0, digits)}` : "";
}

/** @param {number} nanos @param {number} digits After the point of the seconds. */
export function roundedTime(nanos, digits) {
  const step = 10 ** (9 - digits);
  return Math.round(nanos / step) * step;
}

/** The fewest digits that lose nothing of `nanos`. @param {number} nanos */
export function digitsOf(nanos) {
  return fraction(Math.round(nanos), 9).slice(1).replace(/0+$/, "").length;
}

/** A time since some start, such as `9.5s` or `1h02m`, which `--from` takes. @param {number} nanos */
export function elapsed(nanos, digits = digitsOf(nanos)) {
  const time = roundedTime(Math.abs(nanos), digits);
  const seconds = Math.floor(time / SECOND);
  const two = (/** @type {number} */ part) => String(Math.floor(part) % 60).padStart(2, "0");
  const sign = nanos < 0 && time ? "-" : "";
  if (seconds < 60) return `${sign}${seconds}${fraction(time, digits)}s`;
  const coarse = seconds < 3600 ? `${Math.floor(seconds / 60)}m` : `${Math.floor(seconds / 3600)}h${two(seconds / 60)}m`;
  return sign + coarse + (digits || seconds % 60 ? `${two(seconds)}${fraction(time, digits)}s` : "");
}

/** A value of a chart. @param {Unit} unit @param {number} value */
export function amount(unit, value) {
  switch (unit) {
    case "share":
      return percent(value / WHOLE);
    case "nines":
      return `p${decimal(100 - 100 / 10 ** (value / WHOLE), Math.floor(value / WHOLE) + 1)}`;
    case "count":
    case "lane":
      return decimal(value);
    case "cores":
      return `${fixed(value / SECOND, value < SECOND / 10 ? 4 : 2)} cores`;
    case "bytes":
      return bytes(value);
    case "rate":
      return byteRate(value);
    default:
      return duration(value);
  }
}
