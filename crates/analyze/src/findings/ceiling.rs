//! The most that the heap can hold, as the input states it or as the collector's behaviour shows it.

use std::collections::HashMap;
use std::num::NonZeroU64;

use gcscope_model::figures::bytes;
use gcscope_model::{CauseKind, Cycle, GcId, IncidentKind, Scope, Trait};

use super::heap_goal;
use super::occupancy::{Reading, gained};
use crate::Report;
use crate::range::View;

#[derive(Clone, Copy)]
pub(super) struct Ceiling {
    pub(super) bytes: u64,
    source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Stated,
    /// The heap stayed at this size when it had reason to grow.
    StoppedGrowing,
    /// The collector kept collecting at about this use, when it would rather have let the heap grow.
    /// The text names what must have kept it from that.
    HeldBy(&'static str),
}

impl Ceiling {
    pub(super) fn find(
        view: &View<'_>,
        report: &Report<'_>,
        traits: &[Trait],
        readings: &[Reading],
    ) -> Option<Self> {
        let heap = report.heap.as_ref()?;
        let stated = heap.max.map(|bytes| Self { bytes, source: Source::Stated });
        let source = Source::HeldBy(view.trace.info.vm.terms().heap_limit);
        let held_at = |bytes| Self { bytes, source };
        if traits.contains(&Trait::HeapGoal) {
            // A soft limit also covers memory outside the heap, so the goals show it best.
            heap_goal::soft_limit(view).map(held_at).or(stated)
        } else if traits.contains(&Trait::GrowsOnDemand) {
            let shown = || squeezed(view, traits, readings).or_else(|| ran_out(view, readings));
            stated.or_else(|| shown().map(held_at))
        } else {
            stated.or_else(|| stopped_growing(heap.committed_peak?, readings))
        }
    }

    pub(super) fn share(self, bytes: u64) -> f64 {
        bytes as f64 / self.bytes as f64
    }

    /// Whether it is known from the collector's struggle to stay under it.
    pub(super) fn is_pressed_against(self) -> bool {
        matches!(self.source, Source::HeldBy(_))
    }

    pub(super) fn describe(self) -> String {
        let size = bytes(self.bytes);
        match self.source {
            Source::Stated => format!("the {size} heap"),
            Source::StoppedGrowing => format!("the heap, which stopped growing at {size}"),
            Source::HeldBy(limit) => format!("the {size} that {limit} seems to allow"),
        }
    }
}

/// Runtimes grow a heap that is over 60% full after a collection, for as long as they can.
fn stopped_growing(committed_peak: u64, readings: &[Reading]) -> Option<Ceiling> {
    let ceiling = Ceiling { bytes: committed_peak, source: Source::StoppedGrowing };
    let size = |reading: &Reading| reading.sample.committed.map_or(0, NonZeroU64::get);
    let stuck = |pair: &[Reading]| {
        pair.iter().all(|reading| ceiling.share(reading.bytes) > 0.65)
            && ceiling.share(size(&pair[0])) > 0.85
            && size(&pair[1]) <= size(&pair[0])
    };
    readings.windows(2).any(stuck).then_some(ceiling)
}

/// A collector that is free to grow the heap does so once collections take much of the time. If it
/// goes on collecting after every few allocations, it has reached a limit. Returns the use there.
fn squeezed(view: &View<'_>, traits: &[Trait], readings: &[Reading]) -> Option<u64> {
    const MIN_IN_A_ROW: usize = 4;
    /// No runtime's limit is lower.
    const MIN_USE: u64 = 16 << 20;
    let cycles = view.trace.cycles.iter();
    let cause = |cycle: &Cycle| cycle.cause.map(|cause| cause.kind);
    // Buffers outside the heap hasten old collections too, which then give another reason.
    let for_buffers = cycles.clone().filter(|cycle| cause(cycle) == Some(CauseKind::NativeMemory));
    if for_buffers.count() > cycles.len() / 10 {
        return None;
    }
    let old = cycles.filter(|cycle| {
        // Cycles on threads of their own may run all the time in a large and healthy heap.
        let delays_program = !cycle.concurrent || traits.contains(&Trait::MarksInIncrements);
        let is_for_room =
            matches!(cause(cycle), Some(CauseKind::Allocation | CauseKind::Heuristic));
        cycle.scope != Scope::Young && delays_program && is_for_room
    });
    let old: HashMap<GcId, Cycle> = old.filter_map(|cycle| Some((cycle.id?, cycle))).collect();
    let follows_closely = |last: &Reading, next: &Reading| {
        let cycle = old.get(&next.sample.cycle?)?;
        // It had no room for an allocation, and still neither freed any nor grew.
        let changes = [
            gained(last.sample, next.sample),
            next.sample.before.saturating_sub(next.sample.after),
        ];
        let was_forced = !cycle.concurrent && cause(cycle) == Some(CauseKind::Allocation);
        if was_forced && changes.iter().all(|&change| change < next.bytes / 20) {
            return Some(true);
        }
        let (busy, all) = (cycle.end? - cycle.start?, cycle.end? - last.sample.end?);
        let has_little_room = gained(last.sample, next.sample) <= last.bytes / 6;
        Some(has_little_room && busy >= all / 4 && next.bytes >= MIN_USE)
    };
    let series = readings.chunk_by(|last, next| follows_closely(last, next) == Some(true));
    let top = series.filter(|series| series.len() >= MIN_IN_A_ROW).flatten();
    let top = top.map(|reading| reading.sample.before).max()?;
    never_exceeded(top, readings)
}

/// The use at which the heap ran out, or needed a collection of last resort.
fn ran_out(view: &View<'_>, readings: &[Reading]) -> Option<u64> {
    let last = readings.last()?;
    let mut errors = view.trace.incidents.iter().filter(|it| it.kind == IncidentKind::OutOfMemory);
    let is_last_resort = |cycle: &Cycle| cycle.cause.is_some_and(|cause| cause.last_resort);
    let mut resorts = view.trace.cycles.iter().filter(|cycle| is_last_resort(cycle));
    let top = match errors.any(|error| error.space.is_none() && view.holds(error.time)) {
        true => last,
        false => {
            let id = resorts.next_back()?.id;
            readings.iter().rfind(|reading| reading.sample.cycle == id)?
        }
    };
    never_exceeded(top.sample.before.max(top.bytes), readings)
}

/// `top`, unless the heap also held much more. Then something other than a limit held it back.
fn never_exceeded(top: u64, readings: &[Reading]) -> Option<u64> {
    (top > 0 && readings.iter().all(|reading| reading.bytes <= top + top / 8)).then_some(top)
}
