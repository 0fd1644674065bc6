//! How much of their allocation tax the program's threads managed to pay.

use std::fmt;

pub(super) const BUCKETS: usize = 5;

/// Taxed allocations, by the share of the tax due that they paid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TaxReport {
    /// Those that paid nothing, up to a quarter, up to half, up to three quarters, and more.
    pub buckets: [u64; BUCKETS],
}

impl TaxReport {
    /// All taxed allocations.
    pub fn total(&self) -> u64 {
        self.buckets.iter().sum()
    }
}

impl fmt::Display for TaxReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([none, quarter, half, most, all], total) = (self.buckets, self.total());
        write!(
            out,
            "{total} taxed allocations; paid 0%: {none}, 25%: {quarter}, 50%: {half}, \
             75%: {most}, 100%+: {all}"
        )
    }
}

pub(super) fn bucket(due: u64, paid: u64) -> usize {
    let is_within = |&quarters: &usize| u128::from(paid) <= u128::from(due) * quarters as u128 / 4;
    (0..BUCKETS - 1).find(is_within).unwrap_or(BUCKETS - 1)
}
