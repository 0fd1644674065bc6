//! Gives packets the names of their types, which bpftrace prints only as it exits.

use std::collections::{BTreeMap, VecDeque};

use gcscope_model::{Attribute, Damage, DamageKind, Name, Packet, Packets, Position, Record};

use crate::common::run::Writer;
use crate::mmtk::event::TypeId;

/// As many keys as a bpftrace map holds by default, four times over.
const MAX_TYPES: usize = 1 << 14;
const LONGEST_NAME: usize = 4096;
/// Packets wait in blocks of this many packets and attributes. Each is freed once it is pushed.
const BLOCK_ROWS: usize = 1 << 16;
/// About ten million packets. Past this the earliest go out unnamed.
const MAX_BLOCKS: usize = 512;

#[derive(Clone, Copy, Debug)]
pub(super) struct PacketType {
    pub(super) id: TypeId,
    /// The length of its whole name.
    pub(super) name_length: u64,
}

/// A type that packets have had.
#[derive(Debug)]
struct Used {
    name_length: u64,
    /// Its real name if that was known in time, else a stand-in.
    name: Name,
    is_stand_in: bool,
    first_use: Position,
}

#[derive(Debug, Default)]
pub(super) struct Types {
    texts: BTreeMap<TypeId, (Box<[u8]>, Position)>,
    used: BTreeMap<TypeId, Used>,
    has_stand_ins: bool,
    waiting: VecDeque<Packets>,
    rows_in_last_block: usize,
    overflowed: bool,
}

impl Types {
    pub(super) fn name(&mut self, id: TypeId, text: &[u8], position: Position) {
        if !text.is_empty() && self.texts.len() < MAX_TYPES {
            self.texts.insert(id, (text[..text.len().min(LONGEST_NAME)].into(), position));
        }
    }

    pub(super) fn is_named(&self, id: TypeId) -> bool {
        self.texts.contains_key(&id)
    }

    /// The name to [`push`](Self::push) a packet of this type under.
    pub(super) fn provisional_name(
        &mut self,
        PacketType { id, name_length }: PacketType,
        first_use: Position,
        out: &mut Writer<'_>,
    ) -> Name {
        if let Some(used) = self.used.get(&id) {
            return used.name;
        }
        if self.used.len() == MAX_TYPES {
            out.damage(DamageKind::TooManyNames, 1);
            return out.intern(b"(too many types)");
        }
        let real = self.real_name(id, name_length, out);
        let name = real.unwrap_or_else(|| out.intern(format!("(unnamed {id})").as_bytes()));
        self.has_stand_ins |= real.is_none();
        self.used.insert(id, Used { name_length, name, is_stand_in: real.is_none(), first_use });
        name
    }

    /// Reports a name that is cut, so it is asked for once for each type.
    fn real_name(&self, id: TypeId, length: u64, out: &mut Writer<'_>) -> Option<Name> {
        let (text, position) = self.texts.get(&id)?;
        if text.len() as u64 >= length {
            return Some(out.intern(&text[..length as usize]));
        }
        out.earlier_damage(Damage::new(DamageKind::CutName, 1, None, *position));
        Some(out.intern(&[text, "…".as_bytes()].concat()))
    }

    pub(super) fn push(&mut self, packet: Packet, attributes: &[Attribute], out: &mut Writer<'_>) {
        if !self.has_stand_ins {
            return out.push(Record::Packet(packet, attributes));
        }
        if self.waiting.is_empty() || self.rows_in_last_block >= BLOCK_ROWS {
            self.waiting.push_back(Packets::default());
            self.rows_in_last_block = 0;
        }
        if let Some(block) = self.waiting.back_mut() {
            block.push(packet, attributes);
            self.rows_in_last_block += 1 + attributes.len();
        }
        if self.waiting.len() > MAX_BLOCKS {
            self.overflowed = true;
            self.release_block(&BTreeMap::new(), out);
        }
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        let mut real_names = BTreeMap::new();
        for (&id, used) in self.used.iter().filter(|(_, used)| used.is_stand_in) {
            let real = self.real_name(id, used.name_length, out);
            if real.is_none() || self.overflowed {
                out.earlier_damage(Damage::new(DamageKind::MissingName, 1, None, used.first_use));
            }
            real_names.extend(real.map(|real| (used.name, real)));
        }
        while !self.waiting.is_empty() {
            self.release_block(&real_names, out);
        }
    }

    fn release_block(&mut self, real_names: &BTreeMap<Name, Name>, out: &mut Writer<'_>) {
        for (mut packet, attributes) in self.waiting.pop_front().unwrap_or_default().iter() {
            packet.name = real_names.get(&packet.name).copied().unwrap_or(packet.name);
            out.push(Record::Packet(packet, attributes));
        }
    }
}
