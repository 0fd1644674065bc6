//! Pauses took a large share of the run, or of a long stretch of it.

use gcscope_model::figures::{counted, duration, percent};
use gcscope_model::{Pause, Remedy, Trait};

use crate::findings::blame::{blame, blame_references};
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, paragraph};
use crate::findings::longest::{EXAMPLES, by_duration};
use crate::findings::overhead::Overhead;
use crate::findings::{Check, Evidence, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let overhead = Overhead::of(run)?;
    if !overhead.is_notable() {
        return Ok(None);
    }
    let pauses = by_duration(overhead.pauses(run));
    let Some(longest) = pauses.examples().next() else { return Ok(None) };
    let is_inside = |pause: &Pause| {
        run.view.clip(pause.extent).and_then(|own| own.intersection(overhead.window)).is_some()
    };
    let mut blamed = Vec::from_iter(blame_references(run, pauses.total, is_inside));
    blamed.extend(blame(run, overhead.pauses(run)));
    let long = overhead.pauses(run).filter(|pause| pause.extent.duration > run.long_stop());
    blamed.extend((by_duration(long).total > pauses.total / 2).then_some(Check::PauseGoalMissed));
    // A shortage of room spreads the time over collections of every kind.
    blamed.extend([Check::HeapExhausted, Check::CrowdedHeap]);
    // Where pauses are short, only their number can make them add up.
    blamed.extend(run.has(Trait::HeapGoal).then_some(Check::CollectorCpu));
    blamed.extend(run.has(Trait::Pretenures).then_some(Check::PrematurePromotion));
    let window = Evidence {
        text: format!(
            "{} took {} of {}",
            counted(pauses.count, "pause"),
            duration(overhead.paused - overhead.steps),
            duration(overhead.window.length())
        ),
        position: longest.position,
        interval: Some(overhead.window),
    };
    let examples = cite::pauses(run, &pauses.examples().collect::<Vec<_>>());
    let evidence = std::iter::once(window).chain(examples).take(EXAMPLES).collect();
    let share = percent(overhead.share(overhead.paused));
    let summary = paragraph([
        Some(format!("GC stopped the program for {share} of {}.", overhead.describe(run))),
        (overhead.steps > 0).then(|| {
            format!("That includes {} in short steps of marking.", duration(overhead.steps))
        }),
    ]);
    // A few long young collections copy what the program keeps, at any heap size.
    let forced = by_duration(overhead.pauses(run).filter(|pause| run.is_forced_full(pause)));
    let is_for_room = forced.total >= pauses.total / 4 || pauses.count >= 20;
    let waits = Vec::from_iter(run.has(Trait::HeapGoal).then_some(Remedy::FindWhyPausesWait));
    let mut remedies = if is_for_room { run.more_room() } else { Vec::new() };
    // Where pauses state their CPU times, a check of its own shows whether threads are lacking.
    let is_on_one_thread = run.has(Trait::SingleThreaded) && run.has(Trait::GrowsOnDemand);
    let mostly_full = forced.total >= pauses.total / 2 && run.has(Trait::CountsObjects);
    let gain = match remedies.is_empty() && is_on_one_thread || mostly_full {
        true => "Pauses should be shorter.",
        false => "Collections should come less often.",
    };
    remedies.extend(is_on_one_thread.then_some(Remedy::MoreThreads(run.info.cpus)));
    remedies.extend(mostly_full.then_some(Remedy::FreezeStartUpObjects));
    Ok(Some(DraftFinding {
        cost: Some(overhead.paused),
        remedies: [remedies, waits, vec![Remedy::FindAllocations]].concat(),
        gain: Some(gain.to_owned()),
        blamed,
        ..DraftFinding::new(overhead.severity(), summary, evidence)
    }))
}
