//! The diagnoses know no runtime: one that exists only here gets a verdict and its own advice.

use gcscope_analyze::{Check, Options, analyze};
use gcscope_model::{Change, Collector, Remedy, RunInfo, Runtime, Trait};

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
