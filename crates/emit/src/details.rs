//! The arguments, after the cycle, of the probes that tell of marking and of a phase's work. JFR has
//! no events for these, and carries the same figures.

#![cfg_attr(not(feature = "jfr"), allow(dead_code, reason = "not every platform has probes"))]

use crate::{Counter, Ending, Figure, Heap, MarkingSnapshot, Name, Space, Work};

pub(crate) const UNKNOWN: u64 = u64::MAX;

pub(crate) fn phase_work(work: &Work, number: impl Fn(Name) -> u64) -> Option<[u64; 5]> {
    let [first, second, third, fourth] = match *work {
        Work::Other => return None,
        Work::Mark { objects, scanned_objects, scanned_bytes } => {
            [objects, scanned_bytes, scanned_objects, 0]
        }
        Work::Sweep => [0; 4],
        Work::Compact { objects, bytes, reason } => [objects, bytes, number(reason), 0],
        Work::CompactPrevented { reason, obstacle } => [0, 0, number(reason), number(obstacle)],
        Work::Scavenge { tenure_age, young, old, .. } => {
            [tenure_age.into(), young.bytes, old.bytes, old.failed_bytes]
        }
        Work::RememberedSetScan { objects: count, bytes, overflows }
        | Work::CardCleaning { cards: count, bytes, overflows } => [count, bytes, overflows, 0],
        Work::Tracing { bytes, overflows } => [0, bytes, overflows, 0],
    };
    Some([work.code().into(), first, second, third, fourth])
}

pub(crate) fn marking_room(stats: &MarkingSnapshot, heap: &Heap) -> [u64; 5] {
    [
        heap.old_free().unwrap_or(UNKNOWN),
        heap.space(Space::Young).map_or(UNKNOWN, |young| young.free()),
        stats.figure(Figure::CardCleaningThreshold),
        stats.figure(Figure::InitialWork),
        stats.count(Counter::Overflows),
    ]
}

pub(crate) fn marking_begin(stats: &MarkingSnapshot, time: u64) -> [u64; 5] {
    [
        stats.kickoff_reason.map_or(0, |reason| reason.code()).into(),
        stats.figure(Figure::TraceTarget),
        stats.figure(Figure::KickoffThreshold),
        stats.figure(Figure::RemainingFree),
        time,
    ]
}

pub(crate) fn marking_work(stats: &MarkingSnapshot) -> [u64; 5] {
    use Counter::{Cards, HelperCardCleaned, HelperTraced, MutatorCardCleaned, MutatorTraced};
    [MutatorTraced, MutatorCardCleaned, HelperTraced, HelperCardCleaned, Cards]
        .map(|counter| stats.count(counter))
}

pub(crate) const OF_FINAL_PAUSE: [Counter; 5] = [
    Counter::CompleteTraced,
    Counter::FinalTraced,
    Counter::FinalCardCleaned,
    Counter::RememberedSetTraced,
    Counter::RememberedSetObjects,
];

/// This and the next are `None` for a collector that does not keep these figures.
pub(crate) fn marking_final(stats: &MarkingSnapshot) -> Option<[u64; 5]> {
    Some(OF_FINAL_PAUSE.map(|counter| stats.count(counter))).filter(|&all| all != [0; 5])
}

pub(crate) fn marking_threads(stats: &MarkingSnapshot) -> Option<[u64; 2]> {
    let both = [stats.count(Counter::ThreadsScanned), stats.figure(Figure::ThreadsToScan)];
    (both != [0; 2]).then_some(both)
}

pub(crate) fn marking_end(stats: &MarkingSnapshot, ending: Ending) -> [u64; 5] {
    let reason = match ending {
        Ending::Aborted(reason) => reason.code(),
        _ => stats.card_cleaning_reason.map_or(0, |reason| reason.code()),
    };
    [
        ending.code().into(),
        reason.into(),
        stats.mode_at_gc.code().into(),
        stats.figure(Figure::TraceTarget),
        stats.count(Counter::Overflows),
    ]
}
