//! What to change, first in no runtime's words and then in one runtime's options.

use crate::{Nanos, Space};

/// A step that a diagnosis proposes. Sizes are in bytes, and `None` where the input gives no basis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// A maximum heap of this size.
    LargerHeap(Option<u64>),
    /// A heap that starts at this size.
    LargerInitialHeap(u64),
    /// A heap that fits in the machine's memory, and is at least this size.
    HeapThatFits(u64),
    /// Let the heap grow further between collections.
    MoreHeapGrowth {
        /// By about how many times.
        factor: u32,
        /// What stays alive.
        live: u64,
        /// What the heap grows to now.
        goal: u64,
    },
    /// More memory for the machine or the container.
    MoreMemory,
    /// More room for new objects.
    LargerYoung {
        /// The size of the young generation.
        young: u64,
        /// The maximum heap, if that has to grow with it.
        heap: Option<u64>,
    },
    /// A young generation of this size, which leaves more to the old one.
    SmallerYoung(u64),
    /// Let the collector size the young generation.
    UnpinYoung,
    /// More room for new objects, where that is no part of the heap's size.
    LargerYoungBudget {
        /// The room that they have.
        now: u64,
        /// By about how many times to enlarge it.
        factor: u32,
    },
    /// Let more objects be added between collections.
    HigherObjectThreshold,
    /// Keep collections away from the objects that start-up leaves.
    FreezeStartUpObjects,
    /// Reuse large objects.
    PoolLargeObjects,
    /// Collect the old generation beside the program.
    ConcurrentOldCollections,
    /// More of the young generation for survivors.
    LargerSurvivors,
    /// Regions of up to this size.
    LargerRegions(u64),
    /// This shorter goal for pauses.
    StricterPauseGoal(Nanos),
    /// This longer one.
    LooserPauseGoal(Nanos),
    /// Start concurrent cycles at this lower percentage of the old generation.
    EarlierCycles(u8),
    /// Start them at this higher one.
    LaterCycles(u8),
    /// Stop spreading concurrent cycles out.
    FullSpeedCycles,
    /// This many threads for work beside the program.
    MoreConcurrentThreads(u32),
    /// More threads in pauses: this many, if the CPUs are known.
    MoreThreads(Option<u32>),
    /// Only this many threads in pauses.
    FewerThreads(u32),
    /// Full collections on all threads, as young ones are.
    ParallelFullCollections,
    /// Process references on all threads.
    ParallelReferences,
    /// Break up work that one thread does while the others wait.
    ShareWork,
    /// Less work in the pause that begins marking.
    ShorterInitialMark,
    /// Less work in the pause that ends it.
    ShorterRemark {
        /// It ran on one thread.
        serial: bool,
    },
    /// A larger stack for marking.
    LargerMarkStack,
    /// A collector with shorter pauses.
    ShorterPauseCollector,
    /// A collector that compacts without a full collection.
    CompactingCollector,
    /// The same collector, with generations.
    GenerationalCollector,
    /// Run the collections that the program asks for beside it.
    ConcurrentRequests,
    /// Ignore the program's requests.
    IgnoreRequests,
    /// Slow down the runtime's own timer, if it has one of this period that asks for collections.
    SlowerTimer(Nanos),
    /// Raise the limit of a space outside the heap, given the most that it held.
    HigherLimit(Space, Option<u64>),
    /// Let class metadata grow further before it sets off a collection, given the most that it held.
    HigherMetadataThreshold(Option<u64>),
    /// More room for compiled code.
    LargerCodeCache,
    /// Clear soft references that have gone unused for about this long.
    ExpireSoftReferences(Nanos),
    /// Let allocations wait longer for native code.
    WaitLongerForNativeCode,
    /// Touch the whole heap at start-up.
    PreTouchHeap,
    /// Write the log from another thread.
    LogAsynchronously,
    /// Have long loops check whether they should stop.
    PollInLoops,
    /// Find what fills the heap.
    FindHeapContents,
    /// Find what the program allocates.
    FindAllocations,
    /// Find the code that asks for collections.
    FindRequests,
    /// Find why pauses that should be short are not.
    FindWhyPausesWait,
    /// Find why the pauses around concurrent marking are long.
    FindSlowMarking,
    /// Find which classes pile up.
    FindLoadedClasses,
    /// Find the threads that take this long to stop.
    FindSlowThread(Nanos),
    /// Find what the threads are stopped for.
    FindSafepointOperations,
    /// Something that no option does, as a sentence without its full stop.
    ByHand(&'static str),
}

impl Remedy {
    /// Whether it is worth saying even where no option for it is known.
    pub fn suits_any_runtime(self) -> bool {
        use Remedy::*;
        matches!(
            self,
            LargerHeap(_)
                | LargerYoung { .. }
                | EarlierCycles(_)
                | FewerThreads(_)
                | ShareWork
                | MoreMemory
                | PoolLargeObjects
                | FindHeapContents
                | FindAllocations
                | FindRequests
                | FindWhyPausesWait
                | FindSlowMarking
                | ByHand(_)
        )
    }

    /// Whether it only finds out more, and so gains nothing by itself.
    pub fn only_investigates(self) -> bool {
        use Remedy::*;
        matches!(
            self,
            FindHeapContents
                | FindAllocations
                | FindRequests
                | FindWhyPausesWait
                | FindSlowMarking
                | FindLoadedClasses
                | FindSlowThread(_)
                | FindSafepointOperations
                | ByHand(_)
        )
    }

    /// Whether it replaces the collector, which no tuning of the old one goes with.
    pub fn changes_collector(self) -> bool {
        matches!(self, Self::ShorterPauseCollector | Self::CompactingCollector)
    }

    /// Whether the process would use more memory.
    pub fn takes_memory(self) -> bool {
        use Remedy::*;
        matches!(
            self,
            LargerHeap(_)
                | LargerInitialHeap(_)
                | MoreHeapGrowth { .. }
                | LargerYoung { .. }
                | LargerYoungBudget { .. }
        )
    }

    /// What to do and what it costs, for a runtime that has no better words.
    #[rustfmt::skip]
    fn words(self) -> (&'static str, &'static str) {
        use Remedy::*;
        const NEW_COLLECTOR: &str = "Expect it to use more CPU and memory, so test it under load";
        match self {
            LargerHeap(_) => ("Enlarge the heap", "It takes more memory"),
            LargerInitialHeap(_) => ("Start with a larger heap, since it never grew to its maximum", "The memory is taken from the start"),
            HeapThatFits(_) => ("Shrink the heap, which does not fit in the machine's memory", "Collections will come more often"),
            MoreHeapGrowth { .. } => ("Let the heap grow further between collections", "It takes more memory"),
            MoreMemory => ("Give the machine or container more memory", ""),
            LargerYoung { .. } | LargerYoungBudget { .. } => ("Enlarge the young generation", "Each young pause may be longer"),
            HigherObjectThreshold => ("Let more objects be added between collections", "Garbage in cycles is freed later"),
            FreezeStartUpObjects => ("Keep collections away from the objects that start-up leaves", "Garbage in cycles among them is never freed"),
            PoolLargeObjects => ("Reuse the large arrays and buffers, or split them", ""),
            ConcurrentOldCollections => ("Collect the old generation beside the program", "It takes a little more CPU and memory"),
            SmallerYoung(_) => ("Shrink the young generation, which leaves too little of the heap to the old one", "Young collections will come more often"),
            UnpinYoung => ("Let the collector size the young generation, which an option has fixed", ""),
            LargerSurvivors => ("Give survivors more of the young generation", "Young collections will come a little more often"),
            LargerRegions(_) => ("Use larger regions, so that fewer objects are humongous", "A little more of the heap is wasted"),
            StricterPauseGoal(_) => ("Give the collector your pause goal", "It will collect more often"),
            LooserPauseGoal(_) => ("Relax the pause goal, which keeps the young generation small", "Single pauses will be longer"),
            EarlierCycles(_) => ("Start concurrent cycles earlier", "More cycles will use more CPU"),
            LaterCycles(_) => ("Start concurrent cycles later", "Less of the heap is left for bursts"),
            FullSpeedCycles => ("Turn off incremental mode, which spreads each cycle out until it finishes too late", "Cycles take more CPU while they run"),
            MoreConcurrentThreads(_) => ("Give concurrent cycles more threads", "They take CPU from the program while they run"),
            MoreThreads(_) => ("Collect on more threads", "That needs CPUs to run them on"),
            FewerThreads(_) => ("Use no more GC threads than there are CPUs", ""),
            ParallelFullCollections => ("Run full collections on all GC threads", ""),
            ParallelReferences => ("Process references on all GC threads", ""),
            ShareWork => ("Split that work into more packets, or break up the long chain of objects behind it", ""),
            ShorterInitialMark => ("Have the initial mark wait for a young collection", "Cycles may start a little later"),
            ShorterRemark { .. } => ("Empty the young generation before each remark", "Each cycle gains one young collection"),
            LargerMarkStack => ("Start with a larger mark stack", "It takes a little memory outside the heap"),
            ShorterPauseCollector => ("Switch to a collector with shorter pauses", NEW_COLLECTOR),
            CompactingCollector => ("Switch to a collector that compacts as it goes", NEW_COLLECTOR),
            GenerationalCollector => ("Switch on the collector's generational mode", ""),
            ConcurrentRequests => ("Run requested collections beside the program", "Each still uses CPU, and the thread that asked still waits"),
            IgnoreRequests => ("Ignore the program's requests for collections", ""),
            SlowerTimer(_) => ("Slow down the timer that asks for them", ""),
            HigherLimit(..) => ("Raise the limit", "It takes more memory outside the heap"),
            HigherMetadataThreshold(_) => ("Raise the size at which class metadata sets off a collection", "Unused classes stay loaded for longer"),
            LargerCodeCache => ("Enlarge the code cache", "Only the part that fills takes memory"),
            ExpireSoftReferences(_) => ("Clear unused soft references sooner", "The cache that they hold will miss more often"),
            WaitLongerForNativeCode => ("Let allocations wait longer for native code", ""),
            PreTouchHeap => ("Touch the whole heap at start-up", "The program starts more slowly"),
            LogAsynchronously => ("Write the GC log from another thread, in case its disk is slow", ""),
            PollInLoops => ("Make compiled loops check for safepoints", "Tight loops run a little more slowly"),
            FindHeapContents => ("Compare two heap dumps, taken some time apart, to see what piles up", ""),
            FindAllocations => ("Profile allocation, to find what the program need not allocate or keep", ""),
            FindRequests => ("Find the code that asks, and remove the request", ""),
            FindWhyPausesWait => ("Look for a lack of CPU, swapping, or very many threads: this collector's pauses should be short at any heap size", ""),
            FindSlowMarking => ("See which phase of these pauses is slow: many threads, classes to unload and weak references are the usual reasons", ""),
            FindLoadedClasses => ("Look for a class loader that leaks, or classes that are generated without end", ""),
            FindSlowThread(_) => ("Find the thread that is slow to stop", ""),
            FindSafepointOperations => ("Find out what the program is stopped for", ""),
            ByHand(action) => (action, ""),
        }
    }
}

/// A [`Remedy`] as one runtime applies it. Its sentences have no final full stop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// What to do.
    pub action: String,
    /// What that costs. Empty if nothing worth saying.
    pub cost: String,
    /// The options to add.
    pub options: Vec<String>,
    /// The options to take off first, each whole or up to its value.
    pub remove: Vec<String>,
}

impl Change {
    /// `remedy` in general words, with no options yet.
    pub fn of(remedy: Remedy) -> Self {
        let (action, cost) = remedy.words();
        Self { action: action.into(), cost: cost.into(), options: Vec::new(), remove: Vec::new() }
    }

    /// With other words for the action.
    pub fn worded(self, action: impl Into<String>) -> Self {
        Self { action: action.into(), ..self }
    }

    /// With other words for the cost.
    pub fn costing(self, cost: impl Into<String>) -> Self {
        Self { cost: cost.into(), ..self }
    }

    /// With `options` to add, which spaces separate.
    pub fn adding(mut self, options: impl AsRef<str>) -> Self {
        self.options.extend(options.as_ref().split_whitespace().map(str::to_owned));
        self
    }

    /// With `options` to take off.
    pub fn removing<'a>(mut self, options: impl IntoIterator<Item = &'a str>) -> Self {
        self.remove.extend(options.into_iter().map(str::to_owned));
        self
    }
}
