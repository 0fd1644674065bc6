//! Turns successive heap readings into bytes allocated and promoted.

use gcscope_model::{Flow, FlowKind, Interval, Nanos, Record};

use crate::common::run::Writer;

/// Use of the heap, or of the young generation, around one collection.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) start: Option<Nanos>,
    pub(crate) end: Option<Nanos>,
    pub(crate) before: u64,
    pub(crate) after: u64,
    /// Allocated from `start` to `end`: zero for a pause, unknown for most concurrent cycles.
    pub(crate) allocated_during: Option<u64>,
    /// A running count of what the input has lost. Where it changes, a collection may be missing,
    /// so the stretch since the last reading is left unmeasured.
    pub(crate) losses: u64,
}

/// Measures allocation as growth from one collection's end to the next one's start.
#[derive(Debug, Default)]
pub(crate) struct AllocationMeter {
    last: Option<Reading>,
}

impl AllocationMeter {
    pub(crate) fn measure(&mut self, reading: Reading, out: &mut Writer<'_>) {
        if let Some(flow) = self.last.replace(reading).and_then(|last| between(last, reading)) {
            out.push(Record::Flow(flow));
        }
    }

    /// Leaves the time until the next reading unmeasured, because something else moved the heap.
    pub(crate) fn interrupt(&mut self) {
        self.last = None;
    }
}

fn between(last: Reading, next: Reading) -> Option<Flow> {
    let (since, start, end) = (last.end?, next.start?, next.end?);
    let until = if next.allocated_during.is_some() { end } else { start };
    // Sizes are rounded, so an idle heap can seem to shrink a little.
    let bytes = next.before.saturating_sub(last.after) + next.allocated_during.unwrap_or(0);
    (last.losses == next.losses && since <= until)
        .then(|| Flow::new(FlowKind::Allocation, Interval::new(since, until), bytes))
}

/// Spreads the bytes that a young collection promotes over the time since the one before it.
#[derive(Debug, Default)]
pub(crate) struct PromotionMeter {
    last_end_and_losses: Option<(Nanos, u64)>,
}

impl PromotionMeter {
    /// Takes every collection that empties the young generation; `promoted` is `None` for one that
    /// also frees old objects, since the two cannot be told apart.
    pub(crate) fn measure(
        &mut self,
        reading: Reading,
        promoted: Option<u64>,
        out: &mut Writer<'_>,
    ) {
        let next = reading.end.map(|end| (end, reading.losses));
        let last = std::mem::replace(&mut self.last_end_and_losses, next);
        if let (Some((since, losses)), Some(end), Some(bytes)) = (last, reading.end, promoted)
            && losses == reading.losses
            && since <= end
        {
            out.push(Record::Flow(Flow::new(
                FlowKind::Promotion,
                Interval::new(since, end),
                bytes,
            )));
        }
    }
}
