//! The recorded probes that are neither pauses nor packets: how often they fired, and for how long.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Name, Nanos};

use crate::durations::{self, Percentiles};
use crate::locks::{self, LockSummary};
use crate::range::View;

/// The hits and the spans that begin within the bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Probes {
    /// How often each probe without a counterpart fired, the commonest first.
    pub hits: Vec<(Name, u64)>,
    /// The greatest total first.
    pub spans: Vec<SpanSummary>,
    /// The spans that are waits for a lock, by lock. The greatest total first.
    pub locks: Vec<LockSummary>,
}

/// The spans of one name. One that lies inside another of that name is not counted again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpanSummary {
    /// What the probes enclose.
    pub name: Name,
    /// How many there are.
    pub count: u64,
    /// Summed over threads.
    pub total: Nanos,
    /// Of their lengths.
    pub percentiles: Percentiles,
}

pub(crate) fn summarize(view: &View<'_>) -> Option<Probes> {
    let marks = view.trace.marks.rows().iter();
    let hits = marks.filter(|mark| mark.is_hit && view.holds(Some(mark.time)));
    let hits = durations::group(hits.map(|mark| (mark.name, 1)));
    let hits: Vec<_> = hits.iter().map(|group| (group.key, group.count)).collect();
    let spans = spans(view);
    (!hits.is_empty() || !spans.is_empty()).then(|| Probes {
        hits,
        spans,
        locks: locks::summarize(view),
    })
}

fn spans(view: &View<'_>) -> Vec<SpanSummary> {
    let (mut lengths, mut starts) = (BTreeMap::<Name, Vec<Nanos>>::new(), BTreeMap::new());
    // Spans are stored as they end, so backwards an outer one comes before those inside it.
    for span in view.trace.spans.rows().iter().rev() {
        let outer_start = starts.entry((span.thread, span.name)).or_insert(Nanos::MAX);
        if span.depth == 0 || span.interval.start < *outer_start {
            *outer_start = span.interval.start;
            if view.holds(Some(span.interval.start)) {
                lengths.entry(span.name).or_default().push(span.interval.length());
            }
        }
    }
    let summarize = |(name, mut lengths): (Name, Vec<Nanos>)| {
        lengths.sort_unstable();
        let (count, total) = (lengths.len() as u64, durations::total(lengths.iter().copied()));
        Some(SpanSummary { name, count, total, percentiles: Percentiles::of_sorted(&lengths)? })
    };
    let mut summaries: Vec<_> = lengths.into_iter().filter_map(summarize).collect();
    summaries.sort_by_key(|summary| Reverse(summary.total));
    summaries
}
