//! Heap samples, allocation and promotion, from the sizes on pause lines.

use std::num::NonZeroU64;

use gcscope_model::{HeapSample, Pause, PauseKind, Record, Scope, Signal, Space, SpaceUse};

use super::facts::{Facts, Family};
use super::spaces::SpaceList;
use super::timed::Transition;
use crate::common::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::common::run::Writer;

/// Summary lines give whole mebibytes.
const SUMMARY_ROUNDING: u64 = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct HeapTracker {
    pub(super) allocation: AllocationMeter,
    pub(super) promotion: PromotionMeter,
    /// A concurrent cycle has dealt with the old generation, and no young collection has followed.
    pub(super) old_collected: bool,
    /// CMS is freeing old objects, so growth of the whole heap understates allocation.
    pub(super) sweeping: bool,
    /// CMS's allocation is measured in the young generation, which its sweeping leaves alone.
    young_only: bool,
}

/// What a pause's lines say about the heap.
pub(super) struct PauseHeap<'a> {
    pub(super) total: Transition,
    pub(super) spaces: &'a mut SpaceList,
    /// `None` for a pause that is only a step of a concurrent cycle.
    pub(super) scope: Option<Scope>,
    pub(super) losses: u64,
}

impl HeapTracker {
    pub(super) fn record(
        &mut self,
        pause: &Pause,
        heap: PauseHeap<'_>,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        if out.run.info.region_size.is_none() && pause.kind == PauseKind::Young {
            out.run.info.region_size = heap.spaces.infer_region_size(heap.total);
        }
        let spaces = heap.spaces.resolve(out.run.info.region_size);
        let find = |space| spaces.iter().find(|found| found.space == space);
        let (young, old) = (find(Space::Young), find(Space::Old));
        let (before, after) = refine(heap.total, young.zip(old));

        let mut sample = HeapSample::new(before, after, pause.position);
        (sample.start, sample.end, sample.cycle) =
            (pause.extent.start, pause.extent.end(), pause.cycle);
        sample.committed = heap.total.capacity.and_then(NonZeroU64::new);
        if let Some(scope) = heap.scope {
            sample.follows_old_collection =
                std::mem::take(&mut self.old_collected) || scope == Scope::Whole;
        }
        self.old_collected |= pause.kind == PauseKind::Cleanup;
        out.push(Record::Heap(sample, spaces));
        facts.seen.insert(Signal::Heap);

        let HeapSample { start, end, .. } = sample;
        let reading =
            Reading { start, end, before, after, allocated_during: Some(0), losses: heap.losses };
        self.measure_allocation(reading, young.filter(|_| facts.is(Family::Cms)), out);
        if let Some(scope) = heap.scope {
            // A promotion failure leaves the old generation as it was or smaller.
            let promoted = old
                .filter(|_| scope == Scope::Young)
                .map(|old| old.after.saturating_sub(old.before));
            self.promotion.measure(reading, promoted, out);
        }
        if old.is_some() {
            facts.seen.insert(Signal::Spaces);
        }
    }

    /// Notes that CMS began or ended a sweep.
    pub(super) fn set_sweeping(&mut self, sweeping: bool) {
        self.sweeping = sweeping;
        self.old_collected |= !sweeping;
        if !self.young_only {
            self.allocation.interrupt();
        }
    }

    fn measure_allocation(
        &mut self,
        whole: Reading,
        cms_young: Option<&SpaceUse>,
        out: &mut Writer<'_>,
    ) {
        match cms_young {
            Some(young) => {
                if !std::mem::replace(&mut self.young_only, true) {
                    self.allocation.interrupt();
                }
                self.allocation
                    .measure(Reading { before: young.before, after: young.after, ..whole }, out);
            }
            None if self.young_only || self.sweeping => {}
            None => self.allocation.measure(whole, out),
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
