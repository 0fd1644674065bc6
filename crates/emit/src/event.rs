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
    /// What happened.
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
        /// How many were work packets.
        packets: u64,
        /// How many were of other kinds.
        others: u64,
    },
    /// A cycle began.
    CycleBegin(Collection),
    /// `start` is `None` if nothing was listening then.
    #[non_exhaustive]
    CycleEnd {
        /// What sort of cycle it is.
        collection: Collection,
        /// When it began.
        start: Option<u64>,
        /// It was given up.
        aborted: bool,
    },
    /// The collector stopped the program.
    #[non_exhaustive]
    PauseBegin {
        /// What sort of cycle it is.
        collection: Collection,
        /// What the collector does in it.
        kind: PauseKind,
    },
    /// The program runs again.
    #[non_exhaustive]
    PauseEnd {
        /// What the collector does in it.
        kind: PauseKind,
        /// When it began.
        start: u64,
        /// What the process used meanwhile, where that is known.
        cpu: Option<CpuTime>,
        /// How long before `start` threads were asked to stop, if the collector said.
        time_to_safepoint: Option<u64>,
    },
    /// A phase began.
    PhaseBegin(PhaseInfo),
    /// A phase ended.
    #[non_exhaustive]
    PhaseEnd {
        /// Which one.
        phase: PhaseInfo,
        /// When it began.
        start: u64,
        /// What it got done.
        work: Work,
        /// What the collector attached to it.
        attributes: Attributes,
    },
    /// A worker finished a work packet.
    #[non_exhaustive]
    Packet {
        /// The packet's type.
        name: Name,
        /// The worker's number.
        worker: u32,
        /// When it began.
        start: u64,
        /// What the collector attached to it.
        attributes: Attributes,
    },
    /// A thread has waited for free memory.
    #[non_exhaustive]
    AllocationStall {
        /// What the collector calls the thread.
        thread: Name,
        /// When it began to wait.
        start: u64,
    },
    /// Use of the heap before a collection.
    HeapBefore(Heap),
    /// Use of the heap after it.
    HeapAfter(Heap),
    /// Concurrent marking began.
    #[non_exhaustive]
    Kickoff {
        /// The statistics at that moment.
        stats: MarkingSnapshot,
        /// Use of the heap at that moment.
        heap: Heap,
    },
    /// Concurrent marking ended.
    #[non_exhaustive]
    MarkingEnd {
        /// The statistics at that moment.
        stats: MarkingSnapshot,
        /// How it did.
        ending: Ending,
    },
    /// A young collection became a global one.
    Percolate(PercolateReason),
    /// The pause time in the latest slice, against the goal.
    Mmu(MmuReport),
    /// A named instant.
    #[non_exhaustive]
    Mark {
        /// What the collector calls it.
        name: Name,
        /// What the collector attached to it.
        attributes: Attributes,
    },
    /// The measured part of a benchmark began.
    HarnessBegin,
    /// The measured part of a benchmark ended.
    HarnessEnd,
    /// The emitter is closed, so the run is over. Only `Detached` follows.
    Closed,
}

/// Who is reporting, and since when.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Identity {
    /// The name that the emitter was made with.
    pub collector: Name,
    /// Empty if it was not given, as is `version`.
    pub runtime: Name,
    /// The runtime's version.
    pub version: Name,
    /// The most bytes that the heap may grow to.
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
    /// What it collects.
    pub scope: Scope,
    /// Why it began.
    pub cause: Cause,
    /// The program runs during part of it.
    pub concurrent: bool,
}

/// What a phase is called and where it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhaseInfo {
    /// The collector's word for it.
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
    /// In user mode.
    pub user: u64,
    /// In the kernel.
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
