// A chart that answers to the pointer and the keyboard.

import { legend, tools } from "./controls.js";
import { element, find } from "./dom.js";
import { unpack } from "./marks.js";
import { chartHeight, paint } from "./paint.js";
import { describe, highest, nearest } from "./points.js";
import { Zoom } from "./zoom.js";

const KEYS = "Left and Right step through points, Up goes to the highest, Enter opens one, + and - zoom, Shift with Left or Right pans, 0 shows all.";
/** How many pixels the pointer must move to drag. */
const DRAG = 6;

/** @typedef {import("./spot.js").RunExplorer} Explorer */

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
  canvas = element("canvas");
  tip = element("div", "tip");
  ring = element("div", "ring");
  band = element("div", "band");
  /** Bring the controls up to date. @type {(() => void)[]} */
  refreshers = [];

  /** @param {HTMLElement} figure @param {Explorer | null} explorer */
  constructor(figure, explorer) {
    this.explorer = explorer;
    /** @type {ChartData} */
    this.data = JSON.parse(find(figure, "script").textContent);
    this.plots = this.data.plots.map(unpack);
    const { x, y } = this.data;
    this.zoom = x.unit === "run" && explorer ? explorer.zoom : new Zoom(ownRange(this.data, this.plots), 100);
    this.zooms = x.unit === "run" || x.unit === "elapsed" || y.unit === "lane";

    const caption = find(figure, "figcaption");
    Object.assign(this.canvas, { tabIndex: 0, role: "application", ariaLabel: `Chart: ${caption.textContent}. ${KEYS}` });
    this.tip.role = "status";
    this.tip.hidden = this.ring.hidden = this.band.hidden = true;
    const key = legend(this);
    caption.append(key, tools(this));
    caption.after(this.canvas, this.band, this.ring, this.tip);
    // A long legend would push the chart away from its title.
    if (x.unit !== "run" && key.textContent.length > 40) this.canvas.after(key);
    this.canvas.style.height = `${chartHeight(this.data, figure.clientWidth)}px`;
    this.listenToPointer();
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    this.canvas.addEventListener("blur", () => this.point(undefined));
    this.zoom.addEventListener("change", () => this.draw());
    document.addEventListener("theme", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  draw() {
    if (!this.canvas.clientWidth) return;
    const plots = this.plots.filter((plot) => !this.switchedOff.has(plot.name));
    const scene = { data: this.data, plots, zoom: this.zoom, run: this.explorer?.run ?? null };
    ({ frame: this.frame, hits: this.hits } = paint(this.canvas, scene));
    this.canvas.dataset.range = this.zoom.range.join(" ");
    this.refreshers.forEach((refresh) => refresh());
    this.point(this.hits.find((hit) => hit.plot === this.current?.plot && hit.index === this.current.index));
  }

  listenToPointer() {
    const { canvas, band, zoom } = this;
    /** @type {number | undefined} */
    let pressedAt;
    const dragged = (/** @type {PointerEvent} */ { offsetX }) =>
      this.zooms && pressedAt !== undefined && Math.abs(offsetX - pressedAt) > DRAG
        ? [Math.min(pressedAt, offsetX), Math.max(pressedAt, offsetX)]
        : null;
    const release = () => {
      [pressedAt, band.hidden] = [undefined, true];
    };
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      pressedAt = event.offsetX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      const ends = dragged(event);
      this.point(ends ? undefined : nearest(this.hits, event));
      band.hidden = !ends;
      if (!ends || !this.frame) return;
      const [top, height] = [canvas.offsetTop + this.frame.top, this.frame.bottom - this.frame.top];
      band.style.cssText = `left:${ends[0]}px;width:${ends[1] - ends[0]}px;top:${top}px;height:${height}px`;
    });
    canvas.addEventListener("pointerup", (event) => {
      const [ends, before] = [dragged(event), this.current];
      if (ends && this.frame) {
        zoom.show(this.frame.x.value(ends[0]), this.frame.x.value(ends[1]));
      } else if (pressedAt !== undefined) {
        this.point(nearest(this.hits, event));
        // A finger cannot hover, so its first tap only points.
        if (event.pointerType !== "touch" || before === this.current) this.open();
      }
      release();
    });
    canvas.addEventListener("pointercancel", release);
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || this.point(undefined));
    canvas.addEventListener("wheel", (event) => {
      if (!this.zooms || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      zoom.scale(event.deltaY > 0 ? 1.25 : 0.8, this.frame?.x.value(event.offsetX));
    }, { passive: false });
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
    const { title, facts } = describe(hit, this.data, this.explorer?.run);
    const lines = facts.map(([label, text]) => (label === "What" ? text : `${label.toLowerCase()} ${text}`));
    tip.textContent = [title, ...lines].join("\n");
    const x = (Math.max(hit.left, frame.left) + Math.min(hit.right, frame.right)) / 2;
    const y = canvas.offsetTop + hit.top;
    const beside = x > canvas.clientWidth / 2 ? x - tip.offsetWidth - 12 : x + 12;
    ring.style.cssText = `left:${x}px;top:${y}px`;
    tip.style.cssText = `left:${Math.max(0, Math.min(beside, canvas.clientWidth - tip.offsetWidth))}px;top:${y + 10}px`;
  }

  open() {
    const { current, explorer } = this;
    if (!current || !explorer) return;
    const spot = explorer.run.spots[current.plot.spot[current.index] - 1] ?? describe(current, this.data, explorer.run);
    if (spot.position || spot.range) explorer.open(spot, this.canvas, this.zoom !== explorer.zoom);
  }
}
