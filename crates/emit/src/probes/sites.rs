//! The probes that each event fires.

use super::announced;
use super::note::probe;
use crate::details::{self, UNKNOWN};
use crate::{
    Attributes, Collection, Ending, Event, EventKind, Heap, MarkingSnapshot, PhaseInfo, Value, Work,
};

/// Fires a probe with the cycle and five more arguments.
macro_rules! detail {
    ($name:ident, $cycle:expr, $arguments:expr) => {{
        let [first, second, third, fourth, fifth] = $arguments;
        probe!($name, $cycle, first, second, third, fourth, fifth);
    }};
}

#[inline(never)]
pub(super) fn fire(&Event { time, cycle, ref kind }: &Event) {
    match *kind {
        EventKind::CycleBegin(Collection { scope, cause, concurrent }) => {
            probe!(cycle_begin, cycle, scope.code(), cause.code(), concurrent, time);
        }
        EventKind::CycleEnd {
            collection: Collection { scope, cause, concurrent },
            start,
            aborted,
        } => {
            let (flags, start) =
                (u8::from(concurrent) + 2 * u8::from(aborted), start.unwrap_or(UNKNOWN));
            probe!(cycle_end, cycle, scope.code(), cause.code(), flags, start, time);
        }
        EventKind::PauseBegin { collection, kind } => {
            probe!(pause_begin, cycle, kind.code(), collection.cause.code(), time);
        }
        EventKind::PauseEnd { kind, start, cpu, time_to_safepoint } => {
            if let Some(wait) = time_to_safepoint {
                probe!(safepoint, cycle, wait, start);
            }
            let (user, system) = cpu.map_or((UNKNOWN, UNKNOWN), |cpu| (cpu.user, cpu.system));
            probe!(pause_end, cycle, kind.code(), start, time, user, system);
        }
        EventKind::PhaseBegin(PhaseInfo { name, depth, concurrent }) => {
            probe!(phase_begin, cycle, announced(name), depth, concurrent, time);
        }
        EventKind::PhaseEnd { phase, start, ref work, ref attributes } => {
            fire_work(cycle, work);
            fire_attributes(attributes);
            let PhaseInfo { name, depth, concurrent } = phase;
            probe!(phase_end, cycle, announced(name), depth, concurrent, start, time);
        }
        EventKind::Packet { name, worker, start, ref attributes } => {
            let attributes = fire_attributes(attributes);
            probe!(packet, cycle, announced(name), worker, start, time, attributes);
        }
        EventKind::AllocationStall { thread, start } => {
            probe!(allocation_stall, announced(thread), start, time);
        }
        EventKind::HeapBefore(ref heap) => fire_heap(cycle, false, heap, time),
        EventKind::HeapAfter(ref heap) => fire_heap(cycle, true, heap, time),
        EventKind::Kickoff { ref stats, ref heap } => fire_kickoff(cycle, stats, heap, time),
        EventKind::MarkingEnd { ref stats, ending } => fire_ending(cycle, stats, ending),
        EventKind::Percolate(reason) => probe!(percolate, cycle, reason.code(), time),
        EventKind::Mmu(report) => probe!(mmu, cycle, report.slice, report.paused, report.max, time),
        EventKind::Mark { name, ref attributes } => {
            let attributes = fire_attributes(attributes);
            probe!(mark, announced(name), time, attributes);
        }
        EventKind::HarnessBegin => probe!(harness_begin, time),
        EventKind::HarnessEnd => probe!(harness_end, time),
        EventKind::Attached(_)
        | EventKind::Detached
        | EventKind::Closed
        | EventKind::Lost { .. } => {}
    }
}

/// Returns how many there are.
#[inline(never)]
fn fire_attributes(attributes: &Attributes) -> u64 {
    let mut count = 0;
    for (key, value) in attributes.iter() {
        let (value, is_name) = match value {
            Value::Integer(integer) => (integer as u64, false),
            Value::Text(text) => (announced(text), true),
        };
        probe!(attribute, announced(key), value, is_name);
        count += 1;
    }
    count
}

fn fire_work(cycle: u32, work: &Work) {
    if let Some(arguments) = details::phase_work(work, announced) {
        detail!(phase_work, cycle, arguments);
    }
}

#[inline(never)]
fn fire_heap(cycle: u32, after: bool, heap: &Heap, time: u64) {
    let mut spaces = 0_u64;
    for (space, usage) in heap.spaces() {
        probe!(heap_space, cycle, after, space.code(), usage.used, usage.capacity);
        spaces += 1;
    }
    probe!(heap, cycle, after, heap.whole().used, heap.whole().capacity, time, spaces);
}

#[inline(never)]
fn fire_tax(cycle: u32, stats: &MarkingSnapshot) {
    detail!(marking_tax, cycle, stats.lifetime_tax.buckets);
}

fn fire_kickoff(cycle: u32, stats: &MarkingSnapshot, heap: &Heap, time: u64) {
    fire_tax(cycle, stats);
    detail!(marking_room, cycle, details::marking_room(stats, heap));
    detail!(marking_begin, cycle, details::marking_begin(stats, time));
}

fn fire_ending(cycle: u32, stats: &MarkingSnapshot, ending: Ending) {
    fire_tax(cycle, stats);
    detail!(marking_work, cycle, details::marking_work(stats));
    if let Some(arguments) = details::marking_final(stats) {
        detail!(marking_final, cycle, arguments);
    }
    if let Some([scanned, to_scan]) = details::marking_threads(stats) {
        probe!(marking_threads, cycle, scanned, to_scan);
    }
    detail!(marking_end, cycle, details::marking_end(stats, ending));
}
