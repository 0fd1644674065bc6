//! The program or a tool asks for collections.

use gcscope_model::{CauseKind, Cycle, MILLISECOND, SECOND, Scope, Signal, Vm};

use crate::figures::{MINUTE, counted, percent};
use crate::findings::advice::Advice;
use crate::findings::blame::is_request;
use crate::findings::case::{
    Assessment, Case, Draft, LONG_PAUSE, Skip, keep_one_for_each_trigger, warning_if,
};
use crate::findings::cite;
use crate::findings::flags::Flag;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let (mut cycles, pauses) = case.caused_by(is_request);
    if cycles.is_empty() && pauses.count == 0 {
        let groups = case.report.pauses.iter().flat_map(|pauses| &pauses.by_cause);
        let of_cycles =
            case.report.concurrent.iter().flat_map(|found| &found.by_cause).map(|found| found.0);
        let mut causes = groups.map(|group| group.key).chain(of_cycles).peekable();
        let are_unstated = causes.peek().is_some() && causes.all(|cause| cause.is_none());
        let is_old = case.info.vm == Vm::HotSpot && *case.info.releases.end() <= 8;
        return match are_unstated {
            true => {
                Err(Skip::Lacks("the causes of collections", is_old.then_some("-XX:+PrintGCCause")))
            }
            false => {
                case.require(Signal::Concurrent).or(case.require(Signal::Pauses)).map(|()| None)
            }
        };
    }
    keep_one_for_each_trigger(&mut cycles);
    let requests = if cycles.is_empty() { pauses.count } else { cycles.len() as u64 };
    let paused = case.report.pauses.as_ref().map_or(0, |pauses| pauses.total);
    let target = case.report.goal.map_or(200 * MILLISECOND, |goal| goal.goal.max);
    let is_habit = requests >= 3 && case.recurs_every(10 * SECOND, requests);
    if pauses.longest() <= target && pauses.total <= paused / 10 && !is_habit {
        return Ok(None);
    }

    let causes = cycles
        .iter()
        .filter_map(|cycle| cycle.cause)
        .chain(pauses.examples().filter_map(|pause| pause.cause));
    let by_program = causes.clone().any(|cause| cause.kind == CauseKind::Explicit);
    let by_tool = causes.clone().any(|cause| cause.kind == CauseKind::Tooling);
    let who = match (by_program, by_tool) {
        (true, true) => "The program and tools",
        (true, false) => "The program",
        _ => "A tool",
    };
    let share = (pauses.count > 0).then(|| {
        format!(
            ", which took {} of all pause time",
            percent(pauses.total as f64 / paused.max(1) as f64)
        )
    });
    let mut advice = case.advice().say_if(
        by_tool,
        "Find the monitor or script that takes heap dumps or histograms, or forces collections",
    );
    if by_program {
        advice = advise(case, advice, &cycles);
    }

    Ok(Some(Draft {
        severity: warning_if(
            is_habit || pauses.longest() >= LONG_PAUSE || requests >= 3 && case.is_costly(&pauses),
        ),
        cost: (pauses.count > 0).then_some(pauses.total),
        summary: format!(
            "{who} asked for {}{}.",
            counted(requests, "collection"),
            share.unwrap_or_default()
        ),
        evidence: cite::collections(case, &cycles, &pauses),
        advice,
        blamed: Vec::new(),
    }))
}

fn advise<'a>(case: &Case<'_>, advice: Advice<'a>, cycles: &[&Cycle]) -> Advice<'a> {
    let is_hourly = |pair: &[&Cycle]| {
        pair[0]
            .end
            .zip(pair[1].end)
            .is_some_and(|(first, next)| (59 * MINUTE..61 * MINUTE).contains(&(next - first)))
    };
    let advice = match case.info.vm {
        Vm::Other => advice.say("Find the caller and remove the request"),
        _ if cycles.len() >= 2 && cycles.windows(2).all(is_hourly) => advice.say(
            "They come hourly, as RMI's do: lengthen sun.rmi.dgc.server.gcInterval \
                 and sun.rmi.dgc.client.gcInterval",
        ),
        Vm::HotSpot if *case.info.releases.start() >= 17 => advice
            .say("Remove the calls of System.gc(); JFR's jdk.SystemGC event shows the callers"),
        _ => advice.say("Find and remove the calls of System.gc()"),
    };
    let advice = advice.say_if(
        case.info.vm != Vm::Other && cycles.len() >= 3 && !cycles.windows(2).all(is_hourly),
        "The JDK also calls it when direct buffers reach their limit",
    );
    let said = advice.sentences.len();
    let stops = cycles.iter().any(|cycle| !cycle.concurrent && cycle.scope == Scope::Whole);
    let advice = advice.offer_at(
        "Or have them run concurrently",
        Flag::ConcurrentRequests,
        stops.then_some(""),
    );
    match advice.sentences.len() == said {
        true => advice.offer(
            "Or ignore them, unless direct buffers depend on them to be freed",
            Flag::IgnoreRequests,
        ),
        false => advice,
    }
}
