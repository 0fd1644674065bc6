//! The sections about pauses.

use gcscope_analyze::{Bucket, Group, Pauses, PhaseKey, Report};
use gcscope_model::{Cause, Nanos, Pause, Trace};

use super::{kind_names, list};
use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{self, count, duration, percent, setting};

const LONGEST_BAR: u64 = 14;

fn any_pauses<'a>(report: &'a Report<'_>) -> Option<&'a Pauses> {
    report.pauses.as_ref().filter(|pauses| pauses.count > 0)
}

pub(super) fn overview(report: &Report<'_>, with_histogram: bool) -> Option<Section> {
    let pauses = any_pauses(report)?;
    let at = pauses.percentiles?;
    let figures =
        [("p50", at.p50), ("p90", at.p90), ("p99", at.p99), ("p99.9", at.p999), ("max", at.max)];
    let figures = figures.map(|(name, value)| format!("{name} {}", duration(value))).join(", ");
    let name = kind_names(report.trace);
    let kinds = pauses.by_kind.iter().map(|group| {
        [name(group.key), count(group.count), duration(group.total), duration(group.max)]
    });
    let kinds =
        Table::new([("kind", Left), ("count", Right), ("total", Right), ("max", Right)], kinds);
    let tables = [kinds].into_iter().chain(with_histogram.then(|| histogram(&pauses.histogram)));
    Section::new("Pauses", [Block::Line(figures), Block::Tables(tables.collect())])
}

fn histogram(buckets: &[Bucket]) -> Table {
    let most = buckets.iter().map(|bucket| bucket.count).max().unwrap_or(1);
    let row = |bucket: &Bucket| {
        let bar = "█".repeat((bucket.count * LONGEST_BAR).div_ceil(most) as usize);
        [setting(bucket.to), count(bucket.count), bar]
    };
    Table::new([("under", Right), ("count", Right), ("", Left)], buckets.iter().map(row))
}

pub(super) fn longest(report: &Report<'_>, how_many: usize) -> Option<Section> {
    let trace = report.trace;
    let line = |pause: &Pause| {
        let cause =
            pause.cause.map(|cause| format!(" ({})", trace.text(cause.label))).unwrap_or_default();
        let start = pause
            .extent
            .start
            .map(|start| format!(" at {}", units::instant(trace, start)))
            .unwrap_or_default();
        let label = trace.text(pause.label).replacen("Pause ", "", 1);
        Block::Line(format!(
            "{}{start}: {label}{cause}, {}",
            duration(pause.extent.duration),
            units::file_position(trace, pause.position)
        ))
    };
    Section::new("Longest", any_pauses(report)?.longest.iter().take(how_many).map(line))
}

fn share(part: Nanos, pauses: &Pauses) -> String {
    percent(part as f64 / pauses.total.max(1) as f64)
}

pub(crate) fn cause_name<'a>(report: &Report<'a>, cause: Option<Cause>) -> &'a str {
    cause.map_or("none stated", |cause| report.trace.text(cause.label))
}

pub(crate) fn phase_names(trace: &Trace) -> impl Fn(PhaseKey) -> String {
    let kind_name = kind_names(trace);
    move |(kind, name)| match name {
        Some(name) => format!("{} ({})", trace.text(name), kind_name(kind)),
        None => format!("{} outside logged phases", kind_name(kind)),
    }
}

pub(super) fn causes(report: &Report<'_>) -> Option<Section> {
    let pauses = any_pauses(report)
        .filter(|pauses| pauses.by_cause.iter().any(|group| group.key.is_some()))?;
    let causes = pauses.by_cause.iter().map(|group| {
        let label = cause_name(report, group.key);
        format!("{label} {} ({}×)", share(group.total, pauses), count(group.count))
    });
    Section::new("Causes", [Block::Line(list(causes, 4))])
}

pub(super) fn phases(report: &Report<'_>) -> Option<Section> {
    let pauses = any_pauses(report)?;
    let name = phase_names(report.trace);
    let describe =
        |group: &Group<PhaseKey>| format!("{} {}", name(group.key), share(group.total, pauses));
    Section::new("Phases", [Block::Line(list(pauses.by_phase.as_ref()?.iter().map(describe), 4))])
}
