//! Pauses took a large share of some minute.

use gcscope_model::{Pause, SECOND};

use crate::figures::{counted, duration, percent};
use crate::findings::blame::{blame, blame_references};
use crate::findings::busiest::Busiest;
use crate::findings::case::{Assessment, Case, Draft, LONG_PAUSE, by_duration, warning_if};
use crate::findings::tally::EXAMPLES;
use crate::findings::{Check, Evidence, Severity, cite};

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let busiest = Busiest::of(case)?;
    let share = busiest.share(busiest.paused);
    // A run of seconds is mostly warm-up, with a heap that is still finding its size.
    let tolerated = if busiest.window.length() < 5 * SECOND { 0.15 } else { 0.1 };
    let pauses = by_duration(busiest.pauses(case));
    let Some(longest) = pauses.examples().next().filter(|_| share >= 0.05) else { return Ok(None) };
    let is_inside = |pause: &Pause| {
        case.view.clip(pause.extent).and_then(|own| own.intersection(busiest.window)).is_some()
    };
    let mut blamed = Vec::from_iter(blame_references(case, pauses.total, is_inside));
    blamed.extend(blame(busiest.pauses(case)));
    let long = busiest.pauses(case).filter(|pause| pause.extent.duration > LONG_PAUSE);
    blamed.extend((by_duration(long).total > pauses.total / 2).then_some(Check::PauseGoalMissed));
    let window = Evidence {
        text: format!(
            "{} took {} of {}",
            counted(pauses.count, "pause"),
            duration(busiest.paused),
            duration(busiest.window.length())
        ),
        position: longest.position,
        interval: Some(busiest.window),
    };
    Ok(Some(Draft {
        severity: if share >= 0.5 { Severity::Critical } else { warning_if(share >= tolerated) },
        cost: Some(busiest.paused.max(busiest.in_busy_minutes(case, |_| true))),
        summary: format!(
            "The program stood still for {} of {}.",
            percent(share),
            busiest.describe()
        ),
        evidence: std::iter::once(window)
            .chain(cite::pauses(case, &pauses))
            .take(EXAMPLES)
            .collect(),
        advice: case
            .advice()
            .larger_heap("Enlarge the heap, so that collections come less often")
            .say("Profile allocation to find what can be avoided"),
        blamed,
    }))
}
