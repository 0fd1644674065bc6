//! Fragmentation and compactions.

use gcscope_analyze::{Compactions, FragmentationSummary};
use gcscope_model::Trace;
use serde_json::{Value, json};

use super::{groups, ms, position, text};

pub(super) fn fragmentation(trace: &Trace, found: &FragmentationSummary) -> Value {
    let worst = found.worst_macro;
    json!({
        "readings": found.readings,
        "max_micro_bytes": found.max_micro,
        "max_macro_bytes": worst.and_then(|worst| worst.macro_),
        "max_macro_free_bytes": worst.map(|worst| worst.free),
        "max_macro_position": worst.map(|worst| position(trace, worst.position)),
    })
}

pub(super) fn compactions(trace: &Trace, found: &Compactions) -> Value {
    json!({
        "count": found.count,
        "total_ms": ms(found.total),
        "moved_bytes": found.moved,
        "by_reason": groups(&found.by_reason, |reason| json!({"reason": text(trace, reason)})),
    })
}
