//! The stanzas of concurrent marking.

use super::markup::{Attribute, Millis, percent};
use super::stanzas::Stanzas;
use crate::{AbortReason, Counter, Figure, Heap, MarkingSnapshot, Mode, Space, details};

const UNKNOWN: &str = "unknown";

impl Stanzas {
    pub(super) fn kickoff(&mut self, time: u64, stats: &MarkingSnapshot, heap: &Heap) {
        let reason = stats.kickoff_reason.map_or(UNKNOWN, |reason| reason.label());
        let [target, threshold, remaining] =
            [Figure::TraceTarget, Figure::KickoffThreshold, Figure::RemainingFree]
                .map(|figure| stats.figure(figure));
        let young = heap.space(Space::Young).map(|young| young.free());
        let old = heap.old_free().unwrap_or(heap.whole().free().saturating_sub(young.unwrap_or(0)));
        let mut attributes: Vec<Attribute<'_>> = vec![
            ("reason", &reason),
            ("targetBytes", &target),
            ("thresholdFreeBytes", &threshold),
            ("remainingFree", &remaining),
            ("tenureFreeBytes", &old),
        ];
        attributes.extend(young.as_ref().map(|young| ("nurseryFreeBytes", young as _)));
        self.open("concurrent-kickoff", time, &[]);
        self.out.leaf("kickoff", &attributes);
        self.out.close();
    }

    pub(super) fn final_collection(
        &mut self,
        time: u64,
        stats: &MarkingSnapshot,
        context: u64,
        interval: Millis,
    ) {
        let (mutators, helpers) = traced(stats);
        self.open(
            "concurrent-global-final",
            time,
            &[("contextid", &context), ("intervalms", &interval)],
        );
        self.out.leaf(
            "concurrent-trace-info",
            &[
                ("reason", &stats.card_cleaning_reason.map_or(UNKNOWN, |reason| reason.label())),
                ("tracedByMutators", &mutators),
                ("tracedByHelpers", &helpers),
                ("cardsCleaned", &stats.count(Counter::Cards)),
                ("workStackOverflowCount", &stats.count(Counter::Overflows)),
            ],
        );
        self.out.close();
        self.other_counters(stats);
    }

    pub(super) fn halted(&mut self, time: u64, stats: &MarkingSnapshot) {
        let state =
            if stats.mode_at_gc >= Mode::Exhausted { "Complete" } else { "Tracing incomplete" };
        let ((mutators, helpers), target) = (traced(stats), stats.figure(Figure::TraceTarget));
        let total = mutators.saturating_add(helpers);
        self.open("concurrent-halted", time, &[]);
        self.out.leaf("halted", &[("state", &state), ("status", &stats.mode_at_gc)]);
        self.out.leaf(
            "traced",
            &[
                ("bytesTarget", &target),
                ("bytesTotal", &total),
                ("bytesByMutator", &mutators),
                ("bytesByHelper", &helpers),
                ("percent", &percent(total, target)),
            ],
        );
        let (cards, threshold) =
            (stats.count(Counter::Cards), stats.figure(Figure::CardCleaningThreshold));
        self.out.leaf("cards", &[("cleaned", &cards), ("thresholdBytes", &threshold)]);
        self.out.close();
        self.other_counters(stats);
    }

    /// Those that OMR's schema has no attribute for, unless the collector leaves them at zero.
    fn other_counters(&mut self, stats: &MarkingSnapshot) {
        let counters = details::OF_FINAL_PAUSE.into_iter().chain([Counter::ThreadsScanned]);
        let counted = counters.map(|counter| (counter.label(), stats.count(counter)));
        let set = (Figure::ThreadsToScan.label(), stats.figure(Figure::ThreadsToScan));
        for (name, value) in counted.chain([set]).filter(|&(_, value)| value > 0) {
            self.out
                .aside("gcscope-counter", &[("name", &name), ("value", &value), ("afterns", &0)]);
        }
    }

    pub(super) fn aborted(&mut self, time: u64, reason: AbortReason) {
        self.open("concurrent-aborted", time, &[]);
        self.out.leaf("reason", &[("value", &reason.label())]);
        self.out.close();
    }
}

/// The bytes that mutators traced, and those that helpers did.
fn traced(stats: &MarkingSnapshot) -> (u64, u64) {
    let sum = |first, second| stats.count(first).saturating_add(stats.count(second));
    (
        sum(Counter::MutatorTraced, Counter::MutatorCardCleaned),
        sum(Counter::HelperTraced, Counter::HelperCardCleaned),
    )
}
