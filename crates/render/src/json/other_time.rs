//! Concurrent work, batched pauses, safepoints and stalls.

use gcscope_analyze::{
    BatchedPauses, Concurrent, MarkingSummary, Safepoints, StallSummary, Stalls,
};
use gcscope_model::Trace;
use serde_json::{Value, json};

use super::{cause, groups, merge, ms, percentiles, position, text};

pub(super) fn concurrent(
    trace: &Trace,
    concurrent: &Concurrent,
    marking: Option<&MarkingSummary>,
) -> Value {
    let causes = concurrent
        .by_cause
        .iter()
        .map(|&(key, count)| merge(cause(trace, key), json!({"count": count})));
    json!({
        "cycles": concurrent.cycles,
        "kickoffs": marking.map_or(concurrent.cycles, |marking| marking.kickoffs),
        "completed": concurrent.completed,
        "halted": marking.map(|marking| marking.halted),
        "aborted": concurrent.aborted,
        "unfinished": concurrent.unfinished,
        "percolates": marking.map(|marking| marking.percolations),
        "time_ms": concurrent.time.map(ms),
        "longest_ms": concurrent.longest.map(ms),
        "by_cause": causes.collect::<Value>(),
        "by_phase": groups(&concurrent.by_phase, |phase| json!({"phase": trace.text(phase)})),
    })
}

pub(super) fn batched_pauses(batched: &BatchedPauses) -> Value {
    json!({
        "batches": batched.batches,
        "count": batched.count,
        "total_ms": ms(batched.total),
        "max_ms": ms(batched.max),
    })
}

pub(super) fn safepoints(trace: &Trace, safepoints: &Safepoints) -> Value {
    json!({
        "gc_count": safepoints.gc_count,
        "gc_total_ms": ms(safepoints.gc_total),
        "gc_overhead_ms": safepoints.gc_overhead.map(ms),
        "other_count": safepoints.other_count,
        "other_total_ms": ms(safepoints.other_total),
        "other_by_operation": groups(&safepoints.other_by_operation, |operation| json!({"operation": text(trace, operation)})),
        "time_to_safepoint": safepoints.slowest_to_reach.map(|slowest| {
            let place = json!({"max_operation": text(trace, slowest.operation), "max_position": position(trace, slowest.position)});
            merge(percentiles(safepoints.time_to_safepoint), place)
        }),
    })
}

pub(super) fn stalls(trace: &Trace, stalls: &Stalls) -> Value {
    let describe = |of_kind: &StallSummary| {
        json!({
            "kind": of_kind.kind.name(),
            "count": of_kind.count,
            "thread_time_ms": ms(of_kind.thread_time),
            "max_ms": ms(of_kind.max),
            "max_thread": text(trace, of_kind.max_thread),
            "max_position": position(trace, of_kind.max_position),
        })
    };
    json!({"count": stalls.count, "elapsed_ms": stalls.elapsed.map(ms), "by_kind": stalls.by_kind.iter().map(describe).collect::<Value>()})
}
