//! Hands each stanza, once it has its time, to the pause and the cycle that it belongs to.

use gcscope_model::{
    AbortKind, Cause, CauseKind, Coverage, CpuTime, DamageKind, HaltKind, IncidentKind, MarkingEnd,
    Outcome, Owner, PauseKind, Percolation, Record, Signal, Tracing,
};

use super::allocation::StatedAllocation;
use super::asides::Asides;
use super::cycles::{Cycles, OpenCycle};
use super::exclusive::{Exclusives, Section, Work};
use super::header::{self, Header};
use super::marking::{self, OverflowCounter};
use super::memory::{Memory, Snapshot};
use super::stanza::{Body, Stanza, Typed};
use super::words::Collection;
use crate::common::run::Writer;
use crate::emitted::figures::{self, CARD_CLEANING_REASON, CARD_CLEANING_THRESHOLD, HALT_STATUS};

#[derive(Debug, Default)]
pub(super) struct Events {
    pub(super) header: Header,
    pub(super) cycles: Cycles,
    pub(super) exclusives: Exclusives,
    allocation: StatedAllocation,
    asides: Asides,
    pub(super) overflows: OverflowCounter,
}

impl Events {
    pub(super) fn read(&mut self, stanza: &Stanza, out: &mut Writer<'_>) {
        match stanza.body {
            Body::ExclusiveStart { time_to_stop, .. } if self.header.is_emitted => {
                self.asides.count_from(stanza);
                let wait = time_to_stop.filter(|&wait| wait > 0);
                if wait.is_some() {
                    out.run.info.coverage.set(Signal::Safepoints, crate::emitted::SAFEPOINTS);
                }
                self.exclusives.start(stanza, wait, out);
            }
            Body::ExclusiveStart { time_to_stop, .. } => {
                seen(Signal::Safepoints, out);
                self.exclusives.start(stanza, time_to_stop, out);
            }
            Body::ExclusiveEnd { duration } => {
                self.cycles.resume_program(stanza);
                let cycle = self.exclusives.open.as_ref().and_then(Section::cycle);
                self.asides.pause = duration.map(|duration| (duration, cycle));
                self.exclusives.end(stanza, duration, out);
            }
            Body::Initialized { at_start: true, .. } => {
                self.allocation.restart(stanza);
                self.asides.count_from(stanza);
            }
            Body::Aside(Some(said)) => {
                let running = self.cycles.global().and_then(|open| open.cycle.id);
                self.asides.write(said, running, stanza, out);
            }
            Body::Aside(None) => out.damage(DamageKind::UnreadableRecord, 1),
            Body::Trigger(cause) => self.blame(cause),
            Body::CycleStart { of, .. } => {
                let cycle = self.cycles.start(of, stanza, out);
                if let Some(section) = &mut self.exclusives.open {
                    section.starts_cycle = true;
                    cycle.cause = cycle.cause.or(section.cause);
                }
            }
            Body::CycleContinue => self.take_over_global_mark(out),
            Body::CycleEnd(of) => self.cycles.end(of.collection, Outcome::Completed, stanza, out),
            Body::IncrementStart { of, memory } => {
                let of = self.cycles.resolve(of, stanza);
                self.start_increment(of, memory, stanza, out);
            }
            Body::IncrementEnd { of, memory, cpu } => {
                let of = self.cycles.resolve(of, stanza);
                let cpu =
                    cpu.filter(|cpu| !self.header.is_emitted || cpu.user > 0 || cpu.system > 0);
                self.end_increment(of, memory, cpu, stanza, out);
            }
            Body::Allocated(bytes) => self.allocation.state(bytes, out),
            Body::Operation(operation) => self.operation(&operation, stanza, out),
            Body::Chore { name, duration: Some(duration) } => {
                self.exclusives.add_phase(name, duration, stanza.time);
            }
            Body::Percolate(reason) => {
                seen(Signal::Marking, out);
                out.push(Record::Percolation(Percolation::new(out.time, reason, out.position)));
            }
            Body::Kickoff { kickoff, target } => {
                seen(Signal::Marking, out);
                marking::kick_off(kickoff, target, stanza, &mut self.cycles, out);
            }
            Body::FinalCollection { tracing, overflows, card_cleaning_reason } => {
                self.blame(Cause::new(
                    CauseKind::Heuristic,
                    out.intern(b"concurrent mark finished"),
                ));
                self.end_marking(MarkingEnd::Completed, tracing, stanza, out);
                let owner = self.global_cycle();
                figures::push_words(CARD_CLEANING_REASON, owner, card_cleaning_reason, out);
                if let Some((count, open)) = overflows.zip(self.cycles.global()) {
                    self.overflows.read(count, open, out);
                }
            }
            Body::Halted { reason, tracing, status, card_cleaning_threshold } => {
                self.end_marking(MarkingEnd::Halted(reason), tracing, stanza, out);
                let owner = self.global_cycle();
                figures::push_words(HALT_STATUS, owner, status, out);
                CARD_CLEANING_THRESHOLD.push(owner, card_cleaning_threshold, out);
            }
            Body::Aborted(reason) => {
                self.end_marking(MarkingEnd::Aborted(reason), Tracing::default(), stanza, out);
            }
            Body::ConcurrentStart(of) => {
                let of = self.cycles.resolve(of, stanza);
                let open = self.cycles.of(of, stanza, out);
                open.phase_start = stanza.time.map(|time| (time, stanza.holes));
            }
            Body::ConcurrentEnd { of, operation } => {
                let of = self.cycles.resolve(of, stanza);
                self.end_phase(of, operation, stanza, out);
            }
            Body::Event(Some(incident)) => self.incident(incident, out),
            Body::Initialized { .. } | Body::Chore { .. } | Body::Event(None) | Body::Marker => {}
        }
        self.exclusives.reach(stanza.time);
    }

    pub(super) fn finish(&mut self, holes: u64, out: &mut Writer<'_>) {
        self.exclusives.finish(out);
        self.cycles.finish(holes, out);
    }

    fn global_cycle(&mut self) -> Owner {
        Owner::Cycle(self.cycles.global().and_then(|open| open.cycle.id))
    }

    fn blame(&mut self, cause: Cause) {
        if let Some(section) = &mut self.exclusives.open {
            section.cause.get_or_insert(cause);
        }
    }

    fn incident(&mut self, kind: IncidentKind, out: &mut Writer<'_>) {
        // Several stanzas of one pause report the same failed allocation.
        let is_repeat = kind == IncidentKind::OutOfMemory
            && (self.exclusives.open.as_mut())
                .is_some_and(|section| std::mem::replace(&mut section.ran_out_of_memory, true));
        if !is_repeat {
            out.incident(kind, None);
        }
    }

    fn take_over_global_mark(&mut self, out: &mut Writer<'_>) {
        let Some(open) = self.cycles.global() else { return };
        (open.collection, open.before, open.after) = (Collection::Global, None, None);
        let cause = self.exclusives.open.as_ref().and_then(|section| section.cause);
        if cause.is_some_and(|cause| cause.kind == CauseKind::Allocation) {
            out.incident(IncidentKind::ConcurrentModeFailure, open.cycle.id);
        }
    }

    fn end_marking(&mut self, how: MarkingEnd, work: Tracing, at: &Stanza, out: &mut Writer<'_>) {
        // `gcscope-emit` also ends a cycle in this way whose collector tells nothing of marking.
        if !matches!(how, MarkingEnd::Aborted(why) if why.kind == AbortKind::Other) {
            seen(Signal::Marking, out);
        }
        marking::end(how, work, at, &mut self.cycles, out);
        // A halt is reported after its increment has begun.
        let increment = self.exclusives.open.as_mut().and_then(|open| open.increment.as_mut());
        if let Some((increment, open)) = increment.zip(self.cycles.global())
            && increment.cycle == open.cycle.id
        {
            increment.kind = pause_kind(open);
        }
    }

    fn start_increment(&mut self, of: Typed, memory: Memory, at: &Stanza, out: &mut Writer<'_>) {
        match of.collection {
            _ if self.header.is_emitted => {}
            Collection::Scavenge => header::infer_policy("gencon", &mut out.run.info),
            Collection::Partial | Collection::GlobalMark => {
                header::infer_policy("balanced", &mut out.run.info);
            }
            Collection::Global | Collection::Other => {}
        }
        let open = self.cycles.of(of, at, out);
        if of.collection != Collection::GlobalMark {
            open.collection = of.collection;
            if memory.is_stated() {
                open.before.get_or_insert(snapshot(memory, at));
                self.allocation.restart(at);
            }
        }
        if let Some(section) = &mut self.exclusives.open {
            section.end_increment();
            section.increment = Some(work(of, open));
        }
    }

    fn end_increment(
        &mut self,
        of: Typed,
        memory: Memory,
        cpu: Option<CpuTime>,
        stanza: &Stanza,
        out: &mut Writer<'_>,
    ) {
        let open = self.cycles.of(of, stanza, out);
        if memory.is_stated() {
            open.after = Some(snapshot(memory, stanza));
        }
        memory.write_fragmentation(open.cycle.id, out);
        if memory.has_spaces() {
            seen(Signal::Spaces, out);
        }
        let Some(section) = &mut self.exclusives.open else { return };
        section.increment.get_or_insert(work(of, open));
        section.end_increment();
        if let Some(cpu) = cpu.filter(|_| !stanza.clock_error) {
            seen(Signal::Cpu, out);
            section.add_cpu(cpu);
        }
    }
}

pub(super) fn seen(signal: Signal, out: &mut Writer<'_>) {
    out.run.info.coverage.set(signal, Coverage::Complete);
}

fn snapshot(memory: Memory, stanza: &Stanza) -> Snapshot {
    let memory = if stanza.cut { Memory::default() } else { memory };
    Snapshot { memory, time: stanza.time, position: stanza.position }
}

fn work(of: Typed, open: &OpenCycle) -> Work {
    Work {
        kind: of.pause.unwrap_or_else(|| pause_kind(open)),
        label: of.label,
        cycle: open.cycle.id,
    }
}

fn pause_kind(open: &OpenCycle) -> PauseKind {
    match (open.collection, open.marking.and_then(|marking| marking.ending)) {
        (Collection::Scavenge | Collection::Partial, _) => PauseKind::Young,
        (Collection::GlobalMark, _) => PauseKind::Increment,
        (Collection::Other, _) => PauseKind::Other,
        (_, Some(MarkingEnd::Halted(state))) if state.kind != HaltKind::Complete => {
            PauseKind::Degenerated
        }
        (_, Some(_)) => PauseKind::FinalMark,
        (_, None) => PauseKind::Full,
    }
}
