// Builds small trees while a table of them stays alive. ../README.md lists the arguments.
import { writeFileSync } from "node:fs";
import { PerformanceObserver, constants, performance } from "node:perf_hooks";
import { setImmediate as turn, setTimeout as sleep } from "node:timers/promises";
import { Worker, isMainThread, threadId } from "node:worker_threads";

/** @typedef {{left: Tree | null, right: Tree | null}} Tree */

const TREES_PER_MIB = 206; // 127 objects of 40 bytes

/** @type {Record<string, number>} */
const options = { trees: 20000, live: 8, replace: 100 };
for (const argument of process.argv.slice(2)) {
  const [name, value] = argument.split("=");
  options[name] = Number(value);
}

/** @type {(name: string, i: number) => boolean} */
const due = (name, i) => options[name] > 0 && i % options[name] === 0;
/** @type {(depth: number) => Tree} */
const tree = (depth) => ({
  left: depth ? tree(depth - 1) : null,
  right: depth ? tree(depth - 1) : null,
});

// The observer misses the collections of start-up.
const seen = { minor: 0, major: 0, ms: 0 };
new PerformanceObserver((list) => {
  for (const entry of list.getEntries()) {
    const { kind } = /** @type {{detail: {kind: number}}} */ (entry.toJSON()).detail;
    const isMajor = kind === constants.NODE_PERFORMANCE_GC_MAJOR;
    if (isMajor || kind === constants.NODE_PERFORMANCE_GC_MINOR) {
      seen[isMajor ? "major" : "minor"] += 1;
      seen.ms += entry.duration;
    }
  }
}).observe({ entryTypes: ["gc"] });

async function allocate() {
  const end = performance.now() + options.seconds * 1000;
  const table = Array.from({ length: options.live * TREES_PER_MIB + 1 }, () => tree(6));
  const [leaked, buffers] = /** @type {[Tree[], Buffer[]]} */ ([[], []]);
  for (let i = 1; options.seconds ? performance.now() < end : i <= options.trees; i++) {
    const built = tree(6);
    if (due("replace", i)) table[(i / options.replace) % table.length] = built;
    if (due("leak", i)) leaked.push(built);
    if (due("large", i)) buffers[(i / options.large) % 200] = Buffer.alloc(1 << 20);
    if (due("force", i)) globalThis.gc?.();
    if (due("chatter", i)) console.log(`[request ${i}] ${i % 90} ms: served`);
    if (due("rest", i)) await sleep(1);
    else if (i % 200 === 0) await turn();
  }
  // One turn makes the entries, and the next delivers them.
  await turn();
  await turn();
  const counters = `minor=${seen.minor} major=${seen.major} ms=${seen.ms.toFixed(3)}`;
  const file = isMainThread ? "counters.txt" : `counters-${threadId}.txt`;
  writeFileSync(file, `version=${process.version} ${counters}\n`);
}

for (let i = 1; isMainThread && i < options.threads; i++) {
  new Worker(new URL(import.meta.url), { argv: process.argv.slice(2) });
}
await allocate();
if (isMainThread) console.log("done");
process.exitCode = options.exit;
