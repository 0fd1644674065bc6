//! One file for each check.

mod allocation_stall;
mod concurrent_mark_late;
mod concurrent_saturated;
mod crowded_heap;
mod degenerated_cycle;
mod evacuation_failure;
mod explicit_gc;
mod fallback_full_gc;
mod frequent_young;
mod gc_locker;
mod growing_live_set;
mod heap_exhausted;
mod humongous_allocation;
mod kernel_heavy_pauses;
mod metaspace_pressure;
mod pause_goal_missed;
mod pause_overhead;
mod percolation;
mod premature_promotion;
mod safepoint_overhead;
mod slow_reference_processing;
mod starved_collector;
mod work_stack_overflow;
mod worker_imbalance;

use super::Check;
use super::case::{Assessment, Case};

pub(super) fn assess<'a>(check: Check, case: &'a Case<'a>) -> Assessment<'a> {
    match check {
        Check::HeapExhausted => heap_exhausted::assess(case),
        Check::FallbackFullGc => fallback_full_gc::assess(case),
        Check::EvacuationFailure => evacuation_failure::assess(case),
        Check::AllocationStall => allocation_stall::assess(case),
        Check::DegeneratedCycle => degenerated_cycle::assess(case),
        Check::ConcurrentSaturated => concurrent_saturated::assess(case),
        Check::PauseOverhead => pause_overhead::assess(case),
        Check::PauseGoalMissed => pause_goal_missed::assess(case),
        Check::CrowdedHeap => crowded_heap::assess(case),
        Check::GrowingLiveSet => growing_live_set::assess(case),
        Check::HumongousAllocation => humongous_allocation::assess(case),
        Check::PrematurePromotion => premature_promotion::assess(case),
        Check::FrequentYoung => frequent_young::assess(case),
        Check::MetaspacePressure => metaspace_pressure::assess(case),
        Check::ExplicitGc => explicit_gc::assess(case),
        Check::StarvedCollector => starved_collector::assess(case),
        Check::KernelHeavyPauses => kernel_heavy_pauses::assess(case),
        Check::SafepointOverhead => safepoint_overhead::assess(case),
        Check::GcLocker => gc_locker::assess(case),
        Check::SlowReferenceProcessing => slow_reference_processing::assess(case),
        Check::ConcurrentMarkLate => concurrent_mark_late::assess(case),
        Check::Percolation => percolation::assess(case),
        Check::WorkStackOverflow => work_stack_overflow::assess(case),
        Check::WorkerImbalance => worker_imbalance::assess(case),
    }
}
