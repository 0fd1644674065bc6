// Fills the panel for what was clicked: what gcscope read there, and the lines that it came from.

import { button, element } from "./dom.js";
import { describePause } from "./pause.js";

/** As many lines on each side as the page holds. */
const CONTEXT = 8;

/** Such as `gc.log:12`. @param {Source} source @param {number} place */
export function placeName({ name, binary }, place) {
  return binary ? `${name}, byte ${place}` : `${name}:${place}`;
}

/** @param {Source} source @param {number} place */
function quotation(source, place) {
  const { binary, lines, problem } = source;
  const where = element("code", "", placeName(source, place));
  const quoted = [];
  for (let number = place - CONTEXT; number <= place + CONTEXT; number++) {
    if (!(number in lines)) continue;
    const line = element(number === place ? "mark" : "span", "", lines[number]);
    line.dataset.line = String(number);
    quoted.push(line);
  }
  const text = Object.assign(element("pre", "", ...quoted), { tabIndex: 0, role: "group", ariaLabel: "Lines of the input" });
  if (place in lines) return [element("p", "hint", where), text];
  const why = binary ? "This format is binary, so there are no lines to show." : problem ? `No lines are shown: ${problem}.` : "The page has no room for this line.";
  return [element("p", "hint", where, ` ${why}`)];
}

/** @param {import("./explorer.js").RunExplorer} explorer @param {number | null} row */
function panelButtons(explorer, row) {
  const steps = row === null ? [] : [-1, 1].map((by) => {
    const made = button(by < 0 ? "‹" : "›", by < 0 ? "Previous pause" : "Next pause", () => explorer.stepTo(row + by, made.title));
    made.disabled = !(row + by in explorer.ledger.each.at);
    return made;
  });
  return element("div", "tools", ...steps, button("Close", "Close, and go back", () => explorer.close()));
}

/** @param {import("./explorer.js").RunExplorer} explorer @param {Spot} spot @param {number | null} row Of the pause that it stands on. */
export async function spotPanel(explorer, { title, range, position, facts }, row) {
  const { run, clock, ledger } = explorer;
  const pause = row === null ? null : await describePause(ledger, row, !explorer.selected.pause);
  const others = facts.filter(([label]) => !pause || !["Pause", "Heap"].includes(label));
  const began = row === null ? range?.[0] : ledger.each.at[row];
  const when = began === undefined ? [] : [["At", clock.writeFully(began)]];
  const rows = [...when, ...(pause?.facts ?? []), ...others].map(([label, text]) => element("div", "", element("dt", "", label), element("dd", "", text)));
  return [
    element("div", "heading", element("h3", "", title), panelButtons(explorer, row)),
    element("dl", "facts", ...rows),
    element("div", "tables", ...(pause?.tables ?? [])),
    ...(position ? quotation(run.sources[position[0] - 1], position[1]) : []),
  ];
}
