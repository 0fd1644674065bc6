//! One event of the log: an outer element with what its inner ones add.

use gcscope_model::{
    AbortKind, Cause, CpuTime, GcId, HaltKind, IncidentKind, Kickoff, Name, Nanos, PauseKind,
    PercolationKind, Position, Reason, Tracing,
};

use super::asides::Said;
use super::memory::Memory;
use super::words::Collection;
use crate::emitted::figures::Figure;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stanza {
    pub(super) body: Body,
    /// The id of the cycle that it starts or belongs to.
    pub(super) cycle: Option<GcId>,
    pub(super) position: Position,
    /// Its timestamp, read as if UTC.
    pub(super) wall: Option<Nanos>,
    /// Its place on the run's clock, once that is settled.
    pub(super) time: Option<Nanos>,
    /// The runtime warns that the interval or duration it gives is wrong.
    pub(super) clock_error: bool,
    /// Part of it is lost.
    pub(super) cut: bool,
    /// How many ids are missing just before it.
    pub(super) missing: u64,
    /// How often ids have gone missing so far. Stanzas that differ in this may not be neighbours.
    pub(super) holes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Body {
    /// The header, which each rotated part repeats with a later id.
    Initialized {
        at_start: bool,
        /// The process goes on from a snapshot (CRIU).
        restored: bool,
    },
    ExclusiveStart {
        interval: Option<Nanos>,
        time_to_stop: Option<Nanos>,
    },
    ExclusiveEnd {
        duration: Option<Nanos>,
    },
    /// Why the program was stopped.
    Trigger(Cause),
    CycleStart {
        of: Typed,
        interval: Option<Nanos>,
    },
    /// A global collection takes over balanced's global marking.
    CycleContinue,
    CycleEnd(Typed),
    IncrementStart {
        of: Typed,
        memory: Memory,
    },
    IncrementEnd {
        of: Typed,
        memory: Memory,
        cpu: Option<CpuTime>,
    },
    Allocated(Option<u64>),
    Operation(Operation),
    /// Timed work in a pause that is not collecting.
    Chore {
        name: Name,
        duration: Option<Nanos>,
    },
    Percolate(Reason<PercolationKind>),
    Kickoff {
        kickoff: Kickoff,
        target: Option<u64>,
    },
    FinalCollection {
        tracing: Tracing,
        overflows: Option<u64>,
        card_cleaning_reason: Option<Name>,
    },
    Halted {
        reason: Reason<HaltKind>,
        /// The mode that marking had reached.
        status: Option<Name>,
        card_cleaning_threshold: Option<u64>,
        tracing: Tracing,
    },
    Aborted(Reason<AbortKind>),
    ConcurrentStart(Typed),
    ConcurrentEnd {
        of: Typed,
        operation: Option<Operation>,
    },
    Event(Option<IncidentKind>),
    Marker,
    /// `None` if it cannot be read.
    Aside(Option<Said>),
}

/// A `type` attribute, classified and as written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Typed {
    pub(super) collection: Collection,
    pub(super) label: Name,
    /// The kind of pause that it names in place of a collection.
    pub(super) pause: Option<PauseKind>,
}

/// A `gc-op`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    pub(super) kind: OperationKind,
    pub(super) name: Name,
    pub(super) duration: Option<Nanos>,
    pub(super) details: Details,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OperationKind {
    Compact,
    /// Metronome's summary of many short pauses.
    Heartbeat,
    /// Metronome finishes a cycle in one pause.
    Synchronous,
    Other,
}

/// What the elements inside a `gc-op` say.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Details {
    pub(super) tenure_age: Option<u8>,
    /// The runtime leaves it out when it is zero.
    pub(super) tenured: u64,
    pub(super) tenured_is_unreadable: bool,
    pub(super) tenure_failed: bool,
    pub(super) collects_old_regions: bool,
    pub(super) traced: Option<u64>,
    pub(super) cards_cleaned: Option<u64>,
    /// Work-stack overflows since the process started.
    pub(super) overflows: Option<u64>,
    pub(super) moved: Option<u64>,
    pub(super) compaction_reason: Option<Name>,
    pub(super) cause: Option<Cause>,
    pub(super) quanta: Option<Quanta>,
    /// The least and the most free bytes.
    pub(super) free: Option<(u64, u64)>,
    pub(super) card_cleaning_reason: Option<Name>,
    /// The work that it did. No operation states more figures than this.
    pub(super) work: [Option<(&'static Figure, u64)>; 10],
    /// In the order of [`IncidentKind::ALL`].
    warnings: [bool; IncidentKind::ALL.len()],
}

impl Details {
    pub(super) fn add_work(&mut self, figure: &'static Figure, amount: Option<u64>) {
        let slot = self.work.iter_mut().find(|slot| slot.is_none_or(|(known, _)| known == figure));
        if let Some((slot, amount)) = slot.zip(amount) {
            *slot = Some((figure, slot.map_or(0, |(_, sum)| sum).saturating_add(amount)));
        }
    }

    pub(super) fn warn(&mut self, kind: IncidentKind) {
        self.warnings[kind as usize] = true;
    }

    pub(super) fn warns_of(&self, kind: IncidentKind) -> bool {
        self.warnings[kind as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Quanta {
    pub(super) label: Name,
    pub(super) count: u64,
    pub(super) mean: Nanos,
    pub(super) max: Nanos,
}
