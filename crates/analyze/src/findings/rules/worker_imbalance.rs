//! The collector's workers stood idle for much of its pauses.

use gcscope_model::figures::{counted, duration, percent, setting};
use gcscope_model::{Coverage, MILLISECOND, Nanos, PauseKind, Remedy, Signal};

use crate::findings::cite;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip, applies, warning_if};
use crate::findings::longest::Longest;
use crate::{Parallelism, PauseWork, WorkerTime, durations, short_type};

/// Waking the workers takes much of a pause that is shorter than this.
const MIN_DURATION: Nanos = 5 * MILLISECOND;
const INEFFICIENT: f64 = 0.5;

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.info.coverage.get(Signal::Work) != Coverage::Unavailable)?;
    run.require(Signal::Work)?;
    let parallelism = run.report.work.as_ref().and_then(|work| work.parallelism.as_ref());
    let parallelism = parallelism.ok_or(Skip::Lacks("a pause with all of its packets", None))?;
    applies(parallelism.workers > 1)?;
    let judged = parallelism
        .pauses
        .iter()
        .filter(|work| work.workers > 1 && work.time.elapsed >= MIN_DURATION);
    let sum = |part: fn(&WorkerTime) -> Nanos| {
        durations::total(judged.clone().map(|work| part(&work.time)))
    };
    let (busy, capacity) = (sum(|time| time.busy), sum(|time| time.capacity));
    let efficiency = busy as f64 / capacity.max(1) as f64;
    // With two workers, one that does everything is still half of them.
    let limit = INEFFICIENT.max(1.2 / parallelism.workers as f64);
    // What sharing the work evenly would have saved.
    let idle: Longest<_> =
        judged.clone().map(|work| (work.time.idle() / work.workers as Nanos, work)).collect();
    // Where only some pauses have their packets, each stands for others of its kind.
    let weights: Vec<_> =
        PauseKind::ALL.iter().map(|&kind| weight(run, parallelism, kind)).collect();
    let scaled = |part: fn(&PauseWork) -> f64| -> f64 {
        judged.clone().map(|work| part(work) * weights[work.pause.kind as usize]).sum()
    };
    let lost = scaled(|work| (work.time.idle() / work.workers as Nanos) as f64) as Nanos;
    if efficiency >= limit || idle.count == 0 || lost < 4 * MIN_DURATION {
        return Ok(None);
    }

    let alone =
        parallelism.breakdown.serial_by_type.first().filter(|work| work.time >= idle.total / 5);
    let culprit = alone.map(|work| {
        let stage = work.stage.map(|stage| format!(" in stage {}", run.text(stage)));
        format!(
            " {} ran alone for {}{}.",
            short_type(run.text(work.packet_type)),
            duration(work.time),
            stage.unwrap_or_default()
        )
    });
    let cite = |work: &PauseWork| {
        let text = format!(
            "{} were busy for {} of a pause of {}",
            counted(work.workers, "worker"),
            percent(work.time.efficiency()),
            duration(work.time.elapsed)
        );
        cite::pause_as(text, work.pause)
    };
    let is_costly = scaled(|_| 1.0) >= 3.0 && run.share(lost) >= 0.1;
    let summary = format!(
        "GC threads were busy for only {} of their time, in {} of {} or more.{}",
        percent(efficiency),
        counted(idle.count, "pause"),
        setting(MIN_DURATION),
        culprit.unwrap_or_default()
    );
    let remedy = match alone {
        Some(_) => Remedy::ShareWork,
        None => Remedy::ByHand("Use fewer GC threads, or check that each has a CPU to run on"),
    };
    let severity = warning_if(is_costly || idle.longest() >= run.long_stop());
    Ok(Some(DraftFinding {
        cost: Some(lost),
        remedies: vec![remedy],
        ..DraftFinding::new(severity, summary, idle.examples().map(cite).collect())
    }))
}

/// How many pauses of this kind each one that has its packets stands for.
fn weight(run: &Context<'_>, parallelism: &Parallelism, kind: PauseKind) -> f64 {
    let seen = parallelism.pauses.iter().filter(|work| work.pause.kind == kind).count();
    match run.info.coverage.get(Signal::Work) {
        Coverage::Sampled(_) => run.total_of(&[kind]).0 as f64 / seen.max(1) as f64,
        _ => 1.0,
    }
}

/// Says so if a sample of the packets missed pauses that could hide idle workers.
pub(in crate::findings) fn unsampled_work(run: &Context<'_>) -> Option<String> {
    let Coverage::Sampled(_) = run.info.coverage.get(Signal::Work) else { return None };
    let seen = run.report.work.as_ref()?.parallelism.as_ref()?;
    let kinds = run.report.pauses.as_ref()?.by_kind.iter();
    let unseen = kinds.filter(|kind| !seen.pauses.iter().any(|work| work.pause.kind == kind.key));
    let unseen = unseen.filter(|kind| kind.max >= run.long_stop() || run.share(kind.total) >= 0.05);
    let kind = unseen.map(|kind| kind.key.name()).next()?;
    Some(format!("the sample of work packets has none from {kind} pauses"))
}
