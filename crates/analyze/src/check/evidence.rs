//! What is certain about a run, and what keeps it from being all there is to know.

use gcscope_model::{Coverage, Damage, Nanos, Pause, PauseBatch, SECOND, Signal, Table};

use super::Doubt;
use super::start::Start;
use crate::Report;
use crate::losses::{Losses, certain_pauses};
use crate::range::View;

/// A stretch without a pause shows something if it is this long, or is the whole of a process.
const TELLING_SILENCE: Nanos = SECOND;

pub(super) struct Evidence<'a> {
    pub(super) report: &'a Report<'a>,
    pub(super) view: View<'a>,
    pub(super) losses: Losses<'a>,
    /// Those outside the bounds too, since they may reach in.
    pub(super) certain: Table<Pause>,
    /// Of the time that the bounds ask for.
    pub(super) start: Start,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(report: &'a Report<'a>) -> Self {
        let view = View::of(report);
        let Report { trace, span, .. } = *report;
        let reaches_back = span.map(|span| span.start) == trace.info.span.map(|span| span.start);
        let start = if reaches_back { Start::of(trace) } else { Start::Held };
        Self { report, losses: Losses::new(&view), certain: certain_pauses(trace), start, view }
    }

    /// The certain pauses that begin within the bounds.
    pub(super) fn pauses(&self) -> impl Iterator<Item = Pause> + Clone {
        self.certain.iter().filter(|pause| self.view.holds(pause.extent.start))
    }

    pub(super) fn batches(&self) -> impl Iterator<Item = &'a PauseBatch> + Clone {
        self.report.trace.pause_batches.iter().filter(|batch| self.view.holds(batch.time))
    }

    /// Batches account for every pause that is not recorded on its own.
    pub(super) fn is_batched(&self) -> bool {
        !self.report.trace.pause_batches.is_empty()
    }

    pub(super) fn incomplete(&self, signal: Signal) -> Option<Doubt> {
        let coverage = self.report.trace.info.coverage.get(signal);
        (coverage != Coverage::Complete).then_some(Doubt::Incomplete(signal))
    }

    /// Why there may have been pauses beyond the certain ones and those in batches.
    pub(super) fn doubt_of_pauses(&self) -> Option<Doubt> {
        let incomplete = self.incomplete(Signal::Pauses).filter(|_| !self.is_batched());
        incomplete.or_else(|| self.lost_pauses()).or_else(|| self.nothing_seen())
    }

    /// The same for a figure that also needs the time of every pause.
    pub(super) fn doubt_of_times(&self) -> Option<Doubt> {
        let untimed = self.report.span.is_none()
            || self.certain.iter().any(|pause| pause.extent.start.is_none());
        untimed.then_some(Doubt::Incomplete(Signal::Timestamps)).or_else(|| self.doubt_of_pauses())
    }

    /// Why there may have been more of `signal`, which is not pauses, than was read.
    pub(super) fn doubt_of(&self, signal: Signal) -> Option<Doubt> {
        (self.incomplete(signal))
            .or_else(|| self.lost_pauses())
            .or_else(|| first(&self.losses.of_others))
            .or_else(|| self.nothing_seen())
    }

    /// When the last loss ends, if recorded pauses follow it.
    pub(super) fn sound_from(&self) -> Option<Nanos> {
        let start = self.report.span.filter(|_| self.start == Start::Lost).map(|span| span.start);
        let mut damage = self.losses.of_pauses.iter();
        let damage = damage.try_fold(None, |last, damage| Some(last.max(Some(damage.time?))))?;
        let end = self.losses.gaps.iter().map(|gap| gap.end).max().max(damage).max(start)?;
        self.pauses().any(|pause| pause.extent.start > Some(end)).then_some(end)
    }

    fn lost_pauses(&self) -> Option<Doubt> {
        first(&self.losses.of_pauses)
            .or(self.losses.gaps.first().copied().map(Doubt::Gap))
            .or((self.start == Start::Lost).then_some(Doubt::LostStart))
    }

    fn nothing_seen(&self) -> Option<Doubt> {
        let Report { trace, span, bounded, .. } = *self.report;
        let is_whole = trace.info.started && trace.info.exited && !bounded;
        let is_long = span.is_some_and(|span| span.length() >= TELLING_SILENCE);
        (self.pauses().next().is_none() && !is_whole && !is_long).then_some(Doubt::NothingSeen)
    }
}

fn first(damage: &[&Damage]) -> Option<Doubt> {
    damage.first().map(|damage| Doubt::Damage(damage.kind, damage.position))
}
