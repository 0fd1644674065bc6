//! Takes everything off a line that is not the runtime's own, and hands it to its stream.

use gcscope_model::Sink;

use super::piece::Piece;
use super::prefixes::Prefixes;
use super::streams::Streams;
use super::{envelope, escapes};
use crate::Formats;

/// Escapes are looked for in every line up to this many. A log that has any has them by then.
const SEARCHED_LINES: usize = 256;

pub(super) struct Cleaning {
    prefixes: Prefixes,
    is_escaped: bool,
    /// How many lines have come since the first record.
    lines: usize,
    pub(super) streams: Streams,
}

impl Cleaning {
    pub(super) fn new(formats: &'static Formats) -> Self {
        Self {
            prefixes: Prefixes::new(formats),
            is_escaped: false,
            lines: 0,
            streams: Streams::new(formats),
        }
    }

    /// Whether a bare line may now go straight to the unlabelled stream.
    pub(super) fn is_plain(&self) -> bool {
        self.lines >= SEARCHED_LINES && !self.is_escaped
    }

    pub(super) fn take(&mut self, piece: &Piece<'_>, sink: &mut dyn Sink) {
        let outer = &piece.content;
        let has_nothing_around = outer.label.is_empty()
            && !(outer.partial || outer.ends_line || piece.is_overlong)
            && envelope::is_bare(&outer.text)
            && !envelope::may_be_styled(&outer.text)
            && memchr::memchr2(b'&', b'\\', &outer.text).is_none();
        if has_nothing_around && self.prefixes.are_absent() {
            self.lines += 1;
            return self.streams.line(piece.line(), sink);
        }
        // One message of an export may hold several lines.
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &outer.text).chain([outer.text.len()]) {
            let text = &outer.text[std::mem::replace(&mut start, end + 1)..end];
            let mut content =
                envelope::unwrap(self.streams.formats, text.strip_suffix(b"\r").unwrap_or(text));
            content.put_inside(outer);
            self.is_escaped = self.is_escaped || escapes::are_in(&content.text);
            if self.is_escaped {
                content.text = escapes::undo(&content.text).into_owned().into();
            }
            self.prefixes.take(piece.with(content), &mut |piece| self.streams.piece(&piece, sink));
            self.lines += usize::from(self.prefixes.are_absent());
        }
    }

    /// Hands on the lines that have waited for later ones.
    pub(super) fn release(&mut self, sink: &mut dyn Sink) {
        self.prefixes.release(&mut |piece| self.streams.piece(&piece, sink));
    }
}
