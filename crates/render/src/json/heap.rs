//! The heap, tenuring, fragmentation and compactions.

use gcscope_analyze::{self as analyze, Trend};

use super::object::{Group, Key, Position, Resolve, Word, groups, if_any, ms, objects};

objects! {
    pub(super) struct Heap(heap: analyze::Heap, trace) {
        peak_bytes: u64 = heap.peak,
        peak_position: Position = heap.peak_position.resolve(trace),
        max_bytes: Option<u64> = heap.max,
        peak_share: Option<f64> = heap.peak_share,
        committed_peak_bytes: Option<u64> = heap.committed_peak,
        allocation: Option<Rate> = heap.allocation.resolve(trace),
        promotion: Option<Rate> = heap.promotion.resolve(trace),
        live_set: Option<LiveSet> = heap.live.resolve(trace),
        spaces: Option<Vec<Space>> = if_any(heap.spaces.resolve(trace)),
    }

    struct Rate(rate: analyze::Rate) {
        bytes_per_second: f64 = rate.bytes_per_second,
        bytes: u64 = rate.bytes,
        measured_ms: f64 = ms(rate.measured),
    }

    struct LiveSet(live: analyze::LiveSet) {
        readings: u64 = live.readings,
        first_bytes: u64 = live.first,
        last_bytes: u64 = live.last,
        max_bytes: u64 = live.max,
        slope_bytes_per_second: Option<f64> = live.bytes_per_second,
        trend: Option<Word> = live.trend.map(|trend| match trend {
            Trend::Growing => "growing",
            Trend::Shrinking => "shrinking",
            Trend::Unclear => "unclear",
        }),
    }

    struct Space(space: analyze::SpaceSummary) {
        space: Word = space.space.name(),
        peak_bytes: u64 = space.peak,
        last_bytes: u64 = space.last,
        capacity_bytes: Option<u64> = space.capacity,
    }

    pub(super) struct Tenuring(tenuring: analyze::TenuringSummary, trace) {
        collections: u64 = tenuring.collections,
        lowest_threshold: u8 = tenuring.lowest_threshold,
        highest_threshold: u8 = tenuring.highest_threshold,
        max_threshold: Option<u8> = tenuring.max_threshold,
        ages: Option<Vec<Age>> = if_any(tenuring.mean_bytes_by_age.resolve(trace)),
    }

    struct Age(pair: (u8, u64)) {
        age: u8 = pair.0,
        mean_bytes: u64 = pair.1,
    }

    pub(super) struct Fragmentation(found: analyze::FragmentationSummary, trace) {
        readings: u64 = found.readings,
        max_micro_bytes: Option<u64> = found.max_micro,
        max_macro_bytes: Option<u64> = found.worst_macro.and_then(|worst| worst.macro_),
        max_macro_free_bytes: Option<u64> = found.worst_macro.map(|worst| worst.free),
        max_macro_position: Option<Position> =
            found.worst_macro.map(|worst| worst.position).resolve(trace),
    }

    pub(super) struct Compactions(found: analyze::Compactions, trace) {
        count: u64 = found.count,
        total_ms: f64 = ms(found.total),
        moved_bytes: Option<u64> = found.moved,
        by_reason: Vec<Group> = groups(&found.by_reason, |why| Key::Reason(why.resolve(trace))),
    }
}
