//! What a run's charts share from left to right: time or, without timestamps, the order of records.

use gcscope_model::{Interval, Name, Nanos, Place, Position};

use crate::Report;

/// Places the records of one run on a line.
#[derive(Clone, Debug)]
pub struct Axis {
    range: Interval,
    order: Option<Order>,
}

#[derive(Clone, Debug)]
struct Order {
    sources: Vec<Name>,
    /// Where each pause lies in the input, sorted. Heap samples stand in if there are none.
    steps: Vec<(usize, u64)>,
}

impl Order {
    fn key(&self, position: Position) -> (usize, u64) {
        let source = self.sources.iter().position(|&source| source == position.source());
        let (Place::Line(offset) | Place::Byte(offset)) = position.place();
        (source.unwrap_or(0), offset)
    }
}

impl Axis {
    /// The axis of everything within the report's bounds.
    pub fn of(report: &Report<'_>) -> Self {
        if let Some(span) = report.span.filter(|span| span.length() > 0) {
            return Self { range: span, order: None };
        }
        let trace = report.trace;
        let mut order = Order { sources: trace.sources.clone(), steps: Vec::new() };
        order.steps = match trace.pauses.rows() {
            pauses if pauses.is_empty() => {
                trace.heap.rows().iter().map(|sample| order.key(sample.position)).collect()
            }
            pauses => pauses.iter().map(|pause| order.key(pause.position)).collect(),
        };
        order.steps.sort_unstable();
        Self { range: Interval::new(0, order.steps.len() as Nanos + 1), order: Some(order) }
    }

    /// Whether it is the run's clock. If not, it counts pauses from 1.
    pub fn is_time(&self) -> bool {
        self.order.is_none()
    }

    /// From the axis's first instant to its last.
    pub fn range(&self) -> Interval {
        self.range
    }

    /// Where a record lies; `None` for one without a time on an axis of time.
    #[inline]
    pub fn place(&self, time: Option<Nanos>, position: Position) -> Option<Nanos> {
        let Some(order) = &self.order else { return time };
        let key = order.key(position);
        Some((order.steps.partition_point(|&step| step < key) + 1).min(order.steps.len()) as Nanos)
    }
}
