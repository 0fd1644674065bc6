//! Pause time against a goal, tracked as G1 does: at the end of each pause, over the slice before.

use gcscope_model::{
    Coverage, Interval, IntervalSet, Nanos, Pause, PauseGoal, PauseKind, Position, Signal, Trace,
};

use crate::range::View;
use crate::timeline::Timeline;

/// How a run kept to a pause goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Goal {
    /// What the run is held to.
    pub goal: PauseGoal,
    /// The goal came from the input, not from the options.
    pub stated: bool,
    /// Over all pauses; `None` if their times are unknown.
    pub all_pauses: Option<GoalUse>,
    /// As if the full collections had not happened, which is how G1 counts.
    pub without_full: Option<GoalUse>,
    /// The collector's own figures, against the goal it was given.
    pub collector: Option<CollectorView>,
}

impl Goal {
    /// How many of the violations would not be there without full collections.
    pub fn violations_from_full(&self) -> Option<u64> {
        Some(self.all_pauses?.violations - self.without_full?.violations)
    }
}

/// Figures over a number of slices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GoalUse {
    /// How many were looked at.
    pub slices: u64,
    /// How many held more pause than the goal allows.
    pub violations: u64,
    /// The most pause in one slice.
    pub worst: Nanos,
    /// When the worst slice ends.
    pub worst_end: Option<Nanos>,
    /// Where the input records the pause that ends the worst slice.
    pub worst_position: Option<Position>,
}

impl GoalUse {
    fn add(&mut self, paused: Nanos, violated: bool, end: Option<Nanos>, position: Position) {
        self.slices += 1;
        self.violations += u64::from(violated);
        if paused > self.worst {
            (self.worst, self.worst_end, self.worst_position) = (paused, end, Some(position));
        }
    }
}

/// What the collector itself reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CollectorView {
    /// The goal that it was given.
    pub goal: PauseGoal,
    /// Over the slices that it reported.
    pub reported: GoalUse,
    /// It reported every slice, not only those that missed the goal.
    pub complete: bool,
}

pub(crate) fn summarize(
    view: &View<'_>,
    timeline: Option<&Timeline<'_>>,
    asked: Option<PauseGoal>,
) -> Option<Goal> {
    let goal = asked.or(view.trace.info.pause_goal)?;
    let track_those = |counts: fn(&Pause) -> bool| {
        let pauses = timeline?.iter().filter(|(_, pause)| counts(pause));
        Some(track(pauses.map(|(interval, pause)| (interval, pause.position)), goal))
    };
    Some(Goal {
        goal,
        stated: asked.is_none(),
        all_pauses: track_those(|_| true),
        without_full: track_those(|pause| pause.kind != PauseKind::Full),
        collector: collector_view(view),
    })
}

fn track(pauses: impl Iterator<Item = (Interval, Position)> + Clone, goal: PauseGoal) -> GoalUse {
    let mut used = GoalUse::default();
    for_each_slice(pauses, goal, |end, paused, position| {
        used.add(paused, paused > goal.max, Some(end), position)
    });
    used
}

/// Gives `each` the end of every pause, the pause time in the slice before it, and its position.
pub(crate) fn for_each_slice(
    pauses: impl Iterator<Item = (Interval, Position)> + Clone,
    goal: PauseGoal,
    mut each: impl FnMut(Nanos, Nanos, Position),
) {
    let paused: IntervalSet = pauses.clone().map(|(interval, _)| interval).collect();
    let (mut starts, mut ends) = (paused.scan(), paused.scan());
    for (Interval { end, .. }, position) in pauses {
        each(end, ends.before(end) - starts.before(end.saturating_sub(goal.slice)), position);
    }
}

fn collector_view(view: &View<'_>) -> Option<CollectorView> {
    let reports = &view.trace.goal_reports;
    let mut reported = GoalUse::default();
    for report in reports.iter().filter(|report| view.holds(report.time)) {
        reported.add(report.paused, report.violated, report.time, report.position);
    }
    let complete = view.trace.info.coverage.get(Signal::GoalReports) == Coverage::Complete;
    Some(CollectorView { goal: reports.last()?.goal, reported, complete })
}

/// The end of each pause, and the pause time in the goal's slice before it. Empty unless every
/// pause is recorded with its time.
pub fn goal_use_over_time(trace: &Trace, goal: PauseGoal) -> Vec<(Nanos, Nanos)> {
    let mut series = Vec::new();
    if let Some(timeline) = View::new(trace, None, None).ok().as_ref().and_then(Timeline::new) {
        let pauses = timeline.iter().map(|(interval, pause)| (interval, pause.position));
        for_each_slice(pauses, goal, |end, paused, _| series.push((end, paused)));
    }
    series
}

#[cfg(test)]
mod tests {
    use gcscope_model::Names;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{count_covered, intervals, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn each_slice_holds_what_counting_finds(pauses in intervals(), max in 1..20_i64, spare in 0..40_i64) {
            let goal = PauseGoal::new(max, max + spare).unwrap();
            let position = Position::line(Names::default().intern(b"x"), 1);
            let used = track(pauses.iter().map(|&pause| (pause, position)), goal);
            let slices = pauses.iter().map(|pause| count_covered(&pauses, pause.end - goal.slice, pause.end));
            prop_assert_eq!(used.violations, slices.clone().filter(|&paused| paused > max).count() as u64);
            prop_assert_eq!(used.worst, slices.max().unwrap_or(0));
        }
    }
}
