//! Reporting events. Each `unsafe` block here rests only on the caller's pointers being valid.

use std::mem::MaybeUninit;

use gcscope_emit::{Cause, PauseKind, PercolateReason, Scope, Work};

use crate::arguments::{
    answer, gcscope_attribute, gcscope_name, gcscope_space_usage, given, heap, known,
    with_attributes,
};
use crate::emitter::{gcscope_emitter, open};
use crate::span::{self, Contents, Open, gcscope_span};
use crate::status::{GCSCOPE_INVALID, GCSCOPE_MISUSE, gcscope_status, guard};
use crate::tracker::{Claim, gcscope_tracker};
use crate::work::{self, gcscope_work_done};

/// Begins a collection with a `gcscope_scope` and a `gcscope_cause`. It is `concurrent` if the
/// program runs during it, and otherwise is done in one pause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_cycle_begin(
    cycle: *mut gcscope_span,
    emitter: Option<&'static gcscope_emitter>,
    scope: u32,
    cause: u32,
    concurrent: bool,
) -> gcscope_status {
    let begin = || {
        let (emitter, (scope, cause)) =
            (open(emitter)?, known(Scope::from_code(scope).zip(Cause::from_code(cause)))?);
        let cycle = match concurrent {
            true => emitter.inner.concurrent_cycle(scope, cause),
            false => emitter.inner.cycle(scope, cause),
        };
        Ok(Contents { emitter, open: Open::Cycle(cycle) })
    };
    guard(|| unsafe { span::begin(cycle, begin) })
}

/// Gives the GC id of an open cycle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_cycle_id(
    cycle: *const gcscope_span,
    id: Option<&mut MaybeUninit<u32>>,
) -> gcscope_status {
    guard(|| answer(id, unsafe { span::cycle(cycle) }?.id()))
}

/// Begins a `gcscope_pause` as the program is stopped. One begun inside another is part of that.
/// A `tracker`, which may be null, is told of the pause, and cannot be used until it ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_pause_begin(
    pause: *mut gcscope_span,
    cycle: *const gcscope_span,
    kind: u32,
    tracker: Option<&'static gcscope_tracker>,
) -> gcscope_status {
    let begin = || {
        let (emitter, cycle) =
            unsafe { (open(Some(span::peek(cycle)?.emitter))?, span::cycle(cycle)?) };
        let kind = known(PauseKind::from_code(kind))?;
        let open = match tracker.map(Claim::new).transpose()? {
            // SAFETY: the claim is kept for as long as the pause.
            Some(claim) => Open::Pause(
                cycle.tracked_pause(kind, unsafe { &mut *claim.tracker() }),
                Some(claim),
            ),
            None => Open::Pause(cycle.pause(kind), None),
        };
        Ok(Contents { emitter, open })
    };
    guard(|| unsafe { span::begin(pause, begin) })
}

/// Says that threads were asked to stop for an open pause at `time`, a reading of `gcscope_now`.
/// From then to the beginning of the pause is its time to safepoint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_pause_stop_requested_at(
    pause: *mut gcscope_span,
    time: u64,
) -> gcscope_status {
    guard(|| unsafe { span::pause_mut(pause) }.map(|pause| pause.stop_requested_at(time)))
}

/// Begins a wait of the thread with this name for a concurrent collection to free memory. Stalls
/// may overlap, and threads may share a name. A wait for a pause to end is no stall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_allocation_stall_begin(
    stall: *mut gcscope_span,
    emitter: Option<&'static gcscope_emitter>,
    thread: Option<&gcscope_name>,
) -> gcscope_status {
    let begin = || {
        let (emitter, thread) = (open(emitter)?, given(thread)?.0);
        Ok(Contents { emitter, open: Open::Stall(emitter.inner.allocation_stall(thread)) })
    };
    guard(|| unsafe { span::begin(stall, begin) })
}

/// Begins a step of a pause, a part of a phase or, if `parent` is a cycle, a concurrent step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_phase_begin(
    phase: *mut gcscope_span,
    parent: *const gcscope_span,
    name: Option<&gcscope_name>,
) -> gcscope_status {
    let begin = || {
        // A phase borrows only the emitter, which is never freed, so it may outlive its parent.
        let (parent, name): (&'static Contents, _) =
            (unsafe { span::peek(parent) }?, given(name)?.0);
        let emitter = open(Some(parent.emitter))?;
        let (phase, in_pause) = match &parent.open {
            Open::Cycle(cycle) => (cycle.concurrent_phase(name), false),
            Open::Pause(pause, _) => (pause.phase(name), true),
            Open::Phase { phase, in_pause } => (phase.phase(name), *in_pause),
            Open::Packet(_) | Open::Stall(_) => return Err(GCSCOPE_MISUSE),
        };
        Ok(Contents { emitter, open: Open::Phase { phase, in_pause } })
    };
    guard(|| unsafe { span::begin(phase, begin) })
}

/// Begins a unit of work for the cycle with this id, or for none if that is 0. The packets of one
/// worker must not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_packet_begin(
    packet: *mut gcscope_span,
    emitter: Option<&'static gcscope_emitter>,
    cycle_id: u32,
    worker: u32,
    name: Option<&gcscope_name>,
) -> gcscope_status {
    let begin = || {
        let emitter = open(emitter)?;
        Ok(Contents {
            emitter,
            open: Open::Packet(emitter.inner.packet(cycle_id, worker, given(name)?.0)),
        })
    };
    guard(|| unsafe { span::begin(packet, begin) })
}

/// Ends any span. A phase that has outlived its pause is discarded, and that is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_end(span: *mut gcscope_span) -> gcscope_status {
    guard(|| unsafe { take_in_time(span) }.map(drop))
}

/// Ends a phase or a packet, and says what it did. `work` is for a phase, and may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_end_with(
    span: *mut gcscope_span,
    work: *const gcscope_work_done,
    attributes: *const gcscope_attribute,
    count: usize,
) -> gcscope_status {
    guard(|| unsafe {
        let work = match (&span::peek(span)?.open, work.is_null()) {
            (Open::Cycle(_) | Open::Pause(..) | Open::Stall(_), _) => return Err(GCSCOPE_MISUSE),
            (_, true) => Work::Other,
            (Open::Packet(_), false) => return Err(GCSCOPE_INVALID),
            (Open::Phase { .. }, false) => work::convert(work)?,
        };
        with_attributes(attributes, count, |attributes| {
            match take_in_time(span)? {
                Open::Phase { phase, .. } => phase.end_with(&work, attributes),
                Open::Packet(packet) => packet.end_with(attributes),
                Open::Cycle(_) | Open::Pause(..) | Open::Stall(_) => {}
            }
            Ok(())
        })
    })
}

#[inline]
unsafe fn take_in_time(span: *mut gcscope_span) -> crate::status::Outcome<Open> {
    let (emitter, open) = unsafe { (span::peek(span)?.emitter, span::take(span)?) };
    if matches!(open, Open::Phase { in_pause: true, .. }) && !emitter.inner.is_paused() {
        std::mem::forget(open);
        return Err(GCSCOPE_MISUSE);
    }
    Ok(open)
}

/// Ends a cycle as given up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_cycle_abort(cycle: *mut gcscope_span) -> gcscope_status {
    guard(|| unsafe {
        span::cycle(cycle)?;
        if let Open::Cycle(cycle) = span::take(cycle)? {
            cycle.abort();
        }
        Ok(())
    })
}

/// Reports the heap, and `count` of its spaces, just before a cycle frees anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_heap_before(
    cycle: *const gcscope_span,
    used: u64,
    capacity: u64,
    spaces: *const gcscope_space_usage,
    count: usize,
) -> gcscope_status {
    guard(|| unsafe {
        span::cycle(cycle)?.heap_before(&heap(used, capacity, spaces, count)?);
        Ok(())
    })
}

/// Reports the heap once a cycle has freed all that it will.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_heap_after(
    cycle: *const gcscope_span,
    used: u64,
    capacity: u64,
    spaces: *const gcscope_space_usage,
    count: usize,
) -> gcscope_status {
    guard(|| unsafe {
        span::cycle(cycle)?.heap_after(&heap(used, capacity, spaces, count)?);
        Ok(())
    })
}

/// Reports the `gcscope_percolate` reason why a young collection has to become a global one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_cycle_percolate(
    cycle: *const gcscope_span,
    reason: u32,
) -> gcscope_status {
    guard(|| {
        unsafe { span::cycle(cycle) }?.percolate(known(PercolateReason::from_code(reason))?);
        Ok(())
    })
}

/// Puts a named instant on the timeline.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_mark(
    emitter: Option<&gcscope_emitter>,
    name: Option<&gcscope_name>,
    attributes: *const gcscope_attribute,
    count: usize,
) -> gcscope_status {
    let mark = |attributes: &_| {
        open(emitter)?.inner.mark(given(name)?.0, attributes);
        Ok(())
    };
    guard(|| unsafe { with_attributes(attributes, count, mark) })
}

/// Marks where the measured part of a benchmark begins.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_harness_begin(emitter: Option<&gcscope_emitter>) -> gcscope_status {
    guard(|| open(emitter).map(|emitter| emitter.inner.harness_begin()))
}

/// Marks where the measured part of a benchmark ends.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_harness_end(emitter: Option<&gcscope_emitter>) -> gcscope_status {
    guard(|| open(emitter).map(|emitter| emitter.inner.harness_end()))
}
