//! Turns one collection of a native image into records.

use gcscope_model::{
    Cause, Clock, Collector, Coverage, Extent, Format, GcId, HeapSample, Pause, PauseKind, Record,
    RunInfo, Scope, Signal, Space, SpaceUse,
};

use super::syntax::Collection;
use crate::common::flow::{AllocationMeter, PromotionMeter, Reading};
use crate::common::heaps::{HeapState, cover};
use crate::common::run::Writer;

#[derive(Default)]
pub(super) struct Image {
    collections: u32,
    allocation: AllocationMeter,
    promotion: PromotionMeter,
}

impl HeapState for Image {
    const FORMAT: Format = Format::numbered_log("native-image");

    fn describe(info: &mut RunInfo) {
        (info.runtime, info.collector) = (Some("GraalVM native image".into()), Collector::Serial);
        info.vm = &super::advice::NativeImage;
        cover(info, &[Signal::Pauses]);
        info.coverage.set(Signal::Timestamps, Coverage::Absent("-XX:+PrintGCTimeStamps"));
        info.coverage.set(Signal::Heap, Coverage::Absent("-XX:+PrintGC"));
    }
}

impl Image {
    pub(super) fn collection(
        &mut self,
        collection: &Collection,
        extent: Extent,
        clock: Clock,
        spaces: &[SpaceUse],
        out: &mut Writer<'_>,
    ) {
        let (kind, scope, label) = match collection.is_full {
            true => (PauseKind::Full, Scope::Whole, "Full GC"),
            false => (PauseKind::Young, Scope::Young, "Incremental GC"),
        };
        if let Some(interval) = extent.interval() {
            out.observe_pause(interval);
            out.run.info.clock = Some(clock);
            cover(&mut out.run.info, &[Signal::Timestamps]);
        }
        self.collections = self.collections.wrapping_add(1);
        let mut pause = Pause::new(extent, kind, out.intern(label.as_bytes()), out.position);
        pause.cycle = Some(GcId(collection.number.unwrap_or(self.collections)));
        pause.cause =
            collection.reason.map(|&(words, kind)| Cause::new(kind, out.intern(words.as_bytes())));
        out.push(Record::Pause(pause, &[]));
        out.cycle_of(&pause, scope);

        let Some((before, after)) = collection.used else { return };
        let info = &mut out.run.info;
        cover(info, &[Signal::Heap]);
        // Only the new form, which has both a number and a stamp in each line, can give spaces.
        if collection.number.and(collection.end).is_some() && !info.coverage.has(Signal::Spaces) {
            let coverage = Coverage::complete_if(!spaces.is_empty(), "-XX:+VerboseGC");
            info.coverage.set(Signal::Spaces, coverage);
        }
        let (start, end, losses) = (extent.start, extent.end(), out.run.damage_seen);
        let mut sample = HeapSample::new(before, after, out.position);
        (sample.start, sample.end, sample.cycle) = (start, end, pause.cycle);
        sample.follows_old_collection = collection.is_full;
        out.push(Record::Heap(sample, spaces));
        let reading = Reading { start: end, end, before, after, allocated_during: Some(0), losses };
        self.allocation.measure(reading, out);
        let old = spaces.iter().find(|it| it.space == Space::Old && !collection.is_full);
        self.promotion.measure(reading, old.map(|old| old.after.saturating_sub(old.before)), out);
    }
}
