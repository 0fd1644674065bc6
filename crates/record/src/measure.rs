//! Runs a recorder as a child, and measures the command that it records.

use std::process::{Command, ExitStatus};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::{Error, system};

/// When a measured command is ended.
#[derive(Clone, Copy, Debug)]
pub struct Allowance<'a> {
    /// After this long.
    pub time: Duration,
    /// Once all its processes together have more bytes than this resident.
    pub memory: u64,
    /// Once this is set.
    pub stop: &'a AtomicBool,
}

/// Which part of an [`Allowance`] ended a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are its fields")]
pub enum Overrun {
    Time,
    Memory,
    Stop,
}

/// What a command and its descendants used, without the recorder.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Usage {
    /// From the command's start to its end.
    pub wall: Duration,
    /// In user mode and in the kernel.
    pub cpu: Option<Duration>,
    /// The most bytes that were resident at once. `None` if it ended before it was seen.
    pub peak_resident: Option<u64>,
    /// The recorder's, which passes on a command's failure.
    pub status: ExitStatus,
    /// Why it was ended, if it was.
    pub overrun: Option<Overrun>,
}

/// Runs `recorder`, a program that records one command, and leaves no process of theirs running.
pub fn measure(recorder: Command, allowance: Allowance<'_>) -> Result<Usage, Error> {
    system::measure(recorder, allowance)
}

/// The bytes that a command can take now, without swapping or exceeding its container's limit.
pub fn free_memory() -> Result<u64, Error> {
    system::free_memory()
}
