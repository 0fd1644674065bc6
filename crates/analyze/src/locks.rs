//! Which locks threads had to wait for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use gcscope_model::{Interval, IntervalSet, Name, Nanos, Signal};

use crate::durations::{self, Percentiles};
use crate::range::View;

/// The waits for one lock that begin within the bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LockSummary {
    /// Its address, or the class of the objects that were locked.
    pub lock: Name,
    /// How often a thread found it taken.
    pub waits: u64,
    /// How many threads did.
    pub threads: u64,
    /// Summed over threads.
    pub total: Nanos,
    /// The part of `total` that lies in GC pauses, if those are known.
    pub in_pauses: Option<Nanos>,
    /// Of the waits' lengths.
    pub percentiles: Percentiles,
}

/// The greatest total first.
pub(crate) fn summarize(view: &View<'_>) -> Vec<LockSummary> {
    let mut by_lock = BTreeMap::<Name, Vec<(Interval, u32)>>::new();
    for span in view.trace.spans.rows() {
        if let Some(lock) = span.lock.filter(|_| view.holds(Some(span.interval.start))) {
            by_lock.entry(lock).or_default().push((span.interval, span.thread));
        }
    }
    let pauses = view.trace.pauses.rows().iter().filter_map(|pause| pause.extent.interval());
    let paused: Option<IntervalSet> =
        view.require(Signal::Pauses).filter(|()| !by_lock.is_empty()).map(|()| pauses.collect());
    let summarize = |(lock, waits): (Name, Vec<(Interval, u32)>)| {
        let mut lengths = Vec::from_iter(waits.iter().map(|(wait, _)| wait.length()));
        lengths.sort_unstable();
        let inside = |paused: &IntervalSet| {
            durations::total(waits.iter().map(|&(wait, _)| paused.length_in(wait)))
        };
        Some(LockSummary {
            lock,
            waits: waits.len() as u64,
            threads: BTreeSet::from_iter(waits.iter().map(|&(_, thread)| thread)).len() as u64,
            total: durations::total(lengths.iter().copied()),
            in_pauses: paused.as_ref().map(inside),
            percentiles: Percentiles::of_sorted(&lengths)?,
        })
    };
    let mut summaries: Vec<_> = by_lock.into_iter().filter_map(summarize).collect();
    summaries.sort_by_key(|summary| Reverse(summary.total));
    summaries
}
