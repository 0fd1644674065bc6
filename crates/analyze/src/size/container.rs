//! The memory that a process needs outside its heap.

use gcscope_model::Space;
use gcscope_model::sizing::Needs;

use super::{MEBIBYTE, scaled};
use crate::Report;

/// The gauges of a whole process, with its heap.
const RESIDENT: &str = "resident-memory";
const COMMITTED: &str = "native-memory";
/// What was measured is given this much room to vary.
const MARGIN: f64 = 1.25;

/// What a container's limit allows for beside the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outside {
    /// All of it.
    pub bytes: u64,
    /// The most that the process was seen to use outside its heap, if the input tells.
    pub measured: Option<u64>,
    /// Without that, the class metadata, buffers and other heaps that the input does give.
    pub recorded: u64,
    /// What the rest is assumed to be for.
    pub assumed_for: &'static str,
}

impl Outside {
    pub(super) fn of(report: &Report<'_>, needs: &Needs, heap: u64) -> Self {
        let peak = |name| {
            let all =
                report.counters.iter().filter(|it| report.trace.text(it.counter.name) == name);
            all.filter_map(|counter| u64::try_from(counter.max?).ok()).max()
        };
        let used = report.heap.as_ref();
        // All of the heap that was ever in use was resident, and more of it may have been.
        let beyond = |all: Option<u64>, heap: Option<u64>| all?.checked_sub(heap?);
        let resident = beyond(peak(RESIDENT), used.map(|heap| heap.peak));
        let committed = beyond(peak(COMMITTED), used.and_then(|heap| heap.committed_peak));
        let measured = resident.max(committed);

        let spaces = used.iter().flat_map(|heap| &heap.spaces);
        let apart = spaces.filter(|it| matches!(it.space, Space::Metaspace | Space::DirectBuffers));
        let recorded = apart.map(|space| space.peak).fold(0, u64::saturating_add);
        let (base, share) = match measured {
            // The collector's tables grow with the heap.
            Some(measured) => (scaled(measured, MARGIN), needs.outside_share / 2.0),
            None => (needs.outside.saturating_add(recorded), needs.outside_share),
        };
        let bytes = base.saturating_add(scaled(heap, share));
        Self { bytes, measured, recorded, assumed_for: needs.outside_for }
    }
}

pub(super) fn limit(heap: u64, outside: Outside) -> u64 {
    let all = heap.saturating_add(outside.bytes);
    let step = if all < 2048 * MEBIBYTE { 32 } else { 256 } * MEBIBYTE;
    all.checked_next_multiple_of(step).unwrap_or(all)
}
