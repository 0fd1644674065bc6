//! Advice fits the runtime, the collector, the version and the options in use.

use super::rules::Log;
use super::{advice, planted_path};
use crate::support::{only, run_of, runs, sample_path, sample_text};

#[test]
fn advice_follows_the_collector_and_gives_sizes() {
    let of = |name, id| advice(&only(runs([planted_path(name)])), id).to_owned();
    assert!(of("explicit-gc.jdk21-g1.log", "explicit-gc").contains("+ExplicitGCInvokesConcurrent"));
    assert!(!of("explicit-gc.jdk17-parallel.log", "explicit-gc").contains("InvokesConcurrent"));
    assert!(of("small-heap.jdk17-parallel.log", "crowded-heap").contains("-Xmx224m"));
    assert!(of("humongous.jdk21-g1.log", "humongous-allocation").contains("G1HeapRegionSize=8m"));
    assert!(
        of("finalizers.jdk8-g1.log", "slow-reference-processing")
            .contains("+ParallelRefProcEnabled")
    );
}

#[test]
fn an_option_in_the_header_is_not_advised_again() {
    let log = sample_text("legacy/jdk8-cms-evac-tenuring-stopped.log");
    let advised = |log: &str| advice(&run_of(log), "fallback-full-gc").contains("CMSInitiating");
    assert!(advised(&log));
    assert!(!advised(&log.replace("flags: ", "flags: -XX:CMSInitiatingOccupancyFraction=50 ")));
}

#[test]
fn advice_follows_the_version_and_what_the_start_up_lines_show() {
    let with = |version, pre_touch: &str, times| {
        let mut log = Log::new(version);
        log.line("gc,init", &format!("Pre-touch: {pre_touch}"));
        for _ in 0..4 {
            log.pause(20.0, "Young (Normal) (G1 Evacuation Pause)", (500, 100), 300);
            log.cpu(times);
        }
        log.run()
    };
    let waiting = |version| with(version, "Disabled", "User=0.05s Sys=0.01s Real=0.30s");
    assert!(advice(&waiting("17.0.2"), "starved-collector").contains("-Xlog:async"));
    assert!(!advice(&waiting("16.0.2"), "starved-collector").contains("-Xlog:async"));
    let in_kernel = |pre_touch| with("21.0.1", pre_touch, "User=0.10s Sys=0.90s Real=0.30s");
    assert!(advice(&in_kernel("Disabled"), "kernel-heavy-pauses").contains("AlwaysPreTouch"));
    assert!(!advice(&in_kernel("Enabled"), "kernel-heavy-pauses").contains("AlwaysPreTouch"));
}

#[test]
fn other_runtimes_get_none_of_hotspots_options() {
    for (folder, foreign) in [("openj9", "-XX"), ("openj9", "-Xlog"), ("mmtk", "-X")] {
        let all = runs([sample_path(folder)]);
        let findings: Vec<_> =
            all.iter().flat_map(|run| run["findings"].as_array().unwrap()).collect();
        assert!(!findings.is_empty());
        assert!(findings.iter().all(|found| !found["advice"].as_str().unwrap().contains(foreign)));
        assert!(all.iter().all(|run| !run["checks"].to_string().contains(foreign)));
    }
}
