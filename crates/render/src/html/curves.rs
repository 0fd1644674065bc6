//! The charts of distributions: how long pauses are, and how they cluster.

use gcscope_analyze::{Bucket, Report, WindowPercentiles, WindowUtilization, series};

use super::chart::colour::{BLUE, GREEN, GREY, ORANGE, PINK, RED};
use super::chart::{Chart, Figure, Mark, Plot, Scale, Unit, WHOLE, millionths};
use super::spots::Spots;
use super::tables::worst_window;
use crate::summary::only_some_pauses;

pub(super) fn histogram(report: &Report<'_>) -> Option<Figure> {
    let buckets = series::pause_histogram(report);
    // A log axis has no zero, so the first bucket is drawn as wide as the others.
    let from = |bucket: &Bucket| if bucket.from == 0 { bucket.to / 5 * 4 } else { bucket.from };
    let points = buckets.iter().map(|bucket| (from(bucket), bucket.count as i64));
    let mut plot = Plot::new("pauses", Mark::Bars, BLUE, points);
    plot.width = Some(buckets.iter().map(|bucket| bucket.to - from(bucket)).collect());
    let (x, y) = (Scale::log(Unit::Duration, "pause"), Scale::linear(Unit::Count, "pauses"));
    let note =
        only_some_pauses(report).map(|which| format!("The pauses are incomplete ({which})."));
    Chart::new(x, y, vec![plot]).figure("Pauses by length", note)
}

/// Empty for a run that has only some of its pauses.
pub(super) fn percentile_plot(report: &Report<'_>, name: &str, colour: u8) -> Plot {
    let curve = match only_some_pauses(report) {
        None => series::pause_percentiles(report),
        Some(_) => Vec::new(),
    };
    let points = curve.iter().map(|&(share, pause)| (millionths(-(1.0 - share).log10()), pause));
    Plot::new(name, Mark::Line, colour, points)
}

pub(super) fn percentiles(plots: Vec<Plot>) -> Option<Figure> {
    let x = Scale::linear(Unit::Nines, "percentile, log scale");
    Chart::new(x, Scale::linear(Unit::Duration, "pause"), plots).figure("Pause percentiles", None)
}

/// The figure that `share` picks, for each window that has it.
pub(super) fn by_window(
    windows: &[WindowUtilization],
    (name, mark, colour): (&str, Mark, u8),
    share: impl Fn(&WindowUtilization) -> Option<f64> + Copy,
) -> Plot {
    let points = windows.iter().filter_map(|at| Some((at.window, millionths(share(at)?))));
    Plot::new(name, mark, colour, points)
}

pub(super) fn against_window(title: &str, plots: Vec<Plot>, note: &str) -> Option<Figure> {
    let mut y = Scale::linear(Unit::Share, "left to the program");
    y.range = Some([0, WHOLE]);
    Chart::new(Scale::log(Unit::Duration, "window"), y, plots).figure(title, Some(note.to_owned()))
}

pub(super) fn utilization(windows: &[WindowUtilization], spots: &mut Spots<'_>) -> Option<Figure> {
    spots.report.pauses.as_ref().filter(|pauses| pauses.count > 0)?;
    let percentile = |name, colour, pick: fn(WindowPercentiles) -> f64| {
        by_window(windows, (name, Mark::Trace, colour), |at| at.percentiles.map(pick))
    };
    let mut mmu = by_window(windows, ("MMU", Mark::Curve, BLUE), |at| Some(at.mmu?.utilization));
    mmu.spot = windows.iter().filter_map(|at| Some(worst_window(at, spots)? as i64 + 1)).collect();
    let plots = vec![
        mmu,
        by_window(windows, ("BMU", Mark::Dashes, RED), |at| Some(at.bmu?.utilization)),
        percentile("p99.9", PINK, |all| all.p999),
        percentile("p99", ORANGE, |all| all.p99),
        percentile("p90", GREEN, |all| all.p90),
        percentile("p50", GREY, |all| all.p50),
    ];
    let note = "MMU is the worst window of each length, and BMU the worst of that length or more. \
                p99 is what 99% of all windows reach. Click a point of MMU to see its window.";
    against_window("Utilization by length of window", plots, note)
}
