//! Objects reach the old generation only to die there.

use std::collections::HashSet;

use gcscope_model::figures::{byte_rate, bytes, counted, whole_percent};
use gcscope_model::{Flow, FlowKind, Nanos, PauseKind, Remedy, Signal, Space, Trait};

use crate::findings::blame::is_young;
use crate::findings::context::{Context, has_other_reason};
use crate::findings::draft::{Assessment, DraftFinding, Skip, applies};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::{Longest, by_duration};
use crate::findings::overhead::Overhead;
use crate::findings::{Severity, cite};

/// The share of what is allocated that a healthy young generation lets through, at most.
const MAX_PROMOTED: f64 = 0.1;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has_young_pauses() || run.has(Trait::Pretenures))?;
    if let Some(found) = allocated_old(run) {
        return Ok(Some(found));
    }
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
    // The old generation of a heap that grows on demand is soon turned over, at little cost.
    let is_cheap = run.has(Trait::GrowsOnDemand) && !run.overhead.is_some_and(Overhead::is_notable);
    if is_cheap || reclaimed < capacity.max(promotion.bytes / 2) || share < MAX_PROMOTED {
        return Ok(None);
    }
    let flows = run.view.trace.flows.iter();
    let flows = flows
        .filter(|it| it.kind == FlowKind::Promotion && run.view.holds(Some(it.interval.start)));
    let largest: Longest<_> = flows.map(|flow| (flow.bytes as Nanos, flow)).collect();
    let cite = |flow: Flow| {
        let later =
            timeline.pauses.partition_point(|(interval, _)| interval.start < flow.interval.end);
        let pause = timeline.pause(later.saturating_sub(1))?;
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

/// Short-lived objects skip the young generation, so old collections do the work of young ones.
fn allocated_old(run: &Context<'_>) -> Option<DraftFinding> {
    let overhead = run.overhead.filter(|_| run.has(Trait::Pretenures))?;
    let mostly_garbage = run.view.samples();
    let mostly_garbage =
        mostly_garbage.filter(|it| it.follows_old_collection && it.after <= it.before / 2);
    let ids: HashSet<_> = mostly_garbage.filter_map(|sample| sample.cycle).collect();
    let pauses = overhead.pauses(run).filter(|pause| {
        pause.cycle.is_some_and(|id| ids.contains(&id))
            && !run.cause_of(pause).is_some_and(has_other_reason)
    });
    let old = by_duration(pauses);
    let young = overhead.pauses(run).filter(is_young).count() as u64;
    let cost = old.total.saturating_add(overhead.steps);
    if old.count < 5.max(young) || overhead.share(cost) < AVOIDABLE {
        return None;
    }
    let summary = format!(
        "{} each freed most of the heap, beside only {}. Short-lived objects are allocated straight \
         in the old generation, because the first of them outlived a {} that is too small.",
        counted(old.count, run.terms.old_collection),
        counted(young, run.terms.young_collection),
        run.terms.young_space
    );
    let now = run.young().map_or(0, |young| young.size);
    let evidence = cite::pauses(run, &old.examples().collect::<Vec<_>>());
    Some(DraftFinding {
        cost: Some(cost),
        remedies: vec![Remedy::LargerYoungBudget { now, factor: 4 }, Remedy::FindAllocations],
        gain: Some("These objects should then die young, which costs far less.".to_owned()),
        ..DraftFinding::new(Severity::Warning, summary, evidence)
    })
}
