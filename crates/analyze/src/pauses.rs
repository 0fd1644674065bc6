//! How many pauses there were, how long, why, and what they spent their time on.

use gcscope_model::{Cause, CpuTime, Name, Nanos, Pause, PauseKind, Phase, Signal};

use crate::durations::{self, Bucket, Group, Grouping, Percentiles};
use crate::range::View;
use crate::timeline::Timeline;
use crate::utilization::share_left;

const LONGEST_KEPT: usize = 10;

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
    let with_phases = view.trace.pauses.iter().filter(|(pause, _)| view.holds(pause.extent.start));
    let pauses: Vec<&Pause> = with_phases.clone().map(|(pause, _)| pause).collect();
    let mut sorted: Vec<Nanos> = pauses.iter().map(|pause| pause.extent.duration).collect();
    sorted.sort_unstable();

    let threshold = sorted.get(sorted.len().saturating_sub(LONGEST_KEPT)).copied().unwrap_or(0);
    let mut longest: Vec<&Pause> =
        pauses.iter().copied().filter(|pause| pause.extent.duration >= threshold).collect();
    longest.sort_by_key(|pause| std::cmp::Reverse(pause.extent.duration));

    let observed = timeline.filter(|timeline| timeline.observed.length() > 0);
    Some(Pauses {
        count: sorted.len() as u64,
        total: durations::total(sorted.iter().copied()),
        percentiles: Percentiles::of_sorted(&sorted),
        throughput: observed
            .map(|timeline| share_left(timeline.paused.length(), timeline.observed.length())),
        histogram: durations::histogram_of_sorted(&sorted),
        by_kind: group_by(&pauses, |pause| pause.kind),
        by_label: group_by(&pauses, |pause| pause.label),
        by_cause: group_by(&pauses, |pause| pause.cause),
        by_phase: view.require(Signal::Phases).map(|()| by_phase(with_phases)),
        longest: longest.into_iter().take(LONGEST_KEPT).copied().collect(),
        cpu: pauses.iter().filter_map(|pause| pause.cpu).reduce(CpuTime::saturating_add),
    })
}

fn group_by<Key: Ord + Copy>(pauses: &[&Pause], key: impl Fn(&Pause) -> Key) -> Vec<Group<Key>> {
    durations::group(pauses.iter().map(|pause| (key(pause), pause.extent.duration)))
}

fn by_phase<'a>(pauses: impl Iterator<Item = (&'a Pause, &'a [Phase])>) -> Vec<Group<PhaseKey>> {
    let mut grouping = Grouping::new();
    for (pause, phases) in pauses {
        // Phases are rounded on their own, so they can add up to a little more than the pause.
        let mut rest = pause.extent.duration;
        for phase in phases.iter().filter(|phase| phase.depth == 0) {
            let duration = phase.extent.duration.min(rest);
            grouping.add((pause.kind, Some(phase.name)), duration);
            rest -= duration;
        }
        if rest > 0 {
            grouping.add((pause.kind, None), rest);
        }
    }
    grouping.finish()
}
