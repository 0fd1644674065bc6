//! The records from which the figures of any part of a run can be computed again.

use std::collections::BTreeMap;

use gcscope_model::{
    DamageKind, Extent, FlowKind, IncidentKind, Interval, Nanos, Pause, Phase, Position, Rows,
    Stall, TableWithParts,
};

use super::{Axis, Band};
use crate::range::View;
use crate::{Report, flows};

/// A pause on a run's [`Axis`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PlacedPause<'a> {
    /// Where it begins on the axis.
    pub at: Nanos,
    all: &'a TableWithParts<Pause, Phase>,
    row: usize,
}

impl<'a> PlacedPause<'a> {
    /// The pause itself.
    #[inline]
    pub fn pause(self) -> Pause {
        self.all.rows().at(self.row)
    }

    /// Its phases, in the order of the input.
    pub fn phases(self) -> Rows<'a, Phase> {
        self.all.parts_of(self.row)
    }
}

/// Whether something counts within the bounds, or takes some of their time.
fn bears_on(view: &View<'_>, extent: Extent) -> bool {
    view.holds(extent.start) || view.clip(extent).is_some()
}

/// The report's stalls in order, each with its place on `axis`. Otherwise as [`pauses`].
pub fn stalls(report: &Report<'_>, axis: &Axis) -> Vec<(Nanos, Stall)> {
    let view = View::of(report);
    let all = report.trace.stalls.iter().filter(|_| report.stalls.is_some());
    let placed = (all.filter(|stall| bears_on(&view, stall.extent)))
        .filter_map(|stall| Some((axis.place(stall.extent.start, stall.position)?, stall)));
    let mut placed: Vec<_> = placed.collect();
    placed.sort_by_key(|&(at, _)| at);
    placed
}

/// The report's pauses in order, after any that began earlier and reaches into its span.
pub fn pauses<'a>(report: &Report<'a>, axis: &Axis) -> Vec<PlacedPause<'a>> {
    let view = View::of(report);
    let all = &report.trace.pauses;
    let place = |(row, pause): (usize, Pause)| {
        Some(PlacedPause { at: axis.place(pause.extent.start, pause.position)?, all, row })
    };
    let rows = all.rows().iter().enumerate();
    let mut placed: Vec<_> =
        rows.filter(|(_, pause)| bears_on(&view, pause.extent)).filter_map(place).collect();
    placed.sort_by_key(|placed| placed.at);
    placed
}

/// Pauses of one sort that lie near each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MergedPauses<Sort> {
    /// What they have in common.
    pub sort: Sort,
    /// From the first one's start to the last one's end, and from the shortest to the longest.
    pub band: Band,
    /// How many there are.
    pub count: u64,
    /// Their summed durations.
    pub total: Nanos,
}

/// Cuts `pauses` into at most `groups` runs of neighbours, and sums each by `sort`. They stay in
/// order of their starts.
pub fn merge_pauses<Sort: Ord + Copy>(
    pauses: &[PlacedPause<'_>],
    axis: &Axis,
    groups: usize,
    mut sort: impl FnMut(&Pause) -> Sort,
) -> Vec<MergedPauses<Sort>> {
    let mut merged: Vec<MergedPauses<Sort>> = Vec::new();
    for group in pauses.chunks(pauses.len().div_ceil(groups.max(1)).max(1)) {
        let mut indexes = BTreeMap::new();
        for placed in group {
            let (at, pause) = (placed.at, placed.pause());
            let (sort, length) = (sort(&pause), pause.extent.duration);
            let end = pause.extent.end().filter(|_| axis.is_time()).unwrap_or(at);
            let band = Band { start: at, end, low: length, high: length };
            let index = *indexes.entry(sort).or_insert_with(|| {
                merged.push(MergedPauses { sort, band, count: 0, total: 0 });
                merged.len() - 1
            });
            let sum = &mut merged[index];
            (sum.band, sum.count) = (sum.band.hull(band), sum.count + 1);
            sum.total = sum.total.saturating_add(length);
        }
    }
    merged
}

/// The bytes allocated in one measured interval, or in several in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allocated {
    /// From the first interval's start to the last one's end.
    pub over: Interval,
    /// How much of that time was measured.
    pub measured: Nanos,
    /// What was allocated in it.
    pub bytes: u64,
}

/// Each interval in which allocation was measured. If there are more than `max`, neighbours are
/// summed, and the second value is false.
pub fn allocation(report: &Report<'_>, max: usize) -> (Vec<Allocated>, bool) {
    let Some(span) = report.span.filter(|_| report.heap.is_some()) else {
        return (Vec::new(), true);
    };
    let mut all: Vec<_> = flows::within(&report.trace.flows, FlowKind::Allocation, span).collect();
    all.sort_by_key(|flow| flow.interval.start);
    let sums = all.chunks(all.len().div_ceil(max.max(1)).max(1)).map(|group| {
        let sum: flows::Measured = group.iter().copied().map(flows::Measured::of).sum();
        let over = group.iter().fold(group[0].interval, |over, flow| over.hull(flow.interval));
        Allocated { over, measured: sum.time, bytes: sum.bytes }
    });
    (sums.collect(), all.len() <= max)
}

/// The highest heap use in each collection, by where the collection begins on `axis`.
pub fn heap_peaks(report: &Report<'_>, axis: &Axis) -> Vec<(Nanos, u64)> {
    let view = View::of(report);
    let peaks = report.trace.heap.rows().iter().filter_map(|sample| {
        let time = sample.start.or(sample.end);
        let at = axis.place(time, sample.position).filter(|_| view.holds(time))?;
        report.heap.as_ref().map(|_| (at, sample.peak))
    });
    let mut peaks: Vec<_> = peaks.collect();
    peaks.sort_by_key(|&(at, _)| at);
    peaks
}

/// Every place of the report's incidents of one kind.
pub fn incident_places(report: &Report<'_>, kind: IncidentKind) -> Vec<Position> {
    let view = View::of(report);
    let all = report.trace.incidents.iter();
    all.filter(|one| one.kind == kind && view.holds(one.time)).map(|one| one.position).collect()
}

/// Every place of the report's damage of one kind.
pub fn damage_places(report: &Report<'_>, kind: DamageKind) -> Vec<Position> {
    let view = View::of(report);
    let alike = report.trace.damage.iter().filter(|one| one.kind == kind);
    alike.filter(|one| one.time.is_none() || view.holds(one.time)).map(|one| one.position).collect()
}
