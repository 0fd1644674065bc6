//! How much heap HotSpot's collectors need.

use gcscope_model::Collector::{self, G1, Parallel, Serial};
use gcscope_model::sizing::{Needs, Pace, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::Jvm;
use super::runtime::HotSpot;
use crate::common::jvm_sizing::{self, NEEDS};
use crate::common::settings::{GIBIBYTE, MEBIBYTE};

impl Sizer for HotSpot {
    fn needs(&self, run: &RunInfo) -> Needs {
        // From 32 GiB, references take twice the room.
        let is_compressed = run.heap_max.is_none_or(|now| now < 32 * GIBIBYTE);
        let tried = |headroom, pace| Needs { headroom, slack: 8 * MEBIBYTE, pace, ..NEEDS };
        let needs = match run.collector {
            G1 => tried(1.5, Some(Pace::FreeRoom)),
            // All live data has to fit in the old generation, which is two thirds of the heap.
            Parallel | Serial => tried(1.75, Some(Pace::ThirdOfHeap)),
            Collector::Zgc | Collector::ZgcGenerational => {
                return Needs { headroom: 3.0, slack: 64 * MEBIBYTE, ..NEEDS };
            }
            Collector::Shenandoah | Collector::ShenandoahGenerational => {
                Needs { headroom: 3.0, ..NEEDS }
            }
            _ => NEEDS,
        };
        Needs { max_useful: is_compressed.then_some(31 * GIBIBYTE), ..needs }
    }

    /// A young generation of fixed size could leave the old one no room at all.
    fn limit(&self, size: u64, run: &RunInfo) -> Change {
        jvm_sizing::limit(size, run).removing(Jvm::new(run).possible_young_options())
    }
}
