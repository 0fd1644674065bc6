//! Collections, their causes and their concurrent phases.

use std::num::NonZeroU32;

use crate::table::fields;
use crate::{Extent, Name, Nanos, Position};

/// Identifies a [`Cycle`] within its run: the runtime's own GC id, or a count where it has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GcId(pub u32);

fields!(GcId { 0 });

named_enum! {
    /// The part of the heap that a cycle collects.
    Scope {
        /// The young generation alone.
        Young = "young",
        /// The young generation and part of the old.
        Mixed = "mixed",
        /// The old generation alone.
        Old = "old",
        /// Every generation, or a heap that has none.
        Whole = "whole",
        /// The input does not say.
        Unknown = "unknown",
    }
}

named_enum! {
    /// How a cycle ended.
    Outcome {
        /// It ran to its end.
        Completed = "completed",
        /// Given up, cancelled or taken over by a pause.
        Aborted = "aborted",
        /// Still running where the input ends.
        Unfinished = "unfinished",
    }
}

named_enum! {
    /// Why a collection began.
    CauseKind {
        /// A space filled up.
        Allocation = "allocation",
        /// An object so large that it is allocated apart.
        HumongousAllocation = "humongous-allocation",
        /// Objects in a space for large ones used up its budget.
        LargeAllocation = "large-allocation",
        /// A thread was already waiting for memory.
        AllocationStall = "allocation-stall",
        /// The collector's own forecast or threshold.
        Heuristic = "heuristic",
        /// A timer.
        Periodic = "periodic",
        /// The program asked, as with `System.gc()`.
        Explicit = "explicit",
        /// A tool asked: a heap dump, an inspection or an agent.
        Tooling = "tooling",
        /// Class metadata reached its threshold.
        Metaspace = "metaspace",
        /// Compiled code reached its threshold.
        CodeCache = "code-cache",
        /// Memory outside the heap ran out, and the runtime hoped to free some.
        NativeMemory = "native-memory",
        /// The machine, the container or the runtime's host said that memory is short.
        LowMemory = "low-memory",
        /// Put off until native code left its critical region.
        GcLocker = "gc-locker",
        /// None of these; the label says what.
        Other = "other",
    }
}

/// A cause, classified and in the runtime's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Cause {
    /// What analysis goes by.
    pub kind: CauseKind,
    /// The runtime's words.
    pub label: Name,
    /// The runtime's last try before it fails an allocation.
    pub last_resort: bool,
}

fields!(Cause { kind, label, last_resort });

impl Cause {
    /// A cause that is not a last resort.
    pub fn new(kind: CauseKind, label: Name) -> Self {
        Self { kind, label, last_resort: false }
    }
}

/// What one collection did, for a collector that counts objects and not bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Objects {
    // Each is one more than its count, which keeps an `Option<Objects>` to eight bytes.
    examined: Option<NonZeroU32>,
    unreachable: NonZeroU32,
}

fields!(Objects { examined, unreachable });

impl Objects {
    /// Counts stop at about four billion.
    pub fn new(examined: Option<u64>, unreachable: u64) -> Self {
        let stored = |count: u64| NonZeroU32::MIN.saturating_add(count.min(u32::MAX.into()) as u32);
        Self { examined: examined.map(stored), unreachable: stored(unreachable) }
    }

    /// The objects in the generations that were collected, where the input says.
    pub fn examined(self) -> Option<u64> {
        self.examined.map(|stored| u64::from(stored.get() - 1))
    }

    /// The objects that were found to be garbage.
    pub fn unreachable(self) -> u64 {
        u64::from(self.unreachable.get() - 1)
    }
}

/// One collection. Cycles may overlap, and own the pauses and phases that carry their id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// What its pauses and phases name it by.
    pub id: Option<GcId>,
    /// What it collects.
    pub scope: Scope,
    /// The runtime's words for it.
    pub label: Name,
    /// Why it began, where the input says.
    pub cause: Option<Cause>,
    /// The program ran during part of it.
    pub concurrent: bool,
    /// How it ended.
    pub outcome: Outcome,
    /// When it began.
    pub start: Option<Nanos>,
    /// For an unfinished cycle, where the input ends.
    pub end: Option<Nanos>,
    /// What it examined and found, where the collector counts objects.
    pub objects: Option<Objects>,
    /// Where the input records it.
    pub position: Position,
}

fields!(Cycle { id, scope, label, cause, concurrent, outcome, start, end, objects, position });

impl Cycle {
    /// A completed stop-the-world cycle of which nothing else is known yet.
    pub fn new(id: Option<GcId>, scope: Scope, label: Name, position: Position) -> Self {
        Self {
            id,
            scope,
            label,
            cause: None,
            concurrent: false,
            outcome: Outcome::Completed,
            start: None,
            end: None,
            objects: None,
            position,
        }
    }
}

/// Collector work done beside the program. Its extent includes any pauses that interrupt it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConcurrentPhase {
    /// When it began and how long it took.
    pub extent: Extent,
    /// The runtime's words for it.
    pub name: Name,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// 0 for a step of the cycle itself, more for a part of another phase.
    pub depth: u8,
    /// Where the input records it.
    pub position: Position,
}

fields!(ConcurrentPhase { extent, name, cycle, depth, position });

impl ConcurrentPhase {
    /// A phase of depth 0.
    pub fn new(extent: Extent, name: Name, cycle: Option<GcId>, position: Position) -> Self {
        Self { extent, name, cycle, depth: 0, position }
    }
}
