//! What a recording gives its caller, as it runs and when it ends.

use std::io;
use std::process::Child;
use std::time::{Duration, Instant};

use gcscope_capture::{EndReason, ExitStatus};

use crate::{Error, system};

/// Called on the thread that empties the kernel's buffer: while a method runs, hits pile up there.
pub trait Sink {
    /// The next whole records. The first call comes once recording is set up, and before a command
    /// runs. An error ends the recording.
    fn write(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// Something that the user should know, such as that a log is standing in for probes.
    fn note(&mut self, _text: &str) {}

    /// Called about ten times a second.
    fn status(&mut self, _status: &Status) {}
}

/// How a recording stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Since it began.
    pub elapsed: Duration,
    /// How many have been recorded, including those that have ended.
    pub processes: u64,
    /// Hits in the capture.
    pub hits: u64,
    /// Hits that the kernel had no room for.
    pub lost_hits: u64,
    /// Lines of runtimes' own logs in the capture.
    pub log_lines: u64,
    /// Bytes of runtimes' own binary records in the capture.
    pub event_bytes: u64,
    /// The size of the capture.
    pub bytes: u64,
}

/// How a recording ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Its last figures.
    pub status: Status,
    /// Why it stopped.
    pub reason: EndReason,
    /// Why the recording ended early, or holds no process.
    pub failure: Option<Error>,
    /// The command, if the target was one. Ending a recording does not end it.
    pub command: Option<Command>,
}

/// A command that was started for a recording.
#[derive(Debug)]
pub struct Command {
    pub(crate) pid: u32,
    pub(crate) status: Option<ExitStatus>,
    /// The helper that its output goes through.
    pub(crate) relay: Option<Child>,
}

impl Command {
    /// The id of its process.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// `None` while it is running. Once it has ended, all of its output has been passed on.
    pub fn try_wait(&mut self) -> Option<ExitStatus> {
        self.status = self.status.or_else(|| system::try_wait(self.pid));
        if let Some(mut relay) = self.relay.take_if(|_| self.status.is_some()) {
            // A process that the command left running keeps the relay alive.
            let deadline = Instant::now() + Duration::from_secs(1);
            while matches!(relay.try_wait(), Ok(None)) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        self.status
    }
}
