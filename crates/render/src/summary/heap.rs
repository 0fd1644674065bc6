//! The sections about the heap.

use gcscope_analyze::{Heap, LiveSet, Rate, Report, Trend, size};

use super::{clauses, list};
use crate::page::{Block, Section};
use crate::units::{byte_rate, bytes, counted, percent, sparkline};

pub(super) fn heap(report: &Report<'_>) -> Option<Section> {
    let heap = report.heap.as_ref()?;
    let top = heap.max.or(heap.committed_peak).unwrap_or(heap.peak).max(1);
    // Between collections the last reading stands.
    let held = heap.profile.iter().scan(None, |last, &point| {
        *last = point.or(*last);
        Some(last.map(|after| after as f64 / top as f64))
    });
    let chart =
        Block::Chart(sparkline(held).replace(' ', "·"), format!("after GC, 0 to {}", bytes(top)));
    let flows = clauses([
        Some(peak(heap)),
        heap.allocation.map(|flow| rate("allocation", flow)),
        heap.promotion.map(|flow| rate("promotion", flow)),
    ]);
    let old = report.trace.info.vm.terms().old_collection;
    let live =
        heap.live.map_or(format!("live set unknown: no {old} ran"), |live| live_set(live, old));
    let oversized = size::oversized(report).map(|enough| {
        format!("far larger than it needs to be: {} would do; see `gcscope size`", bytes(enough))
    });
    let lines = [flows, live].into_iter().chain(oversized);
    Section::new("Heap", std::iter::once(chart).chain(lines.map(Block::Line)))
}

fn peak(heap: &Heap) -> String {
    // It is read after collections, when the heap may have shrunk again.
    let committed = heap.committed_peak.filter(|&committed| committed >= heap.peak);
    let limit = match (heap.max.zip(heap.peak_share), committed) {
        (Some((max, share)), _) => format!(" of {} ({})", bytes(max), percent(share)),
        (None, Some(committed)) => format!(" ({} committed, maximum unknown)", bytes(committed)),
        (None, None) => " (maximum unknown)".to_owned(),
    };
    format!("peak {}{limit}", bytes(heap.peak))
}

/// What to say of a rate that may not stand for the whole run.
pub(crate) fn partly_measured(rate: Rate) -> Option<String> {
    rate.is_partial().then(|| format!("measured in {} of the time", percent(rate.measured_share)))
}

fn rate(name: &str, rate: Rate) -> String {
    let partial = partly_measured(rate).map(|caveat| format!(" ({caveat})"));
    format!("{name} {}{}", byte_rate(rate.bytes_per_second), partial.unwrap_or_default())
}

fn live_set(live: LiveSet, old_collection: &str) -> String {
    let slope = live.bytes_per_second.map(|slope| byte_rate(slope.abs())).unwrap_or_default();
    let trend = match live.trend {
        Some(Trend::Growing) => format!("growing {slope} from {}", bytes(live.first)),
        Some(Trend::Shrinking) => format!("shrinking {slope} from {}", bytes(live.first)),
        Some(Trend::Unclear) => format!("highest {}, no clear trend", bytes(live.max)),
        None => "trend unknown".to_owned(),
    };
    let collection = match live.readings {
        1 => format!("the only {old_collection}"),
        many => format!("the last of {}", counted(many, old_collection)),
    };
    format!("live set at most {} after {collection}; {trend}", bytes(live.last))
}

pub(super) fn tenuring(report: &Report<'_>) -> Option<Section> {
    let tenuring = report.tenuring.as_ref()?;
    let threshold = match (tenuring.lowest_threshold, tenuring.highest_threshold) {
        (lowest, highest) if lowest == highest => format!("threshold {lowest}"),
        (lowest, highest) => format!("threshold {lowest} to {highest}"),
    };
    let limit = tenuring.max_threshold.map(|max| format!(" (limit {max})")).unwrap_or_default();
    let ages = tenuring
        .mean_bytes_by_age
        .iter()
        .map(|(age, mean)| format!("{} at age {age}", bytes(*mean)));
    let ages = (ages.len() > 0).then(|| format!("mean survivors {}", list(ages, 2)));
    Section::new("Tenuring", [Block::Line(clauses([Some(threshold + &limit), ages]))])
}
