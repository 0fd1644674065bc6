//! The XML elements that the reader understands.

/// An element that stands on its own in the log, and reports one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outer {
    Initialized,
    ExclusiveStart,
    ExclusiveEnd,
    AllocationFailure,
    AllocationFailureEnd,
    AllocationUnsatisfied,
    AllocationTaxation,
    AllocationStats,
    SystemGc,
    CycleStart,
    CycleContinue,
    CycleEnd,
    GcStart,
    GcEnd,
    GcOp,
    HeapFixup,
    HeapResize,
    Percolate,
    Kickoff,
    FinalCollection,
    Halted,
    Aborted,
    ConcurrentStart,
    ConcurrentEnd,
    Event,
    OutOfMemory,
    NonMonotonicTime,
    /// Gives nothing but its number and its time.
    Marker,
    Aside(Aside),
}

/// What `gcscope-emit` adds, in processing instructions, without an id or a timestamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aside {
    Packet,
    Stall,
    Mmu,
    Mark,
    Counter,
    LostPackets,
    Closed,
}

/// An element that adds to the one around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Inner {
    Attribute,
    VmArg,
    ResponseInfo,
    MemInfo,
    Mem,
    Kickoff,
    ConcurrentTraceInfo,
    TraceInfo,
    ClassUnloadInfo,
    Halted,
    Traced,
    Cards,
    Reason,
    Trace,
    Scan,
    CardCleaning,
    CompactInfo,
    ScavengerInfo,
    MemoryCopied,
    CopyFailed,
    /// The objects on the dirty cards that a balanced collection scanned.
    CardCleanInfo,
    References,
    Finalization,
    Regions,
    Quanta,
    FreeMem,
    FreeMemDelta,
    SyncGcInfo,
    WorkPacketOverflow,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Root,
    Outer(Outer),
    Inner(Inner),
    Unknown,
}

impl Element {
    #[inline]
    pub(super) fn named(name: &[u8]) -> Self {
        match name {
            b"verbosegc" => Self::Root,
            _ => (outer(name).map(Self::Outer))
                .or_else(|| inner(name).map(Self::Inner))
                .unwrap_or(Self::Unknown),
        }
    }

    /// Whether no other XML, such as a program might print, is likely to use the name.
    pub(super) fn is_distinctive(self) -> bool {
        matches!(self, Self::Outer(outer) if !matches!(outer, Outer::Initialized | Outer::Event))
    }
}

fn outer(name: &[u8]) -> Option<Outer> {
    Some(match name {
        b"initialized" => Outer::Initialized,
        b"exclusive-start" => Outer::ExclusiveStart,
        b"exclusive-end" => Outer::ExclusiveEnd,
        b"af-start" => Outer::AllocationFailure,
        b"af-end" => Outer::AllocationFailureEnd,
        b"allocation-unsatisfied" => Outer::AllocationUnsatisfied,
        b"allocation-taxation" => Outer::AllocationTaxation,
        b"allocation-stats" => Outer::AllocationStats,
        b"sys-start" => Outer::SystemGc,
        b"cycle-start" => Outer::CycleStart,
        b"cycle-continue" => Outer::CycleContinue,
        b"cycle-end" => Outer::CycleEnd,
        b"gc-start" => Outer::GcStart,
        b"gc-end" => Outer::GcEnd,
        b"gc-op" => Outer::GcOp,
        b"heap-fixup" => Outer::HeapFixup,
        b"heap-resize" => Outer::HeapResize,
        b"percolate-collect" => Outer::Percolate,
        b"concurrent-kickoff" => Outer::Kickoff,
        b"concurrent-global-final" | b"concurrent-collection-start" => Outer::FinalCollection,
        b"concurrent-halted" => Outer::Halted,
        b"concurrent-aborted" => Outer::Aborted,
        b"concurrent-start" => Outer::ConcurrentStart,
        b"concurrent-end" => Outer::ConcurrentEnd,
        b"event" => Outer::Event,
        b"out-of-memory" => Outer::OutOfMemory,
        b"non-monotonic-time" => Outer::NonMonotonicTime,
        b"allocation-satisfied"
        | b"sys-end"
        | b"concurrent-collection-end"
        | b"trigger-start"
        | b"trigger-end"
        | b"utilization-tracker-overflow" => Outer::Marker,
        b"gcscope-packet" => Outer::Aside(Aside::Packet),
        b"gcscope-stall" => Outer::Aside(Aside::Stall),
        b"gcscope-mmu" => Outer::Aside(Aside::Mmu),
        b"gcscope-mark" => Outer::Aside(Aside::Mark),
        b"gcscope-counter" => Outer::Aside(Aside::Counter),
        b"gcscope-lost-packets" => Outer::Aside(Aside::LostPackets),
        b"gcscope-closed" => Outer::Aside(Aside::Closed),
        _ => return None,
    })
}

fn inner(name: &[u8]) -> Option<Inner> {
    Some(match name {
        b"attribute" => Inner::Attribute,
        b"vmarg" => Inner::VmArg,
        b"response-info" => Inner::ResponseInfo,
        b"mem-info" => Inner::MemInfo,
        b"mem" => Inner::Mem,
        b"kickoff" => Inner::Kickoff,
        b"concurrent-trace-info" => Inner::ConcurrentTraceInfo,
        b"trace-info" => Inner::TraceInfo,
        b"classunload-info" => Inner::ClassUnloadInfo,
        b"halted" => Inner::Halted,
        b"traced" => Inner::Traced,
        b"cards" => Inner::Cards,
        b"reason" => Inner::Reason,
        b"trace" => Inner::Trace,
        b"scan" => Inner::Scan,
        b"card-cleaning" => Inner::CardCleaning,
        b"compact-info" => Inner::CompactInfo,
        b"scavenger-info" => Inner::ScavengerInfo,
        b"memory-copied" => Inner::MemoryCopied,
        b"copy-failed" => Inner::CopyFailed,
        b"cardclean-info" | b"memory-cardclean" => Inner::CardCleanInfo,
        b"references" => Inner::References,
        b"finalization" => Inner::Finalization,
        b"regions" => Inner::Regions,
        b"quanta" => Inner::Quanta,
        b"free-mem" => Inner::FreeMem,
        b"free-mem-delta" => Inner::FreeMemDelta,
        b"syncgc-info" => Inner::SyncGcInfo,
        b"work-packet-overflow" => Inner::WorkPacketOverflow,
        b"warning" => Inner::Warning,
        _ => return None,
    })
}
