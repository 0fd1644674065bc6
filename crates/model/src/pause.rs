//! Stop-the-world pauses, their phases and the goal they are held to.

use crate::{Cause, Extent, GcId, Name, Nanos, Position};

named_enum! {
    /// What the collector did in a pause.
    PauseKind {
        Young = "young",
        /// The young generation and part of the old.
        Mixed = "mixed",
        /// The whole heap; also a young pause that turned into this.
        Full = "full",
        /// A concurrent cycle that ran out of memory and was finished in a pause.
        Degenerated = "degenerated",
        /// Begins concurrent marking.
        InitialMark = "initial-mark",
        /// Ends concurrent marking.
        FinalMark = "final-mark",
        Cleanup = "cleanup",
        /// Begins or ends concurrent moving of objects or updating of references.
        Relocate = "relocate",
        /// One slice of a collection that is spread over many pauses.
        Increment = "increment",
        Other = "other",
    }
}

/// CPU time of the whole process during a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuTime {
    pub user: Nanos,
    pub system: Nanos,
    /// Elapsed time, measured with the same rounding as the other two.
    pub real: Nanos,
}

impl CpuTime {
    pub fn new(user: Nanos, system: Nanos, real: Nanos) -> Self {
        Self { user, system, real }
    }

    pub fn saturating_add(self, other: Self) -> Self {
        Self {
            user: self.user.saturating_add(other.user),
            system: self.system.saturating_add(other.system),
            real: self.real.saturating_add(other.real),
        }
    }
}

/// One stop-the-world GC pause, with the duration the runtime reports. Pauses never nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pause {
    pub extent: Extent,
    pub kind: PauseKind,
    /// The runtime's words for it, without the cause.
    pub label: Name,
    pub cause: Option<Cause>,
    pub cycle: Option<GcId>,
    pub cpu: Option<CpuTime>,
    pub position: Position,
}

impl Pause {
    pub fn new(extent: Extent, kind: PauseKind, label: Name, position: Position) -> Self {
        Self { extent, kind, label, cause: None, cycle: None, cpu: None, position }
    }
}

/// A step inside a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phase {
    pub extent: Extent,
    pub name: Name,
    /// 0 for a step of the pause itself, more for a part of another phase. Phases of depth 0 do
    /// not overlap.
    pub depth: u8,
    /// It processes soft, weak, final or phantom references.
    pub references: bool,
}

impl Phase {
    pub fn new(extent: Extent, name: Name, depth: u8) -> Self {
        Self { extent, name, depth, references: false }
    }
}

/// At most `max` of pause in any `slice` of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PauseGoal {
    pub max: Nanos,
    pub slice: Nanos,
}

impl PauseGoal {
    /// `None` unless `0 < max <= slice`.
    pub fn new(max: Nanos, slice: Nanos) -> Option<Self> {
        (0 < max && max <= slice).then_some(Self { max, slice })
    }
}

/// The collector's own figure for the pause time in the slice that a pause ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GoalReport {
    pub time: Option<Nanos>,
    pub cycle: Option<GcId>,
    pub goal: PauseGoal,
    pub paused: Nanos,
    /// The collector counts this slice as a miss.
    pub violated: bool,
    pub position: Position,
}

impl GoalReport {
    pub fn new(time: Option<Nanos>, goal: PauseGoal, paused: Nanos, position: Position) -> Self {
        Self { time, cycle: None, goal, paused, violated: paused > goal.max, position }
    }
}
