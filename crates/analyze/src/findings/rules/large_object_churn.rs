//! Large objects, or buffers outside the heap, set off collections of the whole heap.

use gcscope_model::figures::{count, counted};
use gcscope_model::{CauseKind, Cycle, Remedy, SECOND, Scope, Trait};

use crate::findings::context::{Context, has_other_reason};
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::AVOIDABLE;
use crate::findings::{Severity, cite};

/// A program that is loading its data sets off a few.
const MIN_COUNT: u64 = 5;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let is_external = run.has(Trait::CountsExternalMemory);
    applies(run.has(Trait::LargeObjectHeap) || is_external)?;
    run.require_collections()?;
    let (cause, what) = match is_external {
        true => (CauseKind::NativeMemory, "Buffers outside the heap"),
        false => (CauseKind::LargeAllocation, "Large objects"),
    };
    let cycles = run.cycles().filter(|cycle| cycle.cause.is_some_and(|it| it.kind == cause));
    let cycles: Vec<_> = cycles.collect();
    let caused = cycles.len() as u64;
    if caused < MIN_COUNT {
        return Ok(None);
    }
    let all = run.cycles().count() as u64;
    // Buffers count towards the next old collection, which gives another reason for itself.
    let is_old = |cycle: &Cycle| cycle.scope != Scope::Young;
    let others = run.cycles().filter(is_old).filter(|_| is_external && caused > all / 10);
    let others = others.filter(|cycle| !cycle.cause.is_some_and(|it| has_other_reason(it.kind)));
    let charged: Vec<_> = cycles.iter().copied().chain(others).collect();
    let (old, pauses) =
        (charged.iter().copied().filter(is_old).count() as u64, run.pauses_in(&charged));
    // Even where they run beside the program, each marks the whole heap.
    let drives_collector =
        !is_external && old >= 10.max(all / 3) && run.recurs_every(2 * SECOND, old);
    let tolerated = run.overhead.filter(|_| is_external).map_or(AVOIDABLE, |it| it.tolerated);
    let harm = run.weigh_pauses(&pauses, tolerated);
    // Any server that streams data has many cheap ones.
    let is_routine =
        is_external && harm.severity == Severity::Note && run.share(harm.total) < tolerated / 2.0;
    if is_routine || harm.is_negligible && !drives_collector {
        return Ok(None);
    }
    let summary = format!(
        "{what} set off {} of {}. They led to {}, and each of those goes through the whole heap.",
        count(caused),
        counted(all, "collection"),
        counted(old, run.terms.old_collection)
    );
    let severity = harm.severity.max(warning_if(drives_collector));
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: vec![Remedy::PoolLargeObjects],
        gain: Some("Most of these collections should then go away.".to_owned()),
        ..DraftFinding::new(severity, summary, cite::collections(run, &charged, &pauses))
    }))
}
