// The pauses of the stretch in view, to sort and filter.

import { element, field, find, linkButton, table } from "./dom.js";
import { rowsIn, sortName } from "./ledger.js";
import { counted, decimal, duration } from "./units.js";

const FIRST_ROWS = 10;
const FURTHER_ROWS = 50;
const HEADINGS = ["start", ">pause", "kind", "name", "cause", "where"];

/** The first `count` of `rows` in order, without sorting them all. @param {number[]} rows @param {number} count @param {(one: number, other: number) => number} order */
function firstInOrder(rows, count, order) {
  /** @type {number[]} */
  let best = [];
  let last = -1;
  for (const row of rows) {
    if (last >= 0 && order(row, last) > 0) continue;
    if (best.push(row) < 2 * count) continue;
    best = best.sort(order).slice(0, count);
    last = best[count - 1];
  }
  return best.sort(order).slice(0, count);
}

export class PauseList {
  /** Which of the headings, and 1 or -1. */
  column = 1;
  direction = -1;
  shown = FIRST_ROWS;

  /** @param {HTMLElement} card @param {import("./explorer.js").RunExplorer} explorer */
  constructor(card, explorer) {
    this.card = card;
    this.explorer = explorer;
    const kinds = new Set(explorer.ledger.sorts.map(({ kind }) => kind));
    field(card, "kind").append(...[...kinds].map((kind) => new Option(kind)));
    const form = find(card, "form");
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", () => this.show());
    find(card, ".further").addEventListener("click", () => {
      const firstNew = this.shown;
      this.show(this.shown + FURTHER_ROWS);
      find(card, `tbody tr:nth-child(${firstNew + 1}) button`).focus({ preventScroll: true });
    });
  }

  /** The rows in view that pass the filters, and how many there are in view. */
  matching() {
    const { ledger, zoom } = this.explorer;
    const [kind, words, least] = ["kind", "words", "least"].map((name) => field(this.card, name).value);
    const passes = ledger.sorts.map((sort) => (!kind || sort.kind === kind) && sortName(sort).toLowerCase().includes(words.trim().toLowerCase()));
    const shortest = Math.round(Number(least) * 1e6);
    const [first, end] = rowsIn(ledger.each.at, zoom.range, zoom.whole, ledger);
    const rows = [];
    for (let row = first; row < end; row++) if (passes[ledger.each.sort[row]] && ledger.each.duration[row] >= shortest) rows.push(row);
    return { rows, inView: end - first };
  }

  /** Among equals, the earlier pause comes first. @returns {(one: number, other: number) => number} */
  order() {
    const { each, sorts } = this.explorer.ledger;
    const byWords = (/** @type {"kind" | "label" | "cause"} */ key) => {
      const words = sorts.map((sort) => sort[key] ?? "");
      const sorted = words.toSorted((one, other) => one.localeCompare(other));
      const ranks = words.map((own) => sorted.indexOf(own));
      return each.sort.map((sort) => ranks[sort]);
    };
    const keys = [() => each.at, () => each.duration, () => byWords("kind"), () => byWords("label"), () => byWords("cause")][this.column]();
    return (one, other) => this.direction * (keys[one] - keys[other]) || one - other;
  }

  /** @param {number} row */
  cells(row) {
    const { explorer } = this;
    const { each, sorts } = explorer.ledger;
    const { kind, label, cause, colour } = sorts[each.sort[row]];
    const link = linkButton(explorer.clock.write(each.at[row]), () => explorer.select({ pause: String(row + 1) }, link));
    const swatch = element("i", "swatch");
    swatch.style.background = `var(--c${colour})`;
    const { sources } = explorer.run;
    const { name, binary } = sources[each.source[row] - 1];
    const where = `${sources.length > 1 ? `${name}, ` : ""}${binary ? "byte" : "line"} ${each.place[row]}`;
    return [link, duration(each.duration[row]), element("span", "", swatch, kind), label, cause ?? "", where];
  }

  /** Makes a heading sort by its column. @param {HTMLElement} heading @param {number} column */
  sortBy(heading, column) {
    const sorts = element("button", "", heading.textContent);
    sorts.addEventListener("click", () => {
      this.direction = column === this.column ? -this.direction : column === 1 ? -1 : 1;
      this.column = column;
      this.show();
      find(this.card, "[aria-sort] button").focus();
    });
    heading.replaceChildren(sorts);
    if (column === this.column) heading.ariaSort = this.direction > 0 ? "ascending" : "descending";
  }

  show(shown = FIRST_ROWS) {
    const { card, explorer } = this;
    const { rows, inView } = this.matching();
    this.shown = shown;
    const listed = table("", HEADINGS, firstInOrder(rows, shown, this.order()).map((row) => this.cells(row)), Infinity);
    [...(listed?.querySelectorAll("th") ?? [])].slice(0, -1).forEach((heading, column) => this.sortBy(heading, column));
    find(card, ".list").replaceChildren(listed ?? "");

    const which = rows.length < inView ? `${decimal(rows.length)} of the ${counted(inView, "pause")}` : counted(inView, "pause");
    const lacks = explorer.ledger.merged.at.length ? " The run has more, and shorter ones, for which the page has no room." : "";
    find(card, ".tally").textContent = `${which} in ${explorer.zoom.isZoomed ? "the stretch in view" : "the run"}.${lacks}`;
    const left = rows.length - shown;
    const further = left > FURTHER_ROWS ? `Show ${FURTHER_ROWS} of the other ${decimal(left)}` : `Show ${left} more`;
    Object.assign(find(card, ".further"), { hidden: left <= 0, textContent: further });
  }
}
