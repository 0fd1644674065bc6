//! Splits bytes into lines, the same way wherever the bytes are cut.

use gcscope_model::{Name, Position};

use crate::reader::Line;

/// A longer line is passed on in pieces of this length.
pub(super) const LONGEST_LINE: usize = 1 << 20;

/// Ends a line at LF, at CR, and at the NULs that a crash or `copytruncate` leaves. Only LF counts
/// towards line numbers, as in `grep`, unless the file has had none. Empty lines are dropped.
pub struct LineSplitter {
    source: Name,
    number: u64,
    /// There has been no LF, so `number` counts CRs.
    counts_returns: bool,
    /// The start of a line whose end has not come yet.
    carried: Vec<u8>,
}

impl LineSplitter {
    /// Begins at the first line of `source`.
    pub fn new(source: Name) -> Self {
        Self { source, number: 1, counts_returns: true, carried: Vec::new() }
    }

    pub(crate) fn position(&self) -> Position {
        Position::line(self.source, self.number)
    }

    /// Carries on, even in the middle of a line, at line `number` of `source`.
    pub(crate) fn move_to(&mut self, source: Name, number: u64) {
        (self.source, self.number, self.counts_returns) = (source, number, false);
    }

    /// Counts whole `lines` that were split elsewhere, and returns the number of the first.
    pub(super) fn pass_over(&mut self, lines: usize) -> u64 {
        let first = self.number;
        self.number += lines as u64;
        first
    }

    /// Gives `each` the lines that end in `bytes`.
    #[inline]
    pub fn feed(&mut self, bytes: &[u8], mut each: impl FnMut(Line<'_>)) {
        let mut start = 0;
        for end in memchr::memchr3_iter(b'\n', b'\r', 0, bytes) {
            let mut text = &bytes[start..end];
            start = end + 1;
            if !self.carried.is_empty() || text.len() > LONGEST_LINE {
                self.carry(text, &mut each);
                text = &self.carried;
            }
            if !text.is_empty() {
                each(Line { text, position: self.position(), terminated: bytes[end] != 0 });
                self.carried.clear();
            }
            match (bytes[end], self.counts_returns) {
                (b'\n', true) => (self.number, self.counts_returns) = (2, false),
                (b'\n', false) | (b'\r', true) => self.number += 1,
                _ => {}
            }
        }
        self.carry(&bytes[start..], &mut each);
    }

    /// Gives `each` the last line, if that had no ending.
    pub fn finish(&mut self, mut each: impl FnMut(Line<'_>)) {
        if !self.carried.is_empty() {
            each(Line { text: &self.carried, position: self.position(), terminated: false });
            self.carried.clear();
        }
    }

    fn carry(&mut self, mut text: &[u8], each: &mut impl FnMut(Line<'_>)) {
        while self.carried.len() + text.len() > LONGEST_LINE {
            let (piece, rest) = text.split_at(LONGEST_LINE - self.carried.len());
            self.carried.extend_from_slice(piece);
            each(Line { text: &self.carried, position: self.position(), terminated: true });
            self.carried.clear();
            text = rest;
        }
        self.carried.extend_from_slice(text);
    }
}

#[cfg(test)]
mod tests {
    use gcscope_model::{Names, Place};

    use super::*;

    fn split(chunks: &[&[u8]]) -> Vec<(usize, Place, bool)> {
        let mut splitter = LineSplitter::new(Names::default().intern(b"x"));
        let mut lines = Vec::new();
        let mut keep =
            |line: Line<'_>| lines.push((line.text.len(), line.position.place(), line.terminated));
        for chunk in chunks {
            splitter.feed(chunk, &mut keep);
        }
        splitter.finish(&mut keep);
        lines
    }

    #[test]
    fn every_line_ending_is_taken_and_only_line_feeds_are_counted() {
        let expected = [(1, 1, true), (2, 3, true), (3, 3, false), (4, 3, true), (5, 4, false)];
        let lines = split(&[b"a\r", b"\n\nbb\rcc", b"c\0\0dddd\neeeee"]);
        assert_eq!(
            lines,
            expected.map(|(length, number, whole)| (length, Place::Line(number), whole))
        );
    }

    #[test]
    fn an_endless_line_comes_in_the_same_pieces_however_it_is_fed() {
        let text = [vec![b'x'; 2 * LONGEST_LINE + 5], vec![b'\n']].concat();
        let whole = split(&[&text]);
        assert_eq!(
            whole.iter().map(|line| line.0).collect::<Vec<_>>(),
            [LONGEST_LINE, LONGEST_LINE, 5]
        );
        assert_eq!(split(&text.chunks(70_001).collect::<Vec<_>>()), whole);
    }
}
