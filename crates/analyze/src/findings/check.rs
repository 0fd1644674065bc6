//! The questions that are asked of every run.

use super::context::Context;
use super::draft::Assessment;
use super::rules;

macro_rules! checks {
    ($($variant:ident = $name:literal, $rule:ident, $title:literal, $phrase:literal;)+) => {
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

            pub(super) fn assess(self, run: &Context<'_>) -> Assessment {
                match self {
                    $(Self::$variant => rules::$rule::assess(run),)+
                }
            }
        }
    };
}

checks! {
    HeapExhausted = "heap-exhausted", heap_exhausted, "Heap exhausted",
        "a heap that has run out";
    FallbackFullGc = "fallback-full-gc", fallback_full_gc, "Fallback full collections",
        "concurrent collection that does not finish in time";
    EvacuationFailure = "evacuation-failure", evacuation_failure, "Evacuation failures",
        "too little free room to copy live objects to";
    AllocationStall = "allocation-stall", allocation_stall, "Allocation stalls",
        "a program that allocates faster than the collector frees";
    DegeneratedCycle = "degenerated-cycle", degenerated_cycle, "Degenerated cycles",
        "a program that allocates faster than the collector frees";
    AllocationPacing = "allocation-pacing", allocation_pacing, "Threads slowed by pacing",
        "a program that allocates faster than the collector frees";
    ConcurrentSaturated = "concurrent-saturated", concurrent_saturated, "Concurrent cycles without a break",
        "concurrent collection that never stops";
    CollectorCpu = "collector-cpu", collector_cpu, "High GC CPU use",
        "collections that come so often that they take much of the CPU";
    PauseOverhead = "pause-overhead", pause_overhead, "High pause overhead",
        "the time spent in pauses";
    PauseGoalMissed = "pause-goal-missed", pause_goal_missed, "Long pauses",
        "the length of pauses";
    LongMarkingPauses = "long-marking-pauses", long_marking_pauses, "Long marking pauses",
        "the pauses that begin and end concurrent marking";
    BlockingFullGc = "blocking-full-gc", blocking_full_gc, "Blocking full collections",
        "collections of the whole heap that stop the program";
    FruitlessCollections = "fruitless-collections", fruitless_collections, "Collections that free nothing",
        "collections that go over live objects again and again, and free almost nothing";
    CrowdedHeap = "crowded-heap", crowded_heap, "Crowded heap",
        "too little room for the data that the program keeps";
    GrowingLiveSet = "growing-live-set", growing_live_set, "Suspected leak",
        "a suspected memory leak";
    SoftReferences = "soft-references", soft_references, "Soft references fill the heap",
        "a cache of soft references that fills the heap";
    Fragmentation = "fragmentation", fragmentation, "Fragmented old generation",
        "fragmentation of the old generation";
    HumongousAllocation = "humongous-allocation", humongous_allocation, "Humongous allocation",
        "the allocation of very large (humongous) objects";
    LargeObjectChurn = "large-object-churn", large_object_churn, "Large-object churn",
        "large arrays or buffers that are allocated and soon dropped";
    PrematurePromotion = "premature-promotion", premature_promotion, "Premature promotion",
        "short-lived objects that end up in the old generation";
    FrequentYoung = "frequent-young", frequent_young, "Frequent young collections",
        "a young generation that is too small for how fast the program allocates";
    MetaspacePressure = "metaspace-pressure", metaspace_pressure, "Metaspace pressure",
        "too little room for class metadata";
    CodeCachePressure = "code-cache-pressure", code_cache_pressure, "Code cache pressure",
        "too little room for compiled code";
    NativeMemory = "native-memory", native_memory, "Native memory exhausted",
        "a lack of native memory, outside the heap";
    ExplicitGc = "explicit-gc", explicit_gc, "Requested collections",
        "collections that the program or a tool asks for";
    StarvedCollector = "starved-collector", starved_collector, "Starved collector",
        "the machine: swapping, a lack of CPU or a slow disk";
    CpuThrottling = "cpu-throttling", cpu_throttling, "CPU throttling",
        "CPU throttling: the container keeps using up its CPU limit";
    CrowdedHost = "crowded-host", crowded_host, "Crowded host",
        "a crowded host: other processes take the CPUs that GC is waiting for";
    Swapping = "swapping", swapping, "Swapping",
        "swapping: pauses wait for memory to be read back in";
    KernelHeavyPauses = "kernel-heavy-pauses", kernel_heavy_pauses, "Kernel-heavy pauses",
        "the machine: pauses spend their time in the kernel";
    TooManyGcThreads = "too-many-gc-threads", too_many_gc_threads, "Too many GC threads",
        "more GC threads than there are CPUs";
    TooFewGcThreads = "too-few-gc-threads", too_few_gc_threads, "Too few GC threads",
        "collections that run on one thread";
    SafepointOverhead = "safepoint-overhead", safepoint_overhead, "Safepoint overhead",
        "time lost in stopping the program, apart from the collections themselves";
    GcLocker = "gc-locker", gc_locker, "JNI critical regions",
        "native code that holds off collections";
    SlowReferenceProcessing = "slow-reference-processing", slow_reference_processing, "Slow reference processing",
        "slow processing of weak references and finalizers";
    ConcurrentMarkLate = "concurrent-mark-late", concurrent_mark_late, "Late concurrent marking",
        "concurrent marking that finishes too late";
    Percolation = "percolation", percolation, "Scavenges turned global",
        "too little room in the old generation";
    WorkStackOverflow = "work-stack-overflow", work_stack_overflow, "Mark stack overflow",
        "overflow of the mark stack";
    WorkerImbalance = "worker-imbalance", worker_imbalance, "Idle workers",
        "work that is not shared among the GC threads";
}
