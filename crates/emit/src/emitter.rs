//! The one object through which a collector reports.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::outputs::Outputs;
use crate::pause::PauseFlag;
use crate::probes::Probes;
use crate::settings::Configured;
use crate::{
    Attributes, Cause, Collection, Cycle, Error, Event, EventKind, Identity, Name, Packet, Scope,
    Value, os, probes,
};

/// Describes an [`Emitter`] to be made.
pub struct Builder {
    identity: Identity,
    clock: Box<dyn Fn() -> u64 + Send + Sync>,
    queue_capacity: usize,
}

impl Builder {
    /// Names the language runtime that the collector is part of.
    #[must_use]
    pub fn runtime(mut self, name: &str, version: &str) -> Self {
        (self.identity.runtime, self.identity.version) = (Name::new(name), Name::new(version));
        self
    }

    /// States the most that the heap may grow to.
    #[must_use]
    pub fn heap_max(mut self, bytes: u64) -> Self {
        self.identity.heap_max = Some(bytes).filter(|&bytes| bytes > 0);
        self
    }

    /// Times events with `nanoseconds` instead of the system's monotonic clock. Where it runs
    /// backwards, records say that the duration is unknown.
    #[must_use]
    pub fn clock(mut self, nanoseconds: impl Fn() -> u64 + Send + Sync + 'static) -> Self {
        self.clock = Box::new(nanoseconds);
        self
    }

    /// Sets how many events may wait for outputs, from 16 to a million. The default is 8,192.
    #[must_use]
    pub fn queue_capacity(mut self, events: usize) -> Self {
        self.queue_capacity = events.clamp(16, 1 << 20);
        self
    }

    /// Makes the emitter. It has no outputs yet but the probes, if no other emitter has those.
    pub fn build(mut self) -> Emitter {
        self.identity.origin = (self.clock)();
        self.identity.unix_origin =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Emitter {
            identity: self.identity,
            clock: self.clock,
            queue_capacity: self.queue_capacity,
            last_cycle: AtomicU32::new(0),
            pause: Arc::default(),
            probes: Probes::new(),
            has_outputs: AtomicBool::new(false),
            outputs: OnceLock::new(),
            attached: Mutex::default(),
            configured: Mutex::default(),
        }
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Builder").field("identity", &self.identity).finish_non_exhaustive()
    }
}

/// Takes the events of one collector, from any thread. Dropping it [closes](Self::close) it.
pub struct Emitter {
    pub(crate) identity: Identity,
    clock: Box<dyn Fn() -> u64 + Send + Sync>,
    pub(crate) queue_capacity: usize,
    last_cycle: AtomicU32,
    pub(crate) pause: Arc<PauseFlag>,
    pub(crate) probes: Probes,
    pub(crate) has_outputs: AtomicBool,
    /// Made when the first output is attached.
    pub(crate) outputs: OnceLock<Outputs>,
    pub(crate) attached: Mutex<Vec<crate::OutputId>>,
    pub(crate) configured: Mutex<Configured>,
}

impl Emitter {
    /// An emitter for the collector that reports will call `collector`.
    pub fn new(collector: &str) -> Self {
        Self::builder(collector).build()
    }

    /// Like [`new`](Self::new), with more to say.
    pub fn builder(collector: &str) -> Builder {
        let identity = Identity {
            collector: Name::new(collector),
            runtime: Name::new(""),
            version: Name::new(""),
            heap_max: None,
            origin: 0,
            unix_origin: Default::default(),
        };
        Builder { identity, clock: Box::new(os::monotonic), queue_capacity: 8192 }
    }

    /// Whether an output or a tracer may be listening. Ask before working out a costly figure.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.has_outputs.load(Relaxed) | probes::is_traced()
    }

    /// Whether a pause has begun and not ended.
    #[inline]
    pub fn is_paused(&self) -> bool {
        self.pause.kind().is_some()
    }

    /// The time on the clock that events are timed with.
    pub fn now(&self) -> u64 {
        (self.clock)()
    }

    /// Begins a collection that is done in one pause.
    #[inline]
    pub fn cycle(&self, scope: Scope, cause: Cause) -> Cycle<'_> {
        Cycle::begin(self, Collection { scope, cause, concurrent: false })
    }

    /// Begins a collection during which the program runs. Other cycles may overlap it.
    #[inline]
    pub fn concurrent_cycle(&self, scope: Scope, cause: Cause) -> Cycle<'_> {
        Cycle::begin(self, Collection { scope, cause, concurrent: true })
    }

    /// Begins a unit of work for the cycle with this [id](Cycle::id), or for none if that is 0.
    /// The packets of one worker must not overlap.
    #[inline]
    pub fn packet(&self, cycle: u32, worker: u32, name: Name) -> Packet<'_> {
        Packet::begin(self, cycle, worker, name)
    }

    /// Puts a named instant on the timeline.
    #[inline]
    pub fn mark(&self, name: Name, attributes: &[(Name, Value)]) {
        self.report(0, move || EventKind::Mark { name, attributes: Attributes::new(attributes) });
    }

    /// Marks where the measured part of a benchmark begins.
    #[inline]
    pub fn harness_begin(&self) {
        self.report(0, || EventKind::HarnessBegin);
    }

    /// Marks where the measured part of a benchmark ends.
    #[inline]
    pub fn harness_end(&self) {
        self.report(0, || EventKind::HarnessEnd);
    }

    /// Switches the probes on or off. One emitter in a process can have them at a time.
    pub fn set_probes(&self, on: bool) -> Result<(), Error> {
        self.probes.switch(on, self.now(), false)
    }

    #[inline]
    pub(crate) fn next_cycle(&self) -> u32 {
        if self.is_active() {
            return self.last_cycle.fetch_add(1, Relaxed).wrapping_add(1);
        }
        // An atomic addition alone would cost more than an unwatched event may. Two threads that
        // begin cycles at the same instant can get the same id here.
        let id = self.last_cycle.load(Relaxed).wrapping_add(1);
        self.last_cycle.store(id, Relaxed);
        id
    }

    /// Reports an event as happening now, and returns the time if anything is listening.
    #[inline]
    pub(crate) fn report(&self, cycle: u32, kind: impl FnOnce() -> EventKind) -> Option<u64> {
        self.is_active().then(|| self.report_now(cycle, kind))
    }

    #[cold]
    #[inline(never)]
    fn report_now(&self, cycle: u32, kind: impl FnOnce() -> EventKind) -> u64 {
        let time = self.now();
        self.send(&Event { time, cycle, kind: kind() });
        time
    }

    pub(crate) fn send(&self, event: &Event) {
        self.probes.fire(event, &self.identity);
        if let Some(outputs) = self.outputs.get().filter(|_| self.has_outputs.load(Relaxed)) {
            outputs.send(event);
        }
    }
}

impl Drop for Emitter {
    fn drop(&mut self) {
        // Failures are counted, and there is nobody left to tell.
        let _ = self.close();
    }
}

impl fmt::Debug for Emitter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Emitter").field("identity", &self.identity).finish_non_exhaustive()
    }
}
