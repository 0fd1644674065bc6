//! Reads one file, or one chain of files, into traces. Several threads do so at once.

use std::io::{self, Read};
use std::num::NonZeroUsize;

use gcscope_model::{Trace, TraceBuilder};

use super::compression::Opened;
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
        let failed = |problem| ReadAlone {
            traces: Vec::new(),
            problem,
            interruption: None,
            unsupported: None,
            length: 0,
        };
        let opened = match self.open(part) {
            Ok(opened) => opened,
            Err(error) => return failed(Problem::Unreadable(error)),
        };
        if let Some(problem) = foreign::binary(self.formats, opened.head()) {
            self.threads.count_as_read(part.size().unwrap_or(0));
            return failed(problem);
        }
        let problem = foreign::text(&part.name, opened.head());
        let mut builder = TraceBuilder::default();
        let mut decoder = Decoder::new(self.formats, &part.name, &mut builder);
        let (length, outcome) = self.pump(opened, true, &mut decoder, &mut builder);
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

    /// Reads files that have each been read alone before.
    pub(super) fn joined(&self, chain: &[Link], parts: &[Part]) -> (Vec<Trace>, Vec<InputError>) {
        let (mut builder, mut errors) = (TraceBuilder::default(), Vec::new());
        let mut decoder = Decoder::new(self.formats, &parts[chain[0].part].name, &mut builder);
        for (index, link) in chain.iter().enumerate() {
            let part = &parts[link.part];
            let opened = self.open(part).and_then(|mut opened| {
                if link.repeated > 0 {
                    let lines = overlap::skip(&mut opened, link.repeated)?;
                    decoder.overlapping_part(&part.name, link.repeated, lines, &mut builder);
                } else if index > 0 {
                    decoder.next_part(&part.name, &mut builder);
                }
                Ok(opened)
            });
            match opened {
                // A failure to read was noted the first time, and is in the trace as damage.
                Ok(opened) => {
                    drop(self.pump(opened, link.repeated == 0, &mut decoder, &mut builder))
                }
                Err(error) => {
                    errors.push(InputError::new(part.name.clone(), Problem::Unreadable(error)))
                }
            }
        }
        decoder.finish(&mut builder);
        (builder.finish(), errors)
    }

    /// Returns how many bytes the decoder was given.
    fn pump(
        &self,
        mut opened: Opened,
        is_at_start: bool,
        decoder: &mut Decoder,
        builder: &mut TraceBuilder,
    ) -> (u64, io::Result<()>) {
        let (length, outcome) =
            match Export::of(self.formats, opened.head()).filter(|_| is_at_start) {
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
                    self.threads.decode(opened, decoder, builder)
                }
            };
        (length, outcome.inspect_err(|_| decoder.lose_rest(builder)))
    }
}
