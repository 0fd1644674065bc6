//! Finds XML tags in lines that may also hold a program's output and the stumps of other tags.
//!
//! A reader of whole documents would let one stray quote or `<` swallow the records after it, so
//! each tag is parsed on its own.

use gcscope_model::Position;
use quick_xml::events::attributes;
use quick_xml::parser::{ElementParser, Parser};

use super::element::{Element, Outer};
use super::tag::{Attributes, MAX_ATTRIBUTES, Tag};
use gcscope_input::reader::Line;
use gcscope_input::text::cursor::contains;

/// A tag that has not ended after this many bytes is taken to be cut.
const LONGEST_TAG: usize = 1 << 14;

pub(super) enum Token<'a> {
    Start(&'a Tag<'a>),
    End(Element),
    /// A start tag that never ends.
    Cut(Element, Position),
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
    pub(super) fn is_in_tag(&self) -> bool {
        self.lines.is_some()
    }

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

/// `content` is what lies between the name and the `>`.
fn give_start(
    element: Element,
    content: &[u8],
    position: Position,
    each: &mut impl FnMut(Token<'_>),
) {
    let content = String::from_utf8_lossy(content);
    let list = content.strip_suffix('/');
    let mut found = attributes::Attributes::new(list.unwrap_or(&content), 0);
    let (mut text, mut quotes) =
        (String::with_capacity(content.len()), Vec::with_capacity(2 * MAX_ATTRIBUTES));
    for attribute in found.with_checks(false).flatten().take(MAX_ATTRIBUTES) {
        text.extend([" ", attribute.key.into_inner(), "=\""]);
        let open = text.len() - 1;
        text.extend([&attribute.value, "\""]);
        quotes.extend([open as u32, text.len() as u32 - 1]);
    }
    let (is_empty, attributes) = (list.is_some(), Attributes::new(text.as_bytes(), &quotes));
    each(Token::Start(&Tag { element, is_empty, position, attributes }));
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
            give_start(element, content, position, each);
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

#[cfg(test)]
mod tests {
    use gcscope_model::Names;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::openj9::TidyLines;

    /// What a reader could learn from `token`.
    fn describe(token: Token<'_>) -> Option<String> {
        Some(match token {
            Token::Start(tag) if tag.element == Element::Unknown => {
                format!("{}", tag.number("id")?)
            }
            Token::Start(tag) => {
                let values = ["id", "type", "totalBytes"].map(|key| tag.value(key));
                format!("{:?} {} {values:?}", tag.element, tag.is_empty)
            }
            Token::End(element) => format!("end of {element:?}"),
            Token::Cut(element, _) => format!("cut {element:?}"),
        })
    }

    const LINE: &str = concat!(
        " {0,3}</?(gc-op|mem|x:mem|other|verbosegc|)",
        "( {1,2}(id|type|totalBytes|n|threadId|x id) ? ?=(\"[0-9]{0,40}\"|\"[a-z <>'=/]{0,4}\"|'1'|\")",
        "| (id|type|totalBytes)=\"[0-9a-z ]{0,30}\"| id=\"[0-9]{1,9}\"){0,4}",
        "( ?/?>|>|/>| />|><mem>|)"
    );

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

        #[test]
        fn the_quick_way_agrees_with_the_general_one(text in LINE) {
            let position = Position::line(Names::default().intern(b"x"), 1);
            let line = Line { text: text.as_bytes(), position, terminated: true };
            let (mut quick, mut general) = (Vec::new(), Vec::new());
            let held_tag = Scanner::default().line(line, &mut |it| general.extend(describe(it)));
            if TidyLines::of(&[line.text]).token(0, position, |it| quick.extend(describe(it))) {
                prop_assert_eq!((true, quick), (held_tag, general));
            }
        }
    }
}
