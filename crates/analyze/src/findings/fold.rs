//! Puts each consequence under its cause, and the likeliest cause first.

use std::cmp::Reverse;

use super::Check::{self, *};
use super::Severity;
use super::draft::DraftFinding;

/// What can leave a collector short of room.
const SHORTAGE: [Check; 5] =
    [SoftReferences, GrowingLiveSet, HeapExhausted, CrowdedHeap, HumongousAllocation];

/// What goes on costing time however much CPU the process is given.
const OWN_FAULTS: [Check; 7] = [
    HeapExhausted,
    GrowingLiveSet,
    SoftReferences,
    ExplicitGc,
    MetaspacePressure,
    CodeCachePressure,
    NativeMemory,
];

/// What is known to lead to `check`, the likeliest first.
fn usual_causes(check: Check) -> Vec<Check> {
    let shortage_or = |others: &[Check]| [&SHORTAGE, others].concat();
    match check {
        HeapExhausted => vec![SoftReferences, GrowingLiveSet],
        CrowdedHeap => vec![SoftReferences, GrowingLiveSet, HeapExhausted],
        FallbackFullGc => shortage_or(&[EvacuationFailure, DegeneratedCycle]),
        AllocationPacing => shortage_or(&[DegeneratedCycle]),
        ConcurrentSaturated => shortage_or(&[
            AllocationStall,
            DegeneratedCycle,
            AllocationPacing,
            EvacuationFailure,
            FallbackFullGc,
        ]),
        CollectorCpu => shortage_or(&[
            AllocationStall,
            DegeneratedCycle,
            AllocationPacing,
            EvacuationFailure,
            FallbackFullGc,
            ConcurrentSaturated,
        ]),
        ConcurrentMarkLate => shortage_or(&[Percolation]),
        AllocationStall | DegeneratedCycle | EvacuationFailure | Fragmentation | Percolation
        | BlockingFullGc => shortage_or(&[]),
        PrematurePromotion | FrequentYoung => shortage_or(&[EvacuationFailure, LargeObjectChurn]),
        PauseOverhead => vec![LargeObjectChurn],
        KernelHeavyPauses => vec![StarvedCollector],
        // A collector that is short of room stops the program far more often.
        SafepointOverhead => {
            vec![
                HeapExhausted,
                AllocationStall,
                DegeneratedCycle,
                StarvedCollector,
                KernelHeavyPauses,
            ]
        }
        _ => Vec::new(),
    }
}

pub(super) struct Folded {
    pub(super) id: Check,
    /// The finding that this one is a consequence of, which itself has no cause.
    pub(super) cause: Option<Check>,
    pub(super) draft: DraftFinding,
}

pub(super) fn fold(drafts: Vec<(Check, DraftFinding)>) -> Vec<Folded> {
    let mut all: Vec<Folded> =
        drafts.into_iter().map(|(id, draft)| Folded { id, cause: None, draft }).collect();
    let index_of = |check| all.iter().position(|found| found.id == check);
    // A crowded heap is only a note until something comes of it.
    let convinces =
        |&index: &usize| all[index].draft.severity > Severity::Note || all[index].id == CrowdedHeap;
    let mut parents: Vec<Option<usize>> = vec![None; all.len()];
    for (own, found) in all.iter().enumerate() {
        let measured = found.draft.blamed.iter().copied().filter_map(index_of);
        let usual = usual_causes(found.id).into_iter().filter_map(index_of).filter(convinces);
        let explaining = (0..all.len()).filter(|&it| all[it].draft.explains.contains(&found.id));
        let machine = explaining.max_by_key(|&it| all[it].draft.cost);
        let mut candidates = Vec::from_iter(measured.chain(usual));
        if let Some(machine) = machine {
            candidates
                .retain(|&it| OWN_FAULTS.contains(&all[it].id) && all[machine].id != Swapping);
            candidates.push(machine);
        }
        parents[own] = candidates.into_iter().find(|&parent| root(&parents, parent) != own);
    }

    let roots: Vec<usize> = (0..all.len()).map(|own| root(&parents, own)).collect();
    let costless: Vec<bool> = all.iter().map(|found| found.draft.cost.is_none()).collect();
    for (own, &root) in roots.iter().enumerate().filter(|&(own, &root)| own != root) {
        let (id, DraftFinding { severity, cost, .. }) = (all[own].id, &all[own].draft);
        let (severity, cost) = (*severity, *cost);
        all[own].cause = Some(all[root].id);
        let cause = &mut all[root].draft;
        cause.severity = cause.severity.max(severity);
        // These include the pauses that a healthy run would have had too.
        if costless[root] && !matches!(id, PauseOverhead | FrequentYoung | PrematurePromotion) {
            cause.cost = cause.cost.max(cost);
        }
    }

    // A cause ranks by the most that it, or anything that it led to, cost.
    let mut costs: Vec<_> = all.iter().map(|found| found.draft.cost).collect();
    roots.iter().enumerate().for_each(|(own, &root)| costs[root] = costs[root].max(costs[own]));
    let rank = |index: usize| {
        let Folded { id, draft, .. } = &all[index];
        let ends_badly = matches!(id, GrowingLiveSet | HeapExhausted | SoftReferences | Swapping)
            || *id == StarvedCollector && draft.forbids_more_memory;
        // A symptom that nothing explains gives way to a cause that explains a tenth as much.
        let discount = if matches!(id, PauseOverhead | PauseGoalMissed) { 10 } else { 1 };
        (Reverse(draft.severity), !ends_badly, Reverse(costs[index].map(|it| it / discount)), *id)
    };
    let key = |(own, &root): (usize, &usize)| (rank(root), all[own].cause, rank(own));
    let keys: Vec<_> = roots.iter().enumerate().map(key).collect();
    let mut ranked: Vec<_> = keys.into_iter().zip(all).collect();
    ranked.sort_by_key(|&(key, _)| key);
    ranked.into_iter().map(|(_, found)| found).collect()
}

fn root(parents: &[Option<usize>], from: usize) -> usize {
    std::iter::successors(Some(from), |&index| parents[index]).last().unwrap_or(from)
}
