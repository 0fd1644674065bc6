//! Reads one file, or one chain of files, into traces. Several threads do so at once.

use std::io::{self, Read};
use std::num::NonZeroUsize;

use gcscope_model::{Trace, TraceBuilder};

use super::compression::Opened;
use super::excerpt::{END_LENGTH, Excerpt, keep_whole_lines};
use super::part::Part;
use super::pipeline::ThreadBudget;
use super::rotation::Link;
use super::sources::Files;
use super::{InputError, Problem, foreign, overlap};
use crate::decode::Export;
use crate::{Decoder, Formats};

/// What reading a file alone gave.
pub(super) struct ReadAlone {
    pub(super) traces: Vec<Trace>,
    /// What to say if it turns out to hold no run.
    pub(super) problem: Problem,
    /// What cut the reading short, after some run had begun.
    pub(super) interruption: Option<io::Error>,
    /// What some of its lines are, if they are of a runtime that is not read.
    pub(super) unsupported: Option<&'static str>,
    /// Its length once decompressed.
    pub(super) length: u64,
}

pub(super) struct Reading {
    formats: &'static Formats,
    threads: ThreadBudget,
    /// Kept only if lines will be quoted.
    files: Option<Files>,
}

impl Reading {
    pub(super) fn new(
        formats: &'static Formats,
        threads: NonZeroUsize,
        files: Option<Files>,
    ) -> Self {
        Self { formats, threads: ThreadBudget::new(threads), files }
    }

    /// By all threads, in bytes as they are stored.
    pub(super) fn done(&self) -> u64 {
        self.threads.stored_bytes_read()
    }

    fn open(&self, part: &Part) -> io::Result<Opened> {
        self.files.as_ref().map_or_else(|| part.open(), |files| files.open(part))
    }

    pub(super) fn alone(&self, part: &Part) -> ReadAlone {
        self.content(&part.name, part.size(), self.open(part))
    }

    /// Reads `text` as if it were all of the file called `name`. That does not count as progress.
    pub(super) fn text(&self, name: &str, text: Vec<u8>) -> ReadAlone {
        let aside = Self::new(self.formats, NonZeroUsize::MIN, None);
        aside.content(name, None, Opened::new(io::Cursor::new(text), None))
    }

    /// The runs in the first lines of `part`. `None` unless it is a log that lines can be cut from.
    pub(super) fn beginning(&self, part: &Part) -> Option<Vec<Trace>> {
        let (opened, mut text) = (part.open().ok()?, Vec::new());
        if self.formats.binary(opened.head()).is_some() || self.export(&opened).is_some() {
            return None;
        }
        if opened.take(END_LENGTH as u64).read_to_end(&mut text).ok()? == END_LENGTH {
            keep_whole_lines(&mut text);
        }
        Some(self.text(&part.name, text).traces)
    }

    fn content(&self, name: &str, size: Option<u64>, opened: io::Result<Opened>) -> ReadAlone {
        let failed = |problem| ReadAlone {
            traces: Vec::new(),
            problem,
            interruption: None,
            unsupported: None,
            length: 0,
        };
        let opened = match opened {
            Ok(opened) => opened,
            Err(error) => return failed(Problem::Unreadable(error)),
        };
        if let Some(problem) = foreign::binary(self.formats, opened.head()) {
            self.threads.count_as_read(size.unwrap_or(0));
            return failed(problem);
        }
        let problem = foreign::text(name, opened.head());
        let mut builder = TraceBuilder::default();
        let mut decoder = Decoder::new(self.formats, name, &mut builder);
        let (length, outcome) = self.pump(opened, true, None, &mut decoder, &mut builder);
        let unsupported = decoder.unsupported(&mut builder);
        let problem = unsupported.map_or(problem, Problem::Unsupported);
        decoder.finish(&mut builder);
        let traces = builder.finish();
        match outcome {
            Err(error) if traces.is_empty() => failed(Problem::Unreadable(error)),
            outcome => {
                ReadAlone { traces, problem, interruption: outcome.err(), unsupported, length }
            }
        }
    }

    /// Reads files that have each been read before.
    pub(super) fn joined(&self, chain: &[Link], parts: &[Part]) -> (Vec<Trace>, Vec<InputError>) {
        let (mut joining, mut errors) = (Joining::new(self, &parts[chain[0].part]), Vec::new());
        for link in chain {
            let part = &parts[link.part];
            // A failure to read on was noted the first time, and is in the trace as damage.
            if let Err(error) = joining.add(part, link.repeated, None) {
                errors.push(InputError::new(part.name.clone(), Problem::Unreadable(error)));
            }
        }
        (joining.finish(), errors)
    }

    fn export(&self, opened: &Opened) -> Option<Export> {
        let is_text = self.formats.binary(opened.head()).is_none();
        is_text.then(|| Export::of(self.formats, opened.head())).flatten()
    }

    /// Returns how many bytes the decoder was given.
    fn pump(
        &self,
        mut opened: Opened,
        is_at_start: bool,
        excerpt: Option<&mut Excerpt>,
        decoder: &mut Decoder,
        builder: &mut TraceBuilder,
    ) -> (u64, io::Result<()>) {
        let (length, outcome) = match self.export(&opened).filter(|_| is_at_start) {
            Some(export) => {
                let mut content = opened.by_ref().take(u64::MAX);
                let outcome = decoder.read_export(&export, &mut content, builder);
                let length = u64::MAX - content.limit();
                self.threads.count_as_read(opened.stored_bytes_read());
                (length, outcome)
            }
            None => {
                if is_at_start {
                    decoder.expect_whole_file();
                }
                self.threads.decode(opened, excerpt, decoder, builder)
            }
        };
        (length, outcome.inspect_err(|_| decoder.lose_rest(builder)))
    }
}

/// Files on their way through one decoder.
pub(super) struct Joining<'a> {
    reading: &'a Reading,
    builder: TraceBuilder,
    decoder: Decoder,
    has_begun: bool,
}

impl<'a> Joining<'a> {
    /// The `first` file must still be added.
    pub(super) fn new(reading: &'a Reading, first: &Part) -> Self {
        let mut builder = TraceBuilder::default();
        let decoder = Decoder::new(reading.formats, &first.name, &mut builder);
        Self { reading, builder, decoder, has_begun: false }
    }

    /// Reads `part` past its `repeated` bytes. Fails if it cannot be opened, and otherwise returns
    /// how much was read and how that ended.
    pub(super) fn add(
        &mut self,
        part: &Part,
        repeated: u64,
        excerpt: Option<&mut Excerpt>,
    ) -> io::Result<(u64, io::Result<()>)> {
        let Self { reading, builder, decoder, has_begun } = self;
        let is_later = std::mem::replace(has_begun, true);
        let mut opened = reading.open(part)?;
        if repeated > 0 {
            let lines = overlap::skip(&mut opened, repeated)?;
            decoder.overlapping_part(&part.name, repeated, lines, builder);
        } else if is_later {
            decoder.next_part(&part.name, builder);
        }
        Ok(reading.pump(opened, repeated == 0, excerpt, decoder, builder))
    }

    pub(super) fn finish(mut self) -> Vec<Trace> {
        self.decoder.finish(&mut self.builder);
        self.builder.finish()
    }
}
