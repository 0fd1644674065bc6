//! The pieces that records are made of. HotSpot writes each in one call, so other threads cut in
//! between them and not within them.

use gcscope_model::{CpuTime, Nanos, Space};

use super::sizes::Sizes;
use crate::hotspot::safepoint::Stopped;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// Opens a pause, with its cause.
    Pause(Opener, Option<&'a [u8]>),
    /// Opens a generation's part of a pause.
    Generation(&'static Generation),
    /// Opens a step that a duration will close.
    Step(&'a [u8]),
    /// A step that opens and closes with nothing in between.
    WholeStep(&'a [u8], Nanos),
    /// `, 0.0123456 secs]`
    Seconds(Nanos),
    /// A `]` with no duration.
    Close,
    Sizes(Sizes),
    /// One reading, as CMS gives for its marking pauses.
    Occupancy(Sizes),
    Note(Note),
    Times(CpuTime),
    /// A row of the table that follows one of G1's pauses.
    G1Phase {
        name: &'a [u8],
        duration: Nanos,
        depth: u8,
    },
    /// The last row of that table, which is known to parse. Its figures would make every token
    /// three times as large.
    G1Heap(&'a [u8]),
    Concurrent(Concurrent<'a>),
    /// Opens one of Shenandoah's pauses or concurrent phases.
    Shenandoah(&'a [u8]),
    /// Shenandoah's `, start]`
    Announced,
    /// Shenandoah's `, 1.234 ms]`
    Milliseconds(Nanos),
    Stopped(Stopped),
    ApplicationTime,
    /// The rest of a line that gives a tenuring threshold or an age.
    Tenuring(&'a [u8]),
    /// A record whose figures cannot be read.
    Unreadable,
    /// Stamps whose record comes later, because another thread wrote first.
    LooseStamp,
    /// Something in brackets that the model has no place for.
    Ignored,
}

impl Token<'_> {
    /// Whether it begins a record, and so has stamps that the run's clock can go by.
    pub(super) fn begins_record(&self) -> bool {
        matches!(
            self,
            Self::Pause(..)
                | Self::Concurrent(_)
                | Self::Shenandoah(_)
                | Self::Stopped(_)
                | Self::ApplicationTime
        )
    }
}

/// The words that open a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opener {
    Gc,
    FullGc,
    G1Pause,
    G1Remark,
    G1Cleanup,
}

/// Words inside a pause that say what kind it is or what went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Note {
    Mixed,
    InitialMark,
    Remark,
    /// `--`: what failed depends on the collector.
    CopyingFailed,
    PromotionFailed,
    ToSpaceExhausted,
    ConcurrentModeFailure,
    ConcurrentModeInterrupted,
}

/// The collector that a name gives away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    /// The old generation of Serial, which ParNew can also run with.
    Tenured,
    DefNew,
    ParNew,
    Parallel,
    Cms,
    G1,
    Shenandoah,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Generation {
    pub(super) name: &'static str,
    pub(super) space: Space,
    pub(super) family: Option<Family>,
    /// A duration closes it, not a bare bracket.
    pub(super) timed: bool,
    pub(super) note: Option<Note>,
}

/// A record of the concurrent thread of CMS or G1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Concurrent<'a> {
    pub(super) family: Family,
    /// Such as `concurrent-mark`.
    pub(super) phase: &'a [u8],
    pub(super) event: Event,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Start,
    End(Nanos),
    Abort,
    Overflow,
}
