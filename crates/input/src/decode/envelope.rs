//! Takes off what containers, service managers and terminals wrap around each line.

use std::borrow::Cow;

use super::export::{Layout, entries_of_line};
use crate::Formats;
use crate::text::cursor::{Cursor, after, find_near};

const ESCAPE: u8 = 0x1b;
const NO_BREAK_SPACE: &str = "\u{a0}";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// As in `docker compose logs --timestamps` forwarded to syslog.
const MAX_PREFIXES: usize = 4;

/// What a line holds once it is unwrapped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Unwrapped<'a> {
    /// Names the process that wrote it; empty if nothing does.
    pub(super) label: Cow<'a, [u8]>,
    pub(super) text: Cow<'a, [u8]>,
    /// The line goes on in the next one from the same channel.
    pub(super) partial: bool,
    /// Its envelope says that the line ends here.
    pub(super) ends_line: bool,
    pub(super) from_stderr: bool,
    /// When a log service received it, in that service's unit.
    pub(super) received: Option<i128>,
}

/// Whether `text` may hold colour codes, or the no-break spaces of a log pasted from a page.
pub(super) fn may_be_styled(text: &[u8]) -> bool {
    memchr::memchr2(ESCAPE, NO_BREAK_SPACE.as_bytes()[0], text).is_some()
}

/// Whether a text with `byte` in it [`may_be_styled`].
pub(super) fn may_begin_styling(byte: u8) -> bool {
    byte == ESCAPE || byte == NO_BREAK_SPACE.as_bytes()[0]
}

fn without_styling(text: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(text).replace(NO_BREAK_SPACE, " ").into_bytes();
    if text.contains(&ESCAPE) { strip_ansi_escapes::strip(text) } else { text }
}

/// Whether `line` is sure to have no prefix. This keeps plain logs fast.
#[inline]
pub fn is_bare(line: &[u8]) -> bool {
    match line {
        [b'[', b'0'..=b'9', ..] | [b' ' | b'\t', ..] | [b'<', b'a'..=b'z' | b'/', ..] => {
            !may_begin_with_boot_time(line)
        }
        // JDK 8's stamps end in a colon, which the first word of no prefix does.
        [b'0'..=b'9', ..] => find_near(line, b' ').is_some_and(|space| line[space - 1] == b':'),
        // Only syslog's begin with a word of three letters, and the others have a bar.
        [b'A'..=b'Z' | b'a'..=b'z' | b'-' | b':', _, _, fourth, ..] => {
            *fourth != b' ' && find_near(line, b'|').is_none()
        }
        _ => false,
    }
}

/// Whether `line` [`is_bare`] by its first bracketed field alone, as are all that share that field.
#[inline]
pub fn begins_with_decorator(line: &[u8]) -> bool {
    matches!(line, [b'[', b'0'..=b'9', ..]) && after_seconds(line).is_none()
}

/// `[12345.678901] ` from `journalctl -o short-monotonic`, for up to three years since boot.
#[inline]
fn may_begin_with_boot_time(line: &[u8]) -> bool {
    let has_space_after_it =
        |&[.., a, b, c, d]: &[u8; 18]| a == b' ' || b == b' ' || c == b' ' || d == b' ';
    line.first_chunk().is_some_and(has_space_after_it) && after_seconds(line).is_some()
}

/// What follows seconds with six decimals, in brackets or not.
fn after_seconds(text: &[u8]) -> Option<&[u8]> {
    let mut cursor = Cursor(text.strip_prefix(b"[").map_or(text, <[u8]>::trim_ascii_start));
    cursor.integer()?;
    let (fraction, rest) = cursor.0.strip_prefix(b".")?.split_at_checked(6)?;
    fraction
        .iter()
        .all(u8::is_ascii_digit)
        .then(|| rest.strip_prefix(b"]").unwrap_or(rest).strip_prefix(b" "))?
}

pub(super) fn without_byte_order_mark(line: &[u8]) -> &[u8] {
    line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line)
}

pub(super) fn unwrap<'a>(formats: &'static Formats, line: &'a [u8]) -> Unwrapped<'a> {
    let line = without_byte_order_mark(line);
    let mut unwrapped = match may_be_styled(line) {
        false if is_bare(line) => Unwrapped { text: line.into(), ..Unwrapped::default() },
        true => strip_prefixes(&without_styling(line)).into_owned(),
        false => strip_prefixes(line),
    };
    unwrapped.ends_line = !unwrapped.partial && unwrapped.text.len() < line.len();
    // A shipper's JSON can lie behind a prefix, or inside a service's.
    let mut record = None;
    entries_of_line(&unwrapped.text, &mut Layout::new(formats), &mut |entry, _| {
        record = Some(entry)
    });
    let Some(mut record) = record else { return unwrapped };
    record.text = without_styling(&record.text).into();
    record.put_inside(&unwrapped);
    record
}

impl Unwrapped<'_> {
    pub(super) fn into_owned(self) -> Unwrapped<'static> {
        Unwrapped {
            label: self.label.into_owned().into(),
            text: self.text.into_owned().into(),
            ..self
        }
    }

    /// Adds what the envelope around this one says.
    pub(super) fn put_inside(&mut self, outer: &Unwrapped<'_>) {
        if !outer.label.is_empty() {
            let inner = std::mem::replace(&mut self.label, outer.label.to_vec().into());
            self.add_label(&inner);
        }
        self.partial |= outer.partial;
        self.ends_line = (self.ends_line || outer.ends_line) && !self.partial;
        self.from_stderr |= outer.from_stderr;
    }

    pub(super) fn add_label(&mut self, more: &[u8]) {
        let space = (!self.label.is_empty() && !more.is_empty()).then_some(&b' ');
        self.label.to_mut().extend(space.into_iter().chain(more));
    }

    /// Drops the first `length` bytes of the text.
    pub(super) fn skip(&mut self, length: usize) {
        match &mut self.text {
            Cow::Borrowed(text) => *text = &text[length..],
            Cow::Owned(text) => drop(text.drain(..length)),
        }
    }
}

fn strip_prefixes(line: &[u8]) -> Unwrapped<'_> {
    let mut unwrapped = Unwrapped::default();
    let mut text = line;
    for _ in 0..MAX_PREFIXES {
        let labelled = service_wrapper(text)
            .or_else(|| compose(text))
            .or_else(|| pod(text))
            .or_else(|| syslog(text));
        if let Some((label, rest)) = labelled {
            text = rest;
            if unwrapped.label.is_empty() {
                unwrapped.label = label.into();
            } else {
                unwrapped.add_label(label);
            }
        } else if let Some((_, rest)) = iso_timestamp(text) {
            text = rest;
            // The Kubernetes CRI format: the channel, then P for a partial line or F for a full one.
            if let [b's', b't', b'd', channel, _, _, b' ', tag @ (b'P' | b'F'), rest @ ..] = rest {
                (unwrapped.from_stderr, unwrapped.partial) = (*channel == b'e', *tag == b'P');
                text = rest.strip_prefix(b" ").unwrap_or(rest);
                break;
            }
        } else {
            break;
        }
    }
    Unwrapped { text: text.into(), ..unwrapped }
}

/// A label, and the text after the prefix that holds it.
type Labelled<'a> = (&'a [u8], &'a [u8]);

/// The first word of `text` and what follows the space after it.
fn word(text: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr(b' ', text) {
        Some(space) => (&text[..space], &text[space + 1..]),
        None => (text, &[]),
    }
}

/// `2026-12-25T12:00:00.123456789Z `. JDK 8's own date stamps end in a colon instead.
fn iso_timestamp(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', _, _, b':', _, _, b':', ..] = text
    else {
        return None;
    };
    let (stamp, rest) = word(text);
    (stamp.len() <= 35 && matches!(stamp.last(), Some(b'Z' | b'0'..=b'9'))).then_some((stamp, rest))
}

/// `web-1  | ` from Docker Compose, `web.1.id@node  | ` from Swarm, or the Java Service Wrapper's
/// `jvm 1    | `.
fn compose(text: &[u8]) -> Option<Labelled<'_>> {
    let skipped = if text.starts_with(b"jvm ") { 4 } else { 0 };
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.-@".contains(byte);
    let (name, rest) =
        text.split_at(skipped + text[skipped..].iter().position(|byte| !is_in_name(byte))?);
    let rest = rest.strip_prefix(b" ")?.trim_ascii_start().strip_prefix(b"|")?;
    (!name.is_empty()).then(|| (name, rest.strip_prefix(b" ").unwrap_or(rest)))
}

/// `INFO   | jvm 1    | 2026/12/25 12:00:00 | ` from the Java Service Wrapper.
fn service_wrapper(text: &[u8]) -> Option<Labelled<'_>> {
    let (_, rest) = compose(text)?;
    let mut fields = rest.splitn(3, |&byte| byte == b'|');
    let (label, date, rest) =
        (fields.next()?.trim_ascii(), fields.next()?.trim_ascii(), fields.next()?);
    matches!(date, [_, _, _, _, b'/', _, _, b'/', ..])
        .then(|| (label, rest.strip_prefix(b" ").unwrap_or(rest)))
}

/// `[pod/shop-5d9c/app] ` from `kubectl logs --prefix`.
fn pod(text: &[u8]) -> Option<Labelled<'_>> {
    let (name, rest) = word(text.strip_prefix(b"[pod/")?);
    Some((name.strip_suffix(b"]")?, rest))
}

/// `Dec 25 12:00:00 host java[123]: `, the same with an ISO date, or the form of RFC 5424.
fn syslog(text: &[u8]) -> Option<Labelled<'_>> {
    let mut cursor = Cursor(text);
    if let Some(mut priority) = after(text, b"<") {
        priority.integer()?;
        priority.eat(b">")?;
        if priority.eat(b"1 ").is_some() {
            return syslog_5424(priority.0);
        }
        cursor = priority;
    }
    let (sender, needs_pid) = match cursor.0 {
        [
            b'A'..=b'Z',
            b'a'..=b'z',
            b'a'..=b'z',
            b' ',
            _,
            b'0'..=b'9',
            b' ',
            _,
            _,
            b':',
            _,
            _,
            b':',
            rest @ ..,
        ] => (word(rest).1, false),
        // `Fri 2026-12-25 12:00:00 UTC `
        [
            b'A'..=b'Z',
            _,
            _,
            b' ',
            b'0'..=b'9',
            _,
            _,
            _,
            b'-',
            _,
            _,
            b'-',
            _,
            _,
            b' ',
            rest @ ..,
        ] => (word(word(rest).1).1, false),
        // After a container runtime's stamp, which has nanoseconds, two words and a colon are the
        // program's own.
        stamped => match iso_timestamp(stamped) {
            Some((stamp, rest)) => {
                (rest, stamp.contains(&b'.') && (stamp.ends_with(b"Z") || stamp.len() > 32))
            }
            None => (after_seconds(stamped)?, false),
        },
    };
    let (host, rest) = word(sender);
    if let Some(program) = host
        .strip_suffix(b":")
        .filter(|name| name.ends_with(b"]") && name[0].is_ascii_alphanumeric())
    {
        return Some((program, rest));
    }
    let (program, rest) = word(rest);
    let program = program.strip_suffix(b":")?;
    let is_host = host.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(byte));
    (is_host && (program.ends_with(b"]") || !needs_pid))
        .then(|| (&sender[..host.len() + 1 + program.len()], rest))
}

fn syslog_5424(text: &[u8]) -> Option<Labelled<'_>> {
    let (_, sender) = iso_timestamp(text)?;
    let after_pid = word(word(word(sender).1).1).1;
    let mut data = Cursor(word(after_pid).1);
    data.eat(b"- ").or_else(|| data.skip_past(b"] "))?;
    Some((sender[..sender.len() - after_pid.len()].trim_ascii_end(), data.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label_and_text(line: &str) -> (String, String) {
        let unwrapped =
            unwrap(Box::leak(Box::new(Formats::new(vec![], vec![], |_| None))), line.as_bytes());
        (
            String::from_utf8_lossy(&unwrapped.label).into(),
            String::from_utf8_lossy(&unwrapped.text).into(),
        )
    }

    #[test]
    fn prefixes_name_the_process_and_leave_the_indent() {
        for (prefix, label) in [
            ("web-1  | 2026-12-25T12:00:00.123456789Z ", "web-1"),
            ("[pod/shop/app] 2026-12-25T12:00:00.123456789Z ", "shop/app"),
            ("Dec  5 12:00:00 db1 java[12]: ", "db1 java[12]"),
            ("<30>Dec 25 12:00:00.123456 db1 java: ", "db1 java"),
            ("2026-12-25T12:00:00+0100 db1 java[12]: ", "db1 java[12]"),
            ("<30>1 2026-12-25T12:00:00Z db1 java 12 - - ", "db1 java 12"),
            ("jvm 2    | ", "jvm 2"),
            ("[ 1234.567890] db1 java[12]: ", "db1 java[12]"),
            ("1766664000.123456 db1 java[12]: ", "db1 java[12]"),
            ("2026-12-25T12:00:00Z db1 java: ", "db1 java"),
            ("web.1.x7@node    | ", "web.1.x7@node"),
            ("Dec 25 12:00:00 java[12]: ", "java[12]"),
            ("Fri 2026-12-25 12:00:00 UTC db1 java[12]: ", "db1 java[12]"),
            ("INFO   | jvm 2    | 2026/12/25 12:00:00 | ", "jvm 2"),
            ("\x1b[36mweb-1  | \x1b[0m", "web-1"),
        ] {
            assert_eq!(
                label_and_text(&format!("{prefix}  x: y")),
                (label.into(), "  x: y".into()),
                "{prefix}"
            );
        }
    }

    #[test]
    fn a_record_is_never_mistaken_for_a_prefix() {
        let dated = "2026-12-25T12:00:00.123+0000: 0.5: [GC (Allocation Failure)";
        assert_eq!(label_and_text(dated), (String::new(), dated.into()));
        let flags = label_and_text("2026-12-25T12:00:00.123456789Z CommandLine flags: -Xmx1g");
        assert_eq!(flags, (String::new(), "CommandLine flags: -Xmx1g".into()));
    }
}
