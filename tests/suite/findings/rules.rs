//! Thresholds and known false alarms, on made-up logs of runs too long or too rare to record.

use serde_json::Value;

use super::logs::{FULL, Log, YOUNG, log_of};
use super::{advice, finding, severity};
use crate::support::{only, runs, sample_path};

#[test]
fn only_forced_collections_of_a_full_heap_show_exhaustion() {
    let exhausted = |name, sizes| {
        let run = log_of(|log| (0..4).for_each(|_| log.pause(5.0, name, sizes, 100))).run();
        finding(&run, "heap-exhausted").is_some()
    };
    assert!(exhausted(FULL, (990, 980)));
    assert!(!exhausted(FULL, (990, 700)));
    assert!(!exhausted(FULL, (300, 295)));
    assert!(!exhausted("Full (System.gc())", (990, 980)));
}

#[test]
fn an_allocation_too_large_for_an_empty_heap_shows_as_a_retry() {
    let second_full = |gap, before| {
        let mut log = log_of(|log| log.calm(2));
        log.pause(1.0, FULL, (300, 20), 20);
        log.pause(gap, FULL, (before, 20), 20);
        severity(&log.run(), "heap-exhausted").map(str::to_owned)
    };
    assert_eq!(second_full(0.021, 20).as_deref(), Some("warning"));
    assert_eq!([second_full(0.021, 600), second_full(30.0, 20)], [None, None]);
}

#[test]
fn cpu_times_tell_waiting_from_the_kernel_and_from_one_worker() {
    let ids = |times| {
        let mut log = Log::new("21.0.1");
        for _ in 0..8 {
            log.pause(20.0, YOUNG, (500, 100), 300);
            log.cpu(times);
        }
        let run = log.run();
        ["starved-collector", "kernel-heavy-pauses"].map(|id| finding(&run, id).is_some())
    };
    assert_eq!(ids("User=0.05s Sys=0.01s Real=0.30s"), [true, false]);
    assert_eq!(ids("User=0.10s Sys=0.90s Real=0.30s"), [false, true]);
    assert_eq!(ids("User=0.28s Sys=0.01s Real=0.30s"), [false, false]);
}

#[test]
fn pinning_is_blamed_on_native_code_and_not_on_the_heap() {
    let name = format!("{YOUNG} (Evacuation Failure: Pinned)");
    let run = log_of(|log| (0..5).for_each(|_| log.pause(5.0, &name, (500, 100), 10))).run();
    assert_eq!(
        (severity(&run, "gc-locker"), severity(&run, "evacuation-failure")),
        (Some("note"), None)
    );
}

#[test]
fn an_error_after_gclocker_gave_up_is_its_consequence() {
    let mut log = log_of(|log| log.calm(2));
    log.line("gc,alloc", "main: Retried waiting for GCLocker too often allocating 1235 words");
    log.text += "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n";
    let run = log.run();
    assert_eq!(finding(&run, "heap-exhausted").unwrap()["cause"], "gc-locker");
    assert!(advice(&run, "gc-locker").contains("-XX:GCLockerRetryAllocationCount="));
}

#[test]
fn an_error_in_metaspace_does_not_blame_the_heap() {
    let mut log = log_of(|log| log.calm(2));
    log.text += "Exception in thread \"main\" java.lang.OutOfMemoryError: Metaspace\n";
    let run = log.run();
    assert_eq!(
        (severity(&run, "metaspace-pressure"), severity(&run, "heap-exhausted")),
        (Some("critical"), None)
    );
}

/// Twenty concurrent cycles of ten seconds, `idle` seconds apart, with `event` in each.
fn cycles(idle: f64, event: &str) -> Value {
    let mut log = Log::new("21.0.1");
    for _ in 0..20 {
        log.pause(idle, "Young (Concurrent Start) (G1 Evacuation Pause)", (500, 100), 10);
        let id = log.next_id();
        log.line("gc", &format!("GC({id}) Concurrent Mark Cycle"));
        log.wait(10.0);
        log.line("gc,marking", &format!("GC({id}) {event}"));
        log.line("gc", &format!("GC({id}) Concurrent Mark Cycle 10000.000ms"));
    }
    log.run()
}

#[test]
fn cycles_back_to_back_are_saturation() {
    let saturated =
        |idle| finding(&cycles(idle, "Concurrent Mark"), "concurrent-saturated").is_some();
    assert_eq!([saturated(1.0), saturated(10.0)], [true, false]);
}

#[test]
fn restarted_marking_is_an_overflow() {
    let run = cycles(60.0, "Concurrent Mark reset for overflow");
    assert_eq!(severity(&run, "work-stack-overflow"), Some("warning"));
}

#[test]
fn the_samples_show_what_only_their_collectors_can() {
    let expected = [
        ("unified/jdk17-zgc-evac-stall.log", "allocation-stall"),
        ("jfr/jdk17-zgc-evac-stall.jfr", "allocation-stall"),
        ("unified/jdk17-shenandoah-evac-plain.log", "degenerated-cycle"),
        ("unified/jdk11-cms-evac.log", "fallback-full-gc"),
        ("openj9/gencon.xml", "concurrent-mark-late"),
        ("openj9/gencon.xml", "percolation"),
        ("mmtk/v030-genimmix.log", "worker-imbalance"),
    ];
    for (name, id) in expected {
        assert!(finding(&only(runs([sample_path(name)])), id).is_some(), "{id} in {name}");
    }
    let serial = only(runs([sample_path("unified/jdk11-serial-leak.log")]));
    assert!(
        serial["checks"]["not_applicable"].as_array().unwrap().contains(&"fallback-full-gc".into())
    );
}

/// A heap that fills in half a second, and then full collections each `gap` seconds that free
/// `freed` MiB.
fn filled_at_once(collections: u32, gap: f64, freed: u32) -> Value {
    let mut log = Log::new("21.0.1");
    (1..=5).for_each(|step| log.pause(0.1, YOUNG, (step * 170 + 50, step * 170), 10));
    (0..collections).for_each(|_| log.pause(gap, FULL, (900 + freed, 900), 50));
    log.run()
}

#[test]
fn a_heap_that_filled_at_once_may_hold_a_leak_until_its_level_has_held() {
    let says_leak = |run: &Value, cause: &str| {
        assert_eq!(run["verdict"]["cause"], cause, "{:#}", run["findings"]);
        let [verdict, finding] = [&run["verdict"], finding(run, cause).unwrap()]
            .map(|part| part["summary"].as_str().unwrap().contains("a fast leak"));
        assert_eq!(verdict, finding);
        finding
    };
    let exhausted = filled_at_once(100, 0.1, 1);
    assert!(says_leak(&exhausted, "heap-exhausted"));
    let summary = exhausted["findings"][0]["summary"].as_str().unwrap();
    assert!(summary.contains("from 170 MiB to 900 MiB in 500 ms"), "{summary}");
    assert!(says_leak(&filled_at_once(10, 0.1, 90), "crowded-heap"));
    assert!(!says_leak(&filled_at_once(60, 1.0, 90), "crowded-heap"));
}
