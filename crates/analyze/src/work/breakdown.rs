//! Adds up the workers' time in one pause or in many.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gcscope_model::{Name, Nanos};

use super::serial::{SerialStretch, SerialTotals, SerialWork};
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
}

#[derive(Default)]
pub(super) struct Totals {
    by_stage: BTreeMap<Option<Name>, WorkerTime>,
    by_worker: BTreeMap<u32, Nanos>,
    pub(super) serial: SerialTotals,
}

impl Totals {
    pub(super) fn new(swept: Swept, workers: u64) -> Self {
        let mut by_stage = BTreeMap::<_, WorkerTime>::new();
        for (stage, time) in swept.stages {
            let capacity = time.elapsed.saturating_mul(workers as Nanos);
            by_stage.entry(stage).or_default().add(&WorkerTime { capacity, ..time });
        }
        Self { by_stage, by_worker: swept.workers.into_iter().collect(), serial: swept.serial }
    }

    pub(super) fn add(&mut self, other: &Self) {
        for (&stage, time) in &other.by_stage {
            self.by_stage.entry(stage).or_default().add(time);
        }
        for (&worker, &busy) in &other.by_worker {
            let sum = self.by_worker.entry(worker).or_default();
            *sum = sum.saturating_add(busy);
        }
        self.serial.add(&other.serial);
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
        }
    }
}
