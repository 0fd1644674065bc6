//! Concurrent marking.

use gcscope_analyze::{self as analyze, Occurrences};
use gcscope_model::{self as model, AbortKind, HaltKind, KickoffKind, PercolationKind, Trace};
use serde::Serialize;

use super::object::{Position, Resolve, Word, objects};

objects! {
    pub(super) struct Marking(found: analyze::MarkingSummary, trace) {
        cycles: u64 = found.cycles,
        kickoffs: u64 = found.kickoffs,
        completed: u64 = found.completed,
        halted: u64 = found.halted,
        aborted: u64 = found.aborted,
        unfinished: u64 = found.unfinished,
        kickoff_reasons: Vec<Reason> = reasons(&found.kickoff_reasons, KickoffKind::name, trace),
        halt_reasons: Vec<Reason> = reasons(&found.halt_reasons, HaltKind::name, trace),
        abort_reasons: Vec<Reason> = reasons(&found.abort_reasons, AbortKind::name, trace),
        percolate_reasons: Vec<Reason> =
            reasons(&found.percolation_reasons, PercolationKind::name, trace),
        kickoff_free_bytes: Option<Spread> = found.free_at_kickoff.resolve(trace),
        kickoff_threshold_bytes: Option<Spread> = found.threshold_at_kickoff.resolve(trace),
        kickoff_old_free_bytes: Option<Spread> = found.old_free_at_kickoff.resolve(trace),
        traced: Option<Traced> = found.against_target.resolve(trace),
        traced_by: Option<TracedBy> = found.by_threads.resolve(trace),
        cards_cleaned: Option<u64> = found.cards_cleaned,
        cards_cleaned_in_pauses: Option<u64> = found.cards_cleaned_in_pauses,
        work_stack_overflows: Option<u64> = found.overflows,
        allocation_tax: Option<AllocationTax> = found.tax.resolve(trace),
    }

    struct Spread(sizes: analyze::Spread) {
        min: u64 = sizes.min,
        p50: u64 = sizes.median,
        max: u64 = sizes.max,
    }

    struct Traced(sums: analyze::TracedAgainstTarget) {
        cycles: u64 = sums.cycles,
        bytes: u64 = sums.traced,
        target_bytes: u64 = sums.target,
        ratio: Option<f64> = sums.ratio,
    }

    struct TracedBy(sums: analyze::TracedByThreads) {
        cycles: u64 = sums.cycles,
        mutator_bytes: u64 = sums.mutators,
        helper_bytes: u64 = sums.helpers,
        mutator_share: Option<f64> = sums.mutator_share,
    }

    struct AllocationTax(tax: model::AllocationTax) {
        allocations: u64 = tax.total(),
        paid_0: u64 = tax.buckets[0],
        paid_25: u64 = tax.buckets[1],
        paid_50: u64 = tax.buckets[2],
        paid_75: u64 = tax.buckets[3],
        paid_100: u64 = tax.buckets[4],
    }
}

#[derive(Serialize)]
struct Reason {
    reason: String,
    kind: Word,
    count: u64,
    positions: Vec<Position>,
}

fn reasons<Kind: Copy>(
    all: &[Occurrences<model::Reason<Kind>>],
    name: fn(Kind) -> Word,
    trace: &Trace,
) -> Vec<Reason> {
    let describe = |found: &Occurrences<model::Reason<Kind>>| Reason {
        reason: found.kind.label.resolve(trace),
        kind: name(found.kind.kind),
        count: found.count,
        positions: found.positions.resolve(trace),
    };
    all.iter().map(describe).collect()
}
