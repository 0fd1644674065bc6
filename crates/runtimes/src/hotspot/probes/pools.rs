//! The memory-pool probes, which fire for every pool as a collection begins and again as it ends.

use gcscope_model::{Collector, Nanos, PauseKind, Position, Scope, Space};

use crate::capture::hit::Hit;

/// HotSpot has up to nine.
const MAX_POOLS: usize = 32;

/// What the name of a memory manager says about the collections that it reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manager {
    Pauses(PauseKind),
    Cycles(Scope),
    /// Reports both CMS's cycles and its full collections.
    Cms,
    /// Reports pauses that their operations already show.
    Steps,
}

impl Manager {
    pub(super) fn named(name: &str) -> Self {
        match name {
            "Copy" | "ParNew" | "PS Scavenge" | "G1 Young Generation" => {
                Self::Pauses(PauseKind::Young)
            }
            "MarkSweepCompact" | "PS MarkSweep" | "G1 Old Generation" => {
                Self::Pauses(PauseKind::Full)
            }
            "ConcurrentMarkSweep" => Self::Cms,
            "G1 Concurrent GC" => Self::Steps,
            "ZGC Minor Cycles" => Self::Cycles(Scope::Young),
            "ZGC" => Self::Cycles(Scope::Whole),
            _ if name.ends_with(" Cycles") => Self::Cycles(Scope::Whole),
            _ if name.ends_with(" Pauses") => Self::Steps,
            _ => Self::Pauses(PauseKind::Other),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Area {
    Space(Space),
    /// All of a heap that has no generations.
    Heap,
    /// Compiled code, or the part of metaspace that holds classes.
    Outside,
    Unknown,
}

/// What a pool holds, and the collector if only one has such a pool.
pub(super) fn classify(pool: &str) -> (Area, Option<Collector>) {
    let old = |collector| (Area::Space(Space::Old), Some(collector));
    let space = match pool {
        "Tenured Gen" => return old(Collector::Serial),
        "PS Old Gen" => return old(Collector::Parallel),
        "CMS Old Gen" => return old(Collector::Cms),
        "G1 Old Gen" => return old(Collector::G1),
        "ZGC Old Generation" => return old(Collector::ZgcGenerational),
        "Shenandoah Old Gen" => return old(Collector::ShenandoahGenerational),
        "ZHeap" => return (Area::Heap, Some(Collector::Zgc)),
        "Shenandoah" => return (Area::Heap, Some(Collector::Shenandoah)),
        "ZGC Young Generation" | "Shenandoah Young Gen" => Space::Young,
        _ if pool.ends_with("Eden Space") => Space::Eden,
        _ if pool.ends_with("Survivor Space") => Space::Survivor,
        _ if pool == "Metaspace" || pool.ends_with("Perm Gen") => Space::Metaspace,
        _ if ["Code", "Compressed Class", "Perm Gen ["].iter().any(|s| pool.starts_with(s)) => {
            return (Area::Outside, None);
        }
        _ => return (Area::Unknown, None),
    };
    (Area::Space(space), None)
}

/// One pool at one moment. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pool {
    /// Stands for its name.
    id: Option<u64>,
    pub(super) area: Area,
    pub(super) used: u64,
    pub(super) committed: u64,
    pub(super) max: Option<u64>,
}

impl Pool {
    pub(super) fn read(hit: &Hit<'_>, area: Area) -> Self {
        // An undefined size is all ones.
        let size = |index| hit.unsigned(index).filter(|&size| size < 1 << 56);
        let sizes = size(5).zip(size(6));
        let (used, committed) = sizes.unwrap_or_default();
        let area = if sizes.is_some() { area } else { Area::Unknown };
        Self { id: hit.unsigned(2), area, used, committed, max: size(7) }
    }

    pub(super) fn is_in_heap(&self) -> bool {
        !matches!(self.area, Area::Outside | Area::Space(Space::Metaspace))
    }
}

/// The hits of one manager around one collection.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) manager: Manager,
    pub(super) thread: u32,
    pub(super) position: Position,
    pub(super) start: Option<Nanos>,
    pub(super) end: Option<Nanos>,
    pub(super) before: Vec<Pool>,
    pub(super) after: Vec<Pool>,
}

impl Group {
    pub(super) fn new(manager: Manager, thread: u32, position: Position) -> Self {
        let (before, after) = (Vec::new(), Vec::new());
        Self { manager, thread, position, start: None, end: None, before, after }
    }

    /// Returns false if `pool` must belong to a later collection.
    pub(super) fn begin(&mut self, pool: Pool, time: Nanos) -> bool {
        let fits = self.after.is_empty() && has_room(&self.before, pool);
        if fits {
            self.start.get_or_insert(time);
            self.before.push(pool);
        }
        fits
    }

    /// Likewise.
    pub(super) fn end(&mut self, pool: Pool, time: Nanos) -> bool {
        let fits = has_room(&self.after, pool);
        if fits {
            self.end = Some(time);
            self.after.push(pool);
        }
        fits
    }

    /// Whether the last pool that began has ended.
    pub(super) fn is_over(&self) -> bool {
        self.after
            .last()
            .zip(self.before.last())
            .is_some_and(|(after, before)| after.id == before.id)
    }

    /// Whether every pool is understood and was read at both ends.
    pub(super) fn is_whole(&self) -> bool {
        let key = |pool: &Pool| (pool.id, pool.area);
        self.before.iter().map(key).eq(self.after.iter().map(key))
            && self.after.iter().all(|pool| pool.area != Area::Unknown)
            && self.after.iter().any(Pool::is_in_heap)
    }
}

fn has_room(pools: &[Pool], new: Pool) -> bool {
    pools.len() < MAX_POOLS && pools.iter().all(|pool| pool.id.is_none() || pool.id != new.id)
}
