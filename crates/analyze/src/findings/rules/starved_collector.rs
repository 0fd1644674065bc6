//! Pauses lasted much longer than the CPU time that was spent in them.

use gcscope_model::{MILLISECOND, Nanos, Pause};

use crate::figures::{counted, duration};
use crate::findings::case::{Assessment, Case, Draft, LONG_PAUSE, warning_if};
use crate::findings::cite;
use crate::findings::flags::Flag;
use crate::findings::tally::Tally;

/// CPU times are rounded to 10 ms, so a shorter pause shows nothing alone.
const SHORTEST: Nanos = 50 * MILLISECOND;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    let summary = case.require_cpu()?;
    let waits = |least: Nanos| -> Tally<_> {
        let waited = |(pause, _): (&'a Pause, _)| {
            let cpu = pause.cpu?;
            let (real, used) =
                (cpu.real.min(pause.extent.duration), cpu.user.saturating_add(cpu.system));
            (real >= least && real / 3 > used / 2).then(|| (real - used, (pause, cpu)))
        };
        case.pauses_from(least).filter_map(waited).collect()
    };
    let long = waits(SHORTEST);
    // Over many short pauses the rounding evens out.
    let overall = summary.cpu.and_then(|cpu| {
        let (real, used) = (cpu.real.min(summary.total), cpu.user.saturating_add(cpu.system));
        (real / 5 > used / 2 && real - used >= 300 * MILLISECOND && summary.count >= 10)
            .then_some((real, used))
    });
    let (pauses, lost, text) = match overall {
        Some((real, used)) => (
            waits(1),
            real - used,
            format!(
                "Pauses lasted {} but used only {} of CPU time",
                duration(real),
                duration(used)
            ),
        ),
        None if long.count >= 3 || long.longest() >= LONG_PAUSE => {
            let text = format!(
                "{} lasted over one and a half times the CPU time used",
                counted(long.count, "long pause")
            );
            let lost = long.total;
            (long, lost, text)
        }
        None => return Ok(None),
    };
    let info = case.info;
    let fewer = info.cpus.filter(|&cpus| info.parallel_workers > Some(cpus));
    Ok((pauses.count > 0).then(|| Draft {
        severity: warning_if(pauses.longest() >= LONG_PAUSE || case.share(lost) >= 0.05),
        cost: Some(lost),
        summary: format!("{text}: the collector was waiting, not working."),
        evidence: cite::cpu_times(&pauses),
        advice: case
            .advice()
            .say(
                "Check for CPU throttling (a container's limit, busy neighbours), \
                 swapping, and a slow disk under the GC log",
            )
            .offer_at("Use no more threads than there are CPUs", Flag::ParallelThreads, fewer)
            .offer("To rule out the disk, log from another thread", Flag::AsyncLogging),
        blamed: Vec::new(),
    }))
}
