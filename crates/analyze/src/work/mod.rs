//! What the collector's workers did.

mod attributes;
mod breakdown;
#[cfg(test)]
mod brute_force;
mod critical;
mod parallelism;
mod serial;
mod sizes;
mod sweep;
#[cfg(test)]
mod tests;
mod time;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use gcscope_model::{Coverage, Interval, IntervalSet, Name, Nanos, Packet, Signal, Trace};

pub use self::attributes::AttributeSummary;
pub use self::breakdown::Breakdown;
pub use self::critical::{CriticalStep, CriticalWork};
pub(crate) use self::parallelism::each_stage;
pub use self::parallelism::{Parallelism, PauseWork, critical_steps};
pub use self::serial::{SerialStretch, SerialWork};
pub use self::sizes::PacketSizes;
pub use self::time::{StageTime, WorkerTime};
use crate::durations::{self, Group, Grouping};
use crate::range::View;
use crate::threads::Threads;

/// The work packets that begin within the bounds, without the steps nested in them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// How many there are.
    pub packets: u64,
    /// How many workers ran one.
    pub workers: u64,
    /// How many collections have packets.
    pub cycles: u64,
    /// How many collections have none.
    pub cycles_without_packets: u64,
    /// Summed over workers.
    pub total: Nanos,
    /// The greatest total first.
    pub by_type: Vec<Group<Name>>,
    /// The same, with types that differ only in module path or type parameters taken together.
    pub by_short_type: Vec<Group<String>>,
    /// The times from a request for a pause to its start, which no pause includes.
    pub pause_delays: Option<Group<()>>,
    /// How long packets took, without those spent waiting for work.
    pub sizes: Option<PacketSizes>,
    /// Their numeric attributes, those of the packets that took longest first.
    pub attributes: Vec<AttributeSummary>,
    /// The packets that begin while the program runs, if there are any and pauses are known.
    pub between_pauses: Option<Group<()>>,
    /// `None` unless some pause has all of its packets.
    pub parallelism: Option<Parallelism>,
}

pub(crate) fn summarize(view: &View<'_>) -> Option<Work> {
    view.require(Signal::Work)?;
    let (work, parallelism) =
        Threads::for_run(view.trace).both(|| totals(view), || parallelism::summarize(view));
    Some(Work { parallelism, ..work })
}

fn totals(view: &View<'_>) -> Work {
    let (mut workers, mut cycles, mut by_type) =
        (BTreeSet::new(), BTreeSet::new(), Grouping::new());
    let (mut last_worker, mut last_cycle) = (None, None);
    packets(view).for_each(|packet| {
        if last_worker.replace(packet.worker) != Some(packet.worker) {
            workers.insert(packet.worker);
        }
        if std::mem::replace(&mut last_cycle, packet.cycle) != packet.cycle {
            cycles.extend(packet.cycle);
        }
        by_type.add(packet.name, packet.interval.length());
    });
    let by_type = by_type.finish();
    let without_packets = view.trace.cycles.iter().filter(|cycle| {
        view.holds(cycle.start.or(cycle.end)) && cycle.id.is_some_and(|id| !cycles.contains(&id))
    });
    let marks = view.trace.marks.rows().iter().filter(|mark| view.holds(Some(mark.time)));
    let working = rows(view).filter(|&(row, _)| !view.trace.packets.is_waiting(row));
    Work {
        cycles_without_packets: without_packets.count() as u64,
        by_short_type: by_short_type(view.trace, &by_type),
        pause_delays: durations::group(marks.filter_map(|mark| Some(((), mark.pause_delay?))))
            .pop(),
        packets: by_type.iter().map(|group| group.count).sum(),
        workers: workers.len() as u64,
        cycles: cycles.len() as u64,
        total: durations::total(by_type.iter().map(|group| group.total)),
        by_type,
        sizes: PacketSizes::of(working.map(|(_, interval)| interval.length())),
        attributes: attributes::summarize(view),
        between_pauses: between_pauses(view),
        parallelism: None,
    }
}

fn packets<'a>(view: &'a View<'_>) -> impl Iterator<Item = Packet> + 'a {
    let all = view.trace.packets.iter().map(|(packet, _)| packet);
    all.filter(|packet| packet.depth == 0 && view.holds(Some(packet.interval.start)))
}

/// The rows of the same packets, with their intervals, for passes that need no other column.
fn rows<'a>(view: &'a View<'_>) -> impl Iterator<Item = (usize, Interval)> + 'a {
    let all = &view.trace.packets;
    let rows = all.intervals().iter().copied().enumerate();
    rows.filter(|&(row, interval)| all.depth(row) == 0 && view.holds(Some(interval.start)))
}

fn between_pauses(view: &View<'_>) -> Option<Group<()>> {
    let trace = view.trace;
    if trace.info.coverage.get(Signal::Pauses) != Coverage::Complete {
        return None;
    }
    // A gap may hold pauses.
    let pauses = trace.pauses.rows().iter().filter_map(|pause| pause.extent.interval());
    let stopped: IntervalSet = pauses.chain(trace.gaps.iter().copied()).collect();
    let mut last = None;
    let between = rows(view).filter(|&(_, Interval { start, .. })| {
        // Most lie in the same pause as the one before.
        let holds = |pause: &Interval| (pause.start..=pause.end).contains(&start);
        last = last.filter(holds).or_else(|| stopped.around(start));
        last.is_none()
    });
    durations::group(between.map(|(_, interval)| ((), interval.length()))).pop()
}

fn by_short_type(trace: &Trace, by_type: &[Group<Name>]) -> Vec<Group<String>> {
    let mut merged = BTreeMap::new();
    for group in by_type {
        let short = short_type(trace.text(group.key));
        let empty = || Group { key: short.to_owned(), count: 0, total: 0, max: 0 };
        let sum = merged.entry(short).or_insert_with(empty);
        sum.count += group.count;
        sum.total = sum.total.saturating_add(group.total);
        sum.max = sum.max.max(group.max);
    }
    let mut groups: Vec<_> = merged.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.total));
    groups
}

/// `Scan` for `a::b::Scan<c::D>`. Any other name, and one cut before its last part, stays whole.
pub fn short_type(name: &str) -> &str {
    let path = name.split_once('<').map_or(name, |(path, _)| path);
    let last = path.rsplit_once("::").map(|(_, last)| last);
    last.filter(|last| last.starts_with(char::is_uppercase)).unwrap_or(name)
}
