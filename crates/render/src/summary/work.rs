//! The section about the collector's workers.

use gcscope_analyze::{Report, Work};
use gcscope_model::{Coverage, DamageKind, Signal};

use super::{clauses, list};
use crate::page::{Block, Section};
use crate::units::{count, counted, duration, percent};

pub(super) fn work(report: &Report<'_>) -> Option<Section> {
    let work = report.work.as_ref()?;
    let lines =
        [Some(overview(report, work)), types(work), sizes(work), names(report), pause_delays(work)];
    Section::new("Work", lines.into_iter().flatten().map(Block::Line))
}

fn overview(report: &Report<'_>, work: &Work) -> String {
    let collections = match report.trace.info.coverage.get(Signal::Work) {
        Coverage::Sampled(which) if work.cycles_without_packets > 0 => {
            let all = counted(work.cycles + work.cycles_without_packets, "collection");
            format!("{} of {all} ({which})", count(work.cycles))
        }
        Coverage::Sampled(which) => format!("{} ({which})", counted(work.cycles, "collection")),
        _ => counted(work.cycles, "collection"),
    };
    format!(
        "{} took {} on {} in {collections}",
        counted(work.packets, "packet"),
        duration(work.total),
        counted(work.workers, "worker"),
    )
}

fn types(work: &Work) -> Option<String> {
    let types = work.by_short_type.iter().map(|group| {
        format!("{} {}", group.key, percent(group.total as f64 / work.total.max(1) as f64))
    });
    (types.len() > 0).then(|| list(types, 3))
}

fn sizes(work: &Work) -> Option<String> {
    let at = work.sizes.as_ref()?.percentiles;
    let [p50, p99, max] = [at.p50, at.p99, at.max].map(duration);
    let between = work.between_pauses.map(|between| {
        format!("{} ran between pauses, for {}", count(between.count), duration(between.total))
    });
    Some(clauses([Some(format!("a packet takes p50 {p50}, p99 {p99}, max {max}")), between]))
}

fn names(report: &Report<'_>) -> Option<String> {
    let names_that = |kind, how| {
        let found = report.damage.iter().find(|found| found.kind == kind)?;
        Some(format!("{} {how}", counted(found.count, "type name")))
    };
    let line = clauses([
        names_that(DamageKind::CutName, "cut short by the tracer"),
        names_that(DamageKind::MissingName, "missing from the capture"),
    ]);
    (!line.is_empty()).then_some(line)
}

fn pause_delays(work: &Work) -> Option<String> {
    let delays = work.pause_delays?;
    Some(format!(
        "from request to pause, not counted as pause: {} in all, longest {}",
        duration(delays.total),
        duration(delays.max)
    ))
}
