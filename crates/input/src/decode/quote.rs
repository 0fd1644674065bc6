//! Picks lines out of a text by the numbers that a [`Decoder`](super::Decoder) gives them.

mod redact;

use std::collections::BTreeMap;
use std::io;
use std::ops::RangeInclusive;

use gcscope_model::{Names, Place};

use self::redact::Redactor;
use super::encoding::TextEncoding;
use super::envelope;
use super::lines::LineSplitter;
use crate::Formats;
use crate::reader::Line;

/// How much of one line is kept.
const LONGEST_QUOTE: usize = 4096;

pub(crate) struct Quoter {
    encoding: TextEncoding,
    lines: LineSplitter,
    kept: Kept,
}

struct Kept {
    formats: &'static Formats,
    /// The next to come is last.
    wanted: Vec<RangeInclusive<u64>>,
    lines: BTreeMap<u64, Vec<u8>>,
}

impl Quoter {
    /// For a text that begins with `head`, which is still to be written.
    pub(crate) fn new(
        formats: &'static Formats,
        head: &[u8],
        wanted: &[RangeInclusive<u64>],
    ) -> Self {
        let mut wanted = wanted.to_vec();
        wanted.sort_by_key(|range| std::cmp::Reverse(*range.start()));
        Self {
            encoding: TextEncoding::of(head),
            lines: LineSplitter::new(Names::default().intern(b"")),
            kept: Kept { formats, wanted, lines: BTreeMap::new() },
        }
    }

    /// The program's own output is left out unless it is asked for, and options always.
    pub(crate) fn finish(mut self, with_program_output: bool) -> BTreeMap<u64, String> {
        self.lines.finish(|line| self.kept.offer(line));
        let redactor = Redactor::new(self.kept.formats);
        let lines = self.kept.lines.iter().map(|(&at, text)| (at, String::from_utf8_lossy(text)));
        let may_continue = lines.clone().any(|(_, text)| redactor.may_be_continued(&text));
        let shown = |text: &str| match with_program_output {
            true => Some(redactor.without_options(text)),
            // A whole log on one line would be quoted at the wrong record.
            false if text.len() >= LONGEST_QUOTE || text.starts_with("[{") => None,
            false => redactor.only_record(text, may_continue),
        };
        lines.filter_map(|(number, text)| Some((number, shown(&text)?))).collect()
    }
}

impl io::Write for Quoter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.kept.wanted.is_empty() {
            self.lines.feed(self.encoding.transcode(bytes), |line| self.kept.offer(line));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Kept {
    fn offer(&mut self, line: Line<'_>) {
        let Place::Line(number) = line.position.place() else { return };
        while self.wanted.pop_if(|range| *range.end() < number).is_some() {}
        if self.wanted.last().is_some_and(|range| range.contains(&number)) {
            let text = self.lines.entry(number).or_default();
            // Pieces that a CR or a NUL parts share their number.
            let space = (!text.is_empty()).then_some(&b' ');
            let room = LONGEST_QUOTE - text.len();
            let message = envelope::unwrap(self.formats, line.text).text;
            text.extend(space.into_iter().chain(message.iter()).take(room));
        }
    }
}
