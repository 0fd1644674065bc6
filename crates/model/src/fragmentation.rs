//! Free space that cannot be used, and the compactions that win it back. Sizes are in bytes.

use crate::{GcId, Name, Nanos, Position};

/// The collector's estimate, after a collection, of the old generation's unusable free space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fragmentation {
    /// When it happened.
    pub time: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// Free bytes in the old generation.
    pub free: u64,
    /// In holes too small to be listed as free, and so not part of `free`.
    pub micro: Option<u64>,
    /// The part of `free` in pieces too small for what the program allocates.
    pub macro_: Option<u64>,
    /// Where the input records it.
    pub position: Position,
}

impl Fragmentation {
    /// A reading with neither estimate yet.
    pub fn new(time: Option<Nanos>, cycle: Option<GcId>, free: u64, position: Position) -> Self {
        Self { time, cycle, free, micro: None, macro_: None, position }
    }
}

/// A compaction by a collector that does not compact in every collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compaction {
    /// When it happened.
    pub time: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// How long it took, as part of a pause.
    pub duration: Nanos,
    /// The bytes that it moved.
    pub moved: Option<u64>,
    /// The runtime's words for why it ran.
    pub reason: Option<Name>,
    /// Where the input records it.
    pub position: Position,
}

impl Compaction {
    /// A compaction of which nothing more is known.
    pub fn new(time: Option<Nanos>, duration: Nanos, position: Position) -> Self {
        Self { time, cycle: None, duration, moved: None, reason: None, position }
    }
}
