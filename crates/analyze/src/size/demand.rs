//! How much data a program kept alive at once. Collections only sample that, so it is bounded.

use std::collections::HashSet;

use gcscope_model::{GcId, HeapSample, PauseKind, Scope, Space, Trait};

use super::{MEBIBYTE, scaled};
use crate::heap::{Trend, live_readings};
use crate::range::View;

/// With this many readings of the live set, what piles up between them is taken to be garbage.
const MIN_READINGS: usize = 3;
/// Data is still growing if the last third of a run added this share of it. A steady leak adds 33%.
const GROWTH: f64 = 0.15;
/// Or this share, if readings of the live set rise all along.
const STEADY_GROWTH: f64 = 0.03;
/// Less growth than this is the runtime's own, as it warms up.
const MIN_GROWTH: u64 = 8 * MEBIBYTE;

/// What a [`Demand`] rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Several collections of the old generation, and the bursts between them.
    OldCollections,
    /// Whatever any collection left. Much of that may be garbage.
    UpperBound,
}

/// The data that a program kept alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Demand {
    /// The most that a collection of the old generation left, if there was one.
    pub live: Option<u64>,
    /// How many of those there were.
    pub readings: u64,
    /// The most that may have been alive at any collection.
    pub peak: u64,
    /// How well that is known.
    pub basis: Basis,
    /// How many collections there were, of any kind.
    pub collections: u64,
    /// The most that certainly was alive at once.
    pub(super) proven: u64,
    /// An allowance for data that came and went between two collections.
    pub(super) unseen: u64,
    pub(super) is_growing: bool,
}

/// A sample, and a bound on what was alive then.
type Level = (HeapSample, u64);

/// Tells the samples of collections from those of pauses that only mark, and so free no new objects.
pub(super) fn is_collection(view: &View<'_>) -> impl Fn(HeapSample) -> bool + use<> {
    let marking = view.trace.cycles.iter().filter(|cycle| cycle.scope == Scope::Old);
    let marking: HashSet<GcId> = marking.filter_map(|cycle| cycle.id).collect();
    move |it| it.follows_old_collection || !it.cycle.is_some_and(|id| marking.contains(&id))
}

pub(super) fn measure(view: &View<'_>, traits: &[Trait], trend: Option<Trend>) -> Option<Demand> {
    let is_collection = is_collection(view);
    let all = view.samples();
    let all: Vec<HeapSample> = all.filter(|sample| is_collection(*sample)).collect();
    let left: Vec<Level> = all.iter().map(|&sample| (sample, sample.after)).collect();
    let highest = left.iter().map(|level| level.1).max()?;

    let readings: Vec<Level> = live_readings(all.iter().copied()).collect();
    let live = readings.iter().map(|level| level.1).max();
    let is_recent = all[all.len() / 2..].iter().any(|sample| sample.follows_old_collection);
    let (basis, peak, levels) = match readings.len() >= MIN_READINGS && is_recent {
        true => (Basis::OldCollections, with_bursts(&all, &readings, view), &readings),
        false => (Basis::UpperBound, highest, &left),
    };

    let largest = |space| {
        let uses = view.heap().flat_map(|(_, spaces)| spaces).filter(|it| it.space == space);
        uses.map(|it| it.before).max().unwrap_or(0)
    };
    // A soft limit covers the stacks of threads too.
    let stacks = if traits.contains(&Trait::HeapGoal) { largest(Space::Native) } else { 0 };
    let freed = all.iter().map(|it| it.before.saturating_sub(it.after)).max().unwrap_or(0);
    Some(Demand {
        live,
        readings: readings.len() as u64,
        peak: peak.max(live.unwrap_or(0)).saturating_add(stacks),
        basis,
        collections: all.len() as u64,
        proven: proven(view, &all),
        // Large objects that died young may have been a single one, which needs all of its room.
        unseen: (freed / all.len() as u64).max(largest(Space::Humongous)),
        is_growing: is_growing(
            levels,
            if trend == Some(Trend::Growing) { STEADY_GROWTH } else { GROWTH },
        ),
    })
}

/// The most that a reading of the live set and a burst after it come to. Garbage piles up at a
/// steady rate, so whatever rises faster than usual is taken to be alive.
fn with_bursts(all: &[HeapSample], readings: &[Level], view: &View<'_>) -> u64 {
    let rises = all.windows(2).filter_map(|pair| pair[1].after.checked_sub(pair[0].after));
    let mut rises: Vec<u64> = rises.collect();
    rises.sort_unstable();
    let usual = rises.get(rises.len() / 2).copied().unwrap_or(0);

    let mut readings = readings.iter().map(|level| level.1).peekable();
    let (mut base, mut last) = match view.trace.info.started && view.span == view.trace.info.span {
        true => (0, 0),
        false => (readings.peek().copied().unwrap_or(0), all[0].after),
    };
    let (mut burst, mut peak) = (0_u64, 0);
    for sample in all {
        if sample.follows_old_collection {
            (base, burst) = (readings.next().unwrap_or(base), 0);
        } else {
            burst = burst.saturating_add(sample.after).saturating_sub(last.saturating_add(usual));
        }
        peak = sample.after.min(base.saturating_add(burst)).max(peak);
        last = sample.after;
    }
    peak
}

/// The most that a collector counted as alive, or that a full collection in a pause could not free.
fn proven(view: &View<'_>, all: &[HeapSample]) -> u64 {
    let full = view.trace.pauses.rows().iter().filter(|pause| pause.kind == PauseKind::Full);
    let full: HashSet<GcId> = full.filter_map(|pause| pause.cycle).collect();
    let exact = |sample: &HeapSample| {
        let is_full = sample.cycle.is_some_and(|id| full.contains(&id));
        sample.live.map(|_| alive_at_start(*sample)).or(is_full.then_some(sample.after))
    };
    all.iter().filter(|it| it.follows_old_collection).filter_map(exact).max().unwrap_or(0)
}

/// What a collection left, without what was allocated while it ran, which it has to keep.
pub(super) fn alive_at_start(sample: HeapSample) -> u64 {
    let kept = sample.live.map_or(sample.after, u64::from);
    kept.saturating_sub(sample.peak.saturating_sub(sample.before))
}

fn is_growing(levels: &[Level], share: f64) -> bool {
    let time = |level: Option<&Level>| level?.0.end;
    let by_time = time(levels.first()).zip(time(levels.last())).map(|(first, last)| {
        levels.partition_point(|level| level.0.end <= Some(last - (last - first) / 3))
    });
    let (early, late) = levels.split_at(by_time.unwrap_or(levels.len() * 2 / 3));
    let highest = |levels: &[Level]| levels.iter().map(|level| level.1).max();
    highest(early).zip(highest(late)).is_some_and(|(early, late)| {
        late.saturating_sub(early) > scaled(late, share).max(MIN_GROWTH)
    })
}
