//! Decodes the events that hold a name. They alone need the sink, so the others can be decoded on
//! another thread.

use std::collections::BTreeSet;

use gcscope_model::{
    Compaction, ConcurrentPhase, Damage, DamageKind, Extent, Mark, Nanos, Packet, Phase, Sink,
    Stall, StallKind,
};

use super::bytes::Bytes;
use super::chunk::{ChunkEvents, Event};
use super::events::{ChunkClock, gc_id, id};
use super::kind::Kind;
use super::metadata::Type;
use crate::hotspot;

/// In the order stored, which is not that of time.
#[derive(Debug, Default)]
pub(super) struct Named {
    pub(super) pause_phases: Vec<Phase>,
    pub(super) concurrent_phases: Vec<ConcurrentPhase>,
    pub(super) packets: Vec<Packet>,
    pub(super) stalls: Vec<Stall>,
    pub(super) compactions: Vec<Compaction>,
    pub(super) marks: Vec<Mark>,
}

/// What else one chunk's named events showed.
#[derive(Default)]
pub(super) struct ChunkSummary {
    /// When the last of them ended.
    pub(super) latest: Option<Nanos>,
    pub(super) seen: BTreeSet<Kind>,
    pub(super) damage: Vec<Damage>,
}

impl Named {
    /// Keeps those of `events` that begin at the offset `from` or later.
    pub(super) fn read(
        &mut self,
        events: &ChunkEvents<'_>,
        from: usize,
        clock: ChunkClock,
        sink: &mut dyn Sink,
    ) -> ChunkSummary {
        let (mut summary, mut last_seen) = (ChunkSummary::default(), None);
        for row in events.rows(Kind::is_named) {
            for (offset, content) in row.contents().filter(|&(offset, _)| offset >= from) {
                let usual =
                    row.of.is_usual_worker_phase.then(|| usual_packet(content, clock, sink));
                let end = match usual.flatten() {
                    Some(packet) => {
                        self.packets.push(packet);
                        Some(packet.interval.end)
                    }
                    None => self.add(&events.event(row, offset, content), clock, sink),
                };
                summary.latest = summary.latest.max(end);
                if end.is_none() {
                    let position = events.position(offset);
                    summary.damage.push(Damage::new(
                        DamageKind::UnreadableRecord,
                        1,
                        None,
                        position,
                    ));
                } else if last_seen.replace(row.kind) != Some(row.kind) {
                    summary.seen.insert(row.kind);
                }
            }
        }
        summary
    }

    /// Returns when `event` ended, if it can be read.
    #[inline(never)]
    fn add(&mut self, event: &Event<'_>, clock: ChunkClock, sink: &mut dyn Sink) -> Option<Nanos> {
        let &Event { kind, ref fields, position, .. } = event;
        let interval = clock.interval_of(fields)?;
        let extent = Extent::starting_at(Some(interval.start), interval.length());
        match kind {
            Kind::PausePhase(depth) => {
                let text = fields.text("name")?;
                let named = (text.trim().as_bytes(), fields.name("name", sink)?);
                self.pause_phases.push(hotspot::phase(extent, named, depth));
            }
            Kind::ConcurrentPhase(depth) => {
                let name = fields.name("name", sink)?;
                let mut phase = ConcurrentPhase::new(extent, name, id(fields), position);
                phase.depth = depth;
                self.concurrent_phases.push(phase);
            }
            Kind::WorkerPhase => {
                let worker = fields.integer("gcWorkerId")? as u32;
                let name = fields.name("name", sink)?;
                self.packets.push(Packet::new(interval, worker, name, id(fields)));
            }
            Kind::Compaction => {
                let mut done = Compaction::new(Some(interval.end), interval.length(), position);
                (done.cycle, done.moved) = (id(fields), fields.size("moved"));
                done.reason = fields.name("reason", sink);
                self.compactions.push(done);
            }
            Kind::Mark => {
                self.marks.push(Mark::new(interval.end, fields.name("name", sink)?, None, None));
            }
            _ => {
                let thread = fields.name("eventThread", sink);
                let thread = thread.or_else(|| fields.name("threadName", sink));
                self.stalls.push(Stall::new(extent, StallKind::Allocation, thread, position));
            }
        }
        Some(interval.end)
    }
}

/// Whether `of` is laid out as [`usual_packet`] expects, given whether its last field is a string.
pub(super) fn is_usual_worker_phase(of: &Type, ends_with_string: bool) -> bool {
    const FIELDS: [(&str, bool); 6] = [
        ("startTime", false),
        ("duration", false),
        ("eventThread", true),
        ("gcId", false),
        ("gcWorkerId", false),
        ("name", false),
    ];
    of.kind == Some(Kind::WorkerPhase)
        && ends_with_string
        && of.leading_integers == FIELDS.len() - 1
        && of.fields.iter().map(|field| (field.name.as_str(), field.pooled)).eq(FIELDS)
}

/// Most of G1's events are these, so they are read without looking fields up. `None` leaves an odd
/// one to [`Named::add`].
#[inline]
fn usual_packet(mut content: Bytes<'_>, clock: ChunkClock, sink: &mut dyn Sink) -> Option<Packet> {
    let interval = clock.interval(content.integer()?, content.integer()?)?;
    let (_thread, id, worker) = (content.integer()?, content.integer()?, content.integer()?);
    let name @ [b'!'..=b'~', .., b'!'..=b'~'] = content.utf8()? else { return None };
    Some(Packet::new(interval, worker as u32, sink.intern(name), gc_id(id)))
}
