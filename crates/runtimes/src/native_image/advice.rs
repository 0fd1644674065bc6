//! How a native image's serial collector works, and the options that it takes at run time.

use gcscope_model::sizing::Sizer;
use gcscope_model::{Change, Remedy, RunInfo, Runtime, Terms, Trait};

use crate::common::jvm_options::{self, spell};
use crate::common::settings::{GIBIBYTE, is_set, young_budget};

#[derive(Debug)]
pub(crate) struct NativeImage;

impl Runtime for NativeImage {
    fn name(&self) -> &'static str {
        "native-image"
    }

    fn sizer(&self) -> Option<&'static dyn Sizer> {
        Some(&Self)
    }

    fn traits(&self, _run: &RunInfo) -> Vec<Trait> {
        use Trait::*;
        vec![GrowsOnDemand, YoungBudget, RoutineFullPauses, SingleThreaded, SoftReferences]
    }

    fn terms(&self) -> Terms {
        Terms {
            young_collection: "incremental collection",
            old_collection: "full collection",
            ..Terms::USUAL
        }
    }

    fn advise(&self, remedy: Remedy, run: &RunInfo) -> Option<Change> {
        let change = Change::of(remedy);
        Some(match remedy {
            Remedy::LargerHeap(_) => jvm_options::advise(remedy, run)?,
            // Survivors are copied, so they need as much room again.
            Remedy::LargerYoungBudget { now, factor } => change
                .adding(format!("-Xmn{}", spell(young_budget(now, factor, GIBIBYTE, 2, run)?)))
                .costing("It takes more memory, and each pause may be longer"),
            Remedy::IgnoreRequests if !is_set("-XX:+DisableExplicitGC", run) => change
                .worded("Remove the calls of System.gc(), or have the image ignore them")
                .adding("-XX:+DisableExplicitGC"),
            Remedy::ShorterPauseCollector => {
                change.worded("Build the image with --gc=G1, which needs Oracle GraalVM on Linux")
            }
            Remedy::FindHeapContents => change.worded(
                "Take two heap dumps some time apart, and compare them to see what piles up. An \
                 image that was built with --enable-monitoring=heapdump writes one on SIGUSR1",
            ),
            Remedy::FindAllocations | Remedy::FindRequests | Remedy::ByHand(_) => change,
            _ => return None,
        })
    }
}
