//! How much free space could not be used, and what compacting cost. Sizes are in bytes.

use gcscope_model::{Fragmentation, Name, Nanos};

use crate::durations::{self, Group};
use crate::range::View;

/// The collector's estimates within the bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FragmentationSummary {
    /// How many estimates there are.
    pub readings: u64,
    /// The most bytes in holes too small to be listed as free.
    pub max_micro: Option<u64>,
    /// The first reading with the most macro fragmentation.
    pub worst_macro: Option<Fragmentation>,
}

/// The compactions within the bounds. Their time is part of pauses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compactions {
    /// How many there were.
    pub count: u64,
    /// Their summed time.
    pub total: Nanos,
    /// The bytes moved by those that state it.
    pub moved: Option<u64>,
    /// The greatest total first.
    pub by_reason: Vec<Group<Option<Name>>>,
}

pub(crate) fn summarize(view: &View<'_>) -> Option<FragmentationSummary> {
    let readings = view.trace.fragmentation.iter().filter(|reading| view.holds(reading.time));
    Some(FragmentationSummary {
        readings: Some(readings.clone().count() as u64).filter(|&count| count > 0)?,
        max_micro: readings.clone().filter_map(|reading| reading.micro).max(),
        worst_macro: readings
            .filter(|reading| reading.macro_.is_some())
            .min_by_key(|reading| std::cmp::Reverse(reading.macro_))
            .copied(),
    })
}

pub(crate) fn compactions(view: &View<'_>) -> Option<Compactions> {
    let all = view.trace.compactions.iter().filter(|compaction| view.holds(compaction.time));
    Some(Compactions {
        count: Some(all.clone().count() as u64).filter(|&count| count > 0)?,
        total: durations::total(all.clone().map(|compaction| compaction.duration)),
        moved: all.clone().filter_map(|compaction| compaction.moved).reduce(u64::saturating_add),
        by_reason: durations::group(all.map(|compaction| (compaction.reason, compaction.duration))),
    })
}
