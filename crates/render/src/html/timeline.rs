//! The charts that share a run's axis.

use gcscope_analyze::series::{self, Point, Series, Subject};
use gcscope_model::{Activity, FlowKind, IncidentKind, Outcome, Scope, Space, StallKind, Trace};

use super::chart::colour::{BLUE, GREEN, GREY, OLIVE, ORANGE, PINK, RED, SKY};
use super::chart::{Chart, Figure, Mark, Plot, Scale, Unit};
use super::facts::with_cause;
use super::spots::Spots;
use super::text::Shown;
use crate::summary::words;
use crate::units::{bytes, count, setting};

/// The charts that a subject can be drawn in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Heap,
    Pauses,
    PauseParts,
    Stalls,
    Requests,
    Goal,
    Rates,
    Spaces,
    Process,
    Objects,
    Cpu,
    Cycles,
    Kickoffs,
    Tracing,
    Safepoints,
}

fn style(subject: Subject, trace: &Trace) -> Option<(Topic, String, Mark, u8)> {
    let named = |topic, name: &str, mark, colour| Some((topic, words(name), mark, colour));
    match subject {
        Subject::HeapUsed => named(Topic::Heap, "in use", Mark::Trace, SKY),
        Subject::HeapAfter => named(Topic::Heap, "after GC", Mark::Line, BLUE),
        Subject::Committed => named(Topic::Heap, "committed", Mark::Dashes, GREY),
        Subject::LiveSet => named(Topic::Heap, "live set, at most", Mark::Dots, ORANGE),
        Subject::HeapGoal => named(Topic::Heap, "goal", Mark::Dashes, PINK),
        Subject::Incidents(kind) => {
            let colour = match kind {
                IncidentKind::OutOfMemory | IncidentKind::ExcessiveGc => RED,
                IncidentKind::EvacuationFailure | IncidentKind::PromotionFailure => PINK,
                IncidentKind::ConcurrentModeFailure | IncidentKind::UpgradeToFull => OLIVE,
                _ => GREY,
            };
            named(Topic::Pauses, kind.name(), Mark::Flags, colour)
        }
        Subject::PausePart(activity) => {
            let (name, mark, colour) = match activity {
                Some(Activity::Running) => ("running", Mark::Dots, BLUE),
                Some(Activity::Throttled) => ("throttled", Mark::Stems, RED),
                Some(_) => ("waiting for a CPU", Mark::Stems, PINK),
                None => ("blocked", Mark::Stems, GREY),
            };
            named(Topic::PauseParts, name, mark, colour)
        }
        Subject::Percolations => named(Topic::Pauses, "percolation", Mark::Flags, ORANGE),
        Subject::Stalls(kind) if kind.is_summed() => {
            let name = format!("{}, summed over a cycle", kind.name());
            named(Topic::Stalls, &name, Mark::Stems, ORANGE)
        }
        Subject::Stalls(kind) => {
            let colour = if kind == StallKind::Allocation { RED } else { OLIVE };
            named(Topic::Stalls, kind.name(), Mark::Stems, colour)
        }
        Subject::SlowRequests { from_gc: true } => {
            named(Topic::Requests, "held up by GC", Mark::Stems, RED)
        }
        Subject::SlowRequests { .. } => {
            named(Topic::Requests, "slow for another reason", Mark::Stems, GREY)
        }
        Subject::GoalUse { missed: false } => named(Topic::Goal, "met", Mark::Dots, BLUE),
        Subject::GoalUse { missed: true } => named(Topic::Goal, "missed", Mark::Dots, RED),
        Subject::Rate(kind) => {
            let colour = if kind == FlowKind::Allocation { BLUE } else { ORANGE };
            named(Topic::Rates, kind.name(), Mark::Steps, colour)
        }
        Subject::SpaceAfter(space) => {
            let colour = match space {
                Space::Old => BLUE,
                Space::Humongous | Space::LargeObjects => ORANGE,
                Space::Pinned => PINK,
                _ => GREEN,
            };
            named(Topic::Spaces, space.name(), Mark::Curve, colour)
        }
        Subject::Size(name) => named(Topic::Process, trace.text(name), Mark::Curve, BLUE),
        Subject::GcCpu => named(Topic::Cpu, "all of GC", Mark::Steps, BLUE),
        Subject::AssistCpu => named(Topic::Cpu, "assists", Mark::Steps, ORANGE),
        Subject::IdleCpu => named(Topic::Cpu, "on idle processors", Mark::Steps, GREEN),
        Subject::ProcessCpu => named(Topic::Cpu, "whole process", Mark::Steps, GREY),
        Subject::Examined => named(Topic::Objects, "examined", Mark::Dots, BLUE),
        Subject::Unreachable => named(Topic::Objects, "unreachable", Mark::Dots, ORANGE),
        Subject::Cycles(_, outcome) => {
            let (name, colour) = match outcome {
                Outcome::Completed => ("finished", BLUE),
                Outcome::Aborted => ("aborted", RED),
                _ => ("unfinished", GREY),
            };
            named(Topic::Cycles, name, Mark::Spans, colour)
        }
        Subject::LateMarking => {
            named(Topic::Cycles, "left for a pause to finish", Mark::Spans, ORANGE)
        }
        Subject::FreeAtKickoff => named(Topic::Kickoffs, "free", Mark::Curve, BLUE),
        Subject::KickoffThreshold => named(Topic::Kickoffs, "threshold", Mark::Curve, ORANGE),
        Subject::Traced => named(Topic::Tracing, "traced", Mark::Curve, BLUE),
        Subject::TracingTarget => named(Topic::Tracing, "target", Mark::Curve, ORANGE),
        Subject::OtherSafepoints => named(Topic::Safepoints, "apart from GC", Mark::Stems, PINK),
        Subject::TimeToSafepoint => {
            named(Topic::Safepoints, "waiting for threads to stop", Mark::Dots, BLUE)
        }
        _ => None,
    }
}

fn lane(subject: Subject) -> Option<&'static str> {
    match subject {
        Subject::Cycles(Scope::Unknown, _) => Some("cycles"),
        Subject::Cycles(Scope::Whole, _) => Some("whole heap"),
        Subject::Cycles(scope, _) => Some(scope.name()),
        Subject::LateMarking => Some("late"),
        _ => None,
    }
}

pub(super) struct Timeline(Vec<Series>);

impl Timeline {
    /// Also asks for the lines of the `quoted` longest pauses, for clicks on the chart.
    pub(super) fn new(spots: &mut Spots<'_>, most: usize, quoted: usize) -> Self {
        let series = series::over_time(spots.report, &spots.axis, most);
        let stops = series
            .iter()
            .filter(|one| matches!(one.subject, Subject::Stalls(_) | Subject::OtherSafepoints));
        let others =
            stops.flat_map(|one| &one.points).filter_map(|at| Some((at.value, at.position?)));
        let pauses = series::pauses(spots.report, &spots.axis);
        let pauses = pauses.iter().map(|at| (at.pause().extent.duration, at.pause().position));
        let mut longest: Vec<_> = pauses.chain(others).collect();
        longest.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
        spots.also_quoted = longest.iter().take(quoted).map(|&(_, position)| position).collect();
        Self(series)
    }

    pub(super) fn figure(&self, topic: Topic, spots: &mut Spots<'_>) -> Option<Figure> {
        let (title, unit, label) = match topic {
            Topic::Heap => ("Heap", Unit::Bytes, "size"),
            Topic::Pauses => ("Pauses", Unit::Duration, "pause"),
            Topic::PauseParts => {
                ("What GC threads did in each pause", Unit::Duration, "of the pause")
            }
            Topic::Stalls => ("Stalled threads", Unit::Duration, "stall"),
            Topic::Requests => ("The slowest requests", Unit::Duration, "request"),
            Topic::Goal => {
                ("Pause time in the slice that each pause ends", Unit::Duration, "paused")
            }
            Topic::Rates => ("Allocation and promotion", Unit::Rate, "rate"),
            Topic::Spaces => ("Spaces after GC", Unit::Bytes, "in use"),
            Topic::Process => ("Memory of the whole process", Unit::Bytes, "size"),
            Topic::Objects => ("Objects in each collection", Unit::Count, "objects"),
            Topic::Cpu => ("CPU use", Unit::Cores, "cores"),
            Topic::Cycles => ("Concurrent cycles", Unit::Lane, ""),
            Topic::Kickoffs => ("Room left when marking began", Unit::Bytes, "size"),
            Topic::Tracing => ("Traced while the program ran", Unit::Bytes, "size"),
            Topic::Safepoints => ("Stops of all threads", Unit::Duration, "stopped"),
        };
        // Where threads help to mark, they are not stalled in the usual sense.
        let mut stalls = spots.report.stalls.iter().flat_map(|all| &all.by_kind);
        let only_help =
            stalls.all(|it| matches!(it.kind, StallKind::Assist | StallKind::MarkingSteps));
        let promotes = self.0.iter().any(|one| one.subject == Subject::Rate(FlowKind::Promotion));
        let (title, label) = match topic {
            Topic::Rates if !promotes => ("Allocation", label),
            Topic::Stalls if only_help => ("Marking by the program's threads", "thread time"),
            _ => (title, label),
        };
        let mut chart =
            Chart::new(Scale::linear(Unit::Run, ""), Scale::linear(unit, label), Vec::new());
        let (mut drawn, mut total, mut lanes) = (0, 0, Vec::new());
        for series in &self.0 {
            let Some((_, name, mark, colour)) =
                style(series.subject, spots.report.trace).filter(|all| all.0 == topic)
            else {
                continue;
            };
            // The input names these, so they take colours in turn.
            let colour =
                if topic == Topic::Process { (chart.plots.len() / 2) as u8 } else { colour };
            lanes.extend(lane(series.subject).filter(|lane| !lanes.contains(lane)));
            let row = lanes.iter().position(|&known| Some(known) == lane(series.subject));
            // A line between the points that are left would show values that never were.
            let is_line = matches!(mark, Mark::Line | Mark::Trace | Mark::Dashes | Mark::Curve);
            let mark = if is_line && !series.bands.is_empty() { Mark::Dots } else { mark };
            chart.plots.push(plot(series, (&name, mark, colour), row, spots));
            chart.plots.push(Plot::of_bands(&name, colour, &series.bands, spots.origin()));
            (drawn, total) = (drawn + series.points.len(), total + series.total);
        }
        chart.lanes = lanes.into_iter().map(Shown::new).collect();
        let pauses = spots.report.pauses.as_ref();
        chart.has_pauses = topic == Topic::Pauses && pauses.is_some_and(|all| all.count > 0);
        chart.rules.extend(limit(topic, spots));
        let note = (drawn < total).then(|| match topic {
            Topic::Cycles => "Short cycles that lie close together are drawn as one.".to_owned(),
            Topic::Pauses => "Incidents that lie close together are drawn as one.".to_owned(),
            _ => format!(
                "The page holds {} of {} points, with the peaks and troughs. The others lie in the \
                 shaded bands.",
                count(drawn as u64),
                count(total as u64)
            ),
        });
        chart.figure(title, note)
    }
}

fn limit(topic: Topic, spots: &Spots<'_>) -> Option<(i64, Shown)> {
    let (level, words) = match topic {
        Topic::Heap => {
            let max = spots.report.heap.as_ref()?.max?;
            (i64::try_from(max).ok()?, format!("maximum {}", bytes(max)))
        }
        Topic::Goal => {
            let goal = spots.report.goal?.goal;
            (goal.max, format!("goal {} in {}", setting(goal.max), setting(goal.slice)))
        }
        _ => return None,
    };
    Some((level, Shown::new(words)))
}

fn plot(
    series: &Series,
    (name, mark, colour): (&str, Mark, u8),
    lane: Option<usize>,
    spots: &mut Spots<'_>,
) -> Plot {
    let (points, origin, trace) = (series.points.iter(), spots.origin(), spots.report.trace);
    let at = |point: &Point| {
        (point.start.saturating_sub(origin), lane.map_or(point.value, |lane| lane as i64))
    };
    let mut plot = Plot::new(name, mark, colour, points.clone().map(at));
    let widths = points.clone().map(|point| point.end - point.start);
    let are_values = widths.clone().eq(points.clone().map(|point| point.value));
    plot.width = (!are_values || lane.is_some()).then(|| widths.collect());

    let labels = points.clone().map(|point| Some((point.label?, point.cause)));
    plot.describe_each(labels, |(label, cause)| with_cause(trace, label, cause));
    // The line through the readings after GC already says where these come from.
    if series.subject != Subject::HeapUsed {
        let locate = |point: &Point| point.position.map_or((0, 0), |at| spots.locate(at));
        let places: Vec<(i64, i64)> = points.map(locate).collect();
        plot.source = places.iter().map(|&(source, _)| source).collect();
        plot.place = places.iter().map(|&(_, place)| place).collect();
    }
    plot
}
