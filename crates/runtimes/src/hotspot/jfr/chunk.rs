//! Walks one chunk, by the sizes of its events.

use std::ops::Range;

use gcscope_model::{Damage, DamageKind, Position};

use super::HashMap;
use super::bytes::Bytes;
use super::constants::{Constants, MAX_NAMES, for_each_constant};
use super::fields::Fields;
use super::header::{self, Header};
use super::kind::Kind;
use super::metadata::{Metadata, TooLarge, Type};
use super::split::{LARGEST_CHUNK, Piece};

const METADATA: i64 = 0;
const CHECKPOINT: i64 = 1;

pub(super) struct Chunk<'a> {
    pub(super) header: Header,
    piece: Piece<'a>,
    /// The last description, which includes those before it.
    metadata: Option<Bytes<'a>>,
    checkpoints: Vec<(usize, Bytes<'a>)>,
    /// All other events, in the order stored.
    stretches: Vec<Stretch>,
    /// Where the last whole event ends.
    pub(super) readable: usize,
}

/// Consecutive events of one type. No piece has four gibibytes.
struct Stretch {
    type_id: i64,
    bytes: Range<u32>,
}

/// An event of a kind that is read.
#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub(super) kind: Kind,
    pub(super) fields: Fields<'a>,
    pub(super) position: Position,
}

/// The events of one chunk that are of a kind that is read.
pub(super) struct ChunkEvents<'a> {
    chunk: &'a Chunk<'a>,
    metadata: &'a Metadata,
    constants: &'a Constants,
}

/// Consecutive events of one kind that is read.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) kind: Kind,
    pub(super) of: &'a Type,
    bytes: Bytes<'a>,
    /// Within its chunk.
    end: usize,
}

impl<'a> Row<'a> {
    /// In bytes.
    pub(super) fn length(self) -> usize {
        self.bytes.0.len()
    }

    /// Where each event begins within its chunk, and its stored fields.
    #[inline]
    pub(super) fn contents(self) -> impl Iterator<Item = (usize, Bytes<'a>)> {
        let Self { mut bytes, end, .. } = self;
        std::iter::from_fn(move || Some((end - bytes.0.len(), bytes.event()?.1)))
    }

    /// The same for the events that `is_picked` by where they begin.
    #[inline]
    pub(super) fn picked(
        self,
        is_picked: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = (usize, Bytes<'a>)> {
        let Self { mut bytes, end, .. } = self;
        std::iter::from_fn(move || {
            while !is_picked(end - bytes.0.len()) {
                bytes.skip_event()?;
            }
            Some((end - bytes.0.len(), bytes.event()?.1))
        })
    }
}

impl<'a> ChunkEvents<'a> {
    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Event<'a>> {
        self.rows(move |other| other == kind).flat_map(move |row| {
            row.contents().map(move |(offset, content)| self.event(row, offset, content))
        })
    }

    #[inline]
    pub(super) fn rows(&self, is_wanted: impl Fn(Kind) -> bool) -> impl Iterator<Item = Row<'a>> {
        let Self { chunk: Chunk { piece, stretches, .. }, metadata, .. } = *self;
        stretches.iter().filter_map(move |stretch| {
            let of = metadata.get(stretch.type_id)?;
            let kind = of.kind.filter(|&kind| is_wanted(kind))?;
            let end = stretch.bytes.end as usize;
            Some(Row {
                kind,
                of,
                bytes: Bytes(&piece.bytes[stretch.bytes.start as usize..end]),
                end,
            })
        })
    }

    #[inline(always)]
    pub(super) fn event(&self, row: Row<'a>, offset: usize, content: Bytes<'a>) -> Event<'a> {
        let fields = Fields::new(content, row.of, self.metadata, self.constants);
        Event { kind: row.kind, fields, position: self.position(offset) }
    }

    /// The stored constants of the `types`, by type id and key, as far as they can be read.
    pub(super) fn pools(
        &self,
        types: &[&str],
        is_wanted: impl Fn(&str, i64) -> bool,
    ) -> HashMap<(i64, i64), Bytes<'a>> {
        let mut pools = HashMap::default();
        for &(_, content) in &self.chunk.checkpoints {
            for_each_constant(content, self.metadata, types, |key, of, value| {
                pools.extend(is_wanted(&of.name, key.1).then_some((key, value)));
                (pools.len() < MAX_NAMES).then_some(())
            });
        }
        pools
    }

    #[inline]
    pub(super) fn position(&self, offset: usize) -> Position {
        self.chunk.piece.position(offset)
    }
}

impl<'a> Chunk<'a> {
    pub(super) fn survey(header: Header, piece: Piece<'a>) -> Self {
        let (mut metadata, mut checkpoints) = (None, Vec::new());
        let mut stretches = Vec::<Stretch>::new();
        let mut rest = Bytes(piece.bytes.get(header::LENGTH..).unwrap_or_default());
        let mut readable = piece.bytes.len() - rest.0.len();
        while let Some((type_id, content)) = rest.event() {
            if type_id > CHECKPOINT {
                rest.skip_events_of(type_id);
            }
            let at = std::mem::replace(&mut readable, piece.bytes.len() - rest.0.len());
            let bytes = at as u32..readable as u32;
            match (type_id, stretches.last_mut()) {
                (METADATA, _) => metadata = Some(content),
                (CHECKPOINT, _) => checkpoints.push((at, content)),
                (..METADATA, _) => {}
                (_, Some(last)) if last.type_id == type_id && last.bytes.end == bytes.start => {
                    last.bytes.end = bytes.end;
                }
                _ => stretches.push(Stretch { type_id, bytes }),
            }
        }
        // The header leads to it even if the walk broke off before.
        let metadata = metadata.or_else(|| {
            let (type_id, content) = Bytes(piece.bytes.get(header.metadata_offset..)?).event()?;
            (type_id == METADATA).then_some(content)
        });
        Self { header, piece, metadata, checkpoints, stretches, readable }
    }

    pub(super) fn position(&self) -> Position {
        self.piece.position(0)
    }

    pub(super) fn metadata(&self, damage: &mut Vec<Damage>) -> Option<Metadata> {
        match Metadata::parse(self.metadata?) {
            Err(TooLarge) => {
                damage.push(self.too_large(0));
                None
            }
            Ok(metadata) => metadata,
        }
    }

    /// Whether every event that the header accounts for is there.
    pub(super) fn is_whole(&self) -> bool {
        self.readable >= self.header.size
    }

    /// Why the chunk cannot be read to its end, if it cannot.
    pub(super) fn shortfall(&self) -> Option<Damage> {
        let length = self.piece.bytes.len();
        let kind = match length >= self.header.size {
            _ if length == LARGEST_CHUNK => DamageKind::RecordTooLarge,
            true if self.readable == length => return None,
            true if !self.is_whole() => DamageKind::UnreadableInput,
            _ => DamageKind::CutRecord,
        };
        Some(Damage::new(kind, 1, None, self.piece.position(self.readable)))
    }

    pub(super) fn read_constants(
        &self,
        metadata: &Metadata,
        constants: &mut Constants,
        damage: &mut Vec<Damage>,
    ) {
        for &(at, content) in &self.checkpoints {
            if constants.read(content, metadata).is_none() {
                if constants.is_full() {
                    return damage.push(self.too_large(at));
                }
                damage.push(self.unreadable(at));
            }
        }
    }

    pub(super) fn events<'m>(
        &'m self,
        metadata: &'m Metadata,
        constants: &'m Constants,
    ) -> ChunkEvents<'m> {
        ChunkEvents { chunk: self, metadata, constants }
    }

    fn too_large(&self, at: usize) -> Damage {
        Damage::new(DamageKind::RecordTooLarge, 1, None, self.piece.position(at))
    }

    pub(super) fn unreadable(&self, at: usize) -> Damage {
        Damage::new(DamageKind::UnreadableRecord, 1, None, self.piece.position(at))
    }
}
