//! How many pauses there were, how long, why, and what they spent their time on.

use gcscope_model::{Cause, CpuTime, Name, Nanos, Pause, PauseKind, Phase, Rows, Signal};

use crate::durations::{self, Bucket, Group, Grouping, Percentiles};
use crate::range::View;
use crate::timeline::Timeline;
use crate::utilization::share_left;

/// A phase of one kind of pause. `None` stands for the time that no logged phase covers.
pub type PhaseKey = (PauseKind, Option<Name>);

/// The pauses that begin within the bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pauses {
    /// How many there are.
    pub count: u64,
    /// Their summed durations.
    pub total: Nanos,
    /// `None` if there were no pauses.
    pub percentiles: Option<Percentiles>,
    /// The share of observed time that is outside pauses, from 0 to 1.
    pub throughput: Option<f64>,
    /// The shortest come first.
    pub histogram: Vec<Bucket>,
    /// Here and below, the greatest total comes first.
    pub by_kind: Vec<Group<PauseKind>>,
    /// By the runtime's words for them.
    pub by_label: Vec<Group<Name>>,
    /// `None` is for those that state no cause.
    pub by_cause: Vec<Group<Option<Cause>>>,
    /// Their phases, if the input has any.
    pub by_phase: Option<Vec<Group<PhaseKey>>>,
    /// Up to ten, the longest first.
    pub longest: Vec<Pause>,
    /// Summed over the pauses that state it.
    pub cpu: Option<CpuTime>,
}

pub(crate) fn summarize(view: &View<'_>, timeline: Option<&Timeline<'_>>) -> Option<Pauses> {
    view.require(Signal::Pauses)?;
    let (mut by_kind, mut by_label, mut by_cause) =
        (Grouping::new(), Grouping::new(), Grouping::new());
    let mut by_phase = view.require(Signal::Phases).map(|()| Grouping::new());
    let mut sorted = Vec::with_capacity(view.trace.pauses.rows().len());
    let (mut longest, mut cpu) = (Vec::new(), None::<CpuTime>);
    // Rows must be unpacked, so one pass does it all.
    for (pause, phases) in
        view.trace.pauses.iter().filter(|(pause, _)| view.holds(pause.extent.start))
    {
        let duration = pause.extent.duration;
        sorted.push(duration);
        by_kind.add(pause.kind, duration);
        by_label.add(pause.label, duration);
        by_cause.add(pause.cause, duration);
        if let Some(grouping) = &mut by_phase {
            add_phases(&pause, phases, grouping);
        }
        durations::keep_if_long(&mut longest, &pause, |pause| pause.extent.duration);
        if let Some(own) = pause.cpu {
            cpu = Some(cpu.map_or(own, |sum| sum.saturating_add(own)));
        }
    }
    sorted.sort_unstable();

    let observed = timeline.filter(|timeline| timeline.observed.length() > 0);
    Some(Pauses {
        count: sorted.len() as u64,
        total: durations::total(sorted.iter().copied()),
        percentiles: Percentiles::of_sorted(&sorted),
        throughput: observed
            .map(|timeline| share_left(timeline.paused.length(), timeline.observed.length())),
        histogram: durations::histogram_of_sorted(&sorted),
        by_kind: by_kind.finish(),
        by_label: by_label.finish(),
        by_cause: by_cause.finish(),
        by_phase: by_phase.map(Grouping::finish),
        longest,
        cpu,
    })
}

fn add_phases(pause: &Pause, phases: Rows<'_, Phase>, grouping: &mut Grouping<PhaseKey>) {
    // Phases are rounded on their own, so they can add up to a little more than the pause.
    let mut rest = pause.extent.duration;
    for phase in phases.filter(|phase| phase.depth == 0) {
        let duration = phase.extent.duration.min(rest);
        grouping.add((pause.kind, Some(phase.name)), duration);
        rest -= duration;
    }
    if rest > 0 {
        grouping.add((pause.kind, None), rest);
    }
}
