//! Tells the collector's safepoints from the rest, and finds the pauses inside each.

use std::collections::VecDeque;

use gcscope_model::{Extent, MILLISECOND, Nanos, Record, SECOND, Safepoint};

use crate::common::run::Writer;
use gcscope_input::text::cursor::{Cursor, after, starts_with_any};

/// More pauses than this never share a safepoint.
const MAX_PAUSES: usize = 8;
/// Timestamps are rounded to this.
const ROUNDING: Nanos = MILLISECOND;

/// Whether the collector asks for the VM operation `name`; `None` if the name does not tell.
pub(crate) fn is_for_gc(name: &[u8]) -> Option<bool> {
    const GC: &[&str] = &[
        "G1",
        "CGC_Operation",
        "CMS_",
        "GenCollect",
        "SerialCollect",
        "SerialGC",
        "Parallel",
        "Shenandoah",
        "ZOperation",
        "ZMark",
        "ZRelocate",
        "ZVerify",
        "XMark",
        "XRelocate",
        "XVerify",
        "CollectFor",
    ];
    // These may collect first, but spend the rest of their time on something else.
    const TOOLS: &[&str] = &["HeapDumper", "GC_HeapInspection"];
    if starts_with_any(name, GC) {
        Some(true)
    } else {
        starts_with_any(name, TOOLS).then_some(false)
    }
}

/// How long a safepoint lasted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stopped {
    pub(crate) total: Nanos,
    pub(crate) time_to_safepoint: Option<Nanos>,
}

impl Stopped {
    /// Begins the line that JDK 12 and earlier write after each safepoint.
    pub(crate) const PREFIX: &[u8] = b"Total time for which application threads were stopped: ";

    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        Self::read(after(text, Self::PREFIX)?.0).map(|(stopped, _)| stopped)
    }

    /// Reads the `figures` after the prefix, and returns what follows them.
    pub(crate) fn read(figures: &[u8]) -> Option<(Self, &[u8])> {
        let seconds = |cursor: &mut Cursor<'_>| {
            let value = cursor.decimal(SECOND)?;
            cursor.eat(b" seconds").map(|()| value)
        };
        let mut cursor = Cursor(figures);
        let total = seconds(&mut cursor)?;
        let after_total = cursor.0;
        let stopping = cursor.eat(b", Stopping threads took: ").and_then(|()| seconds(&mut cursor));
        let rest = if stopping.is_some() { cursor.0 } else { after_total };
        Some((Self { total, time_to_safepoint: stopping }, rest))
    }
}

/// For logs, where a safepoint's line follows the lines of the pauses it held.
#[derive(Debug, Default)]
pub(crate) struct SafepointLog {
    pauses_since_last: VecDeque<Extent>,
}

impl SafepointLog {
    #[inline]
    pub(crate) fn note_pause(&mut self, pause: Extent) {
        if self.pauses_since_last.len() == MAX_PAUSES {
            self.pauses_since_last.pop_front();
        }
        self.pauses_since_last.push_back(pause);
    }

    /// Records a safepoint that ends at the writer's time. Returns whether it is the collector's
    /// and yet held no pause.
    pub(crate) fn record(
        &mut self,
        stopped: Stopped,
        operation: Option<&[u8]>,
        out: &mut Writer<'_>,
    ) -> bool {
        let mut safepoint =
            Safepoint::new(Extent::ending_at(out.time, stopped.total), out.position);
        let mut held_pause = false;
        // Latest first, and only while they fit: earlier ones belong to a safepoint not logged.
        for pause in self.pauses_since_last.drain(..).rev() {
            let ended_before = pause.end().zip(safepoint.extent.start);
            let room = stopped.total - safepoint.paused;
            // The line's own stamp can be late by as long as the thread took to write it.
            let long_before = ended_before.is_some_and(|(end, start)| end + SECOND < start);
            if long_before || pause.duration > room + ROUNDING {
                break;
            }
            held_pause = true;
            safepoint.paused += pause.duration.min(room);
        }
        safepoint.time_to_safepoint = stopped.time_to_safepoint;
        safepoint.for_gc = operation.and_then(is_for_gc).unwrap_or(held_pause);
        safepoint.operation = operation.map(|name| out.intern(name));
        out.push(Record::Safepoint(safepoint));
        safepoint.for_gc && !held_pause
    }
}
