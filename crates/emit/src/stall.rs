//! One thread's wait for free memory.

use crate::{Emitter, EventKind, Name};

/// A time in which one thread cannot allocate while others may run. It ends when it is dropped.
#[derive(Debug)]
#[must_use = "a stall ends when it is dropped"]
pub struct Stall<'a> {
    emitter: &'a Emitter,
    thread: Name,
    /// `None` if nothing was listening.
    start: Option<u64>,
}

impl Emitter {
    /// Begins a wait of `thread` for a concurrent collection to free memory. Stalls may overlap,
    /// and threads may share a name. A wait for a pause to end is no stall: the pause tells of it.
    #[inline]
    pub fn allocation_stall(&self, thread: Name) -> Stall<'_> {
        Stall { emitter: self, thread, start: self.is_active().then(|| self.now()) }
    }
}

impl Stall<'_> {
    /// Ends it: call it as the thread goes on.
    #[inline]
    pub fn end(self) {}
}

impl Drop for Stall<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Self { thread, start: Some(start), .. } = *self {
            self.emitter.report(0, move || EventKind::AllocationStall { thread, start });
        }
    }
}
