//! The CPU time of the collector and of the program.

use crate::table::fields;
use crate::{Interval, Nanos};

/// CPU time in one stretch of a run, summed over threads. What the input does not tell is `None`.
///
/// Stretches do not overlap, and time that none covers was not measured. So a reader that knows
/// the collector to be idle between two collections begins each stretch where the last one ended.
/// A reader that knows only the CPU time of pauses sets [`Pause::cpu`](crate::Pause::cpu) instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CpuUse {
    /// The time that was measured.
    pub interval: Interval,
    /// All of the collector's, in and out of pauses. It includes the next three.
    pub gc: Option<Nanos>,
    /// The part of `gc` in pauses.
    pub in_pauses: Option<Nanos>,
    /// The part of `gc` that the program's threads were made to do as they allocated.
    pub assists: Option<Nanos>,
    /// The part of `gc` on processors that had nothing else to run.
    pub idle: Option<Nanos>,
    /// All of the process's, with the collector's. The program's is this less `gc`.
    pub process: Option<Nanos>,
}

fields!(CpuUse { interval, gc, in_pauses, assists, idle, process });

impl CpuUse {
    /// A stretch of which nothing is known yet.
    pub fn new(interval: Interval) -> Self {
        Self { interval, gc: None, in_pauses: None, assists: None, idle: None, process: None }
    }
}
