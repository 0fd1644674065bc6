//! Turns decorators into times on one clock that never runs far backwards.

use gcscope_model::{Anchor, Clock, MAX_TIME, Nanos, SECOND};

use super::decorators::Entry;
use crate::common::anchor::keep_anchored;
use crate::common::run::Writer;
use gcscope_input::text::calendar::{Calendar, WallTime};

/// Threads take their timestamps before they queue to write, so lines are a little out of order.
pub(super) const DISORDER: Nanos = SECOND;
/// More than clocks are ever corrected by in the ordinary way.
const ANOTHER_START: Nanos = 60 * SECOND;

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
            if let Some(wall) = self.wall(entry) {
                keep_anchored(&mut self.anchor, time, wall, out);
            }
        }
    }

    /// Whether `entry`, at `time`, is from a JVM that started at another date.
    pub(super) fn started_elsewhen(&mut self, entry: &Entry<'_>, time: Nanos) -> bool {
        let expected = self
            .anchor
            .filter(|_| self.kind != Some(Clock::Wall))
            .map(|anchor| anchor.unix_at(time));
        expected
            .zip(self.wall(entry))
            .is_some_and(|(expected, wall)| expected.abs_diff(wall.unix) > ANOTHER_START as u64)
    }

    /// Makes up for the clock having been set back by `step`.
    pub(super) fn step(&mut self, step: Nanos) {
        self.skew = self.skew.saturating_add(step);
        self.next_anchor_check = 0;
    }

    fn wall(&mut self, entry: &Entry<'_>) -> Option<WallTime> {
        match entry.date {
            Some(date) => self.calendar.parse(date),
            None => entry.since_epoch.map(|unix| WallTime { unix, utc_offset: Some(0) }),
        }
    }
}
