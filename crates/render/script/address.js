// The fragment of the page's address, such as `#run-2&from=90s&to=2m&pause=17`.

/** @type {(keyof Address)[]} */
const PARTS = ["from", "to", "zone", "pause", "spot", "point"];

/** Not URLSearchParams, which would take the `+` of a zone for a space. @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @param {string} fragment */
export function readAddress(fragment = location.hash) {
  /** @type {Address} */
  const address = {};
  for (const part of fragment.replace(/^#/, "").split("&").filter(Boolean)) {
    const [name, value] = part.split("=").map(decoded);
    const known = PARTS.find((known) => known === name);
    if (value === undefined) address.id = name;
    else if (known) address[known] = value;
  }
  return address;
}

/** @param {Address} address */
export function writeAddress(address) {
  const parts = PARTS.flatMap((name) => (address[name] ? [`${name}=${encodeURI(address[name])}`] : []));
  return `#${[address.id, ...parts].filter(Boolean).join("&")}`;
}

/** Adds what is now shown to the browser's history. @param {Address} address */
export function remember(address) {
  const fragment = writeAddress(address);
  if (fragment !== writeAddress(readAddress())) history.pushState("visited", "", fragment);
}
