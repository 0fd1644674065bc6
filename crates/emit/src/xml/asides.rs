//! What OMR's schema has no element for. Each goes in a processing instruction, which other readers
//! of XML pass over.
//!
//! Timestamps are too coarse for packets, so times count from the last `exclusive-start`.

use super::markup::{Attribute, Markup};
use crate::{Event, EventKind, MmuReport};

/// Whether `event` is written by [`write`].
pub(super) fn is_aside(event: &Event) -> bool {
    matches!(
        event.kind,
        EventKind::Packet { .. }
            | EventKind::AllocationStall { .. }
            | EventKind::Mmu(_)
            | EventKind::Mark { .. }
            | EventKind::HarnessBegin
            | EventKind::HarnessEnd
            | EventKind::Closed
    )
}

pub(super) fn write(event: &Event, origin: u64, out: &mut Markup) {
    let after = event.time.saturating_sub(origin);
    let mut aside =
        |name, own: &[Attribute<'_>]| out.aside(name, &[own, &[("afterns", &after)]].concat());
    match event.kind {
        EventKind::Packet { name, worker, start, .. } => {
            let duration = event.time.saturating_sub(start);
            aside(
                "gcscope-packet",
                &[("name", &name), ("worker", &worker), ("durationns", &duration)],
            );
        }
        EventKind::AllocationStall { thread, start } => {
            let duration = event.time.saturating_sub(start);
            aside("gcscope-stall", &[("name", &thread), ("durationns", &duration)]);
        }
        EventKind::Mmu(MmuReport { slice, paused, max }) => {
            aside("gcscope-mmu", &[("slicens", &slice), ("pausedns", &paused), ("maxns", &max)]);
        }
        EventKind::Mark { name, .. } => aside("gcscope-mark", &[("name", &name)]),
        EventKind::HarnessBegin => aside("gcscope-mark", &[("name", &"harness_begin")]),
        EventKind::HarnessEnd => aside("gcscope-mark", &[("name", &"harness_end")]),
        _ => aside("gcscope-closed", &[]),
    }
}

pub(super) fn write_loss(packets: u64, out: &mut Markup) {
    out.aside("gcscope-lost-packets", &[("count", &packets), ("afterns", &0)]);
}
