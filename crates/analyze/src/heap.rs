//! How full the heap got, how fast it filled, and how much of it stays alive. Sizes are in bytes.

use std::cell::LazyCell;
use std::num::NonZeroU64;

use gcscope_model::{FlowKind, HeapSample, Nanos, Position, SECOND, Signal, Space, SpaceUse};

use crate::flows::{self, Measured};
use crate::range::View;
use crate::threads::Threads;

/// How many points the profile of heap use has.
const PROFILE_POINTS: usize = 48;
/// A line through fewer readings than this shows nothing.
const MIN_FOR_TREND: usize = 3;
/// A trend explains at least this share of the readings' variance ...
const MIN_FIT: f64 = 0.5;
/// ... and moves them by at least this share of their mean.
const MIN_CHANGE: f64 = 0.1;

/// The heap over the collections that begin within the bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heap {
    /// The most bytes in use.
    pub peak: u64,
    /// Where the input records that.
    pub peak_position: Position,
    /// The most the heap may grow to.
    pub max: Option<u64>,
    /// `peak` as a share of `max`.
    pub peak_share: Option<f64>,
    /// The largest that the heap became.
    pub committed_peak: Option<u64>,
    /// From the program into the heap.
    pub allocation: Option<Rate>,
    /// From the young generation into the old.
    pub promotion: Option<Rate>,
    /// `None` without a collection of the old generation.
    pub live: Option<LiveSet>,
    /// Each space that the input gives sizes for.
    pub spaces: Vec<SpaceSummary>,
    /// The highest use after a collection in each of equal parts of the span or, without
    /// timestamps, of the collections. `None` for a part without any.
    pub profile: Vec<Option<u64>>,
}

/// Bytes over the time in which they could be measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rate {
    /// All that was measured.
    pub bytes: u64,
    /// The time in which it was.
    pub measured: Nanos,
    /// `measured` as a share of the span.
    pub measured_share: f64,
    /// `bytes` over `measured`.
    pub bytes_per_second: f64,
}

impl Rate {
    /// Whether it was measured in under half of the span, and so may not stand for all of it.
    pub fn is_partial(self) -> bool {
        self.measured_share < 0.5
    }
}

/// Which way the live set is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    /// The readings rise steadily.
    Growing,
    /// The readings fall steadily.
    Shrinking,
    /// The readings change too little, or scatter too much, to tell.
    Unclear,
}

/// One reading for each collection of the old generation. Each is an upper bound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LiveSet {
    /// How many there are.
    pub readings: u64,
    /// The earliest, in bytes.
    pub first: u64,
    /// The latest.
    pub last: u64,
    /// The highest.
    pub max: u64,
    /// The slope of the least-squares line, given three timed readings.
    pub bytes_per_second: Option<f64>,
    /// Known where the slope is.
    pub trend: Option<Trend>,
}

/// One space over the same collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpaceSummary {
    /// Which space.
    pub space: Space,
    /// The most bytes in use.
    pub peak: u64,
    /// Use after the last collection.
    pub last: u64,
    /// Its size after the last collection.
    pub capacity: Option<u64>,
}

pub(crate) fn summarize(view: &View<'_>) -> Option<Heap> {
    view.require(Signal::Heap)?;
    let (live, (spaces, [allocation, promotion])) = Threads::for_run(view.trace).both(
        || live_set(view),
        || {
            let rates = [FlowKind::Allocation, FlowKind::Promotion].map(|kind| rate(view, kind));
            (spaces(view), rates)
        },
    );
    let mut highest = view.samples().next().map(|first| (first.peak, first.position))?;
    let (mut committed, mut profile) = (None, vec![None; PROFILE_POINTS]);
    let count = LazyCell::new(|| view.samples().count());
    view.samples().enumerate().for_each(|(index, sample)| {
        highest = if sample.peak > highest.0 { (sample.peak, sample.position) } else { highest };
        committed = committed.max(sample.committed);
        let along = match sample.end.zip(view.span) {
            Some((time, span)) => {
                time.saturating_sub(span.start) as f64 / span.length().max(1) as f64
            }
            None => index as f64 / *count as f64,
        };
        let point =
            &mut profile[((along * PROFILE_POINTS as f64) as usize).min(PROFILE_POINTS - 1)];
        *point = Some(sample.after).max(*point);
    });
    let (peak, peak_position) = highest;
    let max = view.trace.info.heap_max.filter(|&max| max > 0);
    Some(Heap {
        peak,
        peak_position,
        max,
        peak_share: max.map(|max| peak as f64 / max as f64),
        committed_peak: committed.map(NonZeroU64::get),
        allocation,
        promotion,
        live,
        spaces,
        profile,
    })
}

fn rate(view: &View<'_>, kind: FlowKind) -> Option<Rate> {
    let span = view.span?;
    let sum: Measured = flows::within(&view.trace.flows, kind, span).map(Measured::of).sum();
    Some(Rate {
        bytes_per_second: sum.per_second()?,
        bytes: sum.bytes,
        measured: sum.time,
        measured_share: (sum.time as f64 / span.length() as f64).min(1.0),
    })
}

/// One bound on the live set for each collection of the old generation, with the sample it is from.
pub(crate) fn live_readings(
    samples: impl Iterator<Item = HeapSample>,
) -> impl Iterator<Item = (HeapSample, u64)> {
    let mut samples = samples.skip_while(|sample| !sample.follows_old_collection).peekable();
    std::iter::from_fn(move || {
        let first = samples.next()?;
        let mut lowest = first;
        while let Some(next) = samples.next_if(|next| !next.follows_old_collection) {
            lowest = if next.after < lowest.after { next } else { lowest };
        }
        Some(first.live.map_or((lowest, lowest.after), |live| (first, live.get())))
    })
}

fn live_set(view: &View<'_>) -> Option<LiveSet> {
    let readings: Vec<(Option<Nanos>, u64)> =
        live_readings(view.samples()).map(|(sample, bytes)| (sample.end, bytes)).collect();
    let points: Option<Vec<_>> =
        readings.iter().map(|&(time, bytes)| Some((time?, bytes as f64))).collect();
    let line = points.as_deref().and_then(fit_line);
    Some(LiveSet {
        readings: readings.len() as u64,
        first: readings.first()?.1,
        last: readings.last()?.1,
        max: readings.iter().map(|&(_, bytes)| bytes).max()?,
        bytes_per_second: line.map(|(slope, _)| slope),
        trend: line.map(|(_, trend)| trend),
    })
}

/// The least-squares slope a second, and whether it is worth calling a trend.
fn fit_line(points: &[(Nanos, f64)]) -> Option<(f64, Trend)> {
    let origin = points.first().filter(|_| points.len() >= MIN_FOR_TREND)?.0;
    let points = points
        .iter()
        .map(|&(time, bytes)| (time.saturating_sub(origin) as f64 / SECOND as f64, bytes));
    let mean = |term: &dyn Fn((f64, f64)) -> f64| {
        points.clone().map(term).sum::<f64>() / points.len() as f64
    };
    let (mean_time, mean_bytes) = (mean(&|(time, _)| time), mean(&|(_, bytes)| bytes));
    let time_variance =
        Some(mean(&|(time, _)| (time - mean_time).powi(2))).filter(|&variance| variance > 0.0)?;
    let slope = mean(&|(time, bytes)| (time - mean_time) * (bytes - mean_bytes)) / time_variance;
    let fits =
        slope * slope * time_variance >= MIN_FIT * mean(&|(_, bytes)| (bytes - mean_bytes).powi(2));
    let change = slope * points.clone().next_back()?.0;
    let trend = match fits && change.abs() > MIN_CHANGE * mean_bytes {
        true if slope > 0.0 => Trend::Growing,
        true => Trend::Shrinking,
        false => Trend::Unclear,
    };
    Some((slope, trend))
}

fn spaces(view: &View<'_>) -> Vec<SpaceSummary> {
    let mut summaries = [None; Space::ALL.len()];
    view.heap().for_each(|(_, spaces)| {
        for SpaceUse { space, before, after, capacity, .. } in spaces {
            let known: &mut Option<SpaceSummary> = &mut summaries[space as usize];
            let peak = known.map_or(0, |known| known.peak).max(before).max(after);
            let capacity = capacity.map(NonZeroU64::get);
            *known = Some(SpaceSummary { space, peak, last: after, capacity });
        }
    });
    summaries.into_iter().flatten().collect()
}
