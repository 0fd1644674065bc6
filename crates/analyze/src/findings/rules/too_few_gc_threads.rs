//! Pauses that matter run on one thread, where they could use more.

use gcscope_model::figures::counted;
use gcscope_model::{MILLISECOND, Pause, PauseKind, Remedy, Trait};

use crate::findings::blame::{is_on_one_thread, is_young};
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, applies, paragraph};
use crate::findings::longest::by_duration;
use crate::findings::{Severity, cite};

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.has(Trait::Safepoints))?;
    run.require_cpu()?;
    // With threads to spare, one busy thread is a lack of CPU, or work that cannot be shared.
    let is_limited =
        run.has(Trait::SingleThreaded) || run.info.parallel_workers.is_none_or(|it| it == 1);
    let is_busy = run.overhead.is_some_and(|overhead| overhead.severity() > Severity::Note);
    let least = if is_busy { 30 * MILLISECOND } else { run.long_stop() };
    let pauses = run.pauses_from(least).map(|(pause, _)| pause).filter(|pause| pause.cpu.is_some());
    let serial = |chosen: fn(&Pause) -> bool| {
        let all = pauses.clone().filter(chosen);
        let serial: Vec<_> = all.clone().filter(is_on_one_thread).collect();
        (serial.len() >= 3 && serial.len() * 4 >= all.count() * 3).then_some(serial)
    };
    let has_parallel_young = run.pauses_from(30 * MILLISECOND).any(|(pause, _)| {
        is_young(&pause) && pause.cpu.is_some_and(|cpu| cpu.user / 2 > pause.extent.duration)
    });
    let full = || {
        serial(|pause| pause.kind == PauseKind::Full).filter(|_| run.has(Trait::RoutineFullPauses))
    };
    let (slow, remedy) = match has_parallel_young {
        true => (full(), Remedy::ParallelFullCollections),
        false => (
            serial(is_young).or_else(full).filter(|_| is_limited),
            Remedy::MoreThreads(run.info.cpus),
        ),
    };
    let can_change = run.info.vm.advise(remedy, run.info).is_some() && run.info.cpus != Some(1);
    let Some(slow) = slow.filter(|_| can_change) else { return Ok(None) };
    let all = by_duration(slow.iter().copied());
    let summary = paragraph([
        Some(format!("{} ran on one thread.", all.describe("pause"))),
        run.info.cpus.map(|cpus| format!("There are {}.", counted(cpus.into(), "CPU"))),
    ]);
    Ok(Some(DraftFinding {
        cost: Some(all.total),
        remedies: vec![remedy, Remedy::ShorterPauseCollector],
        gain: Some("Each further thread should shorten these pauses.".to_owned()),
        ..DraftFinding::new(Severity::Note, summary, cite::pauses(run, &slow))
    }))
}
