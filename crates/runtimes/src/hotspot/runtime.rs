//! How HotSpot's collectors work, as far as the diagnoses need to know.

use gcscope_model::sizing::Sizer;
use gcscope_model::{Change, Collector, Detail, Remedy, RunInfo, Runtime, Trait};

use super::advice::Jvm;
use crate::common::settings::is_set;

#[derive(Debug)]
pub(crate) struct HotSpot;

impl Runtime for HotSpot {
    fn name(&self) -> &'static str {
        "hotspot"
    }

    fn sizer(&self) -> Option<&'static dyn Sizer> {
        Some(&Self)
    }

    fn traits(&self, run: &RunInfo) -> Vec<Trait> {
        use Trait::*;
        const SHENANDOAH: &[Trait] =
            &[AvoidsFullPauses, ShortPauses, MostlyConcurrent, PacesAndDegenerates];
        let of_collector: &[Trait] = match run.collector {
            Collector::Serial => &[FixedGenerations, RoutineFullPauses, SingleThreaded],
            Collector::Parallel => &[FixedGenerations, RoutineFullPauses],
            Collector::Cms => &[FixedGenerations, AvoidsFullPauses, FreesAfterMarking, LeavesHoles],
            Collector::G1 => &[
                FlexibleGenerations,
                AvoidsFullPauses,
                FreesAfterMarking,
                EvacuationCanFail,
                BoundedMarkStack,
                HumongousObjects,
            ],
            Collector::Zgc | Collector::ZgcGenerational => {
                &[ShortPauses, MostlyConcurrent, StallsThreads]
            }
            Collector::Shenandoah | Collector::ShenandoahGenerational => SHENANDOAH,
            _ => &[],
        };
        let has = |wanted| of_collector.contains(&wanted);
        let has_cycles = has(AvoidsFullPauses) || has(MostlyConcurrent);
        let generational = [Collector::ZgcGenerational, Collector::ShenandoahGenerational];
        let by_circumstance = [
            (CyclesAtFullSpeed, has_cycles && !is_set("-XX:+CMSIncrementalMode", run)),
            (ConcurrentYoung, generational.contains(&run.collector)),
            (PinnedYoung, has(FlexibleGenerations) && Jvm::new(run).young_options().count() > 0),
            (CriticalRegions, !has(MostlyConcurrent)),
            (CodeCache, *run.releases.end() >= 20),
        ];
        let held = by_circumstance.into_iter().filter_map(|(it, holds)| holds.then_some(it));
        let always = [ClassMetadata, SoftReferences, Safepoints];
        of_collector.iter().copied().chain(held).chain(always).collect()
    }

    fn advise(&self, remedy: Remedy, run: &RunInfo) -> Option<Change> {
        Jvm::new(run).advise(remedy)
    }

    fn option_to_record(&self, detail: Detail, run: &RunInfo) -> Option<&'static str> {
        let is_unified = *run.releases.end() >= 9;
        Some(match (detail, is_unified) {
            (Detail::Causes, true) => return None,
            (Detail::Causes, false) => "-XX:+PrintGCCause",
            (Detail::CycleLengths, true) => "-Xlog:gc*",
            (Detail::CycleLengths, false) => "-XX:+PrintGCDetails",
            (Detail::HeapMax, true) => "-Xlog:gc*, from the JVM's start",
            (Detail::HeapMax, false) => "-Xloggc:FILE",
            (Detail::ReferenceTimes, true) => "-Xlog:gc+phases=debug",
            (Detail::ReferenceTimes, false) => "-XX:+PrintGCDetails -XX:+PrintReferenceGC",
        })
    }
}
