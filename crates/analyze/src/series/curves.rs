//! Distributions, in more detail than a table has room for.

use gcscope_model::Nanos;

use crate::range::View;
use crate::timeline::Timeline;
use crate::{Bucket, Report, Utilization, utilization};

/// Ten steps to a decade, each about as wide as the next on a log axis.
const STEPS: [Nanos; 10] = [100, 125, 160, 200, 250, 315, 400, 500, 630, 800];
/// How many percentiles each further nine gets.
const POINTS_PER_NINE: f64 = 20.0;

fn sorted_pauses(report: &Report<'_>) -> Vec<Nanos> {
    let view = View::of(report);
    let pauses = report.trace.pauses.rows().iter().filter(|pause| view.holds(pause.extent.start));
    let mut durations: Vec<Nanos> = pauses.map(|pause| pause.extent.duration).collect();
    durations.sort_unstable();
    durations
}

/// The log-spaced buckets that hold any pause. The first of all begins at zero.
pub fn pause_histogram(report: &Report<'_>) -> Vec<Bucket> {
    let sorted = sorted_pauses(report);
    let decades = std::iter::successors(Some(10), |decade: &Nanos| decade.checked_mul(10));
    let ends = decades.flat_map(|decade| STEPS.map(|step| step.saturating_mul(decade)));
    let (mut from, mut rest, mut buckets) = (0, sorted.as_slice(), Vec::new());
    for to in ends {
        let count = rest.partition_point(|&duration| duration < to);
        if count > 0 {
            buckets.push(Bucket { from, to, count: count as u64 });
        }
        (from, rest) = (to, &rest[count..]);
    }
    buckets
}

/// Shares of the pauses, each with its percentile by nearest rank. They crowd towards 1, and stop
/// at the first that gives the longest pause.
pub fn pause_percentiles(report: &Report<'_>) -> Vec<(f64, Nanos)> {
    let sorted = sorted_pauses(report);
    let count = sorted.len() as f64;
    let mut curve = Vec::new();
    for step in (0..).take_while(|_| !sorted.is_empty()) {
        let above = 10_f64.powf(-f64::from(step) / POINTS_PER_NINE);
        // The margin keeps rounding from moving p90 of ten pauses to the tenth.
        let rank = sorted.len().saturating_sub((above * count + 1e-6) as usize).max(1);
        curve.push((1.0 - above, sorted[rank - 1]));
        if rank == sorted.len() {
            break;
        }
    }
    curve
}

/// The report's windows, all with their percentiles.
pub fn utilization_curves(report: &Report<'_>) -> Option<Utilization> {
    let timeline = Timeline::new(&View::of(report))?;
    let windows = report.utilization.as_ref()?.windows.iter().map(|&known| {
        match known.percentiles.is_none() && known.mmu.is_some() {
            true => utilization::with_details(
                &timeline,
                crate::WindowUtilization { notable: true, ..known },
            ),
            false => known,
        }
    });
    Some(Utilization { windows: windows.collect() })
}
