//! The heap and tenuring.

use gcscope_analyze::{Heap, LiveSet, Rate, SpaceSummary, TenuringSummary, Trend};
use gcscope_model::Trace;
use serde_json::{Value, json};

use super::{ms, position};

pub(super) fn heap(trace: &Trace, heap: &Heap) -> Value {
    let rate = |rate: Rate| json!({"bytes_per_second": rate.bytes_per_second, "bytes": rate.bytes, "measured_ms": ms(rate.measured)});
    let space = |space: &SpaceSummary| json!({"space": space.space.name(), "peak_bytes": space.peak, "last_bytes": space.last, "capacity_bytes": space.capacity});
    json!({
        "peak_bytes": heap.peak,
        "peak_position": position(trace, heap.peak_position),
        "max_bytes": heap.max,
        "peak_share": heap.peak_share,
        "committed_peak_bytes": heap.committed_peak,
        "allocation": heap.allocation.map(rate),
        "promotion": heap.promotion.map(rate),
        "live_set": heap.live.map(live_set),
        "spaces": (!heap.spaces.is_empty()).then(|| heap.spaces.iter().map(space).collect::<Value>()),
    })
}

fn live_set(live: LiveSet) -> Value {
    json!({
        "readings": live.readings,
        "first_bytes": live.first,
        "last_bytes": live.last,
        "max_bytes": live.max,
        "slope_bytes_per_second": live.bytes_per_second,
        "trend": live.trend.map(|trend| match trend {
            Trend::Growing => "growing",
            Trend::Shrinking => "shrinking",
            Trend::Unclear => "unclear",
        }),
    })
}

pub(super) fn tenuring(tenuring: &TenuringSummary) -> Value {
    let ages = tenuring
        .mean_bytes_by_age
        .iter()
        .map(|(age, bytes)| json!({"age": age, "mean_bytes": bytes}));
    json!({
        "collections": tenuring.collections,
        "lowest_threshold": tenuring.lowest_threshold,
        "highest_threshold": tenuring.highest_threshold,
        "max_threshold": tenuring.max_threshold,
        "ages": (ages.len() > 0).then(|| ages.collect::<Value>()),
    })
}
