//! The page that Prometheus scrapes. docs/watch.md lists every metric; none is ever removed or
//! renamed. What is unknown has no series, and every label's values come from a short, fixed list.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::{Duration, UNIX_EPOCH};

use gcscope::model::{
    DamageKind, FlowKind, IncidentKind, Nanos, Outcome, PauseKind, SECOND, Signal, StallKind,
};

use gcscope::live::{BUCKETS, Totals};
use gcscope::live::{Shown, WatchState};

const LONGEST_COLLECTOR_NAME: usize = 40;

#[derive(Default)]
struct Page(String);

impl Page {
    /// Writes a family of samples, each with what follows the family's name; nothing if it has none.
    fn family<Value: Display>(
        &mut self,
        (name, kind, help): (&str, &str, &str),
        samples: impl IntoIterator<Item = (String, Value)>,
    ) {
        for (index, (suffix, value)) in samples.into_iter().enumerate() {
            if index == 0 {
                self.0 += &format!("# HELP gcscope_{name} {help}\n# TYPE gcscope_{name} {kind}\n");
            }
            self.0 += &format!("gcscope_{name}{suffix} {value}\n");
        }
    }

    fn gauge(&mut self, name: &str, help: &str, value: Option<impl Display>) {
        self.family((name, "gauge", help), value.map(|value| (String::new(), value)));
    }

    fn counter(&mut self, name: &str, help: &str, value: Option<impl Display>) {
        self.family((name, "counter", help), value.map(|value| (String::new(), value)));
    }
}

fn seconds(nanos: Nanos) -> f64 {
    nanos as f64 / SECOND as f64
}

fn label(key: &str, value: impl Display) -> String {
    format!("{{{key}=\"{value}\"}}")
}

/// A sample for every kind, so that Prometheus sees the first of each as an increase.
fn by_kind<Kind: Copy + Ord, Entry: Copy + Default, Value>(
    (key, all, name): (&str, &[Kind], fn(Kind) -> &'static str),
    entries: &BTreeMap<Kind, Entry>,
    value: impl Fn(Entry) -> Value,
) -> Vec<(String, Value)> {
    let entry = |kind: &Kind| entries.get(kind).copied().unwrap_or_default();
    all.iter().map(|kind| (label(key, name(*kind)), value(entry(kind)))).collect()
}

/// The page for `state`; without one, the page that is served until the backlog has been read.
pub(super) fn page(state: Option<&WatchState<'_>>) -> String {
    let mut page = Page::default();
    let version = label("version", env!("CARGO_PKG_VERSION"));
    page.family(("build_info", "gauge", "The version of gcscope."), [(version, 1)]);
    let Some(state) = state else { return page.0 };
    page.counter("runs_total", "Runs of a process that have been seen.", Some(state.totals.runs));
    page.gauge(
        "last_record_timestamp_seconds",
        "When a record was last read.",
        state
            .last_read
            .and_then(|at| at.duration_since(UNIX_EPOCH).ok())
            .map(|it| it.as_secs_f64()),
    );
    if state.totals.runs > 0 {
        pauses(&mut page, state.totals);
        other_totals(&mut page, state.totals);
    }
    if let Some(shown) = &state.shown {
        facts(&mut page, shown);
        if fresh_for(state).is_some() {
            rolling(&mut page, shown);
        }
    }
    page.0
}

/// How much longer the rolling figures hold. The window ends at the last record, and once that is a
/// whole window ago it says nothing of the present.
pub(super) fn fresh_for(state: &WatchState<'_>) -> Option<Duration> {
    let length = Duration::from_nanos(state.settings.length.unsigned_abs());
    length.checked_sub(state.last_read?.elapsed().unwrap_or_default())
}

fn pauses(page: &mut Page, totals: &Totals) {
    if !totals.knows(Signal::Pauses) {
        return;
    }
    let mut so_far = 0;
    let buckets = BUCKETS.iter().zip(totals.histogram).map(|(&bound, count)| {
        so_far += count;
        (format!("_bucket{}", label("le", seconds(bound))), so_far as f64)
    });
    let count = totals.pauses.count as f64;
    let ends = [
        (format!("_bucket{}", label("le", "+Inf")), count),
        ("_sum".to_owned(), seconds(totals.pauses.time)),
        ("_count".to_owned(), count),
    ];
    let histogram = ("pause_duration_seconds", "histogram", "Stop-the-world GC pauses.");
    page.family(histogram, buckets.chain(ends));
    let kinds = ("kind", PauseKind::ALL, PauseKind::name as fn(_) -> _);
    page.family(
        ("pauses_total", "counter", "Pauses by kind."),
        by_kind(kinds, &totals.pauses_by_kind, |sum| sum.count),
    );
    page.family(
        ("paused_seconds_total", "counter", "Time in pauses by kind."),
        by_kind(kinds, &totals.pauses_by_kind, |sum| seconds(sum.time)),
    );
    page.counter(
        "pause_goal_violations_total",
        "Pauses that ended a slice with more pause than the goal allows.",
        totals.goal_violations(),
    );
}

fn other_totals(page: &mut Page, totals: &Totals) {
    if totals.knows(Signal::Concurrent) {
        page.family(
            ("concurrent_cycles_total", "counter", "Concurrent cycles by how they ended."),
            by_kind(("outcome", Outcome::ALL, Outcome::name), &totals.concurrent_cycles, |n| n),
        );
    }
    page.counter(
        "concurrent_seconds_total",
        "Time with a concurrent cycle running and the program not paused.",
        totals.concurrent_time().map(seconds),
    );
    if totals.knows(Signal::Stalls) {
        let kinds = ("kind", StallKind::ALL, StallKind::name as fn(_) -> _);
        page.family(
            ("stalls_total", "counter", "Times that one thread waited for the collector."),
            by_kind(kinds, &totals.stalls, |sum| sum.count),
        );
        page.family(
            ("stalled_seconds_total", "counter", "Time in stalls, summed over threads."),
            by_kind(kinds, &totals.stalls, |sum| seconds(sum.time)),
        );
    }
    let [allocation, promotion] =
        [FlowKind::Allocation, FlowKind::Promotion].map(|kind| totals.flows.get(&kind));
    page.counter(
        "allocated_bytes_total",
        "Bytes allocated in the time in which that could be measured.",
        allocation.map(|sum| sum.count),
    );
    page.counter(
        "allocation_measured_seconds_total",
        "The time in which allocation could be measured.",
        allocation.map(|sum| seconds(sum.time)),
    );
    page.counter(
        "promoted_bytes_total",
        "Bytes that young collections moved to the old generation.",
        promotion.map(|sum| sum.count),
    );
    page.family(
        ("incidents_total", "counter", "Trouble that the collector reported."),
        by_kind(("kind", IncidentKind::ALL, IncidentKind::name), &totals.incidents, |n| n),
    );
    page.family(
        ("damage_total", "counter", "What the input lost or garbled, in the unit of each kind."),
        by_kind(("kind", DamageKind::ALL, DamageKind::name), &totals.damage, |n| n),
    );
    page.counter(
        "lost_events_total",
        "Events, log messages and collections that the input lost.",
        Some(totals.lost_events()),
    );
}

fn facts(page: &mut Page, shown: &Shown<'_>) {
    let info = &shown.report.trace.info;
    // Some collectors are named by the input.
    let plain = |character: char| if character.is_ascii_alphanumeric() { character } else { '-' };
    let collector: String =
        info.collector.name().chars().take(LONGEST_COLLECTOR_NAME).map(plain).collect();
    let labels = format!("{{format=\"{}\",collector=\"{collector}\"}}", info.format.name);
    page.family(("run_info", "gauge", "The run that the gauges describe."), [(labels, 1)]);
    let coverage = info.coverage.iter().map(|(signal, coverage)| {
        (format!("{{signal=\"{}\",state=\"{}\"}}", signal.name(), coverage.name()), 1)
    });
    page.family(("coverage_info", "gauge", "How much of each signal the input holds."), coverage);

    let heap = shown.last_heap;
    let (before, after) = (heap.map(|it| it.before), heap.map(|it| it.after));
    page.gauge("heap_before_gc_bytes", "Heap use before the last collection.", before);
    page.gauge("heap_after_gc_bytes", "Heap use after the last collection.", after);
    let committed = heap.and_then(|it| it.committed);
    page.gauge("heap_committed_bytes", "The heap's size after the last collection.", committed);
    page.gauge("heap_max_bytes", "The most that the heap may grow to.", info.heap_max);
    let goal = shown.report.goal.map(|found| found.goal);
    let (max, slice) = (goal.map(|it| seconds(it.max)), goal.map(|it| seconds(it.slice)));
    page.gauge("pause_goal_max_seconds", "The pause that the goal allows in one slice.", max);
    page.gauge("pause_goal_slice_seconds", "The length of the goal's slice.", slice);
}

fn rolling(page: &mut Page, Shown { report, .. }: &Shown<'_>) {
    let length = report.span.map(|span| seconds(span.length()));
    page.gauge("rolling_span_seconds", "The time that the rolling figures cover.", length);
    let windows = report.utilization.iter().flat_map(|found| &found.windows);
    let mmu = windows.filter(|window| window.requested).filter_map(|window| {
        Some((label("window_seconds", seconds(window.window)), window.mmu?.utilization))
    });
    page.family(
        ("rolling_mmu_ratio", "gauge", "The least share of any window outside pauses."),
        mmu,
    );
    let pauses = report.pauses.as_ref();
    page.gauge(
        "rolling_throughput_ratio",
        "The share of time outside pauses.",
        pauses.and_then(|pauses| pauses.throughput),
    );
    page.gauge(
        "rolling_longest_pause_seconds",
        "The longest pause.",
        pauses.and_then(|pauses| pauses.percentiles).map(|it| seconds(it.max)),
    );
    page.gauge(
        "rolling_pause_goal_use_ratio",
        "The most pause in one slice, as a share of what the goal allows.",
        report.goal.and_then(|it| Some(it.all_pauses?.worst as f64 / it.goal.max as f64)),
    );
    page.gauge(
        "rolling_live_set_bytes",
        "An upper bound on the live set, from the last collection of the old generation.",
        report.heap.as_ref().and_then(|heap| heap.live).map(|live| live.last),
    );
    let findings = report.diagnosis.findings.iter().map(|finding| {
        (format!("{{id=\"{}\",severity=\"{}\"}}", finding.id.name(), finding.severity.name()), 1)
    });
    page.family(("rolling_finding_info", "gauge", "A finding that holds."), findings);
}
