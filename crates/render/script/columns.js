// Reads the columns that src/html/columns.rs writes.

/** @param {string} packed @param {Float64Array} values Filled from the start. Returns how far. */
async function inflate(packed, values) {
  const text = atob(packed);
  const deflated = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) deflated[at] = text.charCodeAt(at);
  const stream = new DecompressionStream("deflate");
  const writer = stream.writable.getWriter();
  const [buffer] = await Promise.all([new Response(stream.readable).arrayBuffer(), writer.write(deflated), writer.close()]);
  return readIntegers(new Uint8Array(buffer), values);
}

/** @param {Uint8Array} bytes @param {Float64Array} values */
function readIntegers(bytes, values) {
  let count = 0;
  for (let at = 0; at < bytes.length; ) {
    // The lowest bit is the sign. Shifts would stop at 32 bits.
    let byte = bytes[at++];
    const isNegative = byte & 1;
    let size = (byte & 0x7f) >> 1;
    for (let scale = 64; byte & 0x80; scale *= 128) {
      byte = bytes[at++];
      size += (byte & 0x7f) * scale;
    }
    values[count++] = isNegative ? -size - 1 : size;
  }
  return count;
}

/** @param {Column} column @param {number} count */
export async function unpackColumn([unit, asSteps, given], count) {
  const values = new Float64Array(count);
  if (!count) return values;
  if (typeof given !== "string") values.set(given);
  const known = typeof given === "string" ? await inflate(given, values) : given.length;
  if (asSteps) for (let at = 1; at < known; at++) values[at] += values[at - 1];
  if (unit !== 1) for (let at = 0; at < known; at++) values[at] *= unit;
  return known ? values.fill(values[known - 1], known) : values;
}

/** @template {string} Name @param {Columns<Name>} table */
export async function unpackTable({ count, columns }) {
  const entries = Object.entries(columns).map(async ([name, column]) => [name, await unpackColumn(column, count)]);
  return /** @type {Table<Name>} */ (Object.fromEntries(await Promise.all(entries)));
}

/** How many of `sorted` lie below `limit`. @param {ArrayLike<number>} sorted @param {number} limit */
export function countBelow(sorted, limit) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Zero if there are none. @param {Float64Array} values */
export function greatest(values) {
  let most = 0;
  for (let at = 0; at < values.length; at++) if (values[at] > most) most = values[at];
  return most;
}
