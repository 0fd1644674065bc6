//! The types of event that are read. All others are skipped by their size.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Collection,
    YoungCollection,
    OldCollection,
    G1Collection,
    Pause,
    /// With its depth.
    PausePhase(u8),
    ConcurrentPhase(u8),
    WorkerPhase,
    CpuTime,
    Heap,
    G1Heap,
    ParallelHeap,
    Metaspace,
    Evacuation,
    Ages,
    Mmu,
    EvacuationFailed,
    PromotionFailed,
    ConcurrentModeFailure,
    MetaspaceExhausted,
    Stall,
    AllocationSample,
    /// An allocation that began a new buffer of its thread, and one too large for any.
    NewBuffer,
    OutsideBuffer,
    OldObject,
    ProcessLoad,
    ThreadLoad,
    ThreadStart,
    ThreadEnd,
    ResidentMemory,
    NativeMemory,
    SafepointBegin,
    /// Waiting for threads to stop.
    SafepointWait,
    SafepointEnd,
    Operation,
    DataLoss,
    /// These four are `gcscope-emit`'s own.
    Detail,
    Compaction,
    Mark,
    Closed,
    Setting,
    JvmInformation,
    GcConfiguration,
    HeapConfiguration,
    SurvivorConfiguration,
    Container,
    Processors,
    Memory,
    Flag,
}

impl Kind {
    pub(super) fn of(type_name: &str) -> Option<Self> {
        match type_name {
            // What `gcscope-emit` writes in place of the JVM's description.
            "gcscope.Collector" => return Some(Self::JvmInformation),
            "gcscope.Detail" => return Some(Self::Detail),
            "gcscope.Compaction" => return Some(Self::Compaction),
            "gcscope.Mark" => return Some(Self::Mark),
            "gcscope.AllocationStall" => return Some(Self::Stall),
            "gcscope.Closed" => return Some(Self::Closed),
            _ => {}
        }
        Some(match type_name.strip_prefix("jdk.")? {
            "GarbageCollection" => Self::Collection,
            "YoungGarbageCollection" | "ZYoungGarbageCollection" => Self::YoungCollection,
            "OldGarbageCollection" => Self::OldCollection,
            "G1GarbageCollection" => Self::G1Collection,
            "GCPhasePause" => Self::Pause,
            "GCPhasePauseLevel1" => Self::PausePhase(0),
            "GCPhasePauseLevel2" => Self::PausePhase(1),
            "GCPhasePauseLevel3" => Self::PausePhase(2),
            "GCPhasePauseLevel4" => Self::PausePhase(3),
            "GCPhaseConcurrent" => Self::ConcurrentPhase(0),
            "GCPhaseConcurrentLevel1" => Self::ConcurrentPhase(1),
            "GCPhaseConcurrentLevel2" => Self::ConcurrentPhase(2),
            "GCPhaseParallel" => Self::WorkerPhase,
            "GCCPUTime" => Self::CpuTime,
            "GCHeapSummary" => Self::Heap,
            "G1HeapSummary" => Self::G1Heap,
            "PSHeapSummary" => Self::ParallelHeap,
            "MetaspaceSummary" => Self::Metaspace,
            "EvacuationInformation" => Self::Evacuation,
            "TenuringDistribution" => Self::Ages,
            "G1MMU" => Self::Mmu,
            "EvacuationFailed" => Self::EvacuationFailed,
            "PromotionFailed" => Self::PromotionFailed,
            "ConcurrentModeFailure" => Self::ConcurrentModeFailure,
            "MetaspaceOOM" => Self::MetaspaceExhausted,
            "ZAllocationStall" => Self::Stall,
            "ObjectAllocationSample" => Self::AllocationSample,
            "ObjectAllocationInNewTLAB" => Self::NewBuffer,
            "ObjectAllocationOutsideTLAB" => Self::OutsideBuffer,
            "OldObjectSample" => Self::OldObject,
            "CPULoad" => Self::ProcessLoad,
            "ThreadCPULoad" => Self::ThreadLoad,
            "ThreadStart" => Self::ThreadStart,
            "ThreadEnd" => Self::ThreadEnd,
            "ResidentSetSize" => Self::ResidentMemory,
            "NativeMemoryUsageTotal" => Self::NativeMemory,
            "SafepointBegin" => Self::SafepointBegin,
            "SafepointStateSynchronization" | "SafepointWaitBlocked" => Self::SafepointWait,
            "SafepointEnd" => Self::SafepointEnd,
            "ExecuteVMOperation" => Self::Operation,
            "DataLoss" => Self::DataLoss,
            "ActiveSetting" => Self::Setting,
            "JVMInformation" => Self::JvmInformation,
            "GCConfiguration" => Self::GcConfiguration,
            "GCHeapConfiguration" => Self::HeapConfiguration,
            "GCSurvivorConfiguration" => Self::SurvivorConfiguration,
            "ContainerConfiguration" => Self::Container,
            "CPUInformation" => Self::Processors,
            "PhysicalMemory" => Self::Memory,
            "BooleanFlag" | "IntFlag" | "StringFlag" | "LongFlag" | "UnsignedLongFlag"
            | "UnsignedIntFlag" => Self::Flag,
            _ => return None,
        })
    }

    /// Whether its record holds a name that the event gives.
    pub(super) fn is_named(self) -> bool {
        matches!(
            self,
            Self::PausePhase(_)
                | Self::ConcurrentPhase(_)
                | Self::WorkerPhase
                | Self::Stall
                | Self::Compaction
                | Self::Mark
        )
    }

    /// Whether it is a sample of one object.
    pub(super) fn is_allocation(self) -> bool {
        matches!(
            self,
            Self::AllocationSample | Self::NewBuffer | Self::OutsideBuffer | Self::OldObject
        )
    }

    /// Whether it tells what the process used of the machine.
    pub(super) fn is_usage(self) -> bool {
        use Kind::*;
        matches!(
            self,
            ProcessLoad | ThreadLoad | ThreadStart | ThreadEnd | ResidentMemory | NativeMemory
        )
    }

    /// Whether it describes the JVM or the recording rather than something that happened.
    pub(super) fn is_descriptive(self) -> bool {
        matches!(
            self,
            Self::Setting
                | Self::JvmInformation
                | Self::GcConfiguration
                | Self::HeapConfiguration
                | Self::SurvivorConfiguration
                | Self::Container
                | Self::Processors
                | Self::Memory
                | Self::Flag
        )
    }
}
