//! Puts each safepoint together from the events that share its id.

use std::sync::Arc;

use gcscope_model::{Damage, DamageKind, Extent, Interval, MILLISECOND, Nanos, Record, Safepoint};

use super::chunk::Event;
use super::collection::Stamp;
use super::kind::Kind;
use super::losses::Stretches;
use super::texts::Texts;
use crate::common::run::Writer;
use crate::hotspot::safepoint::is_for_gc;

/// A pause begins within this long of all threads having stopped for it.
const PAUSE_DELAY: Nanos = MILLISECOND;

#[derive(Debug)]
pub(super) struct SafepointEvents {
    /// From its first event to its last.
    pub(super) seen: Stamp,
    /// From asking threads to stop until the operation can run.
    begin: Option<Interval>,
    /// When the last thread stopped.
    stopped: Option<Nanos>,
    /// The longest: up to JDK 14 several can share a safepoint.
    operation: Option<(Nanos, Option<Arc<str>>)>,
    ended: bool,
}

impl SafepointEvents {
    pub(super) fn new(seen: Stamp) -> Self {
        Self { seen, begin: None, stopped: None, operation: None, ended: false }
    }

    pub(super) fn add(
        &mut self,
        event: &Event<'_>,
        Stamp { interval, .. }: Stamp,
        texts: &mut Texts,
    ) {
        self.seen.interval = self.seen.interval.hull(interval);
        match event.kind {
            Kind::SafepointBegin => self.begin = Some(interval),
            Kind::SafepointWait => self.stopped = self.stopped.max(Some(interval.end)),
            Kind::SafepointEnd => self.ended = true,
            _ => {
                let name = event.fields.text("operation").map(|name| texts.share(&name));
                self.operation = self.operation.take().max(Some((interval.length(), name)));
            }
        }
    }

    fn assemble(&self, pauses: &Stretches, out: &mut Writer<'_>) -> Safepoint {
        let mut interval = self.seen.interval;
        // The operation was under its threshold, but the pause that it made was recorded.
        if self.operation.is_none() && !self.ended {
            let next = pauses.within(Interval::new(interval.end, interval.end + PAUSE_DELAY));
            let end = next.first().map_or(interval.end, |pause| pause.end);
            interval = Interval::new(interval.start, end);
        }
        let extent = Extent::starting_at(Some(interval.start), interval.length());
        let mut safepoint = Safepoint::new(extent, self.seen.position);
        let held = pauses.within(interval).iter().filter_map(|pause| pause.intersection(interval));
        safepoint.paused = held.map(Interval::length).sum();
        safepoint.time_to_safepoint =
            self.begin.map(|begin| (self.stopped.unwrap_or(begin.end) - begin.start).max(0));
        let name = self.operation.as_ref().and_then(|(_, name)| name.as_deref()).map(str::as_bytes);
        safepoint.for_gc = name.and_then(is_for_gc).unwrap_or(safepoint.paused > 0);
        safepoint.operation = name.map(|name| out.intern(name));
        safepoint
    }
}

pub(super) fn write<'a>(
    safepoints: impl Iterator<Item = &'a SafepointEvents>,
    pauses: &Stretches,
    out: &mut Writer<'_>,
) {
    let mut safepoints: Vec<_> = safepoints.collect();
    safepoints.sort_by_key(|found| found.seen.interval);
    let mut free_from = Nanos::MIN;
    for found in safepoints {
        // Safepoints never overlap, so one that does has a corrupt id or time.
        if found.seen.interval.start + PAUSE_DELAY < free_from {
            let kind = DamageKind::UnreadableRecord;
            out.earlier_damage(Damage::new(kind, 1, None, found.seen.position));
            continue;
        }
        free_from = found.seen.interval.end;
        let safepoint = found.assemble(pauses, out);
        out.push(Record::Safepoint(safepoint));
    }
}
