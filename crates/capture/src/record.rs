//! The records of a capture.

use crate::{Hit, Machine, Probe, Text};

/// One entry of a capture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// Begins a capture. A second one means that captures were concatenated: ids and times restart.
    Header(Header),
    /// Defines a probe.
    Probe(Probe),
    /// Defines a string.
    Text(Text),
    /// Describes a process.
    Process(Process),
    /// Says which probes are recorded in a process.
    Attached(Attached),
    /// One firing of a probe.
    Hit(Hit),
    /// Counts hits that were dropped.
    Loss(Loss),
    /// A piece of a runtime's own record.
    Log(Log),
    /// No hit earlier than this time will follow.
    Watermark(u64),
    /// A process has ended.
    Exit(Exit),
    /// A message from the recorder.
    Note(Note),
    /// Closes a capture.
    End(End),
    /// What the machine did to a process.
    Machine(Machine),
}

/// How and when a capture was made.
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
    /// The id of the process. From [`UNKNOWN_PID`](Self::UNKNOWN_PID) up it is made up.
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
    /// The most that its heap may grow to, in bytes, if it said so outside its log.
    pub heap_max: Option<u64>,
    /// The memory of its machine or, if that is less, of its container, in bytes.
    pub memory_limit: Option<u64>,
    /// Each line of its log was stored as it came. So from the last until the process or the
    /// recording ended, it did not collect.
    pub is_logged_live: bool,
}

impl Process {
    /// The first of the ids given to processes whose own is not known. Linux has none so high.
    pub const UNKNOWN_PID: u32 = 1 << 30;

    /// A process of which nothing more is known.
    pub fn new(time_ns: u64, pid: u32) -> Self {
        Self { time_ns, pid, ..Self::default() }
    }
}

/// From this time on, these probes are recorded in a process too. Any other probe's silence there
/// says nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attached {
    /// When the probes were in place.
    pub time_ns: u64,
    /// The id of the process.
    pub pid: u32,
    /// Their ids.
    pub probes: Vec<u32>,
}

impl Attached {
    /// Says that `probes` are recorded in `pid`.
    pub fn new(time_ns: u64, pid: u32, probes: Vec<u32>) -> Self {
        Self { time_ns, pid, probes }
    }
}

/// Hits that the kernel had no room for, somewhere between two times. Counts add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// None was lost before this.
    pub since_ns: u64,
    /// None was lost after this.
    pub time_ns: u64,
    /// `None` if they may have been any process's.
    pub pid: Option<u32>,
    /// How many hits.
    pub count: u64,
}

impl Loss {
    /// A loss of `count` hits.
    pub fn new(since_ns: u64, time_ns: u64, pid: Option<u32>, count: u64) -> Self {
        Self { since_ns, time_ns, pid, count }
    }
}

/// The next bytes of a runtime's own log or binary record, cut anywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Log {
    /// When the recorder read them or, if the process [`is_logged_live`](Process::is_logged_live),
    /// when the last line was written.
    pub time_ns: u64,
    /// The id of the process.
    pub pid: u32,
    /// As the runtime wrote them, less any secrets.
    pub bytes: Vec<u8>,
}

impl Log {
    /// The next `bytes` of the log of `pid`.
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
    /// The id of the process.
    pub pid: u32,
    /// How it ended.
    pub status: ExitStatus,
}

impl Exit {
    /// Says that `pid` has ended.
    pub fn new(time_ns: u64, pid: u32, status: ExitStatus) -> Self {
        Self { time_ns, pid, status }
    }
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExitStatus {
    /// Only a process's parent or tracer learns its status.
    Unknown,
    /// It exited with this status.
    Code(u8),
    /// This signal killed it.
    Signal(u8),
}

/// Something that the recorder told its user, and that a later reader should be told too.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// When it was said.
    pub time_ns: u64,
    /// The process that it is about, if it is about one.
    pub pid: Option<u32>,
    /// What was said.
    pub text: String,
}

impl Note {
    /// A note that says `text`.
    pub fn new(time_ns: u64, pid: Option<u32>, text: &str) -> Self {
        Self { time_ns, pid, text: text.to_owned() }
    }
}

/// The last record of a capture that was closed in good order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct End {
    /// When recording stopped.
    pub time_ns: u64,
    /// Why it did.
    pub reason: EndReason,
    /// How many hits the capture holds.
    pub hits: u64,
}

impl End {
    /// The end of a capture that holds `hits` hits.
    pub fn new(time_ns: u64, reason: EndReason, hits: u64) -> Self {
        Self { time_ns, reason, hits }
    }
}

/// Why a recording stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndReason {
    /// One that this version does not know.
    Other,
    /// Nothing was left to record.
    TargetExited,
    /// By the user, with the target perhaps still running.
    Stopped,
    /// Only a benchmark's harness was asked for, and it ended.
    HarnessEnded,
    /// The recorder could not go on. A [`Note`] before says why.
    Failed,
}
