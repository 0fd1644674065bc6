//! Weighs what some stops cost the program, against the length of the run.
//!
//! Start-up is not held against a long run, and one event is not a pattern unless it is very long.

use gcscope_model::figures::{HOUR, MINUTE};
use gcscope_model::{Clock, Extent, Interval, MILLISECOND, Nanos, Pause, SECOND, Trait};

use super::Severity;
use super::context::Context;
use super::draft::warning_if;
use crate::range::View;

/// The share of a run that stops may take if a change would remove them altogether.
pub(super) const AVOIDABLE: f64 = 0.03;
/// Less than this in all is no harm, however short the run.
pub(super) const MIN_HARM: Nanos = 150 * MILLISECOND;
const MAX_START_UP: Nanos = 5 * MINUTE;

/// Long stops are a pattern once there are this many, and they come this often on average. Lengths
/// are multiples of [`Context::long_stop`].
const PATTERNS: [(Nanos, u64, Nanos); 5] = [
    (1, 10, 5 * MINUTE),
    (2, 6, 2 * HOUR),
    (4, 3, 8 * HOUR),
    (10, 1, 7 * 24 * HOUR),
    (60, 1, Nanos::MAX),
];

/// The span without the first tenth of the process's life, up to five minutes. A shorter run than
/// that is a job, whose start is part of its work.
pub(super) fn steady_state(view: &View<'_>) -> Option<Interval> {
    let (span, info) = (view.span?, &view.trace.info);
    let birth = match info.clock {
        Some(Clock::Uptime) => Some(0),
        _ => info.span.filter(|_| info.started).map(|whole| whole.start),
    };
    let start_up_end = birth
        .filter(|&birth| span.end - birth >= MAX_START_UP)
        .map(|birth| birth + ((span.end - birth) / 10).clamp(MINUTE, MAX_START_UP));
    Some(Interval::new(start_up_end.map_or(span.start, |end| end.max(span.start)), span.end))
}

/// What some stops came to.
#[derive(Clone, Copy)]
pub(super) struct Harm {
    pub(super) severity: Severity,
    /// All of them, start-up included.
    pub(super) total: Nanos,
    /// Nobody would notice them, or gain from their removal.
    pub(super) is_negligible: bool,
}

impl Harm {
    /// The total, if there were any stops.
    pub(super) fn cost(self) -> Option<Nanos> {
        (self.total > 0).then_some(self.total)
    }
}

impl Context<'_> {
    /// A stop that users notice. It is shorter under a collector chosen for its short pauses, and
    /// longer where the collector was told that longer pauses will do.
    pub(super) fn long_stop(&self) -> Nanos {
        let usual = if self.has(Trait::ShortPauses) { 100 } else { 500 } * MILLISECOND;
        self.report.goal.map_or(usual, |goal| usual.max(goal.goal.max))
    }

    pub(super) fn is_steady(&self, time: Option<Nanos>) -> bool {
        self.steady.zip(time).is_none_or(|(steady, time)| time >= steady.start)
    }

    /// Whether `count` events come at least once in each `period` of the steady state, on average.
    pub(super) fn recurs_every(&self, period: Nanos, count: u64) -> bool {
        (self.steady.map_or(0, Interval::length) / period) as u64 <= count
    }

    /// Whether failures at these `times` are a pattern, and so a warning of worse to come.
    pub(super) fn keeps_failing(&self, times: impl Iterator<Item = Option<Nanos>>) -> bool {
        let count = times.filter(|&time| self.is_steady(time)).count() as u64;
        count >= 3 && self.recurs_every(2 * HOUR, count)
    }

    pub(super) fn weigh_pauses(&self, pauses: &[Pause], tolerated: f64) -> Harm {
        self.weigh(pauses.iter().map(|pause| pause.extent), tolerated)
    }

    /// Stops do harm if they take the `tolerated` share of the steady state, or are long and recur.
    pub(super) fn weigh(&self, stops: impl Iterator<Item = Extent>, tolerated: f64) -> Harm {
        let long = self.long_stop();
        let (mut total, mut steady, mut in_long, mut longest): (Nanos, Nanos, Nanos, Nanos) =
            (0, 0, 0, 0);
        let (mut counts, mut grave) = ([0; PATTERNS.len()], 0);
        for Extent { start, duration, .. } in stops {
            (total, longest) = (total.saturating_add(duration), longest.max(duration));
            grave += u64::from(duration / 10 >= long);
            if self.is_steady(start) || duration / 60 >= long {
                steady = steady.saturating_add(duration);
                in_long = in_long.saturating_add(if duration >= long { duration } else { 0 });
                for (count, (multiple, ..)) in counts.iter_mut().zip(PATTERNS) {
                    *count += u64::from(duration / multiple >= long);
                }
            }
        }
        let share = |time: Nanos| match self.steady.map(Interval::length) {
            Some(length) if length >= SECOND / 2 && time >= MIN_HARM => time as f64 / length as f64,
            _ => 0.0,
        };
        let is_pattern = (counts.iter().zip(PATTERNS))
            .any(|(&count, (_, least, period))| count >= least && self.recurs_every(period, count));
        // Start-up does not excuse a series of the gravest.
        let is_series = grave >= 3 && self.recurs_every(7 * 24 * HOUR, grave);
        let does_harm = is_pattern || share(steady) >= tolerated || share(in_long) >= 0.02;
        let severity = if is_series || share(steady) >= 0.25 || does_harm && longest / 20 >= long {
            Severity::Critical
        } else {
            warning_if(does_harm)
        };
        let is_negligible = severity == Severity::Note && longest < long && share(steady) < 0.005;
        Harm { severity, total, is_negligible }
    }
}
