//! The MMU tracker.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

use gcscope_emit::MmuTracker;

use crate::arguments::{answer, given, known};
use crate::status::{GCSCOPE_MISUSE, Outcome, gcscope_status, guard};

/// Remembers recent pauses, to tell when another fits a goal. Using it while a pause or another
/// thread does is an error.
pub struct gcscope_tracker {
    inner: UnsafeCell<MmuTracker>,
    claimed: AtomicBool,
}

/// The sole right to use a tracker. A lock could be held by a thread that is suspended.
pub(crate) struct Claim(&'static gcscope_tracker);

impl Claim {
    pub(crate) fn new(tracker: &'static gcscope_tracker) -> Outcome<Self> {
        if tracker.claimed.swap(true, Acquire) { Err(GCSCOPE_MISUSE) } else { Ok(Self(tracker)) }
    }

    pub(crate) fn tracker(&self) -> *mut MmuTracker {
        self.0.inner.get()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.claimed.store(false, Release);
    }
}

fn with(
    tracker: Option<&'static gcscope_tracker>,
    call: impl FnOnce(&mut MmuTracker) -> Outcome,
) -> gcscope_status {
    // SAFETY: the claim lasts until the call has returned.
    guard(|| Claim::new(given(tracker)?).and_then(|claim| call(unsafe { &mut *claim.tracker() })))
}

/// Makes a tracker for a goal of at most `max` of pause in any `slice`. With more than `capacity`
/// pauses in a slice its figures are too high, and never too low.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_tracker_new(
    max: u64,
    slice: u64,
    capacity: usize,
    tracker: Option<&mut MaybeUninit<*mut gcscope_tracker>>,
) -> gcscope_status {
    guard(|| {
        let [max, slice] = [max, slice].map(Duration::from_nanos);
        let inner = UnsafeCell::new(known(MmuTracker::with_capacity(max, slice, capacity))?);
        let made = gcscope_tracker { inner, claimed: AtomicBool::new(false) };
        given(tracker)?.write(Box::into_raw(Box::new(made)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gcscope_tracker_free(tracker: *mut gcscope_tracker) -> gcscope_status {
    // SAFETY: the caller passes what `gcscope_tracker_new` made, and no pause is using it.
    guard(|| unsafe {
        drop(Claim::new(given(tracker.as_ref())?)?);
        drop(Box::from_raw(tracker));
        Ok(())
    })
}

/// Adds a pause that was not begun with this tracker.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_tracker_add(
    tracker: Option<&'static gcscope_tracker>,
    start: u64,
    end: u64,
) -> gcscope_status {
    with(tracker, |tracker| known((start <= end).then(|| _ = tracker.add_pause(start, end))))
}

/// Gives the pause time in the slice that ends at `now`.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_tracker_paused(
    tracker: Option<&'static gcscope_tracker>,
    now: u64,
    paused: Option<&mut MaybeUninit<u64>>,
) -> gcscope_status {
    with(tracker, |tracker| answer(paused, tracker.paused_in_slice(now).as_nanos() as u64))
}

/// Gives how long after `now` a pause of this `length` can begin and meet the goal.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_tracker_delay(
    tracker: Option<&'static gcscope_tracker>,
    now: u64,
    length: u64,
    delay: Option<&mut MaybeUninit<u64>>,
) -> gcscope_status {
    with(tracker, |tracker| {
        answer(delay, tracker.delay(now, Duration::from_nanos(length)).as_nanos() as u64)
    })
}
