//! Finds the reading of the heap that belongs to a pause.

use gcscope_model::{
    GcId, HeapSample, MILLISECOND, Name, Nanos, Pause, Place, Position, Rows, SpaceUse,
    TableWithParts, Trace,
};

/// How far apart the timestamps of one instant may lie, since logs round them.
const ROUNDING: Nanos = 2 * MILLISECOND;

/// The heap before and after a pause, or the collection that it is part of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading<'a> {
    /// The whole heap.
    pub sample: HeapSample,
    /// Each space that the input gives sizes for.
    pub spaces: Rows<'a, SpaceUse>,
    /// It was taken around this pause alone.
    pub is_own: bool,
}

/// What can tie a reading to a pause, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Record(Name, u64, Option<GcId>),
    Cycle(GcId),
    Time,
}

fn ties(position: Position, cycle: Option<GcId>) -> [Option<Tie>; 3] {
    let (Place::Line(offset) | Place::Byte(offset)) = position.place();
    [Some(Tie::Record(position.source(), offset, cycle)), cycle.map(Tie::Cycle), Some(Tie::Time)]
}

#[inline(always)]
fn key(sample: HeapSample, kind: usize) -> (Option<Tie>, Option<Nanos>) {
    (ties(sample.position, sample.cycle)[kind], sample.end)
}

/// A run's readings, for looking up by pause.
pub struct Readings<'a> {
    all: &'a TableWithParts<HeapSample, SpaceUse>,
    /// For each kind of tie, the rows in order of that tie and then of their ends.
    orders: [Vec<usize>; 3],
}

impl<'a> Readings<'a> {
    /// Indexes all readings of `trace`.
    pub fn of(trace: &'a Trace) -> Self {
        let all = &trace.heap;
        let order = |kind| {
            let mut rows = Vec::from_iter(0..all.rows().len());
            rows.sort_by_key(|&row| key(all.rows().at(row), kind));
            rows
        };
        Self { all, orders: [0, 1, 2].map(order) }
    }

    /// `None` if the input has no reading for `pause` or its collection.
    pub fn at(&self, pause: &Pause) -> Option<Reading<'a>> {
        ties(pause.position, pause.cycle).into_iter().enumerate().find_map(|(kind, tie)| {
            let (tie, end, order) = (tie?, pause.extent.end(), &self.orders[kind]);
            let key_of = |&row: &usize| key(self.all.rows().at(row), kind);
            let next = order.partition_point(|row| key_of(row) < (Some(tie), end));
            let around = &order[next.saturating_sub(1)..order.len().min(next + 1)];
            let readings = around.iter().filter(|row| key_of(row).0 == Some(tie)).map(|&row| {
                let (sample, spaces) = (self.all.rows().at(row), self.all.parts_of(row));
                let is_own = lies_in(&sample, pause).unwrap_or(matches!(tie, Tie::Record(..)));
                Reading { sample, spaces, is_own }
            });
            // Time alone cannot give a pause the reading of another collection.
            let fits = |reading: &Reading<'_>| {
                tie != Tie::Time
                    || reading.is_own && reading.sample.cycle.zip(pause.cycle).is_none()
            };
            let distance = |reading: &Reading<'_>| Some(reading.sample.end?.abs_diff(end?));
            readings.filter(fits).min_by_key(|reading| (!reading.is_own, distance(reading)))
        })
    }
}

/// `None` without timestamps.
fn lies_in(sample: &HeapSample, pause: &Pause) -> Option<bool> {
    let (start, end) = (sample.start.or(sample.end)?, sample.end.or(sample.start)?);
    let pause = pause.extent.interval()?;
    Some(pause.start - ROUNDING <= start && end <= pause.end + ROUNDING)
}
