//! The quick way to read lines that are each one tag, written as the runtime writes it.
//! With the general scanner alone, a log takes over twice as long.

use gcscope_input::is_bare;
use gcscope_input::reader::WholeLines;
use gcscope_input::scan::{Scan, Stop};
use gcscope_model::{Position, Sink};

use super::VerboseGcReader;
use super::element::Element;
use super::scan::Token;
use super::tag::{Attributes, MAX_ATTRIBUTES, Tag};
use gcscope_input::text::cursor::find_near;
use gcscope_input::text::{vectors, words};

/// What such a line holds.
#[derive(Clone, Copy)]
enum Tidy<'a> {
    Start {
        element: Element,
        is_empty: bool,
        /// What lies between `<` and `>`.
        inside: &'a [u8],
        /// Its share of [`TidyLines::quotes`].
        quotes: (u32, u32),
    },
    End(Element),
    /// A tag that tells the reader nothing.
    Unused,
}

pub(super) struct TidyLines<'a> {
    /// `None` for any other line, which takes the general way.
    lines: Vec<Option<Tidy<'a>>>,
    quotes: Vec<u32>,
}

impl<'a> TidyLines<'a> {
    pub(super) fn of(lines: &[&'a [u8]]) -> Self {
        let mut quotes = Vec::with_capacity(2 * MAX_ATTRIBUTES + 8 * lines.len());
        Self { lines: lines.iter().map(|line| parse(line, &mut quotes)).collect(), quotes }
    }

    /// As [`of`](Self::of), for lines that may still have a prefix.
    pub(super) fn of_raw(lines: &[&'a [u8]]) -> Self {
        let mut all = Self::of(lines);
        for (tidy, line) in all.lines.iter_mut().zip(lines) {
            tidy.take_if(|_| !is_bare(line));
        }
        all
    }

    /// Gives `each` the token of the line at `index`. Returns false if that line is not tidy.
    #[inline]
    pub(super) fn token(
        &self,
        index: usize,
        position: Position,
        each: impl FnOnce(Token<'_>),
    ) -> bool {
        match self.lines.get(index) {
            Some(&Some(Tidy::Start { element, is_empty, inside, quotes: (from, to) })) => {
                let attributes = Attributes::new(inside, &self.quotes[from as usize..to as usize]);
                each(Token::Start(&Tag { element, is_empty, position, attributes }));
            }
            Some(&Some(Tidy::End(element))) => each(Token::End(element)),
            Some(Some(Tidy::Unused)) => {}
            _ => return false,
        }
        true
    }
}

#[inline(always)]
fn parse<'a>(line: &'a [u8], all_quotes: &mut Vec<u32>) -> Option<Tidy<'a>> {
    let indent = line.iter().take_while(|&&byte| byte == b' ').count();
    let [b'<', inside @ .., b'>'] = &line[indent..] else { return None };
    if let Some(name) = inside.strip_prefix(b"/") {
        return Some(Element::named(name)).filter(|&it| it != Element::Unknown).map(Tidy::End);
    }
    let first = all_quotes.len();
    // With any of these, another tag may begin in it, or it may end before its last byte.
    if vectors::find_all(inside, b'"', *b"<>'", |at| all_quotes.push(at as u32)) {
        return None;
    }
    let (quotes, []) = all_quotes[first..].as_chunks() else { return None };
    let name = &inside[..find_near(inside, b' ').unwrap_or(inside.len())];
    let mut read = name.len();
    for &[open, close] in quotes {
        let [b' ', .., b'A'..=b'z', b'='] = inside.get(read..open as usize)? else { return None };
        read = close as usize + 1;
    }
    let is_empty = match inside[read..] {
        [] | [b' '] => false,
        [b'/'] | [b' ', b'/'] => true,
        _ => return None,
    };
    let element = Element::named(name);
    if quotes.len() > MAX_ATTRIBUTES || element == Element::Unknown && !is_plain(name) {
        return None;
    }
    if element == Element::Unknown
        && Attributes::new(inside, quotes.as_flattened()).get("id").is_none()
    {
        return Some(Tidy::Unused);
    }
    Some(Tidy::Start { element, is_empty, inside, quotes: (first as u32, all_quotes.len() as u32) })
}

/// Whether `name` has only letters and dashes, and so hides no known name.
#[inline]
fn is_plain(name: &[u8]) -> bool {
    let is_other = |word: u64| {
        let letters = words::within(word | u64::from_le_bytes([b' '; 8]), &(b'a'..=b'z'));
        words::none_of(letters | words::within(word, &(b'-'..=b'-')))
    };
    words::find(name, is_other).is_none()
}

impl Scan for TidyLines<'_> {
    type Reader = VerboseGcReader;

    fn give(
        &self,
        reader: &mut VerboseGcReader,
        lines: &WholeLines<'_>,
        mut index: usize,
        sink: &mut dyn Sink,
    ) -> Stop {
        while !reader.scanner.is_in_tag()
            && self.token(index, lines.position(index), |it| reader.runs.token(it, sink))
        {
            index += 1;
        }
        Stop::Before(index)
    }
}
