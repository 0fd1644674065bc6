//! Advice fits the runtime, the collector, the version and the options in use.

use super::logs::{FULL, Log, YOUNG, log_of};
use super::{advice, change, finding, planted_path, verdict};
use crate::support::{only, runs, sample_path};

#[test]
fn advice_follows_the_collector_and_gives_sizes() {
    let of = |name, id| advice(&only(runs([planted_path(name)])), id).to_owned();
    assert!(of("explicit-gc.jdk21-g1.log", "explicit-gc").contains("+ExplicitGCInvokesConcurrent"));
    assert!(!of("explicit-gc.jdk17-parallel.log", "explicit-gc").contains("InvokesConcurrent"));
    assert!(of("small-heap.jdk17-parallel.log", "crowded-heap").contains("-Xmx320m"));
    assert!(of("humongous.jdk21-g1.log", "humongous-allocation").contains("G1HeapRegionSize=8m"));
    assert!(
        of("finalizers.jdk8-g1.log", "slow-reference-processing")
            .contains("+ParallelRefProcEnabled")
    );
}

#[test]
fn advice_follows_the_version_and_what_the_start_up_lines_show() {
    let with = |version, pre_touch: &str, times| {
        let mut log = Log::new(version);
        log.line("gc,init", &format!("Pre-touch: {pre_touch}"));
        for _ in 0..100 {
            log.pause(4.0, "Young (Normal) (G1 Evacuation Pause)", (500, 100), 300);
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

/// A heap of 1000 MiB that full collections leave 85% full, on a machine with `memory`.
fn crowded(memory: &str, times: &str) -> serde_json::Value {
    let mut log = log_of(|log| log.line("gc,init", &format!("Memory: {memory}")));
    for _ in 0..30 {
        log.pause(20.0, FULL, (990, 850), 4000);
        log.cpu(times);
    }
    log.run()
}

#[test]
fn a_larger_heap_is_advised_once_and_only_where_it_fits() {
    const WORKING: &str = "User=15.00s Sys=0.00s Real=4.00s";
    let run = crowded("16G", WORKING);
    assert_eq!((verdict(&run), change(&run)), ("crowded-heap", ["-Xmx2560m".into(), "".into()]));
    assert!(advice(&run, "crowded-heap").contains("up to 1.52 GiB more memory"));
    assert_eq!(finding(&run, "fallback-full-gc").unwrap()["cause"], "crowded-heap");
    assert_eq!(change(&crowded("2G", WORKING))[0], "-Xmx1536m");
    let run = crowded("1300M", WORKING);
    assert!(!change(&run)[0].contains("-Xmx"));
    assert!(advice(&run, "crowded-heap").starts_with("Give the machine or container 3.50 GiB"));
}

#[test]
fn a_machine_that_swaps_gets_no_larger_heap() {
    let run = crowded("16G", "User=0.50s Sys=0.10s Real=4.00s");
    assert_eq!(verdict(&run), "starved-collector");
    assert!(!run["findings"].to_string().contains("-Xmx"), "{:#}", run["findings"]);
}

#[test]
fn a_pinned_young_generation_is_freed_and_the_heap_left_alone() {
    let mut log = log_of(|log| log.line("gc,init", "Heap Region Size: 1M"));
    (0..1000).for_each(|_| log.pause(0.02, YOUNG, (106, 100), 3));
    let run = log.run();
    assert_eq!(verdict(&run), "frequent-young");
    assert_eq!(change(&run), ["", "-Xmn -XX:NewSize -XX:MaxNewSize -XX:NewRatio"]);
}

#[test]
fn a_recording_that_names_only_its_collector_gets_that_jvms_options() {
    let run = only(runs([sample_path("jfr/jdk17-zgc-evac-stall.jfr")]));
    assert!(
        run["runtime"].is_null() && change(&run)[0].starts_with("-Xmx"),
        "{:#}",
        run["findings"]
    );
}
