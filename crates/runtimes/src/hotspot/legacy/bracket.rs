//! Tells what an opening bracket begins. Heap summaries, class histograms and programs all print
//! brackets that never close, so only those that are known or stamped count as open.

use gcscope_model::{CpuTime, MILLISECOND, SECOND};

use super::concurrent;
use super::names::{ENCLOSING_STEPS, GENERATION_NAMES, GENERATIONS, SHENANDOAH_STEPS};
use super::scan::{Found, ending};
use super::sizes::{G1Heap, Sizes};
use super::token::{Note, Opener, Token};
use gcscope_input::text::cursor::{Cursor, after, contains, find, starts_with_any};

fn is_wordy(byte: u8) -> bool {
    matches!(byte, b'A'..=b'Z' | b'a'..=b'z' | b' ' | b'-' | b'&' | b'(' | b')')
}

const LONGEST_NAME: usize = 64;
/// G1 indents the parts of a phase by this much.
const PART_INDENT: usize = 6;

/// The words that begin a text, and what follows them.
type Named<'a> = (&'a [u8], &'a [u8]);

/// Reads what follows a `[` that has `indent` spaces before it.
pub(super) fn parse(text: &[u8], stamped: bool, indent: usize) -> Option<Found<'_>> {
    if let Some(rest) = text.strip_prefix(b"GC ").filter(|rest| rest.starts_with(b"concurrent-")) {
        return Some(figures(text, concurrent::g1(rest)));
    }
    let cms = text.strip_prefix(b"AS").unwrap_or(text).strip_prefix(b"CMS-");
    if let Some(rest) = cms.filter(|rest| rest.starts_with(b"concurrent-")) {
        return Some(figures(text, concurrent::cms(rest)));
    }
    if let Some(cursor) = after(text, b"Times: ") {
        return times(cursor).or_else(|| unknown(text, words(text), false));
    }
    if text.starts_with(b"YG occupancy") {
        return Some((Token::Note(Note::Remark), enclosed(text).map_or(text, |(_, rest)| rest)));
    }
    let is_ignored = text.starts_with(b"GC Worker ")
        || text.starts_with(b"G1Ergonomics ")
        || text.starts_with(b"Unloading class ");
    if is_ignored {
        return Some((Token::Ignored, enclosed(text).map_or(text, |(_, rest)| rest)));
    }
    let named = words(text);
    if let found @ Some(_) = g1_row(text, named, indent) {
        return found;
    }
    if let Some((_, rest)) = ENCLOSING_STEPS.of(text).next() {
        return Some((Token::Step(&text[..text.len() - rest.len()]), rest));
    }
    pause(text, stamped)
        .or_else(|| generation(text))
        .or_else(|| shenandoah(text, named))
        .or_else(|| unknown(text, named, stamped))
}

/// What was `found`, or else a token that passes over the record in `text`.
fn figures<'a>(text: &'a [u8], found: Option<Found<'a>>) -> Found<'a> {
    found.unwrap_or_else(|| (Token::Unreadable, enclosed(text).map_or(text, |(_, rest)| rest)))
}

/// The text up to the closing bracket and after it, if no other bracket opens first.
#[inline]
pub(super) fn enclosed(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = match text {
        [b']', ..] => 0,
        _ => memchr::memchr2(b'[', b']', text).filter(|&end| text[end] == b']')?,
    };
    Some((&text[..end], &text[end + 1..]))
}

#[inline]
pub(super) fn words(text: &[u8]) -> Named<'_> {
    let (name, rest) =
        text.split_at(text.iter().take(LONGEST_NAME).take_while(|&&it| is_wordy(it)).count());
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
    if !matches!(text, [b'G', b'C', ..] | [b'F', b'u', ..]) {
        return None;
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
    GENERATION_NAMES.of(text).find_map(|(index, rest)| {
        let generation = &GENERATIONS[index];
        // Rules out a program's `[CMS]` and `[Permissions]`.
        let fits = match generation.timed {
            true => !rest.starts_with(b"]"),
            false => rest.trim_ascii_start().starts_with(b":"),
        };
        fits.then_some((Token::Generation(generation), rest))
    })
}

fn shenandoah<'a>(text: &'a [u8], (name, rest): Named<'a>) -> Option<Found<'a>> {
    SHENANDOAH_STEPS.of(text).next()?;
    // Another thread's message can follow the name on its line.
    let name = name.windows(2).position(|pair| pair == b"  ").map_or(name, |end| &name[..end]);
    let name = ["Total time", "Application time", "Cancelling", "Failed to"]
        .iter()
        .find_map(|message| find(name, message.as_bytes()))
        .map_or(name, |end| &name[..end]);
    (!rest.starts_with(b"]")).then(|| (Token::Shenandoah(name), &text[name.len()..]))
}

fn unknown<'a>(text: &'a [u8], (name, after_name): Named<'a>, stamped: bool) -> Option<Found<'a>> {
    let Some((inside, rest)) = enclosed(text) else {
        return (stamped && !name.is_empty()).then_some((Token::Step(name), after_name));
    };
    if !inside.ends_with(b" secs") {
        return Some((Token::Ignored, rest));
    }
    let comma = memchr::memrchr_iter(b',', inside).find(|&at| text[at..].starts_with(b", "));
    Some(match comma.and_then(|comma| ending(&text[comma + 2..])) {
        Some((Token::Seconds(duration), _)) if !name.is_empty() => {
            (Token::WholeStep(name, duration), rest)
        }
        _ => (Token::Ignored, rest),
    })
}

fn times(mut cursor: Cursor<'_>) -> Option<Found<'_>> {
    let user = cursor.eat(b"user=").and_then(|()| cursor.decimal(SECOND))?;
    let system = cursor.eat(b" sys=").and_then(|()| cursor.decimal(SECOND))?;
    let real = cursor.eat(b", real=").and_then(|()| cursor.decimal(SECOND))?;
    let times = CpuTime::new(user, system, real);
    cursor.eat(b" secs]")?;
    Some((Token::Times(times), cursor.0))
}

fn g1_row<'a>(text: &'a [u8], (name, rest): Named<'a>, indent: usize) -> Option<Found<'a>> {
    let mut cursor = Cursor(text);
    let token = if text.starts_with(b"Eden: ") || text.starts_with(b" ") {
        G1Heap::parse(&mut cursor).map(|_| Token::G1Heap(text))?
    } else {
        cursor = after(rest, b":")?;
        cursor.skip_spaces();
        let duration = cursor.decimal(MILLISECOND)?;
        cursor.eat(b" ms")?;
        Token::G1Phase { name, duration, depth: u8::from(indent >= PART_INDENT) }
    };
    Some((token, enclosed(cursor.0)?.1))
}
