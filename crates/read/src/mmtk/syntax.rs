//! The lines that bpftrace prints when it runs MMTk's `capture.bt`.

use gcscope_model::{MAX_TIME, Nanos};

use super::event::{Detail, Event, MOST_ARGUMENTS, TypeId};
use crate::cursor::{Cursor, after, find_near, starts_with_any};

const MARKER: &[u8] = b"====MMTK:CUT_HERE====";
/// The script's maps that say nothing of use, except that the capture has ended.
const SCRATCH_MAPS: &[&str] = &[
    "@decoded[",
    "@enable_print:",
    "@is_initial_mark:",
    "@stats_enabled:",
    "@thread_in_work[",
    "@thread_work_id[",
];
/// The script's events, apart from those that are a [`Detail`].
const EVENT_NAMES: &[&str] = &[
    "WORK",
    "GC",
    "BUCKET_OPEN",
    "plan_end_of_gc",
    "gen_full_heap",
    "immix_defrag",
    "concurrent_pause_determined",
    "gc_requested",
    "gcrequester_request",
    "add_schedule_collection_packet",
];

#[derive(Debug, PartialEq)]
pub(super) enum Parsed<'a> {
    /// bpftrace's first line.
    Attaching,
    /// The script's first line, since 0.33.
    Marker,
    Row(Row<'a>),
    /// Begins like one of the script's own events, and does not go on like one.
    Garbled {
        is_pause: bool,
    },
    Lost(u64),
    Map(Map<'a>),
}

/// `name,phase,thread,time,arguments...`
#[derive(Debug, PartialEq)]
pub(crate) struct Row<'a> {
    pub(super) name: &'a [u8],
    pub(super) phase: &'a [u8],
    pub(super) thread: u32,
    pub(super) time: Nanos,
    /// `None` for an event that gcscope does not know.
    pub(super) event: Option<Event>,
    arguments: &'a [u8],
}

/// An entry of the maps that bpftrace prints as it exits.
#[derive(Debug, PartialEq)]
pub(super) enum Map<'a> {
    TypeName(TypeId, &'a [u8]),
    Collections(u64),
    Every(u64),
    Harness(bool),
    Scratch,
}

pub(super) fn claims(line: &[u8]) -> bool {
    match parse(line) {
        Some(Parsed::Row(row)) => row.event.is_some(),
        // A capture of no GC at all has nothing else to show before 0.33.
        Some(Parsed::Marker | Parsed::Map(Map::Every(_))) => true,
        _ => false,
    }
}

pub(super) fn parse(line: &[u8]) -> Option<Parsed<'_>> {
    let line = line.trim_ascii();
    if line.starts_with(b"@") {
        return map(line).map(Parsed::Map);
    }
    match Row::parse(line) {
        Some(row) => Some(Parsed::Row(row)),
        None if line == MARKER => Some(Parsed::Marker),
        None => attaching(line).or_else(|| lost(line)).or_else(|| garbled(line)),
    }
}

fn attaching(line: &[u8]) -> Option<Parsed<'static>> {
    let mut cursor = after(line, b"Attaching ").or_else(|| after(line, b"Attached "))?;
    cursor.integer()?;
    cursor.eat(b" probe").map(|()| Parsed::Attaching)
}

fn lost(line: &[u8]) -> Option<Parsed<'static>> {
    let mut cursor = after(line.strip_prefix(b"WARNING: ").unwrap_or(line), b"Lost ")?;
    let count = cursor.integer()?;
    cursor.eat(b" event").map(|()| Parsed::Lost(count))
}

fn garbled(line: &[u8]) -> Option<Parsed<'static>> {
    let name = field(&mut Cursor(line))?;
    is_own(name).then_some(Parsed::Garbled { is_pause: name == b"GC" })
}

fn is_own(name: &[u8]) -> bool {
    EVENT_NAMES.iter().any(|own| own.as_bytes() == name) || Detail::is_probe(name)
}

fn map(line: &[u8]) -> Option<Map<'_>> {
    if let Some(mut cursor) = after(line, b"@type_name[") {
        let type_id = number(&mut cursor)? as TypeId;
        cursor.eat(b"]:")?;
        let name = cursor.0.trim_ascii_start();
        // Later versions of bpftrace put two dots after a string that they cut.
        return Some(Map::TypeName(type_id, name.strip_suffix(b"..").unwrap_or(name)));
    }
    let value = |key: &[u8]| after(line, key)?.integer();
    (value(b"@gc_count: ").map(Map::Collections))
        .or_else(|| value(b"@every: ").map(Map::Every))
        .or_else(|| value(b"@harness: ").map(|flag| Map::Harness(flag != 0)))
        .or_else(|| starts_with_any(line, SCRATCH_MAPS).then_some(Map::Scratch))
}

/// The text up to the next comma, which is stepped over.
#[inline]
fn field<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let length = find_near(cursor.0, b',')?;
    let text = &cursor.0[..length];
    cursor.0 = &cursor.0[length + 1..];
    Some(text)
}

/// A 64-bit register as `%ld`, `%lu` or `%p` prints it. The top bit becomes the sign.
#[inline]
fn number(cursor: &mut Cursor<'_>) -> Option<i64> {
    let mut ahead = *cursor;
    match ahead.wide_integer() {
        Some(value) if !ahead.0.starts_with(b"x") => {
            *cursor = ahead;
            Some(value as i64)
        }
        _ => unusual_number(cursor),
    }
}

/// One that is negative, hexadecimal or of twenty digits.
fn unusual_number(cursor: &mut Cursor<'_>) -> Option<i64> {
    let negative = cursor.eat(b"-").is_some();
    let radix = if cursor.eat(b"0x").is_some() { 16 } else { 10 };
    let mut value: Option<u64> = None;
    while let Some(digit) = cursor.0.first().and_then(|&byte| char::from(byte).to_digit(radix)) {
        value = Some(value.unwrap_or(0).checked_mul(radix.into())?.checked_add(digit.into())?);
        cursor.0 = &cursor.0[1..];
    }
    value.map(|value| if negative { value.wrapping_neg() } else { value } as i64)
}

/// The value of an argument that is a number and nothing else.
pub(super) fn whole_number(argument: &[u8]) -> Option<i64> {
    let mut cursor = Cursor(argument);
    number(&mut cursor).filter(|_| cursor.0.is_empty())
}

impl<'a> Row<'a> {
    /// The row that is all of `line`, if it is of an event that gcscope knows.
    #[inline]
    pub(crate) fn known(line: &'a [u8]) -> Option<Self> {
        Self::parse(line).filter(|row| row.event.is_some())
    }

    #[inline]
    fn parse(line: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor(line);
        let (name, phase) = (field(&mut cursor)?, field(&mut cursor)?);
        let is_phase =
            phase == b"meta" || matches!(phase, [letter] if letter.is_ascii_alphabetic());
        let thread = cursor.narrow().filter(|_| is_phase && !name.is_empty())?;
        cursor.eat(b",")?;
        let time = cursor.wide_integer().filter(|&time| time < MAX_TIME as u64)? as Nanos;
        if !cursor.0.is_empty() {
            cursor.eat(b",")?;
        }
        let mut row = Self { name, phase, thread, time, event: None, arguments: cursor.0 };
        row.event = row.known_event();
        (row.event.is_some() || !is_own(name) || row.is_detail_of_another_version()).then_some(row)
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.arguments.split(|&byte| byte == b',').take(match self.arguments {
            [] => 0,
            _ => usize::MAX,
        })
    }

    fn is_detail_of_another_version(&self) -> bool {
        Detail::is_probe(self.name)
            && !self.arguments.is_empty()
            && self.arguments().all(|argument| whole_number(argument).is_some())
    }

    #[inline]
    fn known_event(&self) -> Option<Event> {
        let (mut values, mut count) = ([0; MOST_ARGUMENTS], 0);
        let mut cursor = Cursor(self.arguments);
        while !cursor.0.is_empty() {
            if count > 0 {
                cursor.eat(b",")?;
            }
            *values.get_mut(count)? = number(&mut cursor)?;
            count += 1;
        }
        Some(match (self.name, self.phase, &values[..count]) {
            (b"WORK", b"B", &[type_id, length, ..]) => {
                Event::PacketStart { type_id: type_id as TypeId, name_length: length as u64 }
            }
            (b"WORK", b"E", &[type_id, ..]) => Event::PacketEnd(type_id as TypeId),
            (b"GC", b"B", _) => Event::PauseStart,
            (b"GC", b"E", _) => Event::PauseEnd,
            (b"BUCKET_OPEN", b"i", &[stage, ..]) => Event::StageOpened(stage),
            (b"plan_end_of_gc", b"B", _) => Event::WrapUpStart,
            (b"plan_end_of_gc", b"E", _) => Event::WrapUpEnd,
            (b"gc_requested" | b"gcrequester_request", b"i", _) => Event::Requested,
            (b"add_schedule_collection_packet", b"i", _) => Event::Scheduled,
            (b"gen_full_heap", b"meta", &[flag, ..]) => Event::FullHeap(flag != 0),
            (b"immix_defrag", b"meta", &[flag, attempts, decision, ..]) => {
                Event::Defrag { defragments: flag != 0, reasons: Some((attempts, decision)) }
            }
            (b"immix_defrag", b"meta", &[flag]) => {
                Event::Defrag { defragments: flag != 0, reasons: None }
            }
            (b"concurrent_pause_determined", b"meta", &[kind, ..]) => Event::ConcurrentPause(kind),
            (probe, b"meta", arguments) => Event::Detail(Detail::find(probe, arguments)?, values),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_that_ran_together_are_garbled() {
        assert_eq!(parse(b"GC,E,7,1200GC,B,7,1300"), Some(Parsed::Garbled { is_pause: true }));
        assert_eq!(parse(b"WORK,E,7,12,9GC,B,7,13"), Some(Parsed::Garbled { is_pause: false }));
        assert_eq!(parse(b"roots,meta,7,12,0,4x"), Some(Parsed::Garbled { is_pause: false }));
    }

    #[test]
    fn other_comma_separated_text_is_not_claimed() {
        assert!(claims(b"GC,B,7,1200"));
        for line in ["hello,i,7,1200", "GC,young,7,1200", "Attaching 3 probes...", "Lost 3 events"]
        {
            assert!(!claims(line.as_bytes()), "{line}");
        }
    }

    #[test]
    fn numbers_span_a_whole_register() {
        assert_eq!(whole_number(b"18446744073709551615"), Some(-1));
        assert_eq!(whole_number(b"18446744073709551616"), None);
        assert_eq!(whole_number(b"-12"), Some(-12));
        assert_eq!(whole_number(b"0x1f"), Some(31));
    }
}
