//! Budgets on the length of pauses.

use std::cmp::Reverse;

use gcscope_model::{Coverage, MICROSECOND, Nanos, PauseBatch, Signal};

use super::evidence::Evidence;
use super::{Budget, Doubt, Figure, Judgement};
use crate::durations::nearest_rank;

/// How far from the truth a batch's mean may be rounded.
pub(super) const MEAN_ROUNDING: Nanos = MICROSECOND;

pub(super) fn longest(evidence: &Evidence<'_>, budget: Budget, limit: Nanos) -> Judgement {
    // The longest of each batch is recorded as a pause.
    let certain = evidence.pauses().min_by_key(|pause| Reverse(pause.extent.duration));
    let breach = certain.filter(|pause| pause.extent.duration > limit);
    let pauses = evidence.report.pauses.as_ref();
    let shown = breach.or(pauses.and_then(|pauses| pauses.longest.first().copied()));
    let measured = pauses.map(|_| Figure::Duration(shown.map_or(0, |pause| pause.extent.duration)));
    Judgement {
        time: shown.and_then(|pause| pause.extent.start),
        position: shown.map(|pause| pause.position),
        ..Judgement::new(budget, measured, breach.is_some(), evidence.doubt_of_pauses())
    }
}

/// A percentile is over `limit` if more pauses are than its rank leaves room for.
pub(super) fn percentile(
    evidence: &Evidence<'_>,
    budget: Budget,
    thousandths: u16,
    limit: Nanos,
) -> Judgement {
    let lengths = lengths_with_counts(evidence);
    let count = lengths.iter().fold(0_u64, |sum, &(_, count)| sum.saturating_add(count));
    let room = |count: u64| count.saturating_sub(nearest_rank(count, thousandths));
    let over = evidence.pauses().filter(|pause| pause.extent.duration > limit).count() as u64;
    let (least_over, most_over) = (evidence.batches().map(|batch| others_over(batch, limit)))
        .fold((over, over), |sum, more| {
            (sum.0.saturating_add(more.0), sum.1.saturating_add(more.1))
        });

    // Enough short pauses that were never seen would bring any percentile down.
    let has_all = evidence.is_batched()
        || evidence.report.trace.info.coverage.get(Signal::Pauses) == Coverage::Complete;
    let hidden = evidence.losses.most_hidden_pauses().filter(|_| has_all);
    let breach = hidden.is_some_and(|hidden| least_over > room(count.saturating_add(hidden)));
    let doubt = evidence.doubt_of_pauses().or((most_over > room(count)).then_some(Doubt::Batched));
    let measured = at_rank(lengths, nearest_rank(count, thousandths)).map(Figure::Duration);
    Judgement {
        approximate: evidence.report.batched_pauses.is_some(),
        ..Judgement::new(budget, measured, breach, doubt)
    }
}

/// Every pause within the bounds, with the unlisted ones of a batch at its mean.
fn lengths_with_counts(evidence: &Evidence<'_>) -> Vec<(Nanos, u64)> {
    let all = evidence.report.trace.pauses.rows().iter();
    let listed = all.filter(|pause| evidence.view.holds(pause.extent.start));
    let unlisted = evidence.batches().map(|batch| (batch.mean, batch.count.saturating_sub(1)));
    listed.map(|pause| (pause.extent.duration, 1)).chain(unlisted).collect()
}

fn at_rank(mut lengths: Vec<(Nanos, u64)>, rank: u64) -> Option<Nanos> {
    lengths.sort_unstable();
    let mut passed = 0_u64;
    let reaches = |&(_, count): &(Nanos, u64)| {
        passed = passed.saturating_add(count);
        passed >= rank
    };
    lengths.into_iter().find(reaches).map(|(length, _)| length)
}

/// The fewest and the most pauses of `batch`, other than its longest, that can be over `limit`.
fn others_over(batch: &PauseBatch, limit: Nanos) -> (u64, u64) {
    if batch.max <= limit || batch.count == 0 {
        return (0, 0);
    }
    let [count, mean, max, limit, rounding] = [
        batch.count.into(),
        batch.mean.into(),
        batch.max.into(),
        limit.into(),
        i128::from(MEAN_ROUNDING),
    ];
    // The fewest are each as long as the longest, and the rest at the limit. The most are each
    // just over the limit, and the rest take no time.
    let excess = count.saturating_mul(mean - rounding - limit).max(0);
    let fewest = excess.unsigned_abs().div_ceil((max - limit).unsigned_abs()).saturating_sub(1);
    let most = (count.saturating_mul(mean + rounding) - max).max(0) / (limit + 1).max(1);
    let others = u128::from(batch.count - 1);
    (fewest.min(others) as u64, most.unsigned_abs().min(others) as u64)
}

#[cfg(test)]
mod tests {
    use gcscope_model::{Names, Position};
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_batch_bounds_how_many_of_its_pauses_are_over(
            mut lengths in prop::collection::vec(0..900_000_i64, 1..30), limit in 1..900_000_i64,
        ) {
            let (name, count) = (Names::default().intern(b"x"), lengths.len() as Nanos);
            let mean = lengths.iter().sum::<Nanos>() / count / MICROSECOND * MICROSECOND;
            lengths.sort_unstable();
            let batch = PauseBatch::new(name, count as u64, mean, lengths.pop().unwrap(), Position::line(name, 1));
            let (fewest, most) = others_over(&batch, limit);
            let over = lengths.iter().filter(|&&length| length > limit).count() as u64;
            prop_assert!((fewest..=most).contains(&over), "{fewest} {over} {most}");
        }
    }
}
