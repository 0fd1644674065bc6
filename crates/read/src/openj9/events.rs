//! Hands each stanza, once it has its time, to the pause and the cycle that it belongs to.

use gcscope_model::{
    Cause, CauseKind, Compaction, ConcurrentPhase, Coverage, CpuTime, Extent, HaltKind,
    IncidentKind, MarkingEnd, Outcome, PauseKind, Percolation, Record, Scope, Signal, Tenuring,
    Tracing,
};

use super::allocation::StatedAllocation;
use super::cycles::{Cycles, OpenCycle};
use super::exclusive::{Exclusives, Work};
use super::header::{self, Header};
use super::marking::{self, OverflowCounter};
use super::memory::{Memory, Snapshot};
use super::metronome;
use super::stanza::{Body, Details, Operation, OperationKind, Stanza, Typed};
use super::words::Collection;
use crate::run::Writer;

#[derive(Debug, Default)]
pub(super) struct Events {
    pub(super) header: Header,
    pub(super) cycles: Cycles,
    exclusives: Exclusives,
    allocation: StatedAllocation,
    overflows: OverflowCounter,
}

impl Events {
    pub(super) fn read(&mut self, stanza: &Stanza, out: &mut Writer<'_>) {
        match stanza.body {
            Body::ExclusiveStart { time_to_stop, .. } => {
                seen(Signal::Safepoints, out);
                self.exclusives.start(stanza, time_to_stop, out);
            }
            Body::ExclusiveEnd { duration } => {
                if self.exclusives.open.as_ref().is_some_and(|open| open.is_whole_up_to(stanza)) {
                    self.cycles.iter_mut().for_each(|open| open.cycle.concurrent = true);
                }
                self.exclusives.end(stanza, duration, out);
            }
            Body::Initialized { at_start: true } => self.allocation.restart(stanza),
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
            Body::IncrementStart { of, memory } => self.start_increment(of, memory, stanza, out),
            Body::IncrementEnd { of, memory, cpu } => {
                self.end_increment(of, memory, cpu, stanza, out);
            }
            Body::Allocated(bytes) => self.allocation.state(bytes, out),
            Body::Operation(operation) => self.operation(&operation, stanza, out),
            Body::Chore { name, duration: Some(duration) } => {
                self.exclusives.add_phase(name, duration, stanza.time);
            }
            Body::Percolate(reason) => {
                out.push(Record::Percolation(Percolation::new(out.time, reason, out.position)));
            }
            Body::Kickoff { kickoff, target } => {
                marking::kick_off(kickoff, target, stanza, &mut self.cycles, out);
            }
            Body::FinalCollection { tracing, overflows } => {
                self.blame(Cause::new(
                    CauseKind::Heuristic,
                    out.intern(b"concurrent mark finished"),
                ));
                self.end_marking(MarkingEnd::Completed, tracing, stanza, out);
                if let Some((count, open)) = overflows.zip(self.cycles.global()) {
                    self.overflows.read(count, open, out);
                }
            }
            Body::Halted { reason, tracing } => {
                self.end_marking(MarkingEnd::Halted(reason), tracing, stanza, out);
            }
            Body::Aborted(reason) => {
                self.end_marking(MarkingEnd::Aborted(reason), Tracing::default(), stanza, out);
            }
            Body::ConcurrentStart(of) => {
                let open = self.cycles.of(of, stanza, out);
                open.phase_start = stanza.time.map(|time| (time, stanza.holes));
            }
            Body::ConcurrentEnd { of, operation } => self.end_phase(of, operation, stanza, out),
            Body::Event(Some(incident)) => self.incident(incident, out),
            Body::Initialized { .. } | Body::Chore { .. } | Body::Event(None) | Body::Marker => {}
        }
        self.exclusives.reach(stanza.time);
    }

    pub(super) fn finish(&mut self, holes: u64, out: &mut Writer<'_>) {
        self.exclusives.finish(out);
        self.cycles.finish(holes, out);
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
            Collection::Scavenge => header::infer_policy("gencon", &mut out.run.info),
            Collection::Partial | Collection::GlobalMark => {
                header::infer_policy("balanced", &mut out.run.info);
            }
            Collection::Global | Collection::Other => {}
        }
        let open = self.cycles.of(of, at, out);
        if of.collection != Collection::GlobalMark {
            open.collection = of.collection;
            open.before.get_or_insert(snapshot(memory, at));
            self.allocation.restart(at);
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
        open.after = Some(snapshot(memory, stanza));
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

    fn operation(&mut self, operation: &Operation, stanza: &Stanza, out: &mut Writer<'_>) {
        let details = &operation.details;
        match operation.kind {
            OperationKind::Heartbeat | OperationKind::Synchronous => {
                self.metronome(operation, stanza, out);
            }
            OperationKind::Compact => compaction(operation, stanza, out),
            OperationKind::Other => {}
        }
        self.add_details(details, stanza, out);
        if let Some(open) = self.cycles.with_id(stanza.cycle) {
            marking::add_final_work(details, open);
        }
        let Some(section) = &mut self.exclusives.open else { return };
        let kind = match operation.kind {
            OperationKind::Heartbeat => return,
            OperationKind::Synchronous => PauseKind::Full,
            _ => PauseKind::Other,
        };
        section.add_work(Work { kind, label: operation.name, cycle: stanza.cycle });
        if let Some(increment) = &mut section.increment
            && increment.kind == PauseKind::Young
            && details.collects_old_regions
        {
            increment.kind = PauseKind::Mixed;
        }
        if let Some(duration) = operation.duration.filter(|_| !stanza.clock_error) {
            seen(Signal::Phases, out);
            self.exclusives.add_phase(operation.name, duration, stanza.time);
        }
    }

    fn metronome(&mut self, operation: &Operation, stanza: &Stanza, out: &mut Writer<'_>) {
        header::infer_policy("metronome", &mut out.run.info);
        let open = self.cycles.of(marking::global(out), stanza, out);
        if operation.kind == OperationKind::Heartbeat {
            out.run.info.coverage.set(Signal::Pauses, Coverage::Sampled(metronome::SAMPLING));
            metronome::heartbeat(operation, open, out);
        } else if self.exclusives.open.is_none() {
            metronome::synchronous(operation, open, out);
        }
        if let Some(size) = self.header.fixed_heap(&out.run.info) {
            metronome::read_heap(operation, size, open, out);
        }
    }

    fn end_phase(&mut self, of: Typed, op: Option<Operation>, at: &Stanza, out: &mut Writer<'_>) {
        let open = self.cycles.of(of, at, out);
        open.cycle.concurrent = true;
        let start = open.phase_start.take().filter(|&(_, holes)| holes == at.holes);
        let elapsed = start.zip(at.time).map(|((start, _), end)| end - start);
        let stated = op.filter(|_| !at.clock_error).and_then(|operation| operation.duration);
        if let Some(duration) = stated.or(elapsed) {
            let extent = Extent::ending_at(at.time, duration);
            let phase = ConcurrentPhase::new(extent, of.label, open.cycle.id, at.position);
            out.push(Record::ConcurrentPhase(phase));
        }
        if let Some(Operation { details, .. }) = op {
            if of.collection == Collection::Global {
                marking::add_concurrent_work(&details, at, open);
            }
            self.add_details(&details, at, out);
        }
    }

    /// Takes what an operation says, whether it ran in a pause or beside the program.
    fn add_details(&mut self, details: &Details, stanza: &Stanza, out: &mut Writer<'_>) {
        if let Some(age) = details.tenure_age {
            seen(Signal::Tenuring, out);
            out.push(Record::Tenuring(Tenuring::new(out.time, stanza.cycle, age)));
        }
        for &kind in IncidentKind::ALL {
            if kind != IncidentKind::PromotionFailure && details.warns_of(kind) {
                out.incident(kind, stanza.cycle);
            }
        }
        let Some(open) = self.cycles.with_id(stanza.cycle) else { return };
        let backed_out = details.warns_of(IncidentKind::PromotionFailure);
        if (backed_out || details.tenure_failed) && !open.failed_to_promote {
            open.failed_to_promote = true;
            out.incident(IncidentKind::PromotionFailure, stanza.cycle);
        }
        let is_known = !(backed_out || stanza.cut || details.tenured_is_unreadable);
        open.promoted =
            open.promoted.filter(|_| is_known).map(|bytes| bytes.saturating_add(details.tenured));
        if details.collects_old_regions && open.collection == Collection::Partial {
            open.cycle.scope = Scope::Mixed;
        }
        if let Some(count) = details.overflows {
            self.overflows.read(count, open, out);
        }
    }
}

fn seen(signal: Signal, out: &mut Writer<'_>) {
    out.run.info.coverage.set(signal, Coverage::Complete);
}

fn snapshot(memory: Memory, stanza: &Stanza) -> Snapshot {
    let memory = if stanza.cut { Memory::default() } else { memory };
    Snapshot { memory, time: stanza.time, position: stanza.position }
}

fn work(of: Typed, open: &OpenCycle) -> Work {
    Work { kind: pause_kind(open), label: of.label, cycle: open.cycle.id }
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

fn compaction(operation: &Operation, stanza: &Stanza, out: &mut Writer<'_>) {
    // One that was prevented gives a reason and no figures.
    if let (Some(duration), moved @ Some(_)) = (operation.duration, operation.details.moved) {
        let mut compaction = Compaction::new(out.time, duration, out.position);
        (compaction.cycle, compaction.moved) = (stanza.cycle, moved);
        compaction.reason = operation.details.compaction_reason;
        out.push(Record::Compaction(compaction));
    }
}
