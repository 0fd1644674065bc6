//! Does jobs on several threads, and hands over their results in the order of the jobs.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, SyncSender, channel, sync_channel};
use std::time::Duration;

/// How many results may be under way or waiting for each thread, which bounds their memory.
const JOBS_A_THREAD: usize = 2;
const TICK: Duration = Duration::from_millis(50);

/// Gives `take` what `work` makes of each job, until it breaks. `tick` is called while waiting.
pub(super) fn for_each<Job: Send, Done: Send>(
    jobs: Vec<Job>,
    threads: NonZeroUsize,
    work: impl Fn(Job) -> Done + Sync,
    tick: &mut dyn FnMut(),
    mut take: impl FnMut(Done) -> ControlFlow<()>,
) {
    let threads = threads.get().min(jobs.len());
    let (queue, queued) = channel::<(Job, SyncSender<Done>)>();
    let queued = Mutex::new(queued);
    let next_job = || queued.lock().ok()?.recv().ok();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((job, reply)) = next_job() {
                    // Nobody waits for it once `take` has had enough.
                    let _ = reply.send(work(job));
                }
            });
        }
        // The queue moves in here, so that the threads end however this does.
        let mut submitted = jobs.into_iter().map(move |job| {
            let (reply, result) = sync_channel(1);
            let _ = queue.send((job, reply));
            result
        });
        let mut pending: VecDeque<_> = submitted.by_ref().take(threads * JOBS_A_THREAD).collect();
        while let Some(first) = pending.front() {
            let result = first.recv_timeout(TICK);
            tick();
            match result.map(&mut take) {
                Ok(ControlFlow::Continue(())) => {
                    pending.pop_front();
                    pending.extend(submitted.next());
                }
                Err(RecvTimeoutError::Timeout) => {}
                // A job that gave no result panicked, which the scope passes on.
                Ok(ControlFlow::Break(())) | Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn results_keep_their_order_and_few_wait_at_once() {
        let (threads, begun) = (NonZeroUsize::new(3).unwrap(), AtomicUsize::new(0));
        let work = |job: usize| {
            begun.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(Duration::from_micros(job as u64 % 3 * 300));
            job
        };
        let mut taken = Vec::new();
        for_each((0..200).collect(), threads, work, &mut || {}, |job| {
            assert!(begun.load(Ordering::SeqCst) <= taken.len() + 3 * JOBS_A_THREAD);
            taken.push(job);
            if job == 99 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert!(taken.into_iter().eq(0..100));
        assert!(begun.into_inner() < 200);
    }
}
