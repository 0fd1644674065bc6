//! The line that `capture.bt` prints for each event.

use gcscope_model::{MAX_TIME, Nanos};

use super::event::{Detail, Event, MAX_ARGUMENTS, TypeId};
use gcscope_input::text::cursor::{Cursor, find_near};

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

impl<'a> Row<'a> {
    /// The row that is all of `line`, if it is of an event that gcscope knows.
    #[inline]
    pub(crate) fn known(line: &'a [u8]) -> Option<Self> {
        Self::parse(line).filter(|row| row.event.is_some())
    }

    #[inline]
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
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
        let (mut values, mut count) = ([0; MAX_ARGUMENTS], 0);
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

pub(super) fn is_own(name: &[u8]) -> bool {
    EVENT_NAMES.iter().any(|own| own.as_bytes() == name) || Detail::is_probe(name)
}

/// The text up to the next comma, which is stepped over.
#[inline]
pub(super) fn field<'a>(cursor: &mut Cursor<'a>) -> Option<&'a [u8]> {
    let length = find_near(cursor.0, b',')?;
    let text = &cursor.0[..length];
    cursor.0 = &cursor.0[length + 1..];
    Some(text)
}

/// A 64-bit register as `%ld`, `%lu` or `%p` prints it. The top bit becomes the sign.
#[inline]
pub(super) fn number(cursor: &mut Cursor<'_>) -> Option<i64> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_span_a_whole_register() {
        assert_eq!(whole_number(b"18446744073709551615"), Some(-1));
        assert_eq!(whole_number(b"18446744073709551616"), None);
        assert_eq!(whole_number(b"-12"), Some(-12));
        assert_eq!(whole_number(b"0x1f"), Some(31));
    }
}
