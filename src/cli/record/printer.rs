//! `--print`: a line for each hit, written by a thread of its own so that a slow terminal loses none.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use gcscope::hit_printer;

/// Each is at most about 100 KB. Past this the recorder waits, and the kernel counts what is lost.
const MAX_WAITING_BATCHES: usize = 4096;

pub(super) struct Printer {
    batches: SyncSender<Vec<u8>>,
    thread: JoinHandle<io::Result<()>>,
}

impl Printer {
    /// Sets `stop` if standard output closes, as with `| head`.
    pub(super) fn start(stop: Arc<AtomicBool>) -> Self {
        let (batches, received) = mpsc::sync_channel::<Vec<u8>>(MAX_WAITING_BATCHES);
        let thread = thread::spawn(move || {
            let mut lines = hit_printer();
            let print = |text: &str| io::stdout().write_all(text.as_bytes());
            let outcome = received.iter().try_for_each(|batch| print(lines.feed(&batch)));
            outcome.inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
            print(lines.finish())
        });
        Self { batches, thread }
    }

    pub(super) fn feed(&self, bytes: &[u8]) {
        // A thread that has ended gives its reason to `finish`.
        let _ = self.batches.send(bytes.to_vec());
    }

    /// Waits until everything is printed.
    pub(super) fn finish(self) -> io::Result<()> {
        drop(self.batches);
        match self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        }
    }
}
