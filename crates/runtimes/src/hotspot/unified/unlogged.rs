//! Finds the stretches of a log in which collections ran and pauses were not being logged, as
//! before `jcmd VM.log` raises the level.

use gcscope_model::{Damage, DamageKind, Interval, MILLISECOND, Nanos, Record};

use crate::common::run::Writer;
use crate::hotspot::safepoint::Stopped;

/// One alone may have its pause in the file before, or have found no need to collect.
const FEWEST: u64 = 2;
/// A safepoint that finds no need to collect is over far sooner than this.
const SURELY_COLLECTED: Nanos = 5 * MILLISECOND;

/// Signs of collections since the last pause line.
#[derive(Debug, Default)]
pub(super) struct UnloggedPauses {
    signs: Option<Damage>,
    /// Skipped GC ids would not show these, since other lines carry their ids.
    has_ids: bool,
    last_pause: Option<Nanos>,
    any_pause: bool,
    /// One of the safepoints took too long to have done nothing.
    is_sure: bool,
}

impl UnloggedPauses {
    /// Notes a safepoint or, if it `has_id`, a cycle that should have held a pause and did not.
    pub(super) fn sign(&mut self, has_id: bool, out: &Writer<'_>) {
        self.has_ids |= has_id;
        self.signs
            .get_or_insert(Damage::new(DamageKind::UnloggedPauses, 0, out.time, out.position))
            .count += 1;
    }

    /// Notes a safepoint of the collector that held no pause.
    pub(super) fn safepoint(&mut self, stopped: Stopped, out: &Writer<'_>) {
        let at_work = stopped.total - stopped.time_to_safepoint.unwrap_or(0);
        self.is_sure |= self.any_pause && at_work >= SURELY_COLLECTED;
        self.sign(false, out);
    }

    #[inline]
    pub(super) fn pause(&mut self, out: &mut Writer<'_>) {
        if self.has_ids || !self.any_pause {
            self.report(out);
        }
        *self = Self { last_pause: out.time, any_pause: true, ..Self::default() };
    }

    /// A log with no pauses at all says so in its coverage instead.
    pub(super) fn finish(&self, out: &mut Writer<'_>) {
        if self.any_pause {
            self.report(out);
        }
    }

    fn report(&self, out: &mut Writer<'_>) {
        let Some(signs) = self.signs.filter(|signs| signs.count >= FEWEST || self.is_sure) else {
            return;
        };
        out.earlier_damage(signs);
        let from = self.last_pause.or(out.run.info.span.map(|span| span.start));
        if let Some((from, to)) = from.zip(out.time) {
            out.push(Record::Gap(Interval::new(from, to)));
        }
    }
}
