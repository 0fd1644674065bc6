//! Shenandoah's cycles. It logs no line for a cycle itself, only its pauses and phases.

use std::num::NonZeroU64;

use gcscope_model::{
    Cause, Cycle, Extent, GcId, HeapSample, Outcome, PauseKind, Record, Scope, Signal,
};

use super::facts::Facts;
use super::pause_name::PauseName;
use super::timed::Timed;
use crate::common::flow::Reading;
use crate::common::run::Writer;
use crate::hotspot::heap::HeapTracker;
use gcscope_input::text::cursor::{contains, starts_with_any};

/// How far a cycle has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Marking,
    /// Done, unless an evacuation follows.
    CleanedUp,
    Evacuating,
    Done,
}

#[derive(Debug)]
struct OpenCycle {
    cycle: Cycle,
    progress: Progress,
    marked_old: bool,
    /// From the first sizes logged in the cycle to the last. In between, copies count as use.
    heap: Option<HeapSample>,
    losses: u64,
}

#[derive(Debug, Default)]
pub(super) struct ShenandoahCycles {
    open: Option<OpenCycle>,
    /// Logged before the cycle or pause that it explains.
    pub(super) trigger: Option<Cause>,
}

/// A pause or concurrent phase that has ended.
pub(super) struct Step<'a> {
    pub(super) id: GcId,
    pub(super) line: &'a Timed<'a>,
    pub(super) extent: Extent,
    pub(super) pause: Option<&'a PauseName>,
    pub(super) losses: u64,
}

impl ShenandoahCycles {
    /// Adds `step` to its cycle, and returns that cycle's cause.
    pub(super) fn step(
        &mut self,
        step: &Step<'_>,
        heap: &mut HeapTracker,
        facts: &mut Facts,
        out: &mut Writer<'_>,
    ) -> Option<Cause> {
        if let Some(pause) = step.pause.filter(|pause| pause.is_whole_collection()) {
            if pause.kind == PauseKind::Degenerated {
                facts.generational.get_or_insert(pause.generation.is_some());
            }
            let unfinished = |open: &OpenCycle| {
                matches!(open.progress, Progress::Marking | Progress::Evacuating)
            };
            let cut_short = self.open.as_ref().is_some_and(unfinished);
            self.close(if cut_short { Outcome::Aborted } else { Outcome::Completed }, heap, out);
            return self.trigger.take();
        }
        if self.open.as_ref().is_some_and(|open| open.cycle.id != Some(step.id)) {
            self.close(Outcome::Completed, heap, out);
        }
        let open = self.open.get_or_insert_with(|| {
            let label = out.intern(b"Concurrent Cycle");
            let mut cycle = Cycle::new(Some(step.id), Scope::Unknown, label, out.position);
            (cycle.concurrent, cycle.start, cycle.cause) =
                (true, step.extent.start, self.trigger.take());
            OpenCycle {
                cycle,
                progress: Progress::Marking,
                marked_old: false,
                heap: None,
                losses: step.losses,
            }
        });
        open.add(step, out);
        facts.seen.insert(Signal::Concurrent);
        if let Some(pause) = step
            .pause
            .filter(|pause| matches!(pause.kind, PauseKind::InitialMark | PauseKind::FinalMark))
        {
            facts.generational.get_or_insert(pause.generation.is_some());
            open.marked_old |=
                pause.kind == PauseKind::FinalMark && pause.generation == Some(Scope::Old);
            open.cycle.scope = pause.generation.unwrap_or(Scope::Whole);
        }
        open.cycle.cause
    }

    pub(super) fn finish(&mut self, heap: &mut HeapTracker, out: &mut Writer<'_>) {
        let done = self.open.as_ref().is_some_and(|open| open.progress == Progress::Done);
        self.close(if done { Outcome::Completed } else { Outcome::Unfinished }, heap, out);
    }

    fn close(&mut self, outcome: Outcome, heap: &mut HeapTracker, out: &mut Writer<'_>) {
        let Some(OpenCycle { mut cycle, marked_old, heap: sample, losses, .. }) = self.open.take()
        else {
            return;
        };
        cycle.outcome = outcome;
        out.push(Record::Cycle(cycle));
        let Some(mut sample) = sample else { return };
        let completed = outcome == Outcome::Completed;
        sample.follows_old_collection = completed
            && (cycle.scope == Scope::Whole
                || cycle.scope == Scope::Young && std::mem::take(&mut heap.old_collected));
        heap.old_collected |= marked_old;
        out.push(Record::Heap(sample, &[]));
        let HeapSample { start, end, before, after, .. } = sample;
        heap.allocation
            .measure(Reading { start, end, before, after, allocated_during: None, losses }, out);
        if !completed {
            heap.allocation.interrupt();
        }
    }
}

impl OpenCycle {
    fn add(&mut self, step: &Step<'_>, out: &Writer<'_>) {
        let name = step.line.name;
        self.cycle.end = out.time;
        if name.starts_with(b"Concurrent evacuation") {
            self.progress = Progress::Evacuating;
        } else if starts_with_any(name, &["Pause Final Update Refs", "Pause Final Evac"])
            || contains(name, b"Final Roots")
        {
            self.progress = Progress::Done;
        } else if name.starts_with(b"Concurrent cleanup") && self.progress == Progress::Marking {
            self.progress = Progress::CleanedUp;
        }
        let Some(sizes) = step.line.heap else { return };
        let sample = self.heap.get_or_insert_with(|| {
            let mut sample = HeapSample::new(sizes.before, sizes.after, out.position);
            (sample.start, sample.cycle) = (step.extent.start, Some(step.id));
            sample
        });
        (sample.end, sample.after, sample.position) = (out.time, sizes.after, out.position);
        sample.peak = sample.peak.max(sizes.before).max(sizes.after);
        sample.committed = sizes.capacity.and_then(NonZeroU64::new);
    }
}
