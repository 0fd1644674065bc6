//! Fits the phases of a pause or a cycle inside it, and inside each other.
//!
//! Logs round each time and each duration on its own, give some phases no start, and list a phase
//! either before its parts or after them.

use std::ops::Range;

use gcscope_model::{Interval, MICROSECOND, MILLISECOND, Nanos, Phase};

/// A phase and its pause may each be stamped to the millisecond.
const TIME_ROUNDING: Nanos = 2 * MILLISECOND;
/// G1 gives durations in tenths of a millisecond.
const DURATION_ROUNDING: Nanos = 100 * MICROSECOND;

/// Where the phases of one pause or cycle go, by their indices.
#[derive(Debug, Default)]
pub(super) struct Arrangement {
    /// Properly nested, in order of their starts and each before its parts.
    pub(super) inside: Vec<(Interval, usize)>,
    /// Those that rounding cannot explain a place for, such as steps that ran in parallel.
    pub(super) strays: Vec<usize>,
}

impl Arrangement {
    pub(super) fn arrange(&mut self, phases: &[Phase], whole: Interval) {
        self.inside.clear();
        self.strays.clear();
        self.fit(phases, 0, whole);
    }

    /// Places the shallowest of `phases` one after another, and the rest inside those. They
    /// begin at index `first` of all phases.
    fn fit(&mut self, phases: &[Phase], first: usize, parent: Interval) {
        let Some(depth) = phases.iter().map(|phase| phase.depth).min() else { return };
        let steps = || phases.iter().enumerate().filter(|(_, phase)| phase.depth == depth);
        let mut to_come: i128 = steps().map(|(_, step)| i128::from(step.extent.duration)).sum();
        let slack = DURATION_ROUNDING * steps().count() as Nanos;
        let (mut free_from, mut taken) = (parent.start, 0);
        let mut steps = steps().peekable();
        while let Some((index, step)) = steps.next() {
            let next = steps.peek().map(|&(next, _)| next);
            let parts = parts_of(phases, index, taken, next);
            self.strays.extend(first + taken..first + parts.start.min(index));
            taken = parts.end.max(index + 1);

            let latest = (i128::from(parent.end) - to_come).max(free_from.into()) as Nanos;
            to_come -= i128::from(step.extent.duration);
            let start = step.extent.start.map_or(free_from, |start| start.clamp(free_from, latest));
            let end = start.saturating_add(step.extent.duration);
            let moved = step.extent.start.map_or(0, |stated| stated.abs_diff(start));
            if end > parent.end.saturating_add(slack) || moved > TIME_ROUNDING as u64 {
                self.strays.push(first + index);
                self.strays.extend(first + parts.start..first + parts.end);
                continue;
            }
            let at = Interval::new(start.min(parent.end), end.min(parent.end));
            free_from = at.end;
            self.inside.push((at, first + index));
            self.fit(&phases[parts.clone()], first + parts.start, at);
        }
        self.strays.extend(first + taken..first + phases.len());
    }
}

/// The parts of the step at `index`: the deeper phases just before it that are not `taken`, or
/// those from it to the `next` step.
fn parts_of(phases: &[Phase], index: usize, taken: usize, next: Option<usize>) -> Range<usize> {
    let (before, after) = (taken..index, index + 1..next.unwrap_or(phases.len()));
    let could_hold = |step: &Phase, parts: &[Phase]| parts.iter().all(|part| holds(step, part));
    if !before.is_empty() && could_hold(&phases[index], &phases[before.clone()]) {
        return before;
    }
    let (step, parts) = (&phases[index], &phases[after.clone()]);
    let goes_with_next = next.map(|next| &phases[next]).is_some_and(|next| {
        could_hold(next, parts) && distance(next, parts) < distance(step, parts)
    });
    if could_hold(step, parts) && !goes_with_next { after } else { index..index }
}

fn holds(step: &Phase, part: &Phase) -> bool {
    let is_short_enough =
        part.extent.duration <= step.extent.duration.saturating_add(DURATION_ROUNDING);
    is_short_enough && (step.extent.start.is_some() || part.extent.start.is_none())
}

/// How badly `parts` fit `step`: the time by which they stick out of it, and then their excess.
fn distance(step: &Phase, parts: &[Phase]) -> (Nanos, Nanos) {
    let outside = |part: &Phase| {
        let (outer, inner) = step.extent.interval().zip(part.extent.interval())?;
        Some(outer.hull(inner).length() - outer.length())
    };
    let depth = parts.iter().map(|part| part.depth).min();
    let own = parts.iter().filter(|part| Some(part.depth) == depth);
    let room = own.fold(step.extent.duration, |room, part| {
        room.saturating_sub(part.extent.duration).saturating_add(DURATION_ROUNDING)
    });
    (parts.iter().filter_map(outside).max().unwrap_or(0), room.min(0).saturating_neg())
}

#[cfg(test)]
mod tests {
    use gcscope_model::{Extent, Names};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Arranges phases of a start, a duration and a depth, in milliseconds, in a pause of 100 ms.
    fn arranged(phases: &[(Option<Nanos>, Nanos, u8)]) -> (Vec<(Nanos, Nanos)>, usize) {
        let name = Names::default().intern(b"phase");
        let phase = |&(start, duration, depth): &(Option<Nanos>, Nanos, u8)| {
            let start = start.map(|start| start * MILLISECOND);
            Phase::new(Extent::starting_at(start, duration * MILLISECOND), name, depth)
        };
        let mut found = Arrangement::default();
        found.arrange(&Vec::from_iter(phases.iter().map(phase)), Interval::new(0, 100_000_000));
        let in_ms = |(at, _): &(Interval, usize)| (at.start / MILLISECOND, at.end / MILLISECOND);
        (found.inside.iter().map(in_ms).collect(), found.strays.len())
    }

    #[test]
    fn untimed_phases_follow_each_other_and_hold_the_parts_listed_after_them() {
        let phases = [(None, 10, 0), (None, 3, 1), (None, 4, 1), (None, 50, 0)];
        assert_eq!(arranged(&phases), (vec![(0, 10), (0, 3), (3, 7), (10, 60)], 0));
    }

    #[test]
    fn timed_parts_find_the_step_that_is_listed_after_them() {
        let phases = [(Some(5), 20, 0), (Some(40), 5, 1), (Some(30), 20, 0)];
        assert_eq!(arranged(&phases), (vec![(5, 25), (30, 50), (40, 45)], 0));
    }

    #[test]
    fn rounding_moves_a_phase_and_anything_more_sets_it_apart() {
        assert_eq!(arranged(&[(Some(-1), 50, 0), (Some(51), 50, 0)]).0, [(0, 50), (50, 100)]);
        assert_eq!(arranged(&[(Some(0), 40, 0), (Some(10), 40, 0)]), (vec![(0, 40)], 1));
        assert_eq!(arranged(&[(None, 70, 0), (None, 70, 0)]), (vec![(0, 70)], 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_phase_is_kept_and_those_inside_nest(
            phases in prop::collection::vec((prop::option::of(-5..100_i64), 0..40_i64, 0..4_u8), 0..12)
        ) {
            let (inside, strays) = arranged(&phases);
            prop_assert_eq!(inside.len() + strays, phases.len());
            for (index, &(start, end)) in inside.iter().enumerate() {
                prop_assert!(0 <= start && end <= 100);
                for &(earlier_start, earlier_end) in &inside[..index] {
                    prop_assert!(earlier_start <= start && (earlier_end <= start || end <= earlier_end));
                }
            }
        }
    }
}
