//! How well pauses kept their workers busy. Beyond its results, it takes four bytes a packet.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use gcscope_model::{Interval, Name, Nanos, Packets, Pause, Phase, Trace};

use super::breakdown::{Breakdown, Totals};
use super::serial::SerialStretch;
use super::sizes::PacketSizes;
use super::sweep::{Opening, sweep};
use super::time::WorkerTime;
use crate::cover::Cover;
use crate::durations::{self, Group};
use crate::range::View;

/// A breakdown takes some kilobytes, so only this many pauses keep theirs.
const MOST_BREAKDOWNS: usize = 1000;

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
}

/// A pause with the rows of the packets that begin in it.
struct Candidate<'a> {
    pause: &'a Pause,
    phases: &'a [Phase],
    interval: Interval,
    /// How many packets begin earlier.
    earlier: usize,
    rows: &'a [u32],
}

pub(super) fn summarize(view: &View<'_>) -> Option<Parallelism> {
    let (trace, packets) = (view.trace, &view.trace.packets);
    if trace.info.short_packets_omitted {
        return None;
    }
    let order = in_order_of_start(packets)?;
    let mut candidates = candidates(trace, &order);
    let pool = pool(trace, &candidates);
    candidates.retain(|candidate| view.holds(Some(candidate.interval.start)));
    let damaged_pauses = remove_damaged(trace, &mut candidates);
    let (openings, detailed) = (openings(trace), longest(&candidates));

    let (mut pauses, mut totals) = (Vec::with_capacity(candidates.len()), Totals::default());
    let (mut passed, mut reaching_in) = (0, Vec::new());
    for (index, candidate) in candidates.iter().enumerate() {
        let Candidate { pause, interval, rows, earlier, .. } = *candidate;
        let reaches_in = |row: &u32| packets.intervals()[*row as usize].end > interval.start;
        reaching_in.retain(reaches_in);
        reaching_in.extend(order[passed..earlier].iter().copied().filter(reaches_in));
        passed = earlier;

        let all = reaching_in.iter().chain(rows).map(|&row| row as usize);
        let swept = sweep(packets, pause, interval, all, &candidate.openings(&openings));
        let workers = pool.max(swept.workers.len() as u64);
        let own = Totals::new(swept, workers);
        totals.add(&own);
        pauses.push(candidate.describe(packets, workers, &own, detailed.contains(&index)));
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

/// The rows that tell whether a worker is busy. A step inside a packet does only if it is a wait.
fn in_order_of_start(packets: &Packets) -> Option<Vec<u32>> {
    let tells = |&row: &u32| packets.depth(row as usize) == 0 || packets.is_waiting(row as usize);
    let mut order: Vec<u32> = (0..u32::try_from(packets.len()).ok()?).filter(tells).collect();
    order.sort_unstable_by_key(|&row| (packets.intervals()[row as usize].start, row));
    Some(order)
}

/// The pauses in which a packet begins, in order of time. Sampling leaves the others without any.
fn candidates<'a>(trace: &'a Trace, order: &'a [u32]) -> Vec<Candidate<'a>> {
    let starts_before =
        |time| order.partition_point(|&row| trace.packets.intervals()[row as usize].start < time);
    let with_rows = |(pause, phases): (&'a Pause, &'a [Phase])| {
        let interval = pause.extent.interval()?;
        let earlier = starts_before(interval.start);
        let rows = &order[earlier..starts_before(interval.end)];
        (!rows.is_empty()).then_some(Candidate { pause, phases, interval, earlier, rows })
    };
    let mut candidates: Vec<_> = trace.pauses.iter().filter_map(with_rows).collect();
    candidates.sort_by_key(|candidate| candidate.interval);
    candidates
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
    let damaged: Cover = instants.chain(trace.gaps.iter().copied()).collect();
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

/// The indices of the pauses that keep their breakdown.
fn longest(candidates: &[Candidate<'_>]) -> BTreeSet<usize> {
    let mut indices: Vec<usize> = (0..candidates.len()).collect();
    indices.sort_by_key(|&index| Reverse(candidates[index].interval.length()));
    indices.into_iter().take(MOST_BREAKDOWNS).collect()
}

impl Candidate<'_> {
    /// Its share of `all` openings or, if it has none, its phases.
    fn openings(&self, all: &[Opening]) -> Vec<Opening> {
        let before = |limit| all.partition_point(|&(time, _)| time < limit);
        let mut own = all[before(self.interval.start)..before(self.interval.end)].to_vec();
        if own.is_empty() {
            let mut phases: Vec<_> = (self.phases.iter().filter(|phase| phase.depth == 0))
                .filter_map(|phase| Some((phase.extent.interval()?, phase.name)))
                .collect();
            phases.sort_unstable();
            own.extend(
                phases.iter().flat_map(|&(at, name)| [(at.start, Some(name)), (at.end, None)]),
            );
        }
        own
    }

    fn describe(
        &self,
        packets: &Packets,
        workers: u64,
        totals: &Totals,
        in_detail: bool,
    ) -> PauseWork {
        let rows = self.rows.iter().map(|&row| row as usize).filter(|&row| packets.depth(row) == 0);
        let duration = |row: usize| packets.intervals()[row].length();
        let types = rows.clone().map(|row| (packets.names()[row], duration(row)));
        let working = rows.clone().filter(|&row| !packets.is_waiting(row));
        PauseWork {
            pause: *self.pause,
            workers,
            packets: rows.count() as u64,
            time: totals.time(),
            longest_serial: totals.serial.longest.first().copied(),
            breakdown: in_detail.then(|| Box::new(totals.breakdown())),
            by_type: in_detail.then(|| durations::group(types)),
            sizes: in_detail
                .then(|| PacketSizes::of(working.map(duration)))
                .flatten()
                .map(Box::new),
        }
    }
}
