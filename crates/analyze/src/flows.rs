//! The rate of allocation or promotion: bytes over the time in which they were measured.

use std::iter::Sum;

use gcscope_model::{Flow, FlowKind, Interval, Nanos, SECOND, Table};

/// The flows that lie wholly inside `span`. Nothing tells how one that crosses its edge divides.
pub(crate) fn within(
    flows: &Table<Flow>,
    kind: FlowKind,
    span: Interval,
) -> impl Iterator<Item = Flow> {
    flows.iter().filter(move |flow| flow.kind == kind && span.hull(flow.interval) == span)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Measured {
    pub(crate) bytes: u64,
    pub(crate) time: Nanos,
}

impl Measured {
    pub(crate) fn of(flow: Flow) -> Self {
        Self { bytes: flow.bytes, time: flow.interval.length() }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.saturating_add(other.bytes),
            time: self.time.saturating_add(other.time),
        }
    }

    pub(crate) fn per_second(self) -> Option<f64> {
        (self.time > 0).then(|| self.bytes as f64 * SECOND as f64 / self.time as f64)
    }
}

impl Sum for Measured {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::plus)
    }
}
