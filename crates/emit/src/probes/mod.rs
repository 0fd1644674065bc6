//! The USDT probes of provider `gcscope`, which `docs/emit-probes.md` lists. They never change.

mod note;
mod sites;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU16, AtomicU64};

use crate::{Error, Event, EventKind, Identity, Name};
use note::{SEMAPHORE, probe};

/// The longest that a tracer waits to learn names while no cycle begins.
const ANNOUNCEMENT_INTERVAL: u64 = 100_000_000;
const NOBODY: u64 = 0;

/// The emitter that has the probes. Those of two would be mixed up in a capture.
static OWNER: AtomicU64 = AtomicU64::new(NOBODY);
/// Each name is announced before its first use in each round.
static ROUND: AtomicU64 = AtomicU64::new(1);

#[inline]
pub(crate) fn is_traced() -> bool {
    SEMAPHORE.0.load(Relaxed) != 0
}

/// One emitter's claim on the probes.
#[derive(Debug)]
pub(crate) struct Probes {
    emitter: u64,
    /// The semaphore and the time as the last round began.
    attached_sites: AtomicU16,
    announced_at: AtomicU64,
}

impl Probes {
    /// Takes the probes if they are free.
    pub(crate) fn new() -> Self {
        static NEXT_EMITTER: AtomicU64 = AtomicU64::new(1);
        let emitter = NEXT_EMITTER.fetch_add(1, Relaxed);
        let _ = OWNER.compare_exchange(NOBODY, emitter, Relaxed, Relaxed);
        Self { emitter, attached_sites: AtomicU16::new(0), announced_at: AtomicU64::new(0) }
    }

    /// `closing` tells tracers that they miss nothing, because the collector has finished.
    pub(crate) fn switch(&self, on: bool, time: u64, closing: bool) -> Result<(), Error> {
        if on {
            self.attached_sites.store(0, Relaxed);
            let owner = OWNER.compare_exchange(NOBODY, self.emitter, Relaxed, Relaxed);
            if owner.is_err_and(|owner| owner != self.emitter) {
                return Err(Error::ProbesTaken);
            }
        } else if OWNER.compare_exchange(self.emitter, NOBODY, Relaxed, Relaxed).is_ok() {
            probe!(probes_off, self.emitter, time, closing);
        }
        Ok(())
    }

    pub(crate) fn fire(&self, event: &Event, identity: &Identity) {
        let attached_sites = SEMAPHORE.0.load(Relaxed);
        if attached_sites == 0 || OWNER.load(Relaxed) != self.emitter {
            return;
        }
        // A second tracer on the same sites leaves the semaphore as it is, so rounds also recur.
        if attached_sites != self.attached_sites.load(Relaxed)
            || matches!(event.kind, EventKind::CycleBegin(_))
            || event.time.abs_diff(self.announced_at.load(Relaxed)) > ANNOUNCEMENT_INTERVAL
        {
            ROUND.fetch_add(1, Relaxed);
            let [name, runtime, version] =
                [identity.collector, identity.runtime, identity.version].map(announced);
            let heap_max = identity.heap_max.unwrap_or(0);
            probe!(collector, self.emitter, name, runtime, version, heap_max, event.time);
            self.attached_sites.store(attached_sites, Relaxed);
            self.announced_at.store(event.time, Relaxed);
        }
        sites::fire(event);
    }
}

/// The id of `name`, which tracers have been told in this round.
#[inline(never)]
fn announced(name: Name) -> u64 {
    let (text, round) = (name.as_str(), ROUND.load(Relaxed));
    let id = text.as_ptr().expose_provenance() as u64;
    if name.announced().load(Acquire) != round {
        probe!(name, id, id, text.len() as u64);
        // Only now may another thread use it without announcing it.
        name.announced().store(round, Release);
    }
    id
}
