//! What outputs are given.

use std::time::Duration;

use crate::{
    Attributes, Cause, Ending, Heap, MarkingSnapshot, MmuReport, Name, PauseKind, PercolateReason,
    Scope, Work,
};

/// Something that the collector reported. Every output sees the same times.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Event {
    /// When it happened or ended. It lies before a `start` only if a custom clock ran backwards.
    pub time: u64,
    /// The id of the cycle that it belongs to, or 0.
    pub cycle: u32,
    pub kind: EventKind,
}

/// The kinds of [`Event`]. An output that is attached late may see an end without its beginning.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum EventKind {
    /// The first event of each output.
    Attached(Identity),
    /// The last event of each output.
    Detached,
    /// Events were dropped here because outputs fell behind.
    #[non_exhaustive]
    Lost {
        packets: u64,
        others: u64,
    },
    CycleBegin(Collection),
    /// `start` is `None` if nothing was listening then.
    #[non_exhaustive]
    CycleEnd {
        collection: Collection,
        start: Option<u64>,
        aborted: bool,
    },
    #[non_exhaustive]
    PauseBegin {
        collection: Collection,
        kind: PauseKind,
    },
    #[non_exhaustive]
    PauseEnd {
        kind: PauseKind,
        start: u64,
        cpu: Option<CpuTime>,
    },
    PhaseBegin(PhaseInfo),
    #[non_exhaustive]
    PhaseEnd {
        phase: PhaseInfo,
        start: u64,
        work: Work,
        attributes: Attributes,
    },
    #[non_exhaustive]
    Packet {
        name: Name,
        worker: u32,
        start: u64,
        attributes: Attributes,
    },
    HeapBefore(Heap),
    HeapAfter(Heap),
    #[non_exhaustive]
    Kickoff {
        stats: MarkingSnapshot,
        heap: Heap,
    },
    #[non_exhaustive]
    MarkingEnd {
        stats: MarkingSnapshot,
        ending: Ending,
    },
    Percolate(PercolateReason),
    Mmu(MmuReport),
    #[non_exhaustive]
    Mark {
        name: Name,
        attributes: Attributes,
    },
    HarnessBegin,
    HarnessEnd,
}

/// Who is reporting, and since when.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Identity {
    pub collector: Name,
    /// Empty if it was not given, as is `version`.
    pub runtime: Name,
    pub version: Name,
    pub heap_max: Option<u64>,
    /// When the emitter was made.
    pub origin: u64,
    /// The same moment, since the Unix epoch.
    pub unix_origin: Duration,
}

/// What sort of cycle one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Collection {
    pub scope: Scope,
    pub cause: Cause,
    /// The program runs during part of it.
    pub concurrent: bool,
}

/// What a phase is called and where it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhaseInfo {
    pub name: Name,
    /// 0 for a step of the pause or the cycle itself, more for a part of another phase.
    pub depth: u8,
    /// It runs beside the program rather than in a pause.
    pub concurrent: bool,
}

/// Nanoseconds of CPU time that the whole process used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuTime {
    pub user: u64,
    pub system: u64,
}

impl CpuTime {
    pub(crate) fn since(self, earlier: Self) -> Self {
        Self {
            user: self.user.saturating_sub(earlier.user),
            system: self.system.saturating_sub(earlier.system),
        }
    }
}

/// `duration` in nanoseconds, up to 584 years.
pub(crate) fn nanos(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}
