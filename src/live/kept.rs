//! A record that owns its parts, so that it can be kept.

use gcscope_model::{Attribute, HeapSample, Mark, Nanos, Packet, Pause, Phase, Record, SpaceUse};

pub(super) enum Kept {
    Plain(Record<'static>),
    Pause(Pause, Box<[Phase]>),
    Heap(HeapSample, Box<[SpaceUse]>),
    Packet(Packet, Box<[Attribute]>),
    Mark(Mark, Box<[Attribute]>),
}

impl Kept {
    /// `None` for a fact about the whole run, and for a record that no analysis looks at.
    pub(super) fn new(record: Record<'_>) -> Option<Self> {
        Some(Self::Plain(match record {
            Record::Pause(pause, phases) => return Some(Self::Pause(pause, phases.into())),
            Record::Heap(sample, spaces) => return Some(Self::Heap(sample, spaces.into())),
            Record::Packet(packet, details) => return Some(Self::Packet(packet, details.into())),
            Record::Mark(mark, details) => return Some(Self::Mark(mark, details.into())),
            Record::Gap(row) => Record::Gap(row),
            Record::Cycle(row) => Record::Cycle(row),
            Record::ConcurrentPhase(row) => Record::ConcurrentPhase(row),
            Record::Safepoint(row) => Record::Safepoint(row),
            Record::Stall(row) => Record::Stall(row),
            Record::Flow(row) => Record::Flow(row),
            Record::Tenuring(row) => Record::Tenuring(row),
            Record::AgeBucket(row) => Record::AgeBucket(row),
            Record::GoalReport(row) => Record::GoalReport(row),
            Record::PauseBatch(row) => Record::PauseBatch(row),
            Record::Marking(row) => Record::Marking(row),
            Record::Percolation(row) => Record::Percolation(row),
            Record::Fragmentation(row) => Record::Fragmentation(row),
            Record::Compaction(row) => Record::Compaction(row),
            Record::Incident(row) => Record::Incident(row),
            Record::Damage(row) => Record::Damage(row),
            Record::Counter(row) => Record::Counter(row),
            Record::Cpu(row) => Record::Cpu(row),
            Record::Machine(row) => Record::Machine(row),
            _ => return None,
        }))
    }

    pub(super) fn record(&self) -> Record<'_> {
        match self {
            Self::Plain(record) => *record,
            Self::Pause(pause, phases) => Record::Pause(*pause, phases),
            Self::Heap(sample, spaces) => Record::Heap(*sample, spaces),
            Self::Packet(packet, details) => Record::Packet(*packet, details),
            Self::Mark(mark, details) => Record::Mark(*mark, details),
        }
    }

    /// When it ended, if it says.
    pub(super) fn end(&self) -> Option<Nanos> {
        match self.record() {
            Record::Pause(pause, _) => pause.extent.end(),
            Record::Heap(sample, _) => sample.end,
            Record::Packet(packet, _) => Some(packet.interval.end),
            Record::Mark(mark, _) => Some(mark.time),
            Record::Gap(gap) => Some(gap.end),
            Record::Cycle(cycle) => cycle.end,
            Record::ConcurrentPhase(phase) => phase.extent.end(),
            Record::Safepoint(safepoint) => safepoint.extent.end(),
            Record::Stall(stall) => stall.extent.end(),
            Record::Flow(flow) => Some(flow.interval.end),
            Record::Tenuring(tenuring) => tenuring.time,
            Record::AgeBucket(bucket) => bucket.time,
            Record::GoalReport(report) => report.time,
            Record::PauseBatch(batch) => batch.time,
            Record::Marking(marking) => marking.end,
            Record::Percolation(percolation) => percolation.time,
            Record::Fragmentation(estimate) => estimate.time,
            Record::Compaction(compaction) => compaction.time,
            Record::Incident(incident) => incident.time,
            Record::Damage(damage) => damage.time,
            Record::Counter(sample) => sample.time,
            Record::Machine(used) => Some(used.interval.end),
            Record::Cpu(used) => Some(used.interval.end),
            _ => None,
        }
    }
}
