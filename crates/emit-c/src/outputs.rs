//! Outputs that a runtime writes in C.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::{io, ptr};

use gcscope_emit::{Event, EventKind, Output, Value};

use crate::arguments::{gcscope_attribute, gcscope_name, gcscope_space_usage, given, handle};
use crate::emitter::{gcscope_emitter, open};
use crate::status::{GCSCOPE_MISUSE, Outcome, gcscope_status, guard};

/// The kinds of event, and what each puts in a `gcscope_event_info`. More may be added.
#[repr(C)]
pub enum gcscope_event {
    /// The first event. `name`: the collector.
    Attached = 1,
    /// The last event.
    Detached,
    /// `values`: how many packets were dropped here, and how many other events.
    Lost,
    /// `values`: scope, cause, whether it is concurrent.
    CycleBegin,
    /// `values`: scope, cause, whether it is concurrent, whether it was aborted.
    CycleEnd,
    /// `values`: kind.
    PauseBegin,
    /// `values`: kind, whether the time to safepoint is known, that time.
    PauseEnd,
    /// `name`. `values`: depth, whether it is concurrent.
    PhaseBegin,
    /// `name`, `attributes`. `values`: depth, whether it is concurrent, kind of work.
    PhaseEnd,
    /// `name`, `attributes`. `values`: worker.
    Packet,
    /// `spaces`. `values`: used, capacity.
    HeapBefore,
    /// `spaces`. `values`: used, capacity.
    HeapAfter,
    /// `values`: reason, trace target, threshold, remaining free.
    MarkingBegin,
    /// `values`: ending, mode at GC, abort reason.
    MarkingEnd,
    /// `values`: reason.
    Percolate,
    /// `values`: slice, pause time in it, the most allowed.
    Mmu,
    /// `name`, `attributes`.
    Mark,
    HarnessBegin,
    HarnessEnd,
    /// `name`: the thread.
    AllocationStall,
}

/// One event. It and its arrays last only for the call that is given it.
#[repr(C)]
pub struct gcscope_event_info {
    pub size: usize,
    /// A `gcscope_event`.
    pub kind: u32,
    /// Its cycle's id, or 0.
    pub cycle: u32,
    /// When it happened or ended.
    pub time: u64,
    /// When what it ends began, if that is known, and otherwise `time`.
    pub start: u64,
    pub name: *const gcscope_name,
    pub values: [u64; 4],
    pub attributes: *const gcscope_attribute,
    pub attribute_count: usize,
    pub spaces: *const gcscope_space_usage,
    pub space_count: usize,
}

/// Takes the next event. A pause may be under way, so do no I/O here.
pub type gcscope_on_event =
    Option<unsafe extern "C" fn(context: *mut c_void, event: *const gcscope_event_info)>;
/// Writes what has gathered, and returns whether it could. It is never called in a pause, and is
/// called once more after the last event.
pub type gcscope_on_flush = Option<unsafe extern "C" fn(context: *mut c_void) -> bool>;

/// A pointer that C has promised may be used on the emitter's thread.
#[derive(Clone, Copy)]
pub(crate) struct Context(pub(crate) *mut c_void);

// SAFETY: the header says which thread callbacks run on, and only they use the pointer.
unsafe impl Send for Context {}

struct Callbacks {
    on_event: unsafe extern "C" fn(*mut c_void, *const gcscope_event_info),
    on_flush: gcscope_on_flush,
    context: Context,
}

impl Output for Callbacks {
    fn event(&mut self, event: &Event) {
        // SAFETY: C gave this function for this context.
        describe(event, |info| unsafe { (self.on_event)(self.context.0, info) });
    }

    fn flush(&mut self) -> io::Result<()> {
        // SAFETY: as above.
        let wrote = self.on_flush.is_none_or(|on_flush| unsafe { on_flush(self.context.0) });
        if wrote { Ok(()) } else { Err(io::ErrorKind::Other.into()) }
    }
}

/// Adds an output whose callbacks run on the emitter's own thread, a little after the events.
/// `on_flush` and `id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_attach(
    emitter: Option<&gcscope_emitter>,
    on_event: gcscope_on_event,
    on_flush: gcscope_on_flush,
    context: *mut c_void,
    id: Option<&mut MaybeUninit<usize>>,
) -> gcscope_status {
    let context = Context(context);
    guard(|| {
        attach(open(emitter)?, Callbacks { on_event: given(on_event)?, on_flush, context }, id)
    })
}

/// Ends an output. Its callbacks go on until a later `gcscope_flush` has succeeded.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_detach(emitter: Option<&gcscope_emitter>, id: usize) -> gcscope_status {
    guard(|| {
        let emitter = open(emitter)?;
        let found = emitter.outputs().get(id.wrapping_sub(1)).copied();
        found.is_some_and(|id| emitter.inner.detach(id)).then_some(()).ok_or(GCSCOPE_MISUSE)
    })
}

pub(crate) fn attach(
    emitter: &gcscope_emitter,
    output: impl Output,
    id: Option<&mut MaybeUninit<usize>>,
) -> Outcome {
    let attached = emitter.check(emitter.inner.attach(output))?;
    let mut outputs = emitter.outputs();
    outputs.push(attached);
    if let Some(id) = id {
        id.write(outputs.len());
    }
    Ok(())
}

/// Gives `callback` the event as C sees it.
pub(crate) fn describe(event: &Event, callback: impl FnOnce(&gcscope_event_info)) {
    let Some((kind, values)) = kind_and_values(&event.kind) else { return };
    let (start, name, attributes) = match event.kind {
        EventKind::Attached(identity) => (None, Some(identity.collector), None),
        EventKind::CycleEnd { start, .. } => (start, None, None),
        EventKind::PauseEnd { start, .. } => (Some(start), None, None),
        EventKind::PhaseBegin(phase) => (None, Some(phase.name), None),
        EventKind::PhaseEnd { phase, start, attributes, .. } => {
            (Some(start), Some(phase.name), Some(attributes))
        }
        EventKind::Packet { name, start, attributes, .. } => {
            (Some(start), Some(name), Some(attributes))
        }
        EventKind::AllocationStall { thread, start, .. } => (Some(start), Some(thread), None),
        EventKind::Mark { name, attributes, .. } => (None, Some(name), Some(attributes)),
        _ => (None, None, None),
    };
    let attribute = |(key, value)| match value {
        Value::Text(text) => {
            Some(gcscope_attribute { key: handle(key), text: handle(text), integer: 0 })
        }
        Value::Integer(integer) => {
            Some(gcscope_attribute { key: handle(key), text: ptr::null(), integer })
        }
        _ => None,
    };
    let attributes: Vec<_> =
        attributes.iter().flat_map(|all| all.iter()).filter_map(attribute).collect();
    let spaces: Vec<_> = match &event.kind {
        EventKind::HeapBefore(heap) | EventKind::HeapAfter(heap) => (heap.spaces())
            .map(|(space, it)| gcscope_space_usage {
                space: space.code(),
                used: it.used,
                capacity: it.capacity,
            })
            .collect(),
        _ => Vec::new(),
    };
    callback(&gcscope_event_info {
        size: size_of::<gcscope_event_info>(),
        kind: kind as u32,
        cycle: event.cycle,
        time: event.time,
        start: start.unwrap_or(event.time),
        name: name.map_or(ptr::null(), |name| handle(name)),
        values,
        attributes: attributes.as_ptr(),
        attribute_count: attributes.len(),
        spaces: spaces.as_ptr(),
        space_count: spaces.len(),
    });
}

fn kind_and_values(kind: &EventKind) -> Option<(gcscope_event, [u64; 4])> {
    use gcscope_emit::Figure::{KickoffThreshold, RemainingFree, TraceTarget};
    use gcscope_emit::{Collection, Ending, Heap, PhaseInfo};
    use gcscope_event::*;
    let codes = |codes: [u32; 4]| codes.map(u64::from);
    let cycle = |it: Collection, aborted: bool| {
        codes([it.scope.code(), it.cause.code(), it.concurrent.into(), aborted.into()])
    };
    let phase = |it: PhaseInfo, work| codes([it.depth.into(), it.concurrent.into(), work, 0]);
    let heap = |it: Heap| [it.whole().used, it.whole().capacity, 0, 0];
    Some(match *kind {
        EventKind::Attached(_) => (Attached, [0; 4]),
        EventKind::Detached => (Detached, [0; 4]),
        EventKind::Lost { packets, others, .. } => (Lost, [packets, others, 0, 0]),
        EventKind::CycleBegin(collection) => (CycleBegin, cycle(collection, false)),
        EventKind::CycleEnd { collection, aborted, .. } => (CycleEnd, cycle(collection, aborted)),
        EventKind::PauseBegin { kind, .. } => (PauseBegin, codes([kind.code(), 0, 0, 0])),
        EventKind::PauseEnd { kind, time_to_safepoint: wait, .. } => {
            (PauseEnd, [kind.code().into(), wait.is_some().into(), wait.unwrap_or(0), 0])
        }
        EventKind::PhaseBegin(info) => (PhaseBegin, phase(info, 0)),
        EventKind::PhaseEnd { phase: info, work, .. } => (PhaseEnd, phase(info, work.code())),
        EventKind::Packet { worker, .. } => (Packet, codes([worker, 0, 0, 0])),
        EventKind::HeapBefore(reading) => (HeapBefore, heap(reading)),
        EventKind::HeapAfter(reading) => (HeapAfter, heap(reading)),
        EventKind::Kickoff { stats, .. } => {
            let reason = stats.kickoff_reason.map_or(0, |reason| reason.code().into());
            let [target, threshold, free] =
                [TraceTarget, KickoffThreshold, RemainingFree].map(|it| stats.figure(it));
            (MarkingBegin, [reason, target, threshold, free])
        }
        EventKind::MarkingEnd { stats, ending, .. } => {
            let reason = if let Ending::Aborted(reason) = ending { reason.code() } else { 0 };
            (MarkingEnd, codes([ending.code(), stats.mode_at_gc.code(), reason, 0]))
        }
        EventKind::Percolate(reason) => (Percolate, codes([reason.code(), 0, 0, 0])),
        EventKind::Mmu(report) => (Mmu, [report.slice, report.paused, report.max, 0]),
        EventKind::Mark { .. } => (Mark, [0; 4]),
        EventKind::HarnessBegin => (HarnessBegin, [0; 4]),
        EventKind::AllocationStall { .. } => (AllocationStall, [0; 4]),
        EventKind::HarnessEnd => (HarnessEnd, [0; 4]),
        _ => return None,
    })
}
