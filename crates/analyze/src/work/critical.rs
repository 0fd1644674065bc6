//! The chain of packets that a pause had to wait for.
//!
//! No input says which packet made which, so the chain is inferred from their times, backwards from
//! the last to end. docs/metrics.md states the rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Interval, MICROSECOND, Name, Nanos, Packets};

use super::sweep::Opening;

/// A worker that takes its next packet within this long did not wait for it. Waking one takes longer.
pub(super) const HANDOVER: Nanos = 20 * MICROSECOND;

/// A packet on the critical path of a pause, or the part of it that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CriticalStep {
    /// It ends early if another worker's packet took the path over.
    pub interval: Interval,
    /// The one that ran it.
    pub worker: u32,
    /// The packet's type.
    pub packet_type: Name,
    /// The stage that it begins in. `None` outside any named stage.
    pub stage: Option<Name>,
}

/// All the time that packets of one type were on the critical path in one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CriticalWork {
    /// `None` outside any named stage.
    pub stage: Option<Name>,
    /// The packets' type.
    pub packet_type: Name,
    /// How many steps of the path they are.
    pub steps: u64,
    /// How long those took.
    pub time: Nanos,
}

/// A time in which one worker was busy with one packet.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) interval: Interval,
    pub(super) row: u32,
    /// The index of the worker's segment before it, or [`Self::NONE`].
    pub(super) previous: u32,
}

impl Segment {
    pub(super) const NONE: u32 = u32::MAX;
}

/// The path in order of time, from a pause's `segments` in order of their ends.
pub(super) fn path(
    packets: &Packets,
    segments: &[Segment],
    openings: &[Opening],
) -> Vec<CriticalStep> {
    let worker = |segment: &Segment| packets.workers()[segment.row as usize];
    // Of the segments that reach `time`, the one that began first. The walk never goes forwards.
    let (mut ended_before, mut first) = (segments, None::<&Segment>);
    let mut running_or_latest = |mut time: Nanos| loop {
        while let Some((next, rest)) = ended_before.split_last()
            && next.interval.end >= time
        {
            let both = first.into_iter().chain([next]);
            (ended_before, first) = (rest, both.min_by_key(|it| (it.interval.start, worker(it))));
        }
        if first.is_some_and(|first| first.interval.start < time) {
            return first;
        }
        time = ended_before.last()?.interval.end;
    };
    let (mut steps, mut time, mut own) = (Vec::new(), Nanos::MAX, None);
    while let Some(segment) = own.or_else(|| running_or_latest(time)) {
        let Interval { start, end, .. } = segment.interval;
        let opened = &openings[..openings.partition_point(|&(opens, _)| opens <= start)];
        steps.push(CriticalStep {
            interval: Interval::new(start, end.min(time)),
            worker: worker(segment),
            packet_type: packets.names()[segment.row as usize],
            stage: opened.last().and_then(|&(_, stage)| stage),
        });
        time = start;
        own =
            segments.get(segment.previous as usize).filter(|it| time - it.interval.end <= HANDOVER);
    }
    steps.reverse();
    steps
}

/// The steps of any number of paths, with their count and time by stage and type.
#[derive(Default)]
pub(super) struct CriticalTotals(BTreeMap<(Option<Name>, Name), (u64, Nanos)>);

impl CriticalTotals {
    fn add_steps(&mut self, key: (Option<Name>, Name), (steps, time): (u64, Nanos)) {
        let sum = self.0.entry(key).or_default();
        *sum = (sum.0 + steps, sum.1.saturating_add(time));
    }

    pub(super) fn add_path(&mut self, path: &[CriticalStep]) {
        for step in path {
            self.add_steps((step.stage, step.packet_type), (1, step.interval.length()));
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(&key, &sum)| self.add_steps(key, sum));
    }

    /// The greatest time first.
    pub(super) fn work(&self) -> Vec<CriticalWork> {
        let describe = |(&(stage, packet_type), &(steps, time))| CriticalWork {
            stage,
            packet_type,
            steps,
            time,
        };
        let mut work: Vec<_> = self.0.iter().map(describe).collect();
        work.sort_by_key(|work| Reverse(work.time));
        work
    }
}
