//! Finds what a set of pauses mostly went on.

use gcscope_model::{Cause, CauseKind, MILLISECOND, Nanos, Pause, PauseKind};

use super::Check::{self, *};
use super::case::{Case, time_on_references};
use crate::durations;

/// Less time than this on references is not worth a look.
pub(super) const SLOW_REFERENCES: Nanos = 50 * MILLISECOND;

/// The part of a pause that a check would account for.
type Part = fn(&Pause) -> Nanos;

/// Why the collections were needed comes before why they were slow.
const EXPLANATIONS: [(&[Check], Part); 8] = [
    (&[ExplicitGc], |pause| all_if(pause, pause.cause.is_some_and(is_request))),
    (&[MetaspacePressure], |pause| all_if(pause, has_cause(pause, CauseKind::Metaspace))),
    (&[HumongousAllocation], |pause| {
        all_if(pause, has_cause(pause, CauseKind::HumongousAllocation))
    }),
    (
        &[
            HeapExhausted,
            FallbackFullGc,
            DegeneratedCycle,
            CrowdedHeap,
            Percolation,
            ConcurrentMarkLate,
        ],
        forced_and_full,
    ),
    (&[StarvedCollector], |pause| {
        let used = pause.cpu.map(|cpu| cpu.user.saturating_add(cpu.system));
        used.map_or(0, |used| {
            pause.extent.duration.saturating_sub(used).max(-pause.extent.duration)
        })
    }),
    (&[KernelHeavyPauses], |pause| {
        all_if(pause, pause.cpu.is_some_and(|cpu| cpu.system > cpu.user))
    }),
    (&[PrematurePromotion], |pause| {
        forced_and_full(pause).max(all_if(pause, pause.kind == PauseKind::Mixed))
    }),
    (&[FrequentYoung], |pause| {
        all_if(pause, matches!(pause.kind, PauseKind::Young | PauseKind::Mixed))
    }),
];

/// Whether the program or a tool asked for the collection.
pub(super) fn is_request(cause: Cause) -> bool {
    matches!(cause.kind, CauseKind::Explicit | CauseKind::Tooling)
}

/// The checks that would account for two fifths or more of the time of `pauses`.
pub(super) fn blame<'a>(pauses: impl Iterator<Item = &'a Pause> + Clone) -> Vec<Check> {
    let sum = |part: Part| durations::total(pauses.clone().map(part));
    let least = (sum(|pause| pause.extent.duration) / 5 * 2).max(1);
    let sufficient = EXPLANATIONS.iter().filter(|(_, part)| sum(*part) >= least);
    sufficient.flat_map(|(checks, _)| checks.iter().copied()).collect()
}

/// Blames references if they took a third of the `total` of the pauses that are `chosen`.
pub(super) fn blame_references(
    case: &Case<'_>,
    total: Nanos,
    chosen: impl Fn(&Pause) -> bool,
) -> Option<Check> {
    let long = case.pauses_from(SLOW_REFERENCES).filter(|(pause, _)| chosen(pause));
    let time = durations::total(long.map(|(_, phases)| time_on_references(phases)));
    (time > total / 3).then_some(SlowReferenceProcessing)
}

fn has_cause(pause: &Pause, kind: CauseKind) -> bool {
    pause.cause.is_some_and(|cause| cause.kind == kind)
}

fn all_if(pause: &Pause, condition: bool) -> Nanos {
    if condition { pause.extent.duration } else { 0 }
}

fn forced_and_full(pause: &Pause) -> Nanos {
    let is_full = matches!(pause.kind, PauseKind::Full | PauseKind::Degenerated);
    all_if(pause, is_full && !pause.cause.is_some_and(is_request))
}
