//! Spreads the bytes that `allocation-stats` states over the time since the collection before.

use gcscope_model::{DamageKind, Flow, FlowKind, Interval, Nanos, Record};

use super::stanza::Stanza;
use crate::common::run::Writer;

#[derive(Debug, Default)]
pub(super) struct StatedAllocation {
    /// When the runtime's count last began anew, with the count of holes then.
    since: Option<(Nanos, u64)>,
    /// The time that the next figure covers.
    covered: Option<Interval>,
}

impl StatedAllocation {
    /// Takes the start of the process, and of every increment that resets the count.
    pub(super) fn restart(&mut self, stanza: &Stanza) {
        let now = stanza.time.map(|time| (time, stanza.holes));
        let both = std::mem::replace(&mut self.since, now).zip(now);
        self.covered = both
            .filter(|((_, holes_then), (_, holes))| holes_then == holes)
            .map(|((since, _), (until, _))| Interval::new(since, until));
    }

    pub(super) fn state(&mut self, bytes: Option<u64>, out: &mut Writer<'_>) {
        match (self.covered.take(), bytes) {
            (Some(interval), Some(bytes)) => {
                out.push(Record::Flow(Flow::new(FlowKind::Allocation, interval, bytes)));
            }
            (_, None) => out.damage(DamageKind::UnreadableRecord, 1),
            (None, Some(_)) => {}
        }
    }
}
