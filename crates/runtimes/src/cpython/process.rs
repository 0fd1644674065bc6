//! The records of one interpreter's collections, whatever told of them.

use gcscope_model::{
    Clock, Collector, Coverage, Cycle, Extent, Format, GcId, Interval, Nanos, Objects, Pause,
    PauseKind, Record, RunInfo, Scope, Signal,
};

use super::syntax::{Done, Hooked};
use crate::common::heaps::{HeapState, cover};
use crate::common::run::Writer;

/// From 3.12 the interpreter puts a few hundred objects in the permanent generation itself.
const MIN_FROZEN: u64 = 1000;
/// In these releases a collection of generation 1 takes the young objects and some old ones.
const INCREMENTAL: [&str; 5] = ["3.14.0", "3.14.1", "3.14.2", "3.14.3", "3.14.4"];

#[derive(Default)]
pub(super) struct Process {
    collections: u32,
}

impl HeapState for Process {
    const FORMAT: Format = Format::log("cpython-gc-stats");

    fn describe(info: &mut RunInfo) {
        (info.runtime, info.vm) = (Some("CPython".into()), &super::advice::CPython);
        info.collector = Collector::Named("cpython".into());
        info.coverage.set(Signal::Timestamps, Coverage::Absent("gcscope record"));
        cover(info, &[Signal::Pauses]);
    }
}

impl Process {
    #[inline]
    pub(super) fn next_id(&mut self) -> GcId {
        self.collections = self.collections.wrapping_add(1);
        GcId(self.collections)
    }

    /// Reads what the hook wrote at `time`.
    pub(super) fn hooked(&mut self, event: Hooked, time: Nanos, out: &mut Writer<'_>) {
        let info = &mut out.run.info;
        info.clock = Some(Clock::Uptime);
        info.observe(Interval::new(time, time));
        cover(info, &[Signal::Timestamps]);
        match event {
            Hooked::Start { version: [major, minor, patch], thresholds } => {
                (info.started, info.releases) = (true, minor..=minor);
                info.version = Some(format!("{major}.{minor}.{patch}"));
                thresholds.into_iter().for_each(|thresholds| set_thresholds(thresholds, info));
            }
            Hooked::Collection { generation, done: Done { unreachable, elapsed } } => {
                let objects = Some(Objects::new(None, unreachable));
                let extent = Extent::ending_at(Some(time), elapsed);
                collection(out, self.next_id(), Some(generation), extent, objects);
            }
            Hooked::Settings { thresholds, frozen } => {
                set_thresholds(thresholds, info);
                note_frozen(frozen, info);
            }
            Hooked::Exit => info.exited = true,
        }
    }
}

fn set_thresholds(thresholds: [u32; 3], info: &mut RunInfo) {
    let flag = |(index, value)| format!("gc.threshold{index}={value}");
    info.flags = thresholds.iter().enumerate().map(flag).collect();
}

#[inline]
pub(super) fn note_frozen(objects: u64, info: &mut RunInfo) {
    if objects > MIN_FROZEN {
        info.imply("gc.freeze");
    }
}

/// Records one collection, which is one pause.
#[inline]
pub(super) fn collection(
    out: &mut Writer<'_>,
    id: GcId,
    generation: Option<u8>,
    extent: Extent,
    objects: Option<Objects>,
) {
    let is_incremental =
        || out.run.info.version.as_deref().is_some_and(|own| INCREMENTAL.contains(&own));
    let (kind, scope, label) = match generation {
        Some(0) => (PauseKind::Young, Scope::Young, "Generation 0"),
        Some(1) if is_incremental() => (PauseKind::Mixed, Scope::Mixed, "Increment"),
        Some(1) => (PauseKind::Young, Scope::Young, "Generation 1"),
        Some(_) => (PauseKind::Full, Scope::Whole, "Generation 2"),
        None => (PauseKind::Other, Scope::Unknown, "Collection"),
    };
    let (label, position) = (out.intern(label.as_bytes()), out.position);
    let mut pause = Pause::new(extent, kind, label, position);
    pause.cycle = Some(id);
    extent.interval().into_iter().for_each(|interval| out.observe_pause(interval));
    out.push(Record::Pause(pause, &[]));
    let mut cycle = Cycle::new(pause.cycle, scope, label, position);
    (cycle.start, cycle.end, cycle.objects) = (extent.start, extent.end(), objects);
    out.push(Record::Cycle(cycle));
}
