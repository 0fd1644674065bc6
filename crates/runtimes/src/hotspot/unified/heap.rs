//! What the sizes on a pause's lines say about the heap.

use gcscope_model::{Pause, PauseKind, Scope, Signal, Space, SpaceUse};

use super::facts::{Facts, Family};
use super::spaces::SpaceList;
use super::timed::Transition;
use crate::common::run::Writer;
use crate::hotspot::heap::{HeapTracker, PauseHeap};

/// Summary lines give whole mebibytes.
const SUMMARY_ROUNDING: u64 = 1 << 20;

/// The sizes on a pause's lines.
pub(super) struct PauseSizes<'a> {
    pub(super) total: Transition,
    pub(super) spaces: &'a mut SpaceList,
    /// `None` for a pause that is only a step of a concurrent cycle.
    pub(super) scope: Option<Scope>,
    pub(super) losses: u64,
}

impl PauseSizes<'_> {
    pub(super) fn record(
        self,
        pause: &Pause,
        tracker: &mut HeapTracker,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        let Self { total, spaces, scope, losses } = self;
        if out.run.info.region_size.is_none() && pause.kind == PauseKind::Young {
            out.run.info.region_size = spaces.infer_region_size(total);
        }
        let spaces = spaces.resolve(out.run.info.region_size);
        let find = |space| spaces.iter().find(|found| found.space == space);
        let (young, old) = (find(Space::Young), find(Space::Old));
        let (before, after) = refine(total, young.zip(old));
        let generations =
            young.zip(old).filter(|_| facts.is(Family::Cms)).map(|(young, old)| [*young, *old]);
        // A promotion failure leaves the old generation as it was or smaller.
        let promoted = old
            .filter(|_| scope == Some(Scope::Young))
            .map(|old| old.after.saturating_sub(old.before));
        let capacity = total.capacity;
        tracker.record(
            pause,
            PauseHeap { before, after, capacity, spaces, generations, scope, promoted, losses },
            out,
        );
        facts.seen.insert(Signal::Heap);
        if old.is_some() {
            facts.seen.insert(Signal::Spaces);
        }
    }
}

/// The heap's use to the kilobyte, where the generations add up to the summary's figures.
fn refine(total: Transition, generations: Option<(&SpaceUse, &SpaceUse)>) -> (u64, u64) {
    let closer = |rounded: u64, sum: u64| {
        if sum.abs_diff(rounded) <= SUMMARY_ROUNDING { sum } else { rounded }
    };
    match generations {
        Some((young, old)) => (
            closer(total.before, young.before + old.before),
            closer(total.after, young.after + old.after),
        ),
        None => (total.before, total.after),
    }
}
