//! How much of a window of time the program had to itself: MMU, BMU and percentiles.

use gcscope_model::{Interval, MICROSECOND, MILLISECOND, Nanos, Position, SECOND};

use crate::distribution;
use crate::durations::steps_of_1_2_5;
use crate::mmu::{self, Load};
use crate::threads::Threads;
use crate::timeline::Timeline;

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
    /// The worst window of this length: the minimum mutator utilization.
    pub mmu: Option<WorstWindow>,
    /// The worst window of this length or more: the bounded mutator utilization.
    pub bmu: Option<WorstWindow>,
    /// Given for requested windows, and for powers of ten up to a second or a hundred times the
    /// longest pause, whichever is longer.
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
    requested: &[Nanos],
    threads: Threads,
) -> Utilization {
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
        measure(timeline, window, requested, requested || is_round)
    };
    Utilization { windows: threads.map(&lengths, measure) }
}

pub(crate) fn measure(
    timeline: &Timeline<'_>,
    window: Nanos,
    requested: bool,
    with_percentiles: bool,
) -> WindowUtilization {
    let Timeline { span, paused, observed, .. } = timeline;
    let worst = (window <= span.length()).then(|| mmu::worst_of_length(paused, *span, window));
    let locate = |load: Load| WorstWindow {
        utilization: share_left(load.paused, load.window.length()),
        interval: load.window,
        position: timeline.longest_in(load.window),
    };
    let percentiles = worst
        .filter(|_| with_percentiles)
        .and_then(|worst| {
            distribution::percentiles(paused, observed, window, worst.paused, [500, 900, 990, 999])
        })
        .map(|amounts| amounts.map(|amount| share_left(amount, window)))
        .map(|[p50, p90, p99, p999]| WindowPercentiles { p50, p90, p99, p999 });
    WindowUtilization {
        window,
        requested,
        mmu: worst.map(locate),
        bmu: worst.map(|worst| locate(mmu::worst_of_length_or_more(paused, worst))),
        percentiles,
    }
}

/// The share of `length` that is not `paused`.
pub(crate) fn share_left(paused: Nanos, length: Nanos) -> f64 {
    (length - paused) as f64 / length as f64
}
