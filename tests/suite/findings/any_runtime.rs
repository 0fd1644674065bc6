//! The diagnoses know no runtime: one that exists only here gets a verdict and its own advice.

use gcscope_analyze::{Check, Options, analyze};
use gcscope_model::{Change, Collector, CpuUse, Remedy, RunInfo, Runtime, Trait};

use super::logs::{FULL, log_of};
use crate::support::{decode, only};

#[derive(Debug)]
struct Toy;

impl Runtime for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn traits(&self, _run: &RunInfo) -> Vec<Trait> {
        vec![Trait::RoutineFullPauses]
    }

    fn advise(&self, remedy: Remedy, _run: &RunInfo) -> Option<Change> {
        let Remedy::LargerHeap(Some(bytes)) = remedy else { return None };
        Some(Change::of(remedy).adding(format!("TOY_HEAP_MIB={}", bytes >> 20)))
    }
}

#[test]
fn a_runtime_brings_its_traits_and_its_options() {
    let log = log_of(|log| (0..30).for_each(|_| log.pause(20.0, FULL, (990, 850), 4000)));
    let mut trace = only(decode(log.text));
    (trace.info.vm, trace.info.collector) = (&Toy, Collector::Named("toy".to_owned()));
    let diagnosis = analyze(&trace, &Options::default()).unwrap().diagnosis;
    assert_eq!(diagnosis.verdict.cause, Some(Check::CrowdedHeap));
    assert_eq!(diagnosis.findings[0].options, ["TOY_HEAP_MIB=2125"]);
    assert!(diagnosis.not_applicable.contains(&Check::FallbackFullGc));
    assert!(diagnosis.findings.iter().all(|finding| !finding.advice.contains("-X")));
}

#[test]
fn a_concurrent_jvm_collector_is_judged_by_its_cpu_time_too() {
    let diagnose = |gc_share: f64, busy_share: f64| {
        let mut trace =
            only(gcscope::open([super::planted_path("none.jdk17-zgc.log")]).load().traces);
        let (span, cpus) = (trace.info.span.unwrap(), trace.info.cpus.unwrap());
        let time = |share: f64| Some((share * f64::from(cpus) * span.length() as f64) as i64);
        let mut used = CpuUse::new(span);
        (used.gc, used.process) = (time(gc_share), time(busy_share));
        trace.cpu.push(used);
        analyze(&trace, &Options::default()).unwrap().diagnosis
    };
    let found = diagnose(0.3, 0.7);
    assert_eq!(found.verdict.cause, Some(Check::CollectorCpu));
    assert!(found.findings[0].options[0].starts_with("-Xm"), "{:?}", found.findings);
    // A little of the machine, or a little of a busy process.
    for (gc_share, busy_share) in [(0.04, 0.08), (0.22, 1.0)] {
        assert!(diagnose(gc_share, busy_share).passed.contains(&Check::CollectorCpu));
    }
}
