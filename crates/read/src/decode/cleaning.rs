//! Takes everything off a line that is not the runtime's own, and hands it to its stream.

use gcscope_model::Sink;

use super::piece::Piece;
use super::prefixes::Prefixes;
use super::streams::Streams;
use super::{envelope, escapes};

/// Escapes are looked for in every line up to this many. A log that has any has them by then.
const SEARCHED_LINES: usize = 256;

#[derive(Default)]
pub(super) struct Cleaning {
    prefixes: Prefixes,
    is_escaped: bool,
    /// How many lines have come since the first record.
    lines: usize,
    pub(super) streams: Streams,
}

impl Cleaning {
    /// Whether a bare line may now go straight to the unlabelled stream.
    pub(super) fn is_plain(&self) -> bool {
        self.lines >= SEARCHED_LINES && !self.is_escaped
    }

    pub(super) fn take(&mut self, piece: &Piece<'_>, sink: &mut dyn Sink) {
        let outer = &piece.content;
        // One message of an export may hold several lines.
        for text in outer.text.split(|&byte| byte == b'\n') {
            let mut content = envelope::unwrap(text.strip_suffix(b"\r").unwrap_or(text));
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
