// A chart that answers to the pointer and the keyboard.

import { button, element, find } from "./dom.js";
import { unpack } from "./marks.js";
import { chartHeight, paint, paintKey } from "./paint.js";
import { amount, moment } from "./units.js";
import { Zoom } from "./zoom.js";

const KEYS = "Left and Right step through points, Enter opens one, + and - zoom, Shift with Left or Right pans, 0 shows all.";
/** In pixels: how near a point the pointer must be, and how far it must move to drag. */
const [REACH, DRAG] = [30, 6];

/** @typedef {{ run: RunData, zoom: Zoom, open(spot: Spot, from: HTMLElement): void }} Explorer */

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
  /** @type {(() => void)[]} */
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
    caption.append(this.legend(), this.tools());
    caption.after(this.canvas, this.band, this.ring, this.tip);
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

  legend() {
    const named = [...new Map(this.plots.map((plot) => [plot.name, plot])).values()];
    const entries = named.map((plot) => {
      const key = element("canvas");
      const entry = button(plot.name, `Show or hide ${plot.name}`, () => {
        if (!this.switchedOff.delete(plot.name)) this.switchedOff.add(plot.name);
        this.draw();
      });
      entry.prepend(key);
      this.refreshers.push(() => {
        entry.ariaPressed = String(!this.switchedOff.has(plot.name));
        paintKey(key, plot);
      });
      return entry;
    });
    const explainsItself = this.plots.length === 1 && !this.zooms && !this.plots[0].texts.length;
    return element("div", "legend", ...(explainsItself ? [] : entries));
  }

  tools() {
    const { zoom, data } = this;
    const tools = element("div", "tools");
    /** @param {string} text @param {string} label @param {{ flag: boolean }} state */
    const toggle = (text, label, state) => {
      const made = tools.appendChild(button(text, label, () => {
        state.flag = !state.flag;
        zoom.changed();
      }));
      this.refreshers.push(() => (made.ariaPressed = String(state.flag)));
    };
    if (data.y.unit === "duration") {
      toggle("log", "Log scale", { get flag() { return data.y.log; }, set flag(on) { data.y.log = on; } });
    }
    if (data.x.unit === "run" && this.explorer?.run.anchors.length) {
      toggle("clock", "Time of day", { get flag() { return zoom.calendar; }, set flag(on) { zoom.calendar = on; } });
    }
    if (!this.zooms) return tools;
    const whenZoomed = [
      button("−", "Zoom out", () => zoom.scale(2)),
      button("‹", "Earlier", () => zoom.pan(-0.5)),
      button("›", "Later", () => zoom.pan(0.5)),
      button("all", "Show all", () => zoom.reset()),
    ];
    this.refreshers.push(() => whenZoomed.forEach((one) => (one.ariaDisabled = String(!zoom.isZoomed))));
    tools.append(button("+", "Zoom in", () => zoom.scale(0.5)), ...whenZoomed);
    return tools;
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
      this.point(ends ? undefined : this.nearest(event));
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
        this.point(this.nearest(event));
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
      ArrowUp: () => this.point(this.hits.reduce((best, hit) => (hit.plot.mark !== "flags" && hit.top < best.top ? hit : best), this.hits[0])),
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

  /** @param {PointerEvent} event */
  nearest({ offsetX, offsetY }) {
    let [best, least] = [/** @type {Hit | undefined} */ (undefined), REACH];
    for (const hit of this.hits) {
      const stands = (hit.plot.mark === "bars" || hit.plot.mark === "stems") && offsetY > hit.top;
      const down = Math.abs(offsetY - hit.top) / (stands ? 12 : 1);
      const distance = Math.hypot(Math.max(0, hit.left - offsetX, offsetX - hit.right), down);
      if (distance <= least) [best, least] = [hit, distance];
    }
    return best;
  }

  /** @param {Hit} hit @returns {Spot} */
  describe({ plot, index }) {
    const { x, y, lanes } = this.data;
    const [at, width, run] = [plot.x[index], plot.width[index], this.explorer?.run];
    const value = y.unit === "lane" ? width && amount("duration", width) : plot.mark !== "flags" && amount(y.unit, plot.y[index]);
    const range = plot.mark === "bars" ? ` to ${amount(x.unit, at + width)}` : "";
    /** @type {[string, string | undefined][]} */
    const facts = [
      ["What", plot.texts[plot.text[index] - 1]],
      ["Lane", lanes[plot.y[index]]],
      x.unit === "run" && run ? ["At", moment(run, at)] : [x.label.split(",")[0], amount(x.unit, at) + range],
    ];
    return {
      title: value ? `${plot.name}: ${value}` : plot.name,
      range: x.unit === "run" ? [at, at + width] : null,
      position: plot.source[index] ? [plot.source[index], plot.place[index]] : null,
      facts: facts.flatMap(([label, text]) => (text ? [/** @type {[string, string]} */ ([label, text])] : [])),
    };
  }

  /** @param {Hit | undefined} hit */
  point(hit) {
    const { canvas, tip, ring, frame } = this;
    this.current = hit;
    tip.hidden = ring.hidden = !hit;
    if (!hit || !frame) return;
    const { title, facts } = this.describe(hit);
    const lines = facts.map(([label, text]) => (label === "What" || label === "Lane" ? text : `${label.toLowerCase()} ${text}`));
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
    const spot = explorer.run.spots[current.plot.spot[current.index] - 1] ?? this.describe(current);
    if (spot.position || spot.range) explorer.open(spot, this.canvas);
  }
}
