//! Pauses spent more time in the kernel than in the collector.

use gcscope_model::{Clock, MILLISECOND, Nanos, Pause};

use crate::figures::{MINUTE, counted};
use crate::findings::case::{Assessment, Case, Draft, warning_if};
use crate::findings::cite;
use crate::findings::flags::Flag;
use crate::findings::tally::Tally;

const LEAST: Nanos = 50 * MILLISECOND;

pub(super) fn assess<'a>(case: &'a Case<'a>) -> Assessment<'a> {
    case.require_cpu()?;
    let in_kernel = |(pause, _): (&'a Pause, _)| {
        let cpu = pause.cpu.filter(|cpu| cpu.system > cpu.user && cpu.system >= LEAST)?;
        let share = cpu.system as f64 / (cpu.system as f64 + cpu.user as f64);
        Some(((share * pause.extent.duration as f64) as Nanos, (pause, cpu)))
    };
    let all = case.pauses_from(LEAST / 2).filter_map(in_kernel);
    let heavy: Tally<_> = all.clone().collect();
    if heavy.count < 3 {
        return Ok(None);
    }
    // The kernel supplies each page as it is first touched.
    let is_early =
        |pause: &Pause| case.info.clock == Some(Clock::Uptime) && pause.extent.start < Some(MINUTE);
    let is_first_touch = all.clone().all(|(_, (pause, _))| is_early(pause));
    let when = if is_first_touch {
        " All came in the first minute, when the heap is first touched."
    } else {
        ""
    };
    Ok(Some(Draft {
        severity: warning_if(!is_first_touch && case.is_costly(&heavy)),
        cost: Some(heavy.total),
        summary: format!(
            "{} used more system time than user time.{when}",
            counted(heavy.count, "pause")
        ),
        evidence: cite::cpu_times(&heavy),
        advice: case
            .advice()
            .say("Check for swapping, and for transparent huge pages being compacted")
            .offer("Give the heap a fixed size, and touch it all at start-up", Flag::PreTouch),
        blamed: Vec::new(),
    }))
}
