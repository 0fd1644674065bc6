// Keeps a run's charts, figures, list and selection in step with each other and with the address.

import { remember } from "./address.js";
import { Clock, OWN_ZONE } from "./clock.js";
import { find } from "./dom.js";
import { stretchFigures } from "./figures.js";
import { BoundsForm } from "./form.js";
import { markInstants } from "./instants.js";
import { PauseList } from "./list.js";
import { pauseAt, pauseSpot } from "./pause.js";
import { spotPanel } from "./spot.js";
import { elapsed } from "./units.js";
import { Zoom } from "./zoom.js";

const HOW_TO = "Drag across a chart for the figures of that stretch, and click a point to open it. The keys are ← → ↑ + − 0 and Enter.";
const HOW_TO_TOUCH = "Drag across a chart or pinch it for the figures of that stretch, and tap a point twice to open it.";

export class RunExplorer {
  /** @type {import("./chart.js").Chart[]} */
  charts = [];
  /** @type {Selected} */
  selected = {};
  /** What opened the selection, and the range to go back to if that zoomed. @type {{from: HTMLElement, range: Range2 | null} | null} */
  opener = null;
  /** What the figures and the list were last made for. */
  shownFor = "";

  /** @param {HTMLElement} view @param {RunData} run @param {import("./ledger.js").Ledger} ledger */
  constructor(view, run, ledger) {
    this.view = view;
    this.run = run;
    this.ledger = ledger;
    this.clock = new Clock(run.axis, run.range, ledger.calendar);
    this.zoom = new Zoom(run.range, this.clock.hasTimes ? 1e4 : 4);
    this.panel = find(view, ".spot");
    this.card = this.panel.parentElement ?? view;
    this.form = new BoundsForm(view, this);
    this.writeInstants = markInstants(view, this.clock);
    const listCard = view.querySelector(".list")?.parentElement;
    this.list = listCard && new PauseList(listCard, this);

    const gaps = ledger.gaps.length ? " Grey bands are time that the input has lost." : "";
    const howTo = matchMedia("(pointer: coarse)").matches ? HOW_TO_TOUCH : HOW_TO;
    find(view, ".how").textContent = this.card.querySelector("figure") ? howTo + gaps : "This input holds nothing to draw.";
    this.zoom.addEventListener("settle", () => this.settle());
    for (const link of view.querySelectorAll("[data-spot]")) {
      if (link instanceof HTMLElement) link.addEventListener("click", () => this.select({ spot: link.dataset.spot }, link, true));
    }
  }

  /** The address of what is shown. @returns {Address} */
  get address() {
    const { clock, zoom, view } = this;
    const [from, to] = zoom.range.map((at, end) => (at === zoom.whole[end] ? undefined : clock.hasTimes ? elapsed(at) : String(at)));
    const id = view === document.querySelector(".view") ? undefined : view.id;
    return { id, from, to, zone: clock.zone === clock.usualZone ? undefined : clock.zone, ...this.selected };
  }

  /** Shows what an address names. Its times are in the input's zone, as those of `--from` are. @param {Address} address */
  follow({ from, to, zone, pause, spot, point }) {
    this.clock.setZone(zone);
    this.selected = { pause, spot, point };
    this.zoom.selected = this.selection()?.spot.range ?? null;
    this.zoom.set(this.form.read(from, to, OWN_ZONE) ?? this.zoom.whole);
    return this.refresh();
  }

  /** Follows a change that the user has finished. */
  settle() {
    this.form.refusal.hidden = true;
    remember(this.address);
    return this.refresh();
  }

  /** What is selected, with the row of the pause that it stands on. @returns {{spot: Spot, row: number | null} | null} */
  selection() {
    const { pause, spot, point } = this.selected;
    const row = Number(pause) - 1;
    if (row in this.ledger.each.at && row >= 0) return { spot: pauseSpot(this.ledger, row, this.clock.hasTimes), row };
    const [chart, plot, index] = point?.split(".").map(Number) ?? [];
    const found = this.run.spots[Number(spot)] ?? this.charts[chart]?.spotAt(plot, index);
    return found ? { spot: found, row: pauseAt(this.ledger, found) } : null;
  }

  async refresh() {
    const { zoom, clock, view, panel, selected } = this;
    const shownFor = [...zoom.range, clock.zone].join();
    this.form.show();
    if (shownFor !== this.shownFor) {
      this.shownFor = shownFor;
      const stretch = find(view, ".stretch");
      stretch.replaceChildren(...(zoom.isZoomed ? stretchFigures(this) : []));
      stretch.hidden = !view.classList.toggle("zoomed", zoom.isZoomed);
      this.list?.show();
      this.writeInstants();
    }
    const selection = this.selection();
    const parts = selection ? await spotPanel(this, selection.spot, selection.row) : [];
    // Something else may have been selected while the details were unpacked.
    if (selected !== this.selected) return;
    panel.replaceChildren(...parts);
    panel.hidden = !selection;
    const [own, all] = [panel.querySelector("mark"), panel.querySelector("pre")];
    if (own && all) all.scrollTop = own.offsetTop - 5 * own.getBoundingClientRect().height;
  }

  /** @param {Selected} selected @param {HTMLElement} from What gets the focus back. @param {boolean} zoomsToIt */
  async select(selected, from, zoomsToIt = false) {
    const { zoom, run } = this;
    this.selected = selected;
    const range = (zoom.selected = this.selection()?.spot.range ?? null);
    this.opener = { from, range: range && zoomsToIt ? zoom.range : null };
    if (range && zoomsToIt) {
      const margin = Math.max(run.context, (range[1] - range[0]) / 4);
      zoom.range = zoom.fit(Math.max(run.range[0], range[0] - margin), Math.min(run.range[1], range[1] + margin));
    }
    zoom.changed();
    await this.settle();
    if (!this.card.contains(from)) this.card.scrollIntoView();
    this.panel.scrollIntoView({ block: "nearest" });
    this.panel.focus({ preventScroll: true });
  }

  /** Selects a neighbouring pause, and keeps it in view. @param {number} row @param {string} label Of the button that keeps the focus. */
  async stepTo(row, label) {
    const { zoom, panel } = this;
    const [at, [from, to]] = [this.ledger.each.at[row], zoom.range];
    this.selected = { pause: String(row + 1) };
    zoom.selected = this.selection()?.spot.range ?? null;
    zoom.set(at < from || at >= to ? zoom.fit(at - (to - from) / 2, at + (to - from) / 2) : zoom.range);
    await this.settle();
    const same = [...panel.querySelectorAll("button")].find(({ title, disabled }) => title === label && !disabled);
    (same ?? panel).focus({ preventScroll: true });
  }

  /** Goes back to how things were before the selection. */
  async close() {
    const { zoom, opener } = this;
    [this.selected, zoom.selected, this.opener] = [{}, null, null];
    zoom.set(opener?.range ?? zoom.range);
    await this.settle();
    (opener?.from.isConnected ? opener.from : this.charts[0]?.canvas)?.focus();
  }

  /** Closes the selection or, without one, shows the whole run. */
  escape() {
    if (!this.panel.hidden) this.close();
    else if (this.zoom.isZoomed) this.zoom.reset();
  }
}
