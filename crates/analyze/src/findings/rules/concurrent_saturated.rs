//! Concurrent cycles run back to back: the collector has nothing in reserve, or runs for nothing.

use gcscope_model::figures::{MINUTE, duration, whole_percent};
use gcscope_model::{
    CauseKind, Cycle, Detail, Interval, IntervalSet, Nanos, Remedy, SECOND, Scope, Signal, Space,
    Trait,
};

use crate::findings::context::{Context, REQUESTS};
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::longest::Longest;
use crate::findings::{Check, cite};
use crate::mmu;

const WINDOW: Nanos = 5 * MINUTE;
const MIN_RUN: Nanos = 3 * SECOND;
const SATURATED: f64 = 0.8;
/// A collector that lets the old generation get this full is close to falling behind.
const NEARLY_FULL: f64 = 0.85;

const OTHER_TRIGGERS: [(Check, &[CauseKind]); 5] = [
    (Check::LargeObjectChurn, &[CauseKind::LargeAllocation, CauseKind::NativeMemory]),
    (Check::ExplicitGc, REQUESTS),
    (Check::MetaspacePressure, &[CauseKind::Metaspace]),
    (Check::CodeCachePressure, &[CauseKind::CodeCache]),
    (Check::HumongousAllocation, &[CauseKind::HumongousAllocation]),
];

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    // The other collectors spread their marking over as much time as they have.
    applies(run.has(Trait::CyclesAtFullSpeed))?;
    run.require(Signal::Concurrent)?;
    run.require(Signal::Timestamps)?;
    let Some((concurrent, steady)) = run.report.concurrent.as_ref().zip(run.steady) else {
        return Ok(None);
    };
    let time =
        concurrent.time.ok_or_else(|| run.lacks("the length of cycles", Detail::CycleLengths))?;
    let window = WINDOW.min(steady.length());
    let paused = run.report.pauses.as_ref().map_or(0, |pauses| pauses.total);
    if window < MIN_RUN || (time.saturating_add(paused) as f64) < SATURATED * window as f64 {
        return Ok(None);
    }

    // With generations, the old one may be collected slowly and all the time.
    let counts = |cycle: &Cycle| {
        cycle.concurrent && (!run.has(Trait::ConcurrentYoung) || cycle.scope == Scope::Young)
    };
    let timed = run.cycles().filter(counts).filter_map(|cycle| {
        Some((Interval::new(cycle.start?, cycle.end?).intersection(steady)?, cycle))
    });
    let cycles: Vec<_> = timed.collect();
    let running: IntervalSet = cycles.iter().map(|&(interval, _)| interval).collect();
    let worst = mmu::worst_of_length(&running, steady, window);
    let share = worst.paused as f64 / window as f64;
    let inside =
        cycles.iter().filter(|(interval, _)| interval.intersection(worst.window).is_some());
    let longest: Longest<_> = inside.map(|&cycle| (cycle.0.length(), cycle)).collect();
    if share <= SATURATED || longest.count < 3 {
        return Ok(None);
    }

    let overall = running.length() as f64 / steady.length() as f64;
    let fullest = fullest(run, worst.window);
    let busy =
        format!("Concurrent cycles ran for {} of {}", whole_percent(share), duration(window));
    let (severity, summary, remedies) = match fullest {
        Some(fullest) if fullest < NEARLY_FULL => {
            let start = run.fullness_at_cycles().unwrap_or(fullest);
            let later = ((start * 20.0) as u8).saturating_mul(5).saturating_add(15).max(70);
            let later = (later <= 85).then_some(Remedy::LaterCycles(later));
            let summary = format!(
                "{busy}, although the old generation was never over {} full. They use CPU and \
                 free little.",
                whole_percent(fullest)
            );
            let more_room = if fullest > 0.6 { run.more_room() } else { Vec::new() };
            let by_hand =
                Remedy::ByHand("Find out what starts the cycles, such as a threshold set too low");
            let remedies = later.into_iter().chain(more_room).chain([by_hand]).collect();
            (warning_if(overall >= 0.3 && cycles.len() >= 10), summary, remedies)
        }
        _ => {
            let summary =
                format!("{busy}, with the heap nearly full. The collector only just keeps up.");
            (warning_if(overall >= 0.02), summary, run.keep_up())
        }
    };
    let cite = |(interval, cycle): (Interval, _)| {
        cite::cycle(format!("a cycle took {}", duration(interval.length())), cycle)
    };
    Ok(Some(DraftFinding {
        remedies,
        gain: Some("That should give the CPU that the cycles use back to the program.".to_owned()),
        blamed: other_triggers(cycles.iter().map(|&(_, cycle)| cycle)),
        ..DraftFinding::new(severity, summary, longest.examples().map(cite).collect())
    }))
}

/// The checks for what set off most of `cycles`, where that was not a full heap.
pub(super) fn other_triggers(cycles: impl Iterator<Item = Cycle> + Clone) -> Vec<Check> {
    let triggers_most = |kinds: &[CauseKind]| {
        let causes = cycles.clone().filter_map(|cycle| cycle.cause);
        causes.filter(|cause| kinds.contains(&cause.kind)).count() > cycles.clone().count() / 2
    };
    OTHER_TRIGGERS.iter().filter(|it| triggers_most(it.1)).map(|it| it.0).collect()
}

/// The greatest share of the room for old objects that was in use within `window`.
fn fullest(run: &Context<'_>, window: Interval) -> Option<f64> {
    let is_inside = |time: Nanos| (window.start..=window.end).contains(&time);
    let inside = run.view.heap().filter(|(sample, _)| sample.end.is_some_and(is_inside));
    let used = inside.map(|(sample, spaces)| {
        match spaces.clone().find(|found| found.space == Space::Old) {
            Some(old) if run.has(Trait::FixedGenerations) => old.before.max(old.after),
            _ if run.has(Trait::FlexibleGenerations) => sample.after,
            _ => sample.peak,
        }
    });
    Some(used.max()? as f64 / run.old_capacity()? as f64)
}
