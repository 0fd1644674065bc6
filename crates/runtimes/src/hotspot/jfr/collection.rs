//! The events that share a GC id.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use gcscope_model::{
    Cause, CauseKind, CpuTime, GcId, IncidentKind, Interval, Nanos, PauseKind, Position, Scope,
};

use super::fields::Fields;
use crate::common::run::Writer;
use crate::emitted::{self, Detail};
use crate::hotspot::cause;

/// Boxed, since keys that come in order leave a tree's nodes half empty.
pub(super) type Collections = BTreeMap<GcId, Box<Collection>>;

/// When an event happened and where it is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    pub(super) interval: Interval,
    pub(super) position: Position,
}

/// `jdk.GarbageCollection`, written as a collection ends.
#[derive(Debug)]
pub(super) struct Summary {
    pub(super) stamp: Stamp,
    pub(super) name: Option<Arc<str>>,
    pub(super) cause: Option<Arc<str>>,
    pub(super) paused: Option<Nanos>,
    pub(super) longest_pause: Option<Nanos>,
    pub(super) stated: Option<Stated>,
}

/// What `gcscope-emit` says outright, and for a JVM has to be worked out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stated {
    pub(super) scope: Scope,
    pub(super) concurrent: bool,
    pub(super) aborted: bool,
}

impl Stated {
    pub(super) fn read(fields: &Fields<'_>) -> Option<Self> {
        let word = fields.text("scope")?;
        Some(Self {
            scope: Scope::ALL.iter().copied().find(|scope| scope.name() == word)?,
            concurrent: fields.integer("concurrent")? == 1,
            aborted: fields.integer("aborted")? == 1,
        })
    }
}

#[derive(Debug)]
pub(super) struct PauseEvent {
    pub(super) stamp: Stamp,
    pub(super) name: Arc<str>,
    /// `None` for the pause of a stop-the-world collection, which has the same name whatever it does.
    own_kind: Option<PauseKind>,
}

impl PauseEvent {
    pub(super) fn new(stamp: Stamp, name: Arc<str>) -> Self {
        Self { stamp, own_kind: Self::kind_named(&name), name }
    }

    /// The generation that Shenandoah says it works on.
    pub(super) fn generation(&self) -> Option<Scope> {
        let name = self.name.to_ascii_lowercase();
        let scopes = [("(young", Scope::Young), ("(old", Scope::Old), ("(global", Scope::Whole)];
        scopes.into_iter().find(|(word, _)| name.contains(word)).map(|(_, scope)| scope)
    }

    fn kind_named(name: &str) -> Option<PauseKind> {
        Some(match name.split('(').next().unwrap_or_default().trim() {
            "GC Pause" => return None,
            "Initial Mark" | "Pause Mark Start" | "Pause Init Mark" => PauseKind::InitialMark,
            "Final Mark" | "GC remark" | "Pause Remark" | "Pause Mark End" | "Pause Final Mark" => {
                PauseKind::FinalMark
            }
            "GC cleanup" | "Pause Cleanup" | "Pause Final Roots" => PauseKind::Cleanup,
            "Pause Relocate"
            | "Pause Relocate Start"
            | "Pause Init Update Refs"
            | "Pause Final Update Refs"
            | "Pause Final Evac" => PauseKind::Relocate,
            "Pause Degenerated GC" => PauseKind::Degenerated,
            "Pause Full" => PauseKind::Full,
            "Pause Young" => PauseKind::Young,
            "Pause Mixed" => PauseKind::Mixed,
            "Pause Increment" => PauseKind::Increment,
            _ => PauseKind::Other,
        })
    }

    /// Whether it is a collection of its own rather than a step of a concurrent cycle.
    pub(super) fn is_whole_collection(&self) -> bool {
        use PauseKind::{Degenerated, Full, Mixed, Young};
        matches!(self.own_kind, None | Some(Young | Mixed | Degenerated | Full))
    }
}

/// Bytes in use, and the room for them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    pub(super) used: u64,
    pub(super) capacity: Option<u64>,
}

/// The heap before or after a collection.
#[derive(Debug, Default)]
pub(super) struct HeapState {
    pub(super) whole: Option<(Stamp, Use)>,
    pub(super) young: Option<Use>,
    pub(super) eden: Option<Use>,
    pub(super) survivor: Option<Use>,
    pub(super) old: Option<Use>,
    pub(super) metaspace: Option<Use>,
}

/// Any of its events may be missing: disabled, lost, or outside the recording.
#[derive(Debug)]
pub(super) struct Collection {
    /// From its first event to its last, with the position of the first one read.
    pub(super) seen: Stamp,
    pub(super) summary: Option<Summary>,
    /// What `jdk.YoungGarbageCollection` or `jdk.OldGarbageCollection` shows it to collect.
    pub(super) generation: Option<Scope>,
    /// G1's kind of young collection, such as `Mixed`.
    pub(super) g1_type: Option<Arc<str>>,
    pub(super) pauses: Vec<PauseEvent>,
    pub(super) cpu_times: Vec<(Nanos, CpuTime)>,
    pub(super) before: HeapState,
    pub(super) after: HeapState,
    /// Bytes of G1's collection set that were copied or left in place.
    pub(super) survived: Option<u64>,
    /// At most one of a kind, though each worker reports its own failures.
    pub(super) failures: Vec<(IncidentKind, Stamp)>,
    /// From `gcscope-emit`, in the order reported.
    pub(super) details: Vec<(Detail, [u64; 5], Stamp)>,
}

impl Collection {
    pub(super) fn new(seen: Stamp) -> Self {
        Self {
            seen,
            summary: None,
            generation: None,
            g1_type: None,
            pauses: Vec::new(),
            cpu_times: Vec::new(),
            before: HeapState::default(),
            after: HeapState::default(),
            survived: None,
            failures: Vec::new(),
            details: Vec::new(),
        }
    }

    /// The name of the collector that ran it, or nothing.
    pub(super) fn name(&self) -> &str {
        self.summary.as_ref().and_then(|summary| summary.name.as_deref()).unwrap_or_default()
    }

    /// Such as `G1New (Mixed)`; empty if unknown.
    pub(super) fn label(&self) -> Cow<'_, str> {
        match (self.name(), &self.g1_type) {
            (name, Some(kind)) if !name.is_empty() => [name, " (", kind, ")"].concat().into(),
            (name, _) => name.into(),
        }
    }

    pub(super) fn cause(&self, out: &mut Writer<'_>) -> Option<Cause> {
        let mut cause = cause::named(self.cause_label()?.as_bytes(), out);
        if self.stated().is_some() {
            cause.kind = emitted::cause(self.cause_label()?).unwrap_or(cause.kind);
        } else if self.is_shenandoah_rescue() {
            cause.kind = CauseKind::AllocationStall;
        }
        Some(cause)
    }

    pub(super) fn stated(&self) -> Option<Stated> {
        self.summary.as_ref()?.stated
    }

    pub(super) fn kind_of(&self, pause: &PauseEvent) -> PauseKind {
        pause.own_kind.unwrap_or(match self.stated_scope() {
            Scope::Young => PauseKind::Young,
            Scope::Mixed => PauseKind::Mixed,
            Scope::Whole => PauseKind::Full,
            _ => PauseKind::Other,
        })
    }

    pub(super) fn pause_of(&self, kind: PauseKind) -> Option<&PauseEvent> {
        self.pauses.iter().find(|pause| self.kind_of(pause) == kind)
    }

    /// What it collects, given that the program stands still throughout.
    pub(super) fn stopped_scope(&self) -> Scope {
        let named = self.pauses.iter().find(|pause| pause.own_kind.is_some());
        match (self.stated_scope(), named) {
            (Scope::Unknown, Some(pause)) => pause.generation().unwrap_or(Scope::Whole),
            (scope, _) => scope,
        }
    }

    fn stated_scope(&self) -> Scope {
        match (self.name(), self.generation) {
            _ if self.g1_type.as_deref() == Some("Mixed") => Scope::Mixed,
            ("G1New" | "DefNew" | "ParNew" | "ParallelScavenge", _) => Scope::Young,
            ("G1Full" | "SerialOld" | "ParallelOld" | "PSMarkSweep" | "ConcurrentMarkSweep", _) => {
                Scope::Whole
            }
            (_, Some(Scope::Young)) => Scope::Young,
            (_, Some(_)) => Scope::Whole,
            _ => Scope::Unknown,
        }
    }

    /// Whether the program ran during it; `None` if its events do not tell.
    pub(super) fn is_concurrent(&self) -> Option<bool> {
        if let Some(stated) = self.stated() {
            return Some(stated.concurrent);
        }
        if self.pauses.iter().any(|pause| !pause.is_whole_collection()) {
            return Some(true);
        }
        match self.name() {
            _ if !self.pauses.is_empty() || self.is_shenandoah_rescue() => Some(false),
            "G1Old" | "ConcurrentMarkSweep" => Some(true),
            name if name.starts_with('Z') || name.starts_with("Shenandoah") => Some(true),
            "" => None,
            _ => Some(false),
        }
    }

    fn cause_label(&self) -> Option<&str> {
        self.summary.as_ref()?.cause.as_deref()
    }

    /// Shenandoah stops the program when a thread has already found no memory.
    fn is_shenandoah_rescue(&self) -> bool {
        self.name().starts_with("Shenandoah")
            && self.cause_label().is_some_and(|cause| cause.contains("Allocation Failure"))
    }
}
