//! The sections about how pauses cluster: MMU and the pause goal.

use gcscope_analyze::{CollectorView, Goal, GoalUse, Report, WindowUtilization};
use gcscope_model::{Collector, PauseGoal, SECOND};

use crate::page::Align::{Left, Right};
use crate::page::{Align, Block, Section, Table};
use crate::units::{self, count, counted, duration, percent, setting, sparkline};

/// How many windows the table shows beside those that were asked for.
const ROUND_WINDOWS: usize = 3;

pub(super) fn mmu(report: &Report<'_>) -> Option<Section> {
    let windows = &report.utilization.as_ref()?.windows;
    let curve: Vec<_> = windows
        .iter()
        .filter_map(|window| Some((window.window, window.mmu?.utilization)))
        .collect();
    let paused = curve.iter().any(|&(_, utilization)| utilization < 1.0);
    let chart = curve.first().zip(curve.last()).filter(|_| paused).map(|(first, last)| {
        let chart = sparkline(curve.iter().flat_map(|&(_, utilization)| [Some(utilization); 2]));
        Block::Chart(
            chart,
            format!(
                "0 to 100%, for windows of {} to {}",
                setting(first.0),
                if last.0 < 1000 * SECOND { setting(last.0) } else { duration(last.0) }
            ),
        )
    });

    // Begin with the last round window that a pause can fill.
    let round: Vec<_> = windows
        .iter()
        .filter(|window| paused && window.percentiles.is_some() && !window.requested)
        .collect();
    let filled =
        round.iter().rposition(|window| window.mmu.is_some_and(|worst| worst.utilization == 0.0));
    let shown = &round[filled.unwrap_or(0).min(round.len().saturating_sub(ROUND_WINDOWS))..];
    let shown = &shown[..shown.len().min(ROUND_WINDOWS)];
    let rows = windows.iter().filter(|window| window.requested || shown.contains(window));
    let table = Table::new(WINDOW_COLUMNS, rows.map(|window| window_row(report, window)));
    Section::new(
        "MMU",
        chart.into_iter().chain((!table.rows.is_empty()).then(|| Block::Tables(vec![table]))),
    )
}

pub(crate) const WINDOW_COLUMNS: [(&str, Align); 5] = [
    ("window", Right),
    ("MMU", Right),
    ("BMU", Right),
    ("p99", Right),
    ("worst window starts", Left),
];

pub(crate) fn window_row(report: &Report<'_>, window: &WindowUtilization) -> [String; 5] {
    let shown = |share: Option<f64>| share.map_or("unknown".to_owned(), percent);
    let place = window.mmu.map_or("(the window is longer than the run)".to_owned(), |worst| {
        let position =
            worst.position.map(|position| format!(", {}", units::position(report.trace, position)));
        units::instant(report.trace, worst.interval.start) + &position.unwrap_or_default()
    });
    [
        setting(window.window),
        shown(window.mmu.map(|worst| worst.utilization)),
        shown(window.bmu.map(|worst| worst.utilization)),
        shown(window.percentiles.map(|percentiles| percentiles.p99)),
        place,
    ]
}

fn limit(goal: PauseGoal) -> String {
    format!("{} in any {}", setting(goal.max), setting(goal.slice))
}

fn verdict(used: GoalUse) -> String {
    match used.violations {
        0 => format!("met at all {}", counted(used.slices, "pause")),
        missed => format!("missed at {} of {}", count(missed), counted(used.slices, "pause")),
    }
}

pub(super) fn goal(report: &Report<'_>) -> Option<Section> {
    let goal = report.goal.as_ref()?;
    // Only G1 and collectors that use `gcscope-emit` track a goal.
    let is_g1 = !matches!(report.trace.info.collector, Collector::Named(_));
    let heading =
        format!("{}{}", limit(goal.goal), if goal.stated { " (the collector's own)" } else { "" });
    let ours = match goal.all_pauses {
        None => Block::Line(format!("{heading}: unknown without the time of every pause")),
        Some(GoalUse { slices: 0, .. }) => Block::Line(format!("{heading}: met, with no pauses")),
        Some(used) => {
            let position = used
                .worst_position
                .map(|position| format!(", {}", units::position(report.trace, position)));
            let line = format!(
                "{heading}: {}; worst {}{}",
                verdict(used),
                duration(used.worst),
                position.unwrap_or_default()
            );
            if used.violations > 0 { Block::Warning(line) } else { Block::Line(line) }
        }
    };
    Section::new(
        "Pause goal",
        [
            Some(ours),
            goal.collector.map(|view| collectors_own(goal, view, is_g1)),
            from_full(goal, is_g1),
        ]
        .into_iter()
        .flatten(),
    )
}

fn collectors_own(goal: &Goal, view: CollectorView, is_g1: bool) -> Block {
    let whose = if is_g1 { "G1's" } else { "the collector's" };
    let against = if view.goal == goal.goal {
        String::new()
    } else {
        format!(", against {}", limit(view.goal))
    };
    let reported = view.reported;
    let outcome = match (view.complete, reported.slices) {
        (_, 0) => return Block::Line(format!("{whose} own figure{against}: no miss logged")),
        (true, _) => verdict(reported),
        (false, _) => {
            format!("missed at {} (it logged only misses)", counted(reported.violations, "pause"))
        }
    };
    Block::Line(format!(
        "{whose} own figure{against}: {outcome}; worst {}",
        duration(reported.worst)
    ))
}

fn from_full(goal: &Goal, is_g1: bool) -> Option<Block> {
    let from_full = goal.violations_from_full().filter(|&misses| misses > 0)?;
    let left_out = if is_g1 && (goal.collector.is_some() || goal.stated) {
        ", which G1 leaves out of its figure,"
    } else {
        ""
    };
    let worst_without = duration(goal.without_full?.worst);
    Some(Block::Line(format!(
        "Full collections{left_out} cause {} of the misses; worst without them {worst_without}",
        count(from_full)
    )))
}
