//! Explains a run: whether GC is a problem, why, and what to change.

mod check;
mod finding;
mod rules;
mod verdict;

pub use check::Check;
pub use finding::{Evidence, Finding, NotAssessable, Severity};
pub use verdict::{Answer, Verdict};

use crate::Report;
use crate::range::View;

/// The outcome of every [`Check`]. Each is in exactly one of the four lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    pub verdict: Verdict,
    /// The likeliest cause first. Each cause is followed by its consequences.
    pub findings: Vec<Finding>,
    /// Those that had their evidence and found nothing.
    pub passed: Vec<Check>,
    pub not_assessable: Vec<NotAssessable>,
    /// Those that look for something that this collector never does.
    pub not_applicable: Vec<Check>,
}

impl Diagnosis {
    /// The findings that are not consequences of another.
    pub fn causes(&self) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(|finding| finding.cause.is_none())
    }

    /// The findings that fold under `cause`.
    pub fn consequences(&self, cause: Check) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(move |finding| finding.cause == Some(cause))
    }

    /// The greatest severity of any finding.
    pub fn severity(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).max()
    }
}

pub(crate) fn diagnose(view: &View<'_>, report: &Report<'_>) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    rules::evacuation_failure::assess(view, &mut diagnosis);
    diagnosis.verdict = verdict::reach(report, &diagnosis.findings);
    diagnosis
}
