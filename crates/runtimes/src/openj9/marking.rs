//! Concurrent marking under gencon and optavgpause, from its kickoff to its ending.

use gcscope_model::{
    Cause, CauseKind, IncidentKind, Kickoff, KickoffKind, Marking, MarkingEnd, Outcome, Tracing,
};

use super::cycles::{Cycles, OpenCycle};
use super::stanza::{Details, Stanza, Typed};
use super::words::Collection;
use crate::common::run::Writer;

/// The type of the cycle that these stanzas belong to without naming it.
pub(super) fn global(out: &mut Writer<'_>) -> Typed {
    Typed { collection: Collection::Global, label: out.intern(b"global"), pause: None }
}

pub(super) fn kick_off(
    kickoff: Kickoff,
    target: Option<u64>,
    stanza: &Stanza,
    cycles: &mut Cycles,
    out: &mut Writer<'_>,
) {
    let record = |open: &mut OpenCycle| {
        let kind = match kickoff.reason.kind {
            KickoffKind::ClassUnloading => CauseKind::Metaspace,
            _ => CauseKind::Heuristic,
        };
        open.cycle.start = open.cycle.start.or(stanza.time);
        open.cycle.cause = Some(Cause::new(kind, kickoff.reason.label));
        let marking = of(open, stanza);
        (marking.kickoff, marking.tracing.target) = (Some(kickoff), target);
    };
    // Another thread can start the cycle before this one has written the kickoff.
    match cycles.global().filter(|open| open.marking.is_none() && open.before.is_none()) {
        Some(open) => record(open),
        None => {
            let mut open = OpenCycle::new(global(out), stanza);
            record(&mut open);
            cycles.kick_off(open, stanza.holes, out);
        }
    }
}

pub(super) fn end(
    ending: MarkingEnd,
    stated: Tracing,
    stanza: &Stanza,
    cycles: &mut Cycles,
    out: &mut Writer<'_>,
) {
    let typed = global(out);
    let open = cycles.of(typed, stanza, out);
    let marking = of(open, stanza);
    (marking.ending, marking.position) = (Some(ending), stanza.position);
    let tracing = &mut marking.tracing;
    tracing.target = stated.target.or(tracing.target);
    tracing.traced = stated.traced.or(tracing.traced);
    tracing.cards_cleaned = stated.cards_cleaned.or(tracing.cards_cleaned);
    (tracing.by_mutators, tracing.by_helpers) = (stated.by_mutators, stated.by_helpers);

    if matches!(ending, MarkingEnd::Aborted(_)) {
        // If the collection that aborts it has begun, that goes on as a cycle of its own.
        let (id, begun) = (open.cycle.id, open.before.take());
        cycles.end(Collection::Global, Outcome::Aborted, stanza, out);
        if let Some(before) = begun {
            let next = cycles.of(typed, stanza, out);
            (next.cycle.id, next.cycle.start, next.before) = (id, before.time, begun);
        }
    }
}

/// Takes the operation that recent builds report as the concurrent phase ends.
pub(super) fn add_concurrent_work(details: &Details, stanza: &Stanza, open: &mut OpenCycle) {
    let tracing = &mut of(open, stanza).tracing;
    (tracing.traced, tracing.cards_cleaned) = (details.traced, details.cards_cleaned);
}

/// Takes an operation of the pause that finishes the marking.
pub(super) fn add_final_work(details: &Details, open: &mut OpenCycle) {
    if let Some((marking, cards)) = open.marking.as_mut().zip(details.cards_cleaned) {
        let so_far = marking.cards_cleaned_in_pause.unwrap_or(0);
        marking.cards_cleaned_in_pause = Some(so_far.saturating_add(cards));
    }
}

fn of<'a>(open: &'a mut OpenCycle, stanza: &Stanza) -> &'a mut Marking {
    open.cycle.concurrent = true;
    open.marking.get_or_insert(Marking::new(stanza.position))
}

/// Turns the runtime's running count of work-stack overflows into each cycle's own.
#[derive(Debug, Default)]
pub(super) struct OverflowCounter {
    last: Option<u64>,
}

impl OverflowCounter {
    pub(super) fn read(&mut self, count: u64, open: &mut OpenCycle, out: &mut Writer<'_>) {
        // Unless the input shows the process starting, its first count may all be from earlier.
        let from_zero = (out.run.info.started || count == 0).then_some(0);
        let Some(last) = self.last.replace(count).or(from_zero) else { return };
        let rise = count.checked_sub(last).unwrap_or(count);
        let Some(marking) = &mut open.marking else { return };
        let earlier = marking.overflows.unwrap_or(0);
        marking.overflows = Some(earlier.saturating_add(rise));
        if earlier == 0 && rise > 0 {
            out.incident(IncidentKind::MarkStackOverflow, open.cycle.id);
        }
    }
}
