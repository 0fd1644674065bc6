//! Concurrent marking.

use gcscope_analyze::{MarkingSummary, Occurrences, Spread};
use gcscope_model::{AbortKind, HaltKind, KickoffKind, PercolationKind, Reason, Trace};
use serde_json::{Value, json};

use super::position;

pub(super) fn marking(trace: &Trace, marking: &MarkingSummary) -> Value {
    let spread = |sizes: Spread| json!({"min": sizes.min, "p50": sizes.median, "max": sizes.max});
    json!({
        "cycles": marking.cycles,
        "kickoffs": marking.kickoffs,
        "completed": marking.completed,
        "halted": marking.halted,
        "aborted": marking.aborted,
        "unfinished": marking.unfinished,
        "kickoff_reasons": reasons(trace, &marking.kickoff_reasons, KickoffKind::name),
        "halt_reasons": reasons(trace, &marking.halt_reasons, HaltKind::name),
        "abort_reasons": reasons(trace, &marking.abort_reasons, AbortKind::name),
        "percolate_reasons": reasons(trace, &marking.percolation_reasons, PercolationKind::name),
        "kickoff_free_bytes": marking.free_at_kickoff.map(spread),
        "kickoff_threshold_bytes": marking.threshold_at_kickoff.map(spread),
        "kickoff_old_free_bytes": marking.old_free_at_kickoff.map(spread),
        "traced": marking.against_target.map(|sums| json!({
            "cycles": sums.cycles,
            "bytes": sums.traced,
            "target_bytes": sums.target,
            "ratio": sums.ratio,
        })),
        "traced_by": marking.by_threads.map(|sums| json!({
            "cycles": sums.cycles,
            "mutator_bytes": sums.mutators,
            "helper_bytes": sums.helpers,
            "mutator_share": sums.mutator_share,
        })),
        "cards_cleaned": marking.cards_cleaned,
        "cards_cleaned_in_pauses": marking.cards_cleaned_in_pauses,
        "work_stack_overflows": marking.overflows,
        "allocation_tax": marking.tax.map(|tax| json!({
            "allocations": tax.total(),
            "paid_0": tax.buckets[0],
            "paid_25": tax.buckets[1],
            "paid_50": tax.buckets[2],
            "paid_75": tax.buckets[3],
            "paid_100": tax.buckets[4],
        })),
    })
}

fn reasons<Kind: Copy>(
    trace: &Trace,
    all: &[Occurrences<Reason<Kind>>],
    name: fn(Kind) -> &'static str,
) -> Value {
    let describe = |found: &Occurrences<Reason<Kind>>| {
        json!({
            "reason": trace.text(found.kind.label),
            "kind": name(found.kind.kind),
            "count": found.count,
            "positions": found.positions.iter().map(|&at| position(trace, at)).collect::<Value>(),
        })
    };
    all.iter().map(describe).collect()
}
