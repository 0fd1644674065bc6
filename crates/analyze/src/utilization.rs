//! How much of a window of time the program had to itself: MMU, BMU and percentiles.

use gcscope_model::{Interval, MICROSECOND, MILLISECOND, Nanos, Position, SECOND};

use crate::durations::steps_of_1_2_5;
use crate::mmu::{self, Load};
use crate::threads::Threads;
use crate::timeline::Timeline;
use crate::{Options, distribution};

/// Utilization at log-spaced windows and at those asked for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Utilization {
    /// From the shortest window to the longest.
    pub windows: Vec<WindowUtilization>,
}

/// The figures for one length of window. They are `None` if the span is shorter than that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowUtilization {
    /// The length.
    pub window: Nanos,
    /// It was in [`Options::mmu_windows`](crate::Options::mmu_windows).
    pub requested: bool,
    /// It is requested or round, and fits in some stretch that the input has not lost. Round are
    /// the powers of ten up to a second or a hundred times the longest pause, whichever is longer.
    pub notable: bool,
    /// The worst window of this length: the minimum mutator utilization.
    pub mmu: Option<WorstWindow>,
    /// The worst window of this length or more: the bounded mutator utilization.
    pub bmu: Option<WorstWindow>,
    /// Given for notable windows.
    pub percentiles: Option<WindowPercentiles>,
}

/// A window that no other has less utilization than.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorstWindow {
    /// The share of it that is outside pauses, from 0 to 1.
    pub utilization: f64,
    /// Where it lies.
    pub interval: Interval,
    /// Where the input records the longest pause in it.
    pub position: Option<Position>,
}

/// The utilization that 50%, 90%, 99% and 99.9% of all windows of one length reach.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowPercentiles {
    /// What half of the windows reach.
    pub p50: f64,
    /// What nine in ten reach.
    pub p90: f64,
    /// What 99% reach.
    pub p99: f64,
    /// What 99.9% reach.
    pub p999: f64,
}

pub(crate) fn summarize(
    timeline: &Timeline<'_>,
    options: &Options,
    threads: Threads,
) -> Utilization {
    let requested = &options.mmu_windows;
    let longest = timeline.paused.intervals().iter().map(|pause| pause.length()).max();
    // Below the longest pause the minimum is zero, so the curve starts a little before that.
    let shortest = longest.map_or(MILLISECOND, |longest| (10 as Nanos).pow(longest.ilog10()));
    let grid = steps_of_1_2_5()
        .skip_while(|&window| window < shortest.clamp(10 * MICROSECOND, MILLISECOND));
    let mut lengths: Vec<Nanos> =
        grid.take_while(|&window| window <= timeline.span.length()).collect();
    lengths.extend(requested.iter().filter(|&&window| window > 0));
    lengths.sort_unstable();
    lengths.dedup();

    let last_round = longest.unwrap_or(0).saturating_mul(100).max(SECOND);
    let measure = |&window: &Nanos| {
        let is_round = window <= last_round && window == (10 as Nanos).pow(window.ilog10());
        let requested = requested.contains(&window);
        let least = least(timeline, window, requested, requested || is_round);
        if options.mmu_only { least } else { with_details(timeline, least) }
    };
    Utilization { windows: threads.map(&lengths, measure) }
}

fn least(
    timeline: &Timeline<'_>,
    window: Nanos,
    requested: bool,
    is_wanted: bool,
) -> WindowUtilization {
    let Timeline { span, paused, observed, .. } = timeline;
    let worst = (window <= span.length()).then(|| mmu::worst_of_length(paused, *span, window));
    WindowUtilization {
        window,
        requested,
        notable: is_wanted && observed.intervals().iter().any(|stretch| stretch.length() >= window),
        mmu: worst.map(|worst| locate(timeline, worst)),
        bmu: None,
        percentiles: None,
    }
}

/// Adds the BMU and, for a notable window, the percentiles.
pub(crate) fn with_details(timeline: &Timeline<'_>, known: WindowUtilization) -> WindowUtilization {
    let Timeline { paused, observed, .. } = timeline;
    let Some(WorstWindow { interval, .. }) = known.mmu else { return known };
    let worst = Load { window: interval, paused: paused.length_in(interval) };
    let percentiles = (known.notable)
        .then(|| {
            distribution::percentiles(
                paused,
                observed,
                known.window,
                worst.paused,
                [500, 900, 990, 999],
            )
        })
        .flatten()
        .map(|amounts| amounts.map(|amount| share_left(amount, known.window)))
        .map(|[p50, p90, p99, p999]| WindowPercentiles { p50, p90, p99, p999 });
    let bmu = Some(locate(timeline, mmu::worst_of_length_or_more(paused, worst)));
    WindowUtilization { bmu, percentiles, ..known }
}

fn locate(timeline: &Timeline<'_>, load: Load) -> WorstWindow {
    WorstWindow {
        utilization: share_left(load.paused, load.window.length()),
        interval: load.window,
        position: timeline.longest_in(load.window),
    }
}

/// The share of `length` that is not `paused`.
pub(crate) fn share_left(paused: Nanos, length: Nanos) -> f64 {
    (length - paused) as f64 / length as f64
}
