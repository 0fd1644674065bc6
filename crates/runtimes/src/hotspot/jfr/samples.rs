//! Allocation from `jdk.ObjectAllocationSample`, for collectors that free memory as the program runs.
//!
//! Each sample weighs all that its thread has allocated since the one before, so their sum is whole.

use std::collections::BTreeSet;

use gcscope_model::{Flow, FlowKind, Interval, Nanos, Record, SECOND};

use super::events::ChunkClock;
use super::fields::Fields;
use super::losses::Stretches;
use crate::common::run::Writer;

/// A recording that begins later than this after its JVM was not started with it.
const WITH_JVM: Nanos = 5 * SECOND;
const MAX_THREADS: usize = 1 << 16;

#[derive(Debug)]
struct Sample {
    time: Nanos,
    bytes: u64,
    /// It also weighs what its thread allocated before the recording began.
    is_first: bool,
}

#[derive(Debug, Default)]
pub(super) struct Samples {
    all: Vec<Sample>,
    threads: BTreeSet<i64>,
}

impl Samples {
    pub(super) fn add(&mut self, fields: &Fields<'_>, clock: ChunkClock) -> Option<()> {
        let (time, bytes) = (clock.interval_of(fields)?.end, fields.size("weight")?);
        let is_first =
            self.threads.len() < MAX_THREADS && self.threads.insert(fields.key("eventThread")?);
        self.all.push(Sample { time, bytes, is_first });
        Some(())
    }

    pub(super) fn exist(&self) -> bool {
        !self.threads.is_empty()
    }

    pub(super) fn forget_before(&mut self, time: Nanos) {
        self.all.retain(|sample| sample.time >= time);
    }

    /// Writes what was allocated from each of `times`, which are in order, to the next.
    pub(super) fn write(&mut self, times: &[Nanos], gaps: &Stretches, out: &mut Writer<'_>) {
        self.all.sort_by_key(|sample| sample.time);
        let is_late = out.run.info.span.is_none_or(|span| span.start > WITH_JVM);
        let until = |time| self.all.partition_point(|sample| sample.time <= time);
        let stretches = times.windows(2).map(|pair| Interval::new(pair[0], pair[1]));
        for stretch in stretches.filter(|&stretch| !gaps.touch(stretch)) {
            let own = self.all[until(stretch.start)..until(stretch.end)].iter();
            let weights =
                own.filter(|sample| !(is_late && sample.is_first)).map(|sample| sample.bytes);
            let bytes = weights.fold(0, u64::saturating_add);
            out.push(Record::Flow(Flow::new(FlowKind::Allocation, stretch, bytes)));
        }
    }
}
