// Makes and finds elements. Text always goes in as text, never as markup.

import { percent } from "./units.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} text @param {string} label @param {() => void} action */
export function button(text, label, action) {
  const made = element("button", "", text);
  made.type = "button";
  made.title = made.ariaLabel = label;
  made.addEventListener("click", action);
  return made;
}

/** A button that looks like a link. @param {string} text @param {() => void} action */
export function linkButton(text, action) {
  const made = Object.assign(element("button", "link", text), { type: "button" });
  made.addEventListener("click", action);
  return made;
}

/** A percentage with its bar. @param {number} part From 0 to 1. */
export function share(part) {
  const bar = element("i");
  bar.style.width = `${part * 100}%`;
  return element("span", "", percent(part), element("span", "bar", bar));
}

const scrollWatcher = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const scrolls = target.scrollWidth > target.clientWidth || target.scrollHeight > target.clientHeight;
    const ariaLabel = target.querySelector("caption")?.textContent ?? "Table";
    if (scrolls) Object.assign(target, { tabIndex: 0, role: "group", ariaLabel });
  }
});

/** Lets the keyboard reach a table's box once it has to scroll. @param {Element} box */
export function watchScrolling(box) {
  scrollWatcher.observe(box);
}

/**
 * A table as the template writes them, or `null` without rows.
 * @param {string} caption
 * @param {string[]} headings Those of numbers begin with `>`.
 * @param {(Node | string)[][]} rows
 * @param {number} shown The rest are hidden until they are asked for.
 */
export function table(caption, headings, rows, shown = rows.length > 12 ? 10 : Infinity) {
  if (!rows.length) return null;
  const classes = headings.map((heading) => (heading.startsWith(">") ? "n" : ""));
  const head = element("tr", "", ...headings.map((heading, column) => element("th", classes[column], heading.replace(">", ""))));
  const body = rows.map((cells, row) => {
    const made = element("tr", "", ...cells.map((cell, column) => element("td", classes[column], cell)));
    return Object.assign(made, { hidden: row >= shown });
  });
  const title = caption ? element("caption", "", caption) : "";
  const more = rows.length > shown ? element("button", "more", `Show ${rows.length - shown} more`) : "";
  const box = element("div", "scroll", element("table", "", title, element("thead", "", head), element("tbody", "", ...body)), more);
  watchScrolling(box);
  return box;
}

/** An element that the template always writes. @param {ParentNode} within @param {string} selector */
export function find(within, selector) {
  const found = within.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/** A field of a form. @param {ParentNode} within @param {string} name */
export function field(within, name) {
  const found = find(within, `[name=${name}]`);
  if (found instanceof HTMLInputElement || found instanceof HTMLSelectElement) return found;
  throw new Error(`${name} is not a field`);
}

/** Sizes a canvas for this screen, and clears it. @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function penFor(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** A colour of the theme in force. @param {string} name */
export function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
