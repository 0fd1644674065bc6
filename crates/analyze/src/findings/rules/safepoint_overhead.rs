//! The program stood still at safepoints for longer than its GC pauses account for.

use gcscope_model::{Coverage, MILLISECOND, Nanos, Safepoint, Signal, Vm};

use crate::figures::duration;
use crate::findings::Evidence;
use crate::findings::case::{Assessment, Case, Draft, LONG_PAUSE, applies, warning_if};
use crate::findings::flags::Flag;
use crate::findings::tally::Tally;
use crate::{Group, durations};

const SLOW_TO_REACH: Nanos = 50 * MILLISECOND;
const LEAST_TOTAL: Nanos = 200 * MILLISECOND;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    applies(
        case.info.vm != Vm::Other
            || case.info.coverage.get(Signal::Safepoints) != Coverage::Unavailable,
    )?;
    case.require(Signal::Safepoints)?;
    let Some(summary) = &case.report.safepoints else { return Ok(None) };
    let paused = case.report.pauses.as_ref().map(|pauses| pauses.total);
    let beyond = summary.other_total.saturating_add(summary.gc_overhead.unwrap_or(0));
    let is_large = beyond >= LEAST_TOTAL
        && beyond > paused.unwrap_or(0) / 5
        && (case.share(beyond) >= 0.05 || case.share(summary.other_total) >= 0.01);
    let is_slow = summary.time_to_safepoint.is_some_and(|waits| waits.max >= SLOW_TO_REACH);
    let is_long = summary.other_by_operation.iter().any(|group| group.max >= LONG_PAUSE);
    if !is_large && !is_slow && !is_long {
        return Ok(None);
    }

    let all = case.view.trace.safepoints.iter().filter(|found| case.view.holds(found.extent.start));
    // One of the collector's that holds no pause has lost it, or the input does not record pauses.
    let outside_pauses = |found: &Safepoint| match found.for_gc && found.paused == 0 {
        true => found.time_to_safepoint.unwrap_or(0),
        false => found.extent.duration.saturating_sub(found.paused),
    };
    let stops: Tally<_> = all.clone().map(|found| (outside_pauses(found), found)).collect();
    let reaching = durations::total(all.filter_map(|found| found.time_to_safepoint));
    let is_reaching = reaching >= stops.total / 2 || !is_large && !is_long;
    let operation =
        summary.other_by_operation.first().filter(|group| group.total >= stops.total / 3);
    let detail = match (summary.time_to_safepoint, operation.and_then(|group| group.key)) {
        (Some(waits), _) if is_reaching => {
            format!(
                " Waiting for threads to stop took {}, and up to {} at once.",
                duration(reaching),
                duration(waits.max)
            )
        }
        (_, Some(name)) => format!(" The costliest operation was {}.", case.text(name)),
        _ => String::new(),
    };
    // A busy machine adds a little to each of many short safepoints.
    let tolerated = if is_slow || operation.is_some() { 0.03 } else { 0.1 };
    let delay = summary
        .time_to_safepoint
        .map(|waits| (waits.max / 2 / MILLISECOND / 25 * 25).clamp(25, 1000));
    let advice = match operation {
        _ if is_reaching => case
            .advice()
            .say_with("Find the thread that is slow to stop", Flag::SafepointTimeout, delay)
            .say(
                "Long loops, large array copies and page faults are usual, and so is a \
                 lack of CPU",
            )
            .offer("Make compiled loops check for safepoints", Flag::PollInLoops),
        Some(Group { key: Some(_), .. }) => case.advice().say(
            "Find the agent, profiler or code that asks for that operation, and have \
                 it ask less often",
        ),
        Some(_) => case.advice().say_with(
            "Find which operations these are",
            Flag::SafepointOperations,
            Some(""),
        ),
        None => case
            .advice()
            .say(
                "The time lies around the collector's own pauses: check for a lack of \
                 CPU, and a slow disk under the GC log",
            )
            .offer("Log from another thread", Flag::AsyncLogging),
    };
    Ok(Some(Draft {
        severity: warning_if(
            stops.longest() >= LONG_PAUSE || is_large && case.share(stops.total) >= tolerated,
        ),
        cost: Some(stops.total),
        summary: format!(
            "Safepoints stopped the program for {} beyond its GC pauses.{detail}",
            duration(stops.total)
        ),
        evidence: stops.examples().map(|found| describe(case, found)).collect(),
        advice,
        blamed: Vec::new(),
    }))
}

fn describe(case: &Case<'_>, safepoint: &Safepoint) -> Evidence {
    let operation = safepoint.operation.map_or("a safepoint", |name| case.text(name));
    let reaching = safepoint
        .time_to_safepoint
        .map(|wait| format!(", {} of it to stop the threads", duration(wait)));
    Evidence {
        text: format!(
            "{operation} took {}{}",
            duration(safepoint.extent.duration),
            reaching.unwrap_or_default()
        ),
        position: safepoint.position,
        interval: safepoint.extent.interval(),
    }
}
