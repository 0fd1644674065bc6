//! The outer layer of a nettrace file: a header, then objects that each name their type.

use gcscope_input::text::calendar::WallTime;
use gcscope_model::{Nanos, SECOND};

use super::fields::Fields;

pub(super) const MAGIC: &[u8] = b"Nettrace";
const HEADER: &[u8] = b"Nettrace\x14\0\0\0!FastSerialization.1";
/// An object begins, its type begins, and that has no type itself.
const OBJECT_START: &[u8] = &[5, 5, 1];
const OBJECT_END: u8 = 6;
const STREAM_END: u8 = 1;
const MAX_TYPE_NAME: usize = 64;
/// The runtime writes blocks of 100 KB.
const MAX_BLOCK: usize = 16 << 20;
const TRACE_LENGTH: usize = 48;
/// The newest versions of a trace and of a block that this reads.
const MAX_VERSIONS: (u32, u32) = (5, 2);

/// What a file that begins with `head` is, if it is a version that is not read.
pub(super) fn refuses(head: &[u8]) -> Option<&'static str> {
    let is_newer = head.strip_prefix(MAGIC)?.starts_with(&[0; 4]) || {
        let mut fields = Fields(head.strip_prefix(HEADER)?.strip_prefix(OBJECT_START)?);
        fields.u32().and_then(|_| fields.u32())? > MAX_VERSIONS.0
    };
    is_newer.then_some(
        "a .NET trace in nettrace version 6 or later, as dotnet-trace collect-linux writes; only \
         versions 4 and 5 are read. Record with gcscope record, or dotnet-trace collect",
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Trace,
    Metadata,
    Events,
    SequencePoint,
    /// Stacks, or a type that is unknown.
    Other,
}

/// What lies at the front of some bytes.
pub(super) enum Item<'a> {
    /// The header of a trace.
    Begin,
    /// It is whole, unless the item's length is more than there are bytes.
    Object { kind: Kind, content: &'a [u8], start: usize },
    /// The tag that ends a trace.
    End,
    /// Bytes up to the next place where something may begin.
    Unreadable,
}

/// The item at the front of `bytes`, which lie `offset` into their trace, and its length. `None`
/// if there are too few bytes to tell.
pub(super) fn next(bytes: &[u8], offset: u64) -> Option<(Item<'_>, usize)> {
    let may_begin = |start: &[u8], at: usize| bytes[at..].iter().zip(start).all(|(a, b)| a == b);
    match *bytes.first()? {
        STREAM_END => return Some((Item::End, 1)),
        _ if may_begin(HEADER, 0) => {
            return (bytes.len() >= HEADER.len()).then_some((Item::Begin, HEADER.len()));
        }
        _ if may_begin(OBJECT_START, 0) => {
            if let found @ Some(_) = object(bytes, offset)? {
                return found;
            }
        }
        _ => {}
    }
    let next = (1..bytes.len()).find(|&at| may_begin(OBJECT_START, at) || may_begin(HEADER, at));
    Some((Item::Unreadable, next.unwrap_or(bytes.len())))
}

/// `Some(None)` if it is no object after all.
fn object(bytes: &[u8], offset: u64) -> Option<Option<(Item<'_>, usize)>> {
    let mut fields = Fields(bytes.get(OBJECT_START.len()..)?);
    let (_version, needs_version, name_length) = (fields.u32()?, fields.u32()?, fields.u32()?);
    if name_length as usize > MAX_TYPE_NAME {
        return Some(None);
    }
    let kind = match fields.take(name_length as usize)? {
        b"Trace" => Kind::Trace,
        b"MetadataBlock" => Kind::Metadata,
        b"EventBlock" => Kind::Events,
        b"SPBlock" => Kind::SequencePoint,
        _ => Kind::Other,
    };
    let type_ends = fields.u8()? == OBJECT_END;
    let (length, padding, max_version) = if kind == Kind::Trace {
        (TRACE_LENGTH, 0, MAX_VERSIONS.0)
    } else {
        let length = fields.u32()? as usize;
        let at = offset + (bytes.len() - fields.0.len()) as u64;
        (length, (at.wrapping_neg() % 4) as usize, MAX_VERSIONS.1)
    };
    if !type_ends || length > MAX_BLOCK || needs_version > max_version && kind != Kind::Other {
        return Some(None);
    }
    let start = bytes.len() - fields.0.len() + padding;
    let content = bytes.get(start..bytes.len().min(start + length))?;
    let is_sound = bytes.get(start + length).is_none_or(|&tag| tag == OBJECT_END);
    Some(is_sound.then_some((Item::Object { kind, content, start }, start + length + 1)))
}

/// The first object of a trace.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    /// The date at which it began.
    pub(super) began: Option<WallTime>,
    /// The clock's reading then.
    origin: u64,
    ticks_per_second: u64,
    pub(super) pointer_width: usize,
    pub(super) pid: u32,
    pub(super) processors: u32,
}

impl Trace {
    pub(super) fn parse(content: &[u8]) -> Option<Self> {
        let mut fields = Fields(content);
        let [year, month, _weekday, day, hour, minute, second, milli] =
            [(); 8].map(|()| fields.u16().unwrap_or(0));
        let date = format!(
            "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}+0000"
        );
        Some(Self {
            began: WallTime::parse(date.as_bytes()),
            origin: fields.u64()?,
            ticks_per_second: fields.u64().filter(|&ticks| ticks > 0)?,
            pointer_width: fields.u32().filter(|width| matches!(width, 4 | 8))? as usize,
            pid: fields.u32()?,
            processors: fields.u32()?,
        })
    }

    /// The time from the trace's beginning to a reading of its clock, unless that is absurd.
    #[inline]
    pub(super) fn time(&self, stamp: u64) -> Option<Nanos> {
        const MAX_DISTANCE: i128 = 10 * 366 * 86_400 * SECOND as i128;
        let mut time = i128::from(stamp) - i128::from(self.origin);
        if self.ticks_per_second != SECOND.cast_unsigned() {
            time = time * i128::from(SECOND) / i128::from(self.ticks_per_second);
        }
        (time.abs() < MAX_DISTANCE).then_some(time as Nanos)
    }
}
