//! Leaves of a line only what a collector wrote.
//!
//! A program's output can come before, after or in the middle of a record, so knowing a record's
//! shape is not enough. What is quoted must also consist of numbers and of the words that
//! the formats list.

use std::collections::HashSet;

use crate::formats::{Formats, LineFormat};

const OMITTED: &str = "…";
const UNITS: &[&str] =
    &["B", "K", "M", "G", "T", "KB", "MB", "GB", "s", "ms", "us", "ns", "secs", "bytes"];
/// Bounds the search of a program's line that is full of brackets.
const MAX_TRIES: usize = 32;

pub(super) struct Redactor {
    formats: &'static Formats,
    words: HashSet<&'static str>,
}

impl Redactor {
    pub(super) fn new(formats: &'static Formats) -> Self {
        let words = formats.lines.iter().flat_map(|format| format.words.split_whitespace());
        Self { formats, words: words.collect() }
    }

    /// `line` up to the first option or command line in it.
    pub(super) fn without_options(&self, line: &str) -> String {
        let follows_space = |at: &usize| !line[..*at].ends_with(|it: char| it.is_alphanumeric());
        let starts = self.formats.lines.iter().flat_map(|format| format.option_starts);
        let found = starts.flat_map(|start| line.match_indices(start).map(|(at, _)| at));
        found
            .filter(follows_space)
            .min()
            .map_or(line.to_owned(), |at| [&line[..at], OMITTED].concat())
    }

    /// Whether `line` begins a record of a format whose records run on over lines without any mark.
    pub(super) fn may_be_continued(&self, line: &str) -> bool {
        self.formats.claims(line.as_bytes())
            && !self.is_decorated(line)
            && self.standing_alone(line).is_none()
    }

    /// The format of `line`, if its records are made to lie among other output.
    fn standing_alone(&self, line: &str) -> Option<&LineFormat> {
        let owner = self.formats.lines.iter().find(|format| (format.claims)(line.as_bytes()));
        owner.copied().filter(|format| format.shares_streams)
    }

    /// `None` if nothing of `line` is a collector's.
    pub(super) fn only_record(&self, line: &str, may_continue: bool) -> Option<String> {
        if let Some(format) = self.standing_alone(line) {
            return self.only_own_words(format, line);
        }
        let is_record = self.formats.claims(line.as_bytes());
        let (start, decorators) =
            if self.is_decorated(line) { self.decorators(line) } else { (self.start(line), "") };
        let (known, rest) = self.split_known(&line[start + decorators.len()..]);
        let looks_continued = || {
            let is_tag =
                known.trim_start().starts_with(['[', '<']) && known.contains(char::is_alphabetic);
            may_continue && (is_tag && rest.is_empty() || has_measurement(known))
        };
        if !is_record && !looks_continued() || decorators.is_empty() && known.trim().is_empty() {
            return None;
        }
        let mut kept = if start > 0 { format!("{OMITTED} ") } else { String::new() };
        for decorator in decorators.split_inclusive(']') {
            // One may be the name of the host.
            kept += if self.is_known(decorator) { decorator } else { "[…]" };
        }
        kept += known;
        if !rest.is_empty() {
            kept += OMITTED;
            // The duration of a pause whose cause is unfamiliar.
            let last = rest.trim_end().rsplit_once(' ').map(|(_, last)| last);
            if let Some(last) = last.filter(|last| self.is_known(last) && has_measurement(last)) {
                kept.extend([" ", last]);
            }
        }
        Some(kept)
    }

    /// The record of `format` in `line`, up to the first word that the format does not have.
    fn only_own_words(&self, format: &LineFormat, line: &str) -> Option<String> {
        let mut starts = line.char_indices().map(|(at, _)| at);
        let start = starts.find(|&at| (format.opens)(&line.as_bytes()[at..]))?;
        let own = Self { formats: self.formats, words: format.words.split_whitespace().collect() };
        let (known, rest) = own.split_known(&line[start..]);
        let before = if start > 0 { &[OMITTED, " "].concat() } else { "" };
        Some([before, known, if rest.is_empty() { "" } else { OMITTED }].concat())
    }

    fn is_decorated(&self, line: &str) -> bool {
        self.formats
            .lines
            .iter()
            .any(|format| format.is_decorated && (format.claims)(line.as_bytes()))
    }

    /// Where the last entry of a decorated log begins in `line`, and its bracketed fields.
    fn decorators<'a>(&self, line: &'a str) -> (usize, &'a str) {
        let opens =
            line.match_indices('[').map(|(at, _)| at).filter(|&at| !line[..at].ends_with(']'));
        let start =
            opens.take(MAX_TRIES).filter(|&at| self.is_decorated(&line[at..])).last().unwrap_or(0);
        let mut rest = &line[start..];
        while let Some((_, after)) =
            rest.strip_prefix('[').and_then(|inside| inside.split_once(']'))
        {
            rest = after;
        }
        (start, &line[start..line.len() - rest.len()])
    }

    /// Where a record of any other format begins: past any text before its first bracket or stamp.
    fn start(&self, line: &str) -> usize {
        let opens = |word: &str| {
            word.starts_with(['[', '<'])
                || word.starts_with(|it: char| it.is_ascii_digit()) && word.ends_with(':')
        };
        let mut words = line.match_indices(|it: char| it.is_ascii_digit() || "[<".contains(it));
        let word_at = |at: usize| line[at..].split(' ').next().unwrap_or_default();
        let first = words
            .find(|&(at, _)| opens(word_at(at)) && self.formats.claims(&line.as_bytes()[at..]));
        let is_prefix =
            |at: &usize| !line[..*at].trim().is_empty() && !has_measurement(&line[..*at]);
        first.map(|(at, _)| at).filter(is_prefix).unwrap_or(0)
    }

    /// Splits `text` before the first word that no collector writes.
    fn split_known<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        // The name of a stalled thread is part of the record, and in the report anyway.
        if let Some((kind, rest)) = text.split_once(" Stall (")
            && let Some((_, duration)) = rest.rsplit_once(") ")
            && self.is_known(kind)
            && self.is_known(duration)
            && duration.ends_with("ms")
        {
            return (text, "");
        }
        let known = text.split_inclusive(' ').take_while(|word| self.is_known(word));
        text.split_at(known.map(str::len).sum())
    }

    fn is_known(&self, text: &str) -> bool {
        // A stamp can follow a word directly, as in "[ParNew1234.567: ".
        let ends_in_stamp = text.trim_end().ends_with(':') && text.contains(['.', ',']);
        tokens(text).all(|token| {
            let address = token.strip_prefix("0x").or(token.strip_prefix("00"));
            let letters = after_digits(token.strip_prefix("G1").unwrap_or(token));
            // Digits may follow letters in a date's "25T12", and in names such as "Phase1".
            let word = letters.trim_end_matches(|it: char| it.is_ascii_digit());
            address
                .is_some_and(|it| it.len() <= 16 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
                || (ends_in_stamp || letters.len() - word.len() <= 2) && self.is_word(word)
        })
    }

    fn is_word(&self, word: &str) -> bool {
        word.is_empty() || self.words.contains(word.to_ascii_lowercase().as_str())
    }
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| it.is_ascii() && !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty())
}

fn after_digits(token: &str) -> &str {
    token.trim_start_matches(|it: char| it.is_ascii_digit())
}

/// Whether `text` holds a number with a unit.
fn has_measurement(text: &str) -> bool {
    let mut follows_number = false;
    tokens(text).any(|token| {
        let unit = after_digits(token);
        let is_numbered = std::mem::replace(&mut follows_number, unit.is_empty()) || unit != token;
        is_numbered && UNITS.contains(&unit)
    })
}
