//! Takes apart the line that Go prints for each cycle.

use gcscope_input::text::cursor::{Cursor, after, contains};
use gcscope_model::{MILLISECOND, Nanos, SECOND};

/// `gc 64 @2.986s 57%: 0.62+35+0.005 ms clock, 1.2+10/23/25+0.011 ms cpu, 40->41->37 MB, 40 MB goal, 2 P`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Row {
    pub(super) number: u32,
    pub(super) start: Nanos,
    /// Sweep termination, concurrent marking and mark termination.
    pub(super) clock: [Nanos; 3],
    /// The first pause; assists, background and idle marking; the second pause.
    pub(super) cpu: [Nanos; 5],
    /// In bytes: in use at the start, in use when marking ended, and marked.
    pub(super) heap: [u64; 3],
    /// Zero if there is none, as with `GOGC=off`.
    pub(super) goal: u64,
    pub(super) processors: u32,
    /// The goroutines' stacks, which Go gives from 1.18.
    pub(super) stacks: Option<u64>,
    pub(super) is_forced: bool,
}

/// The record at the start of `text`. The program's output may follow it.
pub(super) fn parse(text: &[u8]) -> Option<Row> {
    let (number, start, mut cursor) = head(text)?;
    cursor.integer()?;
    cursor.eat(b"%")?;
    if cursor.eat(b" (").is_some() {
        cursor.skip_past(b")")?;
    }
    cursor.eat(b": ")?;
    let cursor = &mut cursor;
    let clock = [time(cursor, b"+")?, time(cursor, b"+")?, time(cursor, b" ms clock, ")?];
    let cpu = [
        time(cursor, b"+")?,
        time(cursor, b"/")?,
        time(cursor, b"/")?,
        time(cursor, b"+")?,
        time(cursor, b" ms cpu, ")?,
    ];
    let heap = [size(cursor, b"->")?, size(cursor, b"->")?, size(cursor, b" MB, ")?];
    let goal = bytes(cursor.integer()?).unwrap_or(0);
    cursor.eat(b" MB goal, ")?;
    let (mut figure, mut stacks) = (cursor.integer()?, None);
    while cursor.eat(b" MB ").is_some() {
        stacks = if cursor.0.starts_with(b"stacks") { bytes(figure) } else { stacks };
        cursor.skip_past(b" ")?;
        figure = cursor.integer()?;
    }
    let processors = figure.try_into().ok()?;
    cursor.eat(b" P")?;
    let is_forced = cursor.0.starts_with(b" (forced)");
    Some(Row { number, start, clock, cpu, heap, goal, processors, stacks, is_forced })
}

#[inline(always)]
fn head(text: &[u8]) -> Option<(u32, Nanos, Cursor<'_>)> {
    let mut cursor = after(text, b"gc ")?;
    let number = cursor.narrow()?;
    cursor.eat(b" @")?;
    let start = cursor.decimal(SECOND)?;
    cursor.eat(b"s ")?;
    Some((number, start, cursor))
}

#[inline(always)]
fn time(cursor: &mut Cursor<'_>, then: &[u8]) -> Option<Nanos> {
    // Bounded so that the figures of one line can be added.
    let time = cursor.decimal(MILLISECOND).filter(|&time| time < Nanos::MAX / 16)?;
    cursor.eat(then).map(|()| time)
}

#[inline(always)]
fn size(cursor: &mut Cursor<'_>, then: &[u8]) -> Option<u64> {
    let size = bytes(cursor.integer()?)?;
    cursor.eat(then).map(|()| size)
}

/// `None` for more than any machine has.
#[inline(always)]
fn bytes(mebibytes: u64) -> Option<u64> {
    (mebibytes <= u32::MAX.into()).then_some(mebibytes << 20)
}

/// The first whole record in `text`, wherever it starts.
pub(super) fn find(text: &[u8]) -> Option<Row> {
    // Few of a program's lines hold the sign before the stamp.
    memchr::memchr(b'@', text)?;
    memchr::memchr_iter(b'g', text).find_map(|at| parse(&text[at..]))
}

/// Whether `text` begins as a record does.
pub(super) fn opens(text: &[u8]) -> bool {
    head(text).is_some()
}

/// Whether `text` holds a piece of a record that other output has cut apart.
pub(super) fn is_piece(text: &[u8]) -> bool {
    let is_start = |mut rest: Cursor<'_>| rest.integer().is_some() && rest.eat(b" @").is_some();
    after(text, b"gc ").is_some_and(is_start)
        || memchr::memchr(b'+', text).is_some() && contains(text, b" ms clock, ")
}
