//! The program stood still at safepoints for longer than its GC pauses account for.

use gcscope_model::figures::duration;
use gcscope_model::{Coverage, Extent, MILLISECOND, Nanos, Remedy, Safepoint, Signal, Trait};

use crate::durations;
use crate::findings::Evidence;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies};
use crate::findings::harm::{AVOIDABLE, MIN_HARM};
use crate::findings::longest::Longest;

const SLOW_TO_REACH: Nanos = 50 * MILLISECOND;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(
        run.has(Trait::Safepoints)
            || run.info.coverage.get(Signal::Safepoints) != Coverage::Unavailable,
    )?;
    applies(!run.has(Trait::ProfilerStops))?;
    run.require(Signal::Safepoints)?;
    let Some(summary) = &run.report.safepoints else { return Ok(None) };
    let beyond = summary.other_total.saturating_add(summary.gc_overhead.unwrap_or(0));
    let slowest = summary.time_to_safepoint.map_or(0, |waits| waits.max);
    let longest = summary.other_by_operation.iter().map(|group| group.max).max().unwrap_or(0);
    let is_large =
        beyond >= MIN_HARM && (run.share(beyond) >= 0.05 || run.share(summary.other_total) >= 0.01);
    if !is_large && slowest < SLOW_TO_REACH && longest < run.long_stop() {
        return Ok(None);
    }

    let all = run.view.trace.safepoints.iter().filter(|found| run.view.holds(found.extent.start));
    // One of the collector's that holds no pause has lost it, or the input does not record pauses.
    let outside_pauses = |found: &Safepoint| match found.for_gc && found.paused == 0 {
        true => found.time_to_safepoint.unwrap_or(0),
        false => found.extent.duration.saturating_sub(found.paused),
    };
    let stops: Longest<_> = all.clone().map(|found| (outside_pauses(&found), found)).collect();
    let reaching = durations::total(all.clone().filter_map(|found| found.time_to_safepoint));
    let is_reaching = reaching >= stops.total / 2 || slowest >= stops.longest() / 2 && !is_large;
    let operation =
        summary.other_by_operation.first().filter(|group| group.total >= stops.total / 3);
    // A busy machine adds a little to each of many short safepoints.
    let tolerated = if slowest >= SLOW_TO_REACH || operation.is_some() { AVOIDABLE } else { 0.1 };
    let extents = all.map(|found| Extent::starting_at(found.extent.start, outside_pauses(&found)));
    let harm = run.weigh(extents, tolerated);
    if harm.is_negligible {
        return Ok(None);
    }
    let (detail, remedies) = match operation.map(|group| group.key) {
        _ if is_reaching => (
            format!(
                "Some threads were slow to stop, and kept the others waiting for up to {}.",
                duration(slowest)
            ),
            vec![Remedy::PollInLoops, Remedy::FindSlowThread(slowest)],
        ),
        Some(Some(name)) => (
            format!("Most of that was for the operation {}.", run.text(name)),
            vec![Remedy::ByHand(
                "Find the agent, profiler or code that asks for that operation, and have it ask less often",
            )],
        ),
        Some(None) => {
            ("The log does not say what for.".to_owned(), vec![Remedy::FindSafepointOperations])
        }
        None => (
            "The time went on stopping and restarting threads around GC pauses.".to_owned(),
            vec![
                Remedy::ByHand("Check for a lack of CPU, and for a slow disk under the GC log"),
                Remedy::LogAsynchronously,
            ],
        ),
    };
    let summary = format!(
        "Apart from GC pauses, the program was stopped for {}. {detail}",
        duration(stops.total)
    );
    Ok(Some(DraftFinding {
        cost: harm.cost(),
        remedies,
        ..DraftFinding::new(
            harm.severity,
            summary,
            stops.examples().map(|it| describe(run, &it)).collect(),
        )
    }))
}

fn describe(run: &Context<'_>, safepoint: &Safepoint) -> Evidence {
    let operation = safepoint.operation.map_or("a safepoint", |name| run.text(name));
    let reaching = (safepoint.time_to_safepoint)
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
