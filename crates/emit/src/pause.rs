//! One stop-the-world pause.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::thread::{self, Thread};

use crate::{
    Collection, CpuTime, Emitter, Event, EventKind, MmuTracker, Name, PauseKind, Phase, PhaseInfo,
    os,
};

/// Says whether the program is stopped, so that outputs can keep out of the way.
#[derive(Debug, Default)]
pub(crate) struct PauseFlag {
    /// The code of the open pause's kind, or 0. Only the thread that stops the world writes it.
    kind: AtomicU32,
    /// When the last pause that was timed ended.
    last_end: AtomicU64,
    awaited: AtomicBool,
    waiter: OnceLock<Thread>,
}

impl PauseFlag {
    #[inline]
    pub(crate) fn kind(&self) -> Option<PauseKind> {
        PauseKind::from_code(self.kind.load(Relaxed))
    }

    /// Asks for the calling thread to be unparked when the pause ends. Always the same thread.
    pub(crate) fn wake_me(&self) {
        self.waiter.get_or_init(thread::current);
        self.awaited.store(true, Relaxed);
    }

    /// Returns false if a pause is open already.
    #[inline]
    fn raise(&self, kind: PauseKind) -> bool {
        let is_outermost = self.kind.load(Relaxed) == 0;
        if is_outermost || kind == PauseKind::Full {
            self.kind.store(kind.code(), Relaxed);
        }
        is_outermost
    }

    #[inline]
    fn lower(&self) {
        self.kind.store(0, Relaxed);
        if self.awaited.load(Relaxed) {
            self.awaited.store(false, Relaxed);
            self.waiter.get().inspect(|waiter| waiter.unpark());
        }
    }
}

/// A time in which the program stands still. It ends when it is dropped.
///
/// Outputs start no write while it lasts. One that begins while nothing listens is not reported.
#[derive(Debug)]
#[must_use = "a pause ends when it is dropped"]
pub struct Pause<'a> {
    emitter: &'a Emitter,
    cycle: u32,
    is_outermost: bool,
    start: Option<Start>,
    tracker: Option<&'a mut MmuTracker>,
}

#[derive(Clone, Copy, Debug)]
struct Start {
    time: u64,
    cpu: Option<CpuTime>,
    time_to_safepoint: Option<u64>,
}

impl<'a> Pause<'a> {
    #[inline]
    pub(crate) fn begin(
        emitter: &'a Emitter,
        cycle: u32,
        collection: Collection,
        kind: PauseKind,
        tracker: Option<&'a mut MmuTracker>,
    ) -> Self {
        let is_outermost = emitter.pause.raise(kind);
        let is_timed = is_outermost && (emitter.is_active() || tracker.is_some());
        let start = is_timed.then(|| report_begin(emitter, cycle, collection, kind));
        Self { emitter, cycle, is_outermost, start, tracker }
    }

    /// Says that threads were asked to stop at `time`, a reading of [`Emitter::now`]. From then to
    /// the beginning of the pause is its time to safepoint, without any part of an earlier pause.
    /// It has no effect on a pause inside another, or if `time` is after the beginning.
    #[inline]
    pub fn stop_requested_at(&mut self, time: u64) {
        if let Some(start) = &mut self.start {
            let requested = time.max(self.emitter.pause.last_end.load(Relaxed));
            start.time_to_safepoint = start.time.checked_sub(requested);
        }
    }

    /// Begins a step of the pause. Steps at one level must not overlap.
    #[inline]
    pub fn phase(&self, name: Name) -> Phase<'_> {
        Phase::begin(self.emitter, self.cycle, PhaseInfo { name, depth: 0, concurrent: false })
    }

    /// Ends it: call it as the program resumes.
    #[inline]
    pub fn end(self) {}
}

impl Drop for Pause<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(start) = self.start {
            report_end(self.emitter, self.cycle, start, self.tracker.take());
        }
        if self.is_outermost {
            self.emitter.pause.lower();
        }
    }
}

#[cold]
fn report_begin(emitter: &Emitter, cycle: u32, collection: Collection, kind: PauseKind) -> Start {
    let time = emitter.now();
    let cpu = emitter.is_active().then(os::cpu_time).flatten();
    emitter.send(&Event { time, cycle, kind: EventKind::PauseBegin { collection, kind } });
    Start { time, cpu, time_to_safepoint: None }
}

#[cold]
fn report_end(emitter: &Emitter, cycle: u32, start: Start, tracker: Option<&mut MmuTracker>) {
    let cpu = start.cpu.and_then(|earlier| Some(os::cpu_time()?.since(earlier)));
    let (time, Start { time: start, time_to_safepoint, .. }) = (emitter.now(), start);
    emitter.pause.last_end.store(time, Relaxed);
    let kind = emitter.pause.kind().unwrap_or(PauseKind::Other);
    let kind = EventKind::PauseEnd { kind, start, cpu, time_to_safepoint };
    emitter.send(&Event { time, cycle, kind });
    if let Some(tracker) = tracker {
        emitter.send(&Event { time, cycle, kind: EventKind::Mmu(tracker.add_pause(start, time)) });
    }
}
