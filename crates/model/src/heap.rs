//! Heap use, the bytes that flow through it, and the ages of survivors. Sizes are in bytes.

use std::num::NonZeroU64;

use crate::{GcId, Interval, Nanos, Position};

/// Use of the whole heap before and after a collection or one of its pauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapSample {
    /// When `before` was measured.
    pub start: Option<Nanos>,
    /// When `after` was measured.
    pub end: Option<Nanos>,
    pub cycle: Option<GcId>,
    pub before: u64,
    pub after: u64,
    /// The highest use from `before` to `after`.
    pub peak: u64,
    pub committed: Option<NonZeroU64>,
    /// Bytes found reachable in the whole heap, where the collector states them.
    pub live: Option<NonZeroU64>,
    /// `after` is the first reading since both old and young objects were collected. The lowest
    /// reading from one such sample to the next bounds the live set.
    pub follows_old_collection: bool,
    pub position: Position,
}

impl HeapSample {
    pub fn new(before: u64, after: u64, position: Position) -> Self {
        Self {
            start: None,
            end: None,
            cycle: None,
            before,
            after,
            peak: before.max(after),
            committed: None,
            live: None,
            follows_old_collection: false,
            position,
        }
    }
}

named_enum! {
    /// A part of the runtime's memory.
    Space {
        /// Eden and the survivor spaces together.
        Young = "young",
        Eden = "eden",
        Survivor = "survivor",
        Old = "old",
        /// Room for large objects alone.
        Humongous = "humongous",
        /// The part of the old generation that is kept for large objects.
        LargeObjectArea = "large-object-area",
        /// Objects mapped from a class-data archive.
        Archive = "archive",
        /// Class metadata, outside the heap: metaspace or the permanent generation.
        Metaspace = "metaspace",
    }
}

/// Use of one space at the two moments of a [`HeapSample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpaceUse {
    pub space: Space,
    pub before: u64,
    pub after: u64,
    /// The size of the space afterwards.
    pub capacity: Option<NonZeroU64>,
}

impl SpaceUse {
    pub fn new(space: Space, before: u64, after: u64, capacity: Option<u64>) -> Self {
        Self { space, before, after, capacity: capacity.and_then(NonZeroU64::new) }
    }
}

named_enum! {
    /// Where a [`Flow`] of bytes goes.
    FlowKind {
        /// From the program into the heap.
        Allocation = "allocation",
        /// From the young generation into the old.
        Promotion = "promotion",
    }
}

/// The bytes allocated or promoted in an interval. Flows of one kind do not overlap, and time that
/// none covers was not measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flow {
    pub kind: FlowKind,
    pub interval: Interval,
    pub bytes: u64,
}

impl Flow {
    pub fn new(kind: FlowKind, interval: Interval, bytes: u64) -> Self {
        Self { kind, interval, bytes }
    }
}

/// The age at which a young collection promotes objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tenuring {
    pub time: Option<Nanos>,
    pub cycle: Option<GcId>,
    pub threshold: u8,
    pub max_threshold: Option<u8>,
    pub desired_survivor_size: Option<u64>,
}

impl Tenuring {
    pub fn new(time: Option<Nanos>, cycle: Option<GcId>, threshold: u8) -> Self {
        Self { time, cycle, threshold, max_threshold: None, desired_survivor_size: None }
    }
}

/// The bytes that have survived `age` young collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgeBucket {
    pub time: Option<Nanos>,
    pub cycle: Option<GcId>,
    pub age: u8,
    pub bytes: u64,
}

impl AgeBucket {
    pub fn new(time: Option<Nanos>, cycle: Option<GcId>, age: u8, bytes: u64) -> Self {
        Self { time, cycle, age, bytes }
    }
}
