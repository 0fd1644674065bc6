//! Instants, intervals and the clocks they are read from.

use crate::table::fields;

/// A duration, or an instant on a run's [`Clock`], in nanoseconds.
pub type Nanos = i64;

/// One microsecond, in nanoseconds.
pub const MICROSECOND: Nanos = 1_000;
/// One millisecond, in nanoseconds.
pub const MILLISECOND: Nanos = 1_000_000;
/// One second, in nanoseconds.
pub const SECOND: Nanos = 1_000_000_000;

/// The furthest an instant lies from zero (126 years), so that any difference fits a [`Nanos`].
pub const MAX_TIME: Nanos = 4_000_000_000 * SECOND;

named_enum! {
    /// What a run's instants count from.
    Clock {
        /// The start of the process.
        Uptime = "uptime",
        /// An unknown origin, such as the machine's boot.
        Monotonic = "monotonic",
        /// The Unix epoch.
        Wall = "wall",
    }
}

/// The time from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Interval {
    /// The first instant in it.
    pub start: Nanos,
    /// The first instant after it.
    pub end: Nanos,
}

fields!(Interval { start, end });

impl Interval {
    /// Keeps both ends within [`MAX_TIME`], and the end from lying before the start.
    #[inline]
    pub fn new(start: Nanos, end: Nanos) -> Self {
        let start = start.clamp(-MAX_TIME, MAX_TIME);
        Self { start, end: end.clamp(start, MAX_TIME) }
    }

    /// The time from `start` to `end`.
    #[inline]
    pub fn length(self) -> Nanos {
        self.end - self.start
    }

    /// The time in both, if there is any.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (start, end) = (self.start.max(other.start), self.end.min(other.end));
        (start < end).then_some(Self { start, end })
    }

    /// The shortest interval that holds both.
    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

/// How long something took and, if the input has timestamps, when it began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// `None` if the input has no timestamps.
    pub start: Option<Nanos>,
    /// As the runtime reports it.
    pub duration: Nanos,
}

fields!(Extent { start, duration });

impl Extent {
    /// For a record that is stamped when it begins.
    #[inline]
    pub fn starting_at(start: Option<Nanos>, duration: Nanos) -> Self {
        Self { start, duration }
    }

    /// For a record that is stamped when it ends.
    #[inline]
    pub fn ending_at(end: Option<Nanos>, duration: Nanos) -> Self {
        Self { start: end.map(|end| end.saturating_sub(duration)), duration }
    }

    /// From its start to its end, if it has a start.
    #[inline]
    pub fn interval(self) -> Option<Interval> {
        self.start.map(|start| Interval::new(start, start.saturating_add(self.duration)))
    }

    /// When it ended, if it has a start.
    #[inline]
    pub fn end(self) -> Option<Nanos> {
        self.interval().map(|interval| interval.end)
    }
}

/// Ties a run's clock to the calendar from `time` on. A run gains one whenever the two drift apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Anchor {
    /// An instant on the run's clock.
    pub time: Nanos,
    /// The same instant since the Unix epoch. Local time of an unstated zone is held as if UTC.
    pub unix: Nanos,
    /// Seconds east of UTC, or `None` for local time of an unstated zone.
    pub utc_offset: Option<i32>,
}

impl Anchor {
    /// Ties `time` to `unix`.
    pub fn new(time: Nanos, unix: Nanos, utc_offset: Option<i32>) -> Self {
        Self { time, unix, utc_offset }
    }

    /// Converts an instant on the run's clock to one since the Unix epoch.
    pub fn unix_at(self, time: Nanos) -> Nanos {
        self.unix.saturating_add(time.saturating_sub(self.time))
    }

    /// Converts an instant since the Unix epoch to one on the run's clock.
    pub fn time_at(self, unix: Nanos) -> Nanos {
        self.time.saturating_add(unix.saturating_sub(self.unix))
    }
}
