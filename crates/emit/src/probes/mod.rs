//! The USDT probes of provider `gcscope`. Their names and arguments never change.
//!
//! | Probe | Arguments |
//! |---|---|
//! | `name` | id, pointer, length |
//! | `collector` | emitter, name, runtime, version, heap max or 0, time |
//! | `probes_off` | emitter, time |
//! | `cycle_begin` | cycle, scope, cause, concurrent, time |
//! | `cycle_end` | cycle, scope, cause, concurrent + 2 × aborted, start, end |
//! | `pause_begin` | cycle, kind, cause, time |
//! | `pause_end` | cycle, kind, start, end, user CPU, system CPU |
//! | `phase_begin` | cycle, name, depth, concurrent, time |
//! | `phase_work` | cycle, work, and four figures; before its `phase_end` |
//! | `phase_end` | cycle, name, depth, concurrent, start, end |
//! | `attribute` | key, value, is the value a name; before its `packet`, `mark` or `phase_end` |
//! | `packet` | cycle, name, worker, start, end, attributes |
//! | `heap_space` | cycle, after, space, used, capacity; before its `heap` |
//! | `heap` | cycle, after, used, capacity, time, spaces |
//! | `marking_tax` | cycle, the five buckets; before `marking_begin` and `marking_end` |
//! | `marking_room` | cycle, old free, young free, card threshold, initial work, overflows |
//! | `marking_begin` | cycle, reason, target, threshold, remaining free, time |
//! | `marking_work` | cycle, bytes traced and card-cleaned by mutators, by helpers, cards |
//! | `marking_end` | cycle, ending, abort or card-cleaning reason, mode at GC, target, overflows |
//! | `percolate` | cycle, reason, time |
//! | `mmu` | cycle, slice, paused, max, time |
//! | `mark` | name, time, attributes |
//! | `harness_begin`, `harness_end` | time |
//!
//! A name's id is the address of its text, which ends in a NUL. What is unknown is all ones.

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
    SEMAPHORE.load(Relaxed) != 0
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

    pub(crate) fn switch(&self, on: bool, time: u64) -> Result<(), Error> {
        if on {
            self.attached_sites.store(0, Relaxed);
            let owner = OWNER.compare_exchange(NOBODY, self.emitter, Relaxed, Relaxed);
            if owner.is_err_and(|owner| owner != self.emitter) {
                return Err(Error::ProbesTaken);
            }
        } else if OWNER.compare_exchange(self.emitter, NOBODY, Relaxed, Relaxed).is_ok() {
            probe!(probes_off, self.emitter, time);
        }
        Ok(())
    }

    pub(crate) fn fire(&self, event: &Event, identity: &Identity) {
        let attached_sites = SEMAPHORE.load(Relaxed);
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
