//! Whether GC is a problem.

use gcscope_model::Signal;

use super::{Check, Finding, Severity};
use crate::Report;

/// Whether GC is a problem in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Answer {
    /// There is a warning, or worse.
    Problem,
    /// There is no warning, and the input would have shown one.
    NoProblem,
    /// There is no warning, but [`Verdict::doubts`] says why that means little.
    #[default]
    CannotTell,
}

impl Answer {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Problem => "problem",
            Self::NoProblem => "no-problem",
            Self::CannotTell => "cannot-tell",
        }
    }
}

/// The answer, with its reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    pub answer: Answer,
    /// The answer in a sentence or two of plain text.
    pub summary: String,
    /// The likeliest cause of a problem.
    pub cause: Option<Check>,
    /// Why a serious finding could have been missed, as clauses such as `pauses are not recorded`.
    /// It is filled whatever the answer: the lack of a finding can be trusted only if it is empty.
    pub doubts: Vec<String>,
}

pub(super) fn reach(report: &Report<'_>, findings: &[Finding]) -> Verdict {
    let mut doubts = Vec::new();
    if !report.trace.info.coverage.has(Signal::Pauses) {
        doubts.push("pauses are not recorded".to_owned());
    }
    let cause = findings.iter().find(|found| found.severity > Severity::Note).map(|found| found.id);
    let (answer, summary) = match cause {
        Some(cause) => (Answer::Problem, format!("GC is a problem here: {}.", cause.title())),
        None if doubts.is_empty() => (Answer::NoProblem, "GC is not a problem here.".to_owned()),
        None => (
            Answer::CannotTell,
            format!("Cannot tell whether GC is a problem: {}.", doubts.join("; ")),
        ),
    };
    Verdict { answer, summary, cause, doubts }
}
