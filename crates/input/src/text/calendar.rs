//! ISO 8601 timestamps as runtimes write them.

use gcscope_model::{Anchor, MAX_TIME, Nanos, SECOND};
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use crate::text::cursor::Cursor;

/// A calendar time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WallTime {
    /// Since the Unix epoch. Local time of an unstated zone is held as if UTC.
    pub unix: Nanos,
    /// In seconds.
    pub utc_offset: Option<i32>,
}

impl WallTime {
    /// Reads all of `text`, such as `2026-12-25T12:01:27.355+0530`; the offset is optional.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let offset = pieces.to_numeric_offset();
        let local = DateTime::from_parts(pieces.date(), pieces.time()?);
        let instant = offset.unwrap_or(Offset::UTC).to_timestamp(local).ok()?;
        let unix = Nanos::try_from(instant.as_nanosecond()).ok()?;
        (0..MAX_TIME)
            .contains(&unix)
            .then(|| Self { unix, utc_offset: offset.map(Offset::seconds) })
    }

    /// Ties this calendar time to `time` on a run's clock.
    pub fn anchor(self, time: Nanos) -> Anchor {
        Anchor::new(time, self.unix, self.utc_offset)
    }
}

/// Parses a stream of timestamps, going to the calendar only when the minute or zone changes.
#[derive(Debug, Default)]
pub struct Calendar {
    minute_text: [u8; MINUTE_LENGTH],
    zone_text: Vec<u8>,
    minute: Option<WallTime>,
}

/// The length of `2026-12-25T12:01:`.
const MINUTE_LENGTH: usize = 17;

impl Calendar {
    /// As [`WallTime::parse`].
    pub fn parse(&mut self, text: &[u8]) -> Option<WallTime> {
        let (minute_text, rest) = text.split_first_chunk()?;
        let mut zone = Cursor(rest);
        let seconds = zone.decimal(SECOND)?;
        if seconds >= 60 * SECOND {
            return WallTime::parse(text);
        }
        if self.minute.is_none()
            || self.minute_text != *minute_text
            || !self.zone_text.iter().eq(zone.0)
        {
            let wall = WallTime::parse(text)?;
            self.minute = Some(WallTime { unix: wall.unix - seconds, ..wall });
            self.minute_text = *minute_text;
            zone.0.clone_into(&mut self.zone_text);
        }
        self.minute.map(|minute| WallTime { unix: minute.unix + seconds, ..minute })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_may_be_half_hours_or_missing() {
        let india = WallTime::parse(b"1970-01-01T05:30:01.250+0530");
        assert_eq!(india, Some(WallTime { unix: 1_250_000_000, utc_offset: Some(19_800) }));
        let local = WallTime::parse(b"1970-01-01T00:00:02,5");
        assert_eq!(local, Some(WallTime { unix: 2_500_000_000, utc_offset: None }));
    }

    #[test]
    fn the_cached_minute_never_changes_an_answer() {
        let mut calendar = Calendar::default();
        for text in [
            "2026-10-25T02:59:58.100+0200",
            "2026-10-25T02:59:59.900+0200",
            "2026-10-25T02:59:00.000+0100",
            "2026-10-25T02:59:75.000+0100",
            "2026-13-25T02:59:01.000+0100",
        ] {
            assert_eq!(calendar.parse(text.as_bytes()), WallTime::parse(text.as_bytes()), "{text}");
        }
    }
}
