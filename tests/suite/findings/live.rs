//! Faults planted in fresh runs. A busy machine adds findings about time, which these allow for.

use serde_json::Value;

use super::{finding, severity};
use crate::support::{Jdk, only, project_path, runs};

const ABOUT_MEMORY: [&str; 6] = [
    "heap-exhausted",
    "crowded-heap",
    "growing-live-set",
    "humongous-allocation",
    "explicit-gc",
    "metaspace-pressure",
];

fn jdk(version: u32) -> Jdk {
    let jdk = Jdk::new(version);
    jdk.run("javac", &["-d", ".", project_path("workloads/Planted.java").to_str().unwrap()]);
    jdk
}

fn plant(jdk: &Jdk, fault: &str, options: &[&str]) -> Value {
    // A leak needs time to show, and the amounts must not grow with an advised heap.
    let seconds = if fault == "leak" { "10" } else { "3" };
    jdk.run(
        "java",
        &[&["-Xmx128m", "-Dkibibytes=120000"], options, &["Planted", fault, seconds]].concat(),
    );
    only(runs([jdk.path("gc.log")]))
}

fn warnings_about_memory(run: &Value) -> Vec<&'static str> {
    ABOUT_MEMORY
        .into_iter()
        .filter(|id| severity(run, id).is_some_and(|found| found != "note"))
        .collect()
}

#[test]
#[ignore = "needs JDK 21"]
fn g1_is_told_apart_healthy_leaking_and_asked_to_collect() {
    let jdk = jdk(21);
    let plant = |fault| plant(&jdk, fault, &["-XX:+UseG1GC", "-Xlog:gc*:file=gc.log::filecount=0"]);
    assert_eq!(warnings_about_memory(&plant("none")), [""; 0]);
    assert_eq!(warnings_about_memory(&plant("explicit-gc")), ["explicit-gc"]);
    assert!(warnings_about_memory(&plant("leak")).contains(&"growing-live-set"));
}

/// Plants `fault`, and again with the options that the finding `id` advises.
fn advice_cures(version: u32, fault: &str, options: &[&str], id: &str) {
    let jdk = jdk(version);
    let run = plant(&jdk, fault, options);
    let advised = finding(&run, id).unwrap_or_else(|| panic!("{:#}", run["findings"]))["options"]
        .as_array()
        .unwrap();
    let advised: Vec<_> = advised.iter().map(|option| option.as_str().unwrap()).collect();
    let cured = plant(&jdk, fault, &[options, &advised].concat());
    assert_eq!(finding(&cured, id), None, "with {advised:?}");
}

#[test]
#[ignore = "needs JDK 8"]
fn the_advised_heap_is_no_longer_crowded() {
    let options = ["-XX:+UseParallelGC", "-XX:+PrintGCDetails", "-Xloggc:gc.log"];
    advice_cures(8, "small-heap", &options, "crowded-heap");
}

#[test]
#[ignore = "needs JDK 25"]
fn the_advised_regions_hold_the_large_objects() {
    let options = ["-XX:+UseG1GC", "-Xlog:gc*:file=gc.log::filecount=0"];
    advice_cures(25, "humongous", &options, "humongous-allocation");
}
