"""Builds small trees while a table of them stays alive. ../README.md lists the arguments."""

from __future__ import annotations

import gc
import itertools
import platform
import sys
import time

TREES_PER_MIB = 147  # 127 nodes of 56 bytes

options = {"trees": 2000, "live": 8, "replace": 100}
options.update((name, int(value)) for name, value in (it.split("=") for it in sys.argv[1:]))


class Node:
    __slots__ = ("left", "parent", "right")

    def __init__(self, depth: int, parent: Node | None = None) -> None:
        self.parent = parent
        link = self if "cycles" in options else None
        self.left = Node(depth - 1, link) if depth else None
        self.right = Node(depth - 1, link) if depth else None


def due(name: str, i: int) -> bool:
    return options.get(name, 0) > 0 and i % options[name] == 0


def allocate() -> int:
    """Returns how many objects a full collection would examine at the end."""
    end = time.monotonic() + options.get("seconds", 0)
    table = [Node(6) for _ in range(options["live"] * TREES_PER_MIB + 1)]
    leaked = []
    if "freeze" in options:
        gc.freeze()
    for i in itertools.count(1):
        if time.monotonic() > end if "seconds" in options else i > options["trees"]:
            break
        tree = Node(6)
        if due("replace", i):
            table[i // options["replace"] % len(table)] = tree
        if due("leak", i):
            leaked.append(tree)
        if due("force", i):
            gc.collect()
        if due("chatter", i):
            print(f"INFO request {i} took {i % 90} ms", file=sys.stderr)
        if due("rest", i):
            time.sleep(0.001)
    return len(gc.get_objects())


def collections() -> list[int]:
    return [generation["collections"] for generation in gc.get_stats()]


def main() -> None:
    if "threshold" in options:
        gc.set_threshold(options["threshold"])
    # Nothing may be collected between reading the counters and starting the trace.
    gc.disable()
    before = collections()
    if "debug" in options:
        gc.set_debug(gc.DEBUG_STATS)
    gc.enable()
    tracked = allocate()
    gc.disable()
    gc.set_debug(0)
    with open("counters.txt", "w", encoding="utf-8") as file:
        counts = (f"gen{n}={now - before[n]}" for n, now in enumerate(collections()))
        print(f"version={platform.python_version()} before={sum(before)}", end=" ", file=file)
        print(*counts, f"tracked={tracked}", file=file)
    print("done")
    sys.exit(options.get("exit", 0))


main()
