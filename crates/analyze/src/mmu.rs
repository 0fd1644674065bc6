//! The window with the most pause in it, exactly and in linear time.

use gcscope_model::{Interval, Nanos};

use crate::cover::Cover;

/// A window and the pause time in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Load {
    pub(crate) window: Interval,
    pub(crate) paused: Nanos,
}

/// The worst window of `length`, which is positive and fits in `span`, as `paused` does.
///
/// A window that starts inside a pause loses nothing by sliding back to that pause's start, and
/// one that starts outside loses nothing by sliding on to the next. So it is enough to try the
/// start of each pause, and the last window of the span.
pub(crate) fn worst_of_length(paused: &Cover, span: Interval, length: Nanos) -> Load {
    let last_start = span.end - length;
    let mut worst = (0, span.start);
    let mut ends = paused.scan();
    for (index, pause) in paused.intervals().iter().enumerate() {
        let start = pause.start.min(last_start);
        let is_last = start < pause.start;
        let before =
            if is_last { paused.scan().before(start) } else { paused.length_of_first(index) };
        let inside = ends.before(start + length) - before;
        if inside > worst.0 {
            worst = (inside, start);
        }
        if is_last || inside == length {
            break;
        }
    }
    Load { window: Interval::new(worst.1, worst.1 + length), paused: worst.0 }
}

/// An instant, and the pause time before it.
type Point = (Nanos, Nanos);

/// The window with the greatest share of pause among all that are at least as long as `worst`,
/// which is the worst of its own length.
///
/// A longer window can only be worse if it starts as one pause does and ends as another does.
/// Its share is then the slope between two points on the curve of accumulated pause time. The
/// steepest slope to an end starts on the lower convex hull of the starts far enough back. A start
/// that its successor on the hull beats for one end can only win again with a slope below one
/// already found, so each start enters and leaves the hull once.
pub(crate) fn worst_of_length_or_more(paused: &Cover, mut worst: Load) -> Load {
    let length = worst.window.length();
    if worst.paused == length {
        return worst;
    }
    let intervals = paused.intervals();
    // The hull is `starts[front..]`.
    let (mut starts, mut front) = (Vec::<Point>::with_capacity(intervals.len()), 0);
    let mut next = 0;
    for (index, pause) in intervals.iter().enumerate() {
        let end = (pause.end, paused.length_of_first(index + 1));
        while next <= index && pause.end - intervals[next].start >= length {
            let start = (intervals[next].start, paused.length_of_first(next));
            while let [.., older, newer] = starts[front..]
                && !is_steeper((newer, start), (older, newer))
            {
                starts.pop();
            }
            starts.push(start);
            next += 1;
        }
        while let [first, second, ..] = starts[front..]
            && !is_steeper((first, end), (second, end))
        {
            front += 1;
        }
        if let Some(&start) = starts.get(front)
            && is_steeper((start, end), ((0, 0), (worst.window.length(), worst.paused)))
        {
            worst = Load { window: Interval::new(start.0, end.0), paused: end.1 - start.1 };
        }
    }
    worst
}

#[inline]
fn is_steeper(first: (Point, Point), second: (Point, Point)) -> bool {
    let run_and_rise =
        |(from, to): (Point, Point)| (i128::from(to.0 - from.0), i128::from(to.1 - from.1));
    let ((first_run, first_rise), (second_run, second_rise)) =
        (run_and_rise(first), run_and_rise(second));
    first_rise * second_run > second_rise * first_run
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cover::testing::{SPAN, count_covered, intervals, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_worst_window_is_the_one_brute_force_finds(pauses in intervals(), length in 1..=SPAN) {
            let worst = worst_of_length(&Cover::from_iter(pauses.clone()), Interval::new(0, SPAN), length);
            let most = (0..=SPAN - length).map(|start| count_covered(&pauses, start, start + length)).max();
            prop_assert_eq!(Some(worst.paused), most);
            prop_assert_eq!(count_covered(&pauses, worst.window.start, worst.window.end), worst.paused);
            prop_assert!(worst.window.start >= 0 && worst.window.end <= SPAN && worst.window.length() == length);
        }

        #[test]
        fn no_longer_window_is_worse_than_the_bound(pauses in intervals(), length in 1..=SPAN) {
            let cover = Cover::from_iter(pauses.clone());
            let worst = worst_of_length_or_more(&cover, worst_of_length(&cover, Interval::new(0, SPAN), length));
            prop_assert_eq!(count_covered(&pauses, worst.window.start, worst.window.end), worst.paused);
            prop_assert!(worst.window.start >= 0 && worst.window.end <= SPAN && worst.window.length() >= length);
            let before: Vec<Nanos> = (0..=SPAN).map(|time| count_covered(&pauses, 0, time)).collect();
            for start in 0..SPAN {
                for end in start + length..=SPAN {
                    let inside = before[end as usize] - before[start as usize];
                    prop_assert!(inside * worst.window.length() <= worst.paused * (end - start));
                }
            }
        }
    }
}
