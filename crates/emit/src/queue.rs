//! A bounded queue whose producers never wait, not even for one that is stopped halfway.
//!
//! A collector may suspend a thread at any instruction. The usual array queues then make the next
//! producer to come round to that thread's slot spin; this one reports that it is full.

use std::sync::PoisonError;

use crate::sync::Mutex;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::sync::atomic::{AtomicBool, AtomicU64};

struct Slot<T> {
    /// Says whose turn it is, so that the mutex is never contended.
    filled: AtomicBool,
    item: Mutex<Option<T>>,
}

impl<T> Slot<T> {
    fn replace(&self, item: Option<T>) -> Option<T> {
        std::mem::replace(&mut self.item.lock().unwrap_or_else(PoisonError::into_inner), item)
    }
}

/// For any number of producers and one consumer.
pub(crate) struct Queue<T> {
    slots: Box<[Slot<T>]>,
    pushed: AtomicU64,
    popped: AtomicU64,
}

impl<T> Queue<T> {
    pub(crate) fn new(capacity: usize) -> Self {
        let slot = |_| {
            let slot = Slot { filled: AtomicBool::new(false), item: Mutex::new(None) };
            // On some systems a mutex allocates when it is first locked.
            slot.replace(None);
            slot
        };
        let slots = (0..capacity).map(slot).collect();
        Self { slots, pushed: AtomicU64::new(0), popped: AtomicU64::new(0) }
    }

    pub(crate) fn capacity(&self) -> u64 {
        self.slots.len() as u64
    }

    /// Adds `item` if that leaves `reserve` slots free, and returns how many items were waiting.
    pub(crate) fn push(&self, item: T, reserve: u64) -> Option<u64> {
        let mut waiting = 0;
        let claim = |position: u64| {
            waiting = position.saturating_sub(self.popped.load(Acquire));
            (waiting + reserve < self.capacity()).then_some(position + 1)
        };
        let slot = self.slot(self.pushed.fetch_update(Relaxed, Relaxed, claim).ok()?);
        slot.replace(Some(item));
        slot.filled.store(true, Release);
        Some(waiting)
    }

    /// The oldest item, unless there is none or its producer has not finished.
    pub(crate) fn pop(&self) -> Option<T> {
        let position = self.popped.load(Relaxed);
        let slot = self.slot(position);
        if !slot.filled.load(Acquire) {
            return None;
        }
        let item = slot.replace(None);
        slot.filled.store(false, Relaxed);
        self.popped.store(position + 1, Release);
        item
    }

    pub(crate) fn pushed(&self) -> u64 {
        self.pushed.load(Relaxed)
    }

    pub(crate) fn popped(&self) -> u64 {
        self.popped.load(Relaxed)
    }

    fn slot(&self, position: u64) -> &Slot<T> {
        &self.slots[(position % self.capacity()) as usize]
    }
}
