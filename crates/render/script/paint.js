// Paints one chart: its axes, its series and what is marked on them.

import { penFor, themeColour } from "./dom.js";
import { JOINED, drawMarks, eachInRange, pick } from "./marks.js";
import { makeScale } from "./scales.js";

const FONT = '11px system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
/** The colour of series that are only there for comparison. */
const GREY = 7;

/**
 * @typedef {object} Scene
 * @property {ChartData} data
 * @property {Plot[]} plots Those that are switched on.
 * @property {import("./zoom.js").Zoom} zoom
 * @property {import("./clock.js").Clock} [clock]
 * @property {Range2[]} gaps Time that the input has lost.
 */

/** @param {ChartData} data */
function laneHeight(data) {
  return Math.max(4, Math.min(data.y.label ? 30 : 22, 480 / data.lanes.length));
}

/** @param {ChartData} data @param {number} width */
export function chartHeight(data, width) {
  if (data.y.unit === "lane") return 56 + laneHeight(data) * data.lanes.length;
  return data.x.unit === "run" ? (width < 500 ? 170 : 195) : 260;
}

/** A range that holds every value in view. @param {Scene} scene @returns {Range2} */
function fittedRange({ data, plots, zoom }) {
  if (data.y.unit === "lane") return [data.lanes.length - 0.5, -0.5];
  let [least, most] = [Infinity, 0];
  for (const plot of plots.filter((plot) => plot.mark !== "flags")) {
    eachInRange(plot, zoom.range, (index) => {
      most = Math.max(most, plot.y[index]);
      const low = (plot.mark === "band" && plot.low[index]) || plot.y[index];
      if (low > 0 && low < least) least = low;
    });
  }
  // A limit far above everything would flatten the picture.
  for (const [level] of data.rules) if (level <= 4 * most) most = Math.max(most, level);
  most ||= data.y.unit === "count" ? 1 : 1e6;
  return data.y.log ? [Math.min(least, most) / 1.5, most * 1.5] : [0, most * 1.06];
}

/** @param {CanvasRenderingContext2D} pen @param {string} colour @param {number[]} ends @param {number[]} dashes */
function rule(pen, colour, [left, top, right, bottom], dashes = []) {
  pen.strokeStyle = colour;
  pen.setLineDash(dashes);
  pen.beginPath();
  pen.moveTo(Math.round(left) + 0.5, Math.round(top) + 0.5);
  pen.lineTo(Math.round(right) + 0.5, Math.round(bottom) + 0.5);
  pen.stroke();
  pen.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} pen @param {Frame} frame @param {ChartData} data @param {number} width */
function paintAxes(pen, { left, right, top, bottom, x, y }, data, width) {
  const grid = themeColour("grid");
  pen.fillStyle = themeColour("muted");
  pen.textAlign = "right";
  const every = Math.ceil(12 / laneHeight(data));
  data.lanes.forEach((name, lane) => lane % every || pen.fillText(name, left - 6, y.pixel(lane), left - (data.y.label ? 22 : 8)));
  for (const [value, label] of data.lanes.length ? [] : y.ticks) {
    rule(pen, grid, [left, y.pixel(value), right, y.pixel(value)]);
    pen.fillText(label, left - 6, y.pixel(value), left - 22);
  }
  pen.textAlign = "center";
  let written = -Infinity;
  for (const [value, label] of x.ticks.toSorted((one, other) => one[0] - other[0])) {
    const [at, half] = [x.pixel(value), pen.measureText(label).width / 2];
    const centre = Math.min(at, width - half);
    rule(pen, grid, [at, top, at, bottom + 3]);
    if (centre - half < written + 6) continue;
    pen.fillText(label, centre, bottom + 12);
    written = centre + half;
  }
  rule(pen, themeColour("muted"), [left, bottom, right, bottom]);
  pen.fillText(x.title, (left + right) / 2, bottom + 29);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText(data.lanes.length ? data.y.label : y.title, -(top + bottom) / 2, 7);
  pen.restore();
}

/** @param {CanvasRenderingContext2D} pen @param {Frame} frame @param {Range2} range @param {string} colour */
function shade(pen, { top, bottom, x }, [from, to], colour) {
  const [left, right] = [x.pixel(from), x.pixel(to)];
  const margin = Math.max(0, 8 - (right - left)) / 2;
  pen.fillStyle = colour;
  pen.fillRect(left - margin, top, right - left + 2 * margin, bottom - top);
}

/** Keeps lines from crossing time of which nothing is known. @param {CanvasRenderingContext2D} pen @param {Frame} frame @param {Range2[]} lost */
function leaveOut(pen, { left, right, bottom, x }, lost) {
  const wide = lost.map(([from, to]) => [Math.max(left - 4, x.pixel(from) + 2), Math.min(right + 4, x.pixel(to) - 2)]).filter(([from, to]) => to > from);
  if (!wide.length) return;
  pen.beginPath();
  for (const [from, to] of [[left - 4, right + 4], ...wide]) pen.rect(from, 0, to - from, bottom + 4);
  pen.clip("evenodd");
}

/** @param {CanvasRenderingContext2D} pen @param {Frame} frame @param {ChartData} data */
function paintGuides(pen, { left, right, top, bottom, x, y }, data) {
  const colour = (pen.fillStyle = themeColour("muted"));
  pen.textAlign = "left";
  for (const [level, label] of data.rules) {
    const fits = level <= y.range[1];
    const at = fits ? y.pixel(level) : top;
    if (fits) rule(pen, colour, [left, at, right, at], [2, 3]);
    pen.fillText(fits ? label : `↑ ${label}`, left + 4, at - 7);
  }
  data.posts.forEach(([time, label], index) => {
    const at = Math.max(left, x.pixel(time));
    const room = Math.min(right, x.pixel(data.posts[index + 1]?.[0] ?? Infinity)) - at;
    if (room > 3) rule(pen, colour, [at, top - 13, at, bottom], [2, 3]);
    if (pen.measureText(label).width + 6 < room) pen.fillText(label, at + 4, top - 7);
  });
}

/** Returns where everything went. @param {HTMLCanvasElement} canvas @param {Scene} scene */
export function paint(canvas, scene) {
  const { data, plots, zoom, clock, gaps } = scene;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const pen = penFor(canvas, width, height);
  pen.font = FONT;
  pen.textBaseline = "middle";

  // Every chart has the same margins, so that shared axes line up.
  const [left, right, top, bottom] = [width < 500 ? 54 : 68, width - 8, 18, height - 38];
  const x = makeScale(data.x, zoom.range, [left, right], data.x.log ? 60 : 80, clock);
  const y = makeScale(data.y, data.y.range ?? fittedRange(scene), [bottom, top], 26);
  const frame = { left, right, top, bottom, x, y };
  paintAxes(pen, frame, data, width);

  pen.beginPath();
  pen.rect(left - 4, 0, right - left + 8, bottom + 4);
  pen.clip();
  const lost = gaps.filter(([from, to]) => to > zoom.range[0] && from < zoom.range[1]);
  for (const gap of lost) shade(pen, frame, gap, "#8884");
  if (zoom.selected) shade(pen, frame, zoom.selected, themeColour("select"));
  // Bands, and what is grey or common, go underneath what is rare, and otherwise the first on top.
  const weight = (/** @type {Plot} */ plot) => (plot.mark === "band" ? 2e9 : plot.colour === GREY ? 1e9 : plot.colour > GREY ? 0 : plot.count);
  const hits = plots.toReversed().sort((one, other) => weight(other) - weight(one)).flatMap((plot) => {
    const picked = pick(plot, frame);
    pen.fillStyle = pen.strokeStyle = themeColour(`c${plot.colour}`);
    pen.globalAlpha = plots.length > 12 && plot.colour === GREY && plot.mark !== "spans" ? 0.3 : 1;
    pen.save();
    if (JOINED.includes(plot.mark)) leaveOut(pen, frame, lost);
    drawMarks(pen, plot, picked, bottom, laneHeight(data) * 0.75);
    pen.restore();
    return picked.filter((hit) => hit.right >= left - 1 && hit.left <= right + 1);
  });
  pen.globalAlpha = 1;
  paintGuides(pen, frame, data);
  return { frame, hits };
}

/** A series' entry in the legend. @param {HTMLCanvasElement} canvas @param {Plot} plot */
export function paintKey(canvas, plot) {
  const pen = penFor(canvas, 20, 14);
  pen.fillStyle = pen.strokeStyle = themeColour(`c${plot.colour}`);
  const at = (/** @type {number} */ left, right = left) => ({ left, right, top: 7, bottom: 7 });
  /** @type {Partial<Record<Mark, ReturnType<typeof at>[]>>} */
  const shapes = { dots: [at(12)], flags: [at(12)], stems: [at(12)], spans: [at(6, 18)], steps: [at(0, 20)], band: [{ ...at(4, 19), top: 3, bottom: 11 }] };
  drawMarks(pen, plot, shapes[plot.mark] ?? [at(-9), at(10), at(29)], plot.mark === "stems" ? 14 : 0, 9);
}
