//! The stream of records that flows from a reader.

use crate::{
    AgeBucket, Anchor, Attribute, Compaction, ConcurrentPhase, Cycle, Damage, Flow, Fragmentation,
    GoalReport, HeapSample, Incident, Interval, Mark, Marking, Name, Packet, Pause, PauseBatch,
    Percolation, Phase, RunInfo, Safepoint, SpaceUse, Span, Stall, Tenuring,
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
    Anchor(Anchor),
    /// Time within the span whose collections the input has lost.
    Gap(Interval),
    Cycle(Cycle),
    Pause(Pause, &'a [Phase]),
    ConcurrentPhase(ConcurrentPhase),
    Safepoint(Safepoint),
    Stall(Stall),
    Heap(HeapSample, &'a [SpaceUse]),
    Flow(Flow),
    Tenuring(Tenuring),
    AgeBucket(AgeBucket),
    GoalReport(GoalReport),
    PauseBatch(PauseBatch),
    Marking(Marking),
    Percolation(Percolation),
    Fragmentation(Fragmentation),
    Compaction(Compaction),
    Incident(Incident),
    Packet(Packet, &'a [Attribute]),
    Mark(Mark, &'a [Attribute]),
    Damage(Damage),
    Span(Span, &'a [Attribute]),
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
