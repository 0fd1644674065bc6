// Finds the instants in a view's text, so that they follow the chosen time zone.

import { readBound } from "./bounds.js";
import { OWN_ZONE } from "./clock.js";
import { element } from "./dom.js";

/** The forms in which reports write an instant. A duration has a space before its unit. */
const INSTANT = /(?<=^|[ (])(\+?(?:\d+h\d\dm)?\d+\.\d{3}s|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}(?:[-+]\d\d:\d\d)?)(?=$|[ ,;:)]|\.$|\. )/;

/** Returns a function that writes them anew. @param {HTMLElement} view @param {import("./clock.js").Clock} clock */
export function markInstants(view, clock) {
  const walker = document.createTreeWalker(view, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (clock.hasDates && walker.nextNode()) {
    const node = walker.currentNode;
    // The header gives the run's span as the input does, and code is there to be copied.
    if (node instanceof Text && !node.parentElement?.closest("header, script, code") && INSTANT.test(node.data)) texts.push(node);
  }
  /** @type {Map<HTMLElement, number>} */
  const instants = new Map();
  const marked = (/** @type {string} */ text) => {
    const made = element("span", "instant", text);
    try {
      instants.set(made, readBound(text, clock, OWN_ZONE));
    } catch {
      // It only looked like one.
    }
    return made;
  };
  for (const node of texts) node.replaceWith(...node.data.split(INSTANT).map((part, index) => (index % 2 ? marked(part) : part)));
  return () => instants.forEach((time, made) => Object.assign(made, { textContent: clock.write(time), title: clock.writeFully(time) }));
}
