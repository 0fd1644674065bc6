//! What the checks on the machine share: whether it took enough time to matter, and what that explains.

use gcscope_model::figures::{counted, duration, whole_percent};
use gcscope_model::{Extent, MILLISECOND, Nanos};

use super::Check::{self, *};
use super::cite;
use super::context::Context;
use super::draft::{DraftFinding, Skip};
use super::harm::{AVOIDABLE, MIN_HARM};
use super::longest::Longest;
use crate::durations::total;
use crate::{Lost, Scheduling, SplitPause};

/// The share of GC's time that is worth a finding.
const NOTABLE: f64 = 0.2;
/// The share at which GC's other figures say more about the machine than about the heap.
const DECISIVE: f64 = 1.0 / 3.0;

/// A loss too small to do harm is still worth a note from this time and this share of the run.
const MIN_LOST: Nanos = 30 * MILLISECOND;
const MIN_SHARE: f64 = 0.005;

/// What a few stretched pauses lead to.
const OF_LONG_PAUSES: &[Check] =
    &[PauseGoalMissed, LongMarkingPauses, StarvedCollector, SlowReferenceProcessing];
/// What it leads to when all are stretched.
const OF_ALL_PAUSES: &[Check] = &[
    PauseOverhead,
    FrequentYoung,
    PrematurePromotion,
    BlockingFullGc,
    SafepointOverhead,
    TooFewGcThreads,
    WorkerImbalance,
];
/// What slow work beside the program leads to.
const OF_SLOW_CYCLES: &[Check] = &[
    AllocationStall,
    AllocationPacing,
    DegeneratedCycle,
    FallbackFullGc,
    ConcurrentSaturated,
    ConcurrentMarkLate,
    CollectorCpu,
];

/// One way in which the machine takes time.
pub(super) struct Loss<'a> {
    /// Its part of a pause.
    pub(super) of_pause: fn(Lost) -> Nanos,
    /// Its part of the threads' time, in and out of pauses.
    pub(super) throughout: Nanos,
    /// The words that follow "spent 3 s".
    pub(super) doing: &'a str,
}

pub(super) fn require<'a>(run: &Context<'a>) -> Result<&'a Scheduling, Skip> {
    let what = "the states of GC threads";
    let found = run.report.scheduling.as_ref().ok_or(Skip::Lacks(what, Some("gcscope record")))?;
    found.are_dedicated.map(|_| found).ok_or(Skip::Lacks(what, None))
}

/// A finding without remedies, if the loss is worth one. Its summary says how much was lost.
pub(super) fn weigh(
    run: &Context<'_>,
    found: &Scheduling,
    loss: &Loss<'_>,
) -> Option<DraftFinding> {
    let lost_in = |split: &SplitPause| (loss.of_pause)(split.lost);
    let share = |part: Nanos, whole: Nanos| part as f64 / whole.max(1) as f64;
    let (lost, pauses) = ((loss.of_pause)(found.lost), run.report.pauses.as_ref());
    let paused = pauses.map_or(0, |pauses| pauses.total);
    let stops =
        found.pauses.iter().map(|it| Extent::starting_at(it.pause.extent.start, lost_in(it)));
    let harm = run.weigh(stops, AVOIDABLE);

    let is_slight = harm.is_negligible && (lost < MIN_LOST || run.share(lost) < MIN_SHARE);
    let of_pauses = if is_slight { 0.0 } else { share(lost, paused) };
    let long = found.pauses.iter().filter(|it| it.pause.extent.duration >= run.long_stop());
    let of_long =
        share(total(long.clone().map(lost_in)), total(long.map(|it| it.pause.extent.duration)));
    let is_harmless = loss.throughout < MIN_HARM;
    let throughout =
        if is_harmless { 0.0 } else { share(loss.throughout, found.throughout.ready()) };
    if of_pauses.max(throughout) < NOTABLE && of_long < DECISIVE {
        return None;
    }
    // Pauses that are too short to split fare as their threads do in general.
    let of_all = if found.paused < paused / 2 { of_pauses.max(throughout) } else { of_pauses };
    let explained = [
        (of_all.max(of_long), OF_LONG_PAUSES),
        (of_all, OF_ALL_PAUSES),
        (throughout, OF_SLOW_CYCLES),
    ];
    let explained = explained.into_iter().filter(|&(share, _)| share >= DECISIVE);

    let hit = found.pauses.iter().filter(|&it| lost_in(it) > it.pause.extent.duration / 10);
    let hit: Longest<_> = hit.map(|split| (lost_in(split), split)).collect();
    let shows_in_pauses = of_pauses >= NOTABLE || of_long >= DECISIVE;
    let (doing, are_dedicated) = (loss.doing, found.are_dedicated == Some(true));
    let summary = if shows_in_pauses {
        let (count, share) = (counted(hit.count, "pause"), whole_percent(share(lost, paused)));
        format!("{count} spent {} {doing}, which is {share} of all pause time.", duration(lost))
    } else {
        let whose =
            if are_dedicated { "GC threads" } else { "The program's threads, which GC runs on," };
        format!("{whose} spent {} of their working time {doing}.", whole_percent(throughout))
    };
    let cite = |split: &SplitPause| {
        let [length, lost] = [split.pause.extent.duration, lost_in(split)].map(duration);
        cite::pause_as(format!("a pause of {length} spent {lost} {doing}"), split.pause)
    };
    let evidence = match hit.count {
        0 => cite::pauses(run, pauses.map_or(&[], |pauses| &pauses.longest)),
        _ => hit.examples().map(cite).collect(),
    };
    Some(DraftFinding {
        cost: harm.cost().filter(|_| shows_in_pauses),
        explains: explained.flat_map(|(_, checks)| checks).copied().collect(),
        ..DraftFinding::new(harm.severity, summary, evidence)
    })
}
