//! Takes apart the lines of `-XX:+PrintGC` and `-XX:+VerboseGC`, in the new form and the old.

use gcscope_input::text::cursor::{Cursor, after, contains};
use gcscope_model::{CauseKind, MILLISECOND, Nanos, SECOND, Space};

pub(super) type Reason = (&'static str, CauseKind);

const REASONS: &[Reason] = &[
    ("Collect on allocation", CauseKind::Allocation),
    ("CollectOnAllocation", CauseKind::Allocation),
    ("java.lang.System.gc()", CauseKind::Explicit),
    ("Hinted GC", CauseKind::Heuristic),
    ("Hint", CauseKind::Heuristic),
    ("Heap Dump Initiated GC", CauseKind::Tooling),
    ("JvmtiEnv ForceGarbageCollection", CauseKind::Tooling),
    ("Diagnostic Command", CauseKind::Tooling),
];

/// Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Row {
    /// The first line of `-XX:+VerboseGC`.
    Header,
    HeapMax(u64),
    Memory(u64),
    Space(Space, u64, u64),
    Collection(Collection),
    /// The old `-XX:+VerboseGC` begins a collection.
    Before {
        number: u32,
        time: Stamp,
    },
    /// It ends one, whose time is on the next line.
    After {
        is_full: bool,
        reason: Option<&'static Reason>,
    },
    CollectionTime(Nanos),
    /// Any other line with the new form's prefix. It `is_telling` if no other runtime writes it.
    Other {
        is_telling: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Stamp {
    Uptime(Nanos),
    Monotonic(Nanos),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Collection {
    pub(super) number: Option<u32>,
    /// The uptime when it ended.
    pub(super) end: Option<Nanos>,
    pub(super) is_full: bool,
    pub(super) reason: Option<&'static Reason>,
    /// In use before and after.
    pub(super) used: Option<(u64, u64)>,
    pub(super) duration: Nanos,
}

impl Row {
    /// Whether only a native image writes it.
    pub(super) fn is_telling(&self) -> bool {
        !matches!(
            self,
            Self::Memory(_) | Self::CollectionTime(_) | Self::Other { is_telling: false }
        )
    }
}

/// The record that `text` is. `None` too for a collection that is not whole.
pub(super) fn parse(text: &[u8]) -> Option<Row> {
    let mut cursor = Cursor(text.trim_ascii());
    if cursor.eat(b"[").is_none() {
        if cursor.eat(b"MaximumHeapSize: ").is_some() {
            return cursor.integer().map(Row::HeapMax);
        }
        cursor.eat(b"collection time: ")?;
        let time = cursor.decimal(1)?;
        return cursor.eat(b" nanoSeconds").map(|()| Row::CollectionTime(time));
    }
    match prefix(cursor) {
        Some((end, number, body)) => new_form(end, number, body),
        None => old_form(cursor),
    }
}

/// `0.063s] GC(0) `. The header of some releases has no number.
fn prefix(mut cursor: Cursor<'_>) -> Option<(Nanos, Option<u32>, Cursor<'_>)> {
    let time = cursor.decimal(SECOND)?;
    cursor.eat(b"s] ")?;
    let mut number = None;
    if cursor.eat(b"GC(").is_some() {
        number = Some(cursor.narrow()?);
        cursor.eat(b") ")?;
    }
    cursor.skip_spaces();
    Some((time, number, cursor))
}

fn new_form(end: Nanos, number: Option<u32>, mut body: Cursor<'_>) -> Option<Row> {
    const SPACES: [(&str, Space); 3] =
        [("Eden: ", Space::Eden), ("Survivor: ", Space::Survivor), ("Old: ", Space::Old)];
    body.eat(b"Pause ");
    if let Some(is_full) = kind(&mut body) {
        let collection = collection(is_full, &mut body, b" ", MILLISECOND)?;
        body.eat(b"ms")?;
        return Some(Row::Collection(Collection { number, end: Some(end), ..collection }));
    }
    let space = SPACES.iter().find_map(|&(name, space)| {
        let (before, after) = change(&mut after(body.0, name.as_bytes())?)?;
        Some(Row::Space(space, before, after))
    });
    let size = |name: &[u8]| after(body.0, name)?.size();
    space
        .or_else(|| (body.0 == b"Using Serial GC").then_some(Row::Header))
        .or_else(|| size(b"Maximum heap size: ").map(Row::HeapMax))
        .or_else(|| size(b"Memory: ").map(Row::Memory))
        .or_else(|| {
            let is_free = after(body.0, b"Free: ").and_then(|mut it| change(&mut it)).is_some();
            let is_cause = reason(body.0).is_some_and(|(words, _)| words.len() == body.0.len());
            Some(Row::Other { is_telling: number.is_some() && (is_free || is_cause) })
        })
}

/// Follows the opening bracket.
fn old_form(mut cursor: Cursor<'_>) -> Option<Row> {
    if cursor.0.starts_with(b"Heap policy parameters:") {
        return Some(Row::Header);
    }
    cursor.eat(b"[");
    let stamp = match cursor.0.first()? {
        b'0'..=b'9' => {
            let count = Nanos::try_from(cursor.integer()?).ok()?;
            Some(match cursor.eat(b" msec: ") {
                Some(()) => Stamp::Uptime(count.checked_mul(MILLISECOND)?),
                None => Stamp::Monotonic(count),
            })
        }
        _ => None,
    };
    if let Some(is_full) = kind(&mut cursor) {
        let collection = collection(is_full, &mut cursor, b", ", SECOND)?;
        cursor.eat(b" secs]")?;
        let end = if let Some(Stamp::Uptime(end)) = stamp { Some(end) } else { None };
        return Some(Row::Collection(Collection { end, ..collection }));
    }
    let time = stamp?;
    if cursor.eat(b" GC: before  epoch: ").is_some() {
        return Some(Row::Before { number: cursor.narrow()?, time });
    }
    cursor.eat(b" GC: after ")?;
    cursor.skip_past(b"cause: ")?;
    Some(Row::After { is_full: contains(cursor.0, b"type: complete"), reason: reason(cursor.0) })
}

/// Whether the collection that is named next is a full one.
fn kind(cursor: &mut Cursor<'_>) -> Option<bool> {
    let is_full = cursor.eat(b"Full GC (").is_some();
    (is_full || cursor.eat(b"Incremental GC (").is_some()).then_some(is_full)
}

fn reason(text: &[u8]) -> Option<&'static Reason> {
    REASONS.iter().find(|(words, _)| text.starts_with(words.as_bytes()))
}

/// `Collect on allocation) 40.00M->30.00M`, then `between` and a count of `unit`.
fn collection(
    is_full: bool,
    cursor: &mut Cursor<'_>,
    between: &[u8],
    unit: Nanos,
) -> Option<Collection> {
    let reason = reason(cursor.0);
    cursor.skip_past(b") ")?;
    let used = Some(change(cursor)?);
    cursor.eat(between)?;
    Some(Collection {
        number: None,
        end: None,
        is_full,
        reason,
        used,
        duration: cursor.decimal(unit)?,
    })
}

/// `40.00M->30.00M`. HotSpot puts a capacity after one size or both.
fn change(cursor: &mut Cursor<'_>) -> Option<(u64, u64)> {
    let before = cursor.size()?;
    cursor.eat(b"->")?;
    Some((before, cursor.size().filter(|_| !cursor.0.starts_with(b"("))?))
}

/// The first record in `text` that only a native image writes, wherever it starts.
pub(super) fn find(text: &[u8]) -> Option<Row> {
    // Bounds the search of a program's line that is full of brackets.
    const MAX_TRIES: usize = 32;
    let starts = memchr::memchr_iter(b'[', text).take(MAX_TRIES);
    starts.filter_map(|at| parse(&text[at..])).find(Row::is_telling)
}

/// Whether `text`, which is no record, holds the start of a collection's line.
pub(super) fn is_piece(text: &[u8]) -> bool {
    contains(text, b"Incremental GC (")
        || after(text, b"[").and_then(prefix).is_some()
        || text.starts_with(b"[Full GC (") && !contains(text, b"K(")
}
