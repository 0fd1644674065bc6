//! Explains a run: whether GC is a problem, why, and what to change.
//!
//! Each rule looks at the run alone, and knows its collector only by its traits. `harm` weighs what
//! a rule finds, `fold` puts consequences under their cause, `advice` has the runtime word the
//! cause's remedies, and `verdict` sums it up.

mod advice;
mod blame;
mod ceiling;
mod check;
mod cite;
mod context;
mod draft;
mod fast_leak;
mod finding;
mod fold;
mod growth;
mod harm;
mod heap_goal;
mod inferred_causes;
mod longest;
mod machine;
mod occupancy;
mod omitted_causes;
mod overhead;
mod rules;
mod sizing;
mod trend;
mod verdict;

pub use check::Check;
pub use finding::{Evidence, Finding, NotAssessable, Severity};
pub use verdict::{Answer, Verdict};

use self::context::Context;
use self::draft::Skip;
use crate::Report;
use crate::range::View;
use crate::threads::Threads;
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
    let run = Context::new(view, timeline, report);
    let (mut diagnosis, mut drafts) = (Diagnosis::default(), Vec::new());
    let assess = |&id: &Check| (id, omitted_causes::qualify(id, &run, id.assess(&run)));
    for (id, assessment) in Threads::for_run(view.trace).map(Check::ALL, assess) {
        match assessment {
            Ok(Some(draft)) => drafts.push((id, draft)),
            Ok(None) => diagnosis.passed.push(id),
            Err(Skip::NotApplicable) => diagnosis.not_applicable.push(id),
            Err(Skip::Lacks(missing, remedy)) => {
                diagnosis.not_assessable.push(NotAssessable { id, missing, remedy })
            }
        }
    }
    diagnosis.findings = advice::attach(&run, fold::fold(drafts));
    let may_be_a_leak = fast_leak::mention(&run, &mut diagnosis.findings);
    diagnosis.verdict = verdict::reach(&run, &diagnosis, may_be_a_leak);
    diagnosis
}
