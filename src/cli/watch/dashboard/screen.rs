//! What the dashboard says, worked out once for however many times it is drawn.

use gcscope::analysis::figures::{byte_rate, bytes, count, counted, duration, percent, setting};
use gcscope::analysis::{Answer, Finding, Report};
use gcscope::instant;
use gcscope::model::{Coverage, Interval, Nanos, Pause, Signal};

use gcscope::live::Totals;
use gcscope::live::{Shown, WatchState};

/// More than any terminal has rows, or dots across half its width.
const MAX_PAUSES: usize = 100;
const PLOT_POINTS: usize = 400;

#[derive(Default)]
pub(super) struct Screen {
    /// The collector, the runtime and the number of the run.
    pub(super) run: String,
    /// What the rolling figures cover, such as `last 300 s`.
    pub(super) covered: String,
    pub(super) verdict: Option<(Answer, String)>,
    /// When, how long and what; the latest first. An error says why there are none.
    pub(super) pauses: Option<Result<Vec<[String; 3]>, String>>,
    pub(super) pause_plot: Option<Plot>,
    pub(super) heap_plot: Option<Plot>,
    pub(super) meters: Vec<Meter>,
    pub(super) figures: Vec<(&'static str, String)>,
    pub(super) findings: Vec<Finding>,
    pub(super) totals: String,
}

/// Series whose points run from 0 to 1 both ways.
pub(super) struct Plot {
    pub(super) series: Vec<Vec<(f64, f64)>>,
    pub(super) top: String,
    pub(super) ends: [String; 2],
}

pub(super) struct Meter {
    pub(super) label: String,
    /// `None` if unknown.
    pub(super) share: Option<f64>,
    pub(super) is_alarming: bool,
}

impl Screen {
    pub(super) fn of(state: &WatchState<'_>) -> Self {
        let Some(shown) = &state.shown else { return Self::default() };
        let (report, info) = (&shown.report, &shown.report.trace.info);
        let runtime = [&info.runtime, &info.version, &info.label].into_iter().flatten();
        let runtime = runtime.map(String::as_str).collect::<Vec<_>>().join(" ");
        let run = if shown.run > 1 { format!("run {}", shown.run) } else { String::new() };
        let mut names = vec![info.collector.name(), &runtime, &run];
        names.retain(|name| !["", "unknown"].contains(name));
        let verdict = &report.diagnosis.verdict;
        Self {
            run: names.join(", "),
            covered: report.span.map_or("latest records".to_owned(), |it| {
                format!("last {}", duration(it.length()))
            }),
            verdict: Some((verdict.answer, verdict.summary.clone())),
            pauses: Some(recent_pauses(report)),
            pause_plot: pause_plot(report),
            heap_plot: heap_plot(report),
            meters: meters(shown, &state.settings.mmu_windows),
            figures: figures(report),
            findings: report.diagnosis.findings.clone(),
            totals: describe_totals(state.totals),
        }
    }
}

/// `In all: 1.20 s in 12 pauses, ...`
pub(in crate::watch) fn describe_totals(totals: &Totals) -> String {
    let stalls = totals.stalls.values().map(|sum| sum.count).sum();
    let nonzero = |number: u64, noun| (number > 0).then(|| counted(number, noun));
    let harmful = totals.damage.iter().any(|(kind, _)| kind.affects_figures());
    let parts = [
        totals.knows(Signal::Pauses).then(|| {
            format!("{} in {}", duration(totals.pauses.time), counted(totals.pauses.count, "pause"))
        }),
        totals.longest_pause.map(|longest| format!("longest {}", duration(longest))),
        nonzero(totals.goal_violations().unwrap_or(0), "goal violation"),
        nonzero(stalls, "stall"),
        nonzero(totals.lost_events(), "lost event").or(harmful.then(|| "damaged input".to_owned())),
        (totals.runs > 1).then(|| counted(totals.runs, "run")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { format!("In all: {}", parts.join(", ")) }
}

fn recent_pauses(report: &Report<'_>) -> Result<Vec<[String; 3]>, String> {
    let trace = report.trace;
    match trace.info.coverage.get(Signal::Pauses) {
        Coverage::Absent(remedy) => return Err(format!("Pauses are not recorded. Use {remedy}")),
        _ if trace.pauses.rows().is_empty() => return Err("None".to_owned()),
        _ => {}
    }
    let mut latest: Vec<Pause> = trace.pauses.rows().iter().rev().take(MAX_PAUSES).collect();
    latest.sort_by_key(|pause| std::cmp::Reverse(pause.extent.start));
    let row = |pause: Pause| {
        let cause = pause.cause.map(|cause| format!(" ({})", trace.text(cause.label)));
        [
            pause.extent.start.map(|start| short_instant(report, start)).unwrap_or_default(),
            duration(pause.extent.duration),
            format!("{}{}", trace.text(pause.label), cause.unwrap_or_default()),
        ]
    };
    Ok(latest.into_iter().map(row).collect())
}

/// Without the date and the zone.
fn short_instant(report: &Report<'_>, time: Nanos) -> String {
    let full = instant(report.trace, time);
    match full.split_once('T') {
        Some((_, time)) => time.split(['+', '-']).next().unwrap_or(time).to_owned(),
        None => full,
    }
}

fn pause_plot(report: &Report<'_>) -> Option<Plot> {
    let longest = report.pauses.as_ref()?.percentiles?.max;
    let pauses = report.trace.pauses.rows().iter();
    let points = pauses.map(|pause| (pause.extent.start, pause.extent.duration as f64));
    plot(report, vec![thin(points, report.span?, longest as f64)], duration(longest))
}

fn heap_plot(report: &Report<'_>) -> Option<Plot> {
    let (heap, span) = (report.heap.as_ref()?, report.span?);
    let top = heap.max.or(heap.committed_peak).unwrap_or(0).max(heap.peak);
    let samples = report.trace.heap.rows().iter();
    let before =
        thin(samples.clone().map(|it| (it.start.or(it.end), it.before as f64)), span, top as f64);
    let after = thin(samples.map(|it| (it.end, it.after as f64)), span, top as f64);
    plot(report, vec![before, after], bytes(top))
}

fn plot(report: &Report<'_>, series: Vec<Vec<(f64, f64)>>, top: String) -> Option<Plot> {
    let span = report.span?;
    Some(Plot { series, top, ends: [span.start, span.end].map(|end| short_instant(report, end)) })
}

/// The highest point in each of equal parts of `span`.
fn thin(
    points: impl Iterator<Item = (Option<Nanos>, f64)>,
    span: Interval,
    top: f64,
) -> Vec<(f64, f64)> {
    let mut highest = [None::<(f64, f64)>; PLOT_POINTS + 1];
    for (time, value) in points {
        let Some(time) = time.filter(|time| (span.start..=span.end).contains(time)) else {
            continue;
        };
        let along = (time - span.start) as f64 / span.length().max(1) as f64;
        let (slot, height) =
            (&mut highest[(along * PLOT_POINTS as f64) as usize], value / top.max(1.0));
        if slot.is_none_or(|(_, kept)| kept < height) {
            *slot = Some((along, height.min(1.0)));
        }
    }
    highest.into_iter().flatten().collect()
}

fn meters(Shown { report, last_heap, .. }: &Shown<'_>, windows: &[Nanos]) -> Vec<Meter> {
    let mmu = windows.iter().map(|&window| {
        let mut measured = report.utilization.iter().flat_map(|found| &found.windows);
        let worst = measured.find(|found| found.window == window).and_then(|found| found.mmu);
        let share = worst.map(|worst| worst.utilization);
        Meter { label: format!("MMU {}", setting(window)), share, is_alarming: false }
    });
    let goal = report.goal.map(|found| {
        let share = found.all_pauses.map(|used| used.worst as f64 / found.goal.max as f64);
        Meter { label: "Goal use".to_owned(), share, is_alarming: share > Some(1.0) }
    });
    let heap = last_heap.and_then(|last| {
        let room = report.trace.info.heap_max.or(last.committed.map(u64::from))?;
        let share = Some(last.after as f64 / room.max(1) as f64);
        Some(Meter { label: "Heap after GC".to_owned(), share, is_alarming: false })
    });
    mmu.chain(goal).chain(heap).collect()
}

fn figures(report: &Report<'_>) -> Vec<(&'static str, String)> {
    let (pauses, heap) = (report.pauses.as_ref(), report.heap.as_ref());
    let spread = pauses
        .and_then(|found| found.percentiles)
        .map(|found| format!("p50 {}, max {}", duration(found.p50), duration(found.max)));
    let goal = report.goal.map(|found| {
        let missed = found.all_pauses.map(|used| format!(", {} missed", count(used.violations)));
        format!(
            "{} in {}{}",
            setting(found.goal.max),
            setting(found.goal.slice),
            missed.unwrap_or_default()
        )
    });
    let allocation = heap.and_then(|found| found.allocation).map(|rate| {
        let seen = rate.is_partial().then(|| format!(" ({} seen)", percent(rate.measured_share)));
        byte_rate(rate.bytes_per_second) + &seen.unwrap_or_default()
    });
    let all = [
        ("Pause goal", goal),
        ("Pauses", spread),
        ("Throughput", pauses.and_then(|found| found.throughput).map(percent)),
        ("Stalls", report.stalls.as_ref().map(|found| count(found.count))),
        ("Allocation", allocation),
        ("Concurrent", report.concurrent.as_ref().and_then(|found| found.share).map(percent)),
        ("Live set", heap.and_then(|it| it.live).map(|it| format!("at most {}", bytes(it.last)))),
    ];
    all.into_iter().filter_map(|(name, figure)| Some((name, figure?))).collect()
}
