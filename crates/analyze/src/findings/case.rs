//! What the rules are given, and what they hand back.

use gcscope_model::{
    Cause, Coverage, Cycle, Incident, IncidentKind, Interval, MILLISECOND, Name, Nanos, Pause,
    PauseKind, Phase, RunInfo, SECOND, Scope, Signal,
};

use super::advice::Advice;
use super::busiest::Busiest;
use super::family::Family;
use super::occupancy::Occupancy;
use super::tally::Tally;
use super::{Check, Evidence, Severity};
use crate::range::View;
use crate::timeline::Timeline;
use crate::{Pauses, Report, durations};

/// A stop that users notice, whatever the collector.
pub(super) const LONG_PAUSE: Nanos = 400 * MILLISECOND;

/// What a rule found, before it is related to what the others found.
pub(super) struct Draft<'a> {
    pub(super) severity: Severity,
    pub(super) cost: Option<Nanos>,
    pub(super) summary: String,
    pub(super) evidence: Vec<Evidence>,
    pub(super) advice: Advice<'a>,
    /// The checks that account for much of it by measurement, the likeliest first.
    pub(super) blamed: Vec<Check>,
}

/// Why a rule could not look.
pub(super) enum Skip {
    NotApplicable,
    /// What is missing, and how to get it.
    Lacks(&'static str, Option<&'static str>),
}

pub(super) type Assessment<'a> = Result<Option<Draft<'a>>, Skip>;

pub(super) fn applies(condition: bool) -> Result<(), Skip> {
    if condition { Ok(()) } else { Err(Skip::NotApplicable) }
}

pub(super) fn warning_if(condition: bool) -> Severity {
    if condition { Severity::Warning } else { Severity::Note }
}

pub(super) fn critical_if(condition: bool) -> Severity {
    if condition { Severity::Critical } else { Severity::Warning }
}

/// One run between its bounds, with what several rules need worked out once.
pub(super) struct Case<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) report: &'a Report<'a>,
    pub(super) timeline: Option<&'a Timeline<'a>>,
    pub(super) info: &'a RunInfo,
    pub(super) family: Family,
    pub(super) occupancy: Occupancy<'a>,
    pub(super) busiest: Option<Busiest>,
}

impl<'a> Case<'a> {
    pub(super) fn new(
        view: &'a View<'a>,
        timeline: Option<&'a Timeline<'a>>,
        report: &'a Report<'a>,
    ) -> Self {
        let info = &view.trace.info;
        let family = Family::of(&info.collector);
        let occupancy = Occupancy::new(view, report, family);
        let busiest = timeline.and_then(|timeline| Busiest::find(timeline, report));
        Self { view, report, timeline, info, family, occupancy, busiest }
    }

    /// Fails unless the input holds `signal`.
    pub(super) fn require(&self, signal: Signal) -> Result<(), Skip> {
        let what = match signal {
            Signal::Concurrent => "concurrent cycles",
            Signal::Heap => "heap sizes",
            Signal::Spaces => "the sizes of the generations",
            Signal::Cpu => "CPU times",
            Signal::Work => "work packets",
            other => other.name(),
        };
        match self.info.coverage.get(signal) {
            Coverage::Absent(remedy) => Err(Skip::Lacks(what, Some(remedy))),
            coverage if coverage.is_present() => Ok(()),
            _ => Err(Skip::Lacks(what, None)),
        }
    }

    /// Fails unless the pauses, if there are any, state their CPU times.
    pub(super) fn require_cpu(&self) -> Result<&'a Pauses, Skip> {
        // No option makes these log them.
        let never_logged = matches!(self.family, Family::Zgc | Family::Shenandoah);
        applies(!never_logged || self.info.coverage.has(Signal::Cpu))?;
        let pauses = self.pause_summary()?;
        if pauses.count > 0 {
            self.require(Signal::Cpu)?;
        }
        Ok(pauses)
    }

    pub(super) fn pause_summary(&self) -> Result<&'a Pauses, Skip> {
        self.require(Signal::Pauses)?;
        self.report.pauses.as_ref().ok_or(Skip::Lacks("pauses", None))
    }

    /// The pauses that last `least` or more. Most runs have no long ones, and are not searched.
    pub(super) fn pauses_from(
        &self,
        least: Nanos,
    ) -> impl Iterator<Item = (&'a Pause, &'a [Phase])> + Clone + use<'a> {
        let longest = self.report.pauses.as_ref().and_then(|pauses| pauses.longest.first());
        let any = longest.is_some_and(|pause| pause.extent.duration >= least);
        let view = self.view;
        let all = view.trace.pauses.iter().take(if any { usize::MAX } else { 0 });
        all.filter(move |(pause, _)| {
            pause.extent.duration >= least && view.holds(pause.extent.start)
        })
    }

    /// The pauses of these kinds.
    pub(super) fn pauses_of(
        &self,
        kinds: &'static [PauseKind],
    ) -> impl Iterator<Item = &'a Pause> + Clone + use<'a> {
        let least = if self.total_of(kinds).0 > 0 { Nanos::MIN } else { Nanos::MAX };
        let all = self.pauses_from(least).map(|(pause, _)| pause);
        all.filter(|pause| kinds.contains(&pause.kind))
    }

    /// How many pauses are of these kinds, and their total.
    pub(super) fn total_of(&self, kinds: &[PauseKind]) -> (u64, Nanos) {
        let groups = self.report.pauses.iter().flat_map(|pauses| &pauses.by_kind);
        let groups = groups.filter(|group| kinds.contains(&group.key));
        (
            groups.clone().map(|group| group.count).sum(),
            durations::total(groups.map(|group| group.total)),
        )
    }

    /// The collections whose cause is `wanted`, and the pauses that state it.
    pub(super) fn caused_by(
        &self,
        wanted: fn(Cause) -> bool,
    ) -> (Vec<&'a Cycle>, Tally<&'a Pause>) {
        let groups = self.report.pauses.iter().flat_map(|pauses| &pauses.by_cause);
        let cycles = self.report.concurrent.iter().flat_map(|concurrent| &concurrent.by_cause);
        let causes = groups.map(|group| group.key).chain(cycles.map(|&(cause, _)| cause));
        let searched = if causes.flatten().any(wanted) { usize::MAX } else { 0 };
        let cycles = self.cycles().take(searched).filter(|cycle| cycle.cause.is_some_and(wanted));
        let pauses = self.pauses_from(Nanos::MIN).take(searched).map(|(pause, _)| pause);
        (cycles.collect(), by_duration(pauses.filter(|pause| pause.cause.is_some_and(wanted))))
    }

    pub(super) fn cycles(&self) -> impl Iterator<Item = &'a Cycle> + Clone + use<'a> {
        let view = self.view;
        view.trace.cycles.iter().filter(move |cycle| view.holds(cycle.start.or(cycle.end)))
    }

    pub(super) fn incidents(
        &self,
        kind: IncidentKind,
    ) -> impl Iterator<Item = &'a Incident> + Clone + use<'a> {
        let view = self.view;
        view.trace
            .incidents
            .iter()
            .filter(move |found| found.kind == kind && view.holds(found.time))
    }

    /// The pauses in which something was reported at these `times`, if pauses have times.
    pub(super) fn pauses_at(
        &self,
        times: impl Iterator<Item = Option<Nanos>>,
    ) -> Option<Tally<&'a Pause>> {
        // Timestamps are rounded, and a report can follow its pause's own line.
        const SLACK: Nanos = 5 * MILLISECOND;
        let pauses = &self.timeline?.pauses;
        let holding = |time: Nanos| {
            let later = pauses.partition_point(|(interval, _)| interval.start <= time);
            let mut index = later.checked_sub(1)?;
            // The next pause may begin within the rounding of the end of this one.
            if index > 0 && (pauses[index - 1].0.end - time).abs() < MILLISECOND {
                index -= 1;
            }
            (time <= pauses[index].0.end + SLACK).then_some(index)
        };
        let mut found: Vec<usize> = times.flatten().filter_map(holding).collect();
        found.sort_unstable();
        found.dedup();
        (!found.is_empty()).then(|| by_duration(found.into_iter().map(|index| pauses[index].1)))
    }

    /// Zero if there are no timestamps.
    pub(super) fn length(&self) -> Nanos {
        self.view.span.map_or(0, Interval::length)
    }

    /// `time` as a share of the span; zero if that is too short to say.
    pub(super) fn share(&self, time: Nanos) -> f64 {
        if self.length() < SECOND / 2 { 0.0 } else { time as f64 / self.length() as f64 }
    }

    /// Whether these stops took a hundredth of the time, or one of them was long.
    pub(super) fn is_costly<Item: Copy>(&self, stops: &Tally<Item>) -> bool {
        stops.longest() >= LONG_PAUSE || self.share(stops.total) >= 0.01
    }

    /// Whether these stops took a tenth of the time, or one of them a second.
    pub(super) fn is_crippling<Item: Copy>(&self, stops: &Tally<Item>) -> bool {
        stops.longest() >= SECOND || self.share(stops.total) >= 0.1
    }

    /// Whether `count` collections come to at least one in each `period`.
    pub(super) fn recurs_every(&self, period: Nanos, count: u64) -> bool {
        self.length() > 0 && (self.length() / period) as u64 <= count
    }

    pub(super) fn text(&self, name: Name) -> &'a str {
        self.view.trace.text(name)
    }

    pub(super) fn advice(&'a self) -> Advice<'a> {
        Advice::new(self)
    }
}

pub(super) fn by_duration<'a>(pauses: impl Iterator<Item = &'a Pause>) -> Tally<&'a Pause> {
    pauses.map(|pause| (pause.extent.duration, pause)).collect()
}

/// One trigger may be logged as a young collection and then the old one that it leads to.
pub(super) fn keep_one_for_each_trigger(cycles: &mut Vec<&Cycle>) {
    if cycles.iter().any(|cycle| cycle.scope != Scope::Young) {
        cycles.retain(|cycle| cycle.scope != Scope::Young);
    }
}

/// The time of the outermost `phases` that process references.
pub(super) fn time_on_references(phases: &[Phase]) -> Nanos {
    let all = phases.iter().filter(|phase| phase.references);
    let outermost = all.clone().map(|phase| phase.depth).min();
    durations::total(
        all.filter(|phase| Some(phase.depth) == outermost).map(|phase| phase.extent.duration),
    )
}
