//! One pause while its record is being read: which brackets are open, and what they have held.

use gcscope_model::{Cause, CpuTime, Extent, GcId, Name, Nanos, PauseKind, Phase, Position, Space};

use super::sizes::Sizes;
use super::token::{Generation, Note, Opener};
use crate::common::plausible::MAX_PHASES;
use crate::common::run::Writer;
use crate::hotspot::processes_references;

const MAX_OPEN: usize = 16;

/// What is said about the heap around one collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct HeapFigures {
    pub(super) total: Option<Sizes>,
    pub(super) young: Option<Sizes>,
    pub(super) old: Option<Sizes>,
    pub(super) metaspace: Option<Sizes>,
    pub(super) eden_and_survivors: Option<[Sizes; 2]>,
}

/// All that a pause's record says, apart from its phases.
#[derive(Clone, Copy, Debug)]
pub(super) struct Draft {
    pub(super) opener: Opener,
    pub(super) cause: Option<Cause>,
    pub(super) id: GcId,
    pub(super) start: Option<Nanos>,
    pub(super) position: Position,
    pub(super) heap: HeapFigures,
    pub(super) cpu: Option<CpuTime>,
    /// Its total is one reading, not a change.
    pub(super) only_marks: bool,
    /// It is a remark that began with a young collection.
    pub(super) scavenged: bool,
    notes: u8,
}

impl Draft {
    pub(super) fn new(opener: Opener, id: GcId, start: Option<Nanos>, position: Position) -> Self {
        Self {
            opener,
            cause: None,
            id,
            start,
            position,
            heap: HeapFigures::default(),
            cpu: None,
            only_marks: false,
            scavenged: false,
            notes: 0,
        }
    }

    pub(super) fn note(&mut self, note: Note) {
        self.notes |= 1 << note as u8;
    }

    pub(super) fn has(&self, note: Note) -> bool {
        self.notes & 1 << note as u8 != 0
    }

    pub(super) fn is_g1(&self) -> bool {
        !matches!(self.opener, Opener::Gc | Opener::FullGc)
    }

    /// Goes by the generations collected: `GC` can end as a full collection, and up to JDK 7
    /// `Full GC` also opens the young one that `ExplicitGCInvokesConcurrent` makes.
    pub(super) fn kind_and_label(&self) -> (PauseKind, &'static str) {
        let (marks, mixed) = (self.has(Note::InitialMark), self.has(Note::Mixed));
        match self.opener {
            Opener::G1Pause if mixed && marks => {
                (PauseKind::Mixed, "GC pause (mixed) (initial-mark)")
            }
            Opener::G1Pause if mixed => (PauseKind::Mixed, "GC pause (mixed)"),
            Opener::G1Pause if marks => (PauseKind::Young, "GC pause (young) (initial-mark)"),
            Opener::G1Pause => (PauseKind::Young, "GC pause (young)"),
            Opener::G1Remark => (PauseKind::FinalMark, "GC remark"),
            Opener::G1Cleanup => (PauseKind::Cleanup, "GC cleanup"),
            _ if self.only_marks && marks => (PauseKind::InitialMark, "CMS-initial-mark"),
            _ if self.only_marks && self.has(Note::Remark) => (PauseKind::FinalMark, "CMS-remark"),
            _ if self.only_marks => (PauseKind::Other, "CMS-initial-mark or CMS-remark"),
            _ if self.heap.old.is_some() => (PauseKind::Full, "Full GC"),
            Opener::FullGc if self.heap.young.is_none() => (PauseKind::Full, "Full GC"),
            _ => (PauseKind::Young, "GC"),
        }
    }

    pub(super) fn set_space(&mut self, space: Space, sizes: Sizes) {
        let slot = match space {
            Space::Young => &mut self.heap.young,
            Space::Old => &mut self.heap.old,
            _ => &mut self.heap.metaspace,
        };
        slot.get_or_insert(sizes);
    }
}

#[derive(Clone, Copy, Debug)]
struct Bracket {
    name: StepName,
    start: Option<Nanos>,
    generation: Option<&'static Generation>,
}

/// The name of a step, and what it tells.
#[derive(Clone, Copy, Debug)]
pub(super) struct StepName {
    name: Name,
    references: bool,
}

impl StepName {
    pub(super) fn new(text: &[u8], out: &mut Writer<'_>) -> Self {
        Self { name: out.intern(text), references: processes_references(text) }
    }
}

impl Bracket {
    fn is_timed(&self) -> bool {
        self.generation.is_none_or(|generation| generation.timed)
    }
}

/// The brackets inside a pause. Those that a duration closes become its phases.
#[derive(Debug, Default)]
pub(super) struct Steps {
    open: Vec<Bracket>,
    pub(super) phases: Vec<Phase>,
}

impl Steps {
    pub(super) fn clear(&mut self) {
        self.open.clear();
        self.phases.clear();
    }

    pub(super) fn are_closed(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn open(
        &mut self,
        name: StepName,
        start: Option<Nanos>,
        generation: Option<&'static Generation>,
    ) {
        if self.open.len() < MAX_OPEN {
            self.open.push(Bracket { name, start, generation });
        }
    }

    /// The space that sizes belong to now, or `None` for the whole heap.
    pub(super) fn space(&self) -> Option<Space> {
        self.open.iter().rev().find_map(|bracket| Some(bracket.generation?.space))
    }

    pub(super) fn close_untimed(&mut self) {
        self.open.pop_if(|bracket| !bracket.is_timed());
    }

    /// Gives `duration` to the innermost step. Returns false if none is open.
    pub(super) fn close(&mut self, duration: Nanos) -> bool {
        let Some(step) = std::iter::from_fn(|| self.open.pop()).find(Bracket::is_timed) else {
            return false;
        };
        self.add(step.name, Extent::starting_at(step.start, duration), 0);
        true
    }

    /// Adds a phase that lies `depth` levels inside the innermost open step.
    pub(super) fn add(&mut self, name: StepName, extent: Extent, depth: u8) {
        if self.phases.len() <= MAX_PHASES {
            let mut phase = Phase::new(extent, name.name, self.open.len() as u8 + depth);
            phase.references = name.references;
            self.phases.push(phase);
        }
    }
}
