//! The kind of record that a run was read from. Each reader declares its own.

/// Write `Format { what_differs, ..Format::log(name) }`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Format {
    /// The name used in machine-readable output.
    pub name: &'static str,
    /// How such a record comes about.
    pub origin: Origin,
    /// What shows that collections came before the first that it holds.
    pub lost_start: LostStart,
    /// Its reader recognises what it has read before, so files that overlap can be joined.
    pub skips_repeats: bool,
    /// A process has several heaps, and [`process_tag`](crate::RunInfo::process_tag) names one.
    pub tags_heaps: bool,
    /// What is wrong with a sound record that tells of no collection, if more can be said.
    pub without_collections: Option<&'static str>,
}

/// How a record comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// It is printed as things happen, from the start of the process.
    Log,
    /// The runtime records events for a stretch that the user chooses.
    Recording,
    /// As a recording, in chunks that count uptime and do not say whether another follows.
    ChunkedRecording,
    /// `gcscope record` wrote it.
    Capture,
}

/// What shows that a record lacks the first collections of its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LostStart {
    /// Nothing does.
    Unseen,
    /// The number of its first collection.
    ByNumber,
    /// What the heap held before its first collection.
    ByHeap,
}

impl Format {
    /// A capture made by `gcscope record`.
    pub const CAPTURE: Self = Self { origin: Origin::Capture, ..Self::log("gcscope") };

    /// A log with nothing particular about it.
    pub const fn log(name: &'static str) -> Self {
        Self {
            name,
            origin: Origin::Log,
            lost_start: LostStart::Unseen,
            skips_repeats: false,
            tags_heaps: false,
            without_collections: None,
        }
    }

    /// A log that numbers its collections.
    pub const fn numbered_log(name: &'static str) -> Self {
        Self { lost_start: LostStart::ByNumber, ..Self::log(name) }
    }
}
