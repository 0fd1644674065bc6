//! The records of a capture.

use crate::{Hit, Probe, Text};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// Begins a capture. A second one means that captures were concatenated: ids and times restart.
    Header(Header),
    Probe(Probe),
    Text(Text),
    Process(Process),
    Attached(Attached),
    Hit(Hit),
    Loss(Loss),
    Log(Log),
    /// No hit earlier than this time will follow.
    Watermark(u64),
    Exit(Exit),
    Note(Note),
    End(End),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// Name and version, such as `gcscope 0.1.0`.
    pub recorder: String,
    /// `x86_64` or `aarch64`.
    pub architecture: String,
    /// `CLOCK_MONOTONIC` at time 0.
    pub monotonic_ns: u64,
    /// Time 0, since the Unix epoch.
    pub unix_ns: i64,
    /// The CPUs that the recorder could use; 0 if unknown.
    pub cpus: u32,
    /// Work packets were kept for every Nth collection only. 0 and 1 both mean all of them.
    pub every: u32,
    /// Work packets were kept only between `harness_begin` and `harness_end`.
    pub harness: bool,
}

/// Comes before anything else about a process. It comes again, and replaces what was known, when
/// more is learnt. After an [`Exit`], the same pid is another process.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Process {
    /// When recording of it began.
    pub time_ns: u64,
    pub pid: u32,
    /// When it started; negative if that was before the recording. Good to about 10 ms.
    pub started_ns: Option<i64>,
    /// It was recorded before it could fire a probe or log a line.
    pub from_start: bool,
    /// Empty if unknown.
    pub executable: String,
    /// The runtime's version, such as `17.0.15+6`.
    pub version: Option<String>,
    /// Only options that bear on the collector, such as `-Xmx1g`.
    pub options: Vec<String>,
}

impl Process {
    pub fn new(time_ns: u64, pid: u32) -> Self {
        Self { time_ns, pid, ..Self::default() }
    }
}

/// From this time on, these probes are recorded in a process too. Any other probe's silence there
/// says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attached {
    pub time_ns: u64,
    pub pid: u32,
    pub probes: Vec<u32>,
}

impl Attached {
    pub fn new(time_ns: u64, pid: u32, probes: Vec<u32>) -> Self {
        Self { time_ns, pid, probes }
    }
}

/// Hits that the kernel had no room for, somewhere between two times. Counts add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    pub since_ns: u64,
    pub time_ns: u64,
    /// `None` if they may have been any process's.
    pub pid: Option<u32>,
    pub count: u64,
}

impl Loss {
    pub fn new(since_ns: u64, time_ns: u64, pid: Option<u32>, count: u64) -> Self {
        Self { since_ns, time_ns, pid, count }
    }
}

/// The next bytes of a JVM's own GC log, cut anywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Log {
    /// When the recorder read them.
    pub time_ns: u64,
    pub pid: u32,
    pub bytes: Vec<u8>,
}

impl Log {
    pub fn new(time_ns: u64, pid: u32, bytes: Vec<u8>) -> Self {
        Self { time_ns, pid, bytes }
    }
}

/// Comes after a process's last hit or log text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exit {
    /// When the recorder noticed.
    pub time_ns: u64,
    pub pid: u32,
    pub status: ExitStatus,
}

impl Exit {
    pub fn new(time_ns: u64, pid: u32, status: ExitStatus) -> Self {
        Self { time_ns, pid, status }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExitStatus {
    /// Only a process's parent or tracer learns its status.
    Unknown,
    Code(u8),
    Signal(u8),
}

/// Something that the recorder told its user, and that a later reader should be told too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    pub time_ns: u64,
    pub pid: Option<u32>,
    pub text: String,
}

impl Note {
    pub fn new(time_ns: u64, pid: Option<u32>, text: &str) -> Self {
        Self { time_ns, pid, text: text.to_owned() }
    }
}

/// The last record of a capture that was closed in good order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct End {
    pub time_ns: u64,
    pub reason: EndReason,
    /// How many hits the capture holds.
    pub hits: u64,
}

impl End {
    pub fn new(time_ns: u64, reason: EndReason, hits: u64) -> Self {
        Self { time_ns, reason, hits }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndReason {
    /// One that this version does not know.
    Other,
    TargetExited,
    /// By the user, with the target perhaps still running.
    Stopped,
    HarnessEnded,
    /// The recorder could not go on. A [`Note`] before says why.
    Failed,
}
