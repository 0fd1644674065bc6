//! Promotion failed although the old generation had plenty of free space, in pieces too small.

use std::collections::{HashMap, HashSet};

use gcscope_model::figures::{bytes, counted};
use gcscope_model::{GcId, IncidentKind, Pause, PauseKind, Remedy, Signal, Space, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::Longest;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::LeavesHoles))?;
    run.require(Signal::Pauses)?;
    let failures = failures(run);
    let Some(most_free) = failures.iter().map(|&(_, free)| free).max() else {
        let has_failed = run.incidents(IncidentKind::PromotionFailure).next().is_some();
        return if has_failed { run.require(Signal::Spaces).map(|()| None) } else { Ok(None) };
    };
    let harm = run.weigh(failures.iter().map(|(pause, _)| pause.extent), AVOIDABLE);
    let longest: Longest<_> = failures.iter().map(|&it| (it.0.extent.duration, it)).collect();
    let cite = |(pause, free)| {
        cite::pause_as(format!("promotion failed with {} free", bytes(free)), pause)
    };
    let summary = format!(
        "{} could not move objects to the old generation, although up to {} of it was free. The \
         free space is in pieces too small to use, and only a full collection joins them.",
        counted(longest.count, "young collection"),
        bytes(most_free)
    );
    let earlier = run.keep_up().into_iter().filter(|it| matches!(it, Remedy::EarlierCycles(_)));
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: [Remedy::CompactingCollector].into_iter().chain(earlier).collect(),
        ..DraftFinding::new(harm.severity, summary, longest.examples().map(cite).collect())
    }))
}

/// The failed promotions that would have fitted, each with the bytes that were free.
pub(super) fn failures<'a>(run: &Context<'a>) -> Vec<(Pause, u64)> {
    let failed = run.incidents(IncidentKind::PromotionFailure);
    let failed: HashSet<GcId> = failed.filter_map(|failure| failure.cycle).collect();
    if failed.is_empty() || !run.has(Trait::LeavesHoles) {
        return Vec::new();
    }
    let pauses = run.pauses_of(&[PauseKind::Full, PauseKind::Young]);
    let pauses: HashMap<_, _> =
        pauses.filter_map(|it| Some((it.cycle.filter(|id| failed.contains(id))?, it))).collect();
    let with_room = run.view.heap().filter_map(|(sample, spaces)| {
        let pause = *pauses.get(&sample.cycle?)?;
        let find = |space| spaces.clone().find(|found| found.space == space);
        let (old, young) = (find(Space::Old)?, find(Space::Young)?);
        let free = old.capacity?.get().saturating_sub(old.before);
        (free >= (old.capacity?.get() / 6).max(young.before / 2)).then_some((pause, free))
    });
    with_room.collect()
}
