//! Advice fits the settings and the memory that a run is known to have.

use gcscope_analyze::{Finding, Options, analyze};
use gcscope_model::RunInfo;

use super::record;
use crate::support::only;

const MEBIBYTE: u64 = 1 << 20;

fn first_finding(name: &str, flags: &str, memory: Option<u64>) -> Finding {
    let mut trace = only(gcscope::open([record(name)]).load().traces);
    let info: &mut RunInfo = &mut trace.info;
    info.flags = flags.split_whitespace().map(str::to_owned).collect();
    info.memory_limit = memory.map(|memory| memory * MEBIBYTE);
    analyze(&trace, &Options::default()).unwrap().diagnosis.findings.remove(0)
}

fn options(name: &str, flags: &str, memory: Option<u64>) -> String {
    first_finding(name, flags, memory).options.join(" ")
}

#[test]
fn a_limit_is_never_raised_beyond_the_memory() {
    for (name, flags, memory) in [
        ("memory-limit.go21", "GOMEMLIMIT=44MiB", 50),
        ("heap-limit.node20", "--max_old_space_size=100", 128),
        ("hard-limit.dotnet10", "DOTNET_GCHeapHardLimit=4000000", 86),
    ] {
        let found = first_finding(name, flags, Some(memory));
        assert!(found.options.is_empty(), "{found:?}");
        assert!(found.advice.starts_with("Give the machine or container"), "{found:?}");
    }
    assert_eq!(options("memory-limit.go21", "GOMEMLIMIT=44MiB", Some(100)), "GOMEMLIMIT=80MiB");
    assert_eq!(options("heap-limit.node20", "", Some(256)), "--max-old-space-size=192");
    assert_eq!(options("hard-limit.dotnet10", "", Some(128)), "DOTNET_GCHeapHardLimit=0x6000000");
}

#[test]
fn gogc_starts_from_its_setting_and_takes_the_limit_along() {
    assert_eq!(options("low-gogc.go26", "GOGC=5", Some(24)), "GOGC=100");
    assert_eq!(
        options("low-gogc.go26", "GOGC=5 GOMEMLIMIT=20MiB", None),
        "GOGC=200 GOMEMLIMIT=32MiB"
    );
    assert_eq!(options("low-gogc.go26", "GOGC=5 GOMEMLIMIT=1GiB", None), "GOGC=200");
}

#[test]
fn a_young_budget_leaves_most_of_the_memory_alone() {
    assert_eq!(options("small-semi-space.node26", "", Some(128)), "--max-semi-space-size=8");
    assert_eq!(options("small-gen0.dotnet8", "", Some(64)), "DOTNET_GCgen0size=0x1000000");
}

#[test]
fn a_threshold_that_is_high_already_is_not_lowered() {
    let advice = |flags| first_finding("loading.python311", flags, None).advice;
    assert!(advice("gc.threshold0=50000").starts_with("Call gc.set_threshold(500000)"));
    assert!(advice("gc.threshold0=500000").starts_with("Call gc.freeze()"));
}

#[test]
fn server_gc_is_advised_only_with_cpus_to_use() {
    let advised = |cpus| {
        let mut trace = only(gcscope::open([record("survivors.dotnet8")]).load().traces);
        trace.info.cpus = Some(cpus);
        analyze(&trace, &Options::default()).unwrap().diagnosis.findings[0].options.join(" ")
    };
    assert_eq!([advised(2), advised(8)], ["", "DOTNET_gcServer=1"]);
}
