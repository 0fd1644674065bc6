//! From the bytes of a file to the reader of its format.
//!
//! Text passes through [`encoding`], [`lines`] or [`export`], [`arrangement`], [`cleaning`] and
//! [`streams`], so that every reader sees the clean lines of one process in order. A [`block`] of
//! plain text takes a shorter way.

mod arrangement;
mod block;
mod cleaning;
mod encoding;
mod envelope;
mod escapes;
mod export;
mod intake;
mod lines;
mod naming;
mod notices;
mod piece;
mod prefixes;
mod quote;
mod streams;
mod wrapping;

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytesBuilder;
use gcscope_model::{DamageKind, Name, Position, Sink};

use self::arrangement::Arrangement;
pub(crate) use self::block::{BLOCK_LENGTH, Block, ScanHint};
use self::encoding::TextEncoding;
pub use self::envelope::{begins_with_decorator, is_bare};
pub(crate) use self::export::Export;
use self::intake::Intake;
pub use self::lines::LineSplitter;
pub(crate) use self::quote::Quoter;
pub use self::streams::Streams;
use crate::Formats;
use crate::reader::{ByteReader, WholeLines};

/// In one file or rotation. A run takes kilobytes, and a few bytes of input can begin one.
pub const MAX_RUNS: usize = 50_000;

/// Enough for any byte-order mark or magic number.
const HEAD_LENGTH: usize = 8;

enum Content {
    /// The first bytes of a source, too few to tell.
    Undecided(Vec<u8>),
    Text(TextEncoding),
    Binary,
}

/// Reads one record, or the parts of one rotation in order, from bytes that may be cut anywhere.
///
/// The format is found from the content. Every call must be given the same sink.
pub struct Decoder {
    formats: &'static Formats,
    source: Name,
    offset: u64,
    content: Content,
    lines: LineSplitter,
    intake: Intake,
    binary: Option<Box<dyn ByteReader>>,
}

impl Decoder {
    /// How often to call [`settle`](Self::settle).
    pub const SETTLE_INTERVAL: Duration = Duration::from_millis(300);

    /// Begins with the file called `name`.
    pub fn new(formats: &'static Formats, name: &str, sink: &mut dyn Sink) -> Self {
        let source = sink.intern(name.as_bytes());
        Self {
            formats,
            source,
            offset: 0,
            content: Content::Undecided(Vec::new()),
            lines: LineSplitter::new(source),
            intake: Intake::new(formats),
            binary: None,
        }
    }

    /// Ends the current file and goes on to `name`, the next part of the same rotation.
    pub(crate) fn next_part(&mut self, name: &str, sink: &mut dyn Sink) {
        self.end_source(sink);
        (self.source, self.offset) = (sink.intern(name.as_bytes()), 0);
        self.content = Content::Undecided(Vec::new());
        self.lines = LineSplitter::new(self.source);
    }

    /// Goes on to `name`, whose first `bytes`, holding `lines` line feeds, the current file ended with.
    pub(crate) fn overlapping_part(
        &mut self,
        name: &str,
        bytes: u64,
        lines: u64,
        sink: &mut dyn Sink,
    ) {
        (self.source, self.offset) = (sink.intern(name.as_bytes()), bytes);
        self.lines.move_to(self.source, lines + 1);
        if let Some(reader) = &mut self.binary {
            reader.begin_source(self.source, bytes, sink);
        }
    }

    /// Says that the current file will be read to its end, so that its lines may be held back, and
    /// put in order or joined where they need it.
    pub(crate) fn expect_whole_file(&mut self) {
        self.intake.arrange(Arrangement::default());
    }

    /// Reads all of the current file, which is an `export`.
    pub(crate) fn read_export(
        &mut self,
        export: &Export,
        content: impl Read,
        sink: &mut dyn Sink,
    ) -> io::Result<()> {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(content);
        let (mut text, source) = (BufReader::new(text), self.source);
        self.intake.arrange(Arrangement::holding_all());
        let mut holds_log = false;
        let (line, outcome) = export.read(self.formats, &mut text, &mut |entry, line| {
            holds_log = holds_log || self.formats.claims(&entry.text);
            self.intake.entry(entry, Position::line(source, line), sink)
        });
        self.lines.move_to(source, line);
        // A program may print JSON of its own before the runtime's first line.
        if holds_log {
            outcome?;
        } else {
            self.intake.release(sink);
            self.expect_whole_file();
        }
        while let bytes @ [_, ..] = text.fill_buf()? {
            let length = bytes.len();
            self.feed(bytes, sink);
            text.consume(length);
        }
        Ok(())
    }

    /// Ends the current file, and says what it holds if that is a GC log which is not read.
    pub(crate) fn unsupported(&mut self, sink: &mut dyn Sink) -> Option<&'static str> {
        self.end_source(sink);
        self.intake.streams().unsupported()
    }

    /// Reads the next bytes, and brings the sink's facts about each open run up to date.
    pub fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) {
        for bytes in bytes.chunks(BLOCK_LENGTH) {
            self.read(&Block::scan(bytes, self.scan_hint()), sink);
        }
        self.publish(sink);
    }

    /// As [`feed`](Self::feed), for bytes that have been scanned.
    pub(crate) fn feed_block(&mut self, block: &Block<'_>, sink: &mut dyn Sink) {
        self.read(block, sink);
        self.publish(sink);
    }

    /// A binary format has nothing to scan, so the thread that would is its reader's to use.
    pub(crate) fn allow_second_thread(&mut self) {
        self.binary.iter_mut().for_each(|reader| reader.allow_second_thread());
    }

    pub(crate) fn scan_hint(&self) -> ScanHint {
        match &self.content {
            Content::Text(encoding) if encoding.is_ascii_superset() => self.intake.scan_hint(),
            _ => ScanHint::Bytes,
        }
    }

    /// Pushes the final records of a format that otherwise waits for the end of the input, as JFR
    /// does. Call it after each [`feed`](Self::feed) of an input that may never end.
    pub fn release(&mut self, sink: &mut dyn Sink) {
        if let Some(reader) = &mut self.binary {
            reader.release(sink);
        }
    }

    /// Pushes the records that have waited since the last call for details that may never come, as
    /// a pause does for the line with its CPU times. Call it regularly while an input is followed.
    /// Reading can go on afterwards, and pushes none of them again.
    pub fn settle(&mut self, sink: &mut dyn Sink) {
        self.intake.release(sink);
        self.intake.streams().settle(sink);
        if let Some(reader) = &mut self.binary {
            reader.settle(sink);
            reader.publish(sink);
        }
    }

    /// Records that the rest of the current file cannot be read.
    pub(crate) fn lose_rest(&mut self, sink: &mut dyn Sink) {
        self.end_source(sink);
        match &mut self.binary {
            Some(reader) => reader.damage(
                DamageKind::UnreadableInput,
                Position::byte(self.source, self.offset),
                sink,
            ),
            None => self.intake.streams().damage(
                DamageKind::UnreadableInput,
                self.lines.position(),
                sink,
            ),
        }
    }

    /// Ends the input, and pushes the records that were waiting for more.
    pub fn finish(mut self, sink: &mut dyn Sink) {
        self.end_source(sink);
        self.intake.streams().finish(sink);
        if let Some(reader) = &mut self.binary {
            reader.finish(sink);
        }
    }

    fn read(&mut self, block: &Block<'_>, sink: &mut dyn Sink) {
        let bytes = block.bytes;
        self.offset += bytes.len() as u64;
        match (&mut self.content, block.ends) {
            (Content::Undecided(head), _) if head.len() + bytes.len() < HEAD_LENGTH => {
                head.extend_from_slice(bytes)
            }
            (Content::Undecided(head), _) => {
                let (rest_of_head, rest) = bytes.split_at(HEAD_LENGTH - head.len());
                head.extend_from_slice(rest_of_head);
                self.decide(sink);
                self.route(rest, sink);
            }
            (Content::Text(encoding), Some((head, tail))) if encoding.is_ascii_superset() => {
                self.route(head, sink);
                let (texts, source) = (block.lines.as_slice(), self.source);
                let first_number = self.lines.pass_over(texts.len());
                self.intake.lines(
                    &WholeLines { texts, source, first_number },
                    block.scan.as_deref(),
                    sink,
                );
                self.route(tail, sink);
            }
            _ => self.route(bytes, sink),
        }
    }

    fn publish(&mut self, sink: &mut dyn Sink) {
        self.intake.streams().publish(sink);
        if let Some(reader) = &mut self.binary {
            reader.publish(sink);
        }
    }

    fn decide(&mut self, sink: &mut dyn Sink) {
        let Content::Undecided(head) = &mut self.content else { return };
        let head = std::mem::take(head);
        if let Some(format) = self.formats.binary(&head) {
            self.binary.get_or_insert_with(format.reader).begin_source(self.source, 0, sink);
            self.content = Content::Binary;
        } else {
            self.content = Content::Text(TextEncoding::of(&head));
        }
        self.route(&head, sink);
    }

    fn route(&mut self, bytes: &[u8], sink: &mut dyn Sink) {
        match (&mut self.content, &mut self.binary) {
            (Content::Text(encoding), _) => {
                let text = encoding.transcode(bytes);
                self.intake.styled = self.intake.styled || envelope::may_be_styled(text);
                self.lines.feed(text, |line| self.intake.line(line, sink));
            }
            (_, Some(reader)) => reader.feed(bytes, sink),
            (_, None) => {}
        }
    }

    fn end_source(&mut self, sink: &mut dyn Sink) {
        self.decide(sink);
        self.lines.finish(|line| self.intake.line(line, sink));
        self.intake.release(sink);
    }
}
