//! How V8's collector works, and the options of Node.js that tune it. Their sizes are mebibytes.

use gcscope_model::figures::bytes;
use gcscope_model::sizing::Sizer;
use gcscope_model::{Change, Detail, Remedy, RunInfo, Runtime, Terms, Trait};

use crate::common::settings::{MEBIBYTE, raise_limit, round_up, young_budget};

/// The young generation takes three times the semi-space.
pub(super) const SEMI_SPACES: u64 = 3;

#[derive(Debug)]
pub(crate) struct V8;

impl Runtime for V8 {
    fn name(&self) -> &'static str {
        "v8"
    }

    fn sizer(&self) -> Option<&'static dyn Sizer> {
        Some(&Self)
    }

    fn traits(&self, _run: &RunInfo) -> Vec<Trait> {
        use Trait::*;
        vec![
            GrowsOnDemand,
            YoungBudget,
            Pretenures,
            MarksInIncrements,
            MayBlockForOld,
            CountsExternalMemory,
        ]
    }

    fn terms(&self) -> Terms {
        Terms {
            young_collection: "scavenge",
            young_space: "semi-space",
            old_collection: "mark-compact",
            full_collection: "non-incremental mark-compact",
            final_mark: "mark-compact",
            ..Terms::USUAL
        }
    }

    fn advise(&self, remedy: Remedy, run: &RunInfo) -> Option<Change> {
        let change = Change::of(remedy);
        Some(match remedy {
            Remedy::LargerHeap(Some(size)) => larger_old_space(change, round_up(size), run),
            Remedy::LargerYoungBudget { now, factor } => larger_semi_space(change, now, factor, run)?,
            Remedy::PoolLargeObjects => change.worded(
                "Reuse large Buffers and ArrayBuffers, or stream their data in small pieces",
            ),
            Remedy::FindHeapContents => change.worded(
                "Take two heap snapshots some time apart, and compare them in Chrome's DevTools to \
                 see what piles up. With --heapsnapshot-signal=SIGUSR2, that signal writes one, \
                 which stops the program and may double its memory",
            ),
            Remedy::FindAllocations => change.worded(
                "Find what the program allocates most, with allocation sampling in Chrome's DevTools (node --inspect)",
            ),
            Remedy::FindRequests => change.worded("Remove the calls of gc(), and then --expose-gc"),
            Remedy::FindSlowMarking => change.worded(
                "Keep less in the heap, since these pauses grow with it. Move large caches to \
                 Buffers or to another process, and look for very large WeakMaps",
            ),
            Remedy::MoreMemory | Remedy::ByHand(_) => change,
            _ => return None,
        })
    }

    fn option_to_record(&self, detail: Detail, _run: &RunInfo) -> Option<&'static str> {
        match detail {
            Detail::HeapMax => Some("gcscope record"),
            Detail::Causes => Some("--trace-gc without --trace-gc-nvp"),
            _ => None,
        }
    }
}

/// The last value of an option, which may be spelled with underscores.
pub(super) fn size_of(name: &str, run: &RunInfo) -> Option<u64> {
    let mut options = run.flags.iter().rev().filter_map(|flag| flag.split_once('='));
    let (_, value) = options.find(|(option, _)| option.replace('_', "-") == name)?;
    value.parse::<u64>().ok()?.checked_mul(MEBIBYTE)
}

fn larger_old_space(change: Change, wanted: u64, run: &RunInfo) -> Change {
    let now = size_of("--max-old-space-size", run).or(run.heap_max);
    let option = |size| format!("--max-old-space-size={}", size / MEBIBYTE);
    let change = change.worded("Raise the heap's limit");
    let mut change = raise_limit(change, wanted, now, run, |all| all / 4, option);
    if now.is_none() {
        change.cost +=
            ". If the limit is higher than that already, leave it, and look for large Buffers";
    }
    change
}

/// V8 grows a semi-space only while much survives, so a higher maximum alone may change nothing.
fn larger_semi_space(change: Change, now: u64, factor: u32, run: &RunInfo) -> Option<Change> {
    let max = size_of("--max-semi-space-size", run);
    let size = young_budget(now, factor, 128 * MEBIBYTE, SEMI_SPACES, run)?;
    let is_at_max = match max {
        Some(max) => now >= max / 2 || max <= 2 * MEBIBYTE,
        // Start-up alone grows it beyond the first, and the second is the usual maximum.
        None => !(2 * MEBIBYTE..12 * MEBIBYTE).contains(&now),
    };
    let mut change =
        change.worded("Enlarge the semi-space, where new objects are allocated").costing(format!(
            "It takes up to {} more memory",
            bytes(size.saturating_sub(now) * SEMI_SPACES)
        ));
    if max < Some(size) {
        change = change.adding(format!("--max-semi-space-size={}", size / MEBIBYTE));
    }
    if !is_at_max && size_of("--min-semi-space-size", run) < Some(size) {
        change = change.adding(format!("--min-semi-space-size={}", size / MEBIBYTE));
        change.cost +=
            ". The minimum has to go on node's command line, since NODE_OPTIONS refuses it";
    }
    (!change.options.is_empty()).then_some(change)
}
