//! The collector's workers stood idle for much of its pauses.

use gcscope_model::{Coverage, MILLISECOND, Nanos, Signal};

use crate::figures::{counted, duration, percent, setting};
use crate::findings::case::{Assessment, Case, Draft, LONG_PAUSE, Skip, applies, warning_if};
use crate::findings::cite;
use crate::findings::tally::Tally;
use crate::{PauseWork, WorkerTime, durations, short_type};

/// Waking the workers takes much of a pause that is shorter than this.
const SHORTEST: Nanos = 5 * MILLISECOND;
const INEFFICIENT: f64 = 0.5;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    applies(case.info.coverage.get(Signal::Work) != Coverage::Unavailable)?;
    case.require(Signal::Work)?;
    let parallelism = case.report.work.as_ref().and_then(|work| work.parallelism.as_ref());
    let parallelism = parallelism.ok_or(Skip::Lacks("a pause with all of its packets", None))?;
    applies(parallelism.workers > 1)?;
    let judged =
        parallelism.pauses.iter().filter(|work| work.workers > 1 && work.time.elapsed >= SHORTEST);
    let sum = |part: fn(&WorkerTime) -> Nanos| {
        durations::total(judged.clone().map(|work| part(&work.time)))
    };
    let (busy, capacity) = (sum(|time| time.busy), sum(|time| time.capacity));
    let efficiency = busy as f64 / capacity.max(1) as f64;
    // With two workers, one that does everything is still half of them.
    let limit = INEFFICIENT.max(1.2 / parallelism.workers as f64);
    // What sharing the work evenly would have saved.
    let idle: Tally<_> =
        judged.clone().map(|work| (work.time.idle() / work.workers as Nanos, work)).collect();
    if efficiency >= limit || idle.count == 0 || idle.total < 4 * SHORTEST {
        return Ok(None);
    }

    let alone =
        parallelism.breakdown.serial_by_type.first().filter(|work| work.time >= idle.total / 5);
    let culprit = alone.map(|work| {
        let stage = work.stage.map(|stage| format!(" in stage {}", case.text(stage)));
        format!(
            " {} ran alone for {}{}.",
            short_type(case.text(work.packet_type)),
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
        cite::pause_as(text, &work.pause)
    };
    Ok(Some(Draft {
        severity: warning_if(
            idle.longest() >= LONG_PAUSE || idle.count >= 3 && case.share(idle.total) >= 0.1,
        ),
        cost: Some(idle.total),
        summary: format!(
            "Workers were busy for only {} of their time in {} of {} or more.{}",
            percent(efficiency),
            counted(idle.count, "pause"),
            setting(SHORTEST),
            culprit.unwrap_or_default()
        ),
        evidence: idle.examples().map(cite).collect(),
        advice: case.advice().say(match alone {
            Some(_) => {
                "Split that work into more packets, or break up the long chain of objects \
                 behind it; more workers will not help"
            }
            None => "Use fewer workers, or check that each has a CPU to run on",
        }),
        blamed: Vec::new(),
    }))
}
