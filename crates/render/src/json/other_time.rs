//! Concurrent work, batched pauses, safepoints and stalls.

use gcscope_analyze::{self as analyze, MarkingSummary};
use gcscope_model as model;

use super::object::{Cause, Group, Key, Percentiles, Position, Resolve, Word, groups, ms, objects};

objects! {
    pub(super) struct Concurrent(both: (&analyze::Concurrent, Option<&MarkingSummary>), trace) {
        cycles: u64 = both.0.cycles,
        kickoffs: u64 = both.1.map_or(both.0.cycles, |marking| marking.kickoffs),
        completed: u64 = both.0.completed,
        halted: Option<u64> = both.1.map(|marking| marking.halted),
        aborted: u64 = both.0.aborted,
        unfinished: u64 = both.0.unfinished,
        percolates: Option<u64> = both.1.map(|marking| marking.percolations),
        time_ms: Option<f64> = both.0.time.map(ms),
        longest_ms: Option<f64> = both.0.longest.map(ms),
        by_cause: Vec<CauseCount> = both.0.by_cause.resolve(trace),
        by_phase: Vec<Group> = groups(&both.0.by_phase, |name| Key::Phase(name.resolve(trace))),
    }

    struct CauseCount(pair: (Option<model::Cause>, u64), trace) {
        #[serde(flatten)] cause: Cause = pair.0.resolve(trace),
        count: u64 = pair.1,
    }

    pub(super) struct BatchedPauses(batched: analyze::BatchedPauses) {
        batches: u64 = batched.batches,
        count: u64 = batched.count,
        total_ms: f64 = ms(batched.total),
        max_ms: f64 = ms(batched.max),
    }

    pub(super) struct Safepoints(found: analyze::Safepoints, trace) {
        gc_count: u64 = found.gc_count,
        gc_total_ms: f64 = ms(found.gc_total),
        gc_overhead_ms: Option<f64> = found.gc_overhead.map(ms),
        other_count: u64 = found.other_count,
        other_total_ms: f64 = ms(found.other_total),
        other_by_operation: Vec<Group> =
            groups(&found.other_by_operation, |name| Key::Operation(name.resolve(trace))),
        time_to_safepoint: Option<TimeToSafepoint> =
            found.slowest_to_reach.map(|slowest| (found.time_to_safepoint, slowest)).resolve(trace),
    }

    struct TimeToSafepoint(both: (Option<analyze::Percentiles>, model::Safepoint), trace) {
        #[serde(flatten)] percentiles: Percentiles = both.0.resolve(trace),
        max_operation: Option<String> = both.1.operation.resolve(trace),
        max_position: Position = both.1.position.resolve(trace),
    }

    pub(super) struct Stalls(stalls: analyze::Stalls, trace) {
        count: u64 = stalls.count,
        elapsed_ms: Option<f64> = stalls.elapsed.map(ms),
        by_kind: Vec<StallsOfKind> = stalls.by_kind.resolve(trace),
    }

    struct StallsOfKind(stalls: analyze::StallSummary, trace) {
        kind: Word = stalls.kind.name(),
        count: u64 = stalls.count,
        thread_time_ms: f64 = ms(stalls.thread_time),
        max_ms: f64 = ms(stalls.max),
        max_thread: Option<String> = stalls.max_thread.resolve(trace),
        max_position: Position = stalls.max_position.resolve(trace),
    }
}
