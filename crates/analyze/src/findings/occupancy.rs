//! How much of the heap stayed in use after collections of the old generation, and how much could.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroU64;

use gcscope_model::{
    CauseKind, GcId, HeapSample, IncidentKind, MILLISECOND, Nanos, Pause, PauseKind, Rows, SECOND,
    Space, SpaceUse, Trait,
};

use super::ceiling::Ceiling;
use super::context::has_other_reason;
use super::draft::Skip;
use super::inferred_causes::InferredCauses;
use super::{Evidence, cite};
use crate::Report;
use crate::range::View;
use gcscope_model::figures::bytes;

pub(super) const NO_OLD_COLLECTION: Skip =
    Skip::Lacks("a recent collection of the whole heap", Some("a longer run"));

/// The least use from one collection of the old generation to the next.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) bytes: u64,
    pub(super) sample: HeapSample,
    /// The most that any collection had left since the reading before.
    pub(super) high: u64,
    /// It holds no garbage: the whole heap was collected in a pause, or the collector counted.
    pub(super) is_exact: bool,
    /// The use and size of an old generation that cannot grow much more.
    pub(super) old: Option<(u64, u64)>,
}

/// A full collection that the collector had no choice about, and the heap's use around it.
pub(super) type ForcedFull = (Pause, HeapSample);

/// Parallel cannot fill its survivor spaces, which may be over a fifth of the heap.
const FULL: f64 = 0.7;

pub(super) struct Occupancy {
    pub(super) readings: Vec<Reading>,
    pub(super) ceiling: Option<Ceiling>,
    /// The longest series of full collections that freed next to nothing, if it shows exhaustion.
    pub(super) futile: Vec<ForcedFull>,
    /// The last full collection that was retried at once, in a heap with room: one allocation was
    /// too large for it.
    pub(super) retried: Option<ForcedFull>,
    /// The full collections that ran at once after another, and freed much of what that had kept.
    pub(super) freed_on_retry: Vec<ForcedFull>,
    /// The full collections that freed most of what several concurrent cycles had just kept.
    pub(super) freed_after_cycles: Vec<ForcedFull>,
    /// Full collections that took far longer than collecting their heap could.
    too_slow: HashSet<GcId>,
    /// The runtime reported that the heap had run out.
    pub(super) has_error: bool,
    /// The heap ran out, by that series or by the runtime's own word.
    pub(super) exhausted: bool,
}

/// An upper bound on the live set when `sample` was taken.
pub(super) fn held(sample: HeapSample) -> u64 {
    sample.live.filter(|_| sample.follows_old_collection).map_or(sample.after, NonZeroU64::get)
}

impl Occupancy {
    pub(super) fn new(
        view: &View<'_>,
        report: &Report<'_>,
        traits: &[Trait],
        inferred: &InferredCauses,
    ) -> Self {
        let full = full_pauses(view, report);
        let mut readings = readings(view, &full, traits);
        let ceiling = Ceiling::find(view, report, traits, &readings);
        let forced = forced(view, &full, inferred);
        let retried = retried(&forced, ceiling);
        for reading in &mut readings {
            let committed = reading.sample.committed.map_or(0, NonZeroU64::get);
            let is_exact = reading.is_exact;
            reading.old = reading.old.filter(|&(used, capacity)| {
                // One that a full collection left full would have grown if it could.
                is_exact && used as f64 >= 0.95 * capacity as f64
                    || ceiling.is_some_and(|ceiling| {
                        ceiling.share(capacity) >= 0.6 || ceiling.share(committed) >= 0.9
                    })
            });
        }
        let futile = ceiling.map(|ceiling| futile(&forced, ceiling)).unwrap_or_default();
        let errors = view.trace.incidents.iter();
        let errors =
            errors.filter(|it| it.kind == IncidentKind::OutOfMemory && view.holds(it.time));
        // An error that names no space, in a heap with room, is the echo of one that names another.
        let is_echo = errors.clone().any(|error| error.space.is_some())
            && futile.is_empty()
            && retried.is_none();
        let has_error = !is_echo && errors.clone().any(|error| error.space.is_none());
        let freed_on_retry = if has_error { Vec::new() } else { freed_on_retry(&forced) };
        Self {
            exhausted: has_error || !futile.is_empty(),
            too_slow: readings.iter().filter_map(|reading| too_slow(reading.sample)).collect(),
            freed_after_cycles: freed_after_cycles(&forced, &readings),
            futile,
            readings,
            ceiling,
            retried,
            freed_on_retry,
            has_error,
        }
    }

    /// Whether the heap ran out, or was at some time left nearly full by an old collection.
    pub(super) fn is_short_of_room(&self) -> bool {
        let is_full =
            |ceiling: Ceiling| self.readings.iter().any(|it| ceiling.share(it.bytes) > FULL);
        self.exhausted || self.ceiling.is_some_and(is_full)
    }

    pub(super) fn is_too_slow_to_be_work(&self, pause: &Pause) -> bool {
        pause.kind == PauseKind::Full && pause.cycle.is_some_and(|id| self.too_slow.contains(&id))
    }

    /// In a heap of `size` that ran out, the first reading that was about as high as any.
    pub(super) fn first_at_top(&self, size: u64) -> Option<&Reading> {
        let readings = self.readings.iter().filter(|_| self.exhausted);
        let highest = readings.clone().map(|reading| reading.bytes).max()?;
        readings.clone().find(|reading| highest - reading.bytes <= size / 32)
    }
}

pub(super) fn cite_use(sample: HeapSample) -> Evidence {
    cite::instant(format!("{} stayed in use", bytes(held(sample))), sample.position, sample.end)
}

fn full_pauses(view: &View<'_>, report: &Report<'_>) -> HashMap<GcId, Pause> {
    let is_full = |kind| matches!(kind, PauseKind::Full | PauseKind::Degenerated);
    let mut kinds = report.pauses.iter().flat_map(|pauses| &pauses.by_kind);
    let searched = if kinds.any(|group| is_full(group.key)) { usize::MAX } else { 0 };
    let full = view.trace.pauses.rows().iter().take(searched).filter(|pause| is_full(pause.kind));
    full.filter_map(|pause| Some((pause.cycle?, pause))).collect()
}

fn readings(view: &View<'_>, full: &HashMap<GcId, Pause>, traits: &[Trait]) -> Vec<Reading> {
    let old_in = |mut spaces: Rows<'_, SpaceUse>| {
        let old = spaces
            .find(|found| traits.contains(&Trait::FixedGenerations) && found.space == Space::Old)?;
        Some((old.after, old.capacity?.get()))
    };
    let mut readings = Vec::<Reading>::new();
    let (mut since_lowest, mut high) = (0, 0);
    for (sample, spaces) in view.heap() {
        let bytes = held(sample);
        since_lowest += 1;
        high = sample.after.max(high);
        if sample.follows_old_collection {
            let pause = sample.cycle.and_then(|id| full.get(&id));
            let is_exact =
                sample.live.is_some() || pause.is_some_and(|pause| pause.kind == PauseKind::Full);
            readings.push(Reading {
                bytes,
                sample,
                high: std::mem::take(&mut high),
                is_exact,
                old: old_in(spaces),
            });
            since_lowest = 0;
        } else if let Some(last) = readings.last_mut().filter(|last| bytes < last.bytes) {
            *last = Reading { bytes, sample, old: old_in(spaces), ..*last };
            since_lowest = 0;
        }
    }
    // These free what marking found over the next few collections, which the input may not reach.
    let frees_later = traits.contains(&Trait::FreesAfterMarking);
    readings.pop_if(|last| frees_later && !last.is_exact && since_lowest < 2);
    readings
}

fn forced(
    view: &View<'_>,
    full: &HashMap<GcId, Pause>,
    inferred: &InferredCauses,
) -> Vec<ForcedFull> {
    let is_forced = |pause: &Pause| {
        pause.kind == PauseKind::Full
            && !inferred.or_stated(pause.cause, pause.cycle).is_some_and(has_other_reason)
    };
    let with_pause = |(sample, _): (HeapSample, _)| {
        let pause = *full.get(&sample.cycle.filter(|_| sample.follows_old_collection)?)?;
        is_forced(&pause).then_some((pause, sample))
    };
    let searched = if full.is_empty() { 0 } else { usize::MAX };
    view.heap().take(searched).filter_map(with_pause).collect()
}

/// The bytes that the program added from one collection to the next.
pub(super) fn gained(earlier: HeapSample, later: HeapSample) -> u64 {
    later.before.saturating_sub(earlier.after)
}

fn retried(forced: &[ForcedFull], ceiling: Option<Ceiling>) -> Option<ForcedFull> {
    let is_retry = |&((earlier, first), (pause, second)): &(ForcedFull, ForcedFull)| {
        let size = ceiling.map(|ceiling| ceiling.bytes).or(second.committed.map(NonZeroU64::get));
        // Parallel tries a young collection in between.
        let is_next = (earlier.cycle.zip(pause.cycle))
            .is_some_and(|(earlier, later)| matches!(later.0.wrapping_sub(earlier.0), 1 | 2));
        let wait = earlier.extent.end().zip(pause.extent.start).map(|(end, start)| start - end);
        is_next
            && wait.is_none_or(|wait| wait < 100 * MILLISECOND)
            && pause.cause.is_some_and(|cause| cause.kind == CauseKind::Allocation)
            && gained(first, second) == 0
            && size.is_some_and(|size| (second.after as f64) < FULL * size as f64)
    };
    forced.windows(2).map(|pair| (pair[0], pair[1])).rfind(is_retry).map(|(_, retry)| retry)
}

fn futile(forced: &[ForcedFull], ceiling: Ceiling) -> Vec<ForcedFull> {
    let is_futile = |sample: HeapSample| {
        ceiling.share(sample.after) >= FULL
            && sample.before.saturating_sub(sample.after) < sample.before / 20
    };

    let series = forced.chunk_by(|&(_, earlier), &(_, later)| {
        is_futile(earlier) && is_futile(later) && ceiling.share(gained(earlier, later)) < 0.05
    });
    let shows_exhaustion = |series: &&[ForcedFull]| match **series {
        // A second try with nothing allocated in between is the last before an error.
        [(_, first), (_, second)] => {
            gained(first, second) == 0 && ceiling.share(second.after) >= 0.9
        }
        _ => series.len() >= 3,
    };
    series.filter(shows_exhaustion).max_by_key(|series| series.len()).unwrap_or_default().to_vec()
}

/// Only soft references can be alive in one collection and gone in the next, with the program still.
fn freed_on_retry(forced: &[ForcedFull]) -> Vec<ForcedFull> {
    let frees_on_retry = |&((earlier, first), (pause, second)): &(ForcedFull, ForcedFull)| {
        let wait = earlier.extent.end().zip(pause.extent.start).map(|(end, start)| start - end);
        wait.is_some_and(|wait| wait <= 3 * MILLISECOND)
            && gained(first, second) == 0
            && second.after < first.after - first.after / 5
    };
    forced
        .windows(2)
        .map(|pair| (pair[0], pair[1]))
        .filter(frees_on_retry)
        .map(|(_, it)| it)
        .collect()
}

/// One slow thread collects tens of mebibytes of live data in a second, and passes garbage faster.
fn too_slow(sample: HeapSample) -> Option<GcId> {
    let seconds = (sample.end? - sample.start?) / SECOND;
    let most_work = (sample.after >> 22).saturating_add(sample.before >> 25) as Nanos;
    sample.cycle.filter(|_| seconds >= 10.max(most_work))
}

fn freed_after_cycles(forced: &[ForcedFull], readings: &[Reading]) -> Vec<ForcedFull> {
    let frees_after_cycles = |run: &&[Reading]| {
        let (cycles, full) = (&run[..3], run[3]);
        full.is_exact && cycles.iter().all(|cycle| !cycle.is_exact && cycle.bytes / 3 > full.bytes)
    };
    let ids: HashSet<_> =
        readings.windows(4).filter(frees_after_cycles).map(|run| run[3].sample.cycle).collect();
    forced.iter().filter(|(pause, _)| ids.contains(&pause.cycle)).copied().collect()
}
