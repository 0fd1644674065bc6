// Shows the view that the address names, and brings it to life the first time.

import { Chart } from "./chart.js";
import { find } from "./dom.js";
import { RunExplorer } from "./spot.js";

const views = [...document.querySelectorAll(".view")].filter((view) => view instanceof HTMLElement);
const started = new Set();

/** @param {HTMLElement} view */
function start(view) {
  const data = view.querySelector("script.run");
  const explorer = data && new RunExplorer(view, JSON.parse(data.textContent));
  for (const figure of view.querySelectorAll("figure")) new Chart(figure, explorer);
  find(view, ".theme").addEventListener("click", () => setDark(!document.documentElement.classList.contains("dark")));
}

function route() {
  const target = document.getElementById(location.hash.slice(1));
  const shown = views.find((view) => view.contains(target)) ?? views[0];
  const switches = shown.hidden;
  for (const view of views) view.hidden = view !== shown;
  if (!started.has(shown)) start(shown);
  started.add(shown);
  target?.scrollIntoView();
  if (switches) find(shown, "h1").focus({ preventScroll: true });
}

/** @param {boolean} dark */
function setDark(dark) {
  document.documentElement.classList.toggle("dark", dark);
  document.dispatchEvent(new Event("theme"));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
setDark(prefersDark.matches);
addEventListener("hashchange", route);
if (views.length) route();
