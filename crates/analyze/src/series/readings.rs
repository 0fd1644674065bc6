//! Finds the reading of the heap that belongs to a pause.

use gcscope_model::{
    GcId, HeapSample, MILLISECOND, Name, Nanos, Pause, Place, Position, SpaceUse, Trace,
};

/// How far apart the timestamps of one instant may lie, since logs round them.
const ROUNDING: Nanos = 2 * MILLISECOND;

/// The heap before and after a pause, or the collection that it is part of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reading<'a> {
    /// The whole heap.
    pub sample: &'a HeapSample,
    /// Each space that the input gives sizes for.
    pub spaces: &'a [SpaceUse],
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

fn ties(position: Position, cycle: Option<GcId>) -> impl Iterator<Item = Tie> {
    let (Place::Line(offset) | Place::Byte(offset)) = position.place();
    let record = Tie::Record(position.source(), offset, cycle);
    [Some(record), cycle.map(Tie::Cycle), Some(Tie::Time)].into_iter().flatten()
}

/// A run's readings, for looking up by pause.
pub struct Readings<'a> {
    all: Vec<(&'a HeapSample, &'a [SpaceUse])>,
    /// Each reading under each of its ties, with its end, sorted.
    index: Vec<(Tie, Option<Nanos>, usize)>,
}

impl<'a> Readings<'a> {
    /// Indexes all readings of `trace`.
    pub fn of(trace: &'a Trace) -> Self {
        let all: Vec<_> = trace.heap.iter().collect();
        let entries = all.iter().enumerate().flat_map(|(row, (sample, _))| {
            ties(sample.position, sample.cycle).map(move |tie| (tie, sample.end, row))
        });
        let mut index: Vec<_> = entries.collect();
        index.sort_unstable();
        Self { all, index }
    }

    /// `None` if the input has no reading for `pause` or its collection.
    pub fn at(&self, pause: &Pause) -> Option<Reading<'a>> {
        ties(pause.position, pause.cycle).find_map(|tie| {
            let end = pause.extent.end();
            let next = self.index.partition_point(|entry| (entry.0, entry.1) < (tie, end));
            let around = &self.index[next.saturating_sub(1)..self.index.len().min(next + 1)];
            let readings = around.iter().filter(|entry| entry.0 == tie).map(|&(.., row)| {
                let (sample, spaces) = self.all[row];
                let is_own = lies_in(sample, pause).unwrap_or(matches!(tie, Tie::Record(..)));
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
