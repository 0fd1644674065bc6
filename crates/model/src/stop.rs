//! Ways other than a GC pause in which a program's threads stand still.

use crate::table::fields;
use crate::{Extent, Name, Nanos, Position};

/// The runtime stopped every thread, for GC or for something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Safepoint {
    /// From asking threads to stop until they may run again.
    pub extent: Extent,
    /// The part of it spent waiting for threads to stop.
    pub time_to_safepoint: Option<Nanos>,
    /// The part of it that is also recorded as pauses.
    pub paused: Nanos,
    /// The runtime's words for what was done.
    pub operation: Option<Name>,
    /// The collector asked for it.
    pub for_gc: bool,
    /// Where the input records it.
    pub position: Position,
}

fields!(Safepoint { extent, time_to_safepoint, paused, operation, for_gc, position });

impl Safepoint {
    /// A safepoint that is not for GC, and of which nothing more is known.
    pub fn new(extent: Extent, position: Position) -> Self {
        Self {
            extent,
            time_to_safepoint: None,
            paused: 0,
            operation: None,
            for_gc: false,
            position,
        }
    }
}

named_enum! {
    /// What a stalled thread waited for.
    StallKind {
        /// Free memory.
        Allocation = "allocation",
        /// An object that the collector was moving.
        Relocation = "relocation",
        /// Delays imposed on an allocating thread, summed over one cycle.
        Pacing = "pacing",
        /// Marking that allocating threads were made to do, summed over threads and one cycle.
        Assist = "assist",
        /// Short steps of marking on the program's only thread, summed over one cycle.
        MarkingSteps = "marking-steps",
    }
}

impl StallKind {
    /// Whether a stall is the sum of many waits, which lie somewhere before its end.
    pub fn is_summed(self) -> bool {
        matches!(self, Self::Pacing | Self::Assist | Self::MarkingSteps)
    }
}

/// One thread of the program waited for the collector while others could run. Stalls may overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stall {
    /// When it began and how long it lasted.
    pub extent: Extent,
    /// What the thread waited for.
    pub kind: StallKind,
    /// The thread's name.
    pub thread: Option<Name>,
    /// Where the input records it.
    pub position: Position,
}

fields!(Stall { extent, kind, thread, position });

impl Stall {
    /// A stall of `thread`.
    pub fn new(extent: Extent, kind: StallKind, thread: Option<Name>, position: Position) -> Self {
        Self { extent, kind, thread, position }
    }
}
