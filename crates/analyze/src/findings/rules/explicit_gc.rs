//! The program or a tool asks for collections.

use gcscope_model::figures::{MINUTE, counted, whole_percent};
use gcscope_model::{CauseKind, Detail, Nanos, PauseKind, Remedy, SECOND, Scope, Trait};

use super::collector_cpu;
use crate::findings::context::{Context, REQUESTS};
use crate::findings::draft::{Assessment, DraftFinding, paragraph, warning_if};
use crate::findings::harm::{AVOIDABLE, MIN_HARM};
use crate::findings::inferred_causes::period;
use crate::findings::{Severity, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let (cycles, pauses) = run.caused_by(REQUESTS);
    if cycles.is_empty() && pauses.is_empty() {
        let mut causes = run.stated_causes().peekable();
        return match causes.peek().is_some()
            && causes.all(|cause| cause.is_none())
            && !run.has(Trait::CountsObjects)
        {
            true => Err(run.lacks("the causes of collections", Detail::Causes)),
            false => run.require_collections().map(|()| None),
        };
    }
    let requests = if cycles.is_empty() { pauses.len() } else { cycles.len() } as u64;
    // Even where each is cheap, the collector then does little else.
    // Where a collection hardly stops the program, profilers ask for one every few seconds.
    let period_of_loop = if run.has(Trait::HeapGoal) { 2 } else { 10 } * SECOND;
    let is_in_a_loop = requests >= 5
        && run.recurs_every(period_of_loop, requests)
        && requests * 3 >= run.cycles().count() as u64;
    let harm = run.weigh_pauses(&pauses, if requests >= 3 { AVOIDABLE } else { 1.0 });
    let paused = run.report.pauses.as_ref().map_or(0, |pauses| pauses.total).max(1);
    // Without timestamps, their share of the pauses is all that there is to go by.
    let is_in_a_loop = is_in_a_loop
        || run.has(Trait::CountsObjects)
            && run.view.span.is_none()
            && harm.total >= MIN_HARM.max(paused / 2);
    let full: Vec<_> = pauses.iter().copied().filter(|it| it.kind == PauseKind::Full).collect();
    let is_most = requests * 2 >= run.cycles().count() as u64;
    let takes_cpu = run.has(Trait::HeapGoal) && is_most && collector_cpu::is_notable(run);
    if harm.is_negligible && !is_in_a_loop && !takes_cpu {
        return Ok(None);
    }

    let stated =
        cycles.iter().filter_map(|it| it.cause).chain(pauses.iter().filter_map(|it| it.cause));
    let by_tool = stated.clone().filter(|cause| cause.kind == CauseKind::Tooling).count() * 2;
    let is_by_tool = by_tool > stated.clone().count();
    let timer = period(&full);
    let number = counted(requests, "collection");
    // The pauses of such a collector are the least of what a collection costs.
    let cost = harm.cost().filter(|_| !run.has(Trait::HeapGoal) || !harm.is_negligible);
    let summary = paragraph([
        Some(match stated.clone().next() {
            _ if is_by_tool => format!("A tool asked for {number}."),
            Some(_) => format!("The program asked for {number}."),
            None if run.has(Trait::CountsObjects) => format!(
                "{} came too soon after the one before to be automatic, so the program asked for them.",
                counted(requests, run.terms.full_collection)
            ),
            None => format!(
                "{} ran while the heap had plenty of room. The log names no cause, but the program \
                 almost surely asked for them.",
                counted(requests, "full collection")
            ),
        }),
        timer.map(|period| format!("They come every {}, so a timer asks for them.", every(period))),
        run.has(Trait::HeapGoal).then(|| {
            "Each one marks all the live data, and the caller waits until that is done.".to_owned()
        }),
        cost.map(|cost| {
            format!("That is {} of all pause time.", whole_percent(cost as f64 / paused as f64))
        }),
    ]);
    let stops = cycles.iter().any(|cycle| !cycle.concurrent && cycle.scope == Scope::Whole);
    let remedies = match is_by_tool {
        true => vec![Remedy::ByHand(
            "Find the monitor or script that takes heap dumps or histograms, and run it less often",
        )],
        false => [
            timer.map(Remedy::SlowerTimer),
            // Ignoring them comes second, because direct buffers may depend on them.
            stops.then_some(Remedy::ConcurrentRequests),
            (requests >= 3).then_some(Remedy::IgnoreRequests),
            (requests < 3 || !run.has(Trait::Safepoints)).then_some(Remedy::FindRequests),
        ]
        .into_iter()
        .flatten()
        .collect(),
    };
    let severity = harm.severity.max(warning_if(is_in_a_loop));
    Ok(Some(DraftFinding {
        cost,
        // One request, long ago, is nothing to act on.
        remedies: if requests > 1 || severity > Severity::Note { remedies } else { Vec::new() },
        ..DraftFinding::new(severity, summary, cite::collections(run, &cycles, &pauses))
    }))
}

fn every(period: Nanos) -> String {
    match (period / MINUTE) as u64 {
        1 => "minute".to_owned(),
        60 => "hour".to_owned(),
        minutes if minutes % 60 == 0 => counted(minutes / 60, "hour"),
        minutes => counted(minutes, "minute"),
    }
}
