//! Pauses, utilization and the pause goal.

use gcscope_analyze::{Bucket, Goal, GoalUse, Pauses, Utilization, WindowUtilization};
use gcscope_model::{Pause, PauseGoal, Trace};
use serde_json::{Value, json};

use super::{cause, groups, merge, ms, percentiles, position, text};
use crate::units::wall_time;

pub(super) fn pauses(trace: &Trace, pauses: &Pauses) -> Value {
    let totals = json!({"count": pauses.count, "total_ms": ms(pauses.total), "throughput": pauses.throughput});

    let details = json!({
        "histogram": histogram(&pauses.histogram),
        "by_kind": groups(&pauses.by_kind, |kind| json!({"kind": kind.name()})),
        "by_label": groups(&pauses.by_label, |label| json!({"label": trace.text(label)})),
        "by_cause": groups(&pauses.by_cause, |key| cause(trace, key)),
        "by_phase": pauses.by_phase.as_ref().map(|phases| {
            groups(phases, |(kind, phase)| json!({"kind": kind.name(), "phase": text(trace, phase)}))
        }),
        "longest": pauses.longest.iter().map(|longest| pause(trace, longest)).collect::<Value>(),
        "cpu": pauses.cpu.map(|cpu| json!({"user_ms": ms(cpu.user), "system_ms": ms(cpu.system), "real_ms": ms(cpu.real)})),
    });
    merge(merge(totals, percentiles(pauses.percentiles)), details)
}

pub(super) fn histogram(buckets: &[Bucket]) -> Value {
    let describe = |bucket: &Bucket| json!({"from_ms": ms(bucket.from), "to_ms": ms(bucket.to), "count": bucket.count});
    buckets.iter().map(describe).collect()
}

pub(super) fn pause(trace: &Trace, pause: &Pause) -> Value {
    let fields = json!({
        "duration_ms": ms(pause.extent.duration),
        "start_ms": pause.extent.start.map(ms),
        "start_time": pause.extent.start.and_then(|start| wall_time(trace, start)),
        "gc_id": pause.cycle.map(|id| id.0),
        "position": position(trace, pause.position),
        "kind": pause.kind.name(),
        "label": trace.text(pause.label),
    });
    merge(fields, cause(trace, pause.cause))
}

pub(super) fn mmu(trace: &Trace, utilization: &Utilization) -> Value {
    let describe = |window: &WindowUtilization| {
        json!({
            "window_ms": ms(window.window),
            "utilization": window.mmu.map(|worst| worst.utilization),
            "start_ms": window.mmu.map(|worst| ms(worst.interval.start)),
            "position": window.mmu.and_then(|worst| worst.position).map(|at| position(trace, at)),
            "bmu": window.bmu.map(|worst| worst.utilization),
            "bmu_start_ms": window.bmu.map(|worst| ms(worst.interval.start)),
            "bmu_window_ms": window.bmu.map(|worst| ms(worst.interval.length())),
        })
    };
    utilization.windows.iter().map(describe).collect()
}

pub(super) fn utilization_percentiles(utilization: &Utilization) -> Value {
    let describe = |window: &WindowUtilization| {
        let at = window.percentiles?;
        Some(
            json!({"window_ms": ms(window.window), "p50": at.p50, "p90": at.p90, "p99": at.p99, "p999": at.p999}),
        )
    };
    utilization.windows.iter().filter_map(describe).collect()
}

pub(super) fn goal(trace: &Trace, goal: &Goal) -> Value {
    let limit = |goal: PauseGoal| json!({"max_ms": ms(goal.max), "slice_ms": ms(goal.slice)});
    let figures = |used: GoalUse| {
        json!({
            "slices": used.slices,
            "violations": used.violations,
            "worst_ms": (used.slices > 0).then(|| ms(used.worst)),
            "worst_end_ms": used.worst_end.map(ms),
            "worst_position": used.worst_position.map(|at| position(trace, at)),
        })
    };
    let uses = json!({
        "source": if goal.stated { "input" } else { "option" },
        "all_pauses": goal.all_pauses.map(figures),
        "without_full": goal.without_full.map(figures),
        "violations_from_full": goal.violations_from_full(),
        "collector": goal.collector.map(|view| {
            merge(merge(limit(view.goal), figures(view.reported)), json!({"complete": view.complete}))
        }),
    });
    merge(limit(goal.goal), uses)
}
