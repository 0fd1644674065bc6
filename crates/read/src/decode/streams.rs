//! Keeps the lines of each process apart, and finds the reader for each.

use std::collections::{HashSet, VecDeque};
use std::hash::BuildHasher;

use gcscope_model::{DamageKind, Position, Sink};

use super::Outlook;
use super::envelope::{self, Unwrapped};
use super::lines::LONGEST_LINE;
use crate::formats::LINE_FORMATS;
use crate::reader::{KeptLine, Line, LineReader, WholeLines};
use crate::scans::Stop;

/// How many labels are followed at once. Past this the one seen longest ago is closed.
const MOST_STREAMS: usize = 1024;
/// Past this many closed labels, any new one is taken to be among them.
const MOST_CLOSED: usize = 1 << 16;
/// How many lines before the first that shows a format are given to its reader too.
const LEAD_IN: usize = 64;
/// Container runtimes cut at 16 KiB, so this many pieces make the longest line.
const MOST_PIECES: usize = 64;

/// The lines behind one label.
#[derive(Default)]
struct Stream {
    label: Vec<u8>,
    /// With its index in `LINE_FORMATS`.
    reader: Option<(usize, Box<dyn LineReader>)>,
    lead_in: VecDeque<KeptLine>,
    /// Unfinished lines from standard output and standard error.
    partial: [Vec<KeptLine>; 2],
    /// A line has been seen to end. Some shippers drop the ending that says so from every line.
    ends_lines: bool,
    /// The reader took the last line, which was therefore not the program's own.
    took_last: bool,
    /// It was closed to make room, and its next reader must say that its run is split.
    was_closed: bool,
}

#[derive(Default)]
pub(crate) struct Streams {
    unlabelled: Stream,
    /// The one seen most recently is last.
    labelled: Vec<Stream>,
    /// Styling has been seen, so any line may have some.
    pub(crate) styled: bool,
    /// The last line that was too long, whose pieces share a position.
    overlong: Option<Position>,
    /// Hashes of the labels that were closed to make room.
    closed: HashSet<u64>,
}

impl Streams {
    #[inline]
    pub(crate) fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) {
        self.deal(line, sink);
        if line.text.len() == LONGEST_LINE && self.overlong != Some(line.position) {
            let stream = self.stream(&envelope::unwrap(line.text).label, sink);
            if stream.took_last {
                stream.damage(DamageKind::LineTooLong, line.position, sink);
                self.overlong = Some(line.position);
            }
        }
    }

    #[inline]
    fn deal(&mut self, line: Line<'_>, sink: &mut dyn Sink) {
        if envelope::is_bare(line.text) && !(self.styled && envelope::may_be_styled(line.text)) {
            return self.unlabelled.line(line, sink);
        }
        let unwrapped = envelope::unwrap(line.text);
        self.stream(&unwrapped.label, sink).join(&unwrapped, line, sink);
    }

    pub(super) fn lines(&mut self, lines: &WholeLines<'_>, sink: &mut dyn Sink) {
        let mut index = 0;
        while index < lines.texts.len() {
            let reader = self.unlabelled.reader.as_mut();
            match reader.map_or(Stop::Before(index), |(_, it)| it.scanned(lines, index, sink)) {
                Stop::Before(next) => {
                    if lines.texts.get(next).is_some_and(|text| !text.is_empty()) {
                        self.line(lines.line(next), sink);
                    }
                    index = next + 1;
                }
                Stop::Foreign(last) => {
                    self.unlabelled.offer_to_other_formats(lines.line(last), sink);
                    index = last + 1;
                }
            }
        }
    }

    pub(super) fn outlook(&self) -> Outlook {
        self.unlabelled.reader.as_ref().map_or(Outlook::Lines, |(_, reader)| reader.outlook())
    }

    pub(crate) fn publish(&mut self, sink: &mut dyn Sink) {
        for reader in self.readers() {
            reader.publish(sink);
        }
    }

    pub(crate) fn settle(&mut self, sink: &mut dyn Sink) {
        for reader in self.readers() {
            reader.settle(sink);
            reader.publish(sink);
        }
    }

    pub(crate) fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        for reader in self.readers() {
            reader.damage(kind, position, sink);
        }
    }

    pub(crate) fn finish(&mut self, sink: &mut dyn Sink) {
        self.unlabelled.finish(sink);
        for stream in &mut self.labelled {
            stream.finish(sink);
        }
    }

    fn readers(&mut self) -> impl Iterator<Item = &mut Box<dyn LineReader>> {
        let streams = std::iter::once(&mut self.unlabelled).chain(&mut self.labelled);
        streams.filter_map(|stream| stream.reader.as_mut().map(|(_, reader)| reader))
    }

    fn stream(&mut self, label: &[u8], sink: &mut dyn Sink) -> &mut Stream {
        if label.is_empty() {
            return &mut self.unlabelled;
        }
        match self.labelled.iter().rposition(|stream| stream.label == label) {
            Some(index) => self.labelled[index..].rotate_left(1),
            None => {
                if self.labelled.len() == MOST_STREAMS {
                    self.close_one(sink);
                }
                let was_closed = self.closed.len() == MOST_CLOSED
                    || self.closed.remove(&self.closed.hasher().hash_one(label));
                self.labelled.push(Stream {
                    label: label.to_vec(),
                    was_closed,
                    ..Stream::default()
                });
            }
        }
        let last = self.labelled.len() - 1;
        &mut self.labelled[last]
    }

    fn close_one(&mut self, sink: &mut dyn Sink) {
        let idle = self.labelled.iter().position(|stream| stream.reader.is_none());
        let mut stream = self.labelled.remove(idle.unwrap_or(0));
        if (stream.reader.is_some() || stream.was_closed) && self.closed.len() < MOST_CLOSED {
            self.closed.insert(self.closed.hasher().hash_one(stream.label.as_slice()));
        }
        stream.finish(sink);
    }
}

impl Stream {
    /// Reads the line that `piece` is, or completes.
    fn join(&mut self, piece: &Unwrapped<'_>, wrapped: Line<'_>, sink: &mut dyn Sink) {
        let line = Line { text: &piece.text, ..wrapped };
        let pieces = &mut self.partial[usize::from(piece.from_stderr)];
        self.ends_lines |= !piece.partial && piece.text.len() < wrapped.text.len();
        if pieces.is_empty() && !piece.partial {
            return self.line(line, sink);
        }
        pieces.push(KeptLine::new(line));
        if !piece.partial || pieces.len() == MOST_PIECES {
            let pieces = std::mem::take(pieces);
            self.read_pieces(&pieces, wrapped.terminated, sink);
            if piece.partial && self.ends_lines && self.took_last {
                self.damage(DamageKind::LineTooLong, wrapped.position, sink);
            }
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        if let Some((_, reader)) = &mut self.reader {
            reader.damage(kind, position, sink);
        }
    }

    fn read_pieces(&mut self, pieces: &[KeptLine], terminated: bool, sink: &mut dyn Sink) {
        let lines = pieces.iter().map(KeptLine::line);
        if !self.ends_lines {
            lines.for_each(|line| self.line(line, sink));
        } else if let Some(first) = pieces.first() {
            let text = lines.map(|line| line.text).collect::<Vec<_>>().concat();
            self.line(Line { text: &text, position: first.line().position, terminated }, sink);
        }
    }

    #[inline]
    fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) {
        self.took_last = line.text.is_empty()
            || self.reader.as_mut().is_some_and(|(_, reader)| reader.line(line, sink));
        if !self.took_last {
            self.offer_to_other_formats(line, sink);
        }
    }

    /// A file of standard output can go on with another runtime after an upgrade.
    fn offer_to_other_formats(&mut self, line: Line<'_>, sink: &mut dyn Sink) {
        let current = self.reader.as_ref().map(|(index, _)| *index);
        let mut others =
            LINE_FORMATS.iter().enumerate().filter(|(index, _)| Some(*index) != current);
        let Some((index, format)) = others.find(|(_, format)| (format.claims)(line.text)) else {
            if current.is_none() {
                self.lead_in.drain(..self.lead_in.len().saturating_sub(LEAD_IN - 1));
                self.lead_in.push_back(KeptLine::new(line));
            }
            return;
        };
        if let Some((_, mut previous)) = self.reader.take() {
            previous.finish(sink);
        }
        let label = (!self.label.is_empty()).then(|| String::from_utf8_lossy(&self.label));
        let mut reader = (format.reader)(label.as_deref());
        for kept in self.lead_in.drain(..) {
            reader.line(kept.line(), sink);
        }
        reader.line(line, sink);
        if std::mem::take(&mut self.was_closed) {
            reader.damage(DamageKind::TooManyProcesses, line.position, sink);
        }
        (self.reader, self.took_last) = (Some((index, reader)), true);
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        for pieces in std::mem::take(&mut self.partial) {
            self.read_pieces(&pieces, false, sink);
        }
        if let Some((_, mut reader)) = self.reader.take() {
            reader.finish(sink);
        }
    }
}
