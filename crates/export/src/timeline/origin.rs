//! Where each run's clock meets the start of the timeline.

use gcscope_model::{Clock, Nanos, Trace};

/// How several runs are placed against each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alignment {
    /// By date and time if every run has them, so that what happened at once lines up.
    #[default]
    Calendar,
    /// Each run begins at the start of the timeline.
    Start,
}

/// For each run, the time on its own clock at which the timeline begins.
pub(super) fn origins(runs: &[Trace], alignment: Alignment) -> Vec<Nanos> {
    let own = runs.iter().map(own_origin);
    if alignment != Alignment::Calendar || !share_a_calendar(runs) {
        return own.collect();
    }
    let anchors = runs.iter().map(|trace| trace.anchors[0]);
    let first = anchors.clone().zip(own).map(|(anchor, origin)| anchor.unix_at(origin)).min();
    anchors.map(|anchor| anchor.time_at(first.unwrap_or_default())).collect()
}

pub(super) fn caveat(runs: &[Trace], alignment: Alignment) -> Option<String> {
    let caveat = match share_a_calendar(runs) {
        true => "the runs are placed by date and time; --align start begins them together",
        false => "not every run has dates in a known zone, so each begins at the timeline's start",
    };
    (runs.len() > 1 && alignment == Alignment::Calendar).then(|| caveat.to_owned())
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
        .chain(trace.packets.iter().map(|(packet, _)| packet.interval.start))
        .chain(trace.spans.rows().iter().map(|span| span.interval.start))
        .chain(trace.marks.rows().iter().map(|mark| mark.time))
        .chain(trace.info.span.map(|span| span.start))
        .min()
}
