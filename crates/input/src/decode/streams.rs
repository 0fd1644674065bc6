//! Keeps the lines of each process apart, and finds the reader for each.

use std::collections::{HashSet, VecDeque};
use std::hash::BuildHasher;

use gcscope_model::{DamageKind, Position, Sink};

use super::ScanHint;
use super::notices::{RateLimit, sender};
use super::piece::Piece;
use crate::Formats;
use crate::formats::Unsupported;
use crate::reader::{KeptLine, Line, LineReader, WholeLines};
use crate::scan::{AnyScan, Stop};

/// How many labels are followed at once. Past this the one seen longest ago is closed.
const MAX_STREAMS: usize = 1024;
/// Past this many closed labels, any new one is taken to be among them.
const MAX_CLOSED: usize = 1 << 16;
/// How many lines before the first that shows a format are given to its reader too.
const LEAD_IN: usize = 64;
/// Container runtimes cut at 16 KiB, so this many pieces make the longest line.
const MAX_PIECES: usize = 64;
/// How many lines of a stream without a reader are searched for the signs of other runtimes.
const SEARCHED_LINES: usize = 10_000;

/// The lines behind one label.
struct Stream {
    formats: &'static Formats,
    label: Vec<u8>,
    /// With the index of its format.
    reader: Option<(usize, Box<dyn LineReader>)>,
    /// The readers of other formats whose lines may come again.
    waiting: Vec<(usize, Box<dyn LineReader>)>,
    lead_in: VecDeque<KeptLine>,
    /// Unfinished lines from standard output and standard error.
    partial: [Vec<KeptLine>; 2],
    /// A line has been seen to end. Some shippers drop the ending that says so from every line.
    ends_lines: bool,
    /// The reader took the last line, which was therefore not the program's own.
    took_last: bool,
    /// It was closed to make room, and its next reader must say that its run is split.
    was_closed: bool,
    unsupported: Option<Unsupported>,
    searched: usize,
}

/// Takes clean lines, and gives each to the reader of its process.
pub struct Streams {
    pub(super) formats: &'static Formats,
    unlabelled: Stream,
    /// The one seen most recently is last.
    labelled: Vec<Stream>,
    /// The last line that was too long, whose pieces share a position.
    overlong: Option<Position>,
    /// Hashes of the labels that were closed to make room.
    closed: HashSet<u64>,
}

impl Streams {
    /// Begins without any reader.
    pub fn new(formats: &'static Formats) -> Self {
        let (unlabelled, closed) = (Stream::new(formats, b""), HashSet::new());
        Self { formats, unlabelled, labelled: Vec::new(), overlong: None, closed }
    }

    /// Reads a line that has nothing around it.
    #[inline]
    pub fn line(&mut self, line: Line<'_>, sink: &mut dyn Sink) {
        self.unlabelled.line(line, sink);
        if !self.unlabelled.took_last {
            self.look_for_notice(b"", line, sink);
        }
    }

    pub(super) fn piece(&mut self, piece: &Piece<'_>, sink: &mut dyn Sink) {
        let is_too_long = piece.is_overlong && self.overlong != Some(piece.position);
        let stream = self.stream(&piece.content.label, sink);
        stream.join(piece, sink);
        if !stream.took_last {
            self.look_for_notice(&piece.content.label, piece.line(), sink);
        } else if is_too_long {
            stream.damage(DamageKind::LineTooLong, piece.position, sink);
            self.overlong = Some(piece.position);
        }
    }

    /// Reads `lines` from `index` for as long as their scan knows them. Returns the index of the next.
    pub(super) fn scanned(
        &mut self,
        scan: &dyn AnyScan,
        lines: &WholeLines<'_>,
        mut index: usize,
        sink: &mut dyn Sink,
    ) -> usize {
        while let Some((_, reader)) = &mut self.unlabelled.reader {
            match scan.offer(reader.as_mut(), lines, index, sink) {
                Stop::Before(next) => return next,
                Stop::Foreign(last) => {
                    self.unlabelled.offer_to_other_formats(lines.line(last), sink);
                    self.look_for_notice(b"", lines.line(last), sink);
                    index = last + 1;
                }
            }
        }
        index
    }

    /// If `line` says that messages were dropped, tells the readers whose they may have been.
    fn look_for_notice(&mut self, label: &[u8], line: Line<'_>, sink: &mut dyn Sink) {
        let Some(RateLimit { unit }) = RateLimit::parse(line.text) else { return };
        // A unit need not be named after its program, so its name counts only if a program has it.
        let is_program = |unit: &&[u8]| self.labelled.iter().any(|it| sender(&it.label).1 == *unit);
        let (host, program) = (sender(label).0, unit.filter(is_program));
        for stream in std::iter::once(&mut self.unlabelled).chain(&mut self.labelled) {
            let (own_host, own_program) = sender(&stream.label);
            if host.zip(own_host).is_none_or(|(host, own)| host == own)
                && program.is_none_or(|program| program == own_program)
            {
                stream.damage(DamageKind::RateLimited, line.position, sink);
            }
        }
    }

    /// What some of the lines are, if they are the GC log of a runtime that is not read.
    pub(super) fn unsupported(&self) -> Option<&'static str> {
        let mut streams = std::iter::once(&self.unlabelled).chain(&self.labelled);
        streams.find_map(|stream| Some(stream.unsupported?.name))
    }

    pub(super) fn scan_hint(&self) -> ScanHint {
        let reader = self.unlabelled.reader.as_ref();
        ScanHint::Lines(reader.and_then(|(format, _)| self.formats.lines[*format].scanner))
    }

    /// Has every reader publish.
    pub fn publish(&mut self, sink: &mut dyn Sink) {
        for reader in self.readers() {
            reader.publish(sink);
        }
    }

    /// Has every reader settle and publish.
    pub fn settle(&mut self, sink: &mut dyn Sink) {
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

    /// Has every reader finish.
    pub fn finish(&mut self, sink: &mut dyn Sink) {
        self.unlabelled.finish(sink);
        for stream in &mut self.labelled {
            stream.finish(sink);
        }
    }

    fn readers(&mut self) -> impl Iterator<Item = &mut Box<dyn LineReader>> {
        let streams = std::iter::once(&mut self.unlabelled).chain(&mut self.labelled);
        streams.flat_map(Stream::readers)
    }

    fn stream(&mut self, label: &[u8], sink: &mut dyn Sink) -> &mut Stream {
        if label.is_empty() {
            return &mut self.unlabelled;
        }
        match self.labelled.iter().rposition(|stream| stream.label == label) {
            Some(index) => self.labelled[index..].rotate_left(1),
            None => {
                if self.labelled.len() == MAX_STREAMS {
                    self.close_one(sink);
                }
                let was_closed = self.closed.len() == MAX_CLOSED
                    || self.closed.remove(&self.closed.hasher().hash_one(label));
                self.labelled.push(Stream { was_closed, ..Stream::new(self.formats, label) });
            }
        }
        let last = self.labelled.len() - 1;
        &mut self.labelled[last]
    }

    fn close_one(&mut self, sink: &mut dyn Sink) {
        let idle = self.labelled.iter().position(|stream| stream.reader.is_none());
        let mut stream = self.labelled.remove(idle.unwrap_or(0));
        if (stream.reader.is_some() || stream.was_closed) && self.closed.len() < MAX_CLOSED {
            self.closed.insert(self.closed.hasher().hash_one(stream.label.as_slice()));
        }
        stream.finish(sink);
    }
}

impl Stream {
    fn new(formats: &'static Formats, label: &[u8]) -> Self {
        Self {
            formats,
            label: label.to_vec(),
            reader: None,
            waiting: Vec::new(),
            lead_in: VecDeque::new(),
            partial: Default::default(),
            ends_lines: false,
            took_last: false,
            was_closed: false,
            unsupported: None,
            searched: 0,
        }
    }

    /// Reads the line that `piece` is, or completes.
    fn join(&mut self, piece: &Piece<'_>, sink: &mut dyn Sink) {
        let (line, piece) = (piece.line(), &piece.content);
        let pieces = &mut self.partial[usize::from(piece.from_stderr)];
        self.ends_lines |= piece.ends_line;
        if pieces.is_empty() && !piece.partial {
            return self.line(line, sink);
        }
        pieces.push(KeptLine::new(line));
        if !piece.partial || pieces.len() == MAX_PIECES {
            let pieces = std::mem::take(pieces);
            self.read_pieces(&pieces, line.terminated, sink);
            if piece.partial && self.ends_lines && self.took_last {
                self.damage(DamageKind::LineTooLong, line.position, sink);
            }
        }
    }

    fn damage(&mut self, kind: DamageKind, position: Position, sink: &mut dyn Sink) {
        self.readers().for_each(|reader| reader.damage(kind, position, sink));
    }

    fn readers(&mut self) -> impl Iterator<Item = &mut Box<dyn LineReader>> {
        self.waiting.iter_mut().chain(&mut self.reader).map(|(_, reader)| reader)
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
        if let Some(at) = self.waiting.iter_mut().position(|(_, reader)| reader.line(line, sink)) {
            let taker = self.waiting.remove(at);
            self.waiting.extend(self.reader.replace(taker));
            self.took_last = true;
            return;
        }
        let current = self.reader.as_ref().map(|(index, _)| *index);
        if current.is_none() && self.unsupported.is_none() && self.searched < SEARCHED_LINES {
            (self.unsupported, self.searched) =
                ((self.formats.unsupported)(line.text), self.searched + 1);
        }
        let mut others =
            self.formats.lines.iter().enumerate().filter(|(index, _)| Some(*index) != current);
        let Some((index, format)) = others.find(|(_, format)| (format.claims)(line.text)) else {
            if current.is_none() {
                self.lead_in.drain(..self.lead_in.len().saturating_sub(LEAD_IN - 1));
                self.lead_in.push_back(KeptLine::new(line));
            }
            return;
        };
        if self.refuses(line.text) {
            return;
        }
        self.waiting.extend(self.reader.take());
        let is_over = |(other, _): &mut (usize, _)| {
            *other == index || !(format.shares_streams || self.formats.lines[*other].shares_streams)
        };
        self.waiting.extract_if(.., is_over).for_each(|(_, mut earlier)| earlier.finish(sink));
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

    /// Whether a line that some format claims is from a runtime that only resembles it.
    fn refuses(&mut self, text: &[u8]) -> bool {
        let lookalike = (self.formats.unsupported)(text).filter(|it| it.may_own.is_some());
        self.unsupported = lookalike.or(self.unsupported);
        self.unsupported.and_then(|it| it.may_own).is_some_and(|may_own| may_own(text))
    }

    fn finish(&mut self, sink: &mut dyn Sink) {
        for pieces in std::mem::take(&mut self.partial) {
            self.read_pieces(&pieces, false, sink);
        }
        for (_, mut reader) in self.waiting.drain(..).chain(self.reader.take()) {
            reader.finish(sink);
        }
    }
}
