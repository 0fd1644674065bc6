//! The concurrent marking cycles of G1 and CMS, of which one runs at a time.

use gcscope_model::{
    Cause, Cycle, Extent, GcId, IncidentKind, Outcome, Pause, PauseKind, Record, Scope,
};

use super::facts::{Facts, Family};
use super::timed::Timed;
use crate::common::run::Writer;
use crate::hotspot::cause::is_requested;

#[derive(Debug, Default)]
pub(super) struct MarkingCycles {
    open: Option<Cycle>,
    /// G1 starts a cycle from a young pause, and only that pause's line says why.
    last_young_cause: Option<Cause>,
}

impl MarkingCycles {
    /// Takes G1's line for the start or the end of a cycle.
    pub(super) fn g1_cycle(&mut self, id: GcId, line: &Timed<'_>, out: &mut Writer<'_>) {
        let announced = self.open.is_some_and(|open| open.id == Some(id));
        if !announced {
            // An undo cycle only clears marks that turned out not to be needed.
            let scope =
                if line.name.ends_with(b"Undo Cycle") { Scope::Unknown } else { Scope::Old };
            let cause = self.last_young_cause.filter(|_| line.is_bare);
            self.begin(id, scope, line.name, out).cause = cause;
        }
        if let (Some(duration), Some(open)) = (line.duration, &mut self.open) {
            open.start = Extent::ending_at(out.time, duration).start;
            self.close(out);
        }
    }

    /// Takes the end of one of CMS's concurrent phases.
    pub(super) fn cms_phase_ended(&mut self, id: GcId, name: &[u8], out: &mut Writer<'_>) {
        if name == b"Concurrent Reset" && self.open.is_some_and(|open| open.id == Some(id)) {
            self.close(out);
        }
    }

    pub(super) fn note_pause(&mut self, pause: &Pause, facts: &Facts, out: &mut Writer<'_>) {
        match (pause.kind, pause.cycle) {
            (PauseKind::Young, _) => self.last_young_cause = pause.cause,
            (PauseKind::InitialMark, Some(id)) => {
                self.begin(id, Scope::Old, b"Concurrent Mark Sweep", out).start =
                    pause.extent.start;
            }
            (PauseKind::Full, _) if self.open.is_some() => {
                self.abort();
                // G1 still logs the end of the cycle; CMS says no more about it.
                if facts.is(Family::Cms) {
                    if !pause.cause.is_some_and(is_requested) {
                        out.incident(IncidentKind::ConcurrentModeFailure, pause.cycle);
                    }
                    self.close(out);
                }
            }
            _ => {}
        }
    }

    pub(super) fn abort(&mut self) {
        if let Some(open) = &mut self.open {
            open.outcome = Outcome::Aborted;
        }
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        if let Some(open) = self.open.as_mut().filter(|open| open.outcome == Outcome::Completed) {
            open.outcome = Outcome::Unfinished;
        }
        self.close(out);
    }

    fn begin(&mut self, id: GcId, scope: Scope, label: &[u8], out: &mut Writer<'_>) -> &mut Cycle {
        // The end of the one before was lost, so how long it ran is unknown.
        if let Some(mut lost) = self.open.take() {
            lost.outcome = Outcome::Unfinished;
            out.push(Record::Cycle(lost));
        }
        let mut cycle = Cycle::new(Some(id), scope, out.intern(label), out.position);
        (cycle.concurrent, cycle.start) = (true, out.time);
        self.open.insert(cycle)
    }

    fn close(&mut self, out: &mut Writer<'_>) {
        if let Some(mut cycle) = self.open.take() {
            cycle.end = out.time;
            out.push(Record::Cycle(cycle));
        }
    }
}
