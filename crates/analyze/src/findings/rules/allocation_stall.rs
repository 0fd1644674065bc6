//! Threads waited for the collector to free memory.

use gcscope_model::figures::{duration, times};
use gcscope_model::{Extent, IntervalSet, Signal, Stall, StallKind, Trait};

use crate::findings::Evidence;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::longest::Longest;

/// A collector that was chosen for its short pauses has less to spare.
const TOLERATED: f64 = 0.01;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let all = run.view.trace.stalls.iter();
    let waits = all
        .filter(|stall| stall.kind == StallKind::Allocation && run.view.holds(stall.extent.start));
    let stalls: Longest<_> = waits.clone().map(|stall| (stall.extent.duration, stall)).collect();
    if stalls.count == 0 {
        let has_others = run.has(Trait::PacesAndDegenerates) || run.has(Trait::GrowsOnDemand);
        applies(
            run.has(Trait::StallsThreads) || !has_others && run.info.coverage.has(Signal::Stalls),
        )?;
        return run.require(Signal::Stalls).map(|()| None);
    }
    // Threads stall together, so their times do not add up.
    let elapsed: IntervalSet =
        waits.clone().filter_map(|stall| run.view.clip(stall.extent)).collect();
    let episodes =
        elapsed.intervals().iter().map(|it| Extent::starting_at(Some(it.start), it.length()));
    let harm = match run.view.span {
        Some(_) => run.weigh(episodes.clone(), TOLERATED),
        None => run.weigh(waits.map(|stall| stall.extent), TOLERATED),
    };
    let cite = |stall: Stall| {
        let thread = stall.thread.map(|name| format!("thread \"{}\"", run.text(name)));
        let thread = thread.unwrap_or("a thread".to_owned());
        Evidence {
            text: format!("{thread} waited {}", duration(stall.extent.duration)),
            position: stall.position,
            interval: stall.extent.interval(),
        }
    };
    let summary = format!(
        "Threads had to wait for free memory {}, for up to {}. Pause times do not show these waits.",
        times(stalls.count),
        duration(stalls.longest())
    );
    let recurs = run.keeps_failing(episodes.map(|episode| episode.start));
    let severity = harm.severity.max(warning_if(recurs));
    Ok(Some(DraftFinding {
        cost: run.view.span.map(|_| harm.total),
        remedies: run.keep_up(),
        ..DraftFinding::new(severity, summary, stalls.examples().map(cite).collect())
    }))
}
