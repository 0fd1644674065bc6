// Draws series. However many points share a pixel, its highest and lowest are drawn.

import { countBelow } from "./columns.js";

/** The corners of each colour's symbol, so that colour is never the only difference. Empty is a disc. */
const SYMBOLS = [
  [],
  [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  [[-1.2, -0.9], [1.2, -0.9], [0, 1.3]],
  [[-0.9, -1.2], [1.3, 0], [-0.9, 1.2]],
  [[0.9, -1.2], [-1.3, 0], [0.9, 1.2]],
  [[-1.3, 1], [1.3, 1], [0, -1.4]],
  [[-1.3, -0.6], [1.3, -0.6], [1.3, 0.6], [-1.3, 0.6]],
];
/** @type {Mark[]} */
export const JOINED = ["line", "trace", "dashes", "curve"];

/** Visits the points in `range`, and for a line one more on each side. @param {Plot} plot @param {Range2} range @param {(index: number) => void} visit */
export function eachInRange(plot, [from, to], visit) {
  const beyond = Number(JOINED.includes(plot.mark));
  const end = Math.min(plot.count, countBelow(plot.x, to + 1) + beyond);
  for (let index = Math.max(0, countBelow(plot.x, from - plot.widest) - beyond); index < end; index++) {
    if (beyond || plot.x[index] + plot.width[index] >= from) visit(index);
  }
}

/** Of a line, the first, lowest, highest and last point in each column of pixels. @param {Plot} plot @param {Frame} frame */
function pickJoined(plot, frame) {
  /** @type {number[]} */
  const kept = [];
  let [edge, first, low, high, last] = [-Infinity, -1, -1, -1, -1];
  const flush = () => first < 0 || kept.push(...new Set([first, Math.min(low, high), Math.max(low, high), last]));
  eachInRange(plot, frame.x.range, (index) => {
    if (plot.x[index] >= edge) {
      flush();
      edge = frame.x.value(Math.floor(frame.x.pixel(plot.x[index])) + 1);
      first = low = high = index;
    }
    if (plot.y[index] < plot.y[low]) low = index;
    if (plot.y[index] > plot.y[high]) high = index;
    last = index;
  });
  flush();
  return kept;
}

/** Of points that cover each other, the highest, and any that reaches further right. @param {Plot} plot @param {Frame} frame */
function pickScattered(plot, frame) {
  const { x, y, width } = plot;
  /** @type {number[]} */
  const kept = [];
  /** For each row of the column of pixels so far, which of `kept` is there, counted from 1. */
  const inRow = new Int32Array(Math.ceil(frame.bottom) + 1);
  // Where there are very many, each symbol is more than two pixels wide.
  const cell = plot.count > 20_000 && plot.mark !== "spans" ? 2 : 1;
  let [edge, reach] = [-Infinity, 0];
  eachInRange(plot, frame.x.range, (index) => {
    if (x[index] >= edge) {
      const column = Math.floor(frame.x.pixel(x[index]));
      edge = frame.x.value(column + cell);
      reach = edge - frame.x.value(column);
      inRow.fill(0);
    }
    // Rows are three pixels high, which is less than a symbol.
    const row = Math.round(frame.y.pixel(y[index]) / 3);
    const known = inRow[row] ? kept[inRow[row] - 1] : -1;
    if (known < 0 || x[index] + width[index] > x[known] + width[known] + reach) inRow[row] = kept.push(index);
    else if (y[index] > y[known]) kept[inRow[row] - 1] = index;
  });
  return kept;
}

/** The bands in view, with those that begin in one column of pixels made one. @param {Plot} plot @param {Frame} frame */
function pickBands(plot, frame) {
  /** @type {Hit[]} */
  const hits = [];
  eachInRange(plot, frame.x.range, (index) => {
    const [hit, last] = [hitAt(plot, index, frame), hits.at(-1)];
    if (last && Math.floor(last.left) === Math.floor(hit.left)) {
      if (hit.top < last.top) [last.top, last.index] = [hit.top, index];
      [last.right, last.bottom] = [Math.max(last.right, hit.right), Math.max(last.bottom, hit.bottom)];
    } else {
      hits.push(hit);
    }
  });
  return hits;
}

/** @param {Plot} plot @param {number} index @param {Frame} frame @returns {Hit} */
function hitAt(plot, index, { x, y, top: ceiling }) {
  const top = plot.mark === "flags" ? ceiling - 7 : y.pixel(plot.y[index]);
  const bottom = plot.mark === "band" ? y.pixel(plot.low[index]) : top;
  return { plot, index, left: x.pixel(plot.x[index]), right: x.pixel(plot.x[index] + plot.width[index]), top, bottom };
}

/** The points that make a difference to the picture, in order. @param {Plot} plot @param {Frame} frame */
export function pick(plot, frame) {
  if (plot.mark === "band") return pickBands(plot, frame);
  return (JOINED.includes(plot.mark) ? pickJoined : pickScattered)(plot, frame).map((index) => hitAt(plot, index, frame));
}

/** @param {CanvasRenderingContext2D} pen @param {number} colour @param {Range2[]} centres @param {number} size */
function drawSymbols(pen, colour, centres, size) {
  const corners = SYMBOLS[colour % SYMBOLS.length];
  for (const [x, y] of centres) {
    if (size < 2) {
      pen.fillRect(x - size, y - size, 2 * size, 2 * size);
      continue;
    }
    pen.beginPath();
    if (!corners.length) pen.arc(x, y, size, 0, 2 * Math.PI);
    for (const [right, down] of corners) pen.lineTo(x + right * size, y + down * size);
    pen.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen Its colours are set.
 * @param {Pick<Plot, "mark" | "colour">} plot
 * @param {Pick<Hit, "left" | "right" | "top" | "bottom">[]} hits
 * @param {number} bottom Where stems and bars stand.
 * @param {number} thickness Of spans.
 */
export function drawMarks(pen, { mark, colour }, hits, bottom, thickness) {
  const crowded = hits.length > 1500;
  const symbols = (/** @type {number} */ size) =>
    drawSymbols(pen, colour, hits.map(({ left, right, top }) => [(left + right) / 2, top]), size);
  pen.save();
  pen.lineJoin = "round";
  pen.lineWidth = crowded ? 1 : mark === "trace" ? 1.2 : 1.8;
  if (JOINED.includes(mark)) {
    if (mark === "dashes") pen.setLineDash([5, 4]);
    if (mark === "trace" && crowded) pen.globalAlpha *= 0.5;
    pen.beginPath();
    for (const { left, top } of hits) pen.lineTo(left, top);
    pen.stroke();
    if (hits.length === 1 || (mark === "curve" && hits.length < 80 && pen.globalAlpha === 1)) symbols(2.7);
  } else if (mark === "steps") {
    pen.beginPath();
    hits.forEach(({ left, right, top }, index) => {
      // A break is time that was not measured.
      if (index && left - hits[index - 1].right < 2) pen.lineTo(left, top);
      else pen.moveTo(left, top);
      pen.lineTo(Math.max(right, left + (crowded ? 1 : 3)), top);
    });
    pen.stroke();
  } else if (mark === "band") {
    pen.globalAlpha *= 0.35;
    pen.beginPath();
    for (const hit of hits) pen.rect(Math.floor(hit.left), hit.top - 1, Math.ceil(hit.right - Math.floor(hit.left)) || 1, hit.bottom - hit.top + 2);
    pen.fill();
  } else if (mark === "bars") {
    for (const { left, right, top } of hits) {
      const height = Math.max(2, bottom - top);
      pen.fillRect(left, bottom - height, Math.max(1, right - left - 1), height);
    }
  } else if (mark === "spans") {
    for (const { left, right, top } of hits) {
      pen.fillRect(left, top - thickness / 2, Math.max(1, right - left - (right - left > 4 ? 0.7 : 0)), thickness);
    }
  } else if (mark === "flags") {
    pen.beginPath();
    for (const { left, top } of hits) {
      for (const slant of [-3, 3]) {
        pen.moveTo(left - 3, top - slant);
        pen.lineTo(left + 3, top + slant);
      }
    }
    pen.stroke();
  } else {
    symbols(crowded ? 1.2 : hits.length > 200 ? 2.2 : 3.1);
    if (mark === "stems") {
      pen.globalAlpha = 0.4;
      const stems = crowded ? hits.filter(({ left, right }) => right - left > 2) : hits;
      for (const { left, right, top } of stems) pen.fillRect(Math.min(left, (left + right - 1) / 2), top, Math.max(1, right - left), bottom - top);
    }
  }
  pen.restore();
}
