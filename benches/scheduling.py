#!/usr/bin/env python3
"""Checks what `gcscope record` says of the machine, and what that costs. See docs/recording.md.

    scheduling.py [planted] [cost]

`planted` records a JVM ten times each under a CPU quota, beside a rival and alone, with probes and
through its log in turn. Each verdict must be right. `cost` runs it with and without sampling, on one
CPU with the recorder, and fails if sampling adds 1%. Both take about 3 minutes together.

It needs a quiet machine, root, the cpu controller of cgroup version 1, and USDT_JDK_HOME. GCSCOPE
names the program to check, and ROUNDS replaces the ten.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCSCOPE = os.environ.get("GCSCOPE", str(ROOT / "target/release/gcscope"))
ROUNDS = int(os.environ.get("ROUNDS", "10"))
JDK = Path(os.environ["USDT_JDK_HOME"]) / "bin"
PINNED = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
MACHINE = ["cpu-throttling", "crowded-host", "swapping"]


def workload(mebibytes: int) -> list[str]:
    options = ["-XX:+UseG1GC", "-Xmx128m", "-XX:TieredStopAtLevel=1"]
    return [str(JDK / "java"), *options, "Workload", str(mebibytes), "30", "0"]


def recording(*options: str) -> list[str]:
    return [GCSCOPE, "record", "-qo", "out.gcs", *options, "--"]


@contextmanager
def quota() -> Iterator[list[str]]:
    """Gives the words that start a command in a group with a fifth of a CPU."""
    group = Path(f"/sys/fs/cgroup/cpu/gcscope-bench-{os.getpid()}")
    group.mkdir()
    try:
        (group / "cpu.cfs_quota_us").write_text("20000")
        # So that it gets that fifth, whatever else runs.
        (group / "cpu.shares").write_text("100000")
        yield ["sh", "-c", f'echo $$ > {group}/cgroup.procs; exec "$@"', "sh"]
    finally:
        while (group / "cgroup.procs").read_text():
            time.sleep(0.05)
        group.rmdir()


@contextmanager
def rival() -> Iterator[list[str]]:
    """Gives the words that start a command on the CPU of a busy process."""
    with subprocess.Popen([*PINNED, "sh", "-c", "while :; do :; done"]) as busy:
        try:
            yield PINNED
        finally:
            busy.kill()


@contextmanager
def nothing() -> Iterator[list[str]]:
    yield []


def planted() -> bool:
    is_right = True
    for name, plant, mebibytes, expected in [
        ("quota", quota(), 600, ["cpu-throttling"]),
        ("rival", rival(), 2000, ["crowded-host"]),
        ("control", nothing(), 2000, []),
    ]:
        right = 0
        with plant as prefix:
            for number in range(ROUNDS):
                command = [*recording("--via", ["usdt", "log"][number % 2]), *prefix]
                subprocess.run(command + workload(mebibytes), check=True, capture_output=True)
                report = subprocess.check_output([GCSCOPE, "out.gcs", "--format", "json"])
                run = json.loads(report)["runs"][0]
                named = [it["id"] for it in run["findings"] if it["id"] in MACHINE]
                if named == expected and expected in ([], [run["verdict"]["cause"]]):
                    right += 1
                else:
                    print(f"  {name} {number}: named {named}. {run['verdict']['summary']}")
        print(f"{name}: {right} of {ROUNDS} named rightly", flush=True)
        is_right &= right == ROUNDS
    return is_right


def timed(*options: str) -> tuple[float, float]:
    """The seconds that a recorded run took, and the recorder's own seconds on the CPU."""
    command = [*PINNED, *recording("--via", "log", *options), *workload(3000)]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        # Until it is waited for, its own figures can still be read.
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        elapsed = time.monotonic() - start
        own = int(Path(f"/proc/{child.pid}/schedstat").read_text().split()[0]) / 1e9
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return elapsed, own


def cost() -> bool:
    slowdowns, shares = [], []
    for number in range(2 * ROUNDS):
        # Each goes first in turn.
        order = [(), ("--no-scheduling",)][:: 1 if number % 2 else -1]
        times = {options: timed(*options) for options in order}
        (sampled, with_own), (plain, without_own) = times[()], times[("--no-scheduling",)]
        slowdowns.append(sampled / plain - 1)
        shares.append((with_own - without_own) / plain)
    slowdown, share = statistics.mean(slowdowns), statistics.mean(shares)
    error = 2 * statistics.stdev(slowdowns) / len(slowdowns) ** 0.5
    print(f"sampling took {share:.2%} of the CPU that the program ran on")
    print(f"the run took {slowdown:+.2%} longer, give or take {error:.2%}")
    return share < 0.01 and slowdown - error < 0.01


def main() -> int:
    parts = {"planted": planted, "cost": cost}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        subprocess.run([JDK / "javac", "-d", ".", ROOT / "workloads/Workload.java"], check=True)
        results = [parts[name]() for name in sys.argv[1:] or parts]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
