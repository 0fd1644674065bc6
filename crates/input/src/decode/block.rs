//! The work on a piece of input that needs nothing from before it, and so suits any thread.

use super::envelope;
use crate::scan::{AnyScan, Scanner};
use crate::text::vectors::for_each_unprintable;

/// With what is made of it, this much fits a core's own cache.
pub(crate) const BLOCK_LENGTH: usize = 64 << 10;
const USUAL_LINE_LENGTH: usize = 48;

/// What the next block probably holds. A wrong guess costs time and changes no result.
#[derive(Clone, Copy, Default)]
pub(crate) enum ScanHint {
    #[default]
    Bytes,
    Lines(Option<Scanner>),
}

/// At most [`BLOCK_LENGTH`] bytes, cut anywhere.
pub(crate) struct Block<'a> {
    pub(super) bytes: &'a [u8],
    /// What comes before and after `lines`, if they were split off. That is done only where they
    /// have no styling, and no endings but LF and CRLF.
    pub(super) ends: Option<(&'a [u8], &'a [u8])>,
    /// Without their endings.
    pub(super) lines: Vec<&'a [u8]>,
    pub(super) scan: Option<Box<dyn AnyScan + 'a>>,
}

impl<'a> Block<'a> {
    pub(crate) fn scan(bytes: &'a [u8], hint: ScanHint) -> Self {
        let mut block = Self { bytes, ends: None, lines: Vec::new(), scan: None };
        if let ScanHint::Lines(scanner) = hint {
            block.lines.reserve(bytes.len() / USUAL_LINE_LENGTH);
            block.ends = split(bytes, &mut block.lines);
            block.scan = block.ends.and(scanner).map(|scanner| scanner(&block.lines));
        }
        block
    }
}

/// Adds the whole lines of plain text to `lines`, and returns what is left at either end.
fn split<'a>(bytes: &'a [u8], lines: &mut Vec<&'a [u8]>) -> Option<(&'a [u8], &'a [u8])> {
    let (head, body) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
    let (mut start, mut returns) = (0, 0);
    for_each_unprintable(body, |at| {
        if body[at] == b'\n' {
            lines.push(&body[start..at - returns]);
            (start, returns) = (at + 1, 0);
        } else {
            returns = usize::from(is_return(&body[at..])?);
        }
        Some(())
    })?;
    Some((head, &body[start..]))
}

/// Whether `text` begins with the CR of a CRLF. `None` if its first byte has no place in plain text.
#[cold]
fn is_return(text: &[u8]) -> Option<bool> {
    match *text {
        [b'\r'] | [b'\r', b'\n', ..] => Some(true),
        [b'\r' | 0, ..] => None,
        [byte, ..] if envelope::may_begin_styling(byte) => None,
        _ => Some(false),
    }
}
