// A chart that answers to the pointer and the keyboard.

import { greatest, unpackColumn } from "./columns.js";
import { legend, tools } from "./controls.js";
import { element, find } from "./dom.js";
import { Gestures } from "./gestures.js";
import { pausePlots } from "./ledger.js";
import { chartHeight, paint } from "./paint.js";
import { describe, highest } from "./points.js";
import { Zoom } from "./zoom.js";

const KEYS = "Left and Right step through points, Up goes to the highest, Enter opens one, + and - zoom, Shift with Left or Right pans, 0 shows all.";

/** @typedef {import("./explorer.js").RunExplorer} Explorer */

/** @param {ChartData} data */
export async function unpackChart(data) {
  const plots = data.plots.map(async (packed) => {
    const columns = [packed.x, packed.y, packed.width ?? packed.y, packed.low, packed.text, packed.source, packed.place, packed.spot];
    const [x, y, width, low, text, source, place, spot] = await Promise.all(columns.map((column) => unpackColumn(column, packed.count)));
    return /** @type {Plot} */ ({ ...packed, x, y, width, low, text, source, place, spot, widest: greatest(width), row: null });
  });
  return { data, plots: await Promise.all(plots) };
}

/** The range of a chart that has an axis to itself. @param {ChartData} data @param {Plot[]} plots @returns {Range2} */
function ownRange(data, plots) {
  const from = Math.min(...plots.map((plot) => plot.x[0]));
  const to = Math.max(...plots.map((plot) => plot.x[plot.count - 1] + plot.width[plot.count - 1]));
  return data.x.range ?? (data.x.log ? [from / 1.2, to * 1.2] : [0, Math.max(to * 1.01, 1e6)]);
}

export class Chart {
  /** @type {Set<string>} */
  switchedOff = new Set();
  /** @type {Hit[]} */
  hits = [];
  /** @type {Hit | undefined} */
  current;
  /** @type {Frame | undefined} */
  frame;
  drawnWidth = 0;
  isStale = false;
  canvas = element("canvas");
  tip = element("div", "tip");
  ring = element("div", "ring");
  band = element("div", "band");
  /** Bring the controls up to date. @type {(() => void)[]} */
  refreshers = [];

  /** @param {HTMLElement} figure @param {{data: ChartData, plots: Plot[]}} unpacked @param {Explorer | null} explorer */
  constructor(figure, { data, plots }, explorer) {
    this.explorer = explorer;
    this.data = data;
    this.plots = data.has_pauses && explorer ? [...pausePlots(explorer.ledger, explorer.clock.hasTimes), ...plots] : plots;
    explorer?.charts.push(this);
    const { x } = this.data;
    this.zoom = x.unit === "run" && explorer ? explorer.zoom : new Zoom(ownRange(this.data, this.plots), 100);
    this.zooms = x.unit === "run" || x.unit === "elapsed" || this.plots.some(({ mark }) => mark === "spans");

    const caption = find(figure, "figcaption");
    this.title = caption.textContent.trim();
    Object.assign(this.canvas, { tabIndex: 0, role: "application", ariaLabel: `Chart: ${this.title}`, ariaDescription: KEYS });
    this.canvas.classList.toggle("zooms", this.zooms);
    this.tip.role = "status";
    this.tip.hidden = this.ring.hidden = this.band.hidden = true;
    const key = legend(this);
    caption.append(key, tools(this));
    caption.after(this.canvas, this.band, this.ring, this.tip);
    // A long legend would push the chart away from its title.
    if (x.unit !== "run" && key.textContent.length > 40) this.canvas.after(key);
    this.canvas.style.height = `${chartHeight(this.data, innerWidth)}px`;
    new Gestures(this);
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    this.canvas.addEventListener("blur", () => this.point(undefined));
    // Charts that are off the screen wait for a gesture to end, which keeps it smooth.
    this.zoom.addEventListener("change", () => (this.zoom.isMoving && this.isOffScreen() ? (this.isStale = true) : this.draw()));
    this.zoom.addEventListener("settle", () => this.isStale && this.draw());
    document.addEventListener("theme", () => this.draw());
    new ResizeObserver(() => this.canvas.clientWidth === this.drawnWidth || this.draw()).observe(this.canvas);
  }

  isOffScreen() {
    const { top, bottom } = this.canvas.getBoundingClientRect();
    return bottom < 0 || top > innerHeight;
  }

  draw() {
    this.isStale = false;
    this.drawnWidth = this.canvas.clientWidth;
    if (!this.drawnWidth) return;
    const plots = this.plots.filter((plot) => !this.switchedOff.has(plot.name));
    const scene = { data: this.data, plots, zoom: this.zoom, clock: this.explorer?.clock, gaps: (this.data.x.unit === "run" && this.explorer?.ledger.gaps) || [] };
    ({ frame: this.frame, hits: this.hits } = paint(this.canvas, scene));
    this.canvas.dataset.range = this.zoom.range.join(" ");
    this.refreshers.forEach((refresh) => refresh());
    this.point(this.hits.find((hit) => hit.plot === this.current?.plot && hit.index === this.current.index));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { zoom, current } = this;
    const about = current?.plot.x[current.index];
    const move = (/** @type {number} */ by) => (event.shiftKey ? this.zooms && zoom.pan(by / 4) : this.step(by));
    const scale = (/** @type {number} */ by) => this.zooms && zoom.scale(by, about);
    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = {
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      ArrowUp: () => this.point(highest(this.hits)),
      "+": () => scale(0.5),
      "=": () => scale(0.5),
      "-": () => scale(2),
      0: () => zoom.reset(),
      Enter: () => this.open(),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** @param {number} by */
  step(by) {
    const ordered = this.hits.toSorted((one, other) => one.left - other.left);
    const from = this.current ? ordered.indexOf(this.current) : Math.min(0, -by);
    this.point(ordered.at((from + by) % ordered.length));
  }

  /** @param {Hit | undefined} hit */
  point(hit) {
    const { canvas, tip, ring, frame } = this;
    this.current = hit;
    tip.hidden = ring.hidden = !hit;
    if (!hit || !frame) return;
    const { title, facts } = describe(hit, this.data, this.explorer?.clock);
    const lines = facts.map(([label, text]) => (label === "What" ? text : `${label.toLowerCase()} ${text}`));
    tip.textContent = [title, ...lines].join("\n");
    const x = (Math.max(hit.left, frame.left) + Math.min(hit.right, frame.right)) / 2;
    const y = canvas.offsetTop + hit.top;
    const beside = x > canvas.clientWidth / 2 ? x - tip.offsetWidth - 12 : x + 12;
    ring.style.cssText = `left:${x}px;top:${y}px`;
    tip.style.cssText = `left:${Math.max(0, Math.min(beside, canvas.clientWidth - tip.offsetWidth))}px;top:${y + 10}px`;
  }

  /** What a point stands for, by the numbers that an address gives. @param {number} series @param {number} index */
  spotAt(series, index) {
    const plot = this.plots[series];
    if (!plot || !(index in plot.x)) return undefined;
    const spot = describe({ plot, index }, this.data, this.explorer?.clock);
    // The panel says when by itself.
    return { ...spot, facts: spot.facts.filter(([label]) => label !== "At") };
  }

  open() {
    const { current, explorer, canvas } = this;
    if (!current) return;
    const { plot, index } = current;
    if (plot.link) {
      location.hash = plot.link;
    } else if (plot.row) {
      explorer?.select({ pause: String(plot.row[index] + 1) }, canvas);
    } else if (plot.spot[index]) {
      explorer?.select({ spot: String(plot.spot[index] - 1) }, canvas, true);
    } else if (this.data.x.unit === "run") {
      explorer?.select({ point: [explorer.charts.indexOf(this), this.plots.indexOf(plot), index].join(".") }, canvas);
    }
  }
}
