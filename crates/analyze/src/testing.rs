//! Random intervals for property tests, and the tests of the set that holds them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use gcscope_model::{Interval, IntervalSet, Nanos};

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
        let cover: IntervalSet = intervals.iter().copied().collect();
        let mut scan = cover.scan();
        for time in times {
            prop_assert_eq!(scan.before(time), count_covered(&intervals, 0, time));
        }
    }

    #[test]
    fn subtraction_agrees_with_counting(kept in intervals(), removed in intervals()) {
        let rest = IntervalSet::from_iter(kept.clone()).without(&IntervalSet::from_iter(removed.clone()));
        for time in 0..SPAN {
            let expected = count_covered(&kept, time, time + 1) > count_covered(&removed, time, time + 1);
            prop_assert_eq!(count_covered(rest.intervals(), time, time + 1) == 1, expected);
        }
    }
}
