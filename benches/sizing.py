#!/usr/bin/env python3
"""Checks `gcscope size` and `gcscope tune` against real programs. See docs/sizing.md.

    sizing.py sweep DIRECTORY [PART...]   record programs at several heap sizes
    sizing.py errors DIRECTORY            predict each of those runs from each other
    sizing.py tune [PART...]              tune from bad settings, and race an exhaustive sweep

A PART keeps only the rows whose names hold it. GCSCOPE names the program to check. It needs the
toolchains of .ci/install, and fails if a heap that was said to fit did not.
"""

import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
GCSCOPE = os.environ.get("GCSCOPE", str(ROOT / "target/release/gcscope"))
PACKAGE = "java.xml/com/sun/org/apache/xerces/internal/impl/"
THRASHING = 0.4
"""A run thrashes if GC takes this share of its time, and twice the share of the largest heap."""

JAVA = "bin/java {options} -XX:TieredStopAtLevel=1"
H2 = (
    "-cp $H2_JAR org.h2.tools.RunScript -url jdbc:h2:mem: "
    "-script {workloads}/applications/library.sql"
)
PROGRAMS = {
    "h2": f"$JDK17_HOME/{JAVA} {H2}",
    "javac": f"$JDK21_HOME/{JAVA} -m jdk.compiler/com.sun.tools.javac.Main -nowarn -proc:none "
    "--patch-module java.xml=java.xml -implicit:none -d classes @sources",
    "tomcat": f"$JDK25_HOME/{JAVA} -cp $TOMCAT_JAR:. Shop",
    "javadoc": f"$JDK21_HOME/{JAVA} -m jdk.javadoc/jdk.javadoc.internal.tool.Main -quiet "
    "-Xdoclint:none --patch-module java.xml=java.xml -private -d pages @few-sources",
    "h2-jdk11": f"$JDK11_HOME/{JAVA} {H2}",
    "h2-jdk25": f"$JDK25_HOME/{JAVA} {H2}",
    "tomcat-jdk17": f"$JDK17_HOME/{JAVA} -cp $TOMCAT_JAR:. Shop",
    "go": "env {options} ./churn live=32 trees=200000",
    "node": "$NODE20_HOME/bin/node {options} {workloads}/node/churn.mjs live=16 trees=150000",
    "calm": "env {options} ./churn live=1 trees=1000 rest=1",
}

JVM_SIZES = {"h2": [56, 80, 128, 256, 512], "javac": [56, 80, 128, 256, 512]}
JVM_SIZES["tomcat"] = [32, 48, 96, 256, 1024]
SWEEPS = [
    (f"{program}-{collector}", program, f"-XX:+Use{collector}GC -Xms{{0}}m -Xmx{{0}}m", sizes)
    for collector in ["G1", "Parallel", "Serial"]
    for program, sizes in JVM_SIZES.items()
] + [
    (f"unfitted-{program}", program, "-XX:+UseG1GC -Xms{0}m -Xmx{0}m", [64, 96, 160, 320, 768])
    for program in ["javadoc", "h2-jdk25", "tomcat-jdk17"]
]
SWEEPS += [
    ("h2-Shenandoah", "h2", "-XX:+UseShenandoahGC -Xmx{0}m", [40, 64, 96, 192, 512]),
    ("h2-CMS", "h2-jdk11", "-XX:+UseConcMarkSweepGC -Xmx{0}m", [40, 56, 80, 128, 512]),
    ("h2-Z", "h2", "-XX:+UseZGC -Xmx{0}m", [48, 96, 192, 512]),
    ("go-limit", "go", "GOMEMLIMIT={0}MiB", [48, 56, 64, 80, 128]),
    ("node-limit", "node", "--max-old-space-size={0}", [20, 28, 48, 96, 256]),
]

JVM_GRID = [
    f"-XX:+Use{collector}GC -Xms{size}m -Xmx{size}m"
    for collector in ["Serial", "Parallel", "G1"]
    for size in [128, 256, 512, 1024, 2048]
]
NODE_GRID = [f"--min-semi-space-size={n} --max-semi-space-size={n}" for n in [4, 16, 64, 128, 256]]
TUNINGS = [
    ("h2", "-XX:+UseParallelGC -Xmx40m", JVM_GRID),
    ("javac", "-XX:+UseSerialGC -Xmx40m -Xmn1m", JVM_GRID),
    ("go", "GOGC=25", [f"GOGC={n}" for n in [100, 200, 400, 800, 1600, 3200]]),
    ("node", "--max-semi-space-size=1 --max-old-space-size=32", NODE_GRID),
    ("calm", "GOGC=100", []),
]


def words(line: str) -> list[str]:
    return shlex.split(os.path.expandvars(line))


def command(program: str, options: str) -> list[str]:
    workloads = shlex.quote(str(ROOT / "workloads"))
    return words(PROGRAMS[program].format(options=options, workloads=workloads))


def prepare() -> None:
    """Builds the programs in the current directory."""
    home = Path(os.environ["JDK21_HOME"], "bin/javac").resolve().parent.parent
    with zipfile.ZipFile(home / "lib/src.zip") as archive:
        sources = [it for it in archive.namelist() if re.fullmatch(PACKAGE + r".*\.java", it)]
        archive.extractall(members=sources)
    Path("sources").write_text("\n".join(sources))
    Path("few-sources").write_text("\n".join(it for it in sources if "/dv/" in it))
    for line, source in [
        ("$JDK17_HOME/bin/javac -cp $TOMCAT_JAR -d .", "applications/Shop.java"),
        ("$GO26_HOME/bin/go build -o churn", "go/churn.go"),
    ]:
        environment = os.environ | {"CGO_ENABLED": "0"}
        subprocess.run([*words(line), ROOT / "workloads" / source], check=True, env=environment)


def ask(*arguments: str | Path) -> Any:
    line = [GCSCOPE, arguments[0], "--format=json", *arguments[1:]]
    return json.loads(subprocess.run(line, capture_output=True, check=False).stdout)


def is_chosen(name: str, parts: list[str]) -> bool:
    return not parts or any(part in name for part in parts)


def sweep(directory: Path, parts: list[str]) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for name, program, options, sizes in SWEEPS:
        for size in sizes if is_chosen(name, parts) else []:
            capture = directory / f"{name}-{size}m.gcs"
            record = [GCSCOPE, "record", "-q", "--via=log", "-o", str(capture), "--"]
            line = record + command(program, options.format(size))
            status = subprocess.run(line, capture_output=True, check=False).returncode
            if status != 0:
                capture.rename(capture.with_suffix(".failed.gcs"))
            print(f"{capture.name}: status {status}, load {os.getloadavg()[0]:.1f}", flush=True)


def collections(run: Any) -> int:
    kinds = ["final-mark"] if run["collector"] == "go" else ["young", "mixed", "full"]
    return sum(it["count"] for it in run["pauses"]["by_kind"] if it["kind"] in kinds)


def errors(directory: Path) -> bool:
    sweeps: dict[str, dict[int, Path]] = defaultdict(dict)
    for path in directory.iterdir():
        if found := re.match(r"(.*)-(\d+)m\.", path.name):
            sweeps[found[1]][int(found[2])] = path
    print("| Sweep | Pairs | Median error | Worst | Pause in range | Said to fit | Wrongly |")
    is_safe = True
    for name, paths in sorted(sweeps.items()):
        heaps = "--heap=" + ",".join(f"{size}m" for size in paths)
        runs = {size: ask("report", path)["runs"][0] for size, path in paths.items()}
        sized = {size: ask("size", path, heaps)["runs"][0] for size, path in paths.items()}
        limit = max(THRASHING, 2 * sized[max(paths)]["overhead"])
        is_bad = {it: ".failed" in paths[it].name or sized[it]["overhead"] > limit for it in paths}
        pairs = [
            (size, guess)
            for source in paths
            for size, guess in zip(paths, sized[source]["predictions"], strict=True)
            if size != source
        ]
        fitting = [size for size, guess in pairs if guess["fits"]]
        wrong = sum(is_bad[size] for size in fitting)
        is_safe &= wrong == 0
        known = [(runs[size], it) for size, it in pairs if it["collections"] and not is_bad[size]]
        off = [abs(it["collections"] / collections(run) - 1) for run, it in known]
        held = sum(
            it["pause_total_low_ms"] <= run["pauses"]["total_ms"] <= it["pause_total_high_ms"]
            for run, it in known
            if it["pause_total_low_ms"] is not None
        )
        found_errors = f"{statistics.median(off):.0%} | {max(off):.0%}" if off else "- | -"
        print(f"| {name} | {len(off)} | {found_errors} | {held} | {len(fitting)} | {wrong} |")
    return is_safe


def seconds(program: str, options: str) -> float:
    start = time.perf_counter()
    subprocess.run(command(program, options), capture_output=True, check=True)
    return time.perf_counter() - start


def tune(parts: list[str]) -> bool:
    passed = True
    for program, given, grid in TUNINGS:
        if not is_chosen(program, parts):
            continue
        result = ask("tune", "--", *command(program, given))
        advice = result["recommended"]
        kept = [option for option in given.split() if option not in advice["remove_options"]]
        chosen = " ".join(kept + advice["options"])
        took = f"{program}: {result['conclusion']} in {result['elapsed_ms'] / 1000:.0f} s"
        if not grid:
            print(took, flush=True)
            passed &= not advice["options"]
            continue
        # The winner of the grid was partly lucky, so the best three run again, beside the advice.
        rivals = sorted(grid, key=lambda options: seconds(program, options))[:3]
        rounds = [[seconds(program, it) for it in [given, chosen, *rivals]] for _ in range(3)]
        before, after, *others = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{took}; {before:.2f} s as given, {after:.2f} s with {chosen}; the sweep's best is "
            f"{min(others):.2f} s; load {os.getloadavg()[0]:.1f}",
            flush=True,
        )
        passed &= after <= 1.1 * min(others)
    return passed


def main() -> bool:
    match sys.argv[1:]:
        case ["errors", directory]:
            return errors(Path(directory))
        case ["sweep", directory, *parts]:
            target: Path | None = Path(directory).resolve()
        case ["tune", *parts]:
            target = None
        case _:
            sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        prepare()
        if target is None:
            return tune(parts)
        sweep(target, parts)
        return errors(target)


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
