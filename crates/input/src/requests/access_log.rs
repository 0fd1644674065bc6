//! A line of nginx, Apache or Tomcat: the Common Log Format, with a duration added.

use gcscope_model::{Nanos, SECOND};
use memchr::{memchr, memchr2};

use super::Problem;
use super::columns::duration_field;
use super::values::{Collector, number, since_epoch, with_unit};
use crate::text::calendar::WallTime;

/// The status and the size follow the request, and are no durations.
const STANDARD_NUMBERS: usize = 2;
/// A count since the epoch that lies further from the line's date is some other number.
const MAX_DISAGREEMENT: u64 = 3600 * SECOND as u64;

pub(super) fn read(line: &[u8], line_number: u64, all: &mut Collector) -> Result<(), Problem> {
    let (mut words, mut time) = (words(line), None);
    for (word, is_quoted) in words.by_ref() {
        if is_quoted && time.is_some() && word.contains(&b' ') {
            break;
        }
        time = refined(time, word).or(time).or_else(|| all.time(word));
    }
    words
        .nth(STANDARD_NUMBERS - 1)
        .and_then(|(size, _)| (size == b"-" || number(size).is_some()).then_some(()))
        .ok_or(Problem::NoRequests)?;

    let (mut named, mut decimal, mut whole) = (None, None, (None, 0));
    for (word, is_quoted) in words {
        if let Some(exact) = refined(time, word) {
            time = Some(exact);
        } else if number(word).is_some() && word.contains(&b'.') {
            decimal = decimal.or(Some(word));
        } else if number(word).is_some() {
            whole = (Some(word), whole.1 + 1);
        } else if named.is_none() && !is_quoted {
            named = named_duration(word);
        }
    }
    // nginx's `$request_time` and Tomcat's `%T` are seconds, with a fraction.
    let (duration, unit) = match (named, decimal, whole) {
        (Some((text, unit)), ..) => (text, unit.or(text.contains(&b'.').then_some(SECOND))),
        (_, Some(text), _) => (text, Some(SECOND)),
        (.., (Some(text), 1)) => (text, None),
        (.., (Some(_), _)) => return Err(Problem::SeveralDurations(line_number)),
        _ => return Err(Problem::NoDurations),
    };
    // The stamp stays unknown: Apache's is the start, nginx's the end, and Tomcat's either.
    if all.is_empty() {
        (all.unit, all.are_of_server) = (unit, true);
    }
    time.filter(|_| all.unit == unit)
        .and_then(|time| all.add(time, duration))
        .ok_or(Problem::NoRequests)
}

/// `date` with its fraction of a second, if `word` is the same time as a count since the epoch.
fn refined(date: Option<WallTime>, word: &[u8]) -> Option<WallTime> {
    let (date, exact) = (date?, since_epoch(word)?);
    (date.unix.abs_diff(exact.unix) < MAX_DISAGREEMENT)
        .then_some(WallTime { unix: exact.unix, ..date })
}

/// Such as `rt=0.012`, `duration_ms="12"` or `12ms`, with the unit that its name gives.
fn named_duration(word: &[u8]) -> Option<(&[u8], Option<Nanos>)> {
    let Some(at) = memchr(b'=', word) else { return with_unit(word).map(|_| (word, None)) };
    let (_, unit) = duration_field(str::from_utf8(&word[..at]).ok()?)?;
    Some((words(&word[at + 1..]).next()?.0, unit))
}

/// The parts between spaces, in brackets or in quotes, each with whether it was in quotes.
fn words(mut rest: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let (&first, inside) = rest.split_first()?;
        let (text, end) = match first {
            b'"' => (inside, closing_quote(inside)),
            b'[' => (inside, memchr(b']', inside)),
            _ => (rest, memchr2(b' ', b'\t', rest)),
        };
        let (word, after) = text.split_at(end.unwrap_or(text.len()));
        rest = after.get(1..).unwrap_or_default();
        Some((word, first == b'"'))
    })
}

pub(super) fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}
