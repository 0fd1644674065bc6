//! Puts each consequence under its cause, and the likeliest cause first.

use std::cmp::Reverse;

use super::Check::{self, *};
use super::{Finding, Severity};

/// What can leave a collector short of room.
const SHORTAGE: [Check; 4] = [GrowingLiveSet, HeapExhausted, CrowdedHeap, HumongousAllocation];

/// What is known to lead to `check`, the likeliest first.
fn usual_causes(check: Check) -> Vec<Check> {
    let shortage_or = |others: &[Check]| [&SHORTAGE, others].concat();
    match check {
        HeapExhausted => vec![GrowingLiveSet],
        CrowdedHeap => vec![GrowingLiveSet, HeapExhausted],
        FallbackFullGc => shortage_or(&[EvacuationFailure, DegeneratedCycle, ConcurrentSaturated]),
        AllocationStall | DegeneratedCycle => shortage_or(&[ConcurrentSaturated]),
        ConcurrentMarkLate => shortage_or(&[Percolation]),
        EvacuationFailure | ConcurrentSaturated | Percolation | PrematurePromotion => {
            shortage_or(&[])
        }
        FrequentYoung | PauseOverhead => shortage_or(&[PrematurePromotion]),
        _ => Vec::new(),
    }
}

/// Takes each finding with the checks that it blames by measurement.
pub(super) fn fold(found: Vec<(Finding, Vec<Check>)>) -> Vec<Finding> {
    let (mut findings, blamed): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let index_of = |check| findings.iter().position(|finding: &Finding| finding.id == check);
    // These two are only notes until something comes of them.
    let convinces = |&index: &usize| {
        let Finding { id, severity, .. } = findings[index];
        severity > Severity::Note || matches!(id, CrowdedHeap | PrematurePromotion)
    };
    let mut parents: Vec<Option<usize>> = vec![None; findings.len()];
    for (own, finding) in findings.iter().enumerate() {
        let measured = blamed[own].iter().copied().filter_map(index_of);
        let usual = usual_causes(finding.id).into_iter().filter_map(index_of).filter(convinces);
        parents[own] = measured.chain(usual).find(|&parent| root(&parents, parent) != own);
    }

    let roots: Vec<usize> = (0..findings.len()).map(|own| root(&parents, own)).collect();
    let costless: Vec<bool> = findings.iter().map(|finding| finding.cost.is_none()).collect();
    for (own, &root) in roots.iter().enumerate().filter(|&(own, &root)| own != root) {
        let Finding { id, severity, cost, .. } = findings[own];
        findings[own].cause = Some(findings[root].id);
        let cause = &mut findings[root];
        cause.severity = cause.severity.max(severity);
        // These include the pauses that a healthy run would have had too.
        if costless[root] && !matches!(id, PauseOverhead | FrequentYoung | PrematurePromotion) {
            cause.cost = cause.cost.max(cost);
        }
    }

    let rank = |finding: &Finding| {
        let is_symptom = matches!(finding.id, PauseOverhead | PauseGoalMissed);
        let ends_badly = matches!(finding.id, GrowingLiveSet | HeapExhausted);
        (Reverse(finding.severity), is_symptom, !ends_badly, Reverse(finding.cost), finding.id)
    };
    let keys: Vec<_> = (findings.iter().zip(&roots))
        .map(|(finding, &root)| (rank(&findings[root]), finding.cause, rank(finding)))
        .collect();
    let mut ranked: Vec<_> = keys.into_iter().zip(findings).collect();
    ranked.sort_by_key(|&(key, _)| key);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

fn root(parents: &[Option<usize>], from: usize) -> usize {
    std::iter::successors(Some(from), |&index| parents[index]).last().unwrap_or(from)
}
