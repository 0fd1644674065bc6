//! The work on a piece of input that needs nothing from before it, and so suits any thread.

use super::envelope;
use crate::unified::{Entry, Scanner};

/// With what is made of it, this much fits a core's own cache.
pub(crate) const BLOCK_LENGTH: usize = 64 << 10;

/// What the next block probably holds. A wrong guess costs time and changes no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Outlook {
    #[default]
    Bytes,
    Lines,
    /// Lines of a unified log.
    Entries,
}

/// At most [`BLOCK_LENGTH`] bytes, cut anywhere.
pub(crate) struct Block<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) plain: Option<PlainText<'a>>,
}

/// Text that has no styling, and whose lines end in LF or CRLF.
pub(super) struct PlainText<'a> {
    /// Up to and with the first line feed.
    pub(super) head: &'a [u8],
    /// Without their endings.
    pub(super) lines: Vec<&'a [u8]>,
    /// None at all, or one for each of `lines`.
    pub(super) entries: Vec<Option<Entry<'a>>>,
    /// After the last line feed.
    pub(super) tail: &'a [u8],
}

impl<'a> Block<'a> {
    pub(crate) fn scan(bytes: &'a [u8], outlook: Outlook) -> Self {
        let mut plain = (outlook != Outlook::Bytes).then(|| PlainText::split(bytes)).flatten();
        if let (Some(text), Outlook::Entries) = (&mut plain, outlook) {
            let mut scanner = Scanner::default();
            let entry =
                |&line| if envelope::is_bare(line) { scanner.whole_entry(line) } else { None };
            text.entries = text.lines.iter().map(entry).collect();
        }
        Self { bytes, plain }
    }
}

impl<'a> PlainText<'a> {
    fn split(bytes: &'a [u8]) -> Option<Self> {
        let is_lone_return = |at: usize| bytes.get(at + 1).is_some_and(|&next| next != b'\n');
        if envelope::may_be_styled_or_hold_nul(bytes)
            || memchr::memchr_iter(b'\r', bytes).any(is_lone_return)
        {
            return None;
        }
        let mut ends = memchr::memchr_iter(b'\n', bytes);
        let mut start = ends.next()? + 1;
        let (head, mut lines) = (&bytes[..start], Vec::with_capacity(bytes.len() / 48));
        for end in ends {
            let line = &bytes[start..end];
            lines.push(line.strip_suffix(b"\r").unwrap_or(line));
            start = end + 1;
        }
        Some(Self { head, lines, entries: Vec::new(), tail: &bytes[start..] })
    }
}
