//! The cost of pauses that the runtime reports only in sum.

use gcscope_model::{Nanos, PauseBatch};

use crate::durations;
use crate::range::View;

/// The batches that end within the bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchedPauses {
    /// How many batches.
    pub batches: u64,
    /// The pauses in them, including the longest of each, which is also counted as a pause.
    pub count: u64,
    /// Approximate, because it is made from rounded means.
    pub total: Nanos,
    /// The longest pause in any of them.
    pub max: Nanos,
}

pub(crate) fn summarize(view: &View<'_>) -> Option<BatchedPauses> {
    let batches = view.trace.pause_batches.iter().filter(|batch| view.holds(batch.time));
    let totals = batches.clone().map(|batch| times_count(batch, batch.mean));

    Some(BatchedPauses {
        max: batches.clone().map(|batch| batch.max).max()?,
        batches: batches.clone().count() as u64,
        count: batches.map(|batch| batch.count).fold(0, u64::saturating_add),
        total: durations::total(totals),
    })
}

/// The time in the pauses of `batch` that are not also recorded on their own.
pub(crate) fn unlisted_time(batch: &PauseBatch) -> Nanos {
    times_count(batch, batch.mean).saturating_sub(batch.max).max(0)
}

pub(crate) fn times_count(batch: &PauseBatch, each: Nanos) -> Nanos {
    each.saturating_mul(batch.count.try_into().unwrap_or(Nanos::MAX))
}
