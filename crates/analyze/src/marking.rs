//! Whether concurrent marking began in time, and who did the work. Sizes are in bytes.

use std::cmp::Reverse;

use gcscope_model::{
    AbortKind, AllocationTax, HaltKind, KickoffKind, Marking, MarkingEnd, PercolationKind,
    Position, Reason, Signal, Tracing,
};

use crate::durations::nearest_rank;
use crate::occurrences::{self, Occurrences};
use crate::range::View;

/// The marking cycles that begin within the bounds, and the percolations within them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MarkingSummary {
    /// The sum of `completed`, `halted`, `aborted` and `unfinished`.
    pub cycles: u64,
    /// Fewer than `cycles` where the input begins in the middle of one.
    pub kickoffs: u64,
    /// Those that ran to their end.
    pub completed: u64,
    /// Those that a pause took over.
    pub halted: u64,
    /// Those whose work was discarded.
    pub aborted: u64,
    /// Those whose ending the input does not hold.
    pub unfinished: u64,
    /// Young collections that became global ones.
    pub percolations: u64,
    /// Here and below, the commonest comes first.
    pub kickoff_reasons: Vec<Occurrences<Reason<KickoffKind>>>,
    /// How far halted cycles had come.
    pub halt_reasons: Vec<Occurrences<Reason<HaltKind>>>,
    /// Why cycles were aborted.
    pub abort_reasons: Vec<Occurrences<Reason<AbortKind>>>,
    /// Why young collections became global.
    pub percolation_reasons: Vec<Occurrences<Reason<PercolationKind>>>,
    /// The bytes left to allocate when marking began.
    pub free_at_kickoff: Option<Spread>,
    /// The bytes at which it was meant to begin.
    pub threshold_at_kickoff: Option<Spread>,
    /// Free bytes in the old generation then.
    pub old_free_at_kickoff: Option<Spread>,
    /// What was traced, against what was expected.
    pub against_target: Option<TracedAgainstTarget>,
    /// Who did the tracing.
    pub by_threads: Option<TracedByThreads>,
    /// Here and below, summed over the cycles that state it.
    pub cards_cleaned: Option<u64>,
    /// Cards that were left for final pauses.
    pub cards_cleaned_in_pauses: Option<u64>,
    /// Overflows of the work stack.
    pub overflows: Option<u64>,
    /// What marking cost allocating threads.
    pub tax: Option<AllocationTax>,
}

/// The range of some sizes, with the median by nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spread {
    /// The least, in bytes.
    pub min: u64,
    /// The middle one.
    pub median: u64,
    /// The greatest.
    pub max: u64,
}

/// Sums over the cycles that state both figures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TracedAgainstTarget {
    /// How many cycles state both.
    pub cycles: u64,
    /// Bytes traced while the program ran.
    pub traced: u64,
    /// Bytes that the collector expected to trace.
    pub target: u64,
    /// `traced` over `target`, which is an estimate and can be exceeded.
    pub ratio: Option<f64>,
}

/// Sums over the cycles that state both figures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TracedByThreads {
    /// How many cycles state both.
    pub cycles: u64,
    /// Bytes traced by the program's threads.
    pub mutators: u64,
    /// Bytes traced by the collector's.
    pub helpers: u64,
    /// `mutators` as a share of both.
    pub mutator_share: Option<f64>,
}

pub(crate) fn within<'a>(view: &'a View<'_>) -> impl Iterator<Item = &'a Marking> + Clone {
    view.trace.markings.iter().filter(|marking| view.holds(marking.start.or(marking.end)))
}

pub(crate) fn summarize(view: &View<'_>) -> Option<MarkingSummary> {
    view.require(Signal::Marking)?;
    let all = within(view);
    let kickoffs = all.clone().filter_map(|marking| marking.kickoff);
    let ending_in = |ending| all.clone().filter(|marking| marking.ending == ending).count() as u64;
    let sum = |field: fn(&Marking) -> Option<u64>| {
        all.clone().filter_map(field).reduce(u64::saturating_add)
    };
    let kickoff_reasons = by_reason(
        all.clone().filter_map(|marking| Some((marking.kickoff?.reason, marking.position))),
    );
    let halt_reasons = by_reason(all.clone().filter_map(|marking| match marking.ending? {
        MarkingEnd::Halted(reason) => Some((reason, marking.position)),
        _ => None,
    }));
    let abort_reasons = by_reason(all.clone().filter_map(|marking| match marking.ending? {
        MarkingEnd::Aborted(reason) => Some((reason, marking.position)),
        _ => None,
    }));
    let percolations = view.trace.percolations.iter().filter(|found| view.holds(found.time));
    let percolation_reasons = by_reason(percolations.map(|found| (found.reason, found.position)));
    let tracings = all.clone().map(|marking| marking.tracing);
    Some(MarkingSummary {
        cycles: all.clone().count() as u64,
        kickoffs: total(&kickoff_reasons),
        completed: ending_in(Some(MarkingEnd::Completed)),
        halted: total(&halt_reasons),
        aborted: total(&abort_reasons),
        unfinished: ending_in(None),
        percolations: total(&percolation_reasons),
        kickoff_reasons,
        halt_reasons,
        abort_reasons,
        percolation_reasons,
        free_at_kickoff: spread(kickoffs.clone().filter_map(|kickoff| kickoff.free)),
        threshold_at_kickoff: spread(kickoffs.clone().filter_map(|kickoff| kickoff.threshold)),
        old_free_at_kickoff: spread(kickoffs.filter_map(|kickoff| kickoff.old_free)),
        against_target: against_target(tracings.clone()),
        by_threads: by_threads(tracings),
        cards_cleaned: sum(|marking| marking.tracing.cards_cleaned),
        cards_cleaned_in_pauses: sum(|marking| marking.cards_cleaned_in_pause),
        overflows: sum(|marking| marking.overflows),
        tax: all.clone().filter_map(|marking| marking.tax).reduce(AllocationTax::saturating_add),
    })
}

fn by_reason<Key: Ord + Copy>(all: impl Iterator<Item = (Key, Position)>) -> Vec<Occurrences<Key>> {
    let mut reasons = occurrences::count(all.map(|(reason, position)| (reason, 1, position)));
    reasons.sort_by_key(|reason| Reverse(reason.count));
    reasons
}

fn total<Key>(reasons: &[Occurrences<Key>]) -> u64 {
    reasons.iter().map(|reason| reason.count).sum()
}

fn spread(sizes: impl Iterator<Item = u64>) -> Option<Spread> {
    let mut sizes: Vec<u64> = sizes.collect();
    sizes.sort_unstable();
    let (&min, &max) = sizes.first().zip(sizes.last())?;
    Some(Spread { min, median: sizes[nearest_rank(sizes.len() as u64, 500) as usize - 1], max })
}

fn against_target(all: impl Iterator<Item = Tracing>) -> Option<TracedAgainstTarget> {
    let (cycles, traced, target) = sum_pairs(all.filter_map(|one| one.traced.zip(one.target)))?;
    Some(TracedAgainstTarget { cycles, traced, target, ratio: ratio(traced, target) })
}

fn by_threads(all: impl Iterator<Item = Tracing>) -> Option<TracedByThreads> {
    let (cycles, mutators, helpers) =
        sum_pairs(all.filter_map(|one| one.by_mutators.zip(one.by_helpers)))?;
    let mutator_share = ratio(mutators, mutators.saturating_add(helpers));
    Some(TracedByThreads { cycles, mutators, helpers, mutator_share })
}

/// How many pairs there are, and the sum of each side.
fn sum_pairs(pairs: impl Iterator<Item = (u64, u64)>) -> Option<(u64, u64, u64)> {
    pairs
        .map(|(left, right)| (1, left, right))
        .reduce(|sum, next| (sum.0 + 1, sum.1.saturating_add(next.1), sum.2.saturating_add(next.2)))
}

fn ratio(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
