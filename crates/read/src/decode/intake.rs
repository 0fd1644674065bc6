//! The way of a line of text to its reader, and the short cut that the lines of a clean log take.

use gcscope_model::{Position, Sink};

use super::Outlook;
use super::arrangement::Arrangement;
use super::cleaning::Cleaning;
use super::envelope::{self, Unwrapped};
use super::export::{self, Layout};
use super::lines::LONGEST_LINE;
use super::piece::Piece;
use super::streams::Streams;
use crate::reader::{Line, WholeLines};

#[derive(Default)]
pub(super) struct Intake {
    layout: Layout,
    /// `None` if lines are to pass as they come.
    arrangement: Option<Arrangement>,
    cleaning: Cleaning,
    /// Styling has been seen, so any line may have some.
    pub(super) styled: bool,
}

impl Intake {
    pub(super) fn streams(&mut self) -> &mut Streams {
        &mut self.cleaning.streams
    }

    /// Holds back the lines of the file that now begins, until their order is known.
    pub(super) fn arrange(&mut self, arrangement: Arrangement) {
        self.arrangement = Some(arrangement);
    }

    #[inline]
    fn is_plain(&self) -> bool {
        self.arrangement.is_none() && self.cleaning.is_plain()
    }

    #[inline]
    pub(super) fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) {
        if self.is_plain()
            && envelope::is_bare(line.text)
            && !(self.styled && envelope::may_be_styled(line.text))
            && line.text.len() < LONGEST_LINE
        {
            return self.streams().line(line, sink);
        }
        let mut entries = Vec::new();
        let text = envelope::without_byte_order_mark(line.text);
        if export::entries_of_line(text, &mut self.layout, &mut |entry, _| entries.push(entry)) {
            entries.into_iter().for_each(|entry| self.entry(entry, line.position, sink));
        } else {
            self.take(Piece::of(line), sink);
        }
    }

    /// Takes the message of one record of an export.
    pub(super) fn entry(&mut self, entry: Unwrapped<'_>, position: Position, sink: &mut dyn Sink) {
        self.take(Piece::whole(entry, position), sink);
    }

    fn take(&mut self, piece: Piece<'_>, sink: &mut dyn Sink) {
        match &mut self.arrangement {
            Some(arrangement) => arrangement.take(piece, &mut self.cleaning, sink),
            None => self.cleaning.take(&piece, sink),
        }
        self.arrangement.take_if(|arrangement| arrangement.is_idle());
    }

    pub(super) fn lines(&mut self, lines: &WholeLines<'_>, sink: &mut dyn Sink) {
        let mut index = 0;
        while index < lines.texts.len() {
            if self.is_plain() {
                index = self.streams().scanned(lines, index, sink);
            }
            if lines.texts.get(index).is_some_and(|text| !text.is_empty()) {
                self.line(lines.line(index), sink);
            }
            index += 1;
        }
    }

    pub(super) fn outlook(&self) -> Outlook {
        if self.is_plain() { self.cleaning.streams.outlook() } else { Outlook::Lines }
    }

    /// Hands on every line that is held.
    pub(super) fn release(&mut self, sink: &mut dyn Sink) {
        if let Some(mut arrangement) = self.arrangement.take() {
            arrangement.finish(&mut self.cleaning, sink);
        }
        self.cleaning.release(sink);
    }
}
