//! Which warnings one side has and the other lacks.

use super::sample::{Loss, Sample};
use super::statistics::chance_of_excess;
use super::{Aspect, Verdict};
use crate::{Check, Severity};

/// A check that gave a warning, or worse, in some run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FindingRow {
    /// Which check.
    pub id: Check,
    /// How it came out before the change.
    pub base: FindingCounts,
    /// How it came out after.
    pub new: FindingCounts,
    /// Whether the difference is more than chance.
    pub verdict: Verdict,
}

impl FindingRow {
    /// What it bears on, if it only puts a name to what the metrics show.
    pub fn aspect(&self) -> Option<Aspect> {
        match self.id {
            Check::PauseOverhead | Check::FrequentYoung => Some(Aspect::Throughput),
            Check::PauseGoalMissed => Some(Aspect::Pauses),
            _ => None,
        }
    }
}

/// One check over the runs of one side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FindingCounts {
    /// The runs that could have shown it.
    pub runs: u64,
    /// Those with a warning or worse.
    pub found: u64,
    /// Those where it is critical.
    pub critical: u64,
}

impl FindingCounts {
    fn new(id: Check, side: &[Sample<'_>]) -> Self {
        let mut tally = Self::default();
        for Sample { report, loss, .. } in side {
            let diagnosis = &report.diagnosis;
            let severity =
                diagnosis.findings.iter().find(|found| found.id == id).map(|found| found.severity);
            let is_found = severity >= Some(Severity::Warning);
            let was_blind =
                *loss == Loss::Heavy || diagnosis.not_assessable.iter().any(|check| check.id == id);
            tally.runs += u64::from(is_found || !was_blind);
            tally.found += u64::from(is_found);
            tally.critical += u64::from(severity == Some(Severity::Critical));
        }
        tally
    }

    /// A run near a rule's threshold has the finding by chance, so a few runs prove little. From
    /// nothing to critical in every run is more than crossing a threshold.
    fn exceeds(self, other: Self, tail: f64) -> bool {
        let chance = |hits: fn(Self) -> u64| {
            chance_of_excess((hits(self), self.runs), (hits(other), other.runs))
        };
        (self.critical == self.runs && other.found == 0)
            || chance(|tally| tally.found).min(chance(|tally| tally.critical)) <= tail
    }

    fn is_unanimous(self) -> bool {
        [self.found, self.critical].iter().all(|&count| count == 0 || count == self.runs)
    }
}

/// `risk` is the chance of any false `Worse` that the tests may take together.
pub(super) fn compare(
    base: &[Sample<'_>],
    new: &[Sample<'_>],
    risk: f64,
    identical: bool,
) -> Vec<FindingRow> {
    let tally = |&id: &Check| {
        let (base, new) = (FindingCounts::new(id, base), FindingCounts::new(id, new));
        let sum = FindingCounts {
            runs: base.runs + new.runs,
            found: base.found + new.found,
            critical: base.critical + new.critical,
        };
        let verdict =
            if identical || sum.is_unanimous() { Verdict::Same } else { Verdict::Inconclusive };
        (sum.found > 0).then_some(FindingRow { id, base, new, verdict })
    };
    let mut rows: Vec<_> = Check::ALL.iter().filter_map(tally).collect();
    let tail = risk / rows.iter().filter(|row| row.verdict != Verdict::Same).count().max(1) as f64;
    for row in &mut rows {
        row.verdict = match row.verdict {
            _ if row.base.runs == 0 || row.new.runs == 0 => Verdict::Inconclusive,
            Verdict::Inconclusive if row.new.exceeds(row.base, tail) => Verdict::Worse,
            Verdict::Inconclusive if row.base.exceeds(row.new, tail) => Verdict::Better,
            verdict => verdict,
        };
    }
    rows
}
