//! Takes apart the lines of `gc.DEBUG_STATS`, and those of the hook that `gcscope record` installs.

use gcscope_input::text::cursor::{Cursor, after};
use gcscope_model::{Nanos, SECOND};

pub(super) const HOOK: &[u8] = b"gcscope-python: ";
pub(super) const STATS: &[u8] = b"gc: ";

#[derive(Clone, Copy, Debug)]
pub(super) enum Row {
    Stats(Stats),
    Hook { pid: u64, time: Nanos, event: Hooked },
}

/// One of the four lines for a collection.
#[derive(Clone, Copy, Debug)]
pub(super) enum Stats {
    Collecting {
        generation: u8,
    },
    /// The objects in each generation.
    Tracked([u64; 3]),
    Frozen(u64),
    Done(Done),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Done {
    pub(super) unreachable: u64,
    pub(super) elapsed: Nanos,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Hooked {
    Start { version: [u32; 3], thresholds: Option<[u32; 3]> },
    Collection { generation: u8, done: Done },
    Settings { thresholds: [u32; 3], frozen: u64 },
    Exit,
}

/// The record at the start of `text`, and the rest of the line.
#[inline]
pub(super) fn parse(text: &[u8]) -> Option<(Row, &[u8])> {
    if let Some(mut cursor) = after(text, STATS) {
        return Some((Row::Stats(stats(&mut cursor)?), cursor.0));
    }
    let mut cursor = after(text, HOOK)?;
    cursor.eat(b"pid ")?;
    let pid = cursor.integer()?;
    cursor.eat(b" @")?;
    let time = cursor.decimal(SECOND)?;
    Some((Row::Hook { pid, time, event: hooked(&mut cursor)? }, cursor.0))
}

/// Every whole record in `text`, wherever it starts.
pub(super) fn all(text: &[u8]) -> impl Iterator<Item = Row> {
    // Few of a program's lines are searched further than this.
    let text = if gcscope_input::text::cursor::contains(text, b"gc") { text } else { &[] };
    memchr::memchr_iter(b'g', text).filter_map(move |at| Some(parse(&text[at..])?.0))
}

#[inline]
fn stats(cursor: &mut Cursor<'_>) -> Option<Stats> {
    if cursor.eat(b"collecting generation ").is_some() {
        let generation = generation(cursor)?;
        cursor.eat(b"...").map(|()| Stats::Collecting { generation })
    } else if cursor.eat(b"objects in each generation: ").is_some() {
        three(cursor, b" ").map(Stats::Tracked)
    } else if cursor.eat(b"objects in permanent generation: ").is_some() {
        cursor.integer().map(Stats::Frozen)
    } else {
        cursor.eat(b"done, ")?;
        done(cursor).map(Stats::Done)
    }
}

/// `686 unreachable, 0 uncollectable, 0.0001s elapsed`. Old releases leave out counts of zero.
#[inline]
fn done(cursor: &mut Cursor<'_>) -> Option<Done> {
    let mut counts = *cursor;
    let unreachable = counts.integer().filter(|_| counts.eat(b" unreachable, ").is_some());
    if unreachable.is_some() {
        counts.integer()?;
        counts.eat(b" uncollectable, ")?;
        *cursor = counts;
    }
    let elapsed = cursor.decimal(SECOND)?;
    cursor.eat(b"s elapsed").map(|()| Done { unreachable: unreachable.unwrap_or(0), elapsed })
}

fn hooked(cursor: &mut Cursor<'_>) -> Option<Hooked> {
    if cursor.eat(b" generation ").is_some() {
        let generation = generation(cursor)?;
        cursor.eat(b", ")?;
        Some(Hooked::Collection { generation, done: done(cursor)? })
    } else if cursor.eat(b" start, version ").is_some() {
        let version = three(cursor, b".")?;
        let thresholds = cursor.skip_past(b", thresholds ").and_then(|()| three(cursor, b" "));
        Some(Hooked::Start { version, thresholds })
    } else if cursor.eat(b" thresholds ").is_some() {
        let thresholds = three(cursor, b" ")?;
        let frozen = cursor.eat(b", ").and_then(|()| cursor.integer()).unwrap_or(0);
        Some(Hooked::Settings { thresholds, frozen })
    } else {
        cursor.eat(b" exit").map(|()| Hooked::Exit)
    }
}

fn generation(cursor: &mut Cursor<'_>) -> Option<u8> {
    cursor.narrow().filter(|&generation| generation <= 2)
}

#[inline]
fn three<T: TryFrom<u64>>(cursor: &mut Cursor<'_>, between: &[u8]) -> Option<[T; 3]> {
    let first = cursor.narrow()?;
    cursor.eat(between)?;
    let second = cursor.narrow()?;
    cursor.eat(between)?;
    Some([first, second, cursor.narrow()?])
}
