//! The collector's own account of concurrent marking. Sizes are in bytes.

use crate::{GcId, Name, Nanos, Position};

/// Why the collector did something, classified and in the runtime's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Reason<Kind> {
    /// What analysis goes by.
    pub kind: Kind,
    /// The runtime's words.
    pub label: Name,
}

impl<Kind> Reason<Kind> {
    /// A reason of this `kind`, worded as `label`.
    pub fn new(kind: Kind, label: Name) -> Self {
        Self { kind, label }
    }
}

named_enum! {
    /// Why concurrent marking began.
    KickoffKind {
        /// Free space fell to the collector's threshold, which is routine.
        Threshold = "threshold",
        /// The old generation is too full for the next young collection.
        OldSpaceLow = "old-space-low",
        /// Classes were due to be unloaded.
        ClassUnloading = "class-unloading",
        /// None of these; the label says what.
        Other = "other",
    }
}

named_enum! {
    /// How far marking had come when a pause took it over.
    HaltKind {
        /// No concurrent work was left, which is routine.
        Complete = "complete",
        /// Marking began too late or ran too slowly.
        Incomplete = "incomplete",
        /// A state that gcscope does not know.
        Other = "other",
    }
}

named_enum! {
    /// Why the marking done so far was discarded.
    AbortKind {
        /// A collection was needed before marking had come far enough to be of use.
        InsufficientProgress = "insufficient-progress",
        /// Too many references from old objects to young ones to keep track of.
        RememberedSetOverflow = "remembered-set-overflow",
        /// A tool needed to walk the heap.
        Tooling = "tooling",
        /// An idle or checkpoint collection starts afresh, which is harmless.
        Restart = "restart",
        /// None of these; the label says what.
        Other = "other",
    }
}

named_enum! {
    /// Why a young collection became a global one.
    PercolationKind {
        /// The old generation lacks room for what would be promoted.
        OldSpaceLow = "old-space-low",
        /// Concurrent marking was ready for its final pause, which is routine.
        MarkingFinished = "marking-finished",
        /// Native code had pinned objects.
        CriticalRegion = "critical-region",
        /// Too many references from old objects to young ones to keep track of.
        RememberedSetOverflow = "remembered-set-overflow",
        /// The collector chose to, as for unloading classes.
        Policy = "policy",
        /// None of these; the label says what.
        Other = "other",
    }
}

/// The decision to begin marking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kickoff {
    /// Why marking began.
    pub reason: Reason<KickoffKind>,
    /// What the collector reckons the program can still allocate before marking must be done.
    pub free: Option<u64>,
    /// The value of `free` at which marking is meant to begin.
    pub threshold: Option<u64>,
    /// Free bytes in the old generation.
    pub old_free: Option<u64>,
    /// Free bytes in the young generation.
    pub young_free: Option<u64>,
}

impl Kickoff {
    /// A kickoff with no figures.
    pub fn new(reason: Reason<KickoffKind>) -> Self {
        Self { reason, free: None, threshold: None, old_free: None, young_free: None }
    }
}

/// How concurrent marking ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MarkingEnd {
    /// It asked for its own final pause.
    Completed,
    /// A collection arrived, and finished it in a pause.
    Halted(Reason<HaltKind>),
    /// A collection arrived, and marked again from the start.
    Aborted(Reason<AbortKind>),
}

/// What marking got done while the program ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tracing {
    /// What the collector expected to have to trace.
    pub target: Option<u64>,
    /// The bytes that it did trace.
    pub traced: Option<u64>,
    /// The part traced by the program's own threads, as a tax on allocating.
    pub by_mutators: Option<u64>,
    /// The part traced by the collector's background threads.
    pub by_helpers: Option<u64>,
    /// Dirty cards cleaned.
    pub cards_cleaned: Option<u64>,
}

/// Allocations that were taxed with marking work, by the share of that work which they did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AllocationTax {
    /// Those that did none, up to a quarter, up to half, up to three quarters, and more.
    pub buckets: [u64; 5],
}

impl AllocationTax {
    /// How many allocations were taxed.
    pub fn total(self) -> u64 {
        self.buckets.into_iter().fold(0, u64::saturating_add)
    }

    /// The sums of both, count by count.
    pub fn saturating_add(self, other: Self) -> Self {
        Self {
            buckets: std::array::from_fn(|at| self.buckets[at].saturating_add(other.buckets[at])),
        }
    }
}

/// The marking of one concurrent [`Cycle`](crate::Cycle), with the same id, start and end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marking {
    /// The id of its cycle.
    pub cycle: Option<GcId>,
    /// When its cycle began.
    pub start: Option<Nanos>,
    /// When its cycle ended.
    pub end: Option<Nanos>,
    /// `None` if it lies outside the input.
    pub kickoff: Option<Kickoff>,
    /// `None` if it lies outside the input.
    pub ending: Option<MarkingEnd>,
    /// What was done while the program ran.
    pub tracing: Tracing,
    /// Cards that were left for the final pause.
    pub cards_cleaned_in_pause: Option<u64>,
    /// How often the work stack overflowed in this cycle.
    pub overflows: Option<u64>,
    /// What marking cost allocating threads, where the collector says.
    pub tax: Option<AllocationTax>,
    /// Where the input records the ending or, without one, the kickoff.
    pub position: Position,
}

impl Marking {
    /// A marking of which nothing is known yet.
    pub fn new(position: Position) -> Self {
        Self {
            cycle: None,
            start: None,
            end: None,
            kickoff: None,
            ending: None,
            tracing: Tracing::default(),
            cards_cleaned_in_pause: None,
            overflows: None,
            tax: None,
            position,
        }
    }
}

/// A young collection that became a global one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Percolation {
    /// When it happened.
    pub time: Option<Nanos>,
    /// Why the young collection was not enough.
    pub reason: Reason<PercolationKind>,
    /// Where the input records it.
    pub position: Position,
}

impl Percolation {
    /// A percolation for this `reason`.
    pub fn new(time: Option<Nanos>, reason: Reason<PercolationKind>, position: Position) -> Self {
        Self { time, reason, position }
    }
}
