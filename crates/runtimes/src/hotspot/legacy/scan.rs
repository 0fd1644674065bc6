//! Finds the tokens in a line, wherever they lie, and passes over the rest.

use gcscope_model::{MILLISECOND, SECOND};

use super::bracket;
use super::sizes::Sizes;
use super::stamp::{Stamp, YEAR_LENGTH};
use super::token::{Note, Token};
use crate::hotspot::safepoint::Stopped;
use gcscope_input::text::cursor::{Cursor, after, find_near};
use gcscope_input::text::vectors;

/// Every token and stamp begins with one of these.
fn may_begin_token(byte: &u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'#' | b'[' | b']' | b',' | b'(' | b'-' | b'A' | b'D' | b'T')
}

const NOTES: [(&[u8], Note); 8] = [
    (b"(mixed)", Note::Mixed),
    (b"(partial)", Note::Mixed),
    (b"(initial-mark)", Note::InitialMark),
    (b"(promotion failed)", Note::PromotionFailed),
    (b"(to-space exhausted)", Note::ToSpaceExhausted),
    (b"(to-space overflow)", Note::ToSpaceExhausted),
    (b"(concurrent mode failure)", Note::ConcurrentModeFailure),
    (b"(concurrent mode interrupted)", Note::ConcurrentModeInterrupted),
];

/// A token and the text after it.
pub(super) type Found<'a> = (Token<'a>, &'a [u8]);

/// Yields each token of a line with the stamps directly before it.
pub(super) struct Scanner<'a> {
    line: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    #[inline]
    pub(super) fn new(line: &'a [u8]) -> Self {
        let skipped = if is_about_workers(line) { line.len() } else { 0 };
        Self { line, rest: &line[skipped..] }
    }

    /// How many spaces precede the unread rest.
    fn indent(&self) -> usize {
        let read = &self.line[..self.line.len() - self.rest.len()];
        read.iter().rev().take_while(|&&byte| byte == b' ').count()
    }

    #[inline]
    fn token(&self, stamped: bool) -> Option<Found<'a>> {
        let text = self.rest;
        match text {
            [b'[', inside @ ..] => bracket::parse(inside, stamped, self.indent()),
            [b']', rest @ ..] => Some((Token::Close, rest)),
            [b',', b' ', rest @ ..] => ending(rest),
            [b'0'..=b'9', ..] => sizes(text),
            [b'(', ..] => NOTES
                .iter()
                .find_map(|(words, note)| Some((Token::Note(*note), text.strip_prefix(*words)?))),
            // A rule, or a dash in a program's own line.
            [b'-', b'-', b'-' | b'a'..=b'z', ..]
            | [b'-', b'-', b' ', b'A'..=b'Z' | b'a'..=b'z', ..] => None,
            [b'-', b'-', rest @ ..] => Some((Token::Note(Note::CopyingFailed), rest)),
            [b'-', ..] => Some((Token::Tenuring(text), text.strip_prefix(b"- age ")?)),
            [b'D', ..] => Some((Token::Tenuring(text), text.strip_prefix(b"Desired survivor ")?)),
            [b'A', ..] => Some((Token::ApplicationTime, text.strip_prefix(b"Application time: ")?)),
            [b'T', ..] => stopped(text),
            _ => None,
        }
    }

    /// Steps to where the next token or stamp could begin.
    fn pass_over(&mut self) {
        let run = |of: fn(&u8) -> bool| self.rest.iter().take_while(|&byte| of(byte)).count();
        let length = match self.rest {
            [b'-', ..] => run(|&byte| byte == b'-'),
            [b'0'..=b'9', ..] => match run(u8::is_ascii_digit) {
                // A date can follow a number directly.
                digits if digits > YEAR_LENGTH && self.rest.get(digits) == Some(&b'-') => {
                    digits - YEAR_LENGTH
                }
                digits => digits,
            },
            _ => 1,
        };
        self.rest = &self.rest[length..];
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = (Stamp<'a>, Token<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            self.rest = &self.rest[self.rest.iter().position(may_begin_token)?..];
            let digits = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let stamped = match (digits, self.rest.get(digits)) {
                (0, Some(b'#')) | (1.., Some(b'-' | b'.' | b',')) => Stamp::parse(self.rest),
                (0, _) | (_, Some(b'B' | b'K' | b'M' | b'G' | b'T')) => None,
                _ => {
                    self.rest = &self.rest[digits..];
                    continue;
                }
            };
            if let Some((stamp, rest)) = stamped {
                self.rest = rest.trim_ascii_start();
                let owns_stamp = |(token, _): &Found<'_>| {
                    token.begins_record()
                        || matches!(
                            token,
                            Token::Generation(_)
                                | Token::Step(_)
                                | Token::WholeStep(..)
                                | Token::Ignored
                        )
                };
                let own = self.token(true).filter(owns_stamp);
                let (token, rest) = own.unwrap_or((Token::LooseStamp, self.rest));
                self.rest = rest;
                return Some((stamp, token));
            }
            match self.token(false) {
                Some((token, rest)) => {
                    self.rest = rest;
                    return Some((Stamp::default(), token));
                }
                None => self.pass_over(),
            }
        }
    }
}

/// Whether `line` is a row of G1's statistics over its workers. Those are half the bytes of a
/// detailed log, and the model has no place for them.
#[inline]
fn is_about_workers(line: &[u8]) -> bool {
    let row = line.strip_prefix(b"      ").map(<[u8]>::trim_ascii_start);
    let Some([b'[', inside @ .., b'0'..=b'9', b']']) = row else { return false };
    find_near(inside, b':').is_some_and(|colon| inside[colon..].starts_with(b": Min: "))
        && !vectors::holds(inside, *b"[]")
}

/// What follows the comma that ends a record or a step.
pub(super) fn ending(text: &[u8]) -> Option<Found<'_>> {
    if let Some(rest) = text.strip_prefix(b"start]") {
        return Some((Token::Announced, rest));
    }
    let mut cursor = Cursor(text);
    let seconds = cursor.decimal(SECOND)?;
    if cursor.eat(b" secs]").is_some() {
        return Some((Token::Seconds(seconds), cursor.0));
    }
    cursor.eat(b" ms]")?;
    Some((Token::Milliseconds(Cursor(text).decimal(MILLISECOND)?), cursor.0))
}

fn sizes(text: &[u8]) -> Option<Found<'_>> {
    let mut cursor = Cursor(text);
    if let Some(sizes) = Sizes::transition(&mut cursor) {
        return sizes.capacity.map(|_| (Token::Sizes(sizes), cursor.0));
    }
    cursor = Cursor(text);
    Sizes::occupancy(&mut cursor).map(|sizes| (Token::Occupancy(sizes), cursor.0))
}

fn stopped(text: &[u8]) -> Option<Found<'_>> {
    let figures = after(text, Stopped::PREFIX)?.0;
    let read = Stopped::read(figures).map(|(stopped, rest)| (Token::Stopped(stopped), rest));
    read.or(Some((Token::Unreadable, figures)))
}
