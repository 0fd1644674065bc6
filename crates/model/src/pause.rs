//! Stop-the-world pauses, their phases and the goal they are held to.

use crate::table::fields;
use crate::{Cause, Extent, GcId, Name, Nanos, Position};

named_enum! {
    /// What the collector did in a pause.
    PauseKind {
        /// The young generation alone.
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
        /// Frees empty regions after marking.
        Cleanup = "cleanup",
        /// Begins or ends concurrent moving of objects or updating of references.
        Relocate = "relocate",
        /// One slice of a collection that is spread over many pauses.
        Increment = "increment",
        /// None of these; the label says what.
        Other = "other",
    }
}

/// CPU time of the whole process during a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuTime {
    /// In user mode, summed over threads.
    pub user: Nanos,
    /// In the kernel, summed over threads.
    pub system: Nanos,
    /// Elapsed time, measured with the same rounding as the other two.
    pub real: Nanos,
}

fields!(CpuTime { user, system, real });

impl CpuTime {
    /// The three times, in the order in which HotSpot logs them.
    pub fn new(user: Nanos, system: Nanos, real: Nanos) -> Self {
        Self { user, system, real }
    }

    /// The sums of both, time by time.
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
    /// When it began and how long it took.
    pub extent: Extent,
    /// What the collector did in it.
    pub kind: PauseKind,
    /// The runtime's words for it, without the cause.
    pub label: Name,
    /// Why it happened, where the input says.
    pub cause: Option<Cause>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// CPU time, where the input gives it.
    pub cpu: Option<CpuTime>,
    /// Where the input records it.
    pub position: Position,
}

fields!(Pause { extent, kind, label, cause, cycle, cpu, position });

impl Pause {
    /// A pause with no cause, cycle or CPU time.
    pub fn new(extent: Extent, kind: PauseKind, label: Name, position: Position) -> Self {
        Self { extent, kind, label, cause: None, cycle: None, cpu: None, position }
    }
}

/// A step inside a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phase {
    /// When it began and how long it took.
    pub extent: Extent,
    /// The runtime's words for it.
    pub name: Name,
    /// 0 for a step of the pause itself, more for a part of another phase. Phases of depth 0 do
    /// not overlap.
    pub depth: u8,
    /// It processes soft, weak, final or phantom references.
    pub references: bool,
}

fields!(Phase { extent, name, depth, references });

impl Phase {
    /// A phase that does not process references.
    pub fn new(extent: Extent, name: Name, depth: u8) -> Self {
        Self { extent, name, depth, references: false }
    }
}

/// At most `max` of pause in any `slice` of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PauseGoal {
    /// The pause time allowed.
    pub max: Nanos,
    /// The length of the sliding window.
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
    /// When the slice ends.
    pub time: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// The goal that the collector works to.
    pub goal: PauseGoal,
    /// The pause time in the slice.
    pub paused: Nanos,
    /// The collector counts this slice as a miss.
    pub violated: bool,
    /// Where the input records it.
    pub position: Position,
}

impl GoalReport {
    /// A report that counts as a miss if `paused` is over the goal.
    pub fn new(time: Option<Nanos>, goal: PauseGoal, paused: Nanos, position: Position) -> Self {
        Self { time, cycle: None, goal, paused, violated: paused > goal.max, position }
    }
}
