//! The tokens of many lines, found ahead of reading them.

use std::ops::Range;

use super::header::HeaderLine;
use super::scan::Scanner;
use super::stamp::Stamp;
use super::token::Token;
use crate::reader::emptied;

#[derive(Default)]
pub(crate) struct Tokens<'a> {
    all: Vec<(Stamp<'a>, Token<'a>)>,
    /// Each line's share of them, unless it is part of a header or may have a prefix.
    lines: Vec<Option<Range<usize>>>,
}

impl<'a> Tokens<'a> {
    pub(crate) fn fill(&mut self, lines: &[&'a [u8]], is_bare: impl Fn(&[u8]) -> bool) {
        let all = &mut self.all;
        self.lines.extend(lines.iter().map(|&line| {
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
    }

    pub(crate) fn emptied<'b>(self) -> Tokens<'b> {
        Tokens { all: emptied(self.all), lines: emptied(self.lines) }
    }

    #[inline]
    pub(super) fn of_line(&self, index: usize) -> Option<&[(Stamp<'a>, Token<'a>)]> {
        self.lines.get(index)?.clone().map(|share| &self.all[share])
    }
}
