//! The backport of Shenandoah, which logs each pause and phase in milliseconds.

mod cycles;

use gcscope_model::{
    ConcurrentPhase, Damage, DamageKind, Extent, GcId, IncidentKind, Name, Nanos, Outcome, Pause,
    PauseKind, Position, Record, Signal,
};

use self::cycles::Cycles;
use super::collections::Collections;
use super::draft::HeapFigures;
use super::facts::Facts;
use super::sizes::Sizes;
use super::token::Family;
use crate::common::run::Writer;
use crate::hotspot::cause;
use crate::hotspot::pacing::PacingTable;
use crate::hotspot::stages::Stages;
use gcscope_input::text::cursor::contains;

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
    /// A cycle can end with it.
    may_be_last: bool,
    id: Option<GcId>,
    time: Option<Nanos>,
    position: Position,
    sizes: Option<Sizes>,
}

#[derive(Debug, Default)]
pub(super) struct Shenandoah {
    step: Option<Step>,
    /// With details a step is logged twice, and its duration is stamped as it ends.
    announced: Option<Step>,
    announces: bool,
    cycles: Cycles,
    stages: Stages,
    pacing: PacingTable,
}

impl Shenandoah {
    pub(super) fn begin(&mut self, name: &[u8], id: Option<GcId>, out: &mut Writer<'_>) {
        let role = match ROLES.iter().find(|(prefix, _)| name.starts_with(prefix)) {
            Some((_, role)) => *role,
            None if name.starts_with(b"Pause") => Role::Pause(PauseKind::Other),
            None if name == b"Concurrent reset" => Role::Reset,
            None => Role::OtherPhase,
        };
        match role {
            Role::Pause(PauseKind::Full | PauseKind::Degenerated) => {
                self.stages = Stages::default()
            }
            Role::Pause(_) => self.stages.pause(),
            _ if self.stages.lacks_pause_before(name) => out.damage(DamageKind::MissingPause, 1),
            _ => {}
        }
        let may_be_last = role == Role::Cleanup || name.starts_with(b"Pause Final Evac");
        let name = out.intern(name);
        abandon(self.announced.take_if(|step| step.name != name), out);
        let step = Step {
            name,
            role,
            may_be_last,
            id,
            time: out.time,
            position: out.position,
            sizes: None,
        };
        abandon(self.step.replace(step), out);
    }

    pub(super) fn announce(&mut self, facts: &mut Facts, out: &mut Writer<'_>) {
        if let Some(step) = self.step.take() {
            abandon(self.announced.replace(step), out);
            (self.announces, facts.detailed) = (true, true);
        }
    }

    pub(super) fn is_in_step(&self) -> bool {
        self.step.is_some()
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
        let begins_part = !out.run.info.started && !facts.seen.contains(Signal::Concurrent);
        let extent = match self.announced.take() {
            Some(announced) => Extent::starting_at(announced.time, duration),
            // The line that announced it is lost, or lies before the start of the file.
            None if self.announces || facts.detailed && begins_part => {
                Extent::ending_at(step.time, duration)
            }
            None => Extent::starting_at(step.time, duration),
        };
        let (cycle, cause) = match step.role {
            Role::Uncommit => (None, None),
            Role::Pause(PauseKind::Full | PauseKind::Degenerated) => {
                self.cycles.close(Outcome::Aborted, collections, out);
                (Some(collections.number(step.id)), self.cycles.trigger.take())
            }
            _ => {
                facts.seen.insert(Signal::Concurrent);
                let cycle = self.cycles.add(&step, extent, collections, out);
                (cycle.id, cycle.cause)
            }
        };
        let Role::Pause(kind) = step.role else {
            extent.interval().into_iter().for_each(|interval| out.observe_pause(interval));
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
            self.cycles.trigger = Some(cause::shenandoah_trigger(text, out));
        } else if line.starts_with(b"Cancelling ") && contains(line, b"Upgrade To Full GC") {
            out.incident(IncidentKind::UpgradeToFull, None);
        } else {
            self.pacing.read(line, &mut facts.seen, out)?;
        }
        Some(())
    }

    pub(super) fn finish(&mut self, collections: &mut Collections, out: &mut Writer<'_>) {
        abandon(self.announced.take().or(self.step.take()), out);
        self.cycles.close(Outcome::Unfinished, collections, out);
    }
}

/// Reports a step that never ended, if it is a pause.
fn abandon(step: Option<Step>, out: &mut Writer<'_>) {
    if let Some(Step { role: Role::Pause(_), time, position, .. }) = step {
        out.earlier_damage(Damage::new(DamageKind::UnfinishedPause, 1, time, position));
    }
}
