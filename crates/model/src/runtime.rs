//! What a runtime tells the diagnoses about itself, so that they need not know which it is.

use std::fmt::Debug;

use crate::sizing::Sizer;
use crate::{Change, Remedy, RunInfo};

/// A family of runtimes that take the same options.
pub trait Runtime: Debug + Sync {
    /// Tells it from the others.
    fn name(&self) -> &'static str;

    /// What sizes its heap. `None` if it has no limit to set.
    fn sizer(&self) -> Option<&'static dyn Sizer> {
        None
    }

    /// How the collector of `run` works. Empty if that is unknown.
    fn traits(&self, _run: &RunInfo) -> Vec<Trait> {
        Vec::new()
    }

    /// What reports call the collector of `run`, if not by its name.
    fn collector_title(&self, _run: &RunInfo) -> Option<&'static str> {
        None
    }

    /// What its users call the parts of their collector.
    fn terms(&self) -> Terms {
        Terms::USUAL
    }

    /// How to apply `remedy` to `run`. `None` if it cannot be, or already is.
    fn advise(&self, remedy: Remedy, _run: &RunInfo) -> Option<Change> {
        remedy.suits_any_runtime().then(|| Change::of(remedy))
    }

    /// The option that would have recorded `detail`.
    fn option_to_record(&self, _detail: Detail, _run: &RunInfo) -> Option<&'static str> {
        None
    }
}

impl PartialEq for dyn Runtime {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for dyn Runtime {}

/// A runtime whose options are unknown. It gets advice in words alone.
#[derive(Debug)]
pub struct OtherRuntime;

impl Runtime for OtherRuntime {
    fn name(&self) -> &'static str {
        "other"
    }
}

/// A runtime's names for things that reports mention. Each is a noun that takes an `s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    /// A collection of new objects alone.
    pub young_collection: &'static str,
    /// The room that new objects may fill between two of those.
    pub young_space: &'static str,
    /// A collection that shows how much stays alive.
    pub old_collection: &'static str,
    /// One that does so in a single pause.
    pub full_collection: &'static str,
    /// The pause that begins concurrent marking.
    pub initial_mark: &'static str,
    /// The pause that ends it.
    pub final_mark: &'static str,
    /// What sets a limit to the heap.
    pub heap_limit: &'static str,
    /// A stop of all threads, for GC or not.
    pub safepoint: &'static str,
}

impl Terms {
    /// Those of most JVMs.
    pub const USUAL: Self = Self {
        young_collection: "young collection",
        young_space: "young generation",
        old_collection: "old collection",
        full_collection: "full collection",
        initial_mark: "initial mark pause",
        final_mark: "remark pause",
        heap_limit: "its limit",
        safepoint: "safepoint",
    };
}

/// Something that a check needs and an input may leave out, finer than a [`Signal`](crate::Signal).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Why each collection began.
    Causes,
    /// When concurrent cycles began and ended.
    CycleLengths,
    /// The most that the heap may grow to.
    HeapMax,
    /// The time that pauses spent on weak references and finalizers.
    ReferenceTimes,
}

/// One fact about how a collector works. It decides which checks apply, and how they read the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// The old generation has room of its own, which can fill while the heap has more.
    FixedGenerations,
    /// The collector moves room between the generations as it needs to.
    FlexibleGenerations,
    /// An option keeps it from doing so.
    PinnedYoung,
    /// Its young collections run beside the program too.
    ConcurrentYoung,
    /// Full collections are its ordinary way to collect the old generation.
    RoutineFullPauses,
    /// It needs a full collection only when it has fallen behind.
    AvoidsFullPauses,
    /// Its pauses should not grow with the heap.
    ShortPauses,
    /// It works on one thread.
    SingleThreaded,
    /// It runs each concurrent cycle as fast as it can, so cycles without a break mean trouble.
    CyclesAtFullSpeed,
    /// It marks in short pauses, which it does not account for as it does for concurrent marking.
    MarksInIncrements,
    /// It frees what marking found over the next few collections.
    FreesAfterMarking,
    /// Only a full collection joins up its free space.
    LeavesHoles,
    /// It can run out of regions to copy live objects to.
    EvacuationCanFail,
    /// It makes threads wait when memory runs out.
    StallsThreads,
    /// It slows threads down when it falls behind, and then finishes the cycle in a pause.
    PacesAndDegenerates,
    /// A young collection becomes a global one when the old generation lacks room.
    Percolates,
    /// Its mark stack can overflow.
    BoundedMarkStack,
    /// Objects of half a region or more are allocated apart.
    HumongousObjects,
    /// It processes references beside the program, and records no CPU times for its pauses.
    MostlyConcurrent,
    /// Class metadata lies outside the heap, and sets off collections.
    ClassMetadata,
    /// So does compiled code.
    CodeCache,
    /// Native code can hold off its collections.
    CriticalRegions,
    /// Soft references keep objects until memory is short.
    SoftReferences,
    /// The runtime stops all threads for work other than GC.
    Safepoints,
    /// Its other stops of all threads are a profiler's, and say nothing about the program.
    ProfilerStops,
    /// The heap grows with the data, and is usually far from its limit. So its size says nothing
    /// about the room that is left, and a higher limit helps only once it has been reached.
    GrowsOnDemand,
    /// It lets the heap grow to a goal between collections: a multiple of what stayed alive, unless
    /// a soft limit is lower.
    HeapGoal,
    /// The room for new objects has a size of its own, whatever the size of the heap.
    YoungBudget,
    /// Once objects have survived, it allocates the like straight in the old generation.
    Pretenures,
    /// It collects the old generation beside the program or in a pause, as it sees fit.
    MayBlockForOld,
    /// Large objects have a heap of their own, which only an old collection frees.
    LargeObjectHeap,
    /// Buffers outside the heap count towards the next old collection.
    CountsExternalMemory,
    /// Reference counts free most objects. It looks only for cycles, whenever enough objects have
    /// been added, and knows no sizes.
    CountsObjects,
}
