// Answers SQL about traces with Perfetto's trace processor, as built for its web UI.
//
// Usage: node trace_processor.mjs UI_DIRECTORY SQL TRACE...
// Prints one line for each trace: the text that SQL selects, in its only row and column.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";

// Numbers from Perfetto's trace_processor.proto.
const METHOD = { append: 1, finalize: 2, query: 3, reset: 11 };
const RPC = { request: 2, fatalError: 5, data: 101, query: 103, reset: 107 };
const RESULT = { append: 201, query: 203, finalize: 212 };

/** @param {number} value @returns {number[]} */
function varint(value) {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

/** @param {number} tag @param {Uint8Array} bytes */
function field(tag, bytes) {
  return Buffer.concat([Buffer.from([...varint(tag * 8 + 2), ...varint(bytes.length)]), bytes]);
}

/**
 * The contents of each field with this tag, in a message of varints and nested fields.
 * @param {Buffer} message @param {number} tag
 */
function fields(message, tag) {
  let at = 0;
  /** @returns {number} */
  const next = () => (message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * next());
  const found = [];
  while (at < message.length) {
    const [key, length] = [next(), next()];
    if (key % 8 !== 2) continue;
    if (key === tag * 8 + 2) found.push(message.subarray(at, at + length));
    at += length;
  }
  return found;
}

/** The contents found by following `tags` down. @param {Buffer} message @param {number[]} tags */
function nested(message, ...tags) {
  return tags.reduce((found, tag) => found.flatMap((outer) => fields(outer, tag)), [message]);
}

/**
 * Runs the UI's worker, with as much of a browser around it as it uses.
 * @param {string} directory
 */
async function startEngine(directory) {
  class XMLHttpRequest {
    /** @param {string} _method @param {string} name */
    open(_method, name) {
      this.response = readFileSync(join(directory, name));
    }
    send() {}
  }
  const self = { location: { href: "" }, onmessage: (/** @type {unknown} */ event) => event };
  const browser = { self, XMLHttpRequest, WorkerGlobalScope: class {}, Uint8Array, TextDecoder };
  const quiet = { log() {}, warn() {}, error: console.error };
  const script = readFileSync(join(directory, "engine_bundle.js"), "utf8");
  runInNewContext(script, { ...browser, console: quiet, crypto, performance, setTimeout });
  await new Promise((resolve) => setImmediate(resolve));

  /** @type {Uint8Array[]} */
  const replies = [];
  const port = {
    onmessage: (/** @type {unknown} */ event) => event,
    postMessage: (/** @type {Uint8Array} */ bytes) => replies.push(bytes),
  };
  self.onmessage({ data: port });
  return (/** @type {number} */ method, argument = Buffer.alloc(0)) => {
    const request = Buffer.concat([Buffer.from([RPC.request * 8, method]), argument]);
    port.onmessage({ data: field(1, request) });
    const reply = Buffer.concat(replies.splice(0));
    const places = [[RPC.fatalError], [RESULT.append, 2], [RESULT.finalize, 1], [RESULT.query, 2]];
    const errors = places.flatMap((place) => nested(reply, 1, ...place)).join("");
    if (errors) throw new Error(errors);
    return reply;
  };
}

const [directory, sql, ...traces] = process.argv.slice(2);
const call = await startEngine(directory);
for (const trace of traces) {
  call(METHOD.reset, field(RPC.reset, Buffer.alloc(0)));
  call(METHOD.append, field(RPC.data, readFileSync(trace)));
  call(METHOD.finalize);
  const reply = call(METHOD.query, field(RPC.query, field(1, Buffer.from(sql))));
  console.log(nested(reply, 1, RESULT.query, 3, 5).join("").replaceAll("\0", ""));
}
