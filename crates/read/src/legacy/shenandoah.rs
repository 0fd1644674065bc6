//! The backport of Shenandoah, which logs each pause and phase in milliseconds and no cycle as such.

use std::num::NonZeroU64;

use gcscope_model::{
    Cause, ConcurrentPhase, Cycle, Damage, DamageKind, Extent, GcId, HeapSample, IncidentKind,
    MILLISECOND, Name, Nanos, Outcome, Pause, PauseKind, Position, Record, Scope, Signal, Stall,
    StallKind,
};

use super::collections::Collections;
use super::draft::HeapFigures;
use super::facts::Facts;
use super::sizes::Sizes;
use super::token::Family;
use crate::cursor::{Cursor, contains};
use crate::flow::Reading;
use crate::hotspot::cause;
use crate::run::Writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Pause(PauseKind),
    Reset,
    Evacuation,
    Cleanup,
    /// Returns memory to the system, between cycles.
    Uncommit,
    OtherPhase,
}

const ROLES: [(&[u8], Role); 10] = [
    (b"Pause Init Mark", Role::Pause(PauseKind::InitialMark)),
    (b"Pause Final Mark", Role::Pause(PauseKind::FinalMark)),
    (b"Pause Init Update Refs", Role::Pause(PauseKind::Relocate)),
    (b"Pause Final Update Refs", Role::Pause(PauseKind::Relocate)),
    (b"Pause Final Evac", Role::Pause(PauseKind::Relocate)),
    (b"Pause Degenerated", Role::Pause(PauseKind::Degenerated)),
    (b"Pause Full", Role::Pause(PauseKind::Full)),
    (b"Concurrent evacuation", Role::Evacuation),
    (b"Concurrent cleanup", Role::Cleanup),
    (b"Concurrent uncommit", Role::Uncommit),
];

#[derive(Clone, Copy, Debug)]
struct Step {
    name: Name,
    role: Role,
    id: Option<GcId>,
    time: Option<Nanos>,
    position: Position,
    sizes: Option<Sizes>,
}

#[derive(Debug)]
struct OpenCycle {
    cycle: Cycle,
    marking_began: bool,
    /// Its last step so far can end a cycle.
    may_be_done: bool,
    /// From the first sizes logged in the cycle to the last.
    heap: Option<HeapSample>,
}

#[derive(Debug, Default)]
pub(super) struct Shenandoah {
    step: Option<Step>,
    /// With details a step is logged twice, and its duration is stamped as it ends.
    announced: Option<Step>,
    open: Option<OpenCycle>,
    /// Logged before the cycle or pause that it explains.
    trigger: Option<Cause>,
    in_pacing_table: bool,
}

impl Shenandoah {
    pub(super) fn begin(&mut self, name: &[u8], id: Option<GcId>, out: &mut Writer<'_>) {
        let role = match ROLES.iter().find(|(prefix, _)| name.starts_with(prefix)) {
            Some((_, role)) => *role,
            None if name.starts_with(b"Pause") => Role::Pause(PauseKind::Other),
            None if name == b"Concurrent reset" => Role::Reset,
            None => Role::OtherPhase,
        };
        let name = out.intern(name);
        abandon(self.announced.take_if(|step| step.name != name), out);
        let step = Step { name, role, id, time: out.time, position: out.position, sizes: None };
        abandon(self.step.replace(step), out);
    }

    pub(super) fn announce(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        if let Some(step) = self.step.take() {
            abandon(self.announced.replace(step), out);
            facts.detailed = true;
        }
    }

    pub(super) fn take_sizes(&mut self, sizes: Sizes) {
        self.step.iter_mut().for_each(|step| step.sizes = Some(sizes));
    }

    pub(super) fn end(
        &mut self,
        duration: Nanos,
        collections: &mut Collections,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) {
        let Some(step) = self.step.take() else { return };
        facts.suggest(Family::Shenandoah);
        let extent = match self.announced.take() {
            Some(announced) => Extent::starting_at(announced.time, duration),
            // The line that announced it lies before the start of the file.
            None if facts.detailed && !facts.saw(Signal::Pauses) && !out.run.info.started => {
                Extent::ending_at(step.time, duration)
            }
            None => Extent::starting_at(step.time, duration),
        };
        let (cycle, cause) = match step.role {
            Role::Uncommit => (None, None),
            Role::Pause(PauseKind::Full | PauseKind::Degenerated) => {
                self.close(Outcome::Aborted, collections, out);
                (Some(collections.number(step.id)), self.trigger.take())
            }
            _ => {
                facts.see(Signal::Concurrent);
                let cycle = self.add_to_cycle(&step, extent, collections, out);
                (cycle.id, cycle.cause)
            }
        };
        let Role::Pause(kind) = step.role else {
            extent.interval().into_iter().for_each(|interval| out.run.info.observe(interval));
            let phase = ConcurrentPhase::new(extent, step.name, cycle, step.position);
            return out.push(Record::ConcurrentPhase(phase));
        };
        let mut pause = Pause::new(extent, kind, step.name, step.position);
        (pause.cycle, pause.cause) = (cycle, cause);
        out.push(Record::Pause(pause, &[]));
        collections.note_pause(&pause, facts, out);
        if matches!(kind, PauseKind::Full | PauseKind::Degenerated) {
            let figures = HeapFigures { total: step.sizes, ..HeapFigures::default() };
            collections.heap.record(&pause, &figures, false, facts, out);
        }
    }

    /// Takes `line` if it is a message that has no brackets.
    pub(super) fn message(
        &mut self,
        line: &[u8],
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let line = line.trim_ascii();
        if let Some(text) = line.strip_prefix(b"Trigger: ") {
            self.trigger = Some(cause::shenandoah_trigger(text, out));
        } else if line.starts_with(b"Cancelling ") && contains(line, b"Upgrade To Full GC") {
            out.incident(IncidentKind::UpgradeToFull, None);
        } else if line == b"Allocation pacing accrued:" {
            self.in_pacing_table = true;
            facts.see(Signal::Stalls);
        } else {
            self.in_pacing_table.then(|| self.pacing_row(Cursor(line), out))??;
        }
        Some(())
    }

    pub(super) fn finish(&mut self, collections: &mut Collections, out: &mut Writer<'_>) {
        abandon(self.announced.take().or(self.step.take()), out);
        self.close(Outcome::Unfinished, collections, out);
    }

    fn pacing_row(&mut self, mut row: Cursor<'_>, out: &mut Writer<'_>) -> Option<()> {
        let delay = row.decimal(MILLISECOND)?;
        row.eat(b" of ").and_then(|()| row.skip_past(b"%): "))?;
        self.in_pacing_table = row.0 != b"<total>";
        if self.in_pacing_table && delay > 0 {
            let (extent, thread) = (Extent::ending_at(out.time, delay), out.intern(row.0));
            out.push(Record::Stall(Stall::new(
                extent,
                StallKind::Pacing,
                Some(thread),
                out.position,
            )));
        }
        Some(())
    }

    fn add_to_cycle(
        &mut self,
        step: &Step,
        extent: Extent,
        collections: &mut Collections,
        out: &mut Writer<'_>,
    ) -> Cycle {
        let marks = step.role == Role::Pause(PauseKind::InitialMark);
        let is_over = |open: &OpenCycle| step.role == Role::Reset || marks && open.marking_began;
        if self.open.as_ref().is_some_and(is_over) {
            self.close(Outcome::Unfinished, collections, out);
        }
        let open = self.open.get_or_insert_with(|| {
            let (id, label) = (collections.number(step.id), out.intern(b"Concurrent Cycle"));
            let mut cycle = Cycle::new(Some(id), Scope::Whole, label, step.position);
            (cycle.concurrent, cycle.start, cycle.cause) =
                (true, extent.start, self.trigger.take());
            OpenCycle { cycle, marking_began: false, may_be_done: false, heap: None }
        });
        open.add(step, extent);
        open.cycle
    }

    /// Ends the open cycle, with `if_not_done` as its outcome unless it ran to its end.
    fn close(&mut self, if_not_done: Outcome, collections: &mut Collections, out: &mut Writer<'_>) {
        let Some(OpenCycle { mut cycle, may_be_done, heap, .. }) = self.open.take() else { return };
        cycle.outcome = if may_be_done { Outcome::Completed } else { if_not_done };
        out.push(Record::Cycle(cycle));
        let allocation = &mut collections.heap.allocation;
        if let Some(mut sample) = heap {
            sample.follows_old_collection = may_be_done;
            out.push(Record::Heap(sample, &[]));
            let HeapSample { start, end, before, after, .. } = sample;
            let losses = out.run.damage_seen;
            allocation.measure(
                Reading { start, end, before, after, allocated_during: None, losses },
                out,
            );
        }
        if !may_be_done {
            allocation.interrupt();
        }
    }
}

impl OpenCycle {
    fn add(&mut self, step: &Step, extent: Extent) {
        self.cycle.end = extent.end();
        self.marking_began |= step.role != Role::Reset;
        match step.role {
            Role::Cleanup => self.may_be_done = true,
            Role::Evacuation | Role::Pause(_) => self.may_be_done = false,
            _ => {}
        }
        let Some(sizes) = step.sizes else { return };
        let sample = self.heap.get_or_insert_with(|| {
            let mut sample = HeapSample::new(sizes.before, sizes.after, step.position);
            (sample.start, sample.cycle) = (extent.start, self.cycle.id);
            sample
        });
        (sample.end, sample.after, sample.position) = (extent.end(), sizes.after, step.position);
        sample.peak = sample.peak.max(sizes.before).max(sizes.after);
        sample.committed = sizes.capacity.and_then(NonZeroU64::new);
    }
}

/// Reports a step that never ended, if it is a pause.
fn abandon(step: Option<Step>, out: &mut Writer<'_>) {
    if let Some(Step { role: Role::Pause(_), time, position, .. }) = step {
        out.earlier_damage(Damage::new(DamageKind::UnfinishedPause, 1, time, position));
    }
}
