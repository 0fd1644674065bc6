//! What a `gc-op` adds to its pause or concurrent phase, and to its cycle.

use gcscope_model::{
    Compaction, ConcurrentPhase, Coverage, Extent, IncidentKind, Owner, PauseKind, Record, Scope,
    Signal, Tenuring,
};

use super::events::{Events, seen};
use super::exclusive::Work;
use super::stanza::{Details, Operation, OperationKind, Stanza, Typed};
use super::words::Collection;
use super::{header, marking, metronome};
use crate::common::run::Writer;
use crate::emitted::figures;

impl Events {
    pub(super) fn operation(
        &mut self,
        operation: &Operation,
        stanza: &Stanza,
        out: &mut Writer<'_>,
    ) {
        let details = &operation.details;
        match operation.kind {
            OperationKind::Heartbeat | OperationKind::Synchronous => {
                self.metronome(operation, stanza, out);
            }
            OperationKind::Compact => compaction(operation, stanza, out),
            OperationKind::Other => {}
        }
        self.add_details(details, stanza, out);
        count_work(operation, stanza, out);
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
        // Its heartbeats state only what is free, so the size must be one that cannot change.
        let info = &out.run.info;
        if let Some(size) = info.heap_initial.filter(|&size| Some(size) == info.heap_max) {
            metronome::read_heap(operation, size, open, out);
        }
    }

    pub(super) fn end_phase(
        &mut self,
        of: Typed,
        op: Option<Operation>,
        at: &Stanza,
        out: &mut Writer<'_>,
    ) {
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
        if let Some(operation @ Operation { details, .. }) = op {
            count_work(&operation, at, out);
            if of.collection == Collection::Global && !self.header.is_emitted {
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
        open.told_of_copying |= details.tenure_age.is_some() || details.tenured > 0;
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

fn count_work(Operation { name, details, .. }: &Operation, stanza: &Stanza, out: &mut Writer<'_>) {
    let owner = Owner::Phase(stanza.cycle, *name);
    for &(figure, amount) in details.work.iter().flatten() {
        figure.push(owner, Some(amount), out);
    }
    figures::push_words(figures::CARD_CLEANING_REASON, owner, details.card_cleaning_reason, out);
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
