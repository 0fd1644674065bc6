//! Adds up the workers' time in one pause or in many.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Name, Nanos, Trace};

use super::critical::{CriticalTotals, CriticalWork};
use super::serial::{SerialStretch, SerialTotals, SerialWork};
use super::short_type;
use super::sweep::Swept;
use super::time::{StageTime, WorkerTime};

/// Where a [`WorkerTime`] went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breakdown {
    /// The longest elapsed time first.
    pub by_stage: Vec<StageTime>,
    /// The busy time of each worker that has a packet, in order of their numbers.
    pub by_worker: Vec<(u32, Nanos)>,
    /// What ran alone, the greatest time first.
    pub serial_by_type: Vec<SerialWork>,
    /// Up to ten, those with the most busy time first.
    pub longest_serial: Vec<SerialStretch>,
    /// What was on the critical path, the greatest time first.
    pub critical_path: Vec<CriticalWork>,
}

impl Breakdown {
    /// The elapsed time with a packet on the critical path. The rest lies between its packets.
    pub fn critical_time(&self) -> Nanos {
        crate::durations::total(self.critical_path.iter().map(|work| work.time))
    }

    /// `critical_path`, with the types that share a [`short_type`] under the first of them.
    pub fn critical_by_short_type(&self, trace: &Trace) -> Vec<CriticalWork> {
        let key = |work: &CriticalWork| (work.stage, short_type(trace.text(work.packet_type)));
        let mut merged = merge(&self.critical_path, key, |sum, work| {
            (sum.steps, sum.time) = (sum.steps + work.steps, sum.time.saturating_add(work.time));
        });
        merged.sort_by_key(|work| Reverse(work.time));
        merged
    }

    /// The same for `serial_by_type`.
    pub fn serial_by_short_type(&self, trace: &Trace) -> Vec<SerialWork> {
        let key = |work: &SerialWork| (work.stage, short_type(trace.text(work.packet_type)));
        let add =
            |sum: &mut SerialWork, work: &SerialWork| sum.time = sum.time.saturating_add(work.time);
        let mut merged = merge(&self.serial_by_type, key, add);
        merged.sort_by_key(|work| Reverse(work.time));
        merged
    }
}

/// Adds each item to the first that has its key.
fn merge<T: Copy, Key: Ord>(
    all: &[T],
    key: impl Fn(&T) -> Key,
    add: impl Fn(&mut T, &T),
) -> Vec<T> {
    let mut merged = BTreeMap::new();
    for item in all {
        merged.entry(key(item)).and_modify(|sum| add(sum, item)).or_insert(*item);
    }
    merged.into_values().collect()
}

#[derive(Default)]
pub(super) struct Totals {
    by_stage: BTreeMap<Option<Name>, WorkerTime>,
    by_worker: BTreeMap<u32, Nanos>,
    serial: SerialTotals,
    critical: CriticalTotals,
}

impl Totals {
    pub(super) fn of_pause(swept: &Swept) -> Self {
        let mut totals = Self::default();
        totals.add_pause(swept);
        totals
    }

    pub(super) fn add_pause(&mut self, swept: &Swept) {
        swept.stages.iter().for_each(|(stage, time)| self.add_stage(*stage, time));
        swept.workers.iter().for_each(|&(worker, busy)| self.add_worker(worker, busy));
        self.serial.add_pause(&swept.serial);
        self.critical.add_path(&swept.critical_path);
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.by_stage.iter().for_each(|(&stage, time)| self.add_stage(stage, time));
        other.by_worker.iter().for_each(|(&worker, &busy)| self.add_worker(worker, busy));
        self.serial.add(&other.serial);
        self.critical.add(&other.critical);
    }

    fn add_stage(&mut self, stage: Option<Name>, time: &WorkerTime) {
        self.by_stage.entry(stage).or_default().add(time);
    }

    fn add_worker(&mut self, worker: u32, busy: Nanos) {
        let sum = self.by_worker.entry(worker).or_default();
        *sum = sum.saturating_add(busy);
    }

    pub(super) fn time(&self) -> WorkerTime {
        let mut sum = WorkerTime::default();
        self.by_stage.values().for_each(|time| sum.add(time));
        sum
    }

    pub(super) fn breakdown(&self) -> Breakdown {
        let mut by_stage: Vec<_> =
            self.by_stage.iter().map(|(&stage, &time)| StageTime { stage, time }).collect();
        by_stage.sort_by_key(|stage| Reverse(stage.time.elapsed));
        Breakdown {
            by_stage,
            by_worker: self.by_worker.iter().map(|(&worker, &busy)| (worker, busy)).collect(),
            serial_by_type: self.serial.work(),
            longest_serial: self.serial.longest.clone(),
            critical_path: self.critical.work(),
        }
    }
}
