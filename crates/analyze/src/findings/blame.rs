//! Finds what a set of pauses mostly went on.

use gcscope_model::{CauseKind, MILLISECOND, Nanos, Pause, PauseKind};

use super::Check::{self, *};
use super::context::{Context, REQUESTS, time_on_references};
use crate::durations;

/// Less time than this on references is not worth a look.
pub(super) const SLOW_REFERENCES: Nanos = 50 * MILLISECOND;

/// The part of a pause that a check would account for.
type Part = fn(&Context<'_>, &Pause) -> Nanos;

const SHORTAGE: &[Check] = &[
    HeapExhausted,
    FallbackFullGc,
    DegeneratedCycle,
    CrowdedHeap,
    Percolation,
    ConcurrentMarkLate,
];

/// Each with the share of the time that it must account for. A machine that freezes for
/// seconds comes first. Otherwise, why the collections were needed comes before why they were slow.
const EXPLANATIONS: [(&[Check], f64, Part); 18] = [
    (&[StarvedCollector], 0.5, |run, pause| {
        Some(waiting(run, pause)).filter(|&wait| wait / 2 >= run.long_stop()).unwrap_or(0)
    }),
    (&[ExplicitGc], 0.4, |run, pause| if_caused(run, pause, REQUESTS)),
    (&[MetaspacePressure], 0.4, |run, pause| if_caused(run, pause, &[CauseKind::Metaspace])),
    (&[CodeCachePressure], 0.4, |run, pause| if_caused(run, pause, &[CauseKind::CodeCache])),
    (&[NativeMemory], 0.4, |run, pause| if_caused(run, pause, &[CauseKind::NativeMemory])),
    (&[HumongousAllocation], 0.4, |run, pause| {
        if_caused(run, pause, &[CauseKind::HumongousAllocation])
    }),
    (&[LargeObjectChurn], 0.4, |run, pause| {
        if_caused(run, pause, &[CauseKind::LargeAllocation, CauseKind::NativeMemory])
    }),
    (&[FruitlessCollections], 0.0, |_, pause| pause.extent.duration),
    (SHORTAGE, 0.4, |run, pause| all_if(pause, run.is_forced_full(pause))),
    (&[BlockingFullGc], 0.4, |run, pause| all_if(pause, run.is_forced_full(pause))),
    (&[TooManyGcThreads], 0.0, |_, pause| pause.extent.duration),
    (&[StarvedCollector], 0.6, waiting),
    (&[FrequentYoung], 0.4, |run, pause| {
        all_if(pause, is_young(pause) && pause.extent.duration < run.long_stop())
    }),
    (&[StarvedCollector], 0.4, waiting),
    (&[KernelHeavyPauses], 0.4, |_, pause| all_if(pause, in_kernel(pause).is_some())),
    (&[LongMarkingPauses], 0.4, |_, pause| {
        all_if(pause, matches!(pause.kind, PauseKind::InitialMark | PauseKind::FinalMark))
    }),
    (&[TooFewGcThreads], 0.4, |_, pause| all_if(pause, is_on_one_thread(pause))),
    (&[PrematurePromotion], 0.4, |run, pause| {
        all_if(pause, run.is_forced_full(pause) || pause.kind == PauseKind::Mixed)
    }),
];

/// The checks that would account for enough of the time of `pauses`, the likeliest first.
pub(super) fn blame(run: &Context<'_>, pauses: impl Iterator<Item = Pause>) -> Vec<Check> {
    let (mut total, mut parts): (Nanos, _) = (0, [0; EXPLANATIONS.len()]);
    // Rows must be unpacked, so one pass does it all.
    for pause in pauses {
        total = total.saturating_add(pause.extent.duration);
        for (sum, (.., part)) in parts.iter_mut().zip(&EXPLANATIONS) {
            *sum = part(run, &pause).saturating_add(*sum);
        }
    }
    let sufficient = EXPLANATIONS.iter().zip(parts);
    let sufficient = sufficient.filter(|((_, least, _), part)| *part as f64 > least * total as f64);
    sufficient.flat_map(|((checks, ..), _)| checks.iter().copied()).collect()
}

/// Blames references if they took a third of the `total` of the pauses that are `chosen`.
pub(super) fn blame_references(
    run: &Context<'_>,
    total: Nanos,
    chosen: impl Fn(&Pause) -> bool,
) -> Option<Check> {
    let long = run.pauses_from(SLOW_REFERENCES).filter(|(pause, _)| chosen(pause));
    let time = durations::total(long.map(|(_, phases)| time_on_references(phases)));
    (time > total / 3).then_some(SlowReferenceProcessing)
}

pub(super) fn is_young(pause: &Pause) -> bool {
    matches!(pause.kind, PauseKind::Young | PauseKind::Mixed)
}

/// The share of its CPU time that a pause spent in the kernel, if that is far more than usual.
pub(super) fn in_kernel(pause: &Pause) -> Option<f64> {
    let cpu =
        pause.cpu.filter(|cpu| cpu.system > cpu.user / 2 && cpu.system >= 50 * MILLISECOND)?;
    Some(cpu.system as f64 / (cpu.system as f64 + cpu.user as f64))
}

/// Whether a pause used about as much CPU time as it lasted.
pub(super) fn is_on_one_thread(pause: &Pause) -> bool {
    let threads = |used: Nanos| used as f64 / pause.extent.duration as f64;
    pause.cpu.is_some_and(|cpu| (0.7..1.3).contains(&threads(cpu.user.saturating_add(cpu.system))))
}

/// Rounding can make it negative, which evens out over many pauses.
fn waiting(run: &Context<'_>, pause: &Pause) -> Nanos {
    match pause.cpu {
        Some(cpu) => {
            let used = cpu.user.saturating_add(cpu.system);
            pause.extent.duration.saturating_sub(used).max(-10 * MILLISECOND)
        }
        None => all_if(pause, run.occupancy.is_too_slow_to_be_work(pause)),
    }
}

fn if_caused(run: &Context<'_>, pause: &Pause, kinds: &[CauseKind]) -> Nanos {
    all_if(pause, run.cause_of(pause).is_some_and(|kind| kinds.contains(&kind)))
}

fn all_if(pause: &Pause, condition: bool) -> Nanos {
    if condition { pause.extent.duration } else { 0 }
}
