//! Pauses took a large share of the run, or of a long stretch of it.

use gcscope_model::figures::{counted, duration, percent};
use gcscope_model::{Pause, Remedy};

use crate::findings::blame::{blame, blame_references};
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, Draft};
use crate::findings::load::Load;
use crate::findings::tally::{EXAMPLES, by_duration};
use crate::findings::{Check, Evidence, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let load = Load::of(run)?;
    if !load.is_notable() {
        return Ok(None);
    }
    let pauses = by_duration(load.pauses(run));
    let Some(longest) = pauses.examples().next() else { return Ok(None) };
    let is_inside = |pause: &Pause| {
        run.view.clip(pause.extent).and_then(|own| own.intersection(load.window)).is_some()
    };
    let mut blamed = Vec::from_iter(blame_references(run, pauses.total, is_inside));
    blamed.extend(blame(run, load.pauses(run)));
    let long = load.pauses(run).filter(|pause| pause.extent.duration > run.long_stop());
    blamed.extend((by_duration(long).total > pauses.total / 2).then_some(Check::PauseGoalMissed));
    // A shortage of room spreads the time over collections of every kind.
    blamed.extend([Check::HeapExhausted, Check::CrowdedHeap]);
    let window = Evidence {
        text: format!(
            "{} took {} of {}",
            counted(pauses.count, "pause"),
            duration(load.paused),
            duration(load.window.length())
        ),
        position: longest.position,
        interval: Some(load.window),
    };
    let examples = cite::pauses(run, &pauses.examples().collect::<Vec<_>>());
    let evidence = std::iter::once(window).chain(examples).take(EXAMPLES).collect();
    let share = percent(load.share(load.paused));
    let summary = format!("GC stopped the program for {share} of {}.", load.describe(run));
    // A few long young collections copy what the program keeps, at any heap size.
    let forced = by_duration(load.pauses(run).filter(|pause| run.is_forced_full(pause)));
    let is_for_room = forced.total >= pauses.total / 4 || pauses.count >= 20;
    let profile =
        Remedy::ByHand("Profile allocation, to find what the program need not allocate or keep");
    let remedies = if is_for_room { run.more_room() } else { Vec::new() };
    Ok(Some(Draft {
        cost: Some(load.paused),
        remedies: [remedies, vec![profile]].concat(),
        gain: Some("Collections should come less often.".to_owned()),
        blamed,
        ..Draft::new(load.severity(), summary, evidence)
    }))
}
