//! Metronome, which logs its many short pauses only as a summary in each heartbeat.

use gcscope_model::{DamageKind, Extent, Pause, PauseBatch, PauseKind, Record};

use super::cycles::OpenCycle;
use super::memory::{Memory, Snapshot};
use super::stanza::Operation;
use crate::common::run::Writer;

pub(super) const SAMPLING: &str = "metronome logs only the longest quantum of each heartbeat";

pub(super) fn heartbeat(operation: &Operation, open: &mut OpenCycle, out: &mut Writer<'_>) {
    open.cycle.concurrent = true;
    let Some(quanta) = operation.details.quanta else {
        return out.damage(DamageKind::UnreadablePause, 1);
    };
    let mut batch =
        PauseBatch::new(quanta.label, quanta.count, quanta.mean, quanta.max, out.position);
    (batch.time, batch.cycle) = (out.time, open.cycle.id);
    out.push(Record::PauseBatch(batch));

    // The log does not say when the heartbeat began, which the quantum's own time counts from.
    let extent = Extent::ending_at(out.time, quanta.max);
    let mut longest = Pause::new(extent, PauseKind::Increment, quanta.label, out.position);
    longest.cycle = open.cycle.id;
    out.push(Record::Pause(longest, &[]));
}

pub(super) fn synchronous(operation: &Operation, open: &mut OpenCycle, out: &mut Writer<'_>) {
    let Some(duration) = operation.duration else {
        return out.damage(DamageKind::UnreadablePause, 1);
    };
    let kind = if open.cycle.concurrent { PauseKind::Degenerated } else { PauseKind::Full };
    let extent = Extent::ending_at(out.time, duration);
    if let Some(interval) = extent.interval() {
        out.observe_pause(interval);
    }
    let mut pause = Pause::new(extent, kind, operation.name, out.position);
    (pause.cause, pause.cycle) = (operation.details.cause, open.cycle.id);
    out.push(Record::Pause(pause, &[]));
    if !open.cycle.concurrent {
        open.cycle.cause = pause.cause;
    }
}

/// Keeps the cycle's fullest reading, and the emptiest of its latest operation, which is the sweep.
pub(super) fn read_heap(operation: &Operation, size: u64, open: &mut OpenCycle, out: &Writer<'_>) {
    let Some((least, most)) = operation.details.free else { return };
    let snapshot = |free| Snapshot {
        memory: Memory::whole(free, size),
        time: out.time,
        position: out.position,
    };
    let fullest = snapshot(least);
    if open.before.is_none_or(|before| before.memory.used() < fullest.memory.used()) {
        open.before = Some(fullest);
    }
    open.after = Some(snapshot(most));
}
