//! Concurrent marking, from its kickoff to its ending.

use gcscope_model::{
    AllocationTax, Cycle, HaltKind, IncidentKind, Kickoff, Marking, MarkingEnd, Reason,
};

use super::codes::{self, size};
use super::details::Detail;
use super::figures;
use crate::common::run::Writer;

pub(super) const COMPLETED: u64 = 1;
pub(super) const HALTED: u64 = 2;
const ABORTED: u64 = 3;
/// The first mode in which no concurrent work is left.
const EXHAUSTED: u64 = 30;

/// The tax and the overflows are counted for the whole process, so a cycle's own are differences.
#[derive(Debug, Default)]
pub(crate) struct OpenMarking {
    marking: Option<Marking>,
    next_tax: Option<[u64; 5]>,
    tax_at_kickoff: Option<[u64; 5]>,
    overflows_at_kickoff: Option<u64>,
    /// Free bytes in the old and the young generation at kickoff.
    free: (Option<u64>, Option<u64>),
}

impl OpenMarking {
    pub(crate) fn take(
        &mut self,
        detail: Detail,
        values: [u64; 5],
        out: &mut Writer<'_>,
    ) -> Option<()> {
        let marking = self.marking.get_or_insert(Marking::new(out.position));
        match (detail, values) {
            (Detail::MarkingTax, buckets) => self.next_tax = Some(buckets),
            (Detail::MarkingRoom, [old, young, _, _, overflows]) => {
                (self.free, self.overflows_at_kickoff) =
                    ((size(old), size(young)), Some(overflows));
            }
            (Detail::MarkingBegin, [reason, target, threshold, free, _]) => {
                let mut kickoff = Kickoff::new(codes::kickoff(reason, out));
                (kickoff.threshold, kickoff.free) = (size(threshold), size(free));
                (kickoff.old_free, kickoff.young_free) = self.free;
                (marking.kickoff, marking.tracing.target) = (Some(kickoff), size(target));
                self.tax_at_kickoff = self.next_tax.take();
            }
            (Detail::MarkingWork, [mutators, mutators_cards, helpers, helpers_cards, cards]) => {
                let mutators = size(mutators)? + size(mutators_cards)?;
                let helpers = size(helpers)? + size(helpers_cards)?;
                let tracing = &mut marking.tracing;
                (tracing.by_mutators, tracing.by_helpers) = (Some(mutators), Some(helpers));
                (tracing.traced, tracing.cards_cleaned) = (Some(mutators + helpers), size(cards));
            }
            (_, [ending, reason, mode, target, overflows]) => {
                marking.ending = Some(match ending {
                    COMPLETED => MarkingEnd::Completed,
                    HALTED => MarkingEnd::Halted(halt(mode, out)),
                    ABORTED => MarkingEnd::Aborted(codes::abort(reason, out)),
                    _ => return None,
                });
                (marking.position, marking.tracing.target) = (out.position, size(target));
                let tax = self.next_tax.take().zip(self.tax_at_kickoff).map(|(now, then)| {
                    AllocationTax {
                        buckets: std::array::from_fn(|at| now[at].saturating_sub(then[at])),
                    }
                });
                marking.tax = tax;
                self.take_final_work(None, overflows);
            }
        }
        Some(())
    }

    /// Takes the figures of a phase. Until marking ends, its own statistics count them.
    pub(crate) fn take_final_work(&mut self, cards: Option<u64>, overflows: u64) {
        let Some(marking) = self.marking.as_mut().filter(|it| it.ending.is_some()) else { return };
        if let Some(cards) = cards {
            let so_far = marking.cards_cleaned_in_pause.unwrap_or(0);
            marking.cards_cleaned_in_pause = Some(so_far.saturating_add(cards));
        }
        let own = self.overflows_at_kickoff.and_then(|earlier| overflows.checked_sub(earlier));
        marking.overflows = marking.overflows.max(own);
    }

    pub(crate) fn write(self, cycle: &Cycle, out: &mut Writer<'_>) {
        let Some(mut marking) = self.marking else { return };
        (marking.cycle, marking.start, marking.end) = (cycle.id, cycle.start, cycle.end);
        if marking.overflows > Some(0) {
            out.incident(IncidentKind::MarkStackOverflow, cycle.id);
        }
        figures::push_marking(marking, out);
    }
}

fn halt(mode: u64, out: &mut Writer<'_>) -> Reason<HaltKind> {
    match mode {
        EXHAUSTED.. => Reason::new(HaltKind::Complete, out.intern(b"Complete")),
        _ => Reason::new(HaltKind::Incomplete, out.intern(b"Tracing incomplete")),
    }
}
