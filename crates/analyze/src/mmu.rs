//! The window with the most pause in it, exactly and in linear time.

use std::collections::VecDeque;

use gcscope_model::{Interval, IntervalSet, Nanos};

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
pub(crate) fn worst_of_length(paused: &IntervalSet, span: Interval, length: Nanos) -> Load {
    let window_at = |start| Interval::new(start, start + length);
    let (all, last_start) = (paused.intervals(), span.end - length);
    let fitting = &all[..all.partition_point(|pause| pause.start <= last_start)];
    let running_before = |index: usize| fitting[index].start - paused.length_of_first(index);
    let mut worst = Load { window: window_at(span.start), paused: 0 };
    let (mut ends, mut index) = (paused.scan(), 0);
    while index < fitting.len() && worst.paused < length {
        let start = fitting[index].start;
        let inside = ends.before(start + length) - paused.length_of_first(index);
        if inside > worst.paused {
            worst = Load { window: window_at(start), paused: inside };
        }
        // A window gains no more pause than the running time that it slides past.
        let hopeless = running_before(index) + (worst.paused - inside);
        while index < fitting.len() && running_before(index) <= hopeless {
            index += 1;
        }
    }
    let last =
        Load { window: window_at(last_start), paused: paused.length_in(window_at(last_start)) };
    if last.paused > worst.paused { last } else { worst }
}

/// An instant, and the pause time before it.
type Point = (Nanos, Nanos);

/// The window with the greatest share of pause among all that are at least as long as `worst`,
/// which is the worst of its own length.
///
/// A longer window can only be worse if it starts as one pause does and ends as another does.
/// Its share is then the slope between two points on the curve of accumulated pause time. An end
/// beats the worst so far if it lies higher, above a line of that slope, than the lowest start far
/// enough back. Only such ends, which are few, go to the [`Hull`].
pub(crate) fn worst_of_length_or_more(paused: &IntervalSet, mut worst: Load) -> Load {
    let length = worst.window.length();
    if worst.paused == length {
        return worst;
    }
    let intervals = paused.intervals();
    let start_of = |index: usize| (intervals[index].start, paused.length_of_first(index));
    let height = |(time, paused): Point, worst: Load| {
        i128::from(paused) * i128::from(worst.window.length())
            - i128::from(time) * i128::from(worst.paused)
    };
    // The slope only grows, so starts before the lowest are never needed again.
    let (mut lowest, mut first_needed) = (i128::MAX, 0);
    let (mut hull, mut next) = (Hull::default(), 0);
    for (index, pause) in intervals.iter().enumerate() {
        while next <= index && pause.end - intervals[next].start >= length {
            let height = height(start_of(next), worst);
            (lowest, first_needed) =
                if height <= lowest { (height, next) } else { (lowest, first_needed) };
            next += 1;
        }
        let end = (pause.end, paused.length_of_first(index + 1));
        if height(end, worst) > lowest {
            (first_needed..next).map(start_of).for_each(|start| hull.push(start));
            let start = hull.steepest_to(end);
            worst = Load { window: Interval::new(start.0, end.0), paused: end.1 - start.1 };
            (lowest, first_needed) = (height(start, worst), next);
        }
    }
    worst
}

/// The lower convex hull of some starts, on which the steepest slope to any later point begins.
#[derive(Default)]
struct Hull(VecDeque<Point>);

impl Hull {
    fn push(&mut self, start: Point) {
        while let Some(older) = self.0.len().checked_sub(2)
            && !is_steeper((self.0[older + 1], start), (self.0[older], self.0[older + 1]))
        {
            self.0.pop_back();
        }
        self.0.push_back(start);
    }

    /// A start that its successor beats for one end can only win again with a slope below one
    /// already found, so each enters and leaves once. The hull must not be empty.
    fn steepest_to(&mut self, end: Point) -> Point {
        while self.0.len() > 1 && !is_steeper((self.0[0], end), (self.0[1], end)) {
            self.0.pop_front();
        }
        self.0[0]
    }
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
    use crate::testing::{SPAN, count_covered, intervals, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_worst_window_is_the_one_brute_force_finds(pauses in intervals(), length in 1..=SPAN) {
            let worst = worst_of_length(&IntervalSet::from_iter(pauses.clone()), Interval::new(0, SPAN), length);
            let most = (0..=SPAN - length).map(|start| count_covered(&pauses, start, start + length)).max();
            prop_assert_eq!(Some(worst.paused), most);
            prop_assert_eq!(count_covered(&pauses, worst.window.start, worst.window.end), worst.paused);
            prop_assert!(worst.window.start >= 0 && worst.window.end <= SPAN && worst.window.length() == length);
        }

        #[test]
        fn no_longer_window_is_worse_than_the_bound(pauses in intervals(), length in 1..=SPAN) {
            let cover = IntervalSet::from_iter(pauses.clone());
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
