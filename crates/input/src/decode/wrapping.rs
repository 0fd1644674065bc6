//! Joins the lines that a terminal, a mail program or `fold` has wrapped.

use super::envelope;
use super::piece::Piece;
use crate::Formats;
use crate::text::cursor::contains;

const WIDTHS: std::ops::RangeInclusive<usize> = 30..=320;
/// No record's line is longer, so joining stops here.
const LONGEST_JOINED: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Wrapping {
    formats: &'static Formats,
    width: usize,
    /// Lines were broken at spaces, not in the middle of words.
    by_word: bool,
}

impl Wrapping {
    /// The ways in which `sample` may have been wrapped.
    pub(super) fn candidates(formats: &'static Formats, sample: &[Piece<'_>]) -> Vec<Self> {
        let texts = || sample.iter().map(|piece| &*piece.content.text);
        let is_exported = |piece: &Piece<'_>| piece.content.ends_line || piece.content.partial;
        let width = texts().map(<[u8]>::len).max().filter(|width| WIDTHS.contains(width));
        let width = width.filter(|_| !sample.iter().all(is_exported));
        let ways = width
            .into_iter()
            .flat_map(|width| [false, true].map(|by_word| Self { formats, width, by_word }));
        let breaks =
            |way: &Self| texts().zip(texts().skip(1)).any(|(line, next)| way.is_break(line, next));
        ways.filter(breaks).collect()
    }

    /// Whether `next` is the rest of `line`.
    fn is_break(self, line: &[u8], next: &[u8]) -> bool {
        // A terminal drops a space at the end of a line.
        let word = next.iter().take_while(|&&byte| byte != b' ').count();
        let room = if self.by_word { word + 1 } else { 1 };
        if line.len() + room < self.width {
            return false;
        }
        let is_complete = matches!(line, [.., b'0'..=b'9', b'm', b's'])
            || line.ends_with(b"seconds")
            || line.ends_with(b">") && !line.ends_with(b"->")
            || line.trim_ascii_end().ends_with(b"secs]");
        let is_in_figure = !self.by_word
            && matches!((line.last(), next.first()), (Some(b'0'..=b'9'), Some(b'0'..=b'9')));
        let inner = envelope::unwrap(self.formats, next).text;
        let begins_line = inner.len() < next.len()
            || matches!(next, [b'[', b'0'..=b'9', b'0'..=b'9' | b'.' | b',', ..])
            || self.formats.opens(&inner);
        let carries_on = next.starts_with(b",")
            || next.starts_with(b" (")
            || !begins_line && contains(&next[..word], b"K(");
        if is_complete { carries_on } else { is_in_figure || !begins_line }
    }
}

#[derive(Default)]
pub(super) struct Joiner {
    wrapping: Option<Wrapping>,
    /// The line so far, and where its last part begins.
    open: Option<(Piece<'static>, usize)>,
}

impl Joiner {
    pub(super) fn new(wrapping: Option<Wrapping>) -> Self {
        Self { wrapping, open: None }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.wrapping.is_none()
    }

    pub(super) fn take(&mut self, piece: &Piece<'_>, each: &mut dyn FnMut(&Piece<'_>)) {
        let Some(wrapping) = &mut self.wrapping else { return each(piece) };
        let next = &*piece.content.text;
        // The sample may have had no line that filled the width.
        if WIDTHS.contains(&next.len()) {
            wrapping.width = wrapping.width.max(next.len());
        }
        match &mut self.open {
            Some((open, last))
                if *last < LONGEST_JOINED
                    && wrapping.is_break(&open.content.text[*last..], next) =>
            {
                let text = open.content.text.to_mut();
                let lost_space = wrapping.by_word || text.len() - *last < wrapping.width;
                text.extend((lost_space && !text.ends_with(b" ")).then_some(b' '));
                (*last, open.terminated) = (text.len(), piece.terminated);
                text.extend_from_slice(next);
            }
            _ => {
                self.release(each);
                self.open = Some((piece.clone().into_owned(), 0));
            }
        }
    }

    pub(super) fn release(&mut self, each: &mut dyn FnMut(&Piece<'_>)) {
        self.open.take().into_iter().for_each(|(piece, _)| each(&piece));
    }
}
