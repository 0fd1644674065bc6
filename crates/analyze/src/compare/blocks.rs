//! An interval for two single runs, from the scatter within them.

use super::Metric;
use super::sample::Sample;
use super::statistics::{self, Estimate};

const BLOCKS: std::ops::RangeInclusive<usize> = 4..=10;
const MIN_PAUSES_IN_A_BLOCK: usize = 3;

/// Neighbouring pauses are alike, so the unit is a long block of them. Blocks are matched by their
/// place in the run, so that a warm-up which both runs share is not taken for noise.
pub(super) fn between_runs(
    metric: Metric,
    base: &Sample<'_>,
    new: &Sample<'_>,
    whole: f64,
    tests: usize,
) -> Option<Estimate> {
    let pauses = base.pause_count().min(new.pause_count());
    let count = (pauses / MIN_PAUSES_IN_A_BLOCK).min(*BLOCKS.end());
    if !BLOCKS.contains(&count) {
        return None;
    }
    let costs = |sample: &Sample<'_>| -> Vec<_> {
        sample
            .blocks(count)
            .iter()
            .map(|block| Some(metric.logarithm(sample.cost(metric, block)?)))
            .collect()
    };
    let pairs = costs(base).into_iter().zip(costs(new));
    let differences: Vec<f64> = pairs.filter_map(|(base, new)| Some(new? - base?)).collect();
    let one_block_decides =
        metric.is_extreme() || ((pauses / count) as u64) < metric.pauses_for_one_beyond();
    BLOCKS.contains(&differences.len()).then_some(())?;
    statistics::between_blocks(&differences, whole, one_block_decides, tests)
}
