//! Pairs the start of each work packet with its end on the same thread.

use std::collections::BTreeMap;

use gcscope_model::{Attribute, Damage, DamageKind, GcId, Interval, Packet, Value};

use super::types::{PacketType, Types};
use crate::common::run::Writer;
use crate::mmtk::event::{Hit, TypeId};

/// Far more threads than take part in one pause.
const MAX_WORKERS: usize = 1 << 14;

#[derive(Debug, Default)]
struct Worker {
    /// The start of the packet that it is running.
    running: Option<(Hit, PacketType)>,
    /// One for each key, so there are never many.
    attributes: Vec<Attribute>,
}

impl Worker {
    fn abandon(&mut self, out: &mut Writer<'_>) {
        if let Some((start, _)) = self.running.take() {
            let kind = DamageKind::UnfinishedPacket;
            out.earlier_damage(Damage::new(kind, 1, Some(start.time), start.position));
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Workers {
    by_thread: BTreeMap<u32, Worker>,
    /// A packet has started since they were last all idle.
    may_be_busy: bool,
}

impl Workers {
    /// Returns false if the thread's last packet has not ended.
    pub(super) fn start(
        &mut self,
        hit: &Hit,
        id: TypeId,
        name_length: u64,
        out: &mut Writer<'_>,
    ) -> bool {
        if self.by_thread.len() == MAX_WORKERS {
            self.abandon_packets(out);
            self.by_thread.clear();
        }
        let worker = self.by_thread.entry(hit.thread).or_default();
        let was_idle = worker.running.is_none();
        worker.abandon(out);
        worker.running = Some((*hit, PacketType { id, name_length }));
        worker.attributes.clear();
        self.may_be_busy = true;
        was_idle
    }

    /// Adds `figures` to those of the packet that `thread` is running. False if there is none.
    pub(super) fn add(
        &mut self,
        thread: u32,
        figures: impl Iterator<Item = (&'static str, i64)>,
        out: &mut Writer<'_>,
    ) -> bool {
        let Some(Worker { running: Some(_), attributes }) = self.by_thread.get_mut(&thread) else {
            return false;
        };
        for (key, value) in figures {
            let key = out.intern(key.as_bytes());
            match attributes.iter_mut().find(|attribute| attribute.key() == key) {
                Some(known) => {
                    if let Value::Integer(sum) = known.value() {
                        *known = Attribute::new(key, Value::Integer(sum.saturating_add(value)));
                    }
                }
                None => attributes.push(Attribute::new(key, Value::Integer(value))),
            }
        }
        true
    }

    /// Returns false if the packet has no start.
    pub(super) fn end(
        &mut self,
        hit: &Hit,
        id: TypeId,
        cycle: Option<GcId>,
        types: &mut Types,
        out: &mut Writer<'_>,
    ) -> bool {
        if let Some(worker) = self.by_thread.get_mut(&hit.thread) {
            if let Some((start, packet_type)) = worker.running.take_if(|(_, of)| of.id == id) {
                let name = types.provisional_name(packet_type, start.position, out);
                let packet =
                    Packet::new(Interval::new(start.time, hit.time), hit.thread, name, cycle);
                types.push(packet, &worker.attributes, out);
                return true;
            }
            worker.abandon(out);
        }
        out.damage(DamageKind::UnfinishedPacket, 1);
        false
    }

    /// Every worker is idle as a pause starts or ends, so a packet still open has lost its end.
    pub(super) fn abandon_packets(&mut self, out: &mut Writer<'_>) {
        if std::mem::take(&mut self.may_be_busy) {
            self.by_thread.values_mut().for_each(|worker| worker.abandon(out));
        }
    }
}
