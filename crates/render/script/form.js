// The fields in which a stretch is typed, and a time zone is chosen.

import { readStretch } from "./bounds.js";
import { NO_ZONE, OWN_ZONE } from "./clock.js";
import { element, field, find } from "./dom.js";
import { digitsOf } from "./units.js";

/** @param {import("./clock.js").Clock} clock */
function zoneOptions({ axis, hasZone }) {
  const own = [new Option("the log's zone", OWN_ZONE), new Option(axis === "uptime" ? "uptime" : "elapsed time", NO_ZONE)];
  if (!hasZone) return own;
  const here = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const near = [...new Set(["UTC", here])];
  const far = Intl.supportedValuesOf("timeZone").filter((zone) => !near.includes(zone));
  const others = Object.assign(element("optgroup", "", ...far.map((zone) => new Option(zone, zone))), { label: "Other zones" });
  return [...own, ...near.map((zone) => new Option(zone, zone)), others];
}

export class BoundsForm {
  /** What the fields were last filled with. */
  written = ["", ""];

  /** @param {HTMLElement} view @param {import("./explorer.js").RunExplorer} explorer */
  constructor(view, explorer) {
    const { clock, zoom } = explorer;
    const form = find(view, ".bounds");
    this.explorer = explorer;
    this.ends = [field(form, "from"), field(form, "to")];
    this.zones = field(form, "zone");
    this.whole = find(form, ".whole");
    this.refusal = find(view, ".refusal");

    form.hidden = !clock.hasTimes;
    find(form, ".zone").hidden = !clock.hasDates;
    if (clock.hasDates) this.zones.append(...zoneOptions(clock));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    this.whole.addEventListener("click", () => zoom.reset());
    this.zones.addEventListener("change", () => {
      clock.setZone(this.zones.value);
      zoom.changed();
      zoom.settle();
    });
  }

  submit() {
    const { clock, zoom } = this.explorer;
    // A field that was left alone keeps its bound, which may have more digits than it shows.
    const [from, to] = this.ends.map(({ value }, end) => (value === this.written[end] ? zoom.range[end] : value));
    const range = this.read(from, to, clock.zone);
    if (!range) return;
    zoom.set(range);
    zoom.settle();
  }

  /** The stretch between two bounds; if there is none, says why. @param {string | number | undefined} from @param {string | number | undefined} to @param {string} zone */
  read(from, to, zone) {
    try {
      const range = readStretch(from, to, this.explorer.clock, zone);
      this.refusal.hidden = true;
      return range;
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      Object.assign(this.refusal, { hidden: false, textContent: error.message });
      return null;
    }
  }

  show() {
    const { clock, zoom } = this.explorer;
    this.written = zoom.range.map((end) => clock.write(end, zoom.whole.includes(end) ? 3 : Math.min(6, digitsOf(end))));
    this.ends.forEach((input, end) => {
      input.value = this.written[end];
      input.style.width = `${Math.max(13, input.value.length + 2)}ch`;
    });
    // A link may name a zone by an alias that the browser does not list.
    if (clock.hasDates && !this.zones.querySelector(`[value="${CSS.escape(clock.zone)}"]`)) this.zones.append(new Option(clock.zone, clock.zone));
    this.zones.value = clock.zone;
    this.whole.ariaDisabled = String(!zoom.isZoomed);
  }
}
