//! What a phase or a packet says that it did.

use crate::Name;

/// The value of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    Integer(i64),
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
pub struct Attributes([Option<(Name, Value)>; Self::MOST]);

impl Attributes {
    /// How many an event keeps. Further ones are left out.
    pub const MOST: usize = 8;

    pub(crate) fn new(given: &[(Name, Value)]) -> Self {
        Self(std::array::from_fn(|index| given.get(index).copied()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, Value)> + '_ {
        self.0.iter().map_while(|attribute| *attribute)
    }

    pub fn get(&self, key: Name) -> Option<Value> {
        self.iter().find(|&(found, _)| found == key).map(|(_, value)| value)
    }
}

/// What a scavenge moved into one generation, and what found no room there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Copied {
    pub objects: u64,
    pub bytes: u64,
    /// Left unused at the ends of copy buffers.
    pub discarded_bytes: u64,
    pub failed_objects: u64,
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
    Mark {
        objects: u64,
        scanned_objects: u64,
        scanned_bytes: u64,
    },
    Sweep,
    Compact {
        objects: u64,
        bytes: u64,
        reason: Name,
    },
    /// Compaction was wanted for `reason`, and could not run because of `obstacle`.
    CompactPrevented {
        reason: Name,
        obstacle: Name,
    },
    /// `tilt_percent` is the share of the young generation that new objects are allocated in.
    Scavenge {
        tenure_age: u8,
        tilt_percent: u8,
        young: Copied,
        old: Copied,
    },
    RememberedSetScan {
        objects: u64,
        bytes: u64,
        overflows: u64,
    },
    CardCleaning {
        cards: u64,
        bytes: u64,
        overflows: u64,
    },
    /// Empties the work stack that concurrent marking left.
    Tracing {
        bytes: u64,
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
