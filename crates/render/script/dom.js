// Makes and finds elements. Text always goes in as text, never as markup.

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

/** An element that the template always writes. @param {ParentNode} within @param {string} selector */
export function find(within, selector) {
  const found = within.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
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
