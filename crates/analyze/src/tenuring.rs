//! At what age objects are promoted, and how much survives to each age.

use std::collections::BTreeMap;

use crate::range::View;

/// Tenuring over the young collections within the bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TenuringSummary {
    /// How many state their threshold.
    pub collections: u64,
    /// The earliest age at which one promoted.
    pub lowest_threshold: u8,
    /// The latest.
    pub highest_threshold: u8,
    /// The most that the threshold may be.
    pub max_threshold: Option<u8>,
    /// The mean bytes of each age over all those collections. Empty without age tables.
    pub mean_bytes_by_age: Vec<(u8, u64)>,
}

pub(crate) fn summarize(view: &View<'_>) -> Option<TenuringSummary> {
    let readings = view.trace.tenuring.iter().filter(|reading| view.holds(reading.time));
    let thresholds = readings.clone().map(|reading| reading.threshold);
    let (lowest_threshold, highest_threshold) =
        (thresholds.clone().min()?, thresholds.clone().max()?);
    let collections = thresholds.count() as u64;
    let mut bytes_by_age = BTreeMap::<u8, u64>::new();
    for bucket in view.trace.ages.iter().filter(|bucket| view.holds(bucket.time)) {
        let bytes = bytes_by_age.entry(bucket.age).or_default();
        *bytes = bytes.saturating_add(bucket.bytes);
    }
    Some(TenuringSummary {
        collections,
        lowest_threshold,
        highest_threshold,
        max_threshold: readings.filter_map(|reading| reading.max_threshold).max(),
        mean_bytes_by_age: bytes_by_age
            .into_iter()
            .map(|(age, bytes)| (age, bytes / collections))
            .collect(),
    })
}
