//! How long packets take.

use gcscope_model::Nanos;

use crate::durations::{self, Bucket, Percentiles};

/// The exact distribution of some packets' durations.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PacketSizes {
    /// By nearest rank.
    pub percentiles: Percentiles,
    /// The shortest come first.
    pub histogram: Vec<Bucket>,
}

impl PacketSizes {
    pub(super) fn of(durations: impl Iterator<Item = Nanos>) -> Option<Self> {
        // All but those of over four seconds take half the memory.
        let (mut short, mut long, mut total) = (Vec::new(), Vec::new(), 0 as Nanos);
        for duration in durations {
            total = total.saturating_add(duration);
            match u32::try_from(duration) {
                Ok(duration) => short.push(duration),
                Err(_) => long.push(duration),
            }
        }
        short.sort_unstable();
        long.sort_unstable();
        let count = short.len() + long.len();
        let sorted = |index: usize| match short.get(index) {
            Some(&duration) => duration.into(),
            None => long[index - short.len()],
        };
        let count_below = |limit: Nanos| {
            short.partition_point(|&duration| Nanos::from(duration) < limit)
                + long.partition_point(|&duration| duration < limit)
        };
        Some(Self {
            percentiles: Percentiles::of_ranked(count, total, sorted)?,
            histogram: durations::histogram(count, count_below),
        })
    }
}
