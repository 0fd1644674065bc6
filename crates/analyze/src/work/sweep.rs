//! Walks through one pause, from each start or end of a packet to the next.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use gcscope_model::{Interval, Name, Nanos, Packets, Pause};

use super::critical::{self, CriticalStep, Segment};
use super::serial::{SerialInPause, Stretches};
use super::time::WorkerTime;

/// A stage opens, or with `None` the last one ends.
pub(super) type Opening = (Nanos, Option<Name>);

/// What a walk through one pause found.
pub(super) struct Swept {
    /// In order of time, one for each opening that lasts. The capacities are not filled in.
    pub(super) stages: Vec<(Option<Name>, WorkerTime)>,
    pub(super) serial: SerialInPause,
    /// In order of time.
    pub(super) critical_path: Vec<CriticalStep>,
    /// Every worker that has a packet, with its busy time.
    pub(super) workers: Vec<(u32, Nanos)>,
}

#[derive(Default)]
struct Worker {
    /// The rows of its packets that are running. Only odd input has more than one.
    running: Vec<usize>,
    waits: usize,
    busy: Nanos,
    changed_at: Nanos,
    /// The index of its latest segment.
    segment: Option<u32>,
}

impl Worker {
    fn is_busy(&self) -> bool {
        self.waits == 0 && !self.running.is_empty()
    }
}

struct Sweep<'a> {
    packets: &'a Packets,
    now: Nanos,
    workers: Vec<Worker>,
    /// The end, worker and row of each packet that is running.
    ends: BinaryHeap<Reverse<(Nanos, usize, usize)>>,
    busy: Nanos,
    waiting: Nanos,
    /// The exclusive or of the busy workers' indices, which is the index of one that is alone.
    busy_indices: usize,
    openings: &'a [Opening],
    stages: Vec<(Option<Name>, WorkerTime)>,
    stage: (Option<Name>, WorkerTime),
    stretches: Stretches<'a>,
    segments: Vec<Segment>,
}

/// `rows` are the packets that reach into `interval`, and `openings` lie in it; both are in order.
pub(super) fn sweep(
    packets: &Packets,
    pause: &Pause,
    interval: Interval,
    rows: impl Iterator<Item = usize>,
    openings: &[Opening],
) -> Swept {
    let mut sweep = Sweep {
        packets,
        now: interval.start,
        workers: Vec::new(),
        ends: BinaryHeap::new(),
        busy: 0,
        waiting: 0,
        busy_indices: 0,
        openings,
        stages: Vec::new(),
        stage: Default::default(),
        stretches: Stretches::new(packets, *pause),
        segments: Vec::with_capacity(rows.size_hint().0),
    };
    let mut index_of = BTreeMap::new();
    for row in rows {
        let index = *index_of.entry(packets.workers()[row]).or_insert_with(|| {
            sweep.workers.push(Worker::default());
            sweep.workers.len() - 1
        });
        let own = packets.intervals()[row];
        sweep.run_until(own.start);
        sweep.ends.push(Reverse((own.end.min(interval.end), index, row)));
        sweep.change(index, |worker| match packets.is_waiting(row) {
            true => worker.waits += 1,
            false => worker.running.push(row),
        });
    }
    sweep.run_until(interval.end);
    sweep.open_stage(None);
    Swept {
        workers: index_of.iter().map(|(&id, &index)| (id, sweep.workers[index].busy)).collect(),
        stages: sweep.stages,
        serial: sweep.stretches.finish(),
        critical_path: critical::path(packets, &sweep.segments, openings),
    }
}

impl Sweep<'_> {
    fn run_until(&mut self, time: Nanos) {
        while let Some(&Reverse((end, index, row))) =
            self.ends.peek().filter(|next| next.0.0 <= time)
        {
            self.ends.pop();
            self.pass_stages_until(end);
            let was_waiting = self.packets.is_waiting(row);
            self.change(index, |worker| match was_waiting {
                true => worker.waits -= 1,
                false => worker.running.retain(|&running| running != row),
            });
        }
        self.pass_stages_until(time);
    }

    fn change(&mut self, index: usize, change: impl FnOnce(&mut Worker)) {
        let worker = &mut self.workers[index];
        let (was_busy, was_waiting) = (worker.is_busy(), worker.waits > 0);
        if let Some(&row) =
            worker.running.last().filter(|_| was_busy && self.now > worker.changed_at)
        {
            worker.busy += self.now - worker.changed_at;
            let interval = Interval::new(worker.changed_at, self.now);
            let previous =
                worker.segment.replace(self.segments.len() as u32).unwrap_or(Segment::NONE);
            self.segments.push(Segment { interval, row: row as u32, previous });
        }
        worker.changed_at = self.now;
        change(worker);
        self.busy += Nanos::from(worker.is_busy()) - Nanos::from(was_busy);
        self.waiting += Nanos::from(worker.waits > 0) - Nanos::from(was_waiting);
        if worker.is_busy() != was_busy {
            self.busy_indices ^= index;
        }
    }

    fn pass_stages_until(&mut self, time: Nanos) {
        while let Some((&(opens, stage), later)) =
            self.openings.split_first().filter(|(next, _)| next.0 <= time)
        {
            self.openings = later;
            self.account_until(opens);
            self.open_stage(stage);
        }
        self.account_until(time);
    }

    fn open_stage(&mut self, stage: Option<Name>) {
        self.stretches.close();
        let ended = std::mem::replace(&mut self.stage, (stage, WorkerTime::default()));
        self.stages.extend((ended.1.elapsed > 0).then_some(ended));
    }

    /// Nothing changes between now and `time`.
    fn account_until(&mut self, time: Nanos) {
        if time <= self.now {
            return;
        }
        let interval = Interval::new(std::mem::replace(&mut self.now, time), time);
        let elapsed = interval.length();
        self.stage.1.add(&WorkerTime {
            elapsed,
            capacity: 0,
            busy: elapsed.saturating_mul(self.busy),
            waiting: elapsed.saturating_mul(self.waiting),
            serial: if self.busy == 1 { elapsed } else { 0 },
            unattended: if self.busy == 0 { elapsed } else { 0 },
        });
        if self.busy > 1 {
            self.stretches.close();
        } else if self.busy == 1
            && let Some(&row) = self.workers[self.busy_indices].running.last()
        {
            self.stretches.extend(interval, row, self.stage.0);
        }
    }
}
