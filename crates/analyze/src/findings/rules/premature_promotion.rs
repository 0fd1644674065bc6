//! Objects reach the old generation only to die there.

use gcscope_model::{Flow, FlowKind, Nanos, PauseKind, Signal, Space};

use crate::figures::{byte_rate, bytes, percent};
use crate::findings::case::{Assessment, Case, Draft, Skip, applies};
use crate::findings::family::Family;
use crate::findings::flags::Flag;
use crate::findings::tally::Tally;
use crate::findings::{Severity, cite};

/// As a share of the old generation, for one young collection.
const LARGE_PROMOTION: f64 = 0.03;
/// As a share of what is allocated, for promotions of any size.
const LEAKY: f64 = 0.2;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    applies(
        case.total_of(&[PauseKind::Young]).0 > 0
            || case.family.has_fixed_generations()
            || case.family == Family::G1,
    )?;
    case.require(Signal::Spaces)?;
    case.require(Signal::Timestamps)?;
    let Some(heap) = &case.report.heap else { return Ok(None) };
    let (Some(promotion), Some(timeline)) = (heap.promotion, case.timeline) else {
        let is_moot = case.total_of(&[PauseKind::Young]).0 < 5;
        return if is_moot { Ok(None) } else { Err(Skip::Lacks("promoted bytes", None)) };
    };
    let old =
        heap.spaces.iter().find(|found| found.space == Space::Old).and_then(|old| old.capacity);
    let capacity = old.or(heap.committed_peak).unwrap_or(heap.peak).max(1);
    let [first, .., last] = case.occupancy.readings[..] else { return Ok(None) };
    // Promotion that stays is a program loading data, or leaking.
    let reclaimed = promotion.bytes.saturating_sub(last.bytes.max(first.bytes));
    if reclaimed < capacity.max(promotion.bytes / 2) {
        return Ok(None);
    }
    let flows = case.view.trace.flows.iter().filter(|flow| {
        flow.kind == FlowKind::Promotion && case.view.holds(Some(flow.interval.start))
    });
    let survival = heap
        .allocation
        .map(|allocation| promotion.bytes_per_second / allocation.bytes_per_second)
        .filter(|&share| share <= 1.0);
    let least =
        if survival >= Some(LEAKY) { 1 } else { (LARGE_PROMOTION * capacity as f64) as u64 };
    let large: Tally<_> =
        flows.filter(|flow| flow.bytes >= least).map(|flow| (flow.bytes as Nanos, flow)).collect();
    if large.count < 5 || (large.total as u64) < promotion.bytes / 2 {
        return Ok(None);
    }
    let cite = |flow: &Flow| {
        let pause =
            timeline.pauses.partition_point(|(interval, _)| interval.start < flow.interval.end);
        let (_, pause) = timeline.pauses.get(pause.saturating_sub(1))?;
        Some(cite::pause_as(format!("a young collection promoted {}", bytes(flow.bytes)), pause))
    };
    let evidence: Vec<_> = large.examples().filter_map(cite).collect();
    let of_allocation = survival.map(|share| format!(", {} of what was allocated", percent(share)));
    Ok((!evidence.is_empty()).then(|| Draft {
        severity: Severity::Note,
        cost: Some(case.total_of(&[PauseKind::Mixed, PauseKind::Full]).1)
            .filter(|&total| total > 0),
        summary: format!(
            "Young collections promoted {}{}, and most of it died in the old generation.",
            byte_rate(promotion.bytes_per_second),
            of_allocation.unwrap_or_default()
        ),
        evidence,
        advice: case.advice().larger_young().offer_at(
            "Give survivors more of it",
            Flag::SurvivorRatio,
            Some(4),
        ),
        blamed: Vec::new(),
    }))
}
