// What a mouse or fingers do to a chart: point, click, drag, wheel and pinch.

import { nearest } from "./points.js";

/** How many pixels the pointer must move to drag. */
const DRAG = 6;
/** The wheel has come to rest after this many milliseconds. */
const WHEEL_REST = 300;

export class Gestures {
  /** Each pointer that is down: where it began and is now, and the value it began on. @type {Map<number, {from: number, at: number, value: number}>} */
  held = new Map();
  isPinch = false;
  wheelTimer = 0;

  /** @param {import("./chart.js").Chart} chart */
  constructor(chart) {
    this.chart = chart;
    const { canvas } = chart;
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.lift(event));
    canvas.addEventListener("pointercancel", () => this.release());
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || chart.point(undefined));
    canvas.addEventListener("wheel", (event) => this.turn(event), { passive: false });
  }

  /** @param {PointerEvent} event */
  press({ button, pointerId, offsetX }) {
    const { frame, canvas, zooms } = this.chart;
    if (button !== 0 || !frame) return;
    this.held.set(pointerId, { from: offsetX, at: offsetX, value: 0 });
    for (const pointer of this.held.values()) pointer.value = frame.x.value(pointer.at);
    this.isPinch = zooms && this.held.size > 1;
    canvas.setPointerCapture(pointerId);
  }

  /** The pixels that the pointer has been dragged across. @param {PointerEvent} event */
  dragged({ pointerId, offsetX }) {
    const from = this.held.get(pointerId)?.from ?? offsetX;
    const isDrag = this.chart.zooms && !this.isPinch && Math.abs(offsetX - from) > DRAG;
    return isDrag ? [Math.min(from, offsetX), Math.max(from, offsetX)] : null;
  }

  /** @param {PointerEvent} event */
  move(event) {
    const { chart } = this;
    const { band, frame } = chart;
    const [pointer, ends] = [this.held.get(event.pointerId), this.dragged(event)];
    if (pointer) pointer.at = event.offsetX;
    chart.point(ends || this.isPinch ? undefined : nearest(chart.hits, event));
    band.hidden = !ends;
    if (!frame) return;
    if (this.isPinch) this.pinch(frame);
    if (!ends) return;
    const [top, height] = [chart.canvas.offsetTop + frame.top, frame.bottom - frame.top];
    band.style.cssText = `left:${ends[0]}px;width:${ends[1] - ends[0]}px;top:${top}px;height:${height}px`;
  }

  /** Keeps under each finger the value that it began on. @param {Frame} frame */
  pinch({ left, right }) {
    const [one, other] = this.held.values();
    const slope = (other.value - one.value) / (other.at - one.at);
    if (!(slope > 0 && slope < Infinity)) return;
    this.chart.zoom.show(one.value - (one.at - left) * slope, one.value + (right - one.at) * slope, false);
  }

  /** @param {PointerEvent} event */
  lift(event) {
    const { chart } = this;
    const [ends, before] = [this.dragged(event), chart.current];
    if (ends && chart.frame) {
      chart.zoom.show(chart.frame.x.value(ends[0]), chart.frame.x.value(ends[1]));
    } else if (this.held.has(event.pointerId) && !this.isPinch) {
      chart.point(nearest(chart.hits, event));
      // A finger cannot hover, so its first tap only points.
      if (event.pointerType !== "touch" || before === chart.current) chart.open();
    }
    this.release();
  }

  release() {
    if (this.isPinch) this.chart.zoom.settle();
    this.held.clear();
    this.isPinch = false;
    this.chart.band.hidden = true;
  }

  /** @param {WheelEvent} event */
  turn(event) {
    const { zoom, zooms, frame } = this.chart;
    if (!zooms || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    // A touchpad's pinch comes as many small turns.
    const turned = Math.max(-25, Math.min(25, event.deltaY));
    zoom.scale(Math.exp(turned / 100), frame?.x.value(event.offsetX), false);
    clearTimeout(this.wheelTimer);
    this.wheelTimer = window.setTimeout(() => zoom.settle(), WHEEL_REST);
  }
}
