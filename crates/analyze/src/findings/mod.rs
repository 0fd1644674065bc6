//! Explains a run: whether GC is a problem, why, and what to change.
//!
//! Each rule looks at the run alone. `fold` then relates what they found, and `verdict` sums it up.

mod advice;
mod blame;
mod busiest;
mod case;
mod check;
mod cite;
mod family;
mod fast_leak;
mod finding;
mod flags;
mod fold;
mod growth;
mod occupancy;
mod rules;
mod tally;
mod unseen;
mod verdict;

pub use check::Check;
pub use finding::{Evidence, Finding, NotAssessable, Severity};
pub use verdict::{Answer, Verdict};

use self::case::{Case, Draft, Skip};
use crate::Report;
use crate::range::View;
use crate::timeline::Timeline;

/// The outcome of every [`Check`]. Each is in exactly one of the four lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Whether GC is a problem.
    pub verdict: Verdict,
    /// The likeliest cause first. Each cause is followed by its consequences.
    pub findings: Vec<Finding>,
    /// Those that had their evidence and found nothing.
    pub passed: Vec<Check>,
    /// Those whose evidence the input lacks.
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

pub(crate) fn diagnose(
    view: &View<'_>,
    timeline: Option<&Timeline<'_>>,
    report: &Report<'_>,
) -> Diagnosis {
    let case = Case::new(view, timeline, report);
    let (mut diagnosis, mut found) = (Diagnosis::default(), Vec::new());
    for &id in Check::ALL {
        match unseen::qualify(id, &case, rules::assess(id, &case)) {
            Ok(Some(Draft { severity, cost, summary, evidence, advice, blamed })) => {
                let (advice, options) = (advice.sentences.join(" "), advice.options);
                let finding =
                    Finding { id, severity, cost, summary, advice, options, evidence, cause: None };
                found.push((finding, blamed));
            }
            Ok(None) => diagnosis.passed.push(id),
            Err(Skip::NotApplicable) => diagnosis.not_applicable.push(id),
            Err(Skip::Lacks(missing, remedy)) => {
                diagnosis.not_assessable.push(NotAssessable { id, missing, remedy })
            }
        }
    }
    diagnosis.findings = fold::fold(found);
    let may_be_a_leak = fast_leak::mention(&case, &mut diagnosis.findings);
    diagnosis.verdict = verdict::reach(&case, &diagnosis, may_be_a_leak);
    diagnosis
}
