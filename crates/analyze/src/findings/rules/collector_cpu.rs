//! A collector that works beside the program takes much of the CPU, however short its pauses are.

use std::ops::Range;

use gcscope_model::figures::{MINUTE, bytes, counted, duration, whole_percent};
use gcscope_model::{
    Coverage, CpuUse, Cycle, Interval, Nanos, Remedy, Rows, SECOND, Signal, Table, Trait,
};

use super::concurrent_saturated::other_triggers;
use crate::findings::ceiling::Ceiling;
use crate::findings::context::Context;
use crate::findings::draft::{Assessment, DraftFinding, Skip, applies, paragraph, warning_if};
use crate::findings::harm::MIN_HARM;
use crate::findings::heap_goal::Pacing;
use crate::findings::longest::Longest;
use crate::findings::{Severity, cite, overhead};

/// A bad stretch of a longer run: its length, and the share of the CPUs that GC may take in it.
const EPISODES: [(Nanos, f64); 2] = [(10 * MINUTE, 0.2), (MINUTE, 0.35)];
const CRITICAL: f64 = 0.4;
/// The share of the CPUs that advice aims for. A setting that wastes as much should go.
const AIM: f64 = 0.05;
/// A heap that may grow by less than this share of its live data was told to.
const LITTLE_ROOM: f64 = 0.6;

/// The collector's CPU time in a stretch of the run, without what would have been idle.
#[derive(Clone, Copy)]
struct Usage {
    window: Interval,
    gc: Nanos,
    assists: Nanos,
    in_pauses: Nanos,
    /// Of all the CPUs, in the time that was measured.
    share: f64,
    tolerated: f64,
    /// The length of an episode.
    episode: Option<Nanos>,
}

pub(in crate::findings) fn assess(run: &Context<'_>) -> Assessment {
    applies(run.info.coverage.get(Signal::Concurrent) != Coverage::Unavailable)?;
    applies(!run.has(Trait::RoutineFullPauses))?;
    let usage = Usage::find(run).ok_or(Skip::Lacks("the collector's CPU time", None))?;
    if usage.share < AIM {
        return Ok(None);
    }
    let pacing = run.has(Trait::HeapGoal).then(|| Pacing::lately(run.view)).flatten();
    let is_at_limit = run.occupancy.ceiling.is_some_and(Ceiling::is_pressed_against);
    let is_misconfigured = pacing.is_some_and(|it| it.max_room() < LITTLE_ROOM);
    if !usage.is_notable(run) && !is_misconfigured {
        return Ok(None);
    }

    let inside = |cycle: &Cycle| Interval::new(cycle.start?, cycle.end?).intersection(usage.window);
    let cycles = run.cycles().filter(|cycle| cycle.concurrent && inside(cycle).is_some());
    let timed = cycles.clone().filter_map(|cycle| Some((inside(&cycle)?.length(), cycle)));
    let longest: Longest<_> = timed.map(|(length, cycle)| (length, (length, cycle))).collect();
    if longest.count < 3 {
        return Ok(None);
    }
    let length = usage.episode.or(run.steady.map(Interval::length)).unwrap_or(0);
    let summary = paragraph([
        Some(format!(
            "GC used {} of {} during {}, with a collection every {}.",
            whole_percent(usage.share),
            counted(run.info.cpus.unwrap_or(1).into(), "CPU"),
            overhead::describe(run, length, usage.episode.is_some()),
            duration(usage.window.length() / longest.count as Nanos)
        )),
        (usage.assists >= usage.gc / 10).then(|| {
            format!(
                "The program's own threads had to do {} of that work (assists), which delays them.",
                whole_percent(usage.assists as f64 / usage.gc as f64)
            )
        }),
        pacing.filter(|it| it.live > 0).map(|Pacing { live, goal }| {
            let limit = if is_at_limit {
                format!(", because of {}", run.terms.heap_limit)
            } else {
                String::new()
            };
            format!("With {} alive, the heap may grow only to {}{limit}.", bytes(live), bytes(goal))
        }),
    ]);
    let severity = match usage.share {
        CRITICAL.. if usage.episode != Some(MINUTE) => Severity::Critical,
        share => warning_if(share >= usage.tolerated || is_misconfigured),
    };
    let cite =
        |(length, cycle)| cite::cycle(format!("a collection took {}", duration(length)), cycle);
    let room = run.larger_heap_by((usage.share / AIM).max(2.0));
    let remedies = [Some(Remedy::GenerationalCollector), room, Some(Remedy::FindAllocations)];
    Ok(Some(DraftFinding {
        remedies: remedies.into_iter().flatten().collect(),
        gain: Some(
            "Collections should come less often, and leave that CPU to the program.".to_owned(),
        ),
        blamed: other_triggers(cycles),
        ..DraftFinding::new(severity, summary, longest.examples().map(cite).collect())
    }))
}

/// Whether the collector takes enough of the CPU for its reasons to be worth a look.
pub(super) fn is_notable(run: &Context<'_>) -> bool {
    Usage::find(run).is_some_and(|usage| usage.is_notable(run))
}

fn busy(used: CpuUse) -> Nanos {
    used.gc.unwrap_or(0).saturating_sub(used.idle.unwrap_or(0)).max(0)
}

fn measured(used: CpuUse) -> Nanos {
    used.gc.map_or(0, |_| used.interval.length())
}

impl Usage {
    /// The steady state or, if only that is bad, its worst ten minutes or its worst minute.
    fn find(run: &Context<'_>) -> Option<Self> {
        let (steady, cpus) = (run.steady?, run.info.cpus?);
        let all = &run.view.trace.cpu;
        let [first, end] = [steady.start, steady.end]
            .map(|time| all.partition_point(|used| used.interval.end <= time));
        // A short job is mostly warm-up, with a heap that is still finding its size.
        let tolerated = match steady.length() {
            length if length < 5 * SECOND => 0.2,
            length if length < 4 * MINUTE => 0.15,
            _ => 0.1,
        };
        let whole = Self::of(all.between(first..end), cpus, tolerated, None)?;
        let may_be_bad = |&(length, share): &(Nanos, f64)| {
            whole.gc as f64 >= share * length as f64 * f64::from(cpus)
        };
        let episodes = EPISODES.into_iter().filter(may_be_bad).filter_map(|(length, tolerated)| {
            Self::of(all.between(busiest(all, first..end, length)?), cpus, tolerated, Some(length))
        });
        let mut candidates = std::iter::once(whole).chain(episodes);
        Some(candidates.find(|it| it.share >= it.tolerated).unwrap_or(whole))
    }

    fn of(
        all: Rows<'_, CpuUse>,
        cpus: u32,
        tolerated: f64,
        episode: Option<Nanos>,
    ) -> Option<Self> {
        let sum = |part: fn(CpuUse) -> Nanos| crate::durations::total(all.clone().map(part));
        let (gc, measured) = (sum(busy), Some(sum(self::measured)).filter(|&time| time > 0)?);
        let is_harmless = gc / Nanos::from(cpus.max(1)) < MIN_HARM;
        Some(Self {
            window: all.clone().next()?.interval.hull(all.clone().next_back()?.interval),
            gc,
            assists: sum(|used| used.assists.unwrap_or(0)),
            in_pauses: sum(|used| used.in_pauses.unwrap_or(0)),
            share: if is_harmless {
                0.0
            } else {
                (gc as f64 / measured as f64 / f64::from(cpus.max(1))).min(1.0)
            },
            tolerated,
            episode,
        })
    }

    /// Time in pauses has its own checks. Beside a far busier program, the collector is in proportion.
    fn is_notable(self, run: &Context<'_>) -> bool {
        let cpu = run.report.cpu.unwrap_or_default();
        // The kernel's totals include pauses that could not be split.
        let at_most = || {
            let (pauses, machine) =
                run.report.pauses.as_ref().zip(run.report.scheduling.as_ref())?;
            Some(pauses.total.saturating_mul(machine.cpus?.into()))
        };
        let in_pauses = match self.in_pauses {
            0 => (cpu.in_pauses.or(at_most()).zip(cpu.gc))
                .map_or(0.0, |(part, all)| part as f64 / all as f64),
            own => own as f64 / self.gc as f64,
        };
        let is_in_proportion = self.episode.is_none()
            && cpu.gc_share.is_some_and(|share| share < 0.25)
            && !run.has(Trait::HeapGoal);
        self.share >= 0.75 * self.tolerated && in_pauses < 0.5 && !is_in_proportion
    }
}

/// The run of stretches that lasts `length` or a little more, and has the most GC for its time.
fn busiest(all: &Table<CpuUse>, rows: Range<usize>, length: Nanos) -> Option<Range<usize>> {
    let (mut first, mut gc, mut measured) = (rows.start, 0_i128, 0_i128);
    let (mut worst, mut worst_rate) = (None, 0.0);
    let figures = |row| (i128::from(busy(all.at(row))), i128::from(self::measured(all.at(row))));
    for last in rows {
        (gc, measured) = (gc + figures(last).0, measured + figures(last).1);
        while measured - figures(first).1 >= length.into() {
            (gc, measured) = (gc - figures(first).0, measured - figures(first).1);
            first += 1;
        }
        let rate = gc as f64 / measured as f64;
        if measured >= length.into() && rate > worst_rate {
            (worst, worst_rate) = (Some(first..last + 1), rate);
        }
    }
    worst
}
