//! Where each run's clock meets the start of the timeline.

use gcscope_model::{Clock, Interval, Nanos, Trace};

/// How several runs are placed against each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alignment {
    /// As `Calendar`, unless the runs lie so far apart that each would be a sliver.
    #[default]
    Automatic,
    /// By date and time if every run has them, so that what happened at once lines up.
    Calendar,
    /// Each run begins at the start of the timeline.
    Start,
}

/// Runs are far apart if all of them together fill less than one in this many parts of the time.
const SPARSEST: Nanos = 10;

/// For each run, the time on its own clock at which the timeline begins.
pub(super) fn origins(runs: &[Trace], alignment: Alignment) -> Vec<Nanos> {
    if runs.len() == 1 {
        return runs.iter().map(own_origin).collect();
    }
    if !uses_calendar(runs, alignment) {
        return runs.iter().map(|trace| earliest(trace).unwrap_or(0)).collect();
    }
    let first = runs.iter().map(|trace| trace.anchors[0].unix_at(own_origin(trace))).min();
    runs.iter().map(|trace| trace.anchors[0].time_at(first.unwrap_or_default())).collect()
}

pub(super) fn caveat(runs: &[Trace], alignment: Alignment) -> Option<String> {
    let caveat = match alignment {
        _ if runs.len() < 2 || alignment == Alignment::Start => return None,
        _ if !share_a_calendar(runs) => "not all runs have dates, so they begin together",
        Alignment::Automatic if are_close(runs) => {
            "the runs are placed by date and time; --align start begins them together"
        }
        Alignment::Automatic => {
            "the runs lie far apart, so they begin together; --align calendar places them by date"
        }
        _ => return None,
    };
    Some(caveat.to_owned())
}

fn uses_calendar(runs: &[Trace], alignment: Alignment) -> bool {
    share_a_calendar(runs)
        && (alignment == Alignment::Calendar
            || alignment == Alignment::Automatic && are_close(runs))
}

fn are_close(runs: &[Trace]) -> bool {
    let dated = runs.iter().filter_map(|trace| {
        let (span, anchor) = trace.info.span.zip(trace.anchors.first())?;
        Some(Interval::new(anchor.unix_at(span.start), anchor.unix_at(span.end)))
    });
    let filled = dated.clone().map(Interval::length).fold(0, Nanos::saturating_add);
    dated.reduce(Interval::hull).is_some_and(|all| all.length() / SPARSEST <= filled)
}

/// Local times of an unstated zone can be set only beside each other.
fn share_a_calendar(runs: &[Trace]) -> bool {
    let all = |zoned: bool| {
        runs.iter()
            .all(|trace| trace.anchors.first().is_some_and(|at| at.utc_offset.is_some() == zoned))
    };
    all(true) || all(false)
}

/// Uptime is kept, so that the timeline reads as the log does. Other clocks are too far from zero
/// for JSON's numbers to keep their nanoseconds.
fn own_origin(trace: &Trace) -> Nanos {
    let earliest = earliest(trace).unwrap_or(0);
    if trace.info.clock == Some(Clock::Uptime) { earliest.min(0) } else { earliest }
}

/// What is logged as it ends can begin before the run's span does.
fn earliest(trace: &Trace) -> Option<Nanos> {
    let phases = trace.pauses.iter().flat_map(|(_, phases)| phases);
    let extents = (trace.pauses.rows().iter().map(|pause| pause.extent))
        .chain(phases.map(|phase| phase.extent))
        .chain(trace.concurrent_phases.iter().map(|phase| phase.extent))
        .chain(trace.safepoints.iter().map(|safepoint| safepoint.extent))
        .chain(trace.stalls.iter().map(|stall| stall.extent));
    (extents.filter_map(|extent| Some(extent.interval()?.start)))
        .chain(trace.cycles.iter().filter_map(|cycle| cycle.start))
        .chain(trace.heap.rows().iter().filter_map(|sample| sample.start))
        .chain(trace.packets.intervals().iter().map(|interval| interval.start))
        .chain(trace.spans.rows().iter().map(|span| span.interval.start))
        .chain(trace.marks.rows().iter().map(|mark| mark.time))
        .chain(trace.info.span.map(|span| span.start))
        .min()
}
