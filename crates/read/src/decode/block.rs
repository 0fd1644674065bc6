//! The work on a piece of input that needs nothing from before it, and so suits any thread.

use super::envelope;
use crate::mmtk;
use crate::reader::emptied;
use crate::scans::Scans;
use crate::vectors::for_each_unprintable;

/// With what is made of it, this much fits a core's own cache.
pub(crate) const BLOCK_LENGTH: usize = 64 << 10;

/// What the next block probably holds. A wrong guess costs time and changes no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Outlook {
    #[default]
    Bytes,
    Lines,
    UnifiedLines,
    LegacyLines,
    OpenJ9Lines,
    MmtkLines,
}

/// At most [`BLOCK_LENGTH`] bytes, cut anywhere.
#[derive(Default)]
pub(crate) struct Block<'a> {
    pub(super) bytes: &'a [u8],
    /// What comes before and after `lines`, if they were split off. That is done only where they
    /// have no styling, and no endings but LF and CRLF.
    pub(super) ends: Option<(&'a [u8], &'a [u8])>,
    /// Without their endings.
    pub(super) lines: Vec<&'a [u8]>,
    pub(super) scans: Scans<'a>,
}

impl<'a> Block<'a> {
    /// Fills an empty block.
    pub(crate) fn scan(mut self, bytes: &'a [u8], outlook: Outlook) -> Self {
        self.bytes = bytes;
        if outlook != Outlook::Bytes {
            self.ends = split(bytes, &mut self.lines);
        }
        let Self { lines, scans, ends: Some(_), .. } = &mut self else { return self };
        match outlook {
            Outlook::Bytes | Outlook::Lines => {}
            Outlook::UnifiedLines => scans.unified.fill(lines, envelope::begins_with_decorator),
            Outlook::LegacyLines => scans.legacy.fill(lines, envelope::is_bare),
            Outlook::OpenJ9Lines => scans.openj9.fill(lines, envelope::is_bare),
            Outlook::MmtkLines => scans.mmtk.extend(
                lines.iter().map(|line| mmtk::Row::known(line).filter(|_| envelope::is_bare(line))),
            ),
        }
        self
    }

    /// Keeps the memory, which the allocator would give back to the system between blocks.
    pub(crate) fn emptied<'b>(self) -> Block<'b> {
        Block { lines: emptied(self.lines), scans: self.scans.emptied(), ..Block::default() }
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
