//! Fresh runs of real JVMs, compared with what the JVM and the program themselves know.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Jdk, assert_near, only, runs, without_places};

const MIB: f64 = 1024.0 * 1024.0;
const ALLOCATED_MIB: f64 = 1500.0;

/// Each JDK with the options that select each of its collectors.
fn collectors(version: u32) -> Vec<(&'static str, &'static [&'static str])> {
    let mut all: Vec<(_, &[_])> = vec![
        ("serial", &["-XX:+UseSerialGC"]),
        ("parallel", &["-XX:+UseParallelGC"]),
        ("g1", &["-XX:+UseG1GC"]),
    ];
    all.push((if version < 23 { "zgc" } else { "zgc-generational" }, &["-XX:+UseZGC"]));
    all.push(match version {
        11 => ("cms", &["-XX:+UseConcMarkSweepGC"]),
        _ => ("shenandoah", &["-XX:+UseShenandoahGC"]),
    });
    match version {
        21 => all.push(("zgc-generational", &["-XX:+UseZGC", "-XX:+ZGenerational"])),
        25 => all.push((
            "shenandoah-generational",
            &["-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"],
        )),
        _ => {}
    }
    all
}

/// Runs the workload with one log for each of `logs`, and returns what it printed.
fn run_workload(jdk: &Jdk, collector: &[&str], logs: &[String]) -> String {
    let logs = logs.iter().map(String::as_str);
    let options = ["-Xmx256m", "-XX:+UnlockExperimentalVMOptions"]
        .into_iter()
        .chain(collector.iter().copied())
        .chain(logs);
    jdk.run(
        "java",
        &options.chain(["Workload", &ALLOCATED_MIB.to_string(), "15", "2"]).collect::<Vec<_>>(),
    )
}

fn printed(output: &str, label: &str) -> Vec<(u64, String)> {
    let lines = output.lines().filter_map(|line| line.strip_prefix(label));
    let split = |line: &str| {
        let (number, name) = line.split_once(' ').unwrap_or((line, ""));
        (number.parse().unwrap(), name.to_owned())
    };
    lines.map(split).collect()
}

/// One JVM writes the same events at several levels and with different decorators.
fn every_log_of_one_run_agrees(version: u32) {
    let variants = [
        ("gc*,safepoint", "uptime,level,tags"),
        (
            "gc*=debug,safepoint",
            "time,utctime,uptime,timemillis,uptimemillis,timenanos,uptimenanos,hostname,pid,tid,level,tags",
        ),
        ("gc*=debug,safepoint", "none"),
        ("gc*=debug,safepoint", "timenanos,tid,tags"),
        ("gc*,safepoint", "timemillis,pid"),
        ("gc*,safepoint", "utctime,level"),
    ];
    let jdk = Jdk::new(version);
    for (name, options) in collectors(version) {
        let logs: Vec<_> = (variants.iter().enumerate())
            .map(|(index, (what, decorators))| {
                format!("-Xlog:{what}:file={name}{index}.log:{decorators}:filecount=0")
            })
            .collect();
        let output = run_workload(&jdk, options, &logs);
        let read: Vec<Value> = (0..variants.len())
            .map(|index| only(runs([jdk.path(&format!("{name}{index}.log"))])))
            .collect();
        let figures = |run: &Value| {
            let (pauses, heap) = (&run["pauses"], &run["heap"]);
            json!([
                run["collector"],
                pauses["by_kind"],
                pauses["by_cause"],
                heap["peak_bytes"],
                heap["live_set"]["last_bytes"],
                run["concurrent"]["kickoffs"],
                run["stalls"]["count"],
                run["safepoints"]["other_count"],
                run["incidents"],
                run["damage"],
            ])
        };
        for (run, variant) in read.iter().zip(variants) {
            assert_eq!(
                without_places(vec![figures(run)]),
                without_places(vec![figures(&read[0])]),
                "{name} {variant:?}"
            );
        }
        assert_eq!(json!([read[0]["collector"], read[0]["damage"]]), json!([name, []]));
        agrees_with_the_program(&read[0], &output);
    }
}

fn agrees_with_the_program(run: &Value, output: &str) {
    let (collector, heap) = (run["collector"].as_str().unwrap(), &run["heap"]);
    let live = printed(output, "live-bytes ")[0].0 as f64;
    assert!(heap["live_set"]["max_bytes"].as_f64().unwrap() >= live - MIB, "{collector}: {heap}");
    // The time before the first collection and after the last is not measured, nor is that in
    // which Shenandoah copies.
    if !collector.starts_with("shenandoah") {
        assert_near(&heap["allocation"]["bytes"], ALLOCATED_MIB * MIB, 0.3 * ALLOCATED_MIB * MIB);
    }
    let counted = printed(output, "collections ");
    let pause_beans: Vec<u64> = counted
        .iter()
        .filter(|(_, name)| name.ends_with("Pauses"))
        .map(|(count, _)| *count)
        .collect();
    let pauses = run["pauses"]["count"].as_u64().unwrap();
    if collector == "parallel" {
        assert_eq!(pauses, counted.iter().map(|(count, _)| count).sum::<u64>());
    } else if !pause_beans.is_empty() {
        // Cycles go on between the program's last line and the JVM's exit.
        let by_the_jvm = pause_beans.iter().sum();
        assert!(
            (by_the_jvm..by_the_jvm + 12).contains(&pauses),
            "{collector}: {pauses} against {by_the_jvm}"
        );
    }
}

#[test]
#[ignore = "needs JDK 11"]
fn jdk_11() {
    every_log_of_one_run_agrees(11);
}

#[test]
#[ignore = "needs JDK 17"]
fn jdk_17() {
    every_log_of_one_run_agrees(17);
}

#[test]
#[ignore = "needs JDK 21"]
fn jdk_21() {
    every_log_of_one_run_agrees(21);
}

#[test]
#[ignore = "needs JDK 25"]
fn jdk_25() {
    every_log_of_one_run_agrees(25);
}

#[test]
#[ignore = "needs JDK 21"]
fn a_rotation_that_wrapped_is_the_end_of_the_whole_log() {
    let jdk = Jdk::new(21);
    fs::create_dir(jdk.path("rotated")).unwrap();
    let logs =
        ["-Xlog:gc*:file=whole.log", "-Xlog:gc*:file=rotated/gc.log::filecount=3,filesize=8k"];
    run_workload(&jdk, &["-XX:+UseG1GC", "-Xmn16m"], &logs.map(str::to_owned));
    let rotated = only(runs([jdk.path("rotated")]));
    assert_eq!(
        json!([rotated["sources"].as_array().unwrap().len(), rotated["damage"]]),
        json!([4, []])
    );

    let durations = |name: &str| -> Vec<i64> {
        let trace = only(gcscope::open([jdk.path(name)]).load().traces);
        trace.pauses.rows().iter().map(|pause| pause.extent.duration).collect()
    };
    let (whole, kept) = (durations("whole.log"), durations("rotated"));
    assert!(kept.len() > 10 && kept.len() < whole.len() && whole.ends_with(&kept));
}
