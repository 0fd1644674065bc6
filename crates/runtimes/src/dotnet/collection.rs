//! One collection, from the event that begins it to its records.

use std::num::NonZeroU64;

use gcscope_model::{
    Cause, CauseKind, Cycle, Extent, GcId, HeapSample, Nanos, Outcome, Position, Record, Scope,
    Space, SpaceUse,
};

use super::events::{GENERATIONS, Sizes};
use crate::common::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::common::run::Writer;

const OLDEST: u32 = 2;

#[derive(Default)]
pub(super) struct Meters {
    allocation: AllocationMeter,
    promotion: PromotionMeter,
}

pub(super) struct Collection {
    pub(super) id: GcId,
    pub(super) generation: u32,
    reason: u32,
    /// It was meant to be, when it began.
    pub(super) is_background: bool,
    /// When its first pause began.
    pub(super) start: Option<Nanos>,
    pub(super) end: Option<Nanos>,
    /// Summed over the heaps that have reported so far, and how many those are.
    sizes: Sizes,
    heaps: u32,
    /// Zero if unknown.
    pub(super) committed: u64,
    position: Position,
    /// How much damage had been seen when it began.
    damage_seen: u64,
}

impl Collection {
    pub(super) fn new(
        number: u32,
        generation: u32,
        reason: u32,
        is_background: bool,
        out: &Writer<'_>,
    ) -> Self {
        Self {
            id: GcId(number),
            generation,
            reason,
            is_background,
            start: None,
            end: None,
            sizes: Sizes::default(),
            heaps: 0,
            committed: 0,
            position: out.position,
            damage_seen: out.run.damage_seen,
        }
    }

    pub(super) fn scope(&self) -> Scope {
        if self.generation < OLDEST { Scope::Young } else { Scope::Whole }
    }

    pub(super) fn label(&self) -> &'static str {
        match self.generation {
            0 => "Gen 0",
            1 => "Gen 1",
            _ => "Gen 2",
        }
    }

    pub(super) fn cause(&self, out: &mut Writer<'_>) -> Option<Cause> {
        let (kind, words) = match self.reason {
            0 => (CauseKind::Allocation, "small object allocation"),
            1 => (CauseKind::Explicit, "induced"),
            2 | 9 => (CauseKind::LowMemory, "low memory"),
            4 => (CauseKind::LargeAllocation, "large object allocation"),
            5 => (CauseKind::Allocation, "out of space for small objects"),
            6 => (CauseKind::Allocation, "out of space for large objects"),
            7 => (CauseKind::Explicit, "induced, not blocking"),
            10 => (CauseKind::Explicit, "induced, compacting"),
            11 | 13 => (CauseKind::LowMemory, "low memory in the host"),
            12 => (CauseKind::LowMemory, "high memory load"),
            14..=16 => (CauseKind::Heuristic, "background tuning"),
            17 => (CauseKind::Explicit, "induced, aggressive"),
            _ => return None,
        };
        let mut cause = Cause::new(kind, out.intern(words.as_bytes()));
        cause.last_resort = matches!(self.reason, 5 | 6) && self.generation >= OLDEST;
        Some(cause)
    }

    pub(super) fn has_sizes(&self) -> bool {
        self.heaps > 0
    }

    pub(super) fn add_heap(&mut self, heap: &Sizes) {
        let Sizes { before, after } = &mut self.sizes;
        for (sum, part) in before.iter_mut().chain(after).zip(heap.before.iter().chain(&heap.after))
        {
            // Still absurd, and the generations can be added.
            *sum = sum.saturating_add(*part).min(u64::MAX / GENERATIONS as u64);
        }
        self.heaps = self.heaps.saturating_add(1);
    }

    pub(super) fn end_in_pause(self, pause: Extent, meters: &mut Meters, out: &mut Writer<'_>) {
        let mut cycle = self.cycle(self.label(), out);
        (cycle.start, cycle.end) = (pause.start, pause.end());
        self.record(cycle, meters, out);
    }

    /// Without an end, it is still running at the writer's time.
    pub(super) fn end_in_background(mut self, meters: &mut Meters, out: &mut Writer<'_>) {
        let mut cycle = self.cycle("Background GC", out);
        (cycle.concurrent, cycle.start, cycle.end) = (true, self.start, self.end.or(out.time));
        if self.end.is_none() {
            cycle.outcome = Outcome::Unfinished;
        }
        // The runtime says what is committed only as it begins, and the heap can grow after that.
        if self.committed > 0 {
            let Sizes { before, after } = self.sizes;
            self.committed = self.committed.max(before.iter().sum()).max(after.iter().sum());
        }
        self.record(cycle, meters, out);
    }

    fn cycle(&self, label: &str, out: &mut Writer<'_>) -> Cycle {
        let label = out.intern(label.as_bytes());
        let mut cycle = Cycle::new(Some(self.id), self.scope(), label, self.position);
        cycle.cause = self.cause(out);
        cycle
    }

    fn record(&self, cycle: Cycle, meters: &mut Meters, out: &mut Writer<'_>) {
        out.push(Record::Cycle(cycle));
        let (Sizes { before, after }, losses) = (self.sizes, out.run.damage_seen);
        // A lost event may have been one heap's share.
        if !self.has_sizes() || self.end.is_none() || losses != self.damage_seen {
            *meters = Meters::default();
            return;
        }
        let mut sample = HeapSample::new(before.iter().sum(), after.iter().sum(), self.position);
        (sample.start, sample.end, sample.cycle) = (cycle.start, cycle.end, cycle.id);
        sample.committed = NonZeroU64::new(self.committed);
        sample.follows_old_collection = self.generation >= OLDEST;
        let space = |space, index: usize| SpaceUse::new(space, before[index], after[index], None);
        let young = SpaceUse::new(Space::Young, before[0] + before[1], after[0] + after[1], None);
        let old = space(Space::Old, 2);
        let spaces = [young, old, space(Space::LargeObjects, 3), space(Space::Pinned, 4)];
        out.push(Record::Heap(sample, &spaces));

        // Only generation 0 and the last two grow between collections.
        let allocated = |sizes: [u64; GENERATIONS]| sizes[0] + sizes[3] + sizes[4];
        let reading = Reading {
            start: cycle.start,
            end: cycle.end,
            before: allocated(before),
            after: allocated(after),
            allocated_during: (!cycle.concurrent).then_some(0),
            losses,
        };
        meters.allocation.measure(reading, out);
        if !cycle.concurrent {
            let promoted = (self.generation < OLDEST).then(|| old.after.saturating_sub(old.before));
            meters.promotion.measure(reading, promoted, out);
        }
    }
}
