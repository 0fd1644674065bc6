//! What an input lost, or held in a form that could not be understood.

use crate::{Nanos, Position};

named_enum! {
    /// The ways in which an input falls short.
    DamageKind {
        /// Collections that the runtime numbered and the input does not hold.
        SkippedGcIds = "skipped-gc-ids",
        /// Messages that the runtime says it dropped.
        DroppedMessages = "dropped-messages",
        /// Events that a tracer says it dropped, or that gaps in their numbering show.
        LostEvents = "lost-events",
        /// Bytes of events that a recorder says it dropped.
        LostBytes = "lost-bytes",
        /// A pause record that could not be understood, and is not counted.
        UnreadablePause = "unreadable-pause",
        /// Any other record that could not be understood.
        UnreadableRecord = "unreadable-record",
        /// A pause with only its beginning or only its end, which is not counted.
        UnfinishedPause = "unfinished-pause",
        /// A pause that lost enough events to be two run together, and is counted as one.
        DoubtfulPause = "doubtful-pause",
        /// A work packet with only its beginning or only its end, which is not counted.
        UnfinishedPacket = "unfinished-packet",
        /// A record that the end of a file cuts short.
        CutRecord = "cut-record",
        /// A pause written twice, which is counted once.
        DuplicatePause = "duplicate-pause",
        /// A timestamp well before those that precede it.
        TimeBackwards = "time-backwards",
        /// Collections that ran while pauses were not being logged.
        UnloggedPauses = "unlogged-pauses",
        /// Lines of several processes with nothing to name each, told apart by their GC ids alone.
        InterleavedProcesses = "interleaved-processes",
        /// A name that the tracer cut short.
        CutName = "cut-name",
        /// A name that the tracer left empty or never wrote.
        MissingName = "missing-name",
        /// The rest of a file could not be read or decompressed.
        UnreadableInput = "unreadable-input",
        /// A pair of probes with only its beginning or only its end, which is not counted.
        UnfinishedSpan = "unfinished-span",
        /// A time, size or count that no real run can hold. Its record is not counted.
        AbsurdValue = "absurd-value",
        /// A line too long to be read whole.
        LineTooLong = "line-too-long",
        /// A record with more bytes, parts or levels than are read.
        RecordTooLarge = "record-too-large",
        /// From here on, distinct names are not all told apart.
        TooManyNames = "too-many-names",
        /// A process was closed early to make room for another, so its run may be split.
        TooManyProcesses = "too-many-processes",
        /// Places where other records show that a pause happened, and the input does not hold it.
        MissingPause = "missing-pause",
        /// A line of a record that was wrapped, or that other output has cut in two.
        SplitLine = "split-line",
        /// A notice that the system's log dropped messages, which may have been this run's.
        RateLimited = "rate-limited",
    }
}

impl DamageKind {
    /// Whether a count or a time may be wrong for it. Tracers cut and miss names as a matter of course.
    pub fn affects_figures(self) -> bool {
        !matches!(self, Self::CutName | Self::MissingName)
    }
}

/// One place where an input falls short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// How the input falls short.
    pub kind: DamageKind,
    /// How many ids, messages, events, bytes or records it concerns.
    pub count: u64,
    /// When, if that can be told.
    pub time: Option<Nanos>,
    /// Where the input records it.
    pub position: Position,
}

impl Damage {
    /// Damage that concerns `count` things.
    pub fn new(kind: DamageKind, count: u64, time: Option<Nanos>, position: Position) -> Self {
        Self { kind, count, time, position }
    }
}
