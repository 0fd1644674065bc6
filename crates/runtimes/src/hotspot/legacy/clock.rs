//! Turns stamps into times on one run's clock.

use gcscope_model::{Anchor, Clock, Interval, MAX_TIME, Nanos};

use super::stamp::Stamp;
use crate::common::anchor::{DRIFT, keep_anchored};
use crate::common::run::Writer;
use gcscope_input::text::calendar::{Calendar, WallTime};

#[derive(Debug, Default)]
pub(super) struct RunClock {
    /// Fixed by the first stamped record. Some steps print an uptime whatever the flags say.
    pub(super) kind: Option<Clock>,
    calendar: Calendar,
    anchor: Option<Anchor>,
    pub(super) latest: Option<Nanos>,
    /// What `latest` was before it last moved.
    pub(super) before_latest: Option<Nanos>,
    /// The time of a stamp that was written apart from its record.
    spare: Option<Nanos>,
    /// Added to every date, to make up for the clock having been set back.
    skew: Nanos,
}

impl RunClock {
    /// The time that `stamp` itself gives.
    pub(super) fn read(&mut self, stamp: &Stamp<'_>) -> Option<Nanos> {
        match self.kind? {
            Clock::Uptime => stamp.uptime,
            _ => self.wall(stamp).map(|wall| wall.unix.saturating_add(self.skew).min(MAX_TIME)),
        }
    }

    /// Makes up for the date having been set back by `step`.
    pub(super) fn step(&mut self, step: Nanos) {
        self.skew = self.skew.saturating_add(step);
    }

    pub(super) fn keep_spare(&mut self, stamp: &Stamp<'_>) {
        let by_date = self.anchor.zip(self.wall(stamp)).map(|(it, wall)| it.time_at(wall.unix));
        let by_date = by_date.map(|time| time.clamp(0, MAX_TIME));
        self.spare = self.read(stamp).or(by_date).or(self.spare).max(self.latest);
    }

    /// Moves on to the record that `stamp` precedes, and sets the writer's time to it. A record
    /// that `is_always_stamped` may take a stamp that was written apart from it.
    pub(super) fn advance(
        &mut self,
        stamp: &Stamp<'_>,
        is_always_stamped: bool,
        out: &mut Writer<'_>,
    ) {
        let wall = self.wall(stamp);
        if self.kind.is_none() {
            self.kind = stamp.uptime.map(|_| Clock::Uptime).or(wall.map(|_| Clock::Wall));
            out.run.info.clock = self.kind;
        }
        let own = self.read(stamp);
        if let Some((time, wall)) = own.zip(wall).filter(|_| !stamp.doubled) {
            keep_anchored(&mut self.anchor, time, wall, out);
        }
        let by_date = self.anchor.zip(wall).map(|(anchor, wall)| anchor.time_at(wall.unix));
        out.time = own
            .or_else(|| self.spare.take_if(|_| is_always_stamped))
            .or(by_date.map(|time| time.clamp(0, MAX_TIME)));
        if own.is_none() && out.time.is_some() {
            out.time = out.time.max(self.latest);
        }
        let Some(time) = out.time else { return };
        if Some(time) > self.latest {
            self.before_latest = self.latest.replace(time);
        }
        if stamp.doubled || self.spare.is_some() {
            self.spare = Some(time);
        }
        out.run.info.observe(Interval::new(time, time));
    }

    /// Whether the dates show that the JVM which wrote `stamp` started after the latest record.
    pub(super) fn started_since(&mut self, stamp: &Stamp<'_>) -> bool {
        let started = self.wall(stamp).zip(stamp.uptime).map(|(wall, uptime)| wall.unix - uptime);
        let latest = self.anchor.zip(self.latest).map(|(anchor, latest)| anchor.unix_at(latest));
        started.zip(latest).is_some_and(|(started, latest)| started + DRIFT >= latest)
    }

    fn wall(&mut self, stamp: &Stamp<'_>) -> Option<WallTime> {
        self.calendar.parse(stamp.date?)
    }
}
