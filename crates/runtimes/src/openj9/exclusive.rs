//! Exclusive sections: those that hold GC work are pauses, and all are safepoints.

use gcscope_model::{
    Cause, Coverage, CpuTime, Damage, DamageKind, Extent, GcId, Interval, MILLISECOND, Name, Nanos,
    Pause, PauseKind, Phase, Position, Record, Safepoint, Signal,
};

use super::stanza::Stanza;
use crate::common::plausible::MAX_PHASES;
use crate::common::run::Writer;

/// Where stanzas are lost, a start and an end belong together only if their times agree this well.
const AGREEMENT: Nanos = 50 * MILLISECOND;
/// A pause that holds several collections is named after the one that comes last here.
const BY_WEIGHT: [PauseKind; 10] = [
    PauseKind::Other,
    PauseKind::Cleanup,
    PauseKind::Relocate,
    PauseKind::InitialMark,
    PauseKind::Increment,
    PauseKind::Young,
    PauseKind::Mixed,
    PauseKind::FinalMark,
    PauseKind::Degenerated,
    PauseKind::Full,
];

/// One collection's share of a pause.
#[derive(Clone, Copy, Debug)]
pub(super) struct Work {
    pub(super) kind: PauseKind,
    pub(super) label: Name,
    pub(super) cycle: Option<GcId>,
}

/// The section that is open.
#[derive(Debug)]
pub(super) struct Section {
    start: Option<Nanos>,
    latest: Option<Nanos>,
    position: Position,
    holes: u64,
    time_to_stop: Option<Nanos>,
    cpu: Option<CpuTime>,
    heaviest: Option<Work>,
    /// The increment under way, whose kind later stanzas can still change.
    pub(super) increment: Option<Work>,
    pub(super) cause: Option<Cause>,
    pub(super) starts_cycle: bool,
    pub(super) ran_out_of_memory: bool,
}

impl Section {
    pub(super) fn add_work(&mut self, work: Work) {
        let weight = |work: Work| BY_WEIGHT.iter().position(|&kind| kind == work.kind);
        if self.heaviest.is_none_or(|heaviest| weight(heaviest) < weight(work)) {
            self.heaviest = Some(work);
        }
    }

    pub(super) fn cycle(&self) -> Option<GcId> {
        self.heaviest?.cycle
    }

    pub(super) fn end_increment(&mut self) {
        if let Some(work) = self.increment.take() {
            self.add_work(work);
        }
    }

    pub(super) fn add_cpu(&mut self, next: CpuTime) {
        self.cpu = Some(self.cpu.map_or(next, |sum| sum.saturating_add(next)));
    }

    /// Whether no stanza of it is missing before `stanza`.
    fn is_whole_up_to(&self, stanza: &Stanza) -> bool {
        self.holes == stanza.holes
    }

    fn is_ended_by(&self, end: &Stanza, duration: Option<Nanos>) -> bool {
        let elapsed = self.start.zip(end.time).map(|(start, end)| end - start);
        self.is_whole_up_to(end)
            || elapsed.zip(duration).is_some_and(|(seen, said)| (seen - said).abs() <= AGREEMENT)
    }

    /// Reports it as lost, so that its time does not count as the program's.
    fn give_up(&self, kind: DamageKind, out: &mut Writer<'_>) {
        out.earlier_damage(Damage::new(kind, 1, self.start, self.position));
        if let Some((start, end)) = self.start.zip(self.latest) {
            out.push(Record::Gap(Interval::new(start, end)));
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Exclusives {
    pub(super) open: Option<Section>,
    phases: Vec<Phase>,
}

impl Exclusives {
    pub(super) fn start(&mut self, stanza: &Stanza, wait: Option<Nanos>, out: &mut Writer<'_>) {
        self.finish(out);
        self.phases.clear();
        self.open = Some(Section {
            start: stanza.wall.and(stanza.time),
            latest: stanza.time,
            position: stanza.position,
            holes: stanza.holes,
            time_to_stop: wait,
            cpu: None,
            heaviest: None,
            increment: None,
            cause: None,
            starts_cycle: false,
            ran_out_of_memory: false,
        });
    }

    /// Notes that the open section lasts at least until `time`.
    pub(super) fn reach(&mut self, time: Option<Nanos>) {
        if let Some(section) = &mut self.open {
            section.latest = time;
        }
    }

    /// Adds a step that ended at `end`.
    pub(super) fn add_phase(&mut self, name: Name, duration: Nanos, end: Option<Nanos>) {
        let Some(section) = self.open.as_ref().filter(|_| self.phases.len() <= MAX_PHASES) else {
            return;
        };
        // Timestamps are whole milliseconds, which would make short steps overlap.
        let earliest = self.phases.last().map_or(section.start, |last| last.extent.end());
        let start = Extent::ending_at(end, duration).start.max(earliest);
        self.phases.push(Phase::new(Extent::starting_at(start, duration), name, 0));
    }

    pub(super) fn end(&mut self, stanza: &Stanza, duration: Option<Nanos>, out: &mut Writer<'_>) {
        let Some(mut section) = self.open.take_if(|open| open.is_ended_by(stanza, duration)) else {
            self.finish(out);
            out.damage(DamageKind::UnfinishedPause, 1);
            if let Some(lost) = duration.and_then(|it| Extent::ending_at(out.time, it).interval()) {
                out.push(Record::Gap(lost));
            }
            return;
        };
        section.end_increment();
        section.latest = stanza.time;
        let may_have_lost_its_work = section.heaviest.is_none() && !section.is_whole_up_to(stanza);
        let Some(duration) = duration.filter(|_| !may_have_lost_its_work) else {
            return section.give_up(DamageKind::UnreadablePause, out);
        };

        section.start = section.start.or(Extent::ending_at(stanza.time, duration).start);
        let wait = section.time_to_stop.unwrap_or(0);
        let stopped = Extent::starting_at(section.start.map(|start| start - wait), wait + duration);
        let mut safepoint = Safepoint::new(stopped, section.position);
        safepoint.time_to_safepoint = section.time_to_stop;
        if let Some(work) = section.heaviest {
            let extent = Extent::starting_at(section.start, duration);
            let mut pause = Pause::new(extent, work.kind, work.label, section.position);
            (pause.cause, pause.cycle, pause.cpu) = (section.cause, work.cycle, section.cpu);
            out.push(Record::Pause(pause, &self.phases));
            (safepoint.for_gc, safepoint.paused) = (true, duration);
            safepoint.operation = Some(work.label);
        } else if section.starts_cycle {
            safepoint.operation = Some(out.intern(b"concurrent mark start"));
        }
        // Of `gcscope-emit`'s sections, only those with a time to safepoint tell of one.
        let has_all = out.run.info.coverage.get(Signal::Safepoints) == Coverage::Complete;
        if has_all || section.time_to_stop.is_some() {
            out.push(Record::Safepoint(safepoint));
        }
    }

    /// Reports a section that is still open.
    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        if let Some(section) = self.open.take() {
            section.give_up(DamageKind::UnfinishedPause, out);
        }
    }
}
