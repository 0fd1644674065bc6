//! The date, uptime and GC id that may precede a record.

use gcscope_model::{GcId, Nanos, SECOND};

use gcscope_input::text::cursor::Cursor;

/// Each byte of a date lies between these. The point may be a comma, and the sign either.
const DATE_BOUNDS: [&[u8; DATE_LENGTH]; 2] =
    [b"0000-00-00T00:00:00,000+0000", b"9999-99-99T99:99:99.999-9999"];
const DATE_LENGTH: usize = 28;
pub(super) const YEAR_LENGTH: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stamp<'a> {
    pub(super) date: Option<&'a [u8]>,
    pub(super) uptime: Option<Nanos>,
    pub(super) id: Option<GcId>,
    /// Two threads stamped at once, so the next record will lack a stamp of its own.
    pub(super) doubled: bool,
}

impl<'a> Stamp<'a> {
    pub(super) fn has_time(&self) -> bool {
        self.date.is_some() || self.uptime.is_some()
    }

    /// Reads all the stamps that begin `text`, and returns what follows them.
    pub(super) fn parse(mut text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let mut stamp = Self::default();
        loop {
            if let Some((date, rest)) = date(text) {
                stamp.doubled |= stamp.date.replace(date).is_some();
                text = rest;
            } else if let Some((uptime, rest)) = uptime(text) {
                stamp.doubled |= stamp.uptime.replace(uptime).is_some();
                text = rest;
            } else if let Some((id, rest)) = id(text) {
                (stamp.id, text) = (Some(id), rest);
            } else {
                return (stamp.has_time() || stamp.id.is_some()).then_some((stamp, text));
            }
            while let [b':', b' ', rest @ ..] | [b':', rest @ ..] = text {
                text = rest;
            }
        }
    }
}

#[inline(always)]
fn date(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (date, rest) = text.split_first_chunk::<DATE_LENGTH>()?;
    let [_, _, _, _, b'-', .., b'.' | b',', _, _, _, b'+' | b'-', _, _, _, _] = date else {
        return None;
    };
    // Without a branch for each byte, the compiler tests sixteen at once.
    let fit = |from: usize| {
        let [least, most] = DATE_BOUNDS;
        let fits = |at: usize| date[at].wrapping_sub(least[at]) <= most[at] - least[at];
        (from..from + 16).fold(true, |all, at| all & fits(at))
    };
    (fit(0) && fit(DATE_LENGTH - 16)).then_some((date, rest))
}

/// Up to JDK 7 the colon is written apart, so another thread's stamp can come before it.
#[inline]
fn uptime(text: &[u8]) -> Option<(Nanos, &[u8])> {
    let mut cursor = Cursor(text);
    let uptime = cursor.decimal(SECOND)?;
    if let ([.., b'.' | b',', _, _, _], [b':', ..]) = text.split_at(text.len() - cursor.0.len()) {
        return Some((uptime, cursor.0));
    }
    let (number, rest) = with_milliseconds(text)?;
    if date(rest).is_some() || with_milliseconds(rest).is_some() {
        return Some((Cursor(number).decimal(SECOND)?, rest));
    }
    cursor.0.starts_with(b":").then_some((uptime, cursor.0))
}

/// Splits `text` after a number with three decimals.
fn with_milliseconds(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut cursor = Cursor(text);
    cursor.integer()?;
    let [b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', rest @ ..] = cursor.0 else {
        return None;
    };
    Some(text.split_at(text.len() - rest.len()))
}

#[inline]
fn id(text: &[u8]) -> Option<(GcId, &[u8])> {
    let mut cursor = Cursor(text.strip_prefix(b"#")?);
    let id = GcId(cursor.narrow()?);
    cursor.0.starts_with(b":").then_some((id, cursor.0))
}
