//! The requests that a program served, from an access log or a load test.

use crate::Nanos;

/// Which moment of a request its time is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    /// When it began.
    Start,
    /// When it ended.
    End,
}

/// One request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// Since the Unix epoch. Local time of an unstated zone is held as if UTC.
    pub time: Nanos,
    /// How long it took.
    pub duration: Nanos,
}

/// The requests in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requests {
    /// In order of their times.
    pub rows: Vec<Request>,
    /// `None` if the file does not say.
    pub stamp: Option<Stamp>,
    /// Times are cut down to a multiple of this.
    pub resolution: Nanos,
    /// Seconds east of UTC, or `None` for local time of an unstated zone.
    pub utc_offset: Option<i32>,
    /// The zone that the user gave for whichever file states none, in seconds east of UTC.
    pub given_zone: Option<i32>,
    /// What was assumed or left out in reading them.
    pub notes: Vec<String>,
}
