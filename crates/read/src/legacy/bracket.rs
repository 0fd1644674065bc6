//! Tells what an opening bracket begins. Heap summaries, class histograms and programs all print
//! brackets that never close, so only those that are known or stamped count as open.

use gcscope_model::{CpuTime, MILLISECOND, SECOND};

use super::names::{ENCLOSING_STEPS, GENERATIONS, SHENANDOAH_STEPS};
use super::scan::{Found, ending};
use super::sizes::Sizes;
use super::token::{Concurrent, Event, Family, Note, Opener, Token};
use crate::cursor::{Cursor, after, contains, find, starts_with_any};

const LONGEST_NAME: usize = 64;
/// G1 indents the parts of a phase by this much.
const PART_INDENT: usize = 6;

/// Reads what follows a `[` that has `indent` spaces before it.
pub(super) fn parse(text: &[u8], stamped: bool, indent: usize) -> Option<Found<'_>> {
    if let Some(rest) = text.strip_prefix(b"GC ").filter(|rest| rest.starts_with(b"concurrent-")) {
        return Some(figures(text, g1_concurrent(rest)));
    }
    let cms = text.strip_prefix(b"AS").unwrap_or(text).strip_prefix(b"CMS-");
    if let Some(rest) = cms.filter(|rest| rest.starts_with(b"concurrent-")) {
        return Some(figures(text, cms_concurrent(rest)));
    }
    if let Some(cursor) = after(text, b"Times: ") {
        return times(cursor).or_else(|| unknown(text, false));
    }
    if text.starts_with(b"YG occupancy") {
        return Some((Token::Note(Note::Remark), enclosed(text).map_or(text, |(_, rest)| rest)));
    }
    if starts_with_any(text, &["Unloading class ", "GC Worker ", "G1Ergonomics "]) {
        return Some((Token::Ignored, enclosed(text).map_or(text, |(_, rest)| rest)));
    }
    let known_step = || {
        let name = ENCLOSING_STEPS.iter().find(|name| text.starts_with(name.as_bytes()))?;
        let (name, rest) = text.split_at(name.len());
        Some((Token::Step(name), rest))
    };
    g1_row(text, indent)
        .or_else(known_step)
        .or_else(|| pause(text, stamped))
        .or_else(|| generation(text))
        .or_else(|| shenandoah(text))
        .or_else(|| unknown(text, stamped))
}

/// What was `found`, or else a token that passes over the record in `text`.
fn figures<'a>(text: &'a [u8], found: Option<Found<'a>>) -> Found<'a> {
    found.unwrap_or_else(|| (Token::Unreadable, enclosed(text).map_or(text, |(_, rest)| rest)))
}

/// The text up to the closing bracket and after it, if no other bracket opens first.
fn enclosed(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = memchr::memchr2(b'[', b']', text).filter(|&end| text[end] == b']')?;
    Some((&text[..end], &text[end + 1..]))
}

/// Splits `text` after the words that begin it.
fn words(text: &[u8]) -> (&[u8], &[u8]) {
    let is_wordy = |byte: &&u8| byte.is_ascii_alphabetic() || b" -&()".contains(byte);
    let (name, rest) = text.split_at(text.iter().take(LONGEST_NAME).take_while(is_wordy).count());
    (name.trim_ascii_end(), rest)
}

fn pause(text: &[u8], stamped: bool) -> Option<Found<'_>> {
    const OPENERS: [(&[u8], Opener); 5] = [
        (b"GC pause", Opener::G1Pause),
        (b"GC remark", Opener::G1Remark),
        (b"GC cleanup", Opener::G1Cleanup),
        (b"GC", Opener::Gc),
        (b"Full GC", Opener::FullGc),
    ];
    const SEQUELS: &[&str] =
        &["[", "{", "--", ",", "(", "Adaptive", "Before GC", "TLAB", "invoke="];
    // Without details, JDK 5 and 6 name the young collector where later ones write `GC`.
    if let Some(rest @ [b'0'..=b'9', ..]) = text.strip_prefix(b"ParNew ")
        && Sizes::transition(&mut Cursor(rest)).is_some()
    {
        return Some((Token::Pause(Opener::Gc, None), rest));
    }
    let (opener, rest) =
        OPENERS.iter().find_map(|(name, opener)| Some((*opener, text.strip_prefix(*name)?)))?;
    let rest = rest.trim_ascii_start();
    let has_figures = |inside| contains(inside, b"->") || contains(inside, b" secs");
    if enclosed(rest).is_some_and(|(inside, _)| !has_figures(inside)) {
        return None;
    }
    if let Some((cause, rest)) = cause(rest) {
        return Some((Token::Pause(opener, Some(cause)), rest));
    }
    let is_record = stamped || matches!(rest, [] | [b'0'..=b'9' | b'#', ..]);
    (is_record || starts_with_any(rest, SEQUELS)).then_some((Token::Pause(opener, None), rest))
}

/// Reads `(Allocation Failure)` or `(System.gc())`.
fn cause(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.strip_prefix(b"(")?;
    let close = text.iter().take(LONGEST_NAME).position(|&byte| byte == b')')?;
    let (cause, rest) = text.split_at(close + usize::from(text[..close].ends_with(b"(")));
    let is_cause = cause.first()?.is_ascii_uppercase() && !cause.contains(&b':');
    Some((cause, rest.strip_prefix(b")").filter(|_| is_cause)?))
}

fn generation(text: &[u8]) -> Option<Found<'_>> {
    GENERATIONS.iter().find_map(|generation| {
        let rest = text.strip_prefix(generation.name.as_bytes())?;
        // Rules out a program's `[CMS]` and `[Permissions]`.
        let fits = match generation.timed {
            true => !rest.starts_with(b"]"),
            false => rest.trim_ascii_start().starts_with(b":"),
        };
        fits.then_some((Token::Generation(generation), rest))
    })
}

fn shenandoah(text: &[u8]) -> Option<Found<'_>> {
    let (name, rest) = starts_with_any(text, SHENANDOAH_STEPS).then(|| words(text))?;
    // Another thread's message can follow the name on its line.
    let name = name.windows(2).position(|pair| pair == b"  ").map_or(name, |end| &name[..end]);
    let name = ["Total time", "Application time", "Cancelling", "Failed to"]
        .iter()
        .find_map(|message| find(name, message.as_bytes()))
        .map_or(name, |end| &name[..end]);
    (!rest.starts_with(b"]")).then(|| (Token::Shenandoah(name), &text[name.len()..]))
}

fn unknown(text: &[u8], stamped: bool) -> Option<Found<'_>> {
    let (name, after_name) = words(text);
    let Some((inside, rest)) = enclosed(text) else {
        return (stamped && !name.is_empty()).then_some((Token::Step(name), after_name));
    };
    let comma = memchr::memrchr_iter(b',', inside).find(|&at| text[at..].starts_with(b", "));
    Some(match comma.and_then(|comma| ending(&text[comma + 2..])) {
        Some((Token::Seconds(duration), _)) if !name.is_empty() => {
            (Token::WholeStep(name, duration), rest)
        }
        _ => (Token::Ignored, rest),
    })
}

fn times(mut cursor: Cursor<'_>) -> Option<Found<'_>> {
    let mut field = |label: &[u8]| cursor.eat(label).and_then(|()| cursor.decimal(SECOND));
    let times = CpuTime::new(field(b"user=")?, field(b" sys=")?, field(b", real=")?);
    cursor.eat(b" secs]")?;
    Some((Token::Times(times), cursor.0))
}

fn g1_row(text: &[u8], indent: usize) -> Option<Found<'_>> {
    let mut cursor = Cursor(text);
    let mut sizes = |label: &[u8]| cursor.eat(label).and_then(|()| Sizes::transition(&mut cursor));
    let token = if text.starts_with(b"Eden: ") {
        let young = Some([sizes(b"Eden: ")?, sizes(b" Survivors: ")?]);
        Token::G1Heap { young, total: sizes(b" Heap: ")? }
    } else if text.starts_with(b" ") {
        Token::G1Heap { young: None, total: sizes(b" ")? }
    } else {
        let (name, rest) = words(text);
        cursor = after(rest, b":")?;
        cursor.skip_spaces();
        let duration = cursor.decimal(MILLISECOND)?;
        cursor.eat(b" ms")?;
        Token::G1Phase { name, duration, depth: u8::from(indent >= PART_INDENT) }
    };
    Some((token, enclosed(cursor.0)?.1))
}

/// Reads `concurrent-mark-start]` or `concurrent-mark: 0.476/10.257 secs]`.
fn cms_concurrent(text: &[u8]) -> Option<Found<'_>> {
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
fn g1_concurrent(text: &[u8]) -> Option<Found<'_>> {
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
