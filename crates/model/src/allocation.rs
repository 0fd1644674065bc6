//! Samples of where the program allocates.

use crate::{Name, Nanos};

named_enum! {
    /// What an [`Allocation`] is a sample of.
    AllocationKind {
        /// All that the program allocated.
        Any = "any",
        /// The objects so large that the collector allocates them apart.
        Humongous = "humongous",
        /// The objects that were still alive when the recording ended.
        Retained = "retained",
    }
}

/// One sampled object, and the code that allocated it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocation {
    /// What it is a sample of.
    pub kind: AllocationKind,
    /// When it was allocated.
    pub time: Nanos,
    /// The object's class.
    pub class: Name,
    /// The innermost method outside the runtime's own library, if the stack was recorded.
    pub frame: Option<Name>,
    /// The line in that method.
    pub line: Option<u32>,
    /// How much it stands for, against others of its kind. Bytes, unless it is `Retained`.
    pub weight: u64,
}

impl Allocation {
    /// A sample without a stack.
    pub fn new(kind: AllocationKind, time: Nanos, class: Name, weight: u64) -> Self {
        Self { kind, time, class, frame: None, line: None, weight }
    }
}
