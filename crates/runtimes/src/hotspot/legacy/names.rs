//! The names that follow an opening bracket.

use gcscope_model::Space;

use super::prefixes::Prefixes;
use super::token::{Family, Generation, Note};

const fn timed(name: &'static str, space: Space, family: Family) -> Generation {
    Generation { name, space, family: Some(family), timed: true, note: None }
}

const fn untimed(name: &'static str, space: Space, family: Option<Family>) -> Generation {
    Generation { name, space, family, timed: false, note: None }
}

const fn marking(name: &'static str, note: Note) -> Generation {
    Generation { note: Some(note), ..untimed(name, Space::Old, Some(Family::Cms)) }
}

/// A name comes before any that it begins with. `AS` is for CMS's adaptive size policy.
pub(super) static GENERATIONS: [Generation; 18] = [
    timed("ParNew", Space::Young, Family::ParNew),
    timed("ASParNew", Space::Young, Family::ParNew),
    timed("DefNew", Space::Young, Family::DefNew),
    untimed("PSYoungGen", Space::Young, Some(Family::Parallel)),
    untimed("ParOldGen", Space::Old, Some(Family::Parallel)),
    untimed("PSOldGen", Space::Old, Some(Family::Parallel)),
    untimed("PSPermGen", Space::Metaspace, Some(Family::Parallel)),
    untimed("Metaspace", Space::Metaspace, None),
    untimed("Perm", Space::Metaspace, None),
    untimed("CMS Perm", Space::Metaspace, Some(Family::Cms)),
    untimed("ASCMS Perm", Space::Metaspace, Some(Family::Cms)),
    timed("Tenured", Space::Old, Family::Tenured),
    timed("CMS", Space::Old, Family::Cms),
    timed("ASCMS", Space::Old, Family::Cms),
    marking("1 CMS-initial-mark", Note::InitialMark),
    marking("1 ASCMS-initial-mark", Note::InitialMark),
    marking("1 CMS-remark", Note::Remark),
    marking("1 ASCMS-remark", Note::Remark),
];

pub(super) static GENERATION_NAMES: Prefixes = Prefixes::new(
    &const {
        let (mut names, mut index) = ([""; GENERATIONS.len()], 0);
        while index < names.len() {
            names[index] = GENERATIONS[index].name;
            index += 1;
        }
        names
    },
);

/// Steps that can hold other output, and so must be known where no stamp marks them.
pub(super) static ENCLOSING_STEPS: Prefixes = Prefixes::new(&[
    "Rescan (parallel)",
    "Rescan (non-parallel)",
    "grey object rescan",
    "root rescan",
    "weak refs processing",
    "class unloading",
    "GC ref-proc",
    "Finalize Marking",
    "Unloading",
    "SoftReference",
    "WeakReference",
    "FinalReference",
    "PhantomReference",
    "JNI Weak Reference",
    "Preclean",
    "Class Histogram",
    "Heap Dump",
    "pre compact",
    "marking phase",
    "par mark",
    "reference processing",
    "summary phase",
    "compaction phase",
    "par compact",
]);

pub(super) static SHENANDOAH_STEPS: Prefixes = Prefixes::new(&[
    "Pause Init ",
    "Pause Final ",
    "Pause Degenerated",
    "Pause Full",
    "Concurrent reset",
    "Concurrent marking",
    "Concurrent precleaning",
    "Concurrent cleanup",
    "Concurrent evacuation",
    "Concurrent update references",
    "Concurrent traversal",
    "Concurrent uncommit",
]);
