//! Objects reach the old generation only to die there.

use gcscope_model::figures::{byte_rate, bytes, whole_percent};
use gcscope_model::{Flow, FlowKind, Nanos, PauseKind, Remedy, Signal, Space};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip, applies};
use crate::findings::longest::{Longest, by_duration};
use crate::findings::{Severity, cite};

/// The share of what is allocated that a healthy young generation lets through, at most.
const MAX_PROMOTED: f64 = 0.1;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has_young_pauses())?;
    run.require(Signal::Spaces)?;
    run.require(Signal::Timestamps)?;
    let Some(heap) = &run.report.heap else { return Ok(None) };
    let (Some((promotion, allocation)), Some(timeline)) =
        (heap.promotion.zip(heap.allocation), run.timeline)
    else {
        let is_moot = run.total_of(&[PauseKind::Young]).0 < 5;
        return if is_moot { Ok(None) } else { Err(Skip::Lacks("promoted bytes", None)) };
    };
    let old = run.space(Space::Old).and_then(|old| old.capacity);
    let capacity = old.or(heap.committed_peak).unwrap_or(heap.peak).max(1);
    let [first, .., last] = run.occupancy.readings[..] else { return Ok(None) };
    // Promotion that stays is a program loading data, or leaking.
    let reclaimed = promotion.bytes.saturating_sub(last.bytes.max(first.bytes));
    let share = (promotion.bytes_per_second / allocation.bytes_per_second).min(1.0);
    if reclaimed < capacity.max(promotion.bytes / 2) || share < MAX_PROMOTED {
        return Ok(None);
    }
    let flows = run.view.trace.flows.iter();
    let flows = flows
        .filter(|it| it.kind == FlowKind::Promotion && run.view.holds(Some(it.interval.start)));
    let largest: Longest<_> = flows.map(|flow| (flow.bytes as Nanos, flow)).collect();
    let cite = |flow: &Flow| {
        let later =
            timeline.pauses.partition_point(|(interval, _)| interval.start < flow.interval.end);
        let (_, pause) = timeline.pauses.get(later.saturating_sub(1))?;
        Some(cite::pause_as(format!("a young collection promoted {}", bytes(flow.bytes)), pause))
    };
    let evidence: Vec<_> = largest.examples().filter_map(cite).collect();
    let summary = format!(
        "Young collections moved {} of all that was allocated to the old generation ({}), and most \
         of it soon died there.",
        whole_percent(share),
        byte_rate(promotion.bytes_per_second)
    );
    let size = |space| run.space(space).and_then(|found| found.capacity);
    let are_large =
        size(Space::Eden).zip(size(Space::Survivor)).is_some_and(|(eden, one)| eden < 5 * one);
    let mut remedies = run.more_young(2.0).0;
    remedies.extend((!are_large).then_some(Remedy::LargerSurvivors));
    let old = run.pauses_of(&[PauseKind::Mixed, PauseKind::Full]);
    let old = by_duration(old.filter(|it| it.kind == PauseKind::Mixed || run.is_forced_full(it)));
    Ok((largest.count >= 5 && !evidence.is_empty()).then(|| DraftFinding {
        cost: (old.count > 0).then_some(old.total),
        remedies,
        gain: Some("More objects should die young, so old collections should be rarer.".to_owned()),
        ..DraftFinding::new(Severity::Note, summary, evidence)
    }))
}
