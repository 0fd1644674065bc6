//! The questions that are asked of every run.

macro_rules! checks {
    ($($variant:ident = $name:literal, $title:literal, $phrase:literal;)+) => {
        /// One question that is asked of every run. docs/findings.md describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Check {
            $(#[doc = $title] $variant,)+
        }

        impl Check {
            /// Every check, in order of declaration.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// The id used in machine-readable output.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// A heading of a few words.
            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$variant => $title,)+
                }
            }

            /// The words that follow "the likeliest cause is".
            pub(super) fn phrase(self) -> &'static str {
                match self {
                    $(Self::$variant => $phrase,)+
                }
            }
        }
    };
}

checks! {
    HeapExhausted = "heap-exhausted", "Heap exhausted",
        "an exhausted heap";
    FallbackFullGc = "fallback-full-gc", "Fallback full collections",
        "concurrent collection that does not finish in time";
    EvacuationFailure = "evacuation-failure", "Evacuation failures",
        "too little free room to copy live objects to";
    AllocationStall = "allocation-stall", "Allocation stalls",
        "allocation that outruns the collector";
    DegeneratedCycle = "degenerated-cycle", "Degenerated cycles",
        "allocation that outruns the collector";
    ConcurrentSaturated = "concurrent-saturated", "Concurrent collector saturated",
        "a collector that cannot keep up with allocation";
    PauseOverhead = "pause-overhead", "High pause overhead",
        "the time spent in pauses";
    PauseGoalMissed = "pause-goal-missed", "Long or clustered pauses",
        "the length of pauses";
    CrowdedHeap = "crowded-heap", "Crowded heap",
        "a heap too small for its live data";
    GrowingLiveSet = "growing-live-set", "Suspected leak",
        "a suspected leak";
    HumongousAllocation = "humongous-allocation", "Humongous allocation",
        "the allocation of humongous objects";
    PrematurePromotion = "premature-promotion", "Premature promotion",
        "premature promotion";
    FrequentYoung = "frequent-young", "Frequent young collections",
        "too high an allocation rate for the young generation";
    MetaspacePressure = "metaspace-pressure", "Metaspace pressure",
        "metaspace filling with classes";
    ExplicitGc = "explicit-gc", "Requested collections",
        "collections that the program or a tool asks for";
    StarvedCollector = "starved-collector", "Starved collector",
        "a lack of CPU, swapping or slow I/O during pauses";
    KernelHeavyPauses = "kernel-heavy-pauses", "Kernel-heavy pauses",
        "time spent in the kernel during pauses";
    SafepointOverhead = "safepoint-overhead", "Safepoint overhead",
        "time lost at safepoints, outside the collections themselves";
    GcLocker = "gc-locker", "JNI critical regions",
        "native code that holds off collections";
    SlowReferenceProcessing = "slow-reference-processing", "Slow reference processing",
        "slow reference processing";
    ConcurrentMarkLate = "concurrent-mark-late", "Late concurrent marking",
        "concurrent marking that finishes too late";
    Percolation = "percolation", "Scavenges turned global",
        "too little room in the old generation";
    WorkStackOverflow = "work-stack-overflow", "Mark stack overflow",
        "overflow of the mark stack";
    WorkerImbalance = "worker-imbalance", "Idle workers",
        "work that is not shared among the workers";
}
