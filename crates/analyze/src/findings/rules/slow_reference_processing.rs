//! Soft, weak, final and phantom references took much of some pauses.

use gcscope_model::{Nanos, Pause, Signal, Vm};

use crate::figures::{counted, duration};
use crate::findings::blame::SLOW_REFERENCES;
use crate::findings::case::{
    Assessment, Case, Draft, LONG_PAUSE, Skip, applies, time_on_references, warning_if,
};
use crate::findings::cite;
use crate::findings::family::Family;
use crate::findings::flags::{Flag, is_set};
use crate::findings::tally::Tally;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    // These process references while the program runs.
    applies(!matches!(case.family, Family::Zgc | Family::Shenandoah))?;
    case.require(Signal::Pauses)?;
    let long = case.pauses_from(SLOW_REFERENCES);
    let is_timed = long.clone().any(|(_, phases)| phases.iter().any(|phase| phase.references));
    if !is_timed && long.clone().next().is_some() {
        let remedy = if *case.info.releases.end() <= 8 {
            "-XX:+PrintGCDetails -XX:+PrintReferenceGC"
        } else {
            "-Xlog:gc+phases=debug"
        };
        return Err(Skip::Lacks(
            "the time spent on references",
            (case.info.vm == Vm::HotSpot).then_some(remedy),
        ));
    }
    let timed =
        long.map(|(pause, phases)| (time_on_references(phases).min(pause.extent.duration), pause));
    let slow: Tally<_> = timed
        .filter(|&(time, pause)| time > SLOW_REFERENCES && time >= pause.extent.duration / 4)
        .map(|(time, pause)| (time, (time, pause)))
        .collect();
    let cite = |(time, pause): (Nanos, &Pause)| {
        cite::pause_as(
            format!(
                "references took {} of a pause of {}",
                duration(time),
                duration(pause.extent.duration)
            ),
            pause,
        )
    };
    Ok((slow.count > 0).then(|| Draft {
        severity: warning_if(
            case.is_costly(&slow) && (slow.count >= 2 || slow.longest() >= LONG_PAUSE),
        ),
        cost: Some(slow.total),
        summary: format!(
            "Processing references took a quarter or more of {}, and up to {}.",
            counted(slow.count, "pause"),
            duration(slow.longest())
        ),
        evidence: slow.examples().map(cite).collect(),
        advice: case
            .advice()
            .say("Make fewer objects with finalizers, and fewer weak, soft and phantom references")
            .offer("Process them on all the collector's threads", Flag::ParallelReferences)
            .say_if(
                is_set("-XX:-ParallelRefProcEnabled", case.info),
                "Remove the option that keeps them on one thread",
            ),
        blamed: Vec::new(),
    }))
}
