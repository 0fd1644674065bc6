//! The collector slowed down threads that allocate, so as to finish its cycle in time.

use gcscope_model::figures::{duration, percent};
use gcscope_model::{Signal, StallKind, Trait};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, warning_if};
use crate::findings::harm::MIN_HARM;
use crate::findings::longest::Longest;
use crate::findings::{Evidence, cite};

const TOLERATED: f64 = 0.05;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::PacesAndDegenerates))?;
    run.require(Signal::Pauses)?;
    let all = run.view.trace.stalls.iter();
    let delays: Vec<_> =
        all.filter(|it| it.kind == StallKind::Pacing && run.view.holds(it.extent.end())).collect();
    // Threads are delayed side by side, so a cycle costs what its most delayed thread lost.
    let cycles = delays.chunk_by(|one, next| {
        one.extent
            .end()
            .zip(next.extent.end())
            .is_some_and(|(one, next)| next - one < MIN_HARM / 30)
    });
    let worst = cycles.filter_map(|cycle| cycle.iter().max_by_key(|stall| stall.extent.duration));
    let worst: Longest<_> = worst.map(|&stall| (stall.extent.duration, stall)).collect();
    let share = run.share(worst.total);
    if share < 0.01 || worst.total < MIN_HARM {
        return Ok(None);
    }
    let cite = |stall: gcscope_model::Stall| -> Evidence {
        let text = format!("a thread lost {} in one cycle", duration(stall.extent.duration));
        cite::instant(text, stall.position, stall.extent.end())
    };
    let summary = format!(
        "To finish its cycles in time, the collector held up threads that allocate, for {} of the \
         run. Pause times do not show these delays.",
        percent(share.min(1.0))
    );
    Ok(Some(DraftFinding {
        cost: Some(worst.total),
        remedies: run.keep_up(),
        ..DraftFinding::new(
            warning_if(share >= TOLERATED),
            summary,
            worst.examples().map(cite).collect(),
        )
    }))
}
