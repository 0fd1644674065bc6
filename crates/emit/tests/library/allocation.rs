//! Reporting never allocates: a suspended thread may hold the allocator's lock.

use std::time::Duration;

use gcscope_emit::{
    Cause, Emitter, Ending, Event, Heap, MarkingStats, MmuTracker, Name, Output, PauseKind,
    PercolateReason, Scope, Work,
};

struct Discard;

impl Output for Discard {
    fn event(&mut self, _: &Event) {}
}

fn allocations_in(call: impl FnOnce()) -> u64 {
    allocation_counter::measure(call).count_total
}

#[test]
fn no_event_allocates_whether_idle_attached_or_overflowing() {
    let emitter = Emitter::builder("test").queue_capacity(16).build();
    let (name, stats, heap) = (Name::new("name"), MarkingStats::new(), Heap::new(1, 2));
    let hour = Duration::from_secs(3600);
    let mut tracker = MmuTracker::with_capacity(hour, hour, 4).unwrap();
    let mut collect = || {
        for _ in 0..1000 {
            emitter.harness_begin();
            let mut cycle = emitter.concurrent_cycle(Scope::Whole, Cause::Heuristic);
            cycle.kickoff(&stats, &heap);
            cycle.concurrent_phase(name).end();
            emitter.packet(cycle.id(), 0, name).end_with(&[(name, name.into())]);
            emitter.allocation_stall(name).end();
            let mut pause = cycle.tracked_pause(PauseKind::FinalMark, &mut tracker);
            pause.stop_requested_at(0);
            cycle.end_marking(&stats, Ending::Halted);
            cycle.percolate(PercolateReason::Other);
            cycle.heap_before(&heap);
            pause.phase(name).end_with(&Work::Sweep, &[]);
            cycle.heap_after(&heap);
            pause.end();
            emitter.mark(name, &[]);
        }
    };
    assert_eq!(allocations_in(&mut collect), 0);
    assert_ne!(allocations_in(|| _ = emitter.attach(Discard).unwrap()), 0);
    assert_eq!(allocations_in(&mut collect), 0);
}
