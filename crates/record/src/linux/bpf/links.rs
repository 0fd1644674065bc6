//! What keeps programs attached.

use std::os::fd::OwnedFd;
use std::thread::{self, JoinHandle};

/// Dropping one detaches its program, and so does the recorder's death.
pub(crate) type Link = OwnedFd;

/// Detaching waits for the kernel for tens of milliseconds. Threads let those waits overlap, and
/// keep them from the thread that empties the buffer.
#[derive(Default)]
pub(crate) struct Detacher {
    threads: Vec<JoinHandle<()>>,
}

impl Detacher {
    const MAX_THREADS_AT_ONCE: usize = 16;

    pub(crate) fn detach(&mut self, mut links: Vec<Link>) {
        self.threads.retain(|thread| !thread.is_finished());
        let share = links.len().div_ceil(Self::MAX_THREADS_AT_ONCE);
        while !links.is_empty() {
            let batch = links.split_off(links.len().saturating_sub(share));
            // If there is no thread to be had, the batch is dropped here.
            self.threads
                .extend(thread::Builder::new().stack_size(64 << 10).spawn(move || drop(batch)));
        }
    }
}

impl Drop for Detacher {
    fn drop(&mut self) {
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
