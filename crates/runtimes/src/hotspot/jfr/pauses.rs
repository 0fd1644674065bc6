//! Pauses, each with its kind, cause, CPU time and phases.

use std::cmp::Reverse;

use gcscope_model::{
    CpuTime, Damage, DamageKind, Extent, GcId, Incident, IncidentKind, Interval, Nanos, Pause,
    PauseKind, Phase, Record,
};

use super::collection::{Collection, Collections, PauseEvent};
use super::losses::Stretches;
use crate::common::run::Writer;

/// Writes the pauses in order of time, and returns when they were.
pub(super) fn write(
    collections: &Collections,
    mut phases: Vec<Phase>,
    out: &mut Writer<'_>,
) -> Stretches {
    let mut pauses: Vec<(Interval, Pause)> = Vec::new();
    for (&id, collection) in collections {
        let first = pauses.len();
        for event in &collection.pauses {
            pauses.push((event.stamp.interval, pause(id, collection, event, out)));
        }
        let own = &mut pauses[first..];
        own.sort_by_key(|&(interval, _)| interval);
        for &(time, cpu) in &collection.cpu_times {
            give_cpu_time(own, time, cpu);
        }
    }
    pauses.sort_by_key(|(interval, _)| (interval.start, Reverse(interval.end)));
    pauses.dedup_by(|(inner_interval, inner), (outer_interval, outer)| {
        if inner_interval == outer_interval && inner.cycle == outer.cycle {
            out.earlier_damage(Damage::new(DamageKind::DuplicatePause, 1, None, inner.position));
            return true;
        }
        // CMS can run a young collection inside its remark.
        let nested = inner_interval.end <= outer_interval.end;
        phases.extend(nested.then(|| Phase::new(inner.extent, inner.label, 0)));
        nested
    });

    phases.sort_by_key(|phase| (phase.extent.start, Reverse(phase.extent.duration), phase.depth));
    // Only its phases show that Shenandoah went on from a degenerated collection to a full one.
    let full_mark = out.intern(b"Phase 1: Mark live objects");
    let mut rest = phases.as_mut_slice();
    for &(interval, pause) in &pauses {
        let first = rest.partition_point(|phase| phase.extent.start < Some(interval.start));
        let end = rest.partition_point(|phase| phase.extent.start <= Some(interval.end));
        let own;
        (own, rest) = rest.split_at_mut(end);
        let own = &mut own[first..];
        let mut nesting = Nesting::default();
        for phase in own.iter_mut() {
            phase.depth =
                phase.depth.max(phase.extent.interval().map_or(0, |at| nesting.enter(at)));
        }
        if pause.kind == PauseKind::Degenerated && own.iter().any(|phase| phase.name == full_mark) {
            let (kind, time) = (IncidentKind::UpgradeToFull, Some(interval.end));
            out.push(Record::Incident(Incident::new(kind, time, pause.cycle, pause.position)));
        }
        out.push(Record::Pause(pause, own));
    }
    Stretches::new(pauses.into_iter().map(|(interval, _)| interval).collect())
}

fn pause(id: GcId, collection: &Collection, event: &PauseEvent, out: &mut Writer<'_>) -> Pause {
    let (interval, kind) = (event.stamp.interval, collection.kind_of(event));
    let label =
        Some(collection.label()).filter(|label| &*event.name == "GC Pause" && !label.is_empty());
    let label = out.intern(label.as_deref().unwrap_or(&event.name).as_bytes());
    let extent = Extent::starting_at(Some(interval.start), interval.length());
    let mut pause = Pause::new(extent, kind, label, event.stamp.position);
    // G1's marking cycle repeats the cause of the young collection that began it.
    let is_marking_step = matches!(collection.name(), "G1Old" | "ConcurrentMarkSweep");
    if !is_marking_step || kind == PauseKind::Full {
        pause.cause = collection.cause(out);
    }
    pause.cycle = Some(id);
    pause
}

/// A CPU time is stamped just before or just after the end of the pause it measures.
fn give_cpu_time(pauses: &mut [(Interval, Pause)], time: Nanos, cpu: CpuTime) {
    let begun = pauses.partition_point(|(interval, _)| interval.start <= time);
    if let Some((_, pause)) = pauses[..begun].last_mut() {
        pause.cpu.get_or_insert(cpu);
    }
}

/// Works out how deep each of some intervals lies in those before it.
#[derive(Debug, Default)]
pub(super) struct Nesting {
    open_until: Vec<Nanos>,
}

impl Nesting {
    /// Takes intervals in order of their starts, the longer of two first.
    pub(super) fn enter(&mut self, interval: Interval) -> u8 {
        while self.open_until.pop_if(|end| *end <= interval.start).is_some() {}
        let depth = self.open_until.len().try_into().unwrap_or(u8::MAX);
        self.open_until.push(interval.end);
        depth
    }
}
