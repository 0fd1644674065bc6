// The buttons above a chart.

import { button, element } from "./dom.js";
import { paintKey } from "./paint.js";

/** Each entry switches its series off and on. @param {import("./chart.js").Chart} chart */
export function legend(chart) {
  const { plots, switchedOff } = chart;
  const explainsItself = plots.length === 1 && !chart.zooms && !plots[0].texts.length;
  const named = new Map(explainsItself ? [] : plots.map((plot) => [plot.name, plot]));
  const entries = [...named].map(([name, plot]) => {
    const key = element("canvas");
    const entry = button(name, `Show or hide ${name}`, () => {
      if (!switchedOff.delete(name)) switchedOff.add(name);
      chart.draw();
    });
    entry.prepend(key);
    chart.refreshers.push(() => {
      entry.ariaPressed = String(!switchedOff.has(name));
      paintKey(key, plot);
    });
    return entry;
  });
  return element("div", "legend", ...entries);
}

/** @param {import("./chart.js").Chart} chart */
export function tools(chart) {
  const { zoom, data, refreshers } = chart;
  const all = element("div", "tools");
  /** @template {string} Key @param {string} text @param {string} label @param {Record<Key, boolean>} state @param {Key} key */
  const addSwitch = (text, label, state, key) => {
    const made = button(text, label, () => {
      state[key] = !state[key];
      zoom.changed();
    });
    refreshers.push(() => (made.ariaPressed = String(state[key])));
    all.append(made);
  };
  if (data.y.unit === "duration") addSwitch("log", "Log scale", data.y, "log");
  if (data.x.unit === "run" && chart.explorer?.run.anchors.length) addSwitch("clock", "Time of day", zoom, "calendar");
  if (!chart.zooms) return all;

  const whenZoomed = [
    button("−", "Zoom out", () => zoom.scale(2)),
    button("‹", "Earlier", () => zoom.pan(-0.5)),
    button("›", "Later", () => zoom.pan(0.5)),
    button("all", "Show all", () => zoom.reset()),
  ];
  refreshers.push(() => whenZoomed.forEach((one) => (one.ariaDisabled = String(!zoom.isZoomed))));
  all.append(button("+", "Zoom in", () => zoom.scale(0.5)), ...whenZoomed);
  return all;
}
