//! From an estimate to a verdict.

use super::statistics::{Bounds, Estimate};
use super::{Reason, Verdict};

/// What every row is judged by.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub(super) threshold: f64,
    /// How many metrics are tested.
    pub(super) tests: usize,
    pub(super) identical: bool,
}

impl Rules {
    /// A change must exceed the threshold, and its bounds must lie beyond `to_clear`. Any one false
    /// change fails a build, so those bounds allow for all the tests. Sameness is claimed for each
    /// metric alone.
    pub(super) fn conclude(
        self,
        difference: f64,
        estimate: Estimate,
        to_clear: f64,
    ) -> Result<Verdict, Reason> {
        let limit = self.threshold.ln_1p();
        let change = |bounds: Bounds| match bounds {
            _ if difference > limit && bounds.low > to_clear => Some(Verdict::Worse),
            _ if difference < -limit && bounds.high < -to_clear => Some(Verdict::Better),
            _ => None,
        };
        let Estimate { alone, jointly } = estimate;
        match change(jointly) {
            Some(verdict) => Ok(verdict),
            None if -limit <= alone.low && alone.high <= limit => Ok(Verdict::Same),
            None if change(alone).is_some() => Err(Reason::Chance),
            None => Err(Reason::Noise),
        }
    }
}
