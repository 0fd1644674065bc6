//! What charts are drawn from. None of it is computed unless it is asked for.

mod axis;
mod curves;
mod lanes;
mod ledger;
mod over_time;
mod rates;
mod readings;
mod thin;

use gcscope_model::{
    Activity, FlowKind, IncidentKind, Name, Nanos, Outcome, Position, Scope, Space, StallKind,
};

pub use axis::Axis;
pub use curves::{pause_histogram, pause_percentiles, utilization_curves};
pub use lanes::{Lane, Lanes, slowest_lanes};
pub use ledger::{
    Allocated, MergedPauses, PlacedPause, allocation, damage_places, heap_peaks, incident_places,
    merge_pauses, pauses, stalls,
};
pub use over_time::{heap_after, over_time};
pub use readings::{Reading, Readings};

/// What a [`Series`] shows. Values are nanoseconds, bytes, counts, or one of those a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The durations of stalls of one kind.
    Stalls(StallKind),
    /// The durations of the slowest requests.
    SlowRequests {
        /// GC accounts for most of their delay.
        from_gc: bool,
    },
    /// The part of each pause in which its threads did one thing or, for `None`, were all blocked.
    PausePart(Option<Activity>),
    /// Safepoints that the collector did not ask for.
    OtherSafepoints,
    /// The wait for threads to stop.
    TimeToSafepoint,
    /// The pause time in the slice that each pause ends.
    GoalUse {
        /// These slices are over the goal.
        missed: bool,
    },
    /// Every reading, before collections and after them.
    HeapUsed,
    /// The readings after collections alone.
    HeapAfter,
    /// The size of the heap.
    Committed,
    /// The use that the collector meant to stay below.
    HeapGoal,
    /// An upper bound for each collection of the old generation.
    LiveSet,
    /// Use of one space after collections.
    SpaceAfter(Space),
    /// Allocation or promotion.
    Rate(FlowKind),
    /// A size that the process reports of itself, such as its resident memory, by the counter's name.
    Size(Name),
    /// The collector's CPU time.
    GcCpu,
    /// The part of it that the program's threads were made to spend.
    AssistCpu,
    /// The part of it on processors that had nothing else to run.
    IdleCpu,
    /// The CPU time of the whole process.
    ProcessCpu,
    /// The objects that each collection examined.
    Examined,
    /// Those that it found to be garbage.
    Unreachable,
    /// Concurrent cycles, which have no value.
    Cycles(Scope, Outcome),
    /// Concurrent marking that a pause took over before it was done.
    LateMarking,
    /// The bytes left to allocate when marking began.
    FreeAtKickoff,
    /// The bytes at which it was meant to begin.
    KickoffThreshold,
    /// What marking traced while the program ran.
    Traced,
    /// What it expected to have to trace.
    TracingTarget,
    /// Trouble of one kind.
    Incidents(IncidentKind),
    /// Young collections that became global ones.
    Percolations,
}

/// One record, or a stretch of several, on a run's [`Axis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Point {
    /// Where it begins on the axis.
    pub start: Nanos,
    /// The same as `start` for an instant.
    pub end: Nanos,
    /// In the unit of its [`Subject`].
    pub value: i64,
    /// The runtime's words for it and for its cause.
    pub label: Option<Name>,
    /// See `label`.
    pub cause: Option<Name>,
    /// Where the input records it.
    pub position: Option<Position>,
}

impl Point {
    fn new(at: Nanos, value: i64) -> Self {
        Self { start: at, end: at, value, label: None, cause: None, position: None }
    }
}

/// The bounds of some neighbouring points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Band {
    /// Where the first begins on the axis.
    pub start: Nanos,
    /// Where the last ends.
    pub end: Nanos,
    /// The least value.
    pub low: i64,
    /// The greatest.
    pub high: i64,
}

impl Band {
    fn of(point: &Point) -> Self {
        Self { start: point.start, end: point.end, low: point.value, high: point.value }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            start: self.start.min(other.start),
            end: self.end.max(other.end),
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }
}

/// The points of one subject, in order of their starts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Series {
    /// What the points show.
    pub subject: Subject,
    /// Perhaps thinned or merged; see `total`.
    pub points: Vec<Point>,
    /// If they were thinned, these hold every point that there was. No line may then join `points`.
    pub bands: Vec<Band>,
    /// How many there were before they were thinned or merged.
    pub total: usize,
}

fn signed(bytes: u64) -> i64 {
    i64::try_from(bytes).unwrap_or(i64::MAX)
}
