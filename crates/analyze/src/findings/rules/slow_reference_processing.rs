//! Soft, weak, final and phantom references took much of some pauses.

use gcscope_model::figures::{counted, duration};
use gcscope_model::{Detail, Extent, Nanos, Pause, Remedy, Signal, Trait};

use crate::findings::blame::SLOW_REFERENCES;
use crate::findings::cite;
use crate::findings::context::{Context, time_on_references};
use crate::findings::draft::{Assessment, DraftFinding, applies};
use crate::findings::harm::AVOIDABLE;
use crate::findings::longest::Longest;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let is_untimed = run.has(Trait::GrowsOnDemand) || run.has(Trait::CountsObjects);
    applies(!run.has(Trait::MostlyConcurrent) && !is_untimed)?;
    run.require(Signal::Pauses)?;
    let long = run.pauses_from(SLOW_REFERENCES);
    let is_timed = long.clone().any(|(_, phases)| phases.clone().any(|phase| phase.references));
    if !is_timed && long.clone().next().is_some() {
        return Err(run.lacks("the time spent on references", Detail::ReferenceTimes));
    }
    let timed =
        long.map(|(pause, phases)| (time_on_references(phases).min(pause.extent.duration), pause));
    let slow =
        timed.filter(|&(time, pause)| time > SLOW_REFERENCES && time >= pause.extent.duration / 4);
    let stops = slow.clone().map(|(time, pause)| Extent::starting_at(pause.extent.start, time));
    let harm = run.weigh(stops, AVOIDABLE);
    let slow: Longest<_> = slow.map(|(time, pause)| (time, (time, pause))).collect();
    let cite = |(time, pause): (Nanos, Pause)| {
        let [part, whole] = [time, pause.extent.duration].map(duration);
        cite::pause_as(format!("references took {part} of a pause of {whole}"), pause)
    };
    let summary = format!(
        "Weak references, soft references and finalizers took a quarter or more of {}, and up to {}.",
        counted(slow.count, "pause"),
        duration(slow.longest())
    );
    let fewer =
        Remedy::ByHand("Make fewer objects with finalizers, and fewer weak and soft references");
    Ok((!harm.is_negligible).then(|| DraftFinding {
        cost: harm.cost(),
        remedies: vec![Remedy::ParallelReferences, fewer],
        ..DraftFinding::new(harm.severity, summary, slow.examples().map(cite).collect())
    }))
}
