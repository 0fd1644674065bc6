//! Takes apart the lines of `--trace-gc-nvp`: `name=value` pairs, or one flat object of JSON.

use gcscope_input::text::cursor::{Cursor, find_near};
use gcscope_model::{MILLISECOND, Nanos};

use super::syntax::{Marking, Prefix, Row};
use super::words::{self, Collection, Reason};

/// The steps of a pause that do not overlap.
#[rustfmt::skip]
pub(super) const PHASES: [&str; 8] = [
    "scavenge.roots", "scavenge.parallel", "scavenge.weak",
    "mark", "clear", "evacuate", "sweep", "finish",
];

const JSON_START: &[u8] = b"GC: {";

/// Sizes are in bytes.
#[derive(Debug, Default)]
pub(super) struct Details {
    /// In the order of [`PHASES`].
    pub(super) phases: [Option<Nanos>; PHASES.len()],
    pub(super) allocated: Option<u64>,
    pub(super) promoted: Option<u64>,
    /// What stayed in the young generation.
    pub(super) survived: Option<u64>,
    pub(super) young_capacity: Option<u64>,
    /// Releases before the JSON give no reasons.
    pub(super) has_reason: bool,
}

#[derive(Default)]
struct Pairs {
    collection: Option<&'static Collection>,
    reason: Option<&'static Reason>,
    pause: Option<Nanos>,
    before: Option<u64>,
    after: Option<u64>,
    committed: Option<u64>,
    marking: Marking,
    is_incremental: bool,
    details: Details,
}

/// Whether `body` begins as such a line does.
pub(super) fn begin(body: &[u8]) -> bool {
    body.starts_with(b"pause=") || body.starts_with(JSON_START)
}

pub(super) fn parse(prefix: Prefix, body: &[u8]) -> Option<Row> {
    begin(body).then_some(())?;
    let json = body.strip_prefix(JSON_START);
    let (text, between, within) = json.map_or((body, b' ', b'='), |json| (json, b',', b':'));
    let (mut pairs, mut start) = (Pairs::default(), 0);
    // This leaves out the last pair, which may be cut and is none that is read.
    for end in memchr::memchr_iter(between, text) {
        let pair = &text[std::mem::replace(&mut start, end + 1)..end];
        if let Some(at) = find_near(pair, within) {
            pairs.take(unquoted(&pair[..at]), unquoted(&pair[at + 1..]));
        }
    }
    let (collection, used) = (pairs.collection?, pairs.before.zip(pairs.after));
    let is_incremental = collection.is_major && (pairs.is_incremental || pairs.marking.steps > 0);
    Some(Row {
        prefix,
        collection,
        pause: pairs.pause?,
        used,
        committed: pairs.committed.unwrap_or(0),
        marking: is_incremental.then_some(pairs.marking),
        reason: pairs.reason,
        is_whole: if json.is_some() { text.ends_with(b"}") } else { used.is_some() },
        details: Some(Box::new(pairs.details)),
    })
}

impl Pairs {
    #[inline]
    fn take(&mut self, name: &[u8], value: &[u8]) {
        let time = || all_of(value, |cursor| cursor.decimal(MILLISECOND));
        let count = || all_of(value, |cursor| cursor.integer().filter(|&count| count < 1 << 60));
        let details = &mut self.details;
        match name {
            b"pause" => self.pause = self.pause.or_else(time),
            b"gc" => self.collection = self.collection.or_else(|| Collection::abbreviated(value)),
            b"reason" => (self.reason, details.has_reason) = (words::reason(value), true),
            b"total_size_before" | b"start_object_size" => self.before = count(),
            b"total_size_after" | b"end_object_size" => self.after = count(),
            b"end_memory_size" => self.committed = count(),
            b"allocated" => details.allocated = count(),
            b"promoted" => details.promoted = count(),
            b"semi_space_copied" | b"new_space_survived" => details.survived = count(),
            b"new_space_capacity" => details.young_capacity = count(),
            b"is_incremental" => self.is_incremental |= value == b"true",
            b"incremental_steps_count" => self.is_incremental |= count() > Some(0),
            b"incremental" => self.marking.steps = time().unwrap_or(0),
            b"incremental_walltime_duration" => self.marking.elapsed = time().unwrap_or(0),
            _ => {
                if let Some(index) = PHASES.iter().position(|phase| phase.as_bytes() == name) {
                    details.phases[index] = time();
                }
            }
        }
    }
}

#[inline]
fn unquoted(text: &[u8]) -> &[u8] {
    if let [b'"', inside @ .., b'"'] = text { inside } else { text }
}

#[inline]
fn all_of<T>(value: &[u8], read: impl Fn(&mut Cursor<'_>) -> Option<T>) -> Option<T> {
    let mut cursor = Cursor(value);
    read(&mut cursor).filter(|_| cursor.0.is_empty())
}
