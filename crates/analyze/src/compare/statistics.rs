//! Intervals for a difference of logarithms, and an exact test for counts.

use distrs::StudentsT;

use super::CONFIDENCE;

/// Figures that agree more closely than this do so by rounding, not for lack of noise.
const LEAST_DEVIATION: f64 = 0.005;

/// A range of natural logarithms of new over base.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Bounds {
    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// Where the true difference lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
    /// With [`CONFIDENCE`].
    pub(super) alone: Bounds,
    /// Wider, to allow for how many differences are looked at.
    pub(crate) jointly: Bounds,
}

impl Estimate {
    /// `tests` is how many estimates must hold together. Bonferroni's bound needs no independence.
    fn around(centre: f64, error: f64, freedom: f64, tests: usize) -> Self {
        let [alone, jointly] = [1, tests.max(1)].map(|tests| {
            let reach =
                error * StudentsT::ppf(1.0 - (1.0 - CONFIDENCE) / 2.0 / tests as f64, freedom);
            Bounds { low: centre - reach, high: centre + reach }
        });
        Self { alone, jointly }
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self { alone: self.alone.hull(other.alone), jointly: self.jointly.hull(other.jointly) }
    }
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn sum_of_squares(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

/// Student's interval for the difference of two means, which is exact when nothing changed. Where
/// the side with fewer values scatters more, it takes Welch's larger error instead.
pub(crate) fn between_groups(base: &[f64], new: &[f64], tests: usize) -> Option<Estimate> {
    let freedom = (base.len() + new.len()).checked_sub(2).filter(|&freedom| freedom > 0)? as f64;
    let pooled =
        ((sum_of_squares(base) + sum_of_squares(new)) / freedom).max(LEAST_DEVIATION.powi(2));
    let own = |side: &[f64]| {
        if side.len() > 1 { sum_of_squares(side) / (side.len() - 1) as f64 } else { pooled }
    };
    let (base_count, new_count) = (base.len() as f64, new.len() as f64);
    let variance = (pooled / base_count + pooled / new_count)
        .max(own(base) / base_count + own(new) / new_count);
    Some(Estimate::around(mean(new) - mean(base), variance.sqrt(), freedom, tests))
}

/// From the `differences` between matching blocks of two runs, around both their mean and the
/// difference of the `whole` runs. A figure that `one_block_decides` is as unsure as one block.
pub(super) fn between_blocks(
    differences: &[f64],
    whole: f64,
    one_block_decides: bool,
    tests: usize,
) -> Option<Estimate> {
    let freedom = differences.len().checked_sub(1).filter(|&freedom| freedom > 0)? as f64;
    let deviation = (sum_of_squares(differences) / freedom).sqrt().max(LEAST_DEVIATION);
    let error = if one_block_decides { deviation } else { deviation / (freedom + 1.0).sqrt() };
    let around = |centre| Estimate::around(centre, error, freedom, tests);
    Some(around(whole).hull(around(mean(differences))))
}

/// Fisher's exact test: the chance that the first side gets as many hits as it did, or more. Each
/// side is its hits and its runs.
pub(super) fn chance_of_excess((hits, runs): (u64, u64), other: (u64, u64)) -> f64 {
    let log_of_ways = |chosen: u64, all: u64| -> f64 {
        (0..chosen).map(|taken| ((all - taken) as f64 / (chosen - taken) as f64).ln()).sum()
    };
    let all_hits = hits + other.0;
    let all_ways = log_of_ways(all_hits, runs + other.1);
    let chance =
        |own| (log_of_ways(own, runs) + log_of_ways(all_hits - own, other.1) - all_ways).exp();
    (hits..=runs.min(all_hits)).map(chance).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_t_table() {
        // Variances of 2.5 give an error of 1, and t(8) has 2.306 at 97.5%.
        let found = between_groups(&[1.0, 2.0, 3.0, 4.0, 5.0], &[4.0, 5.0, 6.0, 7.0, 8.0], 1)
            .unwrap()
            .alone;
        assert!((found.low - 0.694).abs() < 1e-3 && (found.high - 5.306).abs() < 1e-3, "{found:?}");
        assert_eq!(between_groups(&[1.0], &[2.0], 1), None);
    }

    #[test]
    fn all_against_none_is_one_of_all_ways_to_choose() {
        assert!((chance_of_excess((5, 5), (0, 5)) - 1.0 / 252.0).abs() < 1e-9);
        assert!((chance_of_excess((2, 3), (1, 3)) - 0.5).abs() < 1e-9);
        assert!((chance_of_excess((3, 3), (3, 3)) - 1.0).abs() < 1e-9);
    }
}
