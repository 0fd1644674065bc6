//! The cycles that are open: at most one young and one global, which may interleave.

use gcscope_model::{Cycle, GcId, Marking, Nanos, Outcome, Record, Scope};

use super::memory::{self, Snapshot};
use super::stanza::{Stanza, Typed};
use super::words::Collection;
use crate::common::flow::{PromotionMeter, Reading};
use crate::common::run::Writer;
use crate::emitted::figures;

#[derive(Debug)]
pub(super) struct OpenCycle {
    pub(super) cycle: Cycle,
    pub(super) collection: Collection,
    pub(super) marking: Option<Marking>,
    /// The heap as its first increment began, and as its latest ended.
    pub(super) before: Option<Snapshot>,
    pub(super) after: Option<Snapshot>,
    pub(super) promoted: Option<u64>,
    /// An operation has told of its copying. Otherwise only the heap shows what it promoted.
    pub(super) told_of_copying: bool,
    pub(super) failed_to_promote: bool,
    /// When the concurrent phase under way began, with the count of holes then.
    pub(super) phase_start: Option<(Nanos, u64)>,
    /// The time and the count of holes at its latest stanza.
    latest: (Option<Nanos>, u64),
}

impl OpenCycle {
    pub(super) fn new(of: Typed, stanza: &Stanza) -> Self {
        let scope = match of.collection {
            Collection::Scavenge | Collection::Partial => Scope::Young,
            Collection::Global | Collection::GlobalMark => Scope::Whole,
            Collection::Other => Scope::Unknown,
        };
        let mut cycle = Cycle::new(stanza.cycle, scope, of.label, stanza.position);
        cycle.concurrent = of.collection == Collection::GlobalMark;
        Self {
            cycle,
            collection: of.collection,
            marking: None,
            before: None,
            after: None,
            promoted: Some(0),
            told_of_copying: false,
            failed_to_promote: false,
            phase_start: None,
            latest: (stanza.time, stanza.holes),
        }
    }

    fn owns(&self, stanza: &Stanza) -> bool {
        self.cycle.id.zip(stanza.cycle).is_none_or(|(own, named)| own == named)
    }
}

#[derive(Debug, Default)]
pub(super) struct Cycles {
    open: [Option<OpenCycle>; 2],
    /// Marking that has been kicked off, and whose `cycle-start` has not come yet.
    kicked_off: Option<OpenCycle>,
    promotion: PromotionMeter,
    /// Balanced frees what its global marking found dead in the next partial collection.
    marked_since_partial: bool,
    pub(super) sampled_heap: bool,
}

const YOUNG: usize = 0;
const GLOBAL: usize = 1;

fn slot(collection: Collection) -> usize {
    if matches!(collection, Collection::Scavenge | Collection::Partial) { YOUNG } else { GLOBAL }
}

impl Cycles {
    /// Begins the cycle that `stanza` starts.
    pub(super) fn start(&mut self, of: Typed, stanza: &Stanza, out: &mut Writer<'_>) -> &mut Cycle {
        // Older builds announce the final collection before the cycle that holds it.
        if let Some(lost) = self.open[slot(of.collection)].take_if(|open| open.cycle.id.is_some()) {
            self.abandon(lost, stanza.holes, false, out);
        }
        let open = self.of(of, stanza, out);
        if open.marking.is_none() {
            open.cycle.start = stanza.time;
        }
        &mut open.cycle
    }

    pub(super) fn kick_off(&mut self, next: OpenCycle, holes: u64, out: &mut Writer<'_>) {
        if let Some(lost) = self.kicked_off.replace(next) {
            self.abandon(lost, holes, false, out);
        }
    }

    /// The cycle that `stanza` belongs to, whose start the input may lack.
    pub(super) fn of(
        &mut self,
        of: Typed,
        stanza: &Stanza,
        out: &mut Writer<'_>,
    ) -> &mut OpenCycle {
        let slot = slot(of.collection);
        if let Some(lost) = self.open[slot].take_if(|open| !open.owns(stanza)) {
            self.abandon(lost, stanza.holes, false, out);
        }
        let open = self.open[slot].get_or_insert_with(|| {
            let kicked_off = self.kicked_off.take_if(|_| of.collection == Collection::Global);
            kicked_off.unwrap_or_else(|| OpenCycle::new(of, stanza))
        });
        open.cycle.id = open.cycle.id.or(stanza.cycle);
        open.latest = (stanza.time, stanza.holes);
        open
    }

    /// Gives a type that names no collection that of the open cycle which `stanza` belongs to.
    pub(super) fn resolve(&mut self, of: Typed, stanza: &Stanza) -> Typed {
        let open = self.with_id(stanza.cycle).filter(|_| of.collection == Collection::Other);
        Typed { collection: open.map_or(of.collection, |open| open.collection), ..of }
    }

    pub(super) fn with_id(&mut self, id: Option<GcId>) -> Option<&mut OpenCycle> {
        self.open.iter_mut().flatten().find(|open| open.cycle.id == id)
    }

    pub(super) fn global(&mut self) -> Option<&mut OpenCycle> {
        self.open[GLOBAL].as_mut()
    }

    /// The program runs again, so a cycle that is open is concurrent, unless its end was lost.
    pub(super) fn resume_program(&mut self, stanza: &Stanza) {
        for open in self.open.iter_mut().flatten() {
            open.cycle.concurrent |= open.latest.1 == stanza.holes;
        }
    }

    /// Ends the cycle that `stanza` belongs to, if it is open.
    pub(super) fn end(
        &mut self,
        collection: Collection,
        outcome: Outcome,
        stanza: &Stanza,
        out: &mut Writer<'_>,
    ) {
        if let Some(mut open) = self.open[slot(collection)].take_if(|open| open.owns(stanza)) {
            (open.cycle.outcome, open.cycle.end) = (outcome, stanza.time);
            self.write(open, stanza.holes, out);
        }
    }

    /// Gives up marking once many stanzas are lost: the ending that follows names no cycle, and
    /// may be another's.
    pub(super) fn interrupt(&mut self, stanza: &Stanza, out: &mut Writer<'_>) {
        let global =
            self.open[GLOBAL].take_if(|open| open.cycle.id.is_none() || open.marking.is_some());
        for lost in [global, self.kicked_off.take()].into_iter().flatten() {
            self.abandon(lost, stanza.holes, false, out);
        }
    }

    pub(super) fn finish(&mut self, holes: u64, out: &mut Writer<'_>) {
        let [young, global] = std::mem::take(&mut self.open);
        for open in [young, global, self.kicked_off.take()].into_iter().flatten() {
            self.abandon(open, holes, true, out);
        }
    }

    /// Writes a cycle whose end the input lacks.
    fn abandon(&mut self, mut open: OpenCycle, holes: u64, at_end: bool, out: &mut Writer<'_>) {
        let (latest, holes_then) = open.latest;
        open.cycle.end = if at_end && holes_then == holes { out.time } else { latest };
        open.cycle.outcome = Outcome::Unfinished;
        // Marking that reached its final pause did end, even if the rest of the pause is lost.
        match open.marking.and_then(|marking| marking.ending) {
            Some(_) => open.cycle.outcome = Outcome::Completed,
            None if open.cycle.concurrent => open.after = None,
            None => {}
        }
        open.promoted = None;
        self.write(open, holes, out);
    }

    fn write(&mut self, open: OpenCycle, holes: u64, out: &mut Writer<'_>) {
        let OpenCycle { cycle, collection, .. } = open;
        out.push(Record::Cycle(cycle));
        if let Some(mut marking) = open.marking {
            (marking.cycle, marking.start, marking.end) = (cycle.id, cycle.start, cycle.end);
            figures::push_marking(marking, out);
        }
        let frees_old = match collection {
            Collection::GlobalMark => {
                self.marked_since_partial = cycle.outcome == Outcome::Completed;
                return;
            }
            Collection::Partial => std::mem::take(&mut self.marked_since_partial),
            Collection::Global => {
                self.marked_since_partial = false;
                true
            }
            Collection::Scavenge => {
                let reading = Reading {
                    start: cycle.start,
                    end: cycle.end,
                    before: 0,
                    after: 0,
                    allocated_during: None,
                    losses: holes,
                };
                let growth = || open.after?.memory.old_growth_since(&open.before?.memory);
                let promoted = open
                    .promoted
                    .and_then(|it| if open.told_of_copying { Some(it) } else { growth() });
                self.promotion.measure(reading, promoted, out);
                false
            }
            Collection::Other => false,
        };
        if let Some(readings) = open.before.zip(open.after) {
            self.sampled_heap |= memory::write_sample(readings, cycle.id, frees_old, out);
        }
    }
}
