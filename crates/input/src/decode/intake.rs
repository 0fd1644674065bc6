//! The way of a line of text to its reader, and the short cut that the lines of a clean log take.

use gcscope_model::{Position, Sink};

use super::ScanHint;
use super::arrangement::Arrangement;
use super::cleaning::Cleaning;
use super::envelope::{self, Unwrapped};
use super::export::{self, Layout};
use super::lines::LONGEST_LINE;
use super::piece::Piece;
use super::streams::Streams;
use crate::Formats;
use crate::reader::{Line, WholeLines};
use crate::scan::AnyScan;

/// How many lines of a file are searched for a bare record.
const SEARCHED_LINES: usize = 1024;

pub(super) struct Intake {
    layout: Layout,
    logfmt: Layout,
    /// A record has come with nothing around it, so any logfmt in this file is the program's own.
    has_bare_record: bool,
    searched: usize,
    /// `None` if lines are to pass as they come.
    arrangement: Option<Arrangement>,
    cleaning: Cleaning,
    /// Styling has been seen, so any line may have some.
    pub(super) styled: bool,
}

impl Intake {
    pub(super) fn new(formats: &'static Formats) -> Self {
        Self {
            layout: Layout::new(formats),
            logfmt: Layout::new(formats),
            has_bare_record: false,
            searched: 0,
            arrangement: None,
            cleaning: Cleaning::new(formats),
            styled: false,
        }
    }

    pub(super) fn streams(&mut self) -> &mut Streams {
        &mut self.cleaning.streams
    }

    /// Holds back the lines of the file that now begins, until their order is known.
    pub(super) fn arrange(&mut self, arrangement: Arrangement) {
        (self.arrangement, self.has_bare_record, self.searched) = (Some(arrangement), false, 0);
    }

    #[inline]
    fn is_plain(&self) -> bool {
        self.arrangement.is_none()
            && self.cleaning.is_plain()
            && (self.has_bare_record || !self.logfmt.holds_log())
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
        } else if let Some(entry) = self.in_logfmt(text) {
            self.take(Piece::whole(entry, line.position), sink);
        } else {
            self.take(Piece::of(line), sink);
        }
    }

    /// Takes the message of one record of an export.
    pub(super) fn entry(&mut self, entry: Unwrapped<'_>, position: Position, sink: &mut dyn Sink) {
        let inner = self.in_logfmt(&entry.text).map(|mut inner| {
            inner.put_inside(&entry);
            Unwrapped { received: entry.received.or(inner.received), ..inner }
        });
        self.take(Piece::whole(inner.unwrap_or(entry), position), sink);
    }

    fn in_logfmt(&mut self, text: &[u8]) -> Option<Unwrapped<'static>> {
        if !(self.has_bare_record || self.logfmt.holds_log()) && self.searched < SEARCHED_LINES {
            (self.has_bare_record, self.searched) =
                (self.streams().formats.opens(text), self.searched + 1);
        }
        if self.has_bare_record { None } else { export::logfmt_entry(text, &mut self.logfmt) }
    }

    fn take(&mut self, piece: Piece<'_>, sink: &mut dyn Sink) {
        match &mut self.arrangement {
            Some(arrangement) => arrangement.take(piece, &mut self.cleaning, sink),
            None => self.cleaning.take(&piece, sink),
        }
        self.arrangement.take_if(|arrangement| arrangement.is_idle());
    }

    pub(super) fn lines(
        &mut self,
        lines: &WholeLines<'_>,
        scan: Option<&dyn AnyScan>,
        sink: &mut dyn Sink,
    ) {
        let mut index = 0;
        while index < lines.texts.len() {
            if let Some(scan) = scan.filter(|_| self.is_plain()) {
                index = self.streams().scanned(scan, lines, index, sink);
            }
            if lines.texts.get(index).is_some_and(|text| !text.is_empty()) {
                self.line(lines.line(index), sink);
            }
            index += 1;
        }
    }

    pub(super) fn scan_hint(&self) -> ScanHint {
        if self.is_plain() { self.cleaning.streams.scan_hint() } else { ScanHint::Lines(None) }
    }

    /// Hands on every line that is held.
    pub(super) fn release(&mut self, sink: &mut dyn Sink) {
        if let Some(mut arrangement) = self.arrangement.take() {
            arrangement.finish(&mut self.cleaning, sink);
        }
        self.cleaning.release(sink);
    }
}
