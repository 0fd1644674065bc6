//! Large objects, or buffers outside the heap, set off collections of the whole heap.

use gcscope_model::figures::{count, counted};
use gcscope_model::{CauseKind, Remedy, SECOND, Trait};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::AVOIDABLE;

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
    let (cycles, _) = run.caused_by(&[cause]);
    let caused = cycles.len() as u64;
    if caused < MIN_COUNT {
        return Ok(None);
    }
    let (all, pauses) = (run.cycles().count() as u64, run.pauses_in(&cycles));
    // Even where they run beside the program, each marks the whole heap.
    let drives_collector = caused >= 10.max(all / 3) && run.recurs_every(2 * SECOND, caused);
    let harm = run.weigh_pauses(&pauses, AVOIDABLE);
    if harm.is_negligible && !drives_collector {
        return Ok(None);
    }
    let summary = format!(
        "{what} set off {} of {}. Each of those is a {}, which goes through the whole heap.",
        count(caused),
        counted(all, "collection"),
        run.terms.old_collection
    );
    let severity = harm.severity.max(warning_if(drives_collector));
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: vec![Remedy::PoolLargeObjects],
        gain: Some("Most of these collections should then go away.".to_owned()),
        ..DraftFinding::new(severity, summary, cite::collections(run, &cycles, &pauses))
    }))
}
