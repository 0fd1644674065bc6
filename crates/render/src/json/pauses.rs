//! Pauses, utilization and the pause goal.

use gcscope_analyze::{self as analyze, WindowUtilization};
use gcscope_model as model;

use super::object::{Cause, Group, Key, Percentiles, Position, Resolve, Word, groups, ms, objects};
use crate::units::wall_time;

objects! {
    pub(super) struct Pauses(pauses: analyze::Pauses, trace) {
        #[serde(flatten)] totals: Totals = pauses.resolve(trace),
        histogram: Vec<Bucket> = pauses.histogram.resolve(trace),
        by_kind: Vec<Group> = groups(&pauses.by_kind, |kind| Key::Kind(kind.name())),
        by_label: Vec<Group> = groups(&pauses.by_label, |label| Key::Label(label.resolve(trace))),
        by_cause: Vec<Group<Cause>> = groups(&pauses.by_cause, |cause| cause.resolve(trace)),
        by_phase: Option<Vec<Group<Phase>>> =
            pauses.by_phase.as_ref().map(|all| groups(all, |phase| phase.resolve(trace))),
        longest: Vec<Pause> = pauses.longest.resolve(trace),
        cpu: Option<CpuTime> = pauses.cpu.resolve(trace),
    }

    pub(super) struct Totals(pauses: analyze::Pauses) {
        count: u64 = pauses.count,
        total_ms: f64 = ms(pauses.total),
        throughput: Option<f64> = pauses.throughput,
        #[serde(flatten)] percentiles: Percentiles = Percentiles::new(&pauses.percentiles),
    }

    pub(super) struct Bucket(bucket: analyze::Bucket) {
        from_ms: f64 = ms(bucket.from),
        to_ms: f64 = ms(bucket.to),
        count: u64 = bucket.count,
    }

    struct Phase(key: analyze::PhaseKey, trace) {
        kind: Word = key.0.name(),
        phase: Option<String> = key.1.resolve(trace),
    }

    struct CpuTime(cpu: model::CpuTime) {
        user_ms: f64 = ms(cpu.user),
        system_ms: f64 = ms(cpu.system),
        real_ms: f64 = ms(cpu.real),
    }

    pub(super) struct Extent(extent: model::Extent, trace) {
        duration_ms: f64 = ms(extent.duration),
        start_ms: Option<f64> = extent.start.map(ms),
        start_time: Option<String> = extent.start.and_then(|start| wall_time(trace, start)),
    }

    pub(super) struct Pause(pause: model::Pause, trace) {
        #[serde(flatten)] extent: Extent = pause.extent.resolve(trace),
        gc_id: Option<u32> = pause.cycle.map(|id| id.0),
        position: Position = pause.position.resolve(trace),
        kind: Word = pause.kind.name(),
        label: String = pause.label.resolve(trace),
        #[serde(flatten)] cause: Cause = pause.cause.resolve(trace),
    }

    pub(super) struct Mmu(window: WindowUtilization, trace) {
        #[serde(flatten)] worst: WorstUtilization = window.resolve(trace),
        start_ms: Option<f64> = window.mmu.map(|worst| ms(worst.interval.start)),
        position: Option<Position> = window.mmu.and_then(|worst| worst.position).resolve(trace),
        bmu: Option<f64> = window.bmu.map(|worst| worst.utilization),
        bmu_start_ms: Option<f64> = window.bmu.map(|worst| ms(worst.interval.start)),
        bmu_window_ms: Option<f64> = window.bmu.map(|worst| ms(worst.interval.length())),
    }

    pub(super) struct WorstUtilization(window: WindowUtilization) {
        window_ms: f64 = ms(window.window),
        utilization: Option<f64> = window.mmu.map(|worst| worst.utilization),
    }

    pub(super) struct WindowPercentiles(both: (model::Nanos, analyze::WindowPercentiles)) {
        window_ms: f64 = ms(both.0),
        p50: f64 = both.1.p50,
        p90: f64 = both.1.p90,
        p99: f64 = both.1.p99,
        p999: f64 = both.1.p999,
    }

    pub(super) struct Goal(goal: analyze::Goal, trace) {
        #[serde(flatten)] limit: GoalLimit = goal.goal.resolve(trace),
        source: Word = if goal.stated { "input" } else { "option" },
        all_pauses: Option<GoalUse> = goal.all_pauses.resolve(trace),
        without_full: Option<GoalUse> = goal.without_full.resolve(trace),
        violations_from_full: Option<u64> = goal.violations_from_full(),
        collector: Option<CollectorView> = goal.collector.resolve(trace),
    }

    struct GoalLimit(goal: model::PauseGoal) {
        max_ms: f64 = ms(goal.max),
        slice_ms: f64 = ms(goal.slice),
    }

    struct GoalUse(used: analyze::GoalUse, trace) {
        slices: u64 = used.slices,
        violations: u64 = used.violations,
        worst_ms: Option<f64> = (used.slices > 0).then(|| ms(used.worst)),
        worst_end_ms: Option<f64> = used.worst_end.map(ms),
        worst_position: Option<Position> = used.worst_position.resolve(trace),
    }

    struct CollectorView(view: analyze::CollectorView, trace) {
        #[serde(flatten)] limit: GoalLimit = view.goal.resolve(trace),
        #[serde(flatten)] reported: GoalUse = view.reported.resolve(trace),
        complete: bool = view.complete,
    }
}

pub(super) fn window_percentiles(found: &analyze::Utilization) -> Vec<WindowPercentiles> {
    let known = found.windows.iter().filter_map(|it| Some((it.window, it.percentiles?)));
    known.map(|both| WindowPercentiles::new(&both)).collect()
}
