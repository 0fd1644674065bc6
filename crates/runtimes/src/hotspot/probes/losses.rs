//! Keeps lost hits from passing for quiet time, or from joining two pauses into one.

use gcscope_model::{Damage, DamageKind, Interval, Nanos, Position, Record};

use crate::capture::interpreter::Loss;
use crate::common::run::Writer;

#[derive(Debug, Default)]
pub(super) struct Losses {
    /// The end of the latest loss.
    until: Option<Nanos>,
    /// The last time at which the program was known to be running.
    settled: Option<Nanos>,
    longest_intact: Nanos,
}

impl Losses {
    pub(super) fn add(&mut self, loss: Loss, out: &mut Writer<'_>) {
        self.until = self.until.max(Some(loss.during.end));
        out.push(Record::Gap(loss.during));
    }

    /// Whether hits may be missing between `start` and now.
    pub(super) fn touch(&self, start: Nanos) -> bool {
        self.until >= Some(start)
    }

    pub(super) fn settle(&mut self, time: Nanos) {
        self.settled = Some(time);
    }

    /// The time of a pause from `start` to `end`, unless it is reported as damage instead. Beside a
    /// loss, one longer than any seen whole is more likely two.
    pub(super) fn admit(
        &mut self,
        (start, end): (Option<Nanos>, Option<Nanos>),
        position: Position,
        out: &mut Writer<'_>,
    ) -> Option<Interval> {
        let report = |kind, out: &mut Writer<'_>| {
            out.earlier_damage(Damage::new(kind, 1, start.or(end), position));
        };
        match start.zip(end).map(|(start, end)| Interval::new(start, end)) {
            Some(interval) if !self.touch(interval.start) => {
                self.longest_intact = self.longest_intact.max(interval.length());
                Some(interval)
            }
            Some(interval) if interval.length() <= self.longest_intact => {
                report(DamageKind::DoubtfulPause, out);
                Some(interval)
            }
            _ => {
                report(DamageKind::UnfinishedPause, out);
                let now = out.time.unwrap_or_default();
                let since = start.or(self.settled).unwrap_or(0);
                out.push(Record::Gap(Interval::new(since, end.unwrap_or(now))));
                None
            }
        }
    }
}
