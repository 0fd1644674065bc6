//! What a file format must be able to hold.

use std::io;

use gcscope_model::{Nanos, Unit};

/// A text that is defined once and used often. They count up from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub(super) u32);

/// A row of the timeline, or the group of one run's rows. They count up from 1, top to bottom.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Track(pub(super) u32);

#[derive(Clone, Copy, Debug)]
pub(super) enum Detail {
    Integer(i64),
    Text(Label),
    Address(u64),
}

/// A slice or an instant. Its time is never negative.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event<'a> {
    pub(super) track: Track,
    pub(super) time: Nanos,
    /// `None` for an instant.
    pub(super) duration: Option<Nanos>,
    pub(super) name: Label,
    pub(super) details: &'a [(Label, Detail)],
}

pub(super) trait Canvas {
    fn label(&mut self, label: Label, text: &str);

    /// Begins the group that holds the tracks that follow.
    fn group(&mut self, group: Track, name: &str) -> io::Result<()>;

    /// Adds a track of events or, given a unit, a counter.
    fn track(&mut self, track: Track, name: &str, unit: Option<Unit>) -> io::Result<()>;

    /// Slices on one track come in order of their starts, and overlap only by lying inside one
    /// that came before.
    fn event(&mut self, event: Event<'_>) -> io::Result<()>;

    /// Adds a value to the `counter` that was added last.
    fn count(&mut self, counter: Track, time: Nanos, value: i64) -> io::Result<()>;

    fn finish(&mut self) -> io::Result<()>;
}
