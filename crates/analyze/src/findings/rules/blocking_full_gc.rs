//! A collector that could have worked beside the program stopped it for the whole heap.

use gcscope_model::figures::bytes;
use gcscope_model::{CauseKind, Pause, PauseKind, Remedy, Signal, Trait};

use crate::findings::blame::blame;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph};
use crate::findings::longest::by_duration;
use crate::findings::{Check, cite};

/// A small heap is collected in a pause as a matter of course, so a few cheap ones are no fault.
const TOLERATED: f64 = 0.05;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::MayBlockForOld))?;
    run.require(Signal::Pauses)?;
    let full = run.pauses_of(&[PauseKind::Full]).filter(|pause| run.is_forced_full(pause));
    let full: Vec<_> = full.collect();
    let harm = run.weigh_pauses(&full, if full.len() >= 3 { TOLERATED } else { 1.0 });
    if harm.is_negligible {
        return Ok(None);
    }
    let is_for_memory = |pause: &&Pause| run.cause_of(pause) == Some(CauseKind::LowMemory);
    let is_low_on_memory = full.iter().filter(is_for_memory).count() * 2 > full.len();
    let is_never_concurrent = !run.cycles().any(|cycle| cycle.concurrent) && full.len() >= 3;
    let live = run.occupancy.readings.last().map(|reading| bytes(reading.bytes));
    let summary = paragraph([
        Some(format!(
            "The program stood still for {}.",
            by_duration(full.iter().copied()).describe(run.terms.full_collection)
        )),
        live.map(|live| {
            format!("Each goes through all the live data, which was {live} at the last.")
        }),
        is_low_on_memory.then(|| {
            "The runtime chose them because the machine or container was nearly out of memory."
                .to_owned()
        }),
        (is_never_concurrent && !is_low_on_memory)
            .then(|| "None ran beside the program.".to_owned()),
    ]);
    let first = match is_low_on_memory {
        true => vec![Remedy::MoreMemory],
        false => [
            run.more_room(),
            Vec::from_iter(is_never_concurrent.then_some(Remedy::ConcurrentOldCollections)),
        ]
        .concat(),
    };
    let mut blamed = blame(run, full.iter().copied());
    blamed.retain(|&check| check == Check::LargeObjectChurn);
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies: [first, vec![Remedy::FindAllocations]].concat(),
        blamed,
        forbids_more_memory: is_low_on_memory,
        ..DraftFinding::new(harm.severity, summary, cite::pauses(run, &full))
    }))
}
