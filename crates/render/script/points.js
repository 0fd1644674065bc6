// Finds a point among those drawn, and puts it into words.

import { amount } from "./units.js";

/** How many pixels from a point the pointer may be. */
const REACH = 30;

/** @param {Hit[]} hits @param {PointerEvent} event */
export function nearest(hits, { offsetX, offsetY }) {
  /** @type {Hit | undefined} */
  let best;
  let least = REACH;
  for (const hit of hits) {
    const isOnColumn = (hit.plot.mark === "bars" || hit.plot.mark === "stems") && offsetY > hit.top;
    const down = Math.max(0, hit.top - offsetY, offsetY - hit.bottom) / (isOnColumn ? 12 : 1);
    // A point that is near is of more use than the band around it.
    const distance = Math.hypot(Math.max(0, hit.left - offsetX, offsetX - hit.right), down) + (hit.plot.mark === "band" ? REACH / 2 : 0);
    if (distance <= least) [best, least] = [hit, distance];
  }
  return best;
}

/** @param {Hit[]} hits */
export function highest(hits) {
  return hits
    .filter((hit) => hit.plot.mark !== "flags")
    .sort((one, other) => one.top - other.top || Number(one.plot.mark === "band") - Number(other.plot.mark === "band"))
    .at(0);
}

/** @param {Pick<Hit, "plot" | "index">} hit @param {ChartData} chart @param {import("./clock.js").Clock} [clock] @returns {Spot} */
export function describe({ plot, index }, { x, y, lanes }, clock) {
  const [at, width] = [plot.x[index], plot.width[index]];
  const length = width ? amount("duration", width) : "";
  const least = plot.mark === "band" ? `${amount(y.unit, plot.low[index])} to ` : "";
  const value = plot.mark === "flags" ? "" : y.unit === "lane" ? length : least + amount(y.unit, plot.y[index]);
  const until = plot.mark === "bars" ? ` to ${amount(x.unit, at + width)}` : "";
  /** @type {[string, string][]} */
  const facts = [
    ["What", plot.texts[plot.text[index] - 1] ?? ""],
    [y.label, y.unit === "lane" && y.label ? lanes[plot.y[index]] : ""],
    ["Band", least && `of several points, over ${clock?.hasTimes === false ? amount("count", width) : amount("duration", width)}`],
    x.unit === "run" && clock ? ["At", clock.write(at)] : [x.label.split(",")[0], amount(x.unit, at) + until],
  ];
  return {
    title: value ? `${plot.name}: ${value}` : plot.name,
    range: x.unit === "run" ? [at, at + width] : null,
    position: plot.source[index] ? [plot.source[index], plot.place[index]] : null,
    facts: facts.filter(([, text]) => text),
  };
}
