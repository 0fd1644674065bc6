//! Heap use, the bytes that flow through it, and the ages of survivors. Sizes are in bytes.

use std::num::NonZeroU64;

use crate::table::fields;
use crate::{GcId, Interval, Nanos, Position};

/// Use of the whole heap before and after a collection or one of its pauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapSample {
    /// When `before` was measured.
    pub start: Option<Nanos>,
    /// When `after` was measured.
    pub end: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// Bytes in use before.
    pub before: u64,
    /// Bytes in use after.
    pub after: u64,
    /// The highest use from `before` to `after`.
    pub peak: u64,
    /// The size of the heap afterwards, in bytes.
    pub committed: Option<NonZeroU64>,
    /// Bytes found reachable in the whole heap, where the collector states them.
    pub live: Option<NonZeroU64>,
    /// The use that the collector meant to stay below until this collection, in bytes.
    pub goal: Option<NonZeroU64>,
    /// `after` is the first reading since both old and young objects were collected. The lowest
    /// reading from one such sample to the next bounds the live set.
    pub follows_old_collection: bool,
    /// Where the input records it.
    pub position: Position,
}

fields!(HeapSample {
    start,
    end,
    cycle,
    before,
    after,
    peak,
    committed,
    live,
    goal,
    follows_old_collection,
    position
});

impl HeapSample {
    /// A sample without times, whose peak is the higher of its readings.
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
            goal: None,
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
        /// Where new objects are allocated.
        Eden = "eden",
        /// Young objects that have outlived a collection.
        Survivor = "survivor",
        /// The old generation.
        Old = "old",
        /// Room for large objects alone.
        Humongous = "humongous",
        /// The part of the old generation that is kept for large objects.
        LargeObjectArea = "large-object-area",
        /// A heap of its own for large objects, which is collected with the old generation.
        LargeObjects = "large-objects",
        /// Likewise, for objects that never move.
        Pinned = "pinned",
        /// Objects mapped from a class-data archive.
        Archive = "archive",
        /// Class metadata, outside the heap: metaspace or the permanent generation.
        Metaspace = "metaspace",
        /// The part of metaspace that has a limit of its own: the compressed class space.
        ClassSpace = "class-space",
        /// Buffers outside the heap that the runtime keeps count of.
        DirectBuffers = "direct-buffers",
        /// Any other memory outside the heap, such as the stacks of threads.
        Native = "native",
    }
}

/// Use of one space at the two moments of a [`HeapSample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpaceUse {
    /// Which space.
    pub space: Space,
    /// Bytes in use before.
    pub before: u64,
    /// Bytes in use after.
    pub after: u64,
    /// The size of the space afterwards.
    pub capacity: Option<NonZeroU64>,
}

fields!(SpaceUse { space, before, after, capacity });

impl SpaceUse {
    /// A `capacity` of zero is taken as unknown.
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
    /// Allocation or promotion.
    pub kind: FlowKind,
    /// The time that was measured.
    pub interval: Interval,
    /// How many bytes flowed in that time.
    pub bytes: u64,
}

fields!(Flow { kind, interval, bytes });

impl Flow {
    /// A flow of `bytes` over `interval`.
    pub fn new(kind: FlowKind, interval: Interval, bytes: u64) -> Self {
        Self { kind, interval, bytes }
    }
}

/// The age at which a young collection promotes objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tenuring {
    /// When it happened.
    pub time: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// In young collections survived.
    pub threshold: u8,
    /// The most that the threshold may be.
    pub max_threshold: Option<u8>,
    /// The bytes of survivors that the threshold is chosen to stay within.
    pub desired_survivor_size: Option<u64>,
}

fields!(Tenuring { time, cycle, threshold, max_threshold, desired_survivor_size });

impl Tenuring {
    /// A threshold of which nothing more is known.
    pub fn new(time: Option<Nanos>, cycle: Option<GcId>, threshold: u8) -> Self {
        Self { time, cycle, threshold, max_threshold: None, desired_survivor_size: None }
    }
}

/// The bytes that have survived `age` young collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgeBucket {
    /// When it happened.
    pub time: Option<Nanos>,
    /// The collection that it belongs to.
    pub cycle: Option<GcId>,
    /// In young collections survived.
    pub age: u8,
    /// The size of all objects of that age.
    pub bytes: u64,
}

fields!(AgeBucket { time, cycle, age, bytes });

impl AgeBucket {
    /// One row of an age table.
    pub fn new(time: Option<Nanos>, cycle: Option<GcId>, age: u8, bytes: u64) -> Self {
        Self { time, cycle, age, bytes }
    }
}
