//! Groups Shenandoah's pauses and phases into cycles.

use std::num::NonZeroU64;

use gcscope_model::{Cause, Cycle, Extent, HeapSample, Outcome, PauseKind, Record, Scope};

use super::{Role, Step};
use crate::common::flow::Reading;
use crate::common::run::Writer;
use crate::hotspot::legacy::collections::Collections;

#[derive(Debug)]
struct OpenCycle {
    cycle: Cycle,
    marking_began: bool,
    /// Its last step so far can end a cycle.
    may_be_done: bool,
    /// From the first sizes logged in the cycle to the last.
    heap: Option<HeapSample>,
}

#[derive(Debug, Default)]
pub(super) struct Cycles {
    open: Option<OpenCycle>,
    /// Logged before the cycle or pause that it explains.
    pub(super) trigger: Option<Cause>,
}

impl Cycles {
    /// Adds `step` to its cycle, and returns that cycle.
    pub(super) fn add(
        &mut self,
        step: &Step,
        extent: Extent,
        collections: &mut Collections,
        out: &mut Writer<'_>,
    ) -> Cycle {
        let marks = step.role == Role::Pause(PauseKind::InitialMark);
        let is_over = |open: &OpenCycle| step.role == Role::Reset || marks && open.marking_began;
        if self.open.as_ref().is_some_and(is_over) {
            self.close(Outcome::Unfinished, collections, out);
        }
        let open = self.open.get_or_insert_with(|| {
            let (id, label) = (collections.number(step.id), out.intern(b"Concurrent Cycle"));
            let mut cycle = Cycle::new(Some(id), Scope::Whole, label, step.position);
            (cycle.concurrent, cycle.start, cycle.cause) =
                (true, extent.start, self.trigger.take());
            OpenCycle { cycle, marking_began: false, may_be_done: false, heap: None }
        });
        open.add(step, extent);
        open.cycle
    }

    /// Ends the open cycle, with `if_not_done` as its outcome unless it ran to its end.
    pub(super) fn close(
        &mut self,
        if_not_done: Outcome,
        collections: &mut Collections,
        out: &mut Writer<'_>,
    ) {
        let Some(OpenCycle { mut cycle, may_be_done, heap, .. }) = self.open.take() else { return };
        cycle.outcome = if may_be_done { Outcome::Completed } else { if_not_done };
        out.push(Record::Cycle(cycle));
        let allocation = &mut collections.heap.tracker.allocation;
        if let Some(mut sample) = heap {
            sample.follows_old_collection = may_be_done;
            out.push(Record::Heap(sample, &[]));
            let HeapSample { start, end, before, after, .. } = sample;
            let losses = out.run.damage_seen;
            allocation.measure(
                Reading { start, end, before, after, allocated_during: None, losses },
                out,
            );
        }
        if !may_be_done {
            allocation.interrupt();
        }
    }
}

impl OpenCycle {
    fn add(&mut self, step: &Step, extent: Extent) {
        self.cycle.end = extent.end();
        self.marking_began |= step.role != Role::Reset;
        match step.role {
            _ if step.may_be_last => self.may_be_done = true,
            Role::Evacuation | Role::Pause(_) => self.may_be_done = false,
            _ => {}
        }
        let Some(sizes) = step.sizes else { return };
        let sample = self.heap.get_or_insert_with(|| {
            let mut sample = HeapSample::new(sizes.before, sizes.after, step.position);
            (sample.start, sample.cycle) = (extent.start, self.cycle.id);
            sample
        });
        (sample.end, sample.after, sample.position) = (extent.end(), sizes.after, step.position);
        sample.peak = sample.peak.max(sizes.before).max(sizes.after);
        sample.committed = sizes.capacity.and_then(NonZeroU64::new);
    }
}
