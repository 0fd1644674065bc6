//! How CPython's collector works, and the calls that tune it. No option or variable does.

use gcscope_model::{Change, Remedy, RunInfo, Runtime, Terms, Trait};

use crate::common::settings::{is_set, number};

/// The default is 700, or 2,000 from Python 3.13.
const THRESHOLD: u64 = 50_000;
/// Beyond this, each young collection is a long pause of its own.
const MAX_THRESHOLD: u64 = 1_000_000;

#[derive(Debug)]
pub(crate) struct CPython;

impl Runtime for CPython {
    fn name(&self) -> &'static str {
        "cpython"
    }

    fn traits(&self, _run: &RunInfo) -> Vec<Trait> {
        vec![Trait::CountsObjects, Trait::RoutineFullPauses, Trait::SingleThreaded]
    }

    fn terms(&self) -> Terms {
        const OLDEST: &str = "generation 2 collection";
        Terms { old_collection: OLDEST, full_collection: OLDEST, ..Terms::USUAL }
    }

    fn advise(&self, remedy: Remedy, run: &RunInfo) -> Option<Change> {
        let change = Change::of(remedy);
        Some(match remedy {
            Remedy::HigherObjectThreshold => {
                let now = number("gc.threshold0=", run).unwrap_or(0);
                let wanted = Some(now.saturating_mul(10).max(THRESHOLD)).filter(|&it| it <= MAX_THRESHOLD)?;
                change.worded(format!("Call gc.set_threshold({wanted}) as the program starts"))
            }
            Remedy::FreezeStartUpObjects if !is_set("gc.freeze", run) => change
                .worded("Call gc.freeze() once the program has loaded its modules and data")
                .costing("Cycles among the objects that exist by then are never freed"),
            Remedy::FindAllocations => change.worded(
                "Make fewer reference cycles, so that objects are freed without the collector. \
                 gc.set_debug(gc.DEBUG_SAVEALL) puts those in cycles in gc.garbage, where you can see what they are",
            ),
            Remedy::FindRequests => change.worded("Remove the calls of gc.collect(), which a library may make too. If the program \
                 has called gc.disable(), make them rarer instead"),
            Remedy::MoreMemory | Remedy::ByHand(_) => change,
            _ => return None,
        })
    }
}
