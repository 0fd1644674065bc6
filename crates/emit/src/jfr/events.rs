//! Turns the emitter's events into JFR's.

use std::collections::BTreeMap;

use super::encode;
use super::encode::Field::{self, Number, Text};
use super::types::Type;
use crate::event::nanos;
use crate::{Event, EventKind, Heap, Identity, MmuReport, PauseKind, PhaseInfo, Work, details};

const MILLISECOND: u64 = 1_000_000;
/// JFR counts losses in bytes, and this is about what an event takes.
const USUAL_SIZE: u64 = 32;
/// Bounds memory if the ends of cycles are lost.
const MAX_OPEN_CYCLES: usize = 64;

/// The pauses of a cycle so far.
#[derive(Clone, Copy, Default)]
struct Paused {
    sum: u64,
    longest: u64,
}

/// Encodes events, with ticks that are nanoseconds since the emitter was made.
pub(super) struct Encoder {
    pub(super) identity: Identity,
    /// When the output was attached. What began earlier is not whole, and is left out.
    since: u64,
    pub(super) bytes: Vec<u8>,
    cycles: BTreeMap<u32, Paused>,
    safepoints: u64,
    lost: u64,
}

impl Encoder {
    pub(super) fn new(identity: Identity, since: u64) -> Self {
        Self { identity, since, bytes: Vec::new(), cycles: BTreeMap::new(), safepoints: 0, lost: 0 }
    }

    pub(super) fn ticks(&self, time: u64) -> u64 {
        time.saturating_sub(self.identity.origin)
    }

    pub(super) fn add(&mut self, event: &Event) {
        let (time, id) = (event.time, gc_id(event.cycle));
        match event.kind {
            EventKind::CycleEnd { collection, start, aborted } => {
                let paused = self.cycles.remove(&event.cycle).unwrap_or_default();
                let fields = [
                    id,
                    Text(self.identity.collector.as_str()),
                    Text(collection.cause.label()),
                    Number(paused.sum),
                    Number(paused.longest),
                    Text(collection.scope.label()),
                    Number(collection.concurrent.into()),
                    Number(aborted.into()),
                ];
                // A cycle that began earlier is shown from here, as it may have pauses here.
                let start = start.unwrap_or(self.since).max(self.since);
                self.span(Type::Collection, start, time, &fields);
            }
            EventKind::PauseEnd { kind, start, cpu, time_to_safepoint }
                if start >= self.since || time < start =>
            {
                self.span(Type::Pause, start, time, &[id, Text(pause_name(kind))]);
                let Some(length) = time.checked_sub(start) else { return };
                self.count_pause(event.cycle, length);
                if let Some(wait) = time_to_safepoint {
                    self.safepoint(start - wait, start, time);
                }
                if let Some(cpu) = cpu {
                    let fields = [id, Number(cpu.user), Number(cpu.system), Number(length)];
                    self.instant(Type::CpuTime, time, &fields);
                }
            }
            EventKind::PhaseEnd { phase, start, ref work, .. } if start >= self.since => {
                self.span(phase_type(phase), start, time, &[id, Text(phase.name.as_str())]);
                if let &Work::Compact { bytes, reason, .. } = work {
                    let fields = [id, Number(bytes), Text(reason.as_str())];
                    self.span(Type::Compaction, start.min(time), time, &fields);
                } else if let Some(arguments) = details::phase_work(work, |_| 0) {
                    self.detail(event, "phase_work", arguments);
                }
            }
            EventKind::Kickoff { ref stats, ref heap } => {
                self.detail(event, "marking_tax", stats.lifetime_tax.buckets);
                self.detail(event, "marking_room", details::marking_room(stats, heap));
                self.detail(event, "marking_begin", details::marking_begin(stats, time));
            }
            EventKind::MarkingEnd { ref stats, ending } => {
                self.detail(event, "marking_tax", stats.lifetime_tax.buckets);
                self.detail(event, "marking_work", details::marking_work(stats));
                if let Some(arguments) = details::marking_final(stats) {
                    self.detail(event, "marking_final", arguments);
                }
                if let Some([scanned, to_scan]) = details::marking_threads(stats) {
                    self.detail(event, "marking_threads", [scanned, to_scan, 0, 0, 0]);
                }
                self.detail(event, "marking_end", details::marking_end(stats, ending));
            }
            EventKind::Percolate(reason) => {
                self.detail(event, "percolate", [reason.code().into(), time, 0, 0, 0]);
            }
            EventKind::Closed => self.instant(Type::Closed, time, &[]),
            EventKind::Packet { name, worker, start, .. } if start >= self.since => {
                let fields = [id, Number(worker.into()), Text(name.as_str())];
                self.span(Type::Parallel, start, time, &fields);
            }
            EventKind::AllocationStall { thread, start } if start >= self.since => {
                self.span(Type::Stall, start, time, &[Text(thread.as_str())]);
            }
            EventKind::HeapBefore(ref heap) => self.heap(event, false, heap),
            EventKind::HeapAfter(ref heap) => self.heap(event, true, heap),
            EventKind::Mmu(MmuReport { slice, paused, max }) => {
                let exact = [slice, paused, max];
                let millis = exact.map(|nanos| Number(nanos / MILLISECOND));
                self.instant(Type::Mmu, time, &[&[id][..], &millis, &exact.map(Number)].concat());
            }
            EventKind::Mark { name, .. } => self.instant(Type::Mark, time, &[Text(name.as_str())]),
            EventKind::HarnessBegin => self.instant(Type::Mark, time, &[Text("harness_begin")]),
            EventKind::HarnessEnd => self.instant(Type::Mark, time, &[Text("harness_end")]),
            EventKind::Lost { packets, others } => self.loss(time, packets + others),
            _ => {}
        }
    }

    /// Says who wrote the chunk.
    pub(super) fn sign(&mut self, time: u64) {
        let Identity { collector, runtime, version, heap_max, unix_origin, .. } = self.identity;
        let fields = [
            Text(collector.as_str()),
            Text(runtime.as_str()),
            Text(version.as_str()),
            Number(heap_max.unwrap_or(0)),
            Number(std::process::id().into()),
            Number(nanos(unix_origin) / MILLISECOND),
        ];
        self.instant(Type::Collector, time, &fields);
    }

    pub(super) fn loss(&mut self, time: u64, events: u64) {
        let amount = events.saturating_mul(USUAL_SIZE);
        self.lost = self.lost.saturating_add(amount);
        self.instant(Type::DataLoss, time, &[Number(amount), Number(self.lost)]);
    }

    fn safepoint(&mut self, requested: u64, stopped: u64, resumed: u64) {
        if requested >= self.since {
            self.safepoints += 1;
            self.span(Type::SafepointBegin, requested, stopped, &[Number(self.safepoints)]);
            self.span(Type::SafepointEnd, resumed, resumed, &[Number(self.safepoints)]);
        }
    }

    fn count_pause(&mut self, cycle: u32, length: u64) {
        if self.cycles.len() >= MAX_OPEN_CYCLES {
            self.cycles.pop_first();
        }
        let paused = self.cycles.entry(cycle).or_default();
        *paused =
            Paused { sum: paused.sum.saturating_add(length), longest: paused.longest.max(length) };
    }

    /// Writes what the JDK has no event for, as the `probe` of that name has it.
    fn detail(&mut self, event: &Event, probe: &str, arguments: [u64; 5]) {
        let fields = [&[gc_id(event.cycle), Text(probe)][..], &arguments.map(Number)].concat();
        self.instant(Type::Detail, event.time, &fields);
    }

    fn heap(&mut self, event: &Event, after: bool, heap: &Heap) {
        for (space, usage) in heap.spaces() {
            let arguments = [after.into(), space.code().into(), usage.used, usage.capacity, 0];
            self.detail(event, "heap_space", arguments);
        }
        let (time, id) = (event.time, gc_id(event.cycle));
        let when = if after { "After GC" } else { "Before GC" };
        let whole = heap.whole();
        let reserved = self.identity.heap_max.unwrap_or(0).max(whole.capacity);
        // The heap is described as if it began at address 0.
        let sizes = [0, whole.capacity, whole.capacity, reserved, reserved, whole.used].map(Number);
        self.instant(Type::HeapSummary, time, &[&[id, Text(when)][..], &sizes].concat());
    }

    fn span(&mut self, of: Type, start: u64, end: u64, fields: &[Field<'_>]) {
        // JFR has no way to say that a duration is unknown.
        let Some(duration) = end.checked_sub(start) else { return self.loss(start, 1) };
        self.write(of, &[Number(self.ticks(start)), Number(duration)], fields);
    }

    fn instant(&mut self, of: Type, time: u64, fields: &[Field<'_>]) {
        self.write(of, &[Number(self.ticks(time))], fields);
    }

    fn write(&mut self, of: Type, times: &[Field<'_>], fields: &[Field<'_>]) {
        encode::event(&mut self.bytes, of as u64, |out| {
            encode::fields(out, times);
            encode::fields(out, fields);
        });
    }
}

/// As in HotSpot, the id is all ones outside any cycle.
fn gc_id(cycle: u32) -> Field<'static> {
    Number(if cycle == 0 { u32::MAX } else { cycle }.into())
}

fn phase_type(phase: PhaseInfo) -> Type {
    match (phase.concurrent, phase.depth) {
        (true, 0) => Type::Concurrent,
        (true, _) => Type::ConcurrentLevel1,
        (false, 0) => Type::PauseLevel1,
        (false, 1) => Type::PauseLevel2,
        (false, 2) => Type::PauseLevel3,
        (false, _) => Type::PauseLevel4,
    }
}

/// HotSpot's words, where it has some.
fn pause_name(kind: PauseKind) -> &'static str {
    match kind {
        PauseKind::Young => "Pause Young",
        PauseKind::Mixed => "Pause Mixed",
        PauseKind::Full => "Pause Full",
        PauseKind::Degenerated => "Pause Degenerated GC",
        PauseKind::InitialMark => "Pause Init Mark",
        PauseKind::FinalMark => "Pause Final Mark",
        PauseKind::Cleanup => "Pause Cleanup",
        PauseKind::Relocate => "Pause Relocate",
        PauseKind::Increment => "Pause Increment",
        PauseKind::Other => "Pause",
    }
}
