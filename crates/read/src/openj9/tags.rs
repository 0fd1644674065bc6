//! Finds XML tags in lines that may also hold a program's output and the stumps of other tags.
//!
//! A reader of whole documents would let one stray quote or `<` swallow the records after it, so
//! each tag is parsed on its own.

use std::borrow::Cow;

use gcscope_model::{MILLISECOND, Nanos, Position};
use quick_xml::events::attributes::Attributes;
use quick_xml::parser::{ElementParser, Parser};

use super::element::{Element, Outer};
use crate::cursor::{Cursor, MAX_SIZE, contains};
use crate::reader::Line;

/// A tag that has not ended after this many bytes is taken to be cut.
const LONGEST_TAG: usize = 1 << 14;
/// More than any element has.
const MOST_ATTRIBUTES: usize = 12;

pub(super) enum Token<'a> {
    Start(&'a Tag<'a>),
    End(Element),
    /// A start tag that never ends.
    Cut(Element, Position),
}

/// A start tag. A value that is missing or malformed is `None`.
pub(super) struct Tag<'a> {
    pub(super) element: Element,
    /// It closes itself.
    pub(super) is_empty: bool,
    pub(super) position: Position,
    attributes: [(&'a str, &'a str); MOST_ATTRIBUTES],
}

impl<'a> Tag<'a> {
    /// `content` is what lies between the name and the `>`.
    fn parse(element: Element, content: &'a str, position: Position) -> Self {
        let list = content.strip_suffix('/');
        let mut attributes = [("", ""); MOST_ATTRIBUTES];
        let mut found = Attributes::new(list.unwrap_or(content), 0);
        for (slot, attribute) in attributes.iter_mut().zip(found.with_checks(false).flatten()) {
            if let Cow::Borrowed(value) = attribute.value {
                *slot = (attribute.key.into_inner(), value);
            }
        }
        Self { element, is_empty: list.is_some(), position, attributes }
    }

    /// With any entities still escaped.
    pub(super) fn text(&self, key: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    /// With its entities replaced, unless one is malformed.
    pub(super) fn unescaped(&self, key: &str) -> Option<Cow<'a, str>> {
        self.text(key).map(|text| quick_xml::escape::unescape(text).unwrap_or(text.into()))
    }

    /// A size or a count, in decimal or after `0x`.
    pub(super) fn number(&self, key: &str) -> Option<u64> {
        let text = self.text(key)?;
        let number = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => text.parse(),
        };
        number.ok().filter(|&number| number < MAX_SIZE)
    }

    pub(super) fn millis(&self, key: &str) -> Option<Nanos> {
        // The runtime ignores the locale, so a comma would be someone's thousands separator.
        let mut cursor = Cursor(self.text(key).filter(|text| !text.contains(','))?.as_bytes());
        cursor.decimal(MILLISECOND).filter(|_| cursor.0.is_empty())
    }
}

/// The name after a `<`.
struct Opening<'a> {
    element: Element,
    closes: bool,
    rest: &'a [u8],
}

impl<'a> Opening<'a> {
    fn of(text: &'a [u8]) -> Self {
        let closing = text.strip_prefix(b"/");
        let text = closing.unwrap_or(text);
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_:.".contains(byte);
        let (name, rest) = text.split_at(text.iter().take_while(in_name).count());
        // A tool that rewrote the file may have given the namespace a prefix.
        let local = name.rsplit(|&byte| byte == b':').next().unwrap_or(name);
        Self { element: Element::named(local), closes: closing.is_some(), rest }
    }
}

/// Whether `line` can only be from a verbose GC log of R2.6 or later.
pub(super) fn is_unmistakable(line: &[u8]) -> bool {
    memchr::memchr_iter(b'<', line).any(|at| {
        let Opening { element, closes, rest } = Opening::of(&line[at + 1..]);
        let has_attributes = !closes && rest.first().is_none_or(u8::is_ascii_whitespace);
        let head = &rest[..rest.len().min(200)];
        match element {
            _ if !has_attributes => false,
            Element::Root => contains(head, b"/j9/verbosegc"),
            Element::Outer(Outer::Initialized) => {
                contains(head, b" id=") && contains(head, b" timestamp=")
            }
            _ => element.is_distinctive(),
        }
    })
}

/// Takes lines, and joins the tags that run over several.
#[derive(Debug, Default)]
pub(super) struct Scanner {
    /// A tag that has not ended yet, from its `<`.
    unended: Vec<u8>,
    /// The first and the last line of that tag.
    lines: Option<(Position, Position)>,
}

impl Scanner {
    /// Returns whether the line held a tag.
    pub(super) fn line(&mut self, line: Line<'_>, each: &mut impl FnMut(Token<'_>)) -> bool {
        let mut text = line.text;
        let mut found = false;
        if let Some((first, last)) = self.lines.take() {
            // The pieces of one very long line share a position, and have no break between them.
            if last != line.position {
                self.unended.push(b' ');
            }
            let (continuation, rest) = text.split_at(next_known_tag(text));
            self.unended.extend_from_slice(continuation);
            let (unread, held_tag) = scan(&self.unended, first, rest.is_empty(), each);
            self.unended.drain(..self.unended.len() - unread);
            self.lines = (unread > 0).then_some((first, line.position));
            (text, found) = (rest, held_tag);
        }
        let (unread, held_tag) = scan(text, line.position, true, each);
        if unread > 0 {
            self.unended.extend_from_slice(&text[text.len() - unread..]);
            self.lines = Some((line.position, line.position));
        }
        if !line.terminated {
            self.finish(each);
        }
        found || held_tag
    }

    pub(super) fn finish(&mut self, each: &mut impl FnMut(Token<'_>)) {
        if let Some((first, _)) = self.lines.take() {
            scan(&self.unended, first, false, each);
            self.unended.clear();
        }
    }
}

/// Returns the length of a last tag that `may_go_on` in the next line, and whether any ended.
fn scan(
    mut text: &[u8],
    position: Position,
    may_go_on: bool,
    each: &mut impl FnMut(Token<'_>),
) -> (usize, bool) {
    let mut found = false;
    while let Some(at) = memchr::memchr(b'<', text) {
        let length = text.len() - at;
        let Opening { element, closes, rest } = Opening::of(&text[at + 1..]);
        // Values can hold a bare `<`, as in the policy `<NULL>`.
        let limit = match element {
            Element::Unknown => memchr::memchr(b'<', rest).unwrap_or(rest.len()),
            _ => next_known_tag(rest),
        };
        let Some(end) = ElementParser::default().feed(&rest[..limit]) else {
            if may_go_on && limit == rest.len() && length <= LONGEST_TAG {
                return (length, found);
            }
            if !closes {
                each(Token::Cut(element, position));
            }
            text = &rest[limit..];
            continue;
        };
        let content = &rest[..end];
        found |= element != Element::Unknown || text[..at].trim_ascii().is_empty();
        if closes {
            each(Token::End(element));
        } else if element != Element::Unknown || contains(content, b"id=") {
            // Thread names are in the platform's encoding.
            each(Token::Start(&Tag::parse(element, &String::from_utf8_lossy(content), position)));
        }
        text = &rest[end + 1..];
    }
    (0, found)
}

/// Where the next tag of a known element begins, or else the length of `text`.
fn next_known_tag(text: &[u8]) -> usize {
    memchr::memchr_iter(b'<', text)
        .find(|&at| Opening::of(&text[at + 1..]).element != Element::Unknown)
        .unwrap_or(text.len())
}
