//! How well pauses kept their workers busy. Beyond its results, it takes four bytes a packet, and
//! 24 more for those of the pause at hand.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use gcscope_model::{Interval, IntervalSet, Name, Nanos, Packets, Pause, Phase, Rows, Trace};

use super::breakdown::{Breakdown, Totals};
use super::critical::CriticalStep;
use super::serial::SerialStretch;
use super::sizes::PacketSizes;
use super::sweep::{Opening, Swept, sweep};
use super::time::WorkerTime;
use crate::durations::{self, Group};
use crate::range::View;
use crate::threads::Threads;

/// A breakdown takes some kilobytes, so only this many pauses keep theirs.
const MAX_BREAKDOWNS: usize = 1000;
/// Only this many keep each step of their critical path, and only if it has no more than the second.
const MAX_PATHS: usize = 10;
const MAX_STEPS: usize = 10_000;
/// Pauses are shared among threads in this many batches. Each looks through the packets before it.
const BATCHES: usize = 4;

/// The pauses that begin within the bounds and have all of their packets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parallelism {
    /// In order of time; never empty.
    pub pauses: Vec<PauseWork>,
    /// Pauses that are left out because they may have lost packets.
    pub damaged_pauses: u64,
    /// The most that any pause had.
    pub workers: u64,
    /// Summed over the pauses.
    pub time: WorkerTime,
    /// The same time, in more detail.
    pub breakdown: Breakdown,
}

impl Parallelism {
    /// The first of the longest pauses.
    pub fn slowest(&self) -> Option<&PauseWork> {
        self.pauses.iter().min_by_key(|pause| Reverse(pause.time.elapsed))
    }
}

/// What the workers did in one pause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PauseWork {
    /// The pause itself.
    pub pause: Pause,
    /// Those that it could use, whether or not they got a packet.
    pub workers: u64,
    /// Those that begin in it.
    pub packets: u64,
    /// How busy they were.
    pub time: WorkerTime,
    /// The longest stretch in which no two were busy at once.
    pub longest_serial: Option<SerialStretch>,
    /// This and the next two are given for the thousand longest pauses.
    pub breakdown: Option<Box<Breakdown>>,
    /// The packets that begin in it, the greatest total first.
    pub by_type: Option<Vec<Group<Name>>>,
    /// How long those packets took.
    pub sizes: Option<Box<PacketSizes>>,
    /// In order of time. Given for the ten longest pauses, unless there are over ten thousand.
    pub critical_steps: Option<Box<[CriticalStep]>>,
}

/// A pause with the rows of the packets that begin in it.
struct Candidate<'a> {
    pause: Pause,
    phases: Rows<'a, Phase>,
    interval: Interval,
    /// How many packets begin earlier.
    earlier: usize,
    rows: &'a [u32],
    /// Its place among the longest pauses, if it keeps its breakdown.
    rank: Option<u16>,
}

pub(super) fn summarize(view: &View<'_>) -> Option<Parallelism> {
    let (trace, packets) = (view.trace, &view.trace.packets);
    let order = in_order_of_start(trace)?;
    let mut candidates = candidates(trace, &order);
    let pool = pool(trace, &candidates);
    candidates.retain(|candidate| view.holds(Some(candidate.interval.start)));
    let damaged_pauses = remove_damaged(trace, &mut candidates);
    let openings = openings(trace);
    detail_longest(&mut candidates);

    let batches: Vec<_> = candidates.chunks(candidates.len().div_ceil(BATCHES).max(1)).collect();
    let swept = Threads::for_run(trace)
        .map(&batches, |batch| describe_each(batch, packets, &order, pool, &openings));
    let (mut pauses, mut totals) = (Vec::with_capacity(candidates.len()), Totals::default());
    for (described, own) in swept {
        pauses.extend(described);
        totals.add(&own);
    }
    Some(Parallelism {
        // So many workers for so long that their time cannot be added up leave it unknown.
        workers: pauses
            .iter()
            .map(|pause| pause.workers)
            .max()
            .filter(|_| totals.time().capacity < Nanos::MAX)?,
        pauses,
        damaged_pauses,
        time: totals.time(),
        breakdown: totals.breakdown(),
    })
}

fn describe_each(
    candidates: &[Candidate<'_>],
    packets: &Packets,
    order: &[u32],
    pool: u64,
    openings: &[Opening],
) -> (Vec<PauseWork>, Totals) {
    let (mut pauses, mut totals) = (Vec::with_capacity(candidates.len()), Totals::default());
    for (candidate, mut swept) in sweep_each(candidates, packets, order, openings) {
        let workers = pool.max(swept.workers.len() as u64);
        for (_, time) in &mut swept.stages {
            time.capacity = time.elapsed.saturating_mul(workers as Nanos);
        }
        totals.add_pause(&swept);
        pauses.push(candidate.describe(packets, workers, &swept));
    }
    (pauses, totals)
}

fn sweep_each<'a, 'c>(
    candidates: &'c [Candidate<'a>],
    packets: &Packets,
    order: &[u32],
    openings: &[Opening],
) -> impl Iterator<Item = (&'c Candidate<'a>, Swept)> {
    let (mut passed, mut reaching_in) = (0, Vec::new());
    candidates.iter().map(move |candidate| {
        let Candidate { ref pause, interval, rows, earlier, .. } = *candidate;
        let reaches_in = |row: &u32| packets.intervals()[*row as usize].end > interval.start;
        reaching_in.retain(reaches_in);
        reaching_in.extend(order[passed..earlier].iter().copied().filter(reaches_in));
        passed = earlier;

        let all = reaching_in.iter().chain(rows).map(|&row| row as usize);
        (candidate, sweep(packets, pause, interval, all, &candidate.openings(openings)))
    })
}

/// Sweeps each pause that has all of its packets once more, for what is too large to keep.
fn revisit(trace: &Trace, mut visit: impl FnMut(Interval, Swept)) {
    let Some(order) = in_order_of_start(trace).filter(|order| !order.is_empty()) else { return };
    let (mut candidates, openings) = (candidates(trace, &order), openings(trace));
    remove_damaged(trace, &mut candidates);
    for (candidate, swept) in sweep_each(&candidates, &trace.packets, &order, &openings) {
        visit(candidate.interval, swept);
    }
}

/// The critical paths of all the pauses that have all of their packets, in order of time.
pub fn critical_steps(trace: &Trace) -> Vec<CriticalStep> {
    let mut steps = Vec::new();
    revisit(trace, |_, swept| steps.extend(swept.critical_path));
    steps
}

/// Gives `visit` the start of each such pause, with each of its stages and how long that took.
pub(crate) fn each_stage(view: &View<'_>, mut visit: impl FnMut(Nanos, Option<Name>, Nanos)) {
    revisit(view.trace, |pause, swept| {
        if view.holds(Some(pause.start)) {
            swept.stages.iter().for_each(|(stage, time)| visit(pause.start, *stage, time.elapsed));
        }
    });
}

/// The rows that tell whether a worker is busy. A step inside a packet does only if it is a wait.
/// `None` if some were not recorded.
fn in_order_of_start(trace: &Trace) -> Option<Vec<u32>> {
    let packets = (!trace.info.short_packets_omitted).then_some(&trace.packets)?;
    let tells = |&row: &u32| packets.depth(row as usize) == 0 || packets.is_waiting(row as usize);
    let mut order: Vec<u32> = (0..u32::try_from(packets.len()).ok()?).filter(tells).collect();
    order.sort_unstable_by_key(|&row| (packets.intervals()[row as usize].start, row));
    Some(order)
}

/// The pauses in which a packet begins, in order of time. Sampling leaves the others without any.
fn candidates<'a>(trace: &'a Trace, order: &'a [u32]) -> Vec<Candidate<'a>> {
    // Looks near `from` first, since a search of all the rows would miss the cache at each step.
    let starts_before = |time, from: usize| {
        let is_before = |&row: &u32| trace.packets.intervals()[row as usize].start < time;
        let (rest, mut reach) = (&order[from..], 64);
        while rest.get(reach).is_some_and(is_before) {
            reach *= 2;
        }
        from + rest[..reach.min(rest.len())].partition_point(is_before)
    };
    let timed = |(pause, phases): (Pause, _)| Some((pause.extent.interval()?, pause, phases));
    let mut pauses: Vec<_> = trace.pauses.iter().filter_map(timed).collect();
    pauses.sort_by_key(|&(interval, ..)| interval);
    let mut earlier = 0;
    let with_rows = |(interval, pause, phases): (Interval, _, _)| {
        earlier = starts_before(interval.start, earlier);
        let rows = &order[earlier..starts_before(interval.end, earlier)];
        (!rows.is_empty()).then_some(Candidate {
            pause,
            phases,
            interval,
            earlier,
            rows,
            rank: None,
        })
    };
    pauses.into_iter().filter_map(with_rows).collect()
}

/// The fewest workers that any pause had at its disposal.
fn pool(trace: &Trace, candidates: &[Candidate<'_>]) -> u64 {
    if trace.info.workers_vary {
        return 0;
    }
    if let Some(stated) = trace.info.parallel_workers {
        return stated.into();
    }
    let mut seen = BTreeSet::new();
    let rows = candidates.iter().flat_map(|candidate| candidate.rows);
    seen.extend(rows.map(|&row| trace.packets.workers()[row as usize]));
    // Where it is the workers that open stages, that shows one which never got a packet.
    let marks = trace.marks.rows().iter().filter(|mark| mark.opens_stage);
    let openers = marks.filter_map(|mark| mark.thread);
    if openers.clone().any(|thread| seen.contains(&thread)) {
        seen.extend(openers);
    }
    seen.len() as u64
}

/// A lost packet would pass for idle time. Returns how many pauses are removed.
fn remove_damaged(trace: &Trace, candidates: &mut Vec<Candidate<'_>>) -> u64 {
    let harmful = trace.damage.iter().filter(|damage| damage.kind.affects_figures());
    let instants = harmful.filter_map(|damage| damage.time);
    let instants = instants.map(|time| Interval::new(time, time.saturating_add(1)));
    let damaged: IntervalSet = instants.chain(trace.gaps.iter().copied()).collect();
    let before = candidates.len();
    candidates.retain(|candidate| damaged.length_in(candidate.interval) == 0);
    (before - candidates.len()) as u64
}

fn openings(trace: &Trace) -> Vec<Opening> {
    let marks = trace.marks.rows().iter().filter(|mark| mark.opens_stage);
    let mut openings: Vec<_> = marks.map(|mark| (mark.time, Some(mark.name))).collect();
    openings.sort_by_key(|&(time, _)| time);
    openings
}

fn detail_longest(candidates: &mut [Candidate<'_>]) {
    let mut ranked: Vec<_> =
        candidates.iter().map(|it| Reverse(it.interval.length())).zip(0..).collect();
    ranked.sort_unstable();
    for ((_, index), rank) in ranked.into_iter().take(MAX_BREAKDOWNS).zip(0..) {
        candidates[index].rank = Some(rank);
    }
}

impl Candidate<'_> {
    /// Its share of `all` openings or, if it has none, its phases.
    fn openings(&self, all: &[Opening]) -> Vec<Opening> {
        let before = |limit| all.partition_point(|&(time, _)| time < limit);
        let mut own = all[before(self.interval.start)..before(self.interval.end)].to_vec();
        if own.is_empty() {
            let mut phases: Vec<_> = (self.phases.clone().filter(|phase| phase.depth == 0))
                .filter_map(|phase| Some((phase.extent.interval()?, phase.name)))
                .collect();
            phases.sort_unstable();
            own.extend(
                phases.iter().flat_map(|&(at, name)| [(at.start, Some(name)), (at.end, None)]),
            );
        }
        own
    }

    fn describe(&self, packets: &Packets, workers: u64, swept: &Swept) -> PauseWork {
        let (in_detail, mut time) = (self.rank.is_some(), WorkerTime::default());
        swept.stages.iter().for_each(|(_, stage)| time.add(stage));
        let rows = self.rows.iter().map(|&row| row as usize).filter(|&row| packets.depth(row) == 0);
        let duration = |row: usize| packets.intervals()[row].length();
        let types = rows.clone().map(|row| (packets.names()[row], duration(row)));
        let working = rows.clone().filter(|&row| !packets.is_waiting(row));
        PauseWork {
            pause: self.pause,
            workers,
            packets: rows.count() as u64,
            time,
            longest_serial: swept.serial.longest.first().copied(),
            breakdown: in_detail.then(|| Box::new(Totals::of_pause(swept).breakdown())),
            by_type: in_detail.then(|| durations::group(types)),
            sizes: in_detail
                .then(|| PacketSizes::of(working.map(duration)))
                .flatten()
                .map(Box::new),
            critical_steps: (self.rank.filter(|&rank| usize::from(rank) < MAX_PATHS))
                .filter(|_| swept.critical_path.len() <= MAX_STEPS)
                .map(|_| swept.critical_path[..].into()),
        }
    }
}
