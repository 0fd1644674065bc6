// Shows the view that the address names, and brings it to life the first time.

import { readAddress, remember } from "./address.js";
import { readStretch } from "./bounds.js";
import { Chart, unpackChart } from "./chart.js";
import { OWN_ZONE } from "./clock.js";
import { find, watchScrolling } from "./dom.js";
import { RunExplorer } from "./explorer.js";
import { unpackLedger } from "./ledger.js";

const views = [...document.querySelectorAll(".view")].filter((view) => view instanceof HTMLElement);
/** @type {Map<HTMLElement, Promise<RunExplorer | null>>} */
const started = new Map();
/** @type {RunExplorer | null} */
let inFront = null;
/** Counts the addresses that were followed, so that a slow one gives way to the next. */
let routes = 0;

/** On a phone these tables have a block for each row, in which each cell needs its heading. @param {HTMLTableElement} table */
function labelCells({ rows: [head, ...rows] }) {
  for (const { cells } of rows) for (const cell of cells) cell.dataset.label = head.cells[cell.cellIndex].textContent;
}

/** @param {HTMLElement} view */
async function start(view) {
  const json = (/** @type {ParentNode} */ within, /** @type {string} */ selector) => JSON.parse(find(within, selector).textContent);
  const figures = [...view.querySelectorAll("figure")];
  const [ledger, ...charts] = await Promise.all([
    view.querySelector(".ledger") && unpackLedger(json(view, ".ledger")),
    ...figures.map((figure) => unpackChart(json(figure, "script"))),
  ]);
  const explorer = ledger && new RunExplorer(view, json(view, "script.run"), ledger);
  figures.forEach((figure, index) => new Chart(figure, charts[index], explorer));
  view.querySelectorAll(".scroll").forEach(watchScrolling);
  if (view.matches("#overview, #comparison")) view.querySelectorAll("table").forEach(labelCells);
  return explorer;
}

/** @param {HTMLElement} view */
function explorerOf(view) {
  const explorer = started.get(view) ?? start(view);
  started.set(view, explorer);
  return explorer;
}

/** A stretch that names no run means the first that has it, and runs come worst first. @param {Address} address */
async function viewFor({ id, from, to }) {
  const named = views.find((view) => view.contains(document.getElementById(id ?? "")));
  const runs = views.filter((view) => !named && (from || to) && view.querySelector(".ledger"));
  for (const view of runs) {
    const explorer = await explorerOf(view);
    try {
      if (explorer && readStretch(from, to, explorer.clock, OWN_ZONE)) return view;
    } catch {
      // It is not this run's. If it is nobody's, the first says why.
    }
  }
  return named ?? runs[0] ?? views[0];
}

/** @param {boolean} scrolls False where the browser puts the page back where it was. */
async function route(scrolls) {
  const [address, number] = [readAddress(), ++routes];
  document.body.ariaBusy = "true";
  const shown = await viewFor(address);
  if (number !== routes) return;
  const switches = shown.hidden;
  for (const view of views) view.hidden = view !== shown;
  document.title = `${find(shown, "h1").textContent} · gcscope`;
  const explorer = await explorerOf(shown);
  if (number !== routes) return;
  inFront = explorer;
  await explorer?.follow(address);
  if (switches) find(shown, "h1").focus({ preventScroll: true });
  if (scrolls) reveal(address, shown);
  if (number === routes) document.body.ariaBusy = "false";
}

/** Scrolls to what an address is about. @param {Address} address @param {HTMLElement} view */
function reveal({ id, from, to, pause, spot, point }, view) {
  const target = document.getElementById(id ?? "") ?? view;
  if (target instanceof HTMLDetailsElement) target.open = true;
  if (target !== view) {
    target.scrollIntoView();
    // The next Tab goes on from there.
    Object.assign(target, { tabIndex: -1 }).focus({ preventScroll: true });
  } else if (inFront && (from || to || pause || spot || point)) {
    inFront.card.scrollIntoView();
    if (!inFront.panel.hidden) inFront.panel.scrollIntoView({ block: "nearest" });
  } else {
    scrollTo(0, 0);
  }
}

/** A link keeps the time zone and, within a run, the stretch and the selection. @param {string} id */
function followLink(id) {
  const staysInRun = inFront?.view.contains(document.getElementById(id));
  remember({ ...(staysInRun ? inFront?.address : { zone: readAddress().zone }), id });
  route(true);
}

/** Shows the rows or the words that a "3 more" stands for. @param {HTMLElement} more */
function expand(more) {
  const hidden = [...(more.parentElement?.querySelectorAll("[hidden]") ?? [])].filter((one) => one instanceof HTMLElement);
  hidden.forEach((one) => (one.hidden = false));
  more.remove();
  Object.assign(hidden[0], { tabIndex: -1 }).focus({ preventScroll: true });
}

/** @param {boolean} dark */
function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  document.dispatchEvent(new Event("theme"));
}

document.addEventListener("click", (event) => {
  const clicked = event.target instanceof Element && event.target.closest("a, .more, .theme");
  if (!(clicked instanceof HTMLElement)) return;
  if (clicked.matches(".theme")) setDark(!document.documentElement.classList.contains("dark"));
  if (clicked.matches(".more")) expand(clicked);
  if (clicked instanceof HTMLAnchorElement && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    followLink(clicked.hash.slice(1));
  }
});
document.addEventListener("keydown", ({ key, target }) => {
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (key === "Escape" && !isTyping) inFront?.escape();
});
addEventListener("hashchange", () => {
  route(!history.state);
  history.replaceState("visited", "");
});

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
setDark(prefersDark.matches);
if (views.length) route(Boolean(location.hash));
history.replaceState("visited", "");
