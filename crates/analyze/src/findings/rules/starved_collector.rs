//! Pauses lasted much longer than the work that was done in them.

use gcscope_model::figures::{counted, duration};
use gcscope_model::{Extent, MILLISECOND, Nanos, Pause, PauseKind, Remedy};

use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, warning_if};
use crate::findings::longest::Longest;
use crate::findings::{Check, cite};

/// CPU times are rounded to 10 ms, so a shorter pause shows nothing alone.
const MIN_DURATION: Nanos = 50 * MILLISECOND;
const TOLERATED: f64 = 0.05;

const CHECK_SWAP: Remedy = Remedy::ByHand(
    "Check the machine for swapping (vmstat's si and so columns). If it swaps, free up memory or \
     add more; a larger heap would make it worse",
);
const CHECK_CPU: Remedy = Remedy::ByHand(
    "Check for CPU throttling by a container's limit, for busy neighbours, and for swapping",
);

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    let all = match run.require_cpu() {
        Ok(all) => all,
        Err(skip) => return without_cpu_times(run).map(Some).ok_or(skip),
    };
    // Over many short pauses the rounding evens out.
    let overall = all.cpu.and_then(|cpu| {
        let (real, used) = (cpu.real.min(all.total), cpu.user.saturating_add(cpu.system));
        (real / 5 > used / 2 && real - used >= 300 * MILLISECOND && all.count >= 10)
            .then_some((real, used))
    });
    let least = if overall.is_some() { 1 } else { MIN_DURATION };
    let waits = run.pauses_from(least).filter_map(|(pause, _)| {
        let cpu = pause.cpu?;
        let (real, used) =
            (cpu.real.min(pause.extent.duration), cpu.user.saturating_add(cpu.system));
        (real >= least && real / 3 > used / 2).then(|| (real - used, (pause, cpu)))
    });
    let pauses: Longest<_> = waits.clone().collect();
    let stops = waits.map(|(wait, (pause, _))| Extent::starting_at(pause.extent.start, wait));
    let harm = run.weigh(stops, if overall.is_some() { 1.0 } else { TOLERATED });
    let is_a_pattern =
        overall.is_some() || pauses.count >= 3 || pauses.longest() >= run.long_stop();
    let Some((longest, cpu)) =
        pauses.examples().next().filter(|_| is_a_pattern && !harm.is_negligible)
    else {
        return Ok(None);
    };

    let (lost, what) = match overall {
        Some((real, used)) => (
            real - used,
            format!(
                "Pauses lasted {} but used only {} of CPU time",
                duration(real),
                duration(used)
            ),
        ),
        None => (
            harm.total,
            format!("{} lasted much longer than the CPU time used", counted(pauses.count, "pause")),
        ),
    };
    // A share of a CPU stretches all pauses alike, a few times over. Paging stretches some far more.
    let stretch = longest.extent.duration / cpu.user.saturating_add(cpu.system).max(1);
    let is_paging =
        pauses.longest() / 2 >= run.long_stop() && stretch >= if overall.is_some() { 5 } else { 3 };
    let summary = format!("{what}. The collector was waiting for the machine, not working.");
    let severity = harm.severity.max(warning_if(overall.is_some() && run.share(lost) >= TOLERATED));
    Ok(Some(DraftFinding {
        cost: Some(lost),
        remedies: if is_paging { paging(run) } else { vec![CHECK_CPU, Remedy::LogAsynchronously] },
        blamed: if is_paging { Vec::new() } else { vec![Check::TooManyGcThreads] },
        forbids_more_memory: is_paging,
        ..DraftFinding::new(severity, summary, cite::cpu_times(&pauses))
    }))
}

fn paging(run: &Context<'_>) -> Vec<Remedy> {
    let memory = run.info.heap_max.zip(run.info.memory_limit);
    let live = run.occupancy.readings.iter().map(|reading| reading.bytes).max();
    let too_large = live.filter(|_| memory.is_some_and(|(heap, memory)| heap > memory / 10 * 8));
    let smaller = too_large.map(|live| Remedy::HeapThatFits(live.saturating_mul(2)));
    let disk = Remedy::ByHand(
        "Rule out CPU throttling, a paused virtual machine, and a stalled disk under the GC log",
    );
    smaller.into_iter().chain([CHECK_SWAP, disk]).collect()
}

/// Some full collections are too slow for any amount of work to explain.
fn without_cpu_times(run: &Context<'_>) -> Option<DraftFinding> {
    let full = run.pauses_of(&[PauseKind::Full]);
    let slow: Vec<Pause> =
        full.filter(|pause| run.occupancy.is_too_slow_to_be_work(pause)).collect();
    let harm = run.weigh_pauses(&slow, TOLERATED);
    let summary = format!(
        "{} took far longer than collecting so little data can. The log has no CPU times, but the \
         machine was almost surely swapping.",
        counted(slow.len() as u64, "full collection")
    );
    Some(DraftFinding {
        cost: Some(harm.cost()?),
        remedies: paging(run),
        forbids_more_memory: true,
        ..DraftFinding::new(harm.severity, summary, cite::pauses(run, &slow))
    })
}
