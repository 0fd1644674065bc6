//! Sets of instants, such as all the time that was spent paused.

use gcscope_model::{Interval, Nanos};

/// The union of some intervals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Cover {
    /// In order, not empty and not touching.
    intervals: Vec<Interval>,
    /// The length of the first 0, 1, 2 ... intervals, up to all of them.
    lengths: Vec<Nanos>,
}

impl FromIterator<Interval> for Cover {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        let mut intervals: Vec<Interval> =
            intervals.into_iter().filter(|interval| interval.length() > 0).collect();
        // The stable sort is the faster one on input that is nearly in order.
        intervals.sort_by_key(|interval| interval.start);
        intervals.dedup_by(|next, merged| {
            let touches = next.start <= merged.end;
            if touches {
                *merged = merged.hull(*next);
            }
            touches
        });
        let sums = intervals.iter().scan(0, |sum, interval| {
            *sum += interval.length();
            Some(*sum)
        });
        Self { lengths: std::iter::once(0).chain(sums).collect(), intervals }
    }
}

impl Cover {
    #[inline]
    pub(crate) fn intervals(&self) -> &[Interval] {
        &self.intervals
    }

    pub(crate) fn length(&self) -> Nanos {
        self.length_of_first(self.intervals.len())
    }

    #[inline]
    pub(crate) fn length_of_first(&self, count: usize) -> Nanos {
        self.lengths[count]
    }

    /// The interval that covers `time`, or ends at it.
    pub(crate) fn around(&self, time: Nanos) -> Option<Interval> {
        let first = self.intervals.partition_point(|interval| interval.end < time);
        self.intervals.get(first).copied().filter(|interval| interval.start <= time)
    }

    /// How much of `interval` is covered.
    pub(crate) fn length_in(&self, interval: Interval) -> Nanos {
        let before = |time| {
            let next = self.intervals.partition_point(|own| own.end <= time);
            Scan { cover: self, next }.before(time)
        };
        before(interval.end) - before(interval.start)
    }

    /// What this covers of `interval`.
    pub(crate) fn within(&self, interval: Interval) -> Self {
        let later =
            &self.intervals[self.intervals.partition_point(|own| own.end <= interval.start)..];
        later.iter().map_while(|own| own.intersection(interval)).collect()
    }

    /// Finds how much is covered before each of a series of instants.
    pub(crate) fn scan(&self) -> Scan<'_> {
        Scan { cover: self, next: 0 }
    }

    /// What this covers and `other` does not.
    pub(crate) fn without(&self, other: &Self) -> Self {
        let mut rest = Vec::new();
        let mut holes = other.intervals.as_slice();
        for interval in &self.intervals {
            let mut start = interval.start;
            while let Some((hole, later)) =
                holes.split_first().filter(|(hole, _)| hole.start < interval.end)
            {
                rest.push(Interval::new(start, hole.start));
                start = start.max(hole.end);
                if hole.end > interval.end {
                    break;
                }
                holes = later;
            }
            rest.push(Interval::new(start, interval.end));
        }
        rest.into_iter().collect()
    }
}

/// A place in a [`Cover`]. Moving it steadily one way takes linear time in all.
pub(crate) struct Scan<'a> {
    cover: &'a Cover,
    /// The first interval that ends after the last instant asked about.
    next: usize,
}

impl Scan<'_> {
    /// How much is covered before `time`.
    #[inline]
    pub(crate) fn before(&mut self, time: Nanos) -> Nanos {
        let intervals = self.cover.intervals();
        while intervals.get(self.next).is_some_and(|interval| interval.end <= time) {
            self.next += 1;
        }
        while self.next > 0 && intervals[self.next - 1].end > time {
            self.next -= 1;
        }
        let begun = intervals
            .get(self.next)
            .map_or(0, |interval| time.saturating_sub(interval.start).max(0));
        self.cover.length_of_first(self.next) + begun
    }
}

#[cfg(test)]
pub(crate) mod testing {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Every generated interval lies in `0..SPAN`, so tests can look at each instant in turn.
    pub(crate) const SPAN: Nanos = 120;

    pub(crate) fn seeded() -> ProptestConfig {
        ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(400)
        }
    }

    /// Unordered intervals that may overlap, touch or be empty.
    pub(crate) fn intervals() -> impl Strategy<Value = Vec<Interval>> {
        let interval = (0..SPAN, 0..15_i64)
            .prop_map(|(start, length)| Interval::new(start, SPAN.min(start + length)));
        prop::collection::vec(interval, 0..14)
    }

    /// Counts the covered instants of `start..end` one by one.
    pub(crate) fn count_covered(intervals: &[Interval], start: Nanos, end: Nanos) -> Nanos {
        (start..end)
            .filter(|time| {
                intervals.iter().any(|interval| (interval.start..interval.end).contains(time))
            })
            .count() as Nanos
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn scanning_in_any_order_agrees_with_counting(intervals in intervals(), times in prop::collection::vec(-5..SPAN + 5, 9)) {
            let cover: Cover = intervals.iter().copied().collect();
            let mut scan = cover.scan();
            for time in times {
                prop_assert_eq!(scan.before(time), count_covered(&intervals, 0, time));
            }
        }

        #[test]
        fn subtraction_agrees_with_counting(kept in intervals(), removed in intervals()) {
            let rest = Cover::from_iter(kept.clone()).without(&Cover::from_iter(removed.clone()));
            for time in 0..SPAN {
                let expected = count_covered(&kept, time, time + 1) > count_covered(&removed, time, time + 1);
                prop_assert_eq!(count_covered(rest.intervals(), time, time + 1) == 1, expected);
            }
        }
    }
}
