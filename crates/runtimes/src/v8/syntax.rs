//! Takes apart the lines of `--trace-gc`. Those of `--trace-gc-nvp` go on in [`pairs`].

use gcscope_input::text::cursor::{Cursor, after, contains, find_near};
use gcscope_model::{MILLISECOND, Nanos};

use super::pairs::{self, Details};
use super::words::{self, Collection, Reason};

/// `[14095:0x180896f0]      176 ms: `
#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix {
    pub(super) pid: u64,
    /// The address of the isolate.
    pub(super) isolate: u64,
    /// Since the isolate was made.
    pub(super) time: Nanos,
}

/// One collection. Sizes are in bytes.
#[derive(Debug)]
pub(super) struct Row {
    pub(super) prefix: Prefix,
    pub(super) collection: &'static Collection,
    pub(super) pause: Nanos,
    /// In use before and after. `None` if the line was cut short of them.
    pub(super) used: Option<(u64, u64)>,
    pub(super) committed: u64,
    pub(super) marking: Option<Marking>,
    pub(super) reason: Option<&'static Reason>,
    /// What only `--trace-gc-nvp` tells.
    pub(super) details: Option<Box<Details>>,
    /// Nothing that is read can be missing from its end.
    pub(super) is_whole: bool,
}

/// The incremental marking that a pause ends.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marking {
    /// The sum of its steps on the program's thread.
    pub(super) steps: Nanos,
    /// From its start to the end of the pause.
    pub(super) elapsed: Nanos,
}

/// The prefix at the start of `text`, and what follows it.
#[inline]
pub(super) fn prefix(text: &[u8]) -> Option<(Prefix, &[u8])> {
    let mut cursor = after(text, b"[")?;
    let pid = cursor.integer()?;
    cursor.eat(b":")?;
    // Windows writes an address without it.
    cursor.eat(b"0x");
    let mut isolate = 0_u64;
    while let Some(digit) = cursor.0.first().and_then(|&byte| char::from(byte).to_digit(16)) {
        (isolate, cursor.0) = (isolate << 4 | u64::from(digit), &cursor.0[1..]);
    }
    if cursor.eat(b":").is_some() {
        cursor.integer()?;
    }
    cursor.eat(b"]")?;
    cursor.skip_spaces();
    let time = cursor.decimal(MILLISECOND)?;
    cursor.eat(b" ms: ")?;
    Some((Prefix { pid, isolate, time }, cursor.0))
}

/// The parts of `text` that each begin with a prefix, and run up to the next.
pub(super) fn entries(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let starts = memchr::memchr_iter(b'[', text).filter(|&at| prefix(&text[at..]).is_some());
    let mut starts = starts.peekable();
    std::iter::from_fn(move || Some(&text[starts.next()?..*starts.peek().unwrap_or(&text.len())]))
}

/// Whether `body`, which follows a prefix, begins as a collection's does.
pub(super) fn is_collection(body: &[u8]) -> bool {
    let has_figures = |rest: &[u8]| matches!(rest, [] | [b' '] | [b' ', b'0'..=b'9' | b'(', ..]);
    Collection::named(body).is_some_and(|(_, rest)| has_figures(rest)) || pairs::begin(body)
}

/// Whether `text` begins with a collection, whole or not.
pub(super) fn opens(text: &[u8]) -> bool {
    prefix(text).is_some_and(|(_, body)| is_collection(body))
}

/// The collection that `text` is.
pub(super) fn parse(text: &[u8]) -> Option<Row> {
    let (prefix, body) = prefix(text)?;
    let Some((collection, rest)) = Collection::named(body) else {
        return pairs::parse(prefix, body);
    };
    let cursor = &mut Cursor(rest);
    // Such as "(reduce)".
    while cursor.eat(b" (").is_some() {
        cursor.skip_past(b")")?;
    }
    cursor.eat(b" ")?;
    let [before, _, after, committed] = [
        size(cursor, b" (")?,
        size(cursor, b") -> ")?,
        size(cursor, b" (")?,
        size(cursor, b") MB, ")?,
    ];
    if cursor.eat(b"pooled: ").is_some() {
        size(cursor, b" MB, ")?;
    }
    let pause = cursor.decimal(MILLISECOND)?;
    cursor.eat(b" / ")?;
    cursor.decimal(MILLISECOND)?;
    cursor.eat(b" ms")?;
    // The repeats after a crash run together on one line.
    if find_near(cursor.0, b'[').is_some() && contains(cursor.0, b" ms: ") {
        return None;
    }
    cursor.skip_spaces();
    let marking = cursor.eat(b"(+ ").map(|()| marking(cursor).unwrap_or_default());
    let is_whole = cursor.eat(b"(average mu").is_some();
    if is_whole && cursor.skip_past(b")").is_none() {
        cursor.0 = &[];
    }
    cursor.skip_spaces();
    let (used, reason) = (Some((before, after)), words::reason(cursor.0));
    Some(Row {
        prefix,
        collection,
        pause,
        used,
        committed,
        marking,
        reason,
        details: None,
        is_whole,
    })
}

/// `37.6 ms in 53 steps since start of marking, biggest step 20.1 ms, walltime since start of marking 60 ms)`
fn marking(cursor: &mut Cursor<'_>) -> Option<Marking> {
    let steps = cursor.decimal(MILLISECOND)?;
    let mut elapsed = || {
        cursor.skip_past(b"walltime since start of marking ")?;
        let elapsed = cursor.decimal(MILLISECOND)?;
        cursor.eat(b" ms)")?;
        cursor.skip_spaces();
        Some(elapsed)
    };
    Some(Marking { steps, elapsed: elapsed().unwrap_or(0) })
}

#[inline(always)]
fn size(cursor: &mut Cursor<'_>, then: &[u8]) -> Option<u64> {
    let bytes = cursor.decimal(1 << 20)?.cast_unsigned();
    cursor.eat(then).map(|()| bytes)
}
