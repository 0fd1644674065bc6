// The buttons above a chart.

import { button, element } from "./dom.js";
import { paintKey } from "./paint.js";

/** Each entry switches its series off and on. @param {import("./chart.js").Chart} chart */
export function legend(chart) {
  const { plots, switchedOff } = chart;
  const explainsItself = plots.length === 1 && !chart.zooms && !plots[0].texts.length;
  const first = (/** @type {Plot} */ { name }) => plots.find((plot) => plot.name === name);
  const named = explainsItself ? [] : plots.filter((plot) => first(plot) === plot);
  const entries = named.map((plot) => {
    const [name, key] = [plot.name, Object.assign(element("canvas"), { ariaHidden: "true" })];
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
  return Object.assign(element("div", "legend", ...entries), { role: "group", ariaLabel: `Series of ${chart.title}` });
}

/** @param {import("./chart.js").Chart} chart */
export function tools(chart) {
  const { zoom, data, refreshers } = chart;
  const all = Object.assign(element("div", "tools"), { role: "group", ariaLabel: `Tools for ${chart.title}` });
  if (data.y.unit === "duration" || (data.y.unit === "count" && data.x.unit === "run")) {
    const log = button("log", "Log scale", () => {
      data.y.log = !data.y.log;
      chart.draw();
    });
    refreshers.push(() => (log.ariaPressed = String(data.y.log)));
    all.append(log);
  }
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
