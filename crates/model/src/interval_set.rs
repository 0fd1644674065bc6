//! Sets of instants, such as all the time that was spent paused.

use crate::{Interval, Nanos};

/// The union of some intervals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntervalSet {
    intervals: Vec<Interval>,
    /// The length of the first 0, 1, 2 ... intervals, up to all of them.
    lengths: Vec<Nanos>,
}

impl FromIterator<Interval> for IntervalSet {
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

impl IntervalSet {
    /// In order, not empty and not touching.
    #[inline]
    pub fn intervals(&self) -> &[Interval] {
        &self.intervals
    }

    /// How much it covers.
    pub fn length(&self) -> Nanos {
        self.length_of_first(self.intervals.len())
    }

    /// How much its first `count` intervals cover.
    #[inline]
    pub fn length_of_first(&self, count: usize) -> Nanos {
        self.lengths[count]
    }

    /// The interval that covers `time`, or ends at it.
    pub fn around(&self, time: Nanos) -> Option<Interval> {
        let first = self.intervals.partition_point(|interval| interval.end < time);
        self.intervals.get(first).copied().filter(|interval| interval.start <= time)
    }

    /// How much of `interval` is covered.
    pub fn length_in(&self, interval: Interval) -> Nanos {
        let before = |time| {
            let next = self.intervals.partition_point(|own| own.end <= time);
            Scan { set: self, next }.before(time)
        };
        before(interval.end) - before(interval.start)
    }

    /// What this covers of `interval`.
    pub fn within(&self, interval: Interval) -> Self {
        let later =
            &self.intervals[self.intervals.partition_point(|own| own.end <= interval.start)..];
        later.iter().map_while(|own| own.intersection(interval)).collect()
    }

    /// Finds how much is covered before each of a series of instants.
    pub fn scan(&self) -> Scan<'_> {
        Scan { set: self, next: 0 }
    }

    /// What this covers and `other` does not.
    pub fn without(&self, other: &Self) -> Self {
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

/// A place in an [`IntervalSet`]. Moving it steadily one way takes linear time in all.
pub struct Scan<'a> {
    set: &'a IntervalSet,
    /// The first interval that ends after the last instant asked about.
    next: usize,
}

impl Scan<'_> {
    /// How much is covered before `time`.
    #[inline]
    pub fn before(&mut self, time: Nanos) -> Nanos {
        let intervals = self.set.intervals();
        while intervals.get(self.next).is_some_and(|interval| interval.end <= time) {
            self.next += 1;
        }
        while self.next > 0 && intervals[self.next - 1].end > time {
            self.next -= 1;
        }
        let begun = intervals
            .get(self.next)
            .map_or(0, |interval| time.saturating_sub(interval.start).max(0));
        self.set.length_of_first(self.next) + begun
    }
}
