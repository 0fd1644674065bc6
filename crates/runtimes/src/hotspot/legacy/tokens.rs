//! The tokens of many lines, found ahead of reading them.

use std::ops::Range;

use gcscope_input::is_bare;
use gcscope_input::reader::WholeLines;
use gcscope_input::scan::{Scan, Stop};
use gcscope_model::Sink;

use super::LegacyReader;
use super::header::HeaderLine;
use super::scan::Scanner;
use super::stamp::Stamp;
use super::token::Token;

pub(super) struct Tokens<'a> {
    all: Vec<(Stamp<'a>, Token<'a>)>,
    /// Each line's share of them, unless it is part of a header or may have a prefix.
    lines: Vec<Option<Range<usize>>>,
}

impl<'a> Tokens<'a> {
    pub(super) fn of(lines: &[&'a [u8]]) -> Self {
        let mut all = Vec::with_capacity(lines.len());
        let lines = Vec::from_iter(lines.iter().map(|&line| {
            (is_bare(line) && HeaderLine::parse(line).is_none()).then(|| {
                let first = all.len();
                for found in Scanner::new(line) {
                    if !matches!(found.1, Token::Ignored) {
                        all.push(found);
                    }
                }
                first..all.len()
            })
        }));
        Self { all, lines }
    }

    #[inline]
    fn of_line(&self, index: usize) -> Option<&[(Stamp<'a>, Token<'a>)]> {
        self.lines.get(index)?.clone().map(|share| &self.all[share])
    }
}

impl Scan for Tokens<'_> {
    type Reader = LegacyReader;

    fn give(
        &self,
        reader: &mut LegacyReader,
        lines: &WholeLines<'_>,
        mut index: usize,
        sink: &mut dyn Sink,
    ) -> Stop {
        // The first record of a run may have a cut stamp, which only `line` looks for.
        while let Some(tokens) = reader.current.as_ref().and(self.of_line(index)) {
            let (line, mut is_own) = (lines.line(index), false);
            for (stamp, token) in tokens {
                is_own |= reader.read(stamp, token, line, sink);
            }
            if !(reader.current.as_mut().is_some_and(|jvm| jvm.end_line(line, sink)) || is_own) {
                return Stop::Foreign(index);
            }
            index += 1;
        }
        Stop::Before(index)
    }
}
