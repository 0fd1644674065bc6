// Draws series. However many points share a pixel, its highest and lowest are drawn.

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
const JOINED = ["line", "trace", "dashes", "curve"];

/** @param {Column} column @param {number} count */
function unpackColumn([unit, differences], count) {
  let sum = 0;
  return new Float64Array(count).map((_, index) => unit * (sum += differences[index] ?? 0));
}

/** @param {ChartData["plots"][number]} packed @returns {Plot} */
export function unpack(packed) {
  const [x, y, text, source, place, spot] = [packed.x, packed.y, packed.text, packed.source, packed.place, packed.spot]
    .map((column) => unpackColumn(column, packed.count));
  const width = packed.width ? unpackColumn(packed.width, packed.count) : y;
  return { ...packed, x, y, text, source, place, spot, width, widest: width.reduce((most, one) => Math.max(most, one), 0) };
}

/** How many of `sorted` lie below `limit`. @param {Float64Array} sorted @param {number} limit */
function countBelow(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Visits the points in `range`, and for a line one more on each side. @param {Plot} plot @param {Range2} range @param {(index: number) => void} visit */
export function eachInRange(plot, [from, to], visit) {
  const beyond = Number(JOINED.includes(plot.mark));
  const end = Math.min(plot.count, countBelow(plot.x, to + 1) + beyond);
  for (let index = Math.max(0, countBelow(plot.x, from - plot.widest) - beyond); index < end; index++) {
    if (beyond || plot.x[index] + plot.width[index] >= from) visit(index);
  }
}

/** The points that make a difference to the picture, in order. @param {Plot} plot @param {Frame} frame */
export function pick(plot, frame) {
  /** @type {Hit[]} */
  const hits = [];
  /** In each row of the column of pixels so far, which hit is there, counted from 1. @type {Map<number, number>} */
  const inRow = new Map();
  /** @type {Hit[]} The first, lowest, highest and last of the column. */
  let extremes = [];
  let column = NaN;
  const flush = () => hits.push(...[...new Set(extremes)].sort((one, other) => one.index - other.index));
  const scattered = !JOINED.includes(plot.mark);
  eachInRange(plot, frame.x.range, (index) => {
    const left = frame.x.pixel(plot.x[index]);
    const top = plot.mark === "flags" ? frame.top - 7 : frame.y.pixel(plot.y[index]);
    const hit = { plot, index, left, right: frame.x.pixel(plot.x[index] + plot.width[index]), top };
    if (Math.floor(left) !== column) {
      flush();
      inRow.clear();
      [column, extremes] = [Math.floor(left), []];
    }
    if (scattered) {
      // Rows are three pixels high, which is less than a symbol.
      const row = Math.round(top / 3);
      const known = inRow.get(row);
      if (!known || Math.floor(hits[known - 1].right) < Math.floor(hit.right)) inRow.set(row, hits.push(hit));
      else if (top < hits[known - 1].top) hits[known - 1] = hit;
    } else if (extremes.length) {
      if (top > extremes[1].top) extremes[1] = hit;
      if (top < extremes[2].top) extremes[2] = hit;
      extremes[3] = hit;
    } else {
      extremes = [hit, hit, hit, hit];
    }
  });
  flush();
  return hits;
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
 * @param {Pick<Hit, "left" | "right" | "top">[]} hits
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
      pen.globalAlpha = crowded ? 0.04 : 0.4;
      for (const { left, right, top } of hits) pen.fillRect(Math.min(left, (left + right - 1) / 2), top, Math.max(1, right - left), bottom - top);
    }
  }
  pen.restore();
}
