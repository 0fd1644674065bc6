//! The stretch of a run by which its pause overhead is judged.

use gcscope_model::figures::{MINUTE, duration};
use gcscope_model::{Clock, Interval, Nanos, Pause, SECOND, Signal, Stall, StallKind};

use super::Severity;
use super::context::Context;
use super::draft::{Skip, warning_if};
use super::harm::MIN_HARM;
use crate::range::View;
use crate::timeline::Timeline;
use crate::{Report, durations, mmu};

/// A bad stretch of a longer run: its length, and the share of it that pauses may take.
const EPISODES: [(Nanos, f64); 2] = [(10 * MINUTE, 0.1), (MINUTE, 0.5)];

/// The steady state or, if only that is bad, its worst ten minutes or its worst minute.
#[derive(Clone, Copy)]
pub(super) struct Overhead {
    pub(super) window: Interval,
    /// In pauses and in `steps`.
    pub(super) paused: Nanos,
    /// Short steps of marking on the program's only thread, which stop it as a pause does.
    pub(super) steps: Nanos,
    /// The share of the window that pauses may take.
    pub(super) tolerated: f64,
    is_episode: bool,
}

impl Overhead {
    /// `None` for an excerpt so short that its span is little more than its pauses.
    pub(super) fn find(
        view: &View<'_>,
        all: &Timeline<'_>,
        steady: Interval,
        report: &Report<'_>,
    ) -> Option<Self> {
        let steps = marking_steps(view, steady);
        let (length, paused) =
            (steady.length(), all.paused.length_in(steady).saturating_add(steps));
        let info = &report.trace.info;
        // A tracer's own clock starts and ends with the tracer, not with the process.
        let is_whole = info.started && info.exited && info.clock != Some(Clock::Monotonic);
        let is_telling = match all.pauses.len() {
            _ if length > MINUTE || is_whole && !report.bounded => true,
            10.. => length >= SECOND || paused >= MIN_HARM,
            3.. => length >= SECOND,
            _ => length >= SECOND && paused < length / 2,
        };
        // A short job is mostly warm-up, with a heap that is still finding its size.
        let tolerated = match length {
            _ if length < 5 * SECOND => 0.15,
            _ if length < 4 * MINUTE => 0.1,
            _ => 0.05,
        };
        let whole = Self { window: steady, paused, steps, tolerated, is_episode: false };
        let may_be_bad = |&(window, share): &(Nanos, f64)| {
            window < length && paused as f64 >= share * window as f64
        };
        let episodes = EPISODES.into_iter().filter(may_be_bad).map(|(window, tolerated)| {
            let worst = mmu::worst_of_length(&all.paused.within(steady), steady, window);
            let steps = marking_steps(view, worst.window);
            Self {
                window: worst.window,
                paused: worst.paused.saturating_add(steps),
                steps,
                tolerated,
                is_episode: true,
            }
        });
        let mut candidates = std::iter::once(whole).chain(episodes);
        is_telling.then(|| candidates.find(|it| it.severity() > Severity::Note).unwrap_or(whole))
    }

    pub(super) fn of(run: &Context<'_>) -> Result<Self, Skip> {
        run.require(Signal::Pauses)?;
        run.require(Signal::Timestamps)?;
        run.overhead.ok_or(match run.timeline {
            None if run.length() > 0 => Skip::Lacks("the time of every pause", None),
            _ => Skip::Lacks("a longer run", None),
        })
    }

    /// `paused` as a share of the window; zero if it is too little to matter.
    pub(super) fn share(self, paused: Nanos) -> f64 {
        if paused < MIN_HARM { 0.0 } else { paused as f64 / self.window.length() as f64 }
    }

    pub(super) fn severity(self) -> Severity {
        match self.share(self.paused) {
            0.5.. if !self.is_episode || self.window.length() > MINUTE => Severity::Critical,
            share => warning_if(share >= self.tolerated),
        }
    }

    /// Whether pauses take enough of the window for their reasons to be worth a look.
    pub(super) fn is_notable(self) -> bool {
        self.share(self.paused) >= self.tolerated * 0.75
    }

    /// The pauses that reach into the window.
    pub(super) fn pauses<'a>(
        self,
        run: &Context<'a>,
    ) -> impl Iterator<Item = Pause> + Clone + use<'a> {
        let all = run.timeline.map_or(&[][..], |timeline| &timeline.pauses);
        let last = all.partition_point(|(interval, _)| interval.start < self.window.end);
        let first = all[..last].partition_point(|(interval, _)| interval.end <= self.window.start);
        let timeline = run.timeline;
        (first..last).filter_map(
            #[inline(always)]
            move |index| timeline?.pause(index),
        )
    }

    /// `the run`, or `the worst 10 minutes`.
    pub(super) fn describe(self, run: &Context<'_>) -> String {
        describe(run, self.window.length(), self.is_episode)
    }
}

/// Names the steady state, or a bad stretch of it, by its `length`.
pub(super) fn describe(run: &Context<'_>, length: Nanos, is_episode: bool) -> String {
    match length {
        MINUTE if is_episode => "the worst minute".to_owned(),
        _ if is_episode => format!("the worst {} minutes", length / MINUTE),
        _ if length < run.length() => format!("the {} after start-up", duration(length)),
        _ => "the run".to_owned(),
    }
}

/// The time of the steps of marking that ended in `window`.
fn marking_steps(view: &View<'_>, window: Interval) -> Nanos {
    let steps = view.trace.stalls.iter().filter(|stall| stall.kind == StallKind::MarkingSteps);
    let inside = |stall: Stall| Some(stall.extent.interval()?.intersection(window)?.length());
    durations::total(steps.filter_map(inside))
}
