//! How much work packets say that they did, and how fast.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Name, Nanos, SECOND, Value};

use super::short_type;
use crate::durations::{Bucket, Percentiles};
use crate::range::View;

/// One numeric attribute, over the packets of one type that have it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttributeSummary {
    /// Without its module path and type parameters.
    pub packet_type: String,
    /// What the attribute is called.
    pub attribute: Name,
    /// How many packets have it.
    pub packets: u64,
    /// How long those took, summed over workers.
    pub time: Nanos,
    /// The sum of its values.
    pub total: i64,
    /// Of its values, which are not durations.
    pub percentiles: Percentiles,
    /// Of its values: those below 0, then 0, 1, 2 to 3, 4 to 7 and so on, from the least one's bucket.
    pub histogram: Vec<Bucket>,
}

impl AttributeSummary {
    /// How much one worker got done in a second. `None` if it is no amount, or took no time.
    pub fn per_second(&self) -> Option<f64> {
        (self.time > 0 && self.percentiles.min >= 0)
            .then(|| self.total as f64 * SECOND as f64 / self.time as f64)
    }
}

/// The greatest time first.
pub(super) fn summarize(view: &View<'_>) -> Vec<AttributeSummary> {
    let trace = view.trace;
    if !trace.packets.has_attributes() {
        return Vec::new();
    }
    let mut gathered = Vec::<(Nanos, Vec<i64>)>::new();
    let (mut by_name, mut by_short_type) = (BTreeMap::new(), BTreeMap::new());
    for (packet, attributes) in trace.packets.iter() {
        for (place, attribute) in attributes.iter().enumerate() {
            let (key, Value::Integer(value)) = (attribute.key(), attribute.value()) else {
                continue;
            };
            let is_repeated = attributes[..place].iter().any(|earlier| earlier.key() == key);
            if is_repeated || packet.depth > 0 || !view.holds(Some(packet.interval.start)) {
                continue;
            }
            let index = *by_name.entry((packet.name, key)).or_insert_with(|| {
                let short = (short_type(trace.text(packet.name)), key);
                *by_short_type.entry(short).or_insert_with(|| {
                    gathered.push(Default::default());
                    gathered.len() - 1
                })
            });
            let (time, values) = &mut gathered[index];
            *time = time.saturating_add(packet.interval.length());
            values.push(value);
        }
    }
    let describe = |((packet_type, attribute), index): ((&str, Name), usize)| {
        let (time, mut values) = std::mem::take(&mut gathered[index]);
        values.sort_unstable();
        let total: i128 = values.iter().copied().map(i128::from).sum();
        let summary = AttributeSummary {
            packet_type: packet_type.to_owned(),
            attribute,
            packets: values.len() as u64,
            time,
            total: total.clamp(i64::MIN.into(), i64::MAX.into()) as i64,
            percentiles: Percentiles {
                mean: (total / values.len() as i128) as i64,
                ..Percentiles::of_ranked(values.len(), 0, |index| values[index])?
            },
            histogram: doubling_histogram(&values),
        };
        Some((index, summary))
    };
    let mut summaries: Vec<_> = by_short_type.into_iter().filter_map(describe).collect();
    // The attributes of one type stay in the order that its packets give them.
    summaries.sort_by_key(|(index, summary)| (Reverse(summary.time), *index));
    summaries.into_iter().map(|(_, summary)| summary).collect()
}

fn doubling_histogram(mut sorted: &[i64]) -> Vec<Bucket> {
    let mut from = match sorted.first() {
        Some(&least) if least > 0 => 1 << least.ilog2(),
        least => least.copied().unwrap_or(0),
    };
    let mut buckets = Vec::new();
    while !sorted.is_empty() {
        let to = if from < 0 { 0 } else { from.saturating_mul(2).max(1) };
        let count = sorted.partition_point(|&value| value < to || to == i64::MAX);
        buckets.push(Bucket { from, to, count: count as u64 });
        (from, sorted) = (to, &sorted[count..]);
    }
    buckets
}
