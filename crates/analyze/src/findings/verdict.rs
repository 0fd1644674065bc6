//! Whether GC is a problem.

use gcscope_model::{Coverage, DamageKind, Signal, Trait};

use super::ceiling::Ceiling;
use super::context::Context;
use super::harm::MIN_HARM;
use super::rules::worker_imbalance::unsampled_work;
use super::{Check, Diagnosis, Severity, omitted_causes};
use gcscope_model::figures::{counted, duration, percent};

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
    /// Yes, no, or cannot tell.
    pub answer: Answer,
    /// The answer in a sentence or two of plain text.
    pub summary: String,
    /// The likeliest cause of a problem.
    pub cause: Option<Check>,
    /// Why a serious finding could have been missed, as clauses such as `pauses are not recorded`.
    /// It is filled whatever the answer: the lack of a finding can be trusted only if it is empty.
    pub doubts: Vec<String>,
}

/// `may_be_a_leak` is a finding that a fast leak would explain too.
pub(super) fn reach(
    run: &Context<'_>,
    diagnosis: &Diagnosis,
    may_be_a_leak: Option<Check>,
) -> Verdict {
    let doubts: Vec<String> = [
        too_little(run),
        unseen_stalls(run),
        omitted_causes::doubt(run),
        unsampled_work(run),
        damage(run),
    ]
    .into_iter()
    .flatten()
    .collect();
    let first = diagnosis.findings.first().filter(|finding| finding.severity > Severity::Note);
    let cause = first.map(|finding| finding.id);
    let (answer, summary) = match cause {
        Some(cause) => {
            let why = explain(run, cause, diagnosis, may_be_a_leak == Some(cause));
            (Answer::Problem, format!("GC is a problem here. {why}"))
        }
        None if doubts.is_empty() => (Answer::NoProblem, "GC is not a problem here.".to_owned()),
        None => (
            Answer::CannotTell,
            format!("Cannot tell whether GC is a problem: {}.", doubts.join("; ")),
        ),
    };
    Verdict { answer, summary, cause, doubts }
}

fn explain(run: &Context<'_>, cause: Check, diagnosis: &Diagnosis, may_be_a_leak: bool) -> String {
    let exhausted = diagnosis.consequences(cause).any(|found| found.id == Check::HeapExhausted);
    let fate = if run.occupancy.has_error { "ran out" } else { "filled up" };
    match cause {
        Check::HeapExhausted if may_be_a_leak => {
            format!("The heap {fate}: it is too small, or there is a fast leak.")
        }
        Check::CrowdedHeap if run.occupancy.ceiling.is_some_and(Ceiling::is_pressed_against) => {
            format!("The heap is close to {}.", run.terms.heap_limit)
        }
        _ if may_be_a_leak => format!("The likeliest cause is {}, or a fast leak.", cause.phrase()),
        Check::HeapExhausted => {
            format!("The heap {fate}: it is too small for what the program keeps or asks for.")
        }
        Check::PauseOverhead => "Pauses take too much of the time.".to_owned(),
        Check::PauseGoalMissed => "Pauses are too long.".to_owned(),
        _ if exhausted => {
            format!("The heap {fate}, and the likeliest cause is {}.", cause.phrase())
        }
        _ => format!("The likeliest cause is {}.", cause.phrase()),
    }
}

/// Why the share of time that pauses took is unknown.
fn too_little(run: &Context<'_>) -> Option<String> {
    Some(match run.info.coverage.get(Signal::Pauses) {
        Coverage::Complete if run.overhead.is_some() => return None,
        Coverage::Complete if is_too_cheap_to_matter(run) => return None,
        Coverage::Complete if run.view.span.is_none() => "there are no timestamps".to_owned(),
        Coverage::Complete if run.length() == 0 => "the input covers no time".to_owned(),
        Coverage::Complete if run.timeline.is_none() => {
            "not every pause has a timestamp".to_owned()
        }
        Coverage::Complete => format!("the input covers only {}", duration(run.length())),
        Coverage::Sampled(_) => "only some pauses are recorded".to_owned(),
        _ => "pauses are not recorded".to_owned(),
    })
}

/// A collector that counts objects may record no times. Its pauses can still add up to so little
/// that they would do no harm in a run of any length.
fn is_too_cheap_to_matter(run: &Context<'_>) -> bool {
    run.has(Trait::CountsObjects)
        && run.view.span.is_none()
        && run.report.pauses.as_ref().is_some_and(|all| all.count >= 10 && all.total < MIN_HARM)
}

/// A collector that stalls threads keeps its pauses short however badly things go.
fn unseen_stalls(run: &Context<'_>) -> Option<String> {
    let unseen = run.has(Trait::StallsThreads) && !run.info.coverage.has(Signal::Stalls);
    unseen.then(|| "allocation stalls are not recorded".to_owned())
}

/// A cut last line is routine. Losing a twentieth of the run, or an unknown part of it, is not.
fn damage(run: &Context<'_>) -> Option<String> {
    use DamageKind::*;
    let count = |kinds: &[DamageKind]| {
        let found = run.report.damage.iter().filter(|found| kinds.contains(&found.kind));
        found.map(|found| found.count).fold(0, u64::saturating_add)
    };
    let pauses = run.report.pauses.as_ref().map_or(0, |pauses| pauses.count);
    // A file may begin and end inside a pause.
    let lost = count(&[SkippedGcIds, UnreadablePause, UnloggedPauses, MissingPause, SplitLine])
        .saturating_add(count(&[UnfinishedPause]).saturating_sub(2));
    let unobserved = run.share(run.report.unobserved);
    if count(&[UnreadableInput]) > 0 {
        Some("the end of a file could not be read".to_owned())
    } else if count(&[RateLimited]) > 0 {
        Some("the journal dropped some of the log's lines".to_owned())
    } else if count(&[InterleavedProcesses]) > 0 {
        Some("several processes' lines are mixed up".to_owned())
    } else if lost > pauses / 20 {
        Some(format!("the input has lost {}", counted(lost, "collection")))
    } else {
        (unobserved >= 0.05)
            .then(|| format!("the input has lost {} of the run", percent(unobserved)))
    }
}
