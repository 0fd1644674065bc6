//! Gives pauses their kind, and groups them into collections.

use gcscope_model::{
    Cause, CauseKind, ConcurrentPhase, Cycle, Extent, GcId, Nanos, Outcome, Pause, PauseKind,
    Position, Record, Scope,
};

use super::evidence::Evidence;
use super::flags::{FULL_HEAP, Flags};
use super::plan::Plan;
use crate::common::run::Writer;

/// Past this many, the pauses that wait for the plan's name go out without a kind.
const MAX_WAITING: usize = 1 << 20;
const UNSTATED: (PauseKind, &str) = (PauseKind::Other, "GC");

#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    At(Nanos),
    Lost,
    InputEnded(Nanos),
}

/// A pause, or as much of one as the input holds.
#[derive(Clone, Copy, Debug)]
struct Stop {
    id: GcId,
    start: Option<Nanos>,
    ending: Ending,
    position: Position,
}

impl Stop {
    fn end(&self) -> Option<Nanos> {
        if let Ending::At(end) = self.ending { Some(end) } else { None }
    }

    fn cycle(&self, scope: Scope, label: &str, out: &mut Writer<'_>) -> Cycle {
        let mut cycle =
            Cycle::new(Some(self.id), scope, out.intern(label.as_bytes()), self.position);
        (cycle.start, cycle.end) = (self.start, self.end());
        if let Ending::InputEnded(end) = self.ending {
            (cycle.outcome, cycle.end) = (Outcome::Unfinished, Some(end));
        }
        cycle
    }

    fn push_pause(&self, kind: (PauseKind, &str), cause: Option<Cause>, out: &mut Writer<'_>) {
        let Some((start, end)) = self.start.zip(self.end()) else { return };
        let extent = Extent::starting_at(Some(start), end - start);
        let mut pause = Pause::new(extent, kind.0, out.intern(kind.1.as_bytes()), self.position);
        (pause.cause, pause.cycle) = (cause, Some(self.id));
        out.push(Record::Pause(pause, &[]));
    }

    /// Pushes a pause that is a whole collection.
    fn push_collection(&self, kind: (PauseKind, &str), cause: Option<Cause>, out: &mut Writer<'_>) {
        self.push_pause(kind, cause, out);
        let scope = match kind.0 {
            PauseKind::Young => Scope::Young,
            PauseKind::Full => Scope::Whole,
            _ => Scope::Unknown,
        };
        let mut cycle = self.cycle(scope, kind.1, out);
        cycle.cause = cause;
        out.push(Record::Cycle(cycle));
    }
}

/// A concurrent cycle between its two pauses.
#[derive(Debug)]
struct Marking {
    initial: Stop,
    /// No pause can have been lost since, so the next final mark is this cycle's.
    tracked: bool,
}

#[derive(Debug, Default)]
pub(super) struct Cycles {
    count: u64,
    current: Option<GcId>,
    marking: Option<Marking>,
    /// Pauses with no flags. Only the plan tells their kind, and a capture names it last.
    waiting: Vec<Stop>,
    /// No name will come later, so none need wait.
    pub(super) is_prompt: bool,
}

impl Cycles {
    pub(super) fn count(&self) -> u64 {
        self.count
    }

    /// The collection that is running.
    pub(super) fn current(&self) -> Option<GcId> {
        self.current
    }

    pub(super) fn is_marking(&self) -> bool {
        self.marking.is_some()
    }

    pub(super) fn begin_pause(&mut self) {
        if self.marking.is_none() {
            self.begin_cycle();
        }
    }

    fn begin_cycle(&mut self) {
        self.current = Some(GcId(self.count as u32));
        self.count += 1;
    }

    pub(super) fn lose_track(&mut self) {
        if let Some(marking) = &mut self.marking {
            marking.tracked = false;
        }
    }

    /// MMTk always follows an initial mark with a final one, so any other pause shows it was lost.
    pub(super) fn revise(&mut self, flags: &Flags, out: &mut Writer<'_>) {
        let is_over =
            |_: &mut _| flags.kind().is_some_and(|(kind, _)| kind != PauseKind::FinalMark);
        if let Some(marking) = self.marking.take_if(is_over) {
            push_concurrent(Stop { ending: Ending::Lost, ..marking.initial }, out);
            self.begin_cycle();
        }
    }

    pub(super) fn end_pause(
        &mut self,
        evidence: &Evidence,
        ending: Ending,
        plan: Option<Plan>,
        out: &mut Writer<'_>,
    ) {
        let Some(id) = self.current.take() else { return };
        let stop = Stop { id, start: evidence.start, ending, position: evidence.position };
        let stated = evidence.flags.kind();
        let needs_plan = stated.is_none() && self.marking.is_none() && !self.is_prompt;
        if needs_plan && plan.is_none() && self.waiting.len() < MAX_WAITING {
            return self.waiting.push(stop);
        }
        self.release(plan, out);
        let kind = stated.unwrap_or(kind_under(plan));
        if kind.0 == PauseKind::InitialMark {
            stop.push_pause(kind, None, out);
            self.marking = Some(Marking { initial: stop, tracked: true });
            self.current = Some(id);
        } else if kind.0 == PauseKind::FinalMark || self.marking.is_some() {
            stop.push_pause(kind, None, out);
            self.end_marking(stop, out);
        } else {
            let cause = evidence.flags.cause();
            let cause = cause.map(|(kind, label)| {
                let mut cause = Cause::new(kind, out.intern(label.as_bytes()));
                // The only lack of room that MMTk states is an emergency.
                cause.last_resort = kind == CauseKind::Allocation;
                cause
            });
            stop.push_collection(kind, cause, out);
        }
    }

    /// Ends a concurrent cycle with its `last` pause.
    fn end_marking(&mut self, last: Stop, out: &mut Writer<'_>) {
        let Some(Marking { initial, tracked }) = self.marking.take() else {
            return push_concurrent(Stop { start: None, ..last }, out);
        };
        if !tracked {
            return push_concurrent(Stop { ending: Ending::Lost, ..initial }, out);
        }
        if let Some((start, end)) = initial.end().zip(last.start) {
            let extent = Extent::starting_at(Some(start), end - start);
            let name = out.intern(b"Concurrent mark");
            let phase = ConcurrentPhase::new(extent, name, Some(initial.id), initial.position);
            out.push(Record::ConcurrentPhase(phase));
        }
        push_concurrent(Stop { ending: last.ending, ..initial }, out);
    }

    pub(super) fn finish(&mut self, end: Nanos, plan: Option<Plan>, out: &mut Writer<'_>) {
        self.release(plan, out);
        if let Some(Marking { initial, .. }) = self.marking.take() {
            push_concurrent(Stop { ending: Ending::InputEnded(end), ..initial }, out);
        }
    }

    fn release(&mut self, plan: Option<Plan>, out: &mut Writer<'_>) {
        for stop in self.waiting.drain(..) {
            stop.push_collection(kind_under(plan), None, out);
        }
    }
}

fn kind_under(plan: Option<Plan>) -> (PauseKind, &'static str) {
    if plan.is_some_and(|plan| plan.always_full_heap) { FULL_HEAP } else { UNSTATED }
}

fn push_concurrent(whole: Stop, out: &mut Writer<'_>) {
    let mut cycle = whole.cycle(Scope::Whole, "Concurrent cycle", out);
    cycle.concurrent = true;
    out.push(Record::Cycle(cycle));
}
