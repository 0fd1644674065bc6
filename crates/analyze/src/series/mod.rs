//! What charts are drawn from. None of it is computed unless it is asked for.

mod axis;
mod curves;
mod lanes;
mod over_time;
mod rates;
mod thin;

use gcscope_model::{
    FlowKind, IncidentKind, Name, Nanos, Outcome, PauseKind, Position, Scope, Space, StallKind,
};

pub use axis::Axis;
pub use curves::{pause_histogram, pause_percentiles, utilization_curves};
pub use lanes::{Lane, Lanes, slowest_lanes};
pub use over_time::{heap_after, over_time};

/// What a [`Series`] shows. Values are nanoseconds, bytes, or bytes a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    Pauses(PauseKind),
    Stalls(StallKind),
    /// Safepoints that the collector did not ask for.
    OtherSafepoints,
    TimeToSafepoint,
    /// The pause time in the slice that each pause ends.
    GoalUse {
        missed: bool,
    },
    /// Every reading, before collections and after them.
    HeapUsed,
    HeapAfter,
    Committed,
    LiveSet,
    SpaceAfter(Space),
    Rate(FlowKind),
    /// Concurrent cycles, which have no value.
    Cycles(Scope, Outcome),
    /// Concurrent marking that a pause took over before it was done.
    LateMarking,
    FreeAtKickoff,
    KickoffThreshold,
    Traced,
    TracingTarget,
    Incidents(IncidentKind),
    Percolations,
}

/// One record, or a stretch of several, on a run's [`Axis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Point {
    pub start: Nanos,
    pub end: Nanos,
    pub value: i64,
    /// The runtime's words for it and for its cause.
    pub label: Option<Name>,
    pub cause: Option<Name>,
    pub position: Option<Position>,
}

impl Point {
    fn new(at: Nanos, value: i64) -> Self {
        Self { start: at, end: at, value, label: None, cause: None, position: None }
    }
}

/// The points of one subject, in order of their starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Series {
    pub subject: Subject,
    pub points: Vec<Point>,
    /// How many there were before they were thinned or merged.
    pub total: usize,
}

fn signed(bytes: u64) -> i64 {
    i64::try_from(bytes).unwrap_or(i64::MAX)
}
