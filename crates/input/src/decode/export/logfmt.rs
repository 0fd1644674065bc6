//! logfmt: a line of `name=value` fields, whose values are quoted as JSON's where they need it.

use super::fields::{Field, Layout};
use crate::decode::envelope::Unwrapped;
use crate::text::cursor::contains;

/// A tool such as stern may put this many words before the fields.
const MAX_LEADING_WORDS: usize = 10;

/// The message in `line`, behind the words that come before its fields.
pub(crate) fn entry_of_line(line: &[u8], layout: &mut Layout) -> Option<Unwrapped<'static>> {
    // Nearly every message needs quotes, and most lines of a program have none.
    if !layout.holds_log() && memchr::memchr(b'"', line).is_none() && !contains(line, b"msg=") {
        return None;
    }
    let (leading, fields) = parse(line).filter(|(leading, _)| !layout.formats.claims(leading))?;
    let (mut entry, _) = layout.entry(&fields, 0)?;
    entry.text.to_mut().splice(..0, leading.iter().copied());
    (entry.partial, entry.ends_line) = (false, true);
    Some(entry)
}

fn parse(line: &[u8]) -> Option<(&[u8], Vec<Field>)> {
    let first = memchr::memchr(b'=', line)?;
    let start = memchr::memrchr(b' ', &line[..first]).map_or(0, |space| space + 1);
    let (leading, rest) = line.split_at(start);
    let words = leading.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    if memchr::memchr3(b'(', b'<', b'>', leading).is_some() || words.count() > MAX_LEADING_WORDS {
        return None;
    }
    Some((leading, fields(rest, 1)?))
}

/// The fields that all of `rest` consists of, which is on `line` of its file.
pub(super) fn fields(mut rest: &[u8], line: u64) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    while !rest.is_empty() {
        let length = rest.iter().position(|byte| b"= \"".contains(byte)).unwrap_or(rest.len());
        let (name, after) = rest.split_at(length);
        let (text, after) = value(after.strip_prefix(b"=")?)?;
        fields.push(Field::new(str::from_utf8(name).ok()?, text, line));
        rest = after.trim_ascii_start();
    }
    Some(fields)
}

/// The value that `text` begins with, and what follows it.
fn value(text: &[u8]) -> Option<(String, &[u8])> {
    let lossy = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if !text.starts_with(b"\"") {
        let (value, rest) = text.split_at(memchr::memchr(b' ', text).unwrap_or(text.len()));
        return Some((lossy(value), rest));
    }
    // Some writers leave the quotes inside a value as they are.
    let is_last = |&at: &usize| {
        let escapes = text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
        let ends_field = match &text[at + 1..] {
            [b' ', rest @ ..] => {
                rest.trim_ascii_start().iter().find(|byte| b"= \"".contains(byte)) == Some(&b'=')
            }
            _ => false,
        };
        escapes % 2 == 0 && (ends_field || text[at + 1..].trim_ascii_start().is_empty())
    };
    let end = memchr::memchr_iter(b'"', text).skip(1).find(is_last)?;
    let (quoted, rest) = text.split_at(end + 1);
    let with_odd_escapes = |_| lossy(&quoted[1..end]).replace("\\\"", "\"");
    Some((serde_json::from_slice(quoted).unwrap_or_else(with_odd_escapes), rest))
}
