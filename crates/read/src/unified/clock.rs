//! Turns decorators into times on one clock that never runs far backwards.

use gcscope_model::{Anchor, Clock, MAX_TIME, MILLISECOND, Nanos, Record, SECOND};

use super::decorators::Entry;
use crate::calendar::{Calendar, WallTime};
use crate::run::Writer;

/// Threads take their timestamps before they queue to write, so lines are a little out of order.
pub(super) const DISORDER: Nanos = SECOND;
/// The calendar may drift this far from the last anchor before another is set.
const DRIFT: Nanos = 20 * MILLISECOND;

/// The clock of one run.
#[derive(Debug, Default)]
pub(super) struct RunClock {
    kind: Option<Clock>,
    calendar: Calendar,
    anchor: Option<Anchor>,
    next_anchor_check: Nanos,
    /// Added to every timestamp, to make up for the clock having been set back.
    skew: Nanos,
    pub(super) latest: Option<Nanos>,
    /// What `latest` was before the last line.
    pub(super) before_latest: Option<Nanos>,
}

impl RunClock {
    pub(super) fn kind(&self) -> Option<Clock> {
        self.kind
    }

    /// The steadiest clock on `entry`.
    #[inline]
    pub(super) fn best_on(entry: &Entry<'_>) -> Option<Clock> {
        if entry.uptime.is_some() {
            Some(Clock::Uptime)
        } else if entry.nanos.is_some() {
            Some(Clock::Monotonic)
        } else {
            (entry.date.is_some() || entry.since_epoch.is_some()).then_some(Clock::Wall)
        }
    }

    pub(super) fn new(kind: Option<Clock>) -> Self {
        Self { kind, ..Self::default() }
    }

    #[inline]
    pub(super) fn read(&mut self, entry: &Entry<'_>) -> Option<Nanos> {
        let stamp = match self.kind? {
            Clock::Uptime => entry.uptime,
            Clock::Monotonic => entry.nanos,
            _ => self.wall(entry).map(|wall| wall.unix),
        };
        match stamp {
            Some(stamp) => Some(stamp.saturating_add(self.skew).min(MAX_TIME)),
            // The decorators were changed while the JVM ran.
            None => Some(self.anchor?.time_at(self.wall(entry)?.unix).clamp(0, MAX_TIME)),
        }
    }

    /// Moves on to the writer's time, which was read from `entry`.
    #[inline]
    pub(super) fn advance(&mut self, entry: &Entry<'_>, out: &mut Writer<'_>) {
        let Some(time) = out.time else { return };
        self.before_latest = self.latest;
        self.latest = self.latest.max(Some(time));
        if time >= self.next_anchor_check {
            self.next_anchor_check = time + SECOND;
            self.check_anchor(time, entry, out);
        }
    }

    /// Makes up for the clock having been set back by `step`.
    pub(super) fn step(&mut self, step: Nanos) {
        self.skew = self.skew.saturating_add(step);
        self.next_anchor_check = 0;
    }

    fn check_anchor(&mut self, time: Nanos, entry: &Entry<'_>, out: &mut Writer<'_>) {
        let Some(wall) = self.wall(entry) else { return };
        let holds = |anchor: Anchor| {
            anchor.utc_offset == wall.utc_offset
                && anchor.unix_at(time).abs_diff(wall.unix) <= DRIFT as u64
        };
        if !self.anchor.is_some_and(holds) {
            self.anchor = Some(wall.anchor(time));
            out.push(Record::Anchor(wall.anchor(time)));
        }
    }

    fn wall(&mut self, entry: &Entry<'_>) -> Option<WallTime> {
        match entry.date {
            Some(date) => self.calendar.parse(date),
            None => entry.since_epoch.map(|unix| WallTime { unix, utc_offset: Some(0) }),
        }
    }
}
