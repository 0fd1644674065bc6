//! Fewer points that draw the same picture.

use std::cmp::Reverse;

use super::{Band, Point};

/// At most `most` of `points`, in order: the highest of all, and the lowest and highest of each
/// group of neighbours. So every peak and trough stays where it was, and two spikes side by side
/// both stay. Each group also gives a band, unless all points are kept.
pub(super) fn keep_extremes(points: Vec<Point>, most: usize) -> (Vec<Point>, Vec<Band>) {
    let most = most.max(4);
    if points.len() <= most {
        return (points, Vec::new());
    }
    let highest = most / 4;
    let mut by_height: Vec<usize> = (0..points.len()).collect();
    by_height.select_nth_unstable_by_key(highest, |&index| (Reverse(points[index].value), index));
    let mut kept = vec![false; points.len()];
    by_height[..highest].iter().for_each(|&index| kept[index] = true);

    let size = points.len().div_ceil((most - highest) / 2);
    for (group, kept) in points.chunks(size).zip(kept.chunks_mut(size)) {
        let value = |&index: &usize| group[index].value;
        let extremes = [(0..group.len()).min_by_key(value), (0..group.len()).max_by_key(value)];
        extremes.into_iter().flatten().for_each(|index| kept[index] = true);
    }
    let bands =
        points.chunks(size).filter_map(|group| group.iter().map(Band::of).reduce(Band::hull));
    let kept = points.iter().zip(kept).filter_map(|(&point, kept)| kept.then_some(point));
    (kept.collect(), bands.collect())
}

/// Joins short stretches that lie close together, until about `most` are left. Long stretches and
/// long breaks stay as they are. A joined stretch has no label or position.
pub(super) fn join_short(mut points: Vec<Point>, most: usize) -> Vec<Point> {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return points };
    if points.len() <= most {
        return points;
    }
    // Any three that are left in a row reach further than this.
    let short = last.end.saturating_sub(first.start) / (most as i64 / 2).max(1);
    points.dedup_by(|next, joined| {
        let joins = next.end.saturating_sub(joined.start) <= short;
        if joins {
            *joined = Point { end: joined.end.max(next.end), ..Point::new(joined.start, 0) };
        }
        joins
    });
    points
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn points(values: &[i64]) -> Vec<Point> {
        values.iter().zip(0..).map(|(&value, at)| Point::new(at, value)).collect()
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::with_cases(200) })]

        #[test]
        fn no_spike_or_dip_is_lost(
            values in prop::collection::vec(0..1_000_000_i64, 0..600),
            most in 4..200_usize,
        ) {
            let all = points(&values);
            let (kept, bands) = keep_extremes(all.clone(), most);
            prop_assert_eq!(bands.is_empty(), kept == all);
            prop_assert!(kept.len() <= most);
            prop_assert!(kept.is_sorted_by_key(|point| point.start));
            let reach = values.len().div_ceil((most - most / 4) / 2) as i64;
            for point in all.iter().filter(|point| !kept.contains(point)) {
                prop_assert!(bands.iter().any(|&band| band.hull(Band::of(point)) == band));
                let near = || kept.iter().filter(|other| (other.start - point.start).abs() < reach);
                prop_assert!(near().any(|other| other.value >= point.value));
                prop_assert!(near().any(|other| other.value <= point.value));
                let as_high = kept.iter().filter(|other| other.value >= point.value);
                prop_assert!(as_high.count() >= most / 4);
            }
        }

        #[test]
        fn joining_covers_every_stretch_and_keeps_long_ones_whole(
            steps in prop::collection::vec((0..50_i64, prop_oneof![9 => 1..20_i64, 1 => 1..9000_i64]), 1..400),
            most in 4..100_usize,
        ) {
            let mut end = 0;
            let stretch = |&(gap, length): &(i64, i64)| {
                end += gap + length;
                Point { end, ..Point::new(end - length, 1) }
            };
            let all: Vec<Point> = steps.iter().map(stretch).collect();
            let joined = join_short(all.clone(), most);
            prop_assert!(joined.len() <= most + 2);
            for point in &all {
                let holds = |other: &Point| other.start <= point.start && point.end <= other.end;
                prop_assert!(joined.iter().any(holds));
                prop_assert!(point.end - point.start <= end / (most as i64 / 2) || joined.contains(point));
            }
        }
    }
}
