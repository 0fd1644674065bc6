// Zooms a run's charts to what was clicked, and shows the lines of the input that it came from.

import { button, element, find } from "./dom.js";
import { SECOND, digitsFor, elapsed, hasTimes } from "./units.js";
import { Zoom } from "./zoom.js";

/** As many lines on each side as the page holds. */
const CONTEXT = 8;
const HOW_TO = "Drag across a chart to zoom, and click a point for its source. The keys are ← → ↑ + − 0 and Enter.";

/** @param {Source} source @param {number} place */
function quotation({ name, binary, lines, problem }, place) {
  const where = element("code", "", binary ? `${name}, byte ${place}` : `${name}:${place}`);
  const quoted = [];
  for (let number = place - CONTEXT; number <= place + CONTEXT; number++) {
    if (!(number in lines)) continue;
    const line = element(number === place ? "mark" : "span", "", lines[number]);
    line.dataset.line = String(number);
    quoted.push(line);
  }
  if (place in lines) return [element("p", "hint", where), Object.assign(element("pre", "", ...quoted), { tabIndex: 0 })];
  const why = binary ? "This format is binary, so there are no lines to show." : problem ? `No lines are shown: ${problem}.` : "The page does not hold this line.";
  return [element("p", "hint", where, ` ${why}`)];
}

export class RunExplorer {
  /** @param {HTMLElement} view @param {RunData} run */
  constructor(view, run) {
    this.run = run;
    this.zoom = new Zoom(run.range, hasTimes(run) ? 1e4 : 4);
    this.zoom.calendar = run.axis === "elapsed" && run.anchors.length > 0;
    this.panel = find(view, ".spot");
    this.card = this.panel.parentElement ?? view;
    this.readout = find(view, ".range");
    this.showRange();
    this.zoom.addEventListener("change", () => this.showRange());
    for (const link of view.querySelectorAll("[data-spot]")) {
      if (link instanceof HTMLElement) link.addEventListener("click", () => this.open(run.spots[Number(link.dataset.spot)], link));
    }
    this.panel.addEventListener("keydown", (event) => event.key === "Escape" && find(this.panel, "button").click());
  }

  showRange() {
    const [from, to] = this.zoom.range;
    const digits = digitsFor((to - from) / SECOND / 200);
    const bounds = element("code", "", `--from ${elapsed(Math.max(0, from), digits)} --to ${elapsed(to, digits)}`);
    const gaps = this.run.gaps.length ? " Grey bands are time that the input has lost." : "";
    const idle = this.card.querySelector("figure") ? HOW_TO + gaps : "This input holds nothing to draw.";
    this.readout.replaceChildren(...(this.zoom.isZoomed && hasTimes(this.run) ? ["For figures on this range alone, run again with ", bounds] : [idle]));
  }

  /** @param {Spot} spot @param {HTMLElement} from What gets the focus back. @param {boolean} zoomsToIt */
  open({ title, range, position, facts }, from, zoomsToIt = true) {
    const { panel, zoom, run } = this;
    const before = zoom.range;
    zoom.selected = range;
    if (range && zoomsToIt) {
      const margin = Math.max(run.context, (range[1] - range[0]) / 4);
      zoom.show(Math.max(run.range[0], range[0] - margin), Math.min(run.range[1], range[1] + margin));
    } else {
      zoom.changed();
    }
    const close = button("Close", "Close, and go back", () => {
      [panel.hidden, zoom.selected] = [true, null];
      zoom.show(...before);
      from.focus();
    });
    const rows = facts.flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]);
    const lines = position ? quotation(run.sources[position[0] - 1], position[1]) : [];
    const body = element("div", "", element("dl", "fact", ...rows), element("div", "", ...lines));
    panel.replaceChildren(close, element("h3", "", title), body);
    panel.hidden = false;

    const [own, all] = [panel.querySelector("mark"), panel.querySelector("pre")];
    if (own && all) all.scrollTop = own.offsetTop - all.clientHeight / 2;
    if (!this.card.contains(from)) this.card.scrollIntoView();
    panel.scrollIntoView({ block: "nearest" });
    panel.focus({ preventScroll: true });
  }
}
