//! What a runtime tells `size` and `tune` about its heap's limit, so that they need not know which
//! it is. Sizes are in bytes.

use std::fmt::Debug;

use crate::{Change, RunInfo};

/// In bytes.
pub const MEBIBYTE: u64 = 1 << 20;
/// In bytes.
pub const GIBIBYTE: u64 = 1 << 30;

/// The next size that a person would choose: a power of two, or one, two or three quarters more.
pub fn round_up(size: u64) -> u64 {
    size.max(1).checked_next_multiple_of(step(size)).unwrap_or(size)
}

/// The last such size that is no larger.
pub fn round_down(size: u64) -> u64 {
    (size - size % step(size)).max(MEBIBYTE)
}

fn step(size: u64) -> u64 {
    (1 << size.max(1).ilog2().saturating_sub(2)).max(MEBIBYTE)
}

/// Knows how much room a runtime needs, and the options that give it that.
pub trait Sizer: Debug + Sync {
    /// The room that the collector of `run` needs.
    fn needs(&self, run: &RunInfo) -> Needs;

    /// The options that limit the heap of `run` to `size`, a whole number of mebibytes.
    fn limit(&self, size: u64, run: &RunInfo) -> Change;
}

/// The room that a collector needs in its heap, and a process beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needs {
    /// A limit is safe from this many times the most data that is alive at once ...
    pub headroom: f64,
    /// ... and this much more.
    pub slack: u64,
    /// Beyond this, more heap is no plain gain.
    pub max_useful: Option<u64>,
    /// `None` where no model of it has been checked against real runs.
    pub pace: Option<Pace>,
    /// The memory to assume outside the limit ...
    pub outside: u64,
    /// ... and this share of the limit more.
    pub outside_share: f64,
    /// What that is for, such as `threads and compiled code`.
    pub outside_for: &'static str,
}

/// What decides how often a collector runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// New objects fill a third of the heap.
    ThirdOfHeap,
    /// They fill most of what is free.
    FreeRoom,
    /// The heap grows to a goal, which its limit caps.
    Goal,
}

impl Change {
    /// A change that is nothing but its `options`, which spaces separate.
    pub fn setting(options: impl AsRef<str>) -> Self {
        Self::default().adding(options)
    }
}
