//! The minute with the most pause in it.

use gcscope_model::{Clock, Interval, MILLISECOND, Nanos, Pause, SECOND, Signal};

use super::case::{Case, Skip};
use crate::cover::Cover;
use crate::figures::{MINUTE, duration};
use crate::timeline::Timeline;
use crate::{Report, durations, mmu};

/// Less pause than this is no overhead, however short the run.
const LEAST_PAUSED: Nanos = 150 * MILLISECOND;

/// The worst minute, or all of a shorter run.
#[derive(Clone, Copy)]
pub(super) struct Busiest {
    pub(super) window: Interval,
    pub(super) paused: Nanos,
}

impl Busiest {
    /// `None` for an excerpt so short that its span is little more than its pauses.
    pub(super) fn find(timeline: &Timeline<'_>, report: &Report<'_>) -> Option<Self> {
        let (span, info) = (timeline.span, &report.trace.info);
        if span.length() <= MINUTE {
            let is_timed_from_start = info.started && info.clock == Some(Clock::Uptime);
            let whole = is_timed_from_start && info.exited && !report.bounded;
            let paused = timeline.paused.length();
            let telling = match timeline.pauses.len() {
                10.. => span.length() >= SECOND || paused >= LEAST_PAUSED,
                3.. => span.length() >= SECOND,
                _ => span.length() >= SECOND && paused < span.length() / 2,
            };
            return (whole || telling).then_some(Self { window: span, paused });
        }
        let mut worst = mmu::worst_of_length(&timeline.paused, span, MINUTE);
        // A long run is not judged by how it started.
        let starts = info.clock == Some(Clock::Uptime) && worst.window.start < MINUTE;
        if starts && span.end >= 10 * MINUTE && worst.paused >= MINUTE / 20 {
            let rest = Interval::new(MINUTE, span.end);
            let later = timeline.paused.intervals().iter();
            let later: Cover = later.filter_map(|pause| pause.intersection(rest)).collect();
            worst = mmu::worst_of_length(&later, rest, MINUTE);
        }
        Some(Self { window: worst.window, paused: worst.paused })
    }

    pub(super) fn of(case: &Case<'_>) -> Result<Self, Skip> {
        case.require(Signal::Pauses)?;
        case.require(Signal::Timestamps)?;
        case.busiest.ok_or(match case.timeline {
            None if case.length() > 0 => Skip::Lacks("the time of every pause", None),
            _ => Skip::Lacks("a longer run", None),
        })
    }

    /// `paused` as a share of the window; zero if it is too little to matter.
    pub(super) fn share(self, paused: Nanos) -> f64 {
        if paused < LEAST_PAUSED { 0.0 } else { paused as f64 / self.window.length() as f64 }
    }

    /// The pauses that begin in the window.
    pub(super) fn pauses<'a>(
        self,
        case: &Case<'a>,
    ) -> impl Iterator<Item = &'a Pause> + Clone + use<'a> {
        let all = case.timeline.map_or(&[][..], |timeline| &timeline.pauses);
        let before = |time| all.partition_point(|(interval, _)| interval.start < time);
        all[before(self.window.start)..before(self.window.end)].iter().map(|&(_, pause)| pause)
    }

    /// The time of the `counted` pauses in every minute of which they take 5%. Minutes are counted
    /// from the worst, which is the only one in a short run.
    pub(super) fn in_busy_minutes(
        self,
        case: &Case<'_>,
        counted: impl Fn(&Pause) -> bool,
    ) -> Nanos {
        let all = case.timeline.map_or(&[][..], |timeline| &timeline.pauses);
        let minute = |pause: &Interval| (pause.start - self.window.start).div_euclid(MINUTE);
        let minutes = all.chunk_by(|(one, _), (next, _)| minute(one) == minute(next));
        let paused = minutes.map(|pauses| {
            let counted = pauses.iter().filter(|(_, pause)| counted(pause));
            durations::total(counted.map(|(interval, _)| interval.length()))
        });
        durations::total(paused.filter(|&paused| paused >= MINUTE / 20))
    }

    pub(super) fn describe(self) -> String {
        match self.window.length() {
            MINUTE => "the worst minute".to_owned(),
            length => format!("the run's {}", duration(length)),
        }
    }
}
