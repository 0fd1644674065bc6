//! Turns one collection of an isolate into records.

use std::num::NonZeroU64;

use gcscope_model::{
    Cause, Clock, Collector, Coverage, Cycle, DamageKind, Extent, Format, GcId, HeapSample,
    Interval, Nanos, Pause, PauseKind, Phase, Record, RunInfo, Scope, Signal, Space, SpaceUse,
    Stall, StallKind,
};

use super::pairs::{Details, PHASES};
use super::syntax::{Marking, Row};
use super::words::LAST_RESORT;
use crate::common::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::common::heaps::{HeapState, cover};
use crate::common::run::Writer;

#[derive(Default)]
pub(super) struct Isolate {
    collections: u32,
    allocation: AllocationMeter,
    promotion: PromotionMeter,
    /// The stamp of its last collection.
    pub(super) time: Nanos,
}

impl HeapState for Isolate {
    const FORMAT: Format = Format { tags_heaps: true, ..Format::log("v8-trace-gc") };

    fn describe(info: &mut RunInfo) {
        (info.runtime, info.collector) = (Some("V8".into()), Collector::Named("v8".into()));
        (info.vm, info.clock) = (&super::advice::V8, Some(Clock::Uptime));
        cover(info, &[Signal::Timestamps, Signal::Pauses, Signal::Heap]);
        cover(info, &[Signal::Concurrent, Signal::Stalls]);
        for signal in [Signal::Phases, Signal::Spaces] {
            info.coverage.set(signal, Coverage::Absent("--trace-gc-nvp"));
        }
    }
}

impl Isolate {
    #[inline]
    pub(super) fn collection(&mut self, row: &Row, out: &mut Writer<'_>) {
        (self.collections, self.time) = (self.collections.wrapping_add(1), row.prefix.time);
        let (kind, scope) = match (row.collection.is_major, row.marking) {
            (false, _) => (PauseKind::Young, Scope::Young),
            (true, Some(_)) => (PauseKind::FinalMark, Scope::Whole),
            (true, None) => (PauseKind::Full, Scope::Whole),
        };
        let extent = Extent::ending_at(Some(self.time), row.pause);
        let label = out.intern(row.collection.label.as_bytes());
        let mut pause = Pause::new(extent, kind, label, out.position);
        pause.cycle = Some(GcId(self.collections));
        pause.cause = row.reason.map(|&(words, kind)| {
            let mut cause = Cause::new(kind, out.intern(words.as_bytes()));
            cause.last_resort = words == LAST_RESORT;
            cause
        });
        out.observe_pause(Interval::new(self.time - row.pause, self.time));
        let phases = row.details.as_ref().map(|details| detailed(row, details, out));
        out.push(Record::Pause(pause, phases.as_deref().unwrap_or_default()));
        match row.marking {
            Some(marking) => marked_cycle(&pause, scope, marking, out),
            None => out.cycle_of(&pause, scope),
        }
        match row.used {
            Some(used) => self.heap(row, used, &pause, out),
            None => out.damage(DamageKind::UnreadableRecord, 1),
        }
    }

    #[inline]
    fn heap(
        &mut self,
        row: &Row,
        (before, after): (u64, u64),
        pause: &Pause,
        out: &mut Writer<'_>,
    ) {
        let (start, end, losses) = (pause.extent.start, Some(self.time), out.run.damage_seen);
        let mut sample = HeapSample::new(before, after, out.position);
        (sample.start, sample.end, sample.cycle) = (start, end, pause.cycle);
        sample.committed = NonZeroU64::new(row.committed);
        sample.follows_old_collection = row.collection.is_major;
        let details = row.details.as_deref();
        let spaces =
            details.filter(|_| !row.collection.is_major).and_then(|it| spaces(&sample, it));
        out.push(Record::Heap(sample, spaces.as_ref().map_or(&[], |spaces| spaces)));
        // Stamps are rounded, so a pause can seem to begin before the last one ended.
        let reading = Reading { start: end, end, before, after, allocated_during: Some(0), losses };
        self.allocation.measure(reading, out);
        if let Some(details) = details {
            self.promotion.measure(reading, details.promoted, out);
        }
    }
}

/// Notes what a line of `--trace-gc-nvp` shows of the run, and returns the phases of its pause.
fn detailed(row: &Row, details: &Details, out: &mut Writer<'_>) -> Vec<Phase> {
    let info = &mut out.run.info;
    cover(info, &[Signal::Phases, Signal::Spaces]);
    info.causes_omitted = (!details.has_reason).then_some("--trace-gc without --trace-gc-nvp");
    // All that is in the heap was allocated since the last collection, so there has been none.
    info.started |= row.used.is_some_and(|(before, _)| details.allocated == Some(before));
    let named = PHASES.iter().zip(details.phases).filter_map(|(name, time)| Some((name, time?)));
    named
        .map(|(name, time)| {
            Phase::new(Extent::starting_at(None, time), out.intern(name.as_bytes()), 0)
        })
        .collect()
}

/// Records a cycle that marked beside the program until `pause` ended it.
fn marked_cycle(pause: &Pause, scope: Scope, marking: Marking, out: &mut Writer<'_>) {
    let mut cycle = Cycle::new(pause.cycle, scope, pause.label, pause.position);
    (cycle.cause, cycle.concurrent, cycle.end) = (pause.cause, true, pause.extent.end());
    let start = cycle.end.map(|end| end - marking.elapsed.max(pause.extent.duration));
    cycle.start = start.filter(|&start| marking.elapsed > 0 && start >= 0);
    out.push(Record::Cycle(cycle));
    if marking.steps > 0 {
        let extent = Extent::ending_at(pause.extent.start, marking.steps);
        out.push(Record::Stall(Stall::new(extent, StallKind::MarkingSteps, None, out.position)));
    }
}

/// A young collection frees only young objects, so its figures give both generations.
fn spaces(sample: &HeapSample, details: &Details) -> Option<[SpaceUse; 2]> {
    let survived = details.survived?;
    let old_after = sample.after.checked_sub(survived)?;
    let old_before = old_after.checked_sub(details.promoted?)?;
    let young_before = sample.before.checked_sub(old_before)?;
    Some([
        SpaceUse::new(Space::Young, young_before, survived, details.young_capacity),
        SpaceUse::new(Space::Old, old_before, old_after, None),
    ])
}
