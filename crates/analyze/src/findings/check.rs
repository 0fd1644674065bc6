//! The questions that are asked of every run.

macro_rules! checks {
    ($($variant:ident = $name:literal, $title:literal;)+) => {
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
        }
    };
}

checks! {
    HeapExhausted = "heap-exhausted", "Heap exhausted";
    FallbackFullGc = "fallback-full-gc", "Fallback full collections";
    EvacuationFailure = "evacuation-failure", "Evacuation failures";
    AllocationStall = "allocation-stall", "Allocation stalls";
    DegeneratedCycle = "degenerated-cycle", "Degenerated cycles";
    ConcurrentSaturated = "concurrent-saturated", "Concurrent collector saturated";
    PauseOverhead = "pause-overhead", "High pause overhead";
    PauseGoalMissed = "pause-goal-missed", "Long or clustered pauses";
    CrowdedHeap = "crowded-heap", "Crowded heap";
    GrowingLiveSet = "growing-live-set", "Suspected leak";
    HumongousAllocation = "humongous-allocation", "Humongous allocation";
    PrematurePromotion = "premature-promotion", "Premature promotion";
    FrequentYoung = "frequent-young", "Frequent young collections";
    MetaspacePressure = "metaspace-pressure", "Metaspace pressure";
    ExplicitGc = "explicit-gc", "Requested collections";
    StarvedCollector = "starved-collector", "Starved collector";
    KernelHeavyPauses = "kernel-heavy-pauses", "Kernel-heavy pauses";
    SafepointOverhead = "safepoint-overhead", "Safepoint overhead";
    GcLocker = "gc-locker", "JNI critical regions";
    SlowReferenceProcessing = "slow-reference-processing", "Slow reference processing";
    ConcurrentMarkLate = "concurrent-mark-late", "Late concurrent marking";
    Percolation = "percolation", "Scavenges turned global";
    WorkStackOverflow = "work-stack-overflow", "Mark stack overflow";
    WorkerImbalance = "worker-imbalance", "Idle workers";
}
