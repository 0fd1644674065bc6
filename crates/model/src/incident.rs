//! Trouble that the collector itself reports.

use crate::{GcId, Nanos, Position, Space};

named_enum! {
    /// What went wrong for the collector.
    IncidentKind {
        /// An allocation failed for good.
        OutOfMemory = "out-of-memory",
        /// No room to copy live objects to.
        EvacuationFailure = "evacuation-failure",
        /// Objects stayed in place because native code had pinned them.
        PinnedEvacuation = "pinned-evacuation",
        /// No room in the old generation for survivors.
        PromotionFailure = "promotion-failure",
        /// The old generation filled before its concurrent collection ended.
        ConcurrentModeFailure = "concurrent-mode-failure",
        /// A degenerated collection freed too little and became a full one.
        UpgradeToFull = "upgrade-to-full",
        /// Marking had more objects to visit than its stack holds.
        MarkStackOverflow = "mark-stack-overflow",
        /// Too many references from old objects to young ones to keep track of.
        RememberedSetOverflow = "remembered-set-overflow",
        /// Collections take nearly all the time and free almost nothing.
        ExcessiveGc = "excessive-gc-warning",
        /// An allocation gave up waiting for native code to let a collection run.
        GcLockerGaveUp = "gc-locker-timeout",
    }
}

/// One occurrence of trouble.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Incident {
    /// What went wrong.
    pub kind: IncidentKind,
    /// When it happened.
    pub time: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// Where the input records it.
    pub position: Position,
    /// The space that ran out, where the input says that it was not the heap as a whole.
    pub space: Option<Space>,
}

impl Incident {
    /// An incident that concerns no one space.
    pub fn new(
        kind: IncidentKind,
        time: Option<Nanos>,
        cycle: Option<GcId>,
        position: Position,
    ) -> Self {
        Self { kind, time, cycle, position, space: None }
    }
}
