//! Turns MMTk's events, in order of time, into records.

mod cycles;
mod evidence;
mod flags;
mod marks;
mod pauses;
mod plan;
mod sampling;
mod stages;
mod types;
mod workers;

use gcscope_model::{Clock, Collector, Coverage, DamageKind, Interval, Position, RunInfo, Signal};

use self::marks::Marks;
use self::pauses::Pauses;
use self::plan::PlanClues;
use self::sampling::Sampling;
use self::stages::Stages;
use self::types::Types;
use self::workers::Workers;
use super::event::{Event, Hit, TypeId};
use crate::common::run::Writer;

#[derive(Default)]
pub(crate) struct Interpreter {
    pub(crate) sampling: Sampling,
    pauses: Pauses,
    workers: Workers,
    types: Types,
    stages: Stages,
    marks: Marks,
    plan: PlanClues,
    span: Option<Interval>,
    has_lost: bool,
}

impl Interpreter {
    /// For a recorder that names each type before its first packet and reports every loss, so that
    /// little need wait. It keeps the packets of `every` Nth collection, perhaps only in the `harness`.
    pub(crate) fn with_names_first(every: u64, harness: bool) -> Self {
        let mut interpreter = Self::default();
        (interpreter.sampling.every, interpreter.sampling.harness) = (Some(every), harness);
        interpreter.stages.trusts_whole_pause = true;
        interpreter.pauses.is_told_of_losses = true;
        // Only the packets of the harness can name the plan for the pauses before it.
        interpreter.pauses.cycles.is_prompt = !harness;
        interpreter
    }

    /// Takes the next hit. One that is earlier than the last is reported and left out.
    pub(crate) fn hit(&mut self, hit: Hit, out: &mut Writer<'_>) {
        (out.position, out.time) = (hit.position, Some(hit.time));
        if self.span.is_some_and(|span| hit.time < span.end) {
            if !matches!(hit.event, Event::Argument(_) | Event::Lost(_)) {
                out.damage(DamageKind::TimeBackwards, 1);
                self.pauses.lose(1);
            }
            return;
        }
        self.span = Some(Interval::new(self.span.map_or(hit.time, |span| span.start), hit.time));
        if let Some(evidence) = self.pauses.hit(&hit, self.plan.plan(), out) {
            self.workers.abandon_packets(out);
            if evidence.is_intact() {
                self.sampling.count(evidence.has_packets());
                self.stages.end_whole_pause(evidence.has_stages(), out);
            }
        }
        let cycle = self.pauses.cycles.current();
        let mut matched = true;
        match hit.event {
            Event::PauseStart => {
                self.workers.abandon_packets(out);
                if self.pauses.cycles.is_marking() {
                    self.marks.stall_until(hit.time, out);
                }
            }
            Event::PacketStart { type_id, name_length } => {
                self.sampling.saw_packets = true;
                matched = self.workers.start(&hit, type_id, name_length, out);
            }
            Event::PacketEnd(type_id) => {
                matched = self.workers.end(&hit, type_id, cycle, &mut self.types, out);
            }
            Event::Detail(detail, arguments) => {
                let has_packet = self.workers.add(hit.thread, detail.figures(arguments), out);
                if has_packet {
                    return;
                }
            }
            Event::StageOpened(stage) => self.stages.open(&hit, stage, cycle, out),
            Event::ConcurrentPause(_) => self.plan.saw_concurrent_pause(),
            Event::Lost(_) => self.has_lost = true,
            _ => {}
        }
        if !matched && !self.has_lost {
            self.pauses.suspect_loss();
        }
        self.marks.hit(&hit, cycle, out);
    }

    /// Gives a type of packet its name, at any time before [`finish`](Self::finish).
    pub(crate) fn name_type(&mut self, type_id: TypeId, name: &[u8], position: Position) {
        self.plan.saw_type(name);
        self.types.name(type_id, name, position);
    }

    pub(crate) fn knows_type(&self, type_id: TypeId) -> bool {
        self.types.is_named(type_id)
    }

    /// Drops the running packets, whose ends the recorder was asked not to keep.
    pub(crate) fn forget_packets(&mut self) {
        self.workers = Workers::default();
    }

    /// How many collections have shown themselves, even in part.
    pub(crate) fn collections(&self) -> u64 {
        self.pauses.cycles.count()
    }

    pub(crate) fn has_lost(&self) -> bool {
        self.has_lost
    }

    /// Writes what is known about the run as a whole.
    pub(crate) fn describe(&self, info: &mut RunInfo) {
        info.runtime.get_or_insert_with(|| "MMTk".to_owned());
        info.collector =
            self.plan.plan().map_or(Collector::Unknown, |plan| Collector::Named(plan.name.into()));
        (info.span, info.clock) = (self.span, Some(Clock::Monotonic));
        info.coverage.set(Signal::Timestamps, Coverage::Complete);
        info.coverage.set(Signal::Pauses, Coverage::Complete);
        info.coverage.set(Signal::Work, self.sampling.coverage());
        if self.plan.is_concurrent() {
            info.coverage.set(Signal::Concurrent, Coverage::Complete);
            info.coverage.set(Signal::Stalls, marks::STALL_COVERAGE);
        }
    }

    /// Pushes all that is held back.
    pub(crate) fn finish(&mut self, out: &mut Writer<'_>) {
        self.workers.abandon_packets(out);
        if let Some(span) = self.span {
            self.pauses.finish(span.end, self.plan.plan(), out);
        }
        self.marks.finish(out);
        self.stages.release(out);
        self.types.finish(out);
    }
}
