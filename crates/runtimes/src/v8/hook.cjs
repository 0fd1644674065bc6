// Loaded through NODE_OPTIONS by `gcscope record`. It turns on V8's GC trace, once hook.c has taken
// that out of the program's output. Nothing in here may keep the program from running.
/* global __dirname */
"use strict";

const fs = require("fs");
const path = require("path");
const v8 = require("v8");
const threads = require("worker_threads");

const HEAP_LIMIT = "gcscope heap limit";

/** @type {(facts: string[]) => void} */
function tell(facts) {
  const file = fs.openSync(path.join(__dirname, "log"), fs.constants.O_WRONLY | fs.constants.O_APPEND);
  fs.writeSync(file, facts.map((fact) => `${process.pid} #${fact}\n`).join(""));
  fs.closeSync(file);
}

/** Whether this is a package manager that only starts the program. */
function isLauncher() {
  const [, script = "", ...words] = process.argv;
  const tool = path.basename(script).replace(/(-cli)?\.[cm]?js$/, "");
  const starts = ["start", "run", "run-script", "test", "exec", "dev", "node"];
  return tool === "npx" || (["npm", "pnpm", "yarn"].includes(tool) && words.some((word) => starts.includes(word)));
}

function record() {
  const options = [...(process.env.NODE_OPTIONS || "").split(" "), ...process.execArgv];
  const limit = v8.getHeapStatistics().heap_size_limit;
  // This fails once the recording has ended.
  tell([]);
  if (options.some((option) => /^--?trace[-_](gc|incremental|evacuation|parallel|concurrent[-_]marking)/.test(option))) {
    process.env.GCSCOPE_KEEP_TRACE = "1";
  }
  try {
    process.dlopen({ exports: {} }, path.join(__dirname, "v8.so"));
  } catch (error) {
    const cause = String(error).split("\n")[0].replace(__dirname, "TMPDIR");
    const advice = "if /tmp is mounted noexec, set TMPDIR. Or run node --trace-gc and read its output";
    return tell([`problem it cannot load gcscope's addon (${cause}); ${advice}`]);
  } finally {
    delete process.env.GCSCOPE_KEEP_TRACE;
  }
  const sizes = options.filter((option) => /^--[\w-]+(=\d+)?$/.test(option));
  // The limit includes the young generation, which the program cannot fill.
  const old = sizes.filter((option) => /^--max[-_]old[-_]space[-_]size=[1-9]/.test(option)).pop();
  const most = old ? Number(old.split("=")[1]) * 2 ** 20 : limit;
  tell([`version ${process.versions.node}`, `heap-max ${most}`, ...sizes.map((it) => `option ${it}`)]);
  v8.setFlagsFromString("--trace-gc");
  threads.setEnvironmentData(HEAP_LIMIT, limit);
}

try {
  if (process.versions.bun || process.versions.deno) {
    // They read NODE_OPTIONS too, but are not Node.js.
  } else if (threads.isMainThread) {
    if (isLauncher()) tell(["launcher"]);
    else record();
  } else {
    const limit = threads.getEnvironmentData(HEAP_LIMIT);
    // One figure serves all of a process's heaps, so it must be true of each.
    if (limit && limit !== v8.getHeapStatistics().heap_size_limit) tell(["heap-max"]);
  }
} catch {
  // The program runs unrecorded, and gcscope says so.
}
