//! The heap around each cycle, and the bytes that flow through it in between.

use std::num::NonZeroU64;

use gcscope_model::{Cycle, HeapSample, Nanos, Outcome, Record, Scope, Space, SpaceUse};

use crate::common::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::common::run::Writer;

/// More than any reading has.
const MAX_SPACES: usize = 64;

/// Bytes in use, and the room for them.
type Sizes = (u64, u64);
/// A space that a later library adds is `None`.
type Spaces = Vec<(Option<Space>, Sizes)>;

#[derive(Debug)]
struct Snapshot {
    sizes: Sizes,
    spaces: Spaces,
    time: Nanos,
    /// The start of the pause that it was taken in.
    pause: Option<Nanos>,
}

/// What one cycle has said about the heap.
#[derive(Debug, Default)]
pub(crate) struct Readings {
    before: Option<Snapshot>,
    after: Option<Snapshot>,
    next_spaces: Spaces,
    promoted: Option<u64>,
}

impl Readings {
    pub(crate) fn add_space(&mut self, space: Option<Space>, sizes: Sizes) {
        if self.next_spaces.len() < MAX_SPACES {
            self.next_spaces.push((space, sizes));
        }
    }

    /// Takes a reading of the whole heap, which follows those of `count` spaces.
    pub(crate) fn add(
        &mut self,
        after: bool,
        sizes: Sizes,
        count: u64,
        (time, pause): (Nanos, Option<Nanos>),
    ) {
        let spaces = Some(std::mem::take(&mut self.next_spaces));
        let spaces = spaces.filter(|spaces| spaces.len() as u64 == count).unwrap_or_default();
        let slot = if after { &mut self.after } else { &mut self.before };
        *slot = Some(Snapshot { sizes, spaces, time, pause });
    }

    pub(crate) fn promote(&mut self, bytes: u64) {
        self.promoted = Some(self.promoted.unwrap_or(0).saturating_add(bytes));
    }
}

#[derive(Debug, Default)]
pub(crate) struct Meters {
    allocation: AllocationMeter,
    promotion: PromotionMeter,
    interruptions: u64,
}

impl Meters {
    pub(crate) fn interrupt(&mut self) {
        self.interruptions += 1;
    }

    pub(crate) fn write(&mut self, cycle: &Cycle, readings: Readings, out: &mut Writer<'_>) {
        let Some((before, after)) = readings.before.zip(readings.after) else {
            // It may have freed memory that growth would then hide.
            if cycle.outcome != Outcome::Aborted {
                self.interrupt();
            }
            return;
        };
        let (start, end) = (Some(before.time), Some(after.time));
        let mut sample = HeapSample::new(before.sizes.0, after.sizes.0, out.position);
        (sample.start, sample.end, sample.cycle) = (start, end, cycle.id);
        sample.committed = NonZeroU64::new(after.sizes.1);
        sample.follows_old_collection =
            cycle.outcome == Outcome::Completed && matches!(cycle.scope, Scope::Old | Scope::Whole);
        let use_of = |&(space, (used, capacity)): &(Option<Space>, Sizes)| {
            let (_, (earlier, _)) = before.spaces.iter().find(|(other, _)| *other == space)?;
            Some(SpaceUse::new(space?, *earlier, used, Some(capacity)))
        };
        let spaces: Vec<_> = after.spaces.iter().filter_map(use_of).collect();
        out.push(Record::Heap(sample, &spaces));

        let is_stopped = !cycle.concurrent || before.pause.is_some() && before.pause == after.pause;
        let reading = Reading {
            start,
            end,
            before: sample.before,
            after: sample.after,
            allocated_during: is_stopped.then_some(0),
            losses: self.interruptions,
        };
        self.allocation.measure(reading, out);
        let old = spaces.iter().find(|found| found.space == Space::Old);
        let growth = old.map(|old| old.after.saturating_sub(old.before));
        let promoted = readings.promoted.or(growth.filter(|_| cycle.scope == Scope::Young));
        self.promotion.measure(reading, promoted, out);
    }
}
