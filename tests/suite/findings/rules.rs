//! Thresholds and known false alarms, on made-up logs of runs too long or too rare to record.

use serde_json::Value;

use super::{advice, finding, severity};
use crate::support::{only, run_of, runs, runs_of, sample_path};

const YOUNG: &str = "Young (Normal) (G1 Evacuation Pause)";
const FULL: &str = "Full (G1 Compaction Pause)";

/// A G1 log with a heap of 1000 MiB.
pub(super) struct Log {
    pub(super) text: String,
    pauses: u32,
    seconds: f64,
}

impl Log {
    pub(super) fn new(version: &str) -> Self {
        let mut log = Self { text: String::new(), pauses: 0, seconds: 0.0 };
        log.line("gc", "Using G1");
        log.line("gc,init", &format!("Version: {version}+7 (release)"));
        log.line("gc,init", "Heap Max Capacity: 1000M");
        log
    }

    pub(super) fn line(&mut self, tags: &str, message: &str) {
        self.text += &format!("[{:.3}s][info][{tags}] {message}\n", self.seconds);
    }

    /// Adds a pause that ends `gap` seconds after the one before.
    pub(super) fn pause(&mut self, gap: f64, name: &str, (before, after): (u32, u32), ms: u32) {
        self.seconds += gap;
        let id = self.pauses;
        self.line("gc", &format!("GC({id}) Pause {name} {before}M->{after}M(1000M) {ms}.000ms"));
        self.pauses += 1;
    }

    pub(super) fn cpu(&mut self, times: &str) {
        self.line("gc,cpu", &format!("GC({}) {times}", self.pauses - 1));
    }

    pub(super) fn calm(&mut self, minutes: u32) {
        (0..minutes * 2).for_each(|_| self.pause(30.0, YOUNG, (500, 100), 10));
    }

    pub(super) fn run(&self) -> Value {
        run_of(&self.text)
    }
}

fn log_of(write: impl FnOnce(&mut Log)) -> Log {
    let mut log = Log::new("21.0.1");
    write(&mut log);
    log
}

/// Ten hours in which the old generation fills and is collected down to `live`, every 20 minutes.
fn sawtooth(live: impl Fn(u32) -> u32) -> Value {
    let mut log = Log::new("21.0.1");
    for tooth in 0..30 {
        let floor = live(tooth);
        (1..20).for_each(|step| log.pause(60.0, YOUNG, (900, floor + 15 * step), 10));
        log.pause(60.0, "Full (G1 Periodic Collection)", (900, live(tooth + 1)), 90);
    }
    log.run()
}

#[test]
fn a_slow_leak_shows_under_a_sawtooth_and_a_plateau_does_not() {
    let leak =
        |live: fn(u32) -> u32| severity(&sawtooth(live), "growing-live-set").map(str::to_owned);
    assert_eq!(leak(|tooth| 100 + 6 * tooth).as_deref(), Some("warning"));
    assert_eq!(leak(|tooth| 100 + 20 * tooth.saturating_sub(20)).as_deref(), Some("warning"));
    assert_eq!(leak(|_| 300), None);
    assert_eq!(leak(|tooth| 100 + 30 * tooth.min(12)), None);
    assert_eq!(leak(|tooth| if tooth < 27 { 100 } else { 400 }), None);
    assert_eq!(leak(|tooth| if tooth < 28 { 100 + 10 * tooth } else { 100 }), None);
}

#[test]
fn growth_that_no_old_collection_has_tested_is_only_a_note() {
    let run =
        log_of(|log| (0..100).for_each(|step| log.pause(60.0, YOUNG, (900, 100 + 4 * step), 10)))
            .run();
    assert_eq!(severity(&run, "growing-live-set"), Some("note"));
    assert_eq!(run["verdict"]["answer"], "no-problem");
}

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
fn a_busy_first_minute_does_not_condemn_a_long_run() {
    let overhead = |calm_before| {
        let mut log = log_of(|log| log.calm(calm_before));
        (0..100).for_each(|_| log.pause(0.5, YOUNG, (500, 100), 100));
        log.calm(20);
        finding(&log.run(), "pause-overhead").cloned()
    };
    assert_eq!(overhead(0), None);
    let found = overhead(5).unwrap();
    assert_eq!(
        (&found["severity"], &found["cause"]),
        (&"warning".into(), &"frequent-young".into())
    );
}

#[test]
fn the_cost_of_overhead_is_that_of_every_busy_minute() {
    let run = log_of(|log| (0..3000).for_each(|_| log.pause(0.2, YOUNG, (500, 100), 40))).run();
    for id in ["frequent-young", "pause-overhead"] {
        let cost = finding(&run, id).unwrap()["cost_ms"].as_f64().unwrap();
        assert!((114_000.0..=120_000.0).contains(&cost), "{id} costs {cost} ms of 120,000");
    }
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
fn frequent_cheap_pauses_are_harmless() {
    let run = log_of(|log| (0..500).for_each(|_| log.pause(0.2, YOUNG, (500, 100), 2))).run();
    assert_eq!(run["findings"], Value::Array(Vec::new()));
}

#[test]
fn long_pauses_are_judged_by_the_goal_that_was_asked_for() {
    let with_pause = |ms, options: &[&str]| {
        let mut log = log_of(|log| log.calm(60));
        log.pause(30.0, YOUNG, (500, 100), ms);
        severity(&only(runs_of(log.text, options)), "pause-goal-missed").map(str::to_owned)
    };
    assert_eq!(with_pause(300, &[]), None);
    assert_eq!(with_pause(450, &[]).as_deref(), Some("note"));
    assert_eq!(with_pause(1200, &[]).as_deref(), Some("warning"));
    assert_eq!(with_pause(6000, &[]).as_deref(), Some("critical"));
    assert_eq!(with_pause(30, &["--pause-goal", "20ms/100ms"]).as_deref(), Some("warning"));
    assert_eq!(with_pause(1200, &["--pause-goal", "2s/10s"]), None);
}

#[test]
fn hourly_requests_are_put_down_to_rmi() {
    let mut log = Log::new("21.0.1");
    for _ in 0..4 {
        log.calm(59);
        log.pause(60.0, "Full (System.gc())", (300, 100), 300);
    }
    let run = log.run();
    assert_eq!(severity(&run, "explicit-gc"), Some("note"));
    assert!(advice(&run, "explicit-gc").contains("sun.rmi.dgc.server.gcInterval"));
    assert_eq!(finding(&run, "fallback-full-gc"), None);
}

#[test]
fn metaspace_is_a_warning_only_after_start_up() {
    let pressure = |gap| {
        let name = "Young (Concurrent Start) (Metadata GC Threshold)";
        let run = log_of(|log| (0..6).for_each(|_| log.pause(gap, name, (200, 100), 10))).run();
        severity(&run, "metaspace-pressure").map(str::to_owned)
    };
    assert_eq!(pressure(5.0).as_deref(), Some("note"));
    assert_eq!(pressure(600.0).as_deref(), Some("warning"));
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
        let id = log.pauses;
        log.line("gc", &format!("GC({id}) Concurrent Mark Cycle"));
        log.seconds += 10.0;
        log.line("gc,marking", &format!("GC({id}) {event}"));
        log.line("gc", &format!("GC({id}) Concurrent Mark Cycle 10000.000ms"));
        log.pauses += 1;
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

#[test]
fn a_leak_names_the_start_that_the_heap_summary_gives() {
    let run = only(runs([sample_path("g1.log")]));
    let summary = finding(&run, "growing-live-set").unwrap()["summary"].as_str().unwrap();
    assert!(summary.contains("from 3.00 MiB"), "{summary}");
    assert!(summary.contains("old collections begin later, at 36.0 MiB"), "{summary}");
}
