//! What the collector did while the program ran.

use gcscope_model::{
    Cause, Cycle, Interval, IntervalSet, MarkingEnd, Name, Nanos, Outcome, Signal,
};

use crate::durations::{self, Group};
use crate::marking;
use crate::range::View;
use crate::timeline::Timeline;

/// The concurrent cycles and phases that begin within the bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Concurrent {
    /// How many began, however they ended.
    pub cycles: u64,
    /// Without those that were halted, where the input tells them apart.
    pub completed: u64,
    /// Given up, cancelled or taken over by a pause.
    pub aborted: u64,
    /// Still running where the input ends.
    pub unfinished: u64,
    /// Elapsed time with a cycle running and the program not paused. Overlaps count once.
    pub time: Option<Nanos>,
    /// `time` as a share of the span.
    pub share: Option<f64>,
    /// The longest cycle from start to end, pauses included.
    pub longest: Option<Nanos>,
    /// How many cycles each cause began, the commonest first.
    pub by_cause: Vec<(Option<Cause>, u64)>,
    /// As logged, so including any pauses that interrupted them. The greatest total comes first.
    pub by_phase: Vec<Group<Name>>,
}

pub(crate) fn summarize(view: &View<'_>, timeline: Option<&Timeline<'_>>) -> Option<Concurrent> {
    view.require(Signal::Concurrent)?;
    let trace = view.trace;
    let every_cycle = || trace.cycles.iter().filter(|cycle| cycle.concurrent);
    let cycles: Vec<Cycle> =
        every_cycle().filter(|cycle| view.holds(cycle.start.or(cycle.end))).collect();
    let count = |outcome| cycles.iter().filter(|cycle| cycle.outcome == outcome).count() as u64;
    let halted = marking::within(view)
        .filter(|marking| matches!(marking.ending, Some(MarkingEnd::Halted(_))))
        .count() as u64;
    let phases = trace.concurrent_phases.iter().filter(|phase| phase.depth == 0);

    let time = view.span.and_then(|span| {
        let of_cycles = every_cycle().filter_map(interval);
        let of_phases = phases.clone().filter_map(|phase| phase.extent.interval());
        let mut known = of_cycles.chain(of_phases).peekable();
        // Cycles that are logged only as they end say nothing of how long they ran.
        if known.peek().is_none() && !cycles.is_empty() {
            return None;
        }
        let running: IntervalSet =
            known.filter_map(|interval| interval.intersection(span)).collect();
        Some(
            timeline
                .map_or(running.length(), |timeline| running.without(&timeline.paused).length()),
        )
    });
    let by_cause = durations::group(cycles.iter().map(|cycle| (cycle.cause, 1)));
    let phases = phases.filter(|phase| view.holds(phase.extent.start));
    Some(Concurrent {
        cycles: cycles.len() as u64,
        completed: count(Outcome::Completed).saturating_sub(halted),
        aborted: count(Outcome::Aborted),
        unfinished: count(Outcome::Unfinished),
        time,
        share: time
            .zip(view.span)
            .filter(|(_, span)| span.length() > 0)
            .map(|(time, span)| time as f64 / span.length() as f64),
        longest: cycles.iter().copied().filter_map(interval).map(Interval::length).max(),
        by_cause: by_cause.iter().map(|group| (group.key, group.count)).collect(),
        by_phase: durations::group(phases.map(|phase| (phase.name, phase.extent.duration))),
    })
}

fn interval(cycle: Cycle) -> Option<Interval> {
    Some(Interval::new(cycle.start?, cycle.end?))
}
