//! Reads the records that the concurrent threads of CMS and G1 write.

use gcscope_model::SECOND;

use super::bracket::{enclosed, words};
use super::scan::Found;
use super::token::{Concurrent, Event, Family, Token};
use gcscope_input::text::cursor::Cursor;

/// Reads `concurrent-mark-start]` or `concurrent-mark: 0.476/10.257 secs]`.
pub(super) fn cms(text: &[u8]) -> Option<Found<'_>> {
    let (name, rest) = words(text);
    let mut cursor = Cursor(rest);
    let (phase, event) = match name.strip_suffix(b"-start") {
        Some(phase) => (phase, Event::Start),
        None => {
            cursor.eat(b": ").and_then(|()| cursor.decimal(SECOND))?;
            let elapsed = cursor.eat(b"/").and_then(|()| cursor.decimal(SECOND))?;
            cursor.eat(b" secs")?;
            (name, Event::End(elapsed))
        }
    };
    cursor.eat(b"]")?;
    Some((Token::Concurrent(Concurrent { family: Family::Cms, phase, event }), cursor.0))
}

/// Reads `concurrent-mark-start]`, `concurrent-mark-end, 0.0101638 secs]` and their like.
pub(super) fn g1(text: &[u8]) -> Option<Found<'_>> {
    let (inside, rest) = enclosed(text)?;
    let (name, _) = words(inside);
    let (phase, event) = if let Some(phase) = name.strip_suffix(b"-start") {
        (phase, Event::Start)
    } else if let Some(phase) = name.strip_suffix(b"-abort") {
        (phase, Event::Abort)
    } else if name.ends_with(b"-for-overflow") {
        (name, Event::Overflow)
    } else if inside[name.len()..].starts_with(b", deleted ") || name.len() == inside.len() {
        return Some((Token::Ignored, rest));
    } else {
        let last = inside.windows(2).rposition(|pair| pair == b", ")?;
        let elapsed = Cursor(&inside[last + 2..]).decimal(SECOND)?;
        (name.strip_suffix(b"-end").unwrap_or(name), Event::End(elapsed))
    };
    Some((Token::Concurrent(Concurrent { family: Family::G1, phase, event }), rest))
}
