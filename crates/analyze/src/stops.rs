//! Time lost outside GC pauses: at safepoints, and by threads that stall.

use gcscope_model::{IntervalSet, Name, Nanos, Position, Safepoint, Signal, StallKind};

use crate::durations::{self, Group, Percentiles};
use crate::range::View;
use crate::timeline::Timeline;

/// The safepoints that begin within the bounds. Only `gc_total` holds time that is also a pause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Safepoints {
    /// How many the collector asked for.
    pub gc_count: u64,
    /// All the time at the collector's safepoints, with their pauses.
    pub gc_total: Nanos,
    /// Time at the collector's safepoints beyond their pauses; `None` if pauses are unknown.
    pub gc_overhead: Option<Nanos>,
    /// How many were for something else.
    pub other_count: u64,
    /// The time at those.
    pub other_total: Nanos,
    /// The other safepoints by operation, the greatest total first.
    pub other_by_operation: Vec<Group<Option<Name>>>,
    /// The wait for threads to stop, over all safepoints. It is part of the times above.
    pub time_to_safepoint: Option<Percentiles>,
    /// The one with the longest wait.
    pub slowest_to_reach: Option<Safepoint>,
}

pub(crate) fn safepoints(view: &View<'_>) -> Option<Safepoints> {
    view.require(Signal::Safepoints)?;
    let all = view.trace.safepoints.iter().filter(|safepoint| view.holds(safepoint.extent.start));
    let outside_pauses =
        |safepoint: Safepoint| safepoint.extent.duration.saturating_sub(safepoint.paused).max(0);
    let of_gc = all.clone().filter(|safepoint| safepoint.for_gc);
    let gaps: IntervalSet = view.trace.gaps.iter().copied().collect();
    let has_its_pauses = |safepoint: &Safepoint| {
        safepoint.paused > 0 || safepoint.extent.end().and_then(|end| gaps.around(end)).is_none()
    };
    let others = all.clone().filter(|safepoint| !safepoint.for_gc);
    let mut waits: Vec<Nanos> =
        all.clone().filter_map(|safepoint| safepoint.time_to_safepoint).collect();
    waits.sort_unstable();
    Some(Safepoints {
        gc_count: of_gc.clone().count() as u64,
        gc_total: durations::total(of_gc.clone().map(|safepoint| safepoint.extent.duration)),
        gc_overhead: view
            .require(Signal::Pauses)
            .map(|()| durations::total(of_gc.filter(has_its_pauses).map(outside_pauses))),
        other_count: others.clone().count() as u64,
        other_total: durations::total(others.clone().map(outside_pauses)),
        other_by_operation: durations::group(
            others.map(|safepoint| (safepoint.operation, outside_pauses(safepoint))),
        ),
        time_to_safepoint: Percentiles::of_sorted(&waits),
        slowest_to_reach: waits.last().and_then(|&longest| {
            all.clone().find(|safepoint| safepoint.time_to_safepoint == Some(longest))
        }),
    })
}

/// The stalls that begin within the bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stalls {
    /// How many there are.
    pub count: u64,
    /// Elapsed time with at least one thread stalled and the program not paused. Unknown where
    /// only the sums of delays are logged.
    pub elapsed: Option<Nanos>,
    /// The greatest total first.
    pub by_kind: Vec<StallSummary>,
}

/// The stalls of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StallSummary {
    /// What the threads waited for.
    pub kind: StallKind,
    /// How many there are.
    pub count: u64,
    /// Summed over threads, so it can exceed the time that passed.
    pub thread_time: Nanos,
    /// The longest.
    pub max: Nanos,
    /// The thread that had the longest.
    pub max_thread: Option<Name>,
    /// Where the input records it.
    pub max_position: Position,
}

pub(crate) fn stalls(view: &View<'_>, timeline: Option<&Timeline<'_>>) -> Option<Stalls> {
    view.require(Signal::Stalls)?;
    let stalls = view.trace.stalls.iter().filter(|stall| view.holds(stall.extent.start));
    let placed = view.span.is_some() && stalls.clone().all(|stall| !stall.kind.is_summed());
    let elapsed = placed.then(|| {
        let stalled: IntervalSet =
            view.trace.stalls.iter().filter_map(|stall| view.clip(stall.extent)).collect();
        timeline.map_or(stalled.length(), |timeline| stalled.without(&timeline.paused).length())
    });
    let summarize = |group: Group<StallKind>| {
        let longest = stalls
            .clone()
            .find(|stall| stall.kind == group.key && stall.extent.duration == group.max)?;
        Some(StallSummary {
            kind: group.key,
            count: group.count,
            thread_time: group.total,
            max: group.max,
            max_thread: longest.thread,
            max_position: longest.position,
        })
    };
    let groups = durations::group(stalls.clone().map(|stall| (stall.kind, stall.extent.duration)));
    Some(Stalls {
        count: stalls.clone().count() as u64,
        elapsed,
        by_kind: groups.into_iter().filter_map(summarize).collect(),
    })
}
