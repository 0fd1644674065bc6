//! What the rules are given.

use std::collections::HashSet;

use gcscope_model::{
    Cause, CauseKind, Coverage, Cycle, Detail, GcId, HeapSample, Incident, IncidentKind, Interval,
    MILLISECOND, Name, Nanos, Pause, PauseKind, Phase, Rows, RunInfo, SECOND, Scope, Signal, Space,
    Terms, Trait,
};

use super::draft::{Skip, applies};
use super::harm;
use super::inferred_causes::InferredCauses;
use super::occupancy::Occupancy;
use super::overhead::Overhead;
use super::sizing::Measured;
use crate::range::View;
use crate::timeline::Timeline;
use crate::{Pauses, Report, SpaceSummary, durations};

/// One run between its bounds, with what several rules need worked out once.
pub(super) struct Context<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) report: &'a Report<'a>,
    pub(super) timeline: Option<&'a Timeline<'a>>,
    pub(super) info: &'a RunInfo,
    traits: Vec<Trait>,
    pub(super) terms: Terms,
    /// The span without the program's start-up.
    pub(super) steady: Option<Interval>,
    pub(super) inferred: InferredCauses,
    pub(super) occupancy: Occupancy,
    pub(super) overhead: Option<Overhead>,
    pub(super) measured: Measured,
}

impl<'a> Context<'a> {
    pub(super) fn new(
        view: &'a View<'a>,
        timeline: Option<&'a Timeline<'a>>,
        report: &'a Report<'a>,
    ) -> Self {
        let info = &view.trace.info;
        let traits = info.vm.traits(info);
        let steady = harm::steady_state(view);
        let inferred = InferredCauses::new(view, report, &traits);
        let occupancy = Occupancy::new(view, report, &traits, &inferred);
        let overhead = timeline
            .zip(steady)
            .and_then(|(all, steady)| Overhead::find(view, all, steady, report));
        Self {
            view,
            report,
            timeline,
            info,
            traits,
            terms: info.vm.terms(),
            steady,
            inferred,
            occupancy,
            overhead,
            measured: Measured::default(),
        }
    }

    /// Whether the collector is known to have this trait.
    pub(super) fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Whether its young collections stop the program.
    pub(super) fn has_young_pauses(&self) -> bool {
        self.total_of(&[PauseKind::Young]).0 > 0 && !self.has(Trait::CountsObjects)
            || self.has(Trait::FixedGenerations)
            || self.has(Trait::FlexibleGenerations)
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

    /// Fails unless the input would show collections of any kind.
    pub(super) fn require_collections(&self) -> Result<(), Skip> {
        self.require(Signal::Concurrent).or(self.require(Signal::Pauses))
    }

    /// The skip for an input that lacks `what`, which is `detail`.
    pub(super) fn lacks(&self, what: &'static str, detail: Detail) -> Skip {
        Skip::Lacks(what, self.info.vm.option_to_record(detail, self.info))
    }

    /// Fails unless the pauses, if there are any, state their CPU times.
    pub(super) fn require_cpu(&self) -> Result<&'a Pauses, Skip> {
        applies(!self.has(Trait::MostlyConcurrent) || self.info.coverage.has(Signal::Cpu))?;
        self.require(Signal::Pauses)?;
        let pauses = self.report.pauses.as_ref().ok_or(Skip::Lacks("pauses", None))?;
        if pauses.count > 0 {
            self.require(Signal::Cpu)?;
        }
        // Some systems report no CPU time for any thread.
        match pauses.cpu.is_some_and(|cpu| cpu.user == 0 && cpu.system == 0 && cpu.real > SECOND) {
            true => Err(Skip::Lacks("CPU times", None)),
            false => Ok(pauses),
        }
    }

    /// The pauses that last `least` or more. Most runs have no long ones, and are not searched.
    pub(super) fn pauses_from(
        &self,
        least: Nanos,
    ) -> impl Iterator<Item = (Pause, Rows<'a, Phase>)> + Clone + use<'a> {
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
    ) -> impl Iterator<Item = Pause> + Clone + use<'a> {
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

    /// Why `pause` happened, as the input states it or as the heap shows it.
    pub(super) fn cause_of(&self, pause: &Pause) -> Option<CauseKind> {
        self.inferred.or_stated(pause.cause, pause.cycle)
    }

    /// Whether `pause` collected the whole heap because the heap itself was short of room.
    pub(super) fn is_forced_full(&self, pause: &Pause) -> bool {
        matches!(pause.kind, PauseKind::Full | PauseKind::Degenerated)
            && !self.cause_of(pause).is_some_and(has_other_reason)
    }

    /// The causes that pauses and cycles name, with `None` for those that name none.
    pub(super) fn stated_causes(&self) -> impl Iterator<Item = Option<Cause>> {
        let groups = self.report.pauses.iter().flat_map(|pauses| &pauses.by_cause);
        let cycles = self.report.concurrent.iter().flat_map(|concurrent| &concurrent.by_cause);
        groups.map(|group| group.key).chain(cycles.map(|&(cause, _)| cause))
    }

    /// The collections that have one of these causes, one for each trigger, and their pauses.
    pub(super) fn caused_by(&self, kinds: &[CauseKind]) -> (Vec<Cycle>, Vec<Pause>) {
        let mut all =
            self.stated_causes().flatten().map(|cause| cause.kind).chain(self.inferred.kinds());
        if !all.any(|kind| kinds.contains(&kind)) {
            return Default::default();
        }
        let is_wanted = |cause: Option<Cause>, id: Option<GcId>| {
            self.inferred.or_stated(cause, id).is_some_and(|kind| kinds.contains(&kind))
        };
        let mut cycles: Vec<_> =
            self.cycles().filter(|cycle| is_wanted(cycle.cause, cycle.id)).collect();
        // One trigger may be logged as a young collection and then the old one that it leads to.
        if cycles.iter().any(|cycle| cycle.scope != Scope::Young) {
            cycles.retain(|cycle| cycle.scope != Scope::Young);
        }
        let pauses = self.pauses_from(Nanos::MIN).map(|(pause, _)| pause);
        (cycles, pauses.filter(|pause| is_wanted(pause.cause, pause.cycle)).collect())
    }

    pub(super) fn cycles(&self) -> impl Iterator<Item = Cycle> + Clone + use<'a> {
        let view = self.view;
        view.trace.cycles.iter().filter(move |cycle| view.holds(cycle.start.or(cycle.end)))
    }

    /// The last reading of the heap that counts.
    pub(super) fn last_sample(&self) -> Option<HeapSample> {
        self.view.trace.heap.rows().iter().rfind(|it| self.view.holds(it.start.or(it.end)))
    }

    /// The pauses that belong to `cycles`.
    pub(super) fn pauses_in(&self, cycles: &[Cycle]) -> Vec<Pause> {
        let ids: HashSet<GcId> = cycles.iter().filter_map(|cycle| cycle.id).collect();
        let pauses = self.pauses_from(Nanos::MIN).map(|(pause, _)| pause);
        pauses.filter(|pause| pause.cycle.is_some_and(|id| ids.contains(&id))).collect()
    }

    pub(super) fn incidents(
        &self,
        kind: IncidentKind,
    ) -> impl Iterator<Item = &'a Incident> + Clone + use<'a> {
        let view = self.view;
        let all = view.trace.incidents.iter();
        all.filter(move |found| found.kind == kind && view.holds(found.time))
    }

    /// The out-of-memory errors in these spaces outside the heap.
    pub(super) fn errors_in(
        &self,
        spaces: &'static [Space],
    ) -> impl Iterator<Item = &'a Incident> + Clone + use<'a> {
        let errors = self.incidents(IncidentKind::OutOfMemory);
        errors.filter(|error| error.space.is_some_and(|space| spaces.contains(&space)))
    }

    /// The pauses in which something was reported at these `times`, as far as pauses have times.
    pub(super) fn pauses_at(&self, times: impl Iterator<Item = Option<Nanos>>) -> Vec<Pause> {
        // Timestamps are rounded, and a report can come just before or after its pause.
        const SLACK: Nanos = 5 * MILLISECOND;
        let pauses = self.timeline.map_or(&[][..], |timeline| &timeline.pauses);
        let holding = |time: Nanos| {
            let later = pauses.partition_point(|(interval, _)| interval.start <= time);
            // The next pause may begin within the rounding of the end of this one.
            let just_ended =
                later.checked_sub(2).filter(|&it| (pauses[it].0.end - time).abs() < MILLISECOND);
            let own = later.checked_sub(1).filter(|&index| time <= pauses[index].0.end + SLACK);
            let next = pauses.get(later).filter(|(interval, _)| interval.start - time <= SLACK);
            just_ended.or(own).or(next.map(|_| later))
        };
        let mut found: Vec<usize> = times.flatten().filter_map(holding).collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().filter_map(|index| self.timeline?.pause(index)).collect()
    }

    pub(super) fn space(&self, space: Space) -> Option<&'a SpaceSummary> {
        self.report.heap.as_ref()?.spaces.iter().find(|found| found.space == space)
    }

    /// Zero if there are no timestamps.
    pub(super) fn length(&self) -> Nanos {
        self.view.span.map_or(0, Interval::length)
    }

    /// `time` as a share of the span; zero if that is too short to say.
    pub(super) fn share(&self, time: Nanos) -> f64 {
        if self.length() < SECOND / 2 { 0.0 } else { time as f64 / self.length() as f64 }
    }

    pub(super) fn text(&self, name: Name) -> &'a str {
        self.view.trace.text(name)
    }
}

/// The causes that say that the program or a tool asked for a collection.
pub(super) const REQUESTS: &[CauseKind] = &[CauseKind::Explicit, CauseKind::Tooling];

/// Whether a collection with this cause would have run however much room the heap had.
pub(super) fn has_other_reason(kind: CauseKind) -> bool {
    use CauseKind::*;
    matches!(kind, Explicit | Tooling | Periodic | Metaspace | CodeCache | NativeMemory)
}

/// The time of the outermost `phases` that process references.
pub(super) fn time_on_references(phases: Rows<'_, Phase>) -> Nanos {
    let all = phases.filter(|phase| phase.references);
    let outermost = all.clone().map(|phase| phase.depth).min();
    durations::total(
        all.filter(|phase| Some(phase.depth) == outermost).map(|phase| phase.extent.duration),
    )
}
