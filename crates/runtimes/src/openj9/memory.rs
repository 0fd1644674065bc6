//! The heap as a `mem-info` describes it.

use std::num::NonZeroU64;

use gcscope_model::{Fragmentation, GcId, HeapSample, Nanos, Position, Record, Space, SpaceUse};

use super::element::Inner;
use super::tag::Tag;
use crate::common::run::Writer;

/// The spaces that are reported, by the runtime's names.
const SPACES: [(&[u8], Space); 4] = [
    (b"nursery", Space::Young),
    (b"eden", Space::Eden),
    (b"tenure", Space::Old),
    (b"loa", Space::LargeObjectArea),
];

#[derive(Clone, Copy, Debug)]
struct Area {
    free: u64,
    total: u64,
}

impl Area {
    fn new(free: u64, total: u64) -> Option<Self> {
        (free <= total).then_some(Self { free, total })
    }

    fn of(tag: &Tag<'_>) -> Option<Self> {
        Self::new(tag.number("free")?, tag.number("total")?)
    }

    fn taken(self) -> u64 {
        self.total - self.free
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Memory {
    heap: Option<Area>,
    spaces: [Option<Area>; SPACES.len()],
    /// The survivor space is empty between scavenges, yet the runtime does not count it as free.
    reserved: u64,
    micro_fragmented: Option<u64>,
    macro_fragmented: Option<u64>,
}

impl Memory {
    pub(super) fn whole(free: u64, total: u64) -> Self {
        Self { heap: Area::new(free, total), ..Self::default() }
    }

    pub(super) fn add(&mut self, inner: Inner, tag: &Tag<'_>) {
        match (inner, tag.value("type")) {
            (Inner::MemInfo, _) => self.heap = Area::of(tag),
            (Inner::Mem, Some(b"survivor")) => match Area::of(tag) {
                Some(survivor) => self.reserved = survivor.taken(),
                None => self.heap = None,
            },
            // In the middle of a concurrent scavenge the figures do not show what is in use.
            (Inner::Mem, Some(b"evacuate")) => self.heap = None,
            (Inner::Mem, Some(name)) => {
                if let Some(index) = SPACES.iter().position(|(known, _)| *known == name) {
                    self.spaces[index] = Area::of(tag);
                }
                if name == b"tenure" {
                    self.micro_fragmented = tag.number("micro-fragmented");
                    self.macro_fragmented = tag.number("macro-fragmented");
                }
            }
            _ => {}
        }
    }

    pub(super) fn used(&self) -> Option<u64> {
        self.heap?.taken().checked_sub(self.reserved)
    }

    /// `gcscope-emit` describes a heap of no size where it was given no reading.
    pub(super) fn is_stated(&self) -> bool {
        self.heap.is_none_or(|heap| heap.total > 0)
    }

    pub(super) fn has_spaces(&self) -> bool {
        self.spaces.iter().any(Option::is_some)
    }

    fn tenure(&self) -> Option<Area> {
        let mut areas = SPACES.iter().zip(self.spaces);
        areas.find_map(|((_, space), area)| area.filter(|_| *space == Space::Old))
    }

    pub(super) fn old_growth_since(&self, earlier: &Self) -> Option<u64> {
        Some(self.tenure()?.taken().saturating_sub(earlier.tenure()?.taken()))
    }

    /// Reports the estimates of fragmentation, which come with only some readings.
    pub(super) fn write_fragmentation(&self, cycle: Option<GcId>, out: &mut Writer<'_>) {
        if let (Some(tenure), Some(_)) =
            (self.tenure(), self.micro_fragmented.or(self.macro_fragmented))
        {
            let mut estimate = Fragmentation::new(out.time, cycle, tenure.free, out.position);
            (estimate.micro, estimate.macro_) = (self.micro_fragmented, self.macro_fragmented);
            out.push(Record::Fragmentation(estimate));
        }
    }

    fn used_in(&self, space: Space, area: Area) -> u64 {
        area.taken().saturating_sub(if space == Space::Young { self.reserved } else { 0 })
    }
}

/// The heap at one moment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Snapshot {
    pub(super) memory: Memory,
    pub(super) time: Option<Nanos>,
    pub(super) position: Position,
}

/// Reports the heap around a collection, and returns whether both readings could be used.
pub(super) fn write_sample(
    (before, after): (Snapshot, Snapshot),
    cycle: Option<GcId>,
    follows_old_collection: bool,
    out: &mut Writer<'_>,
) -> bool {
    let (old, new) = (&before.memory, &after.memory);
    let Some((used_before, used_after)) = old.used().zip(new.used()) else { return false };
    let mut sample = HeapSample::new(used_before, used_after, before.position);
    (sample.start, sample.end, sample.cycle) = (before.time, after.time, cycle);
    sample.committed = new.heap.and_then(|heap| NonZeroU64::new(heap.total));
    sample.follows_old_collection = follows_old_collection;

    let mut uses = [SpaceUse::new(Space::Old, 0, 0, None); SPACES.len()];
    let mut count = 0;
    for (index, &(_, space)) in SPACES.iter().enumerate() {
        if let Some((first, last)) = old.spaces[index].zip(new.spaces[index]) {
            let (used_before, used_after) = (old.used_in(space, first), new.used_in(space, last));
            uses[count] = SpaceUse::new(space, used_before, used_after, Some(last.total));
            count += 1;
        }
    }
    out.push(Record::Heap(sample, &uses[..count]));
    true
}
