//! Young collections come so often that even short ones add up.

use gcscope_model::{MILLISECOND, Nanos, Pause, PauseKind, SECOND};

use crate::figures::{byte_rate, duration, percent};
use crate::findings::blame::{blame, is_request};
use crate::findings::busiest::Busiest;
use crate::findings::case::{Assessment, Case, Draft, applies, by_duration};
use crate::findings::family::Family;
use crate::findings::{Check, Severity, cite};

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    const YOUNG: &[PauseKind] = &[PauseKind::Young, PauseKind::Mixed];
    applies(
        case.total_of(YOUNG).0 > 0
            || case.family.has_fixed_generations()
            || case.family == Family::G1,
    )?;
    let busiest = Busiest::of(case)?;
    let is_young =
        |pause: &Pause| YOUNG.contains(&pause.kind) && !pause.cause.is_some_and(is_request);
    let pauses = busiest.pauses(case).filter(|pause| is_young(pause));
    let young = by_duration(pauses.clone());
    let interval = busiest.window.length() / young.count.max(1) as Nanos;
    let share = busiest.share(young.total.min(busiest.paused));
    if young.count < 10 || interval >= SECOND || share < 0.05 {
        return Ok(None);
    }
    let allocation = case.report.heap.as_ref().and_then(|heap| heap.allocation);
    let rate = allocation.map(|rate| {
        format!(" Over the run, the program allocated {}.", byte_rate(rate.bytes_per_second))
    });
    let is_strict = case.family == Family::G1
        && case.info.pause_goal.is_some_and(|goal| goal.max < 100 * MILLISECOND);
    let mut blamed = blame(pauses);
    blamed.retain(|check| {
        matches!(
            check,
            Check::HumongousAllocation | Check::StarvedCollector | Check::KernelHeavyPauses
        )
    });
    Ok(Some(Draft {
        severity: Severity::Note,
        cost: Some(young.total.max(busiest.in_busy_minutes(case, is_young))),
        summary: format!(
            "Young collections came every {} and took {} of {}.{}",
            duration(interval),
            percent(share),
            busiest.describe(),
            rate.unwrap_or_default()
        ),
        evidence: cite::pauses(case, &young),
        advice: case
            .advice()
            .larger_young()
            .say_if(is_strict, "Relax G1's pause goal, which keeps the young generation small")
            .say("Profile allocation to find what can be avoided"),
        blamed,
    }))
}
