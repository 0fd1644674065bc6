//! Walks one chunk, by the sizes of its events.

use gcscope_model::{Damage, DamageKind, Position};

use super::bytes::Bytes;
use super::constants::Constants;
use super::fields::Fields;
use super::header::{self, Header};
use super::kind::Kind;
use super::metadata::{Metadata, TooLarge};
use super::split::{LARGEST_CHUNK, Piece};

const METADATA: i64 = 0;
const CHECKPOINT: i64 = 1;

pub(super) struct Chunk<'a> {
    pub(super) header: Header,
    piece: Piece<'a>,
    /// The last description, which includes those before it.
    metadata: Option<Bytes<'a>>,
    checkpoints: Vec<(usize, Bytes<'a>)>,
    /// Where the last whole event ends.
    pub(super) readable: usize,
}

/// An event of a kind that is read.
#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub(super) kind: Kind,
    pub(super) fields: Fields<'a>,
    /// Where it begins within its chunk.
    pub(super) offset: usize,
    pub(super) position: Position,
}

/// The events of one chunk that are of a kind that is read.
pub(super) struct ChunkEvents<'a> {
    piece: Piece<'a>,
    metadata: &'a Metadata,
    constants: &'a Constants,
    /// Where each begins, in the order stored. No piece has four gibibytes.
    places: Vec<(u32, Kind)>,
}

impl<'a> ChunkEvents<'a> {
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = Event<'a>> {
        self.places.iter().filter_map(|&place| self.decode(place))
    }

    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Event<'a>> + Clone {
        let places = self.places.iter().filter(move |place| place.1 == kind);
        places.filter_map(|&place| self.decode(place))
    }

    #[inline(always)]
    fn decode(&self, (offset, kind): (u32, Kind)) -> Option<Event<'a>> {
        let Self { piece, metadata, constants, .. } = self;
        let offset = offset as usize;
        let (type_id, content) = Bytes(&piece.bytes[offset..]).event()?;
        let fields = Fields::new(content, metadata.get(type_id)?, metadata, constants);
        Some(Event { kind, fields, offset, position: piece.position(offset) })
    }
}

impl<'a> Chunk<'a> {
    pub(super) fn survey(header: Header, piece: Piece<'a>) -> Self {
        let (mut metadata, mut checkpoints) = (None, Vec::new());
        let readable = walk(piece.bytes, |at, type_id, content| match type_id {
            METADATA => metadata = Some(content),
            CHECKPOINT => checkpoints.push((at, content)),
            _ => {}
        });
        // The header leads to it even if the walk broke off before.
        let metadata = metadata.or_else(|| {
            let (type_id, content) = Bytes(piece.bytes.get(header.metadata_offset..)?).event()?;
            (type_id == METADATA).then_some(content)
        });
        Self { header, piece, metadata, checkpoints, readable }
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
        let mut places = Vec::new();
        walk(self.piece.bytes, |at, type_id, _| {
            if type_id > CHECKPOINT
                && let Some(kind) = metadata.get(type_id).and_then(|of| of.kind)
            {
                places.push((at as u32, kind));
            }
        });
        ChunkEvents { piece: self.piece, metadata, constants, places }
    }

    fn too_large(&self, at: usize) -> Damage {
        Damage::new(DamageKind::RecordTooLarge, 1, None, self.piece.position(at))
    }

    pub(super) fn unreadable(&self, at: usize) -> Damage {
        Damage::new(DamageKind::UnreadableRecord, 1, None, self.piece.position(at))
    }
}

/// Gives `visit` the offset, type and content of each whole event, and returns where they end.
fn walk<'a>(chunk: &'a [u8], mut visit: impl FnMut(usize, i64, Bytes<'a>)) -> usize {
    let mut rest = Bytes(chunk.get(header::LENGTH..).unwrap_or_default());
    loop {
        let at = chunk.len() - rest.0.len();
        match rest.event() {
            Some((type_id, content)) => visit(at, type_id, content),
            None => return at,
        }
    }
}
