//! Turns one line into a cycle, its two pauses and what it cost.

use std::num::NonZeroU64;

use gcscope_model::{
    Cause, CauseKind, Clock, Collector, CpuUse, Cycle, Extent, Format, GcId, HeapSample, Interval,
    Nanos, Pause, PauseKind, Position, Record, RunInfo, SECOND, Scope, Signal, Space, SpaceUse,
    Stall, StallKind,
};

use super::syntax::Row;
use crate::common::flow::{AllocationMeter, Reading};
use crate::common::heaps::{HeapState, cover};
use crate::common::run::Writer;

/// After this many cycles, their CPU times are added up in stretches, which saves a fifth of the memory.
const MAX_SINGLE_CYCLES: u64 = 50_000;
const STRETCH: Nanos = SECOND;

#[derive(Default)]
pub(super) struct Process {
    cycles: u64,
    /// CPU time that waits for more cycles, and the line of the last one in it.
    pub(super) stretch: Option<(CpuUse, Position)>,
    allocation: AllocationMeter,
    /// When the last cycle ended, and how much damage had been seen by then.
    last: Option<(Nanos, u64)>,
}

impl HeapState for Process {
    const FORMAT: Format = Format::numbered_log("go-gctrace");

    fn describe(info: &mut RunInfo) {
        (info.runtime, info.collector) = (Some("Go".into()), Collector::Named("go".into()));
        (info.vm, info.clock) = (&super::advice::Go, Some(Clock::Uptime));
        cover(info, &[Signal::Timestamps, Signal::Pauses, Signal::Heap]);
        cover(info, &[Signal::Concurrent, Signal::Stalls, Signal::Cpu]);
    }
}

impl Process {
    #[inline]
    pub(super) fn cycle(&mut self, row: &Row, is_timed: bool, out: &mut Writer<'_>) {
        // The stamp is rounded down, which can put it inside the cycle before.
        let start = self.last.map_or(row.start, |(end, _)| row.start.max(end));
        let [first, marking, second] = row.clock;
        let whole = Interval::new(start, start + first + marking + second);
        let marked = whole.end - second;
        let (id, position, losses) = (Some(GcId(row.number)), out.position, out.run.damage_seen);
        out.observe_pause(whole);
        out.run.info.cpus = Some(row.processors);
        out.run.info.releases = if row.stacks.is_some() { 18..=u32::MAX } else { 6..=17 };

        let (kind, words) = match (row.is_forced, is_timed) {
            (true, _) => (CauseKind::Explicit, "forced"),
            (false, true) => (CauseKind::Periodic, "timer"),
            (false, false) => (CauseKind::Heuristic, "heap goal"),
        };
        let cause = Some(Cause::new(kind, out.intern(words.as_bytes())));
        for (kind, words, start, duration) in [
            (PauseKind::InitialMark, "Sweep termination", start, first),
            (PauseKind::FinalMark, "Mark termination", marked, second),
        ] {
            let extent = Extent::starting_at(Some(start), duration);
            let mut pause = Pause::new(extent, kind, out.intern(words.as_bytes()), position);
            (pause.cause, pause.cycle) = (cause, id);
            out.push(Record::Pause(pause, &[]));
        }
        let (start, end) = (Some(whole.start), Some(whole.end));
        let mut cycle = Cycle::new(id, Scope::Whole, out.intern(b"Concurrent mark"), position);
        (cycle.cause, cycle.concurrent, cycle.start, cycle.end) = (cause, true, start, end);
        out.push(Record::Cycle(cycle));

        let [before, peak, after] = row.heap;
        let mut sample = HeapSample::new(before, after, position);
        (sample.start, sample.end, sample.cycle) = (start, end, id);
        (sample.peak, sample.follows_old_collection) = (sample.peak.max(peak), true);
        (sample.live, sample.goal) = (NonZeroU64::new(after), NonZeroU64::new(row.goal));
        let stacks = row.stacks.filter(|&bytes| bytes > 0);
        let stacks = stacks.map(|bytes| SpaceUse::new(Space::Native, bytes, bytes, None));
        out.push(Record::Heap(sample, stacks.as_slice()));
        let allocated_during = Some(peak.saturating_sub(before));
        self.allocation
            .measure(Reading { start, end, before, after, allocated_during, losses }, out);

        let [in_first, assists, _, idle, in_second] = row.cpu;
        if assists > 0 {
            let extent = Extent::ending_at(Some(marked), assists);
            out.push(Record::Stall(Stall::new(extent, StallKind::Assist, None, position)));
        }
        // Between two cycles the collector only sweeps, which Go does not count.
        let last = self.last.replace((whole.end, losses)).filter(|&(_, seen)| seen == losses);
        let mut used = CpuUse::new(Interval::new(last.map_or(whole.start, |it| it.0), whole.end));
        (used.gc, used.in_pauses) = (Some(row.cpu.iter().sum()), Some(in_first + in_second));
        (used.assists, used.idle) = (Some(assists), Some(idle));
        self.add_cpu(used, out);
    }

    #[inline]
    fn add_cpu(&mut self, mut used: CpuUse, out: &mut Writer<'_>) {
        let is_before =
            |(earlier, _): &mut (CpuUse, _)| earlier.interval.end == used.interval.start;
        if let Some((earlier, _)) = self.stretch.take_if(is_before) {
            let sum = |one: Option<Nanos>, other: Option<Nanos>| one?.checked_add(other?);
            (used.gc, used.in_pauses) =
                (sum(earlier.gc, used.gc), sum(earlier.in_pauses, used.in_pauses));
            (used.assists, used.idle) =
                (sum(earlier.assists, used.assists), sum(earlier.idle, used.idle));
            used.interval = earlier.interval.hull(used.interval);
        }
        self.flush(out);
        (self.stretch, self.cycles) = (Some((used, out.position)), self.cycles + 1);
        if self.cycles <= MAX_SINGLE_CYCLES || used.interval.length() >= STRETCH {
            self.flush(out);
        }
    }

    /// Pushes what is held back.
    #[inline]
    pub(super) fn flush(&mut self, out: &mut Writer<'_>) {
        self.stretch.take().into_iter().for_each(|(used, _)| out.push(Record::Cpu(used)));
    }
}
