//! The stream of records that flows from a reader.

use crate::{
    AgeBucket, Allocation, Anchor, Attribute, Compaction, ConcurrentPhase, CounterSample, CpuUse,
    Cycle, Damage, Flow, Fragmentation, GoalReport, HeapSample, Incident, Interval, MachineUse,
    Mark, Marking, Name, Nanos, Packet, Pause, PauseBatch, Percolation, Phase, RunInfo, Safepoint,
    SpaceUse, Span, Stall, Tenuring, ThreadState,
};

/// Identifies a run within one [`Sink`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(pub usize);

/// One finished fact about a run. Records arrive in roughly the order in which they end.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Record<'a> {
    /// Replaces the facts about the run as a whole.
    Info(&'a RunInfo),
    /// The records that follow come from this file.
    Source(Name),
    /// A tie between the run's clock and the calendar.
    Anchor(Anchor),
    /// Time within the span whose collections the input has lost.
    Gap(Interval),
    /// A collection, after its pauses and phases.
    Cycle(Cycle),
    /// A pause, with its phases.
    Pause(Pause, &'a [Phase]),
    /// Collector work beside the program.
    ConcurrentPhase(ConcurrentPhase),
    /// A stop of all threads.
    Safepoint(Safepoint),
    /// One thread's wait for the collector.
    Stall(Stall),
    /// A reading of the heap, with those of its spaces.
    Heap(HeapSample, &'a [SpaceUse]),
    /// Bytes allocated or promoted.
    Flow(Flow),
    /// A tenuring threshold.
    Tenuring(Tenuring),
    /// One row of an age table.
    AgeBucket(AgeBucket),
    /// The collector's own figure for its pause goal.
    GoalReport(GoalReport),
    /// Pauses that are only summed up.
    PauseBatch(PauseBatch),
    /// One cycle's concurrent marking.
    Marking(Marking),
    /// A young collection that became a global one.
    Percolation(Percolation),
    /// An estimate of unusable free space.
    Fragmentation(Fragmentation),
    /// A compaction inside a pause.
    Compaction(Compaction),
    /// Trouble that the collector met.
    Incident(Incident),
    /// A work packet, with its attributes.
    Packet(Packet, &'a [Attribute]),
    /// A named instant, with its attributes.
    Mark(Mark, &'a [Attribute]),
    /// A place where the input falls short.
    Damage(Damage),
    /// The time between two probes, with its attributes.
    Span(Span, &'a [Attribute]),
    /// The recording was asked to measure only from this time on.
    WarmUpEnd(Nanos),
    /// One value of a general counter.
    Counter(CounterSample),
    /// CPU time in one stretch of the run.
    Cpu(CpuUse),
    /// A sampled object, and the code that allocated it.
    Allocation(Allocation),
    /// The kernel's figures for one stretch of the run, after the states in it.
    Machine(MachineUse),
    /// A time in which a thread that collects was not blocked.
    ThreadState(ThreadState),
}

/// Takes records as they are read. Several runs can be open at once.
pub trait Sink {
    /// The name that later records use for `text`, in any run.
    fn intern(&mut self, text: &[u8]) -> Name;

    /// Opens a run, of which `info` is all that is known so far.
    fn begin_run(&mut self, info: &RunInfo) -> RunId;

    /// Adds a record to a run that this sink opened.
    fn push(&mut self, run: RunId, record: Record<'_>);
}
