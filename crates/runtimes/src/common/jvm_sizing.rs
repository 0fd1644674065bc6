//! What all JVMs have in common when their heap is sized.

use gcscope_model::sizing::Needs;
use gcscope_model::{Change, RunInfo};

use super::jvm_options::spell;
use super::settings::MEBIBYTE;

/// With a wide margin, for a collector that has not been tried at its limit.
pub(crate) const NEEDS: Needs = Needs {
    headroom: 2.5,
    slack: 16 * MEBIBYTE,
    max_useful: None,
    pace: None,
    outside: 256 * MEBIBYTE,
    outside_share: 0.125,
    outside_for: "threads, compiled code, direct buffers and the collector's own tables",
};

/// A JVM does not start if `-Xms` is above `-Xmx`, and a heap of fixed size keeps one.
pub(crate) fn limit(size: u64, run: &RunInfo) -> Change {
    let may_grow =
        run.heap_initial.is_some_and(|first| first <= size && Some(first) < run.heap_max);
    let size = spell(size);
    Change::setting(if may_grow { format!("-Xmx{size}") } else { format!("-Xmx{size} -Xms{size}") })
}
