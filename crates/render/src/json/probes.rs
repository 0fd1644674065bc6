//! The recorded probes that are neither pauses nor packets.

use gcscope_analyze::{Probes, SpanSummary};
use gcscope_model::Trace;
use serde_json::{Value, json};

use super::{merge, ms, percentiles};

pub(super) fn probes(trace: &Trace, probes: &Probes) -> Value {
    let hit = |&(name, count)| json!({"name": trace.text(name), "count": count});
    let span = |spans: &SpanSummary| {
        let name = trace.text(spans.name);
        let totals = json!({"name": name, "count": spans.count, "total_ms": ms(spans.total)});
        merge(totals, percentiles(Some(spans.percentiles)))
    };
    json!({
        "hits": probes.hits.iter().map(hit).collect::<Value>(),
        "spans": probes.spans.iter().map(span).collect::<Value>(),
    })
}
