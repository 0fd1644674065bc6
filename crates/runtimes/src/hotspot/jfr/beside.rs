//! Lets a second thread do the part of a job that needs no sink.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread::{self, Builder};

/// Runs `here` on this thread, and `beside` on another if `at_once` and one can be had.
pub(super) fn both<A, B: Send>(
    at_once: bool,
    here: impl FnOnce() -> A,
    beside: impl FnOnce() -> B + Send,
) -> (A, B) {
    if !at_once {
        return (here(), beside());
    }
    let waiting = Mutex::new(Some(beside));
    let run_if_waiting = || {
        let job = waiting.lock().ok()?.take()?;
        Some(job())
    };
    thread::scope(|scope| {
        let helper = Builder::new().spawn_scoped(scope, run_if_waiting);
        let first = here();
        let from_helper = || helper.ok()?.join().unwrap_or_else(|panic| resume_unwind(panic));
        (first, run_if_waiting().or_else(from_helper).expect("one thread has taken the job"))
    })
}
