//! Statistics over lists of durations.

use std::collections::BTreeMap;

use gcscope_model::{MICROSECOND, Nanos};

/// A histogram changes to coarser buckets rather than have more than this.
const MAX_BUCKETS: usize = 7;
/// Looking through this many groups is faster than looking one up.
const FEW_GROUPS: usize = 16;

/// Exact percentiles by nearest rank: each is one of the durations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Percentiles {
    /// The shortest.
    pub min: Nanos,
    /// The median.
    pub p50: Nanos,
    /// The 90th percentile.
    pub p90: Nanos,
    /// The 95th.
    pub p95: Nanos,
    /// The 99th.
    pub p99: Nanos,
    /// The 99.9th.
    pub p999: Nanos,
    /// The longest.
    pub max: Nanos,
    /// The arithmetic mean, which need not be one of them.
    pub mean: Nanos,
}

impl Percentiles {
    pub(crate) fn of_sorted(durations: &[Nanos]) -> Option<Self> {
        Self::of_ranked(durations.len(), total(durations.iter().copied()), |index| durations[index])
    }

    /// `sorted` gives the duration at an index, as if `count` of them stood in order.
    pub(crate) fn of_ranked(
        count: usize,
        total: Nanos,
        sorted: impl Fn(usize) -> Nanos,
    ) -> Option<Self> {
        let (max, min) = (sorted(count.checked_sub(1)?), sorted(0));
        let at = |thousandths| sorted(nearest_rank(count as u64, thousandths) as usize - 1);
        let mean = total / count as Nanos;

        Some(Self {
            min,
            p50: at(500),
            p90: at(900),
            p95: at(950),
            p99: at(990),
            p999: at(999),
            max,
            mean,
        })
    }
}

/// The least rank, counted from 1, that has a share of `thousandths` at or below it.
pub(crate) fn nearest_rank(count: u64, thousandths: u16) -> u64 {
    (u128::from(count) * u128::from(thousandths)).div_ceil(1000) as u64
}

pub(crate) fn total(durations: impl Iterator<Item = Nanos>) -> Nanos {
    durations.fold(0, Nanos::saturating_add)
}

/// Keeps the ten longest items, the longest first. Of equal ones, the first comes first.
#[inline]
pub(crate) fn keep_if_long<T: Copy>(longest: &mut Vec<T>, item: &T, length: impl Fn(&T) -> Nanos) {
    const LONGEST_KEPT: usize = 10;
    let stays_ahead = |kept: &T| length(kept) >= length(item);
    if !longest.get(LONGEST_KEPT - 1).is_some_and(stays_ahead) {
        longest.truncate(LONGEST_KEPT - 1);
        longest.insert(longest.partition_point(stays_ahead), *item);
    }
}

/// The durations that share a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group<Key> {
    /// What they have in common.
    pub key: Key,
    /// How many there are.
    pub count: u64,
    /// Their sum.
    pub total: Nanos,
    /// The longest.
    pub max: Nanos,
}

/// Adds durations up by key.
pub(crate) struct Grouping<Key> {
    groups: Vec<Group<Key>>,
    index_of: BTreeMap<Key, usize>,
    /// For each group, the one that was added to after it last time. Keys tend to recur in order.
    successors: Vec<usize>,
    last: usize,
}

impl<Key: Ord + Copy> Grouping<Key> {
    pub(crate) fn new() -> Self {
        Self { groups: Vec::new(), index_of: BTreeMap::new(), successors: Vec::new(), last: 0 }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, key: Key, duration: Nanos) {
        self.last = match self.successors.get(self.last) {
            Some(&guess) if self.groups[guess].key == key => guess,
            _ => self.find_or_add(key),
        };
        let group = &mut self.groups[self.last];
        group.count += 1;
        group.total = group.total.saturating_add(duration);
        group.max = group.max.max(duration);
    }

    #[inline(never)]
    fn find_or_add(&mut self, key: Key) -> usize {
        let near = self.groups.iter().take(FEW_GROUPS).position(|group| group.key == key);
        let index = near.unwrap_or_else(|| *self.index_of.entry(key).or_insert(self.groups.len()));
        if index == self.groups.len() {
            self.groups.push(Group { key, count: 0, total: 0, max: 0 });
            self.successors.push(index);
        }
        self.successors[self.last] = index;
        index
    }

    /// The greatest total first.
    pub(crate) fn finish(mut self) -> Vec<Group<Key>> {
        self.groups.sort_by_key(|group| (std::cmp::Reverse(group.total), group.key));
        self.groups
    }
}

pub(crate) fn group<Key: Ord + Copy>(
    durations: impl Iterator<Item = (Key, Nanos)>,
) -> Vec<Group<Key>> {
    let mut grouping = Grouping::new();
    durations.for_each(|(key, duration)| grouping.add(key, duration));
    grouping.finish()
}

/// How many durations are at least `from` and below `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bucket {
    /// The least duration that belongs here.
    pub from: Nanos,
    /// The least that belongs to the next bucket.
    pub to: Nanos,
    /// How many there are.
    pub count: u64,
}

/// 1 µs, 2 µs, 5 µs, 10 µs and so on, for as long as they fit.
pub(crate) fn steps_of_1_2_5() -> impl Iterator<Item = Nanos> {
    steps(&[1, 2, 5])
}

fn steps(per_decade: &'static [Nanos]) -> impl Iterator<Item = Nanos> {
    let decades = std::iter::successors(Some(MICROSECOND), |decade| decade.checked_mul(10));
    decades.flat_map(move |decade| per_decade.iter().map(move |step| step * decade))
}

/// Log-spaced buckets from the least duration to the greatest, as fine as fits.
pub(crate) fn histogram_of_sorted(durations: &[Nanos]) -> Vec<Bucket> {
    histogram(durations.len(), |limit| durations.partition_point(|&duration| duration < limit))
}

/// The same for `all` durations, of which `count_below` counts those shorter than a limit.
pub(crate) fn histogram(all: usize, count_below: impl Fn(Nanos) -> usize) -> Vec<Bucket> {
    let buckets_at = |per_decade| {
        let mut from = 0;
        let mut below = 0;
        let mut buckets = Vec::new();
        for to in steps(per_decade).chain([Nanos::MAX]) {
            let count = count_below(to) - below;
            if below < all && below + count > 0 {
                buckets.push(Bucket { from, to, count: count as u64 });
            }
            (from, below) = (to, below + count);
        }
        buckets
    };
    let finer = [&[1, 2, 5][..], &[1, 3]].map(buckets_at);
    finer
        .into_iter()
        .find(|buckets| buckets.len() <= MAX_BUCKETS)
        .unwrap_or_else(|| buckets_at(&[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_take_the_nearest_rank() {
        let durations: Vec<Nanos> = (1..=200).collect();
        let found = Percentiles::of_sorted(&durations).unwrap();
        assert_eq!((found.p50, found.p99, found.p999, found.max), (100, 198, 200, 200));
        assert_eq!(Percentiles::of_sorted(&[3, 9, 20]).unwrap().p50, 9);
        assert_eq!(Percentiles::of_sorted(&[]), None);
    }

    #[test]
    fn a_histogram_keeps_empty_buckets_between_its_ends() {
        let buckets = histogram_of_sorted(&[1_000, 1_999, 10_000]);
        let found: Vec<_> = buckets.iter().map(|bucket| (bucket.from, bucket.count)).collect();
        assert_eq!(found, [(1_000, 2), (2_000, 0), (5_000, 0), (10_000, 1)]);
    }
}
