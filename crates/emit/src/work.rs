//! What a phase or a packet says that it did.

use crate::Name;

/// The value of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A count, a size or a code.
    Integer(i64),
    /// An interned string.
    Text(Name),
}

impl From<i64> for Value {
    #[inline]
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<Name> for Value {
    #[inline]
    fn from(text: Name) -> Self {
        Self::Text(text)
    }
}

/// The named details of a phase, a packet or a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attributes([Option<(Name, Value)>; Self::MAX]);

impl Attributes {
    /// How many an event keeps. Further ones are left out.
    pub const MAX: usize = 8;

    pub(crate) fn new(given: &[(Name, Value)]) -> Self {
        Self(std::array::from_fn(|index| given.get(index).copied()))
    }

    /// Each key with its value.
    pub fn iter(&self) -> impl Iterator<Item = (Name, Value)> + '_ {
        self.0.iter().map_while(|attribute| *attribute)
    }

    /// The value for `key`, if there is one.
    pub fn get(&self, key: Name) -> Option<Value> {
        self.iter().find(|&(found, _)| found == key).map(|(_, value)| value)
    }
}

/// What a scavenge moved into one generation, and what found no room there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Copied {
    /// How many were copied.
    pub objects: u64,
    /// Their size.
    pub bytes: u64,
    /// Left unused at the ends of copy buffers.
    pub discarded_bytes: u64,
    /// How many found no room.
    pub failed_objects: u64,
    /// Their size.
    pub failed_bytes: u64,
}

/// The standard jobs of a phase, with the figures that verbose XML gives for each.
///
/// `overflows` is the count of work-stack overflows since the process started, as
/// [`Counter::Overflows`](crate::Counter::Overflows) keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Work {
    /// None of the others.
    Other,
    /// Finds the live objects.
    Mark {
        /// How many were marked.
        objects: u64,
        /// How many had their references followed.
        scanned_objects: u64,
        /// Their size.
        scanned_bytes: u64,
    },
    /// Frees what was not marked.
    Sweep,
    /// Moves objects together.
    Compact {
        /// How many were moved.
        objects: u64,
        /// Their size.
        bytes: u64,
        /// Why compaction was wanted.
        reason: Name,
    },
    /// Compaction was wanted for `reason`, and could not run because of `obstacle`.
    CompactPrevented {
        /// Why compaction was wanted.
        reason: Name,
        /// What prevented it.
        obstacle: Name,
    },
    /// `tilt_percent` is the share of the young generation that new objects are allocated in.
    Scavenge {
        /// The age at which objects are promoted.
        tenure_age: u8,
        /// From 0 to 100.
        tilt_percent: u8,
        /// What stayed in the young generation.
        young: Copied,
        /// What was promoted.
        old: Copied,
    },
    /// Traces from the old objects that point to young ones.
    RememberedSetScan {
        /// How many were found.
        objects: u64,
        /// How much was traced.
        bytes: u64,
        /// Overflows of the work stack so far.
        overflows: u64,
    },
    /// Traces from cards that the program has dirtied.
    CardCleaning {
        /// How many were cleaned.
        cards: u64,
        /// How much was traced.
        bytes: u64,
        /// Overflows of the work stack so far.
        overflows: u64,
    },
    /// Empties the work stack that concurrent marking left.
    Tracing {
        /// How much was traced.
        bytes: u64,
        /// Overflows of the work stack so far.
        overflows: u64,
    },
}

impl Work {
    /// Its number in probes and in C.
    pub const fn code(&self) -> u32 {
        match self {
            Self::Other => 0,
            Self::Mark { .. } => 1,
            Self::Sweep => 2,
            Self::Compact { .. } => 3,
            Self::CompactPrevented { .. } => 4,
            Self::Scavenge { .. } => 5,
            Self::RememberedSetScan { .. } => 6,
            Self::CardCleaning { .. } => 7,
            Self::Tracing { .. } => 8,
        }
    }
}
