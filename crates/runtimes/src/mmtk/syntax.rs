//! The lines that bpftrace prints when it runs MMTk's `capture.bt`.

use super::event::TypeId;
use super::row::{Row, field, is_own, number};
use gcscope_input::text::cursor::{Cursor, after, starts_with_any};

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
}
