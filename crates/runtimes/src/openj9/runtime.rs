//! How OpenJ9's policies work, and its options for each remedy. Both follow its manual.

use gcscope_model::sizing::Sizer;
use gcscope_model::{Change, Remedy, RunInfo, Runtime, Trait};

use crate::common::jvm_options::{self, spell};
use crate::common::settings::{MEBIBYTE, is_set, round_down, round_up};

/// The JVM.
#[derive(Debug)]
pub(super) struct OpenJ9;

/// Any other runtime that uses its collectors, or a log that does not say whose it is.
#[derive(Debug)]
pub(super) struct Omr;

impl Runtime for Omr {
    fn name(&self) -> &'static str {
        "omr"
    }

    fn traits(&self, run: &RunInfo) -> Vec<Trait> {
        use Trait::*;
        match run.collector.name() {
            "gencon" => vec![FixedGenerations, Percolates, BoundedMarkStack],
            "optavgpause" => vec![BoundedMarkStack],
            "optthruput" => vec![RoutineFullPauses, BoundedMarkStack],
            "balanced" => vec![
                FlexibleGenerations,
                AvoidsFullPauses,
                MarksInIncrements,
                FreesAfterMarking,
                EvacuationCanFail,
                BoundedMarkStack,
            ],
            "metronome" => vec![AvoidsFullPauses, ShortPauses, MarksInIncrements, BoundedMarkStack],
            _ => Vec::new(),
        }
    }
}

impl Runtime for OpenJ9 {
    fn name(&self) -> &'static str {
        "openj9"
    }

    fn sizer(&self) -> Option<&'static dyn Sizer> {
        Some(&Self)
    }

    fn traits(&self, run: &RunInfo) -> Vec<Trait> {
        let mut traits = Omr.traits(run);
        traits.extend([Trait::SoftReferences, Trait::Safepoints]);
        traits.extend((run.collector.name() != "metronome").then_some(Trait::CriticalRegions));
        traits
    }

    fn advise(&self, remedy: Remedy, run: &RunInfo) -> Option<Change> {
        let (change, policy) = (Change::of(remedy), run.collector.name());
        let unless_set = |change: Change, name: &str, value: String| {
            (!is_set(name, run)).then(|| change.adding(format!("{name}{value}")))
        };
        match remedy {
            Remedy::LargerYoung { young, heap } => nursery(change, young, heap, run),
            Remedy::SmallerYoung(young) => nursery(change, young, None, run),
            // The headroom is a percentage, 2 by default. IBM's releases before OpenJ9 lack it.
            Remedy::EarlierCycles(_)
                if policy == "gencon" && run.runtime.as_deref() != Some("IBM J9") =>
            {
                unless_set(change, "-Xgc:concurrentKickoffTenuringHeadroom=", "10".to_owned())
            }
            Remedy::EarlierCycles(_) if matches!(policy, "gencon" | "optavgpause") => {
                unless_set(change, "-Xconcurrentslack", spell(round_up(run.heap_max? / 10)))
            }
            Remedy::EarlierCycles(_) => None,
            Remedy::MoreConcurrentThreads(threads) if policy != "balanced" => {
                Some(change.adding(format!("-Xconcurrentbackground{threads}")))
            }
            Remedy::FewerThreads(threads) | Remedy::MoreThreads(Some(threads)) => {
                Some(change.adding(format!("-Xgcthreads{threads}")))
            }
            Remedy::IgnoreRequests => unless_set(
                change.worded("Remove the calls of System.gc(), or have the JVM ignore them"),
                "-Xdisableexplicitgc",
                String::new(),
            ),
            Remedy::LargerMarkStack => {
                Some(change.worded("Give the collector more work packets, with -Xgcworkpackets"))
            }
            Remedy::ExpireSoftReferences(_) => {
                unless_set(change, "-Xsoftrefthreshold", "4".to_owned())
            }
            _ => jvm_options::advise(remedy, run),
        }
    }
}

/// The JVM does not start with `-Xmn` beside `-Xmns` or `-Xmnx`, or with a nursery as large as `-Xms`.
fn nursery(change: Change, size: u64, heap: Option<u64>, run: &RunInfo) -> Option<Change> {
    let size = round_down(size.max(MEBIBYTE));
    let change = match heap {
        Some(heap) => jvm_options::with_heap(change, round_up(heap), run),
        None => change,
    };
    if heap.is_some() && change.options.is_empty() || run.collector.name() != "gencon" {
        return None;
    }
    // The sizes that -Xmo and its kin give the old generation would no longer add up.
    let rivals = ["-Xmns", "-Xmnx", "-Xmo"].into_iter().filter(|name| is_set(name, run));
    let (initial, max) = (run.heap_initial.unwrap_or(0), heap.or(run.heap_max)?);
    Some(jvm_options::with_young(change.removing(rivals), size, initial, max))
}
