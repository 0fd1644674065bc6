//! Heap samples, allocation and promotion, from the sizes that either kind of log gives for a pause.

use std::num::NonZeroU64;

use gcscope_model::{HeapSample, Pause, PauseKind, Record, Scope, SpaceUse};

use crate::common::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::common::run::Writer;

#[derive(Debug, Default)]
pub(super) struct HeapTracker {
    pub(super) allocation: AllocationMeter,
    pub(super) promotion: PromotionMeter,
    /// A concurrent cycle has dealt with the old generation, and no collection has followed.
    pub(super) old_collected: bool,
    /// CMS may be freeing old objects, so growth of the whole heap understates allocation.
    pub(super) sweeping: bool,
    /// Use of the old generation after the last pause, if allocation was measured by generation.
    last_old: Option<u64>,
}

/// What a log says about the heap around one pause.
pub(super) struct PauseHeap<'a> {
    pub(super) before: u64,
    pub(super) after: u64,
    pub(super) capacity: Option<u64>,
    pub(super) spaces: &'a [SpaceUse],
    /// The young and the old one, if allocation is to be measured in each.
    pub(super) generations: Option<[SpaceUse; 2]>,
    /// `None` for a pause that is only a step of a concurrent cycle.
    pub(super) scope: Option<Scope>,
    pub(super) promoted: Option<u64>,
    /// As in [`Reading`].
    pub(super) losses: u64,
}

impl HeapTracker {
    #[inline]
    pub(super) fn record(&mut self, pause: &Pause, heap: PauseHeap<'_>, out: &mut Writer<'_>) {
        let PauseHeap { before, after, losses, .. } = heap;
        let (start, end) = (pause.extent.start, pause.extent.end());
        let mut sample = HeapSample::new(before, after, pause.position);
        (sample.start, sample.end, sample.cycle) = (start, end, pause.cycle);
        sample.committed = heap.capacity.and_then(NonZeroU64::new);
        sample.follows_old_collection = heap
            .scope
            .is_some_and(|scope| std::mem::take(&mut self.old_collected) || scope == Scope::Whole);
        self.old_collected |= pause.kind == PauseKind::Cleanup;
        out.push(Record::Heap(sample, heap.spaces));

        let reading = Reading { start, end, before, after, allocated_during: Some(0), losses };
        // A step of a cycle moves nothing, so one that gives no generations can be passed over.
        if heap.scope.is_some() || heap.generations.is_some() || self.last_old.is_none() {
            self.measure_allocation(reading, heap.generations, out);
        }
        if heap.scope.is_some() {
            self.promotion.measure(reading, heap.promoted, out);
        }
    }

    /// Notes that CMS began or ended a sweep.
    pub(super) fn set_sweeping(&mut self, sweeping: bool) {
        self.sweeping = sweeping;
        self.old_collected |= !sweeping;
        if self.last_old.is_none() {
            self.allocation.interrupt();
        }
    }

    /// Where it can, takes each generation's growth apart, so that a sweep of the old one does
    /// not cancel out allocation in the young.
    fn measure_allocation(
        &mut self,
        whole: Reading,
        generations: Option<[SpaceUse; 2]>,
        out: &mut Writer<'_>,
    ) {
        let last_old = std::mem::replace(&mut self.last_old, generations.map(|[_, old]| old.after));
        if self.sweeping && generations.is_none() || last_old.is_some() != generations.is_some() {
            self.allocation.interrupt();
        }
        let reading = generations.map_or(whole, |[young, old]| {
            let into_old = last_old.map_or(0, |last| old.before.saturating_sub(last));
            Reading { before: young.before + into_old, after: young.after, ..whole }
        });
        self.allocation.measure(reading, out);
    }
}
