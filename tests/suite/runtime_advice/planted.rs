//! Faults planted in the workloads: each is named, and its advice cures it.
//!
//! Verdicts rest on times, which depend on the machine's load. So they are taken from records, and
//! the live runs compare only the runtime's own counts for a fixed amount of work.

use serde_json::Value;

use super::record;
use crate::findings::{change, finding, severity, verdict};
use crate::support::toolchains::{Churn, Toolchain};
use crate::support::{only, runs, sample_path};

struct Fault {
    /// Made on the toolchain in its name, much as `settings` and `arguments` say. Those also turn off
    /// what would make a count depend on timing.
    record: &'static str,
    settings: &'static str,
    arguments: &'static str,
    cause: &'static str,
    /// A part of the first advice.
    advice: &'static str,
    /// The argument that makes the workload follow advice that has no options.
    by_hand: &'static str,
    /// The count that the advice must at least halve.
    counter: &'static str,
}

const fn fault(
    record: &'static str,
    (settings, arguments): (&'static str, &'static str),
    cause: &'static str,
    (advice, by_hand): (&'static str, &'static str),
    counter: &'static str,
) -> Fault {
    Fault { record, settings, arguments, cause, advice, by_hand, counter }
}

#[rustfmt::skip]
const GO: &[Fault] = &[
    fault("low-gogc.go26", ("GOGC=5", "trees=15000 live=8 threads=2"), "collector-cpu", ("GOGC=200", ""), "NumGC"),
    fault("busy.go21", ("", "trees=50000 live=2 threads=2"), "collector-cpu", ("GOGC=", ""), "NumGC"),
    fault("memory-limit.go21", ("GOMEMLIMIT=44MiB", "trees=24000 live=36 threads=2"), "crowded-heap", ("GOMEMLIMIT=", ""), "NumGC"),
    fault("forced.go21", ("", "trees=6000 force=100 rest=10"), "explicit-gc", ("runtime.GC", "force=0"), "NumGC"),
];

#[rustfmt::skip]
const DOTNET: &[Fault] = &[
    fault("large-objects.dotnet10", ("", "trees=5000 large=10 rest=10"), "large-object-churn", ("ArrayPool", "pool=1"), "Gen2"),
    fault("forced.dotnet8", ("", "trees=12000 force=400 rest=20"), "explicit-gc", ("GC.Collect", "force=0"), "Gen2"),
    fault("hard-limit.dotnet10", ("DOTNET_GCHeapHardLimit=0x4000000", "trees=100000 live=50 replace=4"), "heap-exhausted", ("DOTNET_GCHeapHardLimit=", ""), "Gen2"),
    fault("small-gen0.dotnet8", ("DOTNET_GCgen0size=0x80000", "trees=200000 live=2 replace=20"), "frequent-young", ("DOTNET_GCgen0size=", ""), "Gen0"),
];

#[rustfmt::skip]
const NODE: &[Fault] = &[
    fault("small-semi-space.node26", ("--max-semi-space-size=1 --no-allocation-site-pretenuring", "trees=100000 live=8"), "frequent-young", ("--max-semi-space-size=32", ""), "minor"),
    fault("pretenured.node20", ("--max-semi-space-size=1 --single-threaded", "trees=120000 live=8"), "premature-promotion", ("--max-semi-space-size=32", ""), "major"),
    fault("heap-limit.node20", ("--max-old-space-size=100 --no-detect-ineffective-gcs-near-heap-limit",  "trees=40000 live=68 replace=4"), "crowded-heap", ("--max-old-space-size=", ""), "major"),
    fault("forced.node26", ("--expose-gc", "trees=12000 force=400 rest=20"), "explicit-gc", ("gc()", "force=0"), "major"),
];

#[rustfmt::skip]
const PYTHON: &[Fault] = &[
    fault("loading.python311", ("", "trees=10 live=30"), "fruitless-collections", ("gc.set_threshold(50000)", "threshold=50000"), "gen2"),
    fault("rescanned.python314", ("", "trees=1000 live=20 cycles=1 replace=0 force=400"), "fruitless-collections", ("Call gc.freeze()", "freeze=1"), "tracked"),
    fault("forced.python311", ("", "trees=200 live=8 force=10"), "explicit-gc", ("gc.collect()", "force=0"), "gen2"),
];

fn report(name: &str) -> Value {
    only(runs([record(name)]))
}

fn first_advice(run: &Value) -> &str {
    run["findings"][0]["advice"].as_str().unwrap()
}

#[test]
fn each_fault_is_named_with_its_advice() {
    for fault in [GO, DOTNET, NODE, PYTHON].into_iter().flatten() {
        let run = report(fault.record);
        assert_eq!(run["findings"][0]["id"], fault.cause, "{}", fault.record);
        // Without timestamps, a few full collections may have been spread over days.
        assert_eq!(verdict(&run) == fault.cause, fault.record != "rescanned.python314");
        assert!(first_advice(&run).contains(fault.advice), "{}", first_advice(&run));
        assert_eq!(change(&run)[0].is_empty(), !fault.by_hand.is_empty(), "{}", fault.record);
    }
}

#[test]
fn a_leak_is_named_and_sent_to_the_runtimes_own_profiler() {
    for (name, tool) in
        [("go26", "pprof"), ("dotnet8", "dotnet-gcdump"), ("node20", "heap snapshots")]
    {
        let run = report(&format!("leak.{name}"));
        assert_eq!(verdict(&run), "growing-live-set", "{name}");
        assert!(first_advice(&run).contains(tool), "{}", first_advice(&run));
    }
}

#[test]
fn a_leak_that_reached_the_limit_explains_the_end() {
    for name in ["v8/node20-leak-oom.log", "dotnet/net10-hard-limit.nettrace"] {
        let run = only(runs([sample_path(name)]));
        assert_eq!(verdict(&run), "growing-live-set", "{name}");
        assert_eq!(finding(&run, "heap-exhausted").unwrap()["cause"], "growing-live-set");
    }
}

#[test]
fn buffers_are_not_mistaken_for_a_heap_at_its_limit() {
    for name in ["buffers.node20", "buffers.node26"] {
        let run = report(name);
        assert_eq!((verdict(&run), change(&run)[0].as_str()), ("large-object-churn", ""), "{name}");
    }
}

#[test]
fn blocking_gen_2_collections_are_moved_to_the_background() {
    let run = report("blocking.dotnet8");
    assert!(change(&run)[0].contains("DOTNET_gcConcurrent=1"), "{:#}", run["findings"]);
    assert_eq!(severity(&run, "blocking-full-gc"), Some("critical"));
}

#[test]
fn healthy_runs_are_no_problem() {
    let records =
        ["go26", "dotnet10", "node26", "python314"].map(|it| record(&format!("healthy.{it}")));
    let samples = [
        "go/go1.26-healthy.log",
        "go/go1.26-app-output.log",
        "dotnet/net10-attach-server.nettrace",
        "cpython/python3.11-healthy.log",
    ];
    for path in records.into_iter().chain(samples.map(sample_path)) {
        let run = only(runs([&path]));
        assert_eq!(run["findings"], serde_json::json!([]), "{}", path.display());
        let is_whole = run["damage"].as_array().unwrap().is_empty();
        assert_eq!(verdict(&run) == "no-problem", is_whole, "{}", path.display());
    }
}

#[test]
fn a_compiler_that_builds_up_its_data_does_not_leak() {
    for name in ["compile.go26", "csc.dotnet10", "tsc.node20", "tsc.node26"] {
        assert_ne!(severity(&report(name), "growing-live-set"), Some("warning"), "{name}");
    }
}

fn assert_cured(faults: &[Fault], toolchain: impl Fn(u32) -> Toolchain) {
    for fault in faults {
        let version = fault.record.rsplit(char::is_alphabetic).next().unwrap();
        let churn = Churn::new(toolchain(version.parse().unwrap()));
        let [options, _] = change(&report(fault.record));
        // The last of two settings wins.
        let [before, after] =
            [("", ""), (options.as_str(), fault.by_hand)].map(|(options, by_hand)| {
                churn.run(
                    &format!("{} {options}", fault.settings),
                    &format!("{} {by_hand}", fault.arguments),
                );
                churn.counter(fault.counter)
            });
        println!("{}: {before} to {after}", fault.record);
        assert!(before >= 3.0 && after <= before / 2.0, "{}: {before} to {after}", fault.record);
    }
}

#[test]
#[ignore = "needs Go"]
fn the_advice_for_go_cures() {
    assert_cured(GO, Toolchain::Go);
}

#[test]
#[ignore = "needs .NET"]
fn the_advice_for_dotnet_cures() {
    assert_cured(DOTNET, Toolchain::Dotnet);
}

#[test]
#[ignore = "needs Node.js"]
fn the_advice_for_node_cures() {
    assert_cured(NODE, Toolchain::Node);
}

#[test]
#[ignore = "needs Python"]
fn the_advice_for_python_cures() {
    assert_cured(PYTHON, Toolchain::Python);
}
