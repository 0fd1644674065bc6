//! The events that are written, and their fields.
//!
//! Those named `jdk.` have the JDK's fields first. Any that follow say what the JDK's cannot.

/// A type's id within a recording. 0 and 1 are those of the metadata and of constant pools.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Collector = 2,
    Collection,
    Pause,
    PauseLevel1,
    PauseLevel2,
    PauseLevel3,
    PauseLevel4,
    Concurrent,
    ConcurrentLevel1,
    Parallel,
    CpuTime,
    HeapSummary,
    Mmu,
    DataLoss,
    Mark,
    Detail,
    Compaction,
    Closed,
    Stall,
    SafepointBegin,
    SafepointEnd,
    VirtualSpace,
    Boolean,
    Int,
    Long,
    String,
    Unit,
    Timestamp,
    Timespan,
    DataAmount,
}

/// What a field holds.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Plain(Type),
    /// A `long`, with the annotation and the value that give its unit.
    Measure(Type, &'static str),
}

pub(super) type Fields = &'static [(&'static str, Content)];

const BOOLEAN: Content = Content::Plain(Type::Boolean);
const INT: Content = Content::Plain(Type::Int);
const LONG: Content = Content::Plain(Type::Long);
const TEXT: Content = Content::Plain(Type::String);
const TICKS: Content = Content::Measure(Type::Timespan, "TICKS");
const MILLIS: Content = Content::Measure(Type::Timespan, "MILLISECONDS");
const NANOS: Content = Content::Measure(Type::Timespan, "NANOSECONDS");
const BYTES: Content = Content::Measure(Type::DataAmount, "BYTES");

const START: (&str, Content) = ("startTime", Content::Measure(Type::Timestamp, "TICKS"));
const DURATION: (&str, Content) = ("duration", TICKS);
const GC_ID: (&str, Content) = ("gcId", INT);
const SAFEPOINT: Fields = &[START, DURATION, ("safepointId", LONG)];
const PHASE: Fields = &[START, DURATION, GC_ID, ("name", TEXT)];

pub(super) const EVENTS: &[(Type, &str, Fields)] = &[
    (
        Type::Collector,
        "gcscope.Collector",
        &[
            START,
            ("collector", TEXT),
            ("runtime", TEXT),
            ("version", TEXT),
            ("maxSize", BYTES),
            ("pid", LONG),
            ("origin", Content::Measure(Type::Timestamp, "MILLISECONDS_SINCE_EPOCH")),
        ],
    ),
    (
        Type::Collection,
        "jdk.GarbageCollection",
        &[
            START,
            DURATION,
            GC_ID,
            ("name", TEXT),
            ("cause", TEXT),
            ("sumOfPauses", TICKS),
            ("longestPause", TICKS),
            ("scope", TEXT),
            ("concurrent", BOOLEAN),
            ("aborted", BOOLEAN),
        ],
    ),
    (Type::Pause, "jdk.GCPhasePause", PHASE),
    (Type::PauseLevel1, "jdk.GCPhasePauseLevel1", PHASE),
    (Type::PauseLevel2, "jdk.GCPhasePauseLevel2", PHASE),
    (Type::PauseLevel3, "jdk.GCPhasePauseLevel3", PHASE),
    (Type::PauseLevel4, "jdk.GCPhasePauseLevel4", PHASE),
    (Type::Concurrent, "jdk.GCPhaseConcurrent", PHASE),
    (Type::ConcurrentLevel1, "jdk.GCPhaseConcurrentLevel1", PHASE),
    (
        Type::Parallel,
        "jdk.GCPhaseParallel",
        &[START, DURATION, GC_ID, ("gcWorkerId", INT), ("name", TEXT)],
    ),
    (
        Type::CpuTime,
        "jdk.GCCPUTime",
        &[START, GC_ID, ("userTime", NANOS), ("systemTime", NANOS), ("realTime", NANOS)],
    ),
    (
        Type::HeapSummary,
        "jdk.GCHeapSummary",
        &[
            START,
            GC_ID,
            ("when", TEXT),
            ("heapSpace", Content::Plain(Type::VirtualSpace)),
            ("heapUsed", BYTES),
        ],
    ),
    (
        Type::Mmu,
        "jdk.G1MMU",
        &[
            START,
            GC_ID,
            ("timeSlice", MILLIS),
            ("gcTime", MILLIS),
            ("pauseTarget", MILLIS),
            ("exactTimeSlice", NANOS),
            ("exactGcTime", NANOS),
            ("exactPauseTarget", NANOS),
        ],
    ),
    (Type::DataLoss, "jdk.DataLoss", &[START, ("amount", BYTES), ("total", BYTES)]),
    (Type::Mark, "gcscope.Mark", &[START, ("name", TEXT)]),
    (
        Type::Detail,
        "gcscope.Detail",
        &[
            START,
            GC_ID,
            ("probe", TEXT),
            ("arg1", LONG),
            ("arg2", LONG),
            ("arg3", LONG),
            ("arg4", LONG),
            ("arg5", LONG),
        ],
    ),
    (
        Type::Compaction,
        "gcscope.Compaction",
        &[START, DURATION, GC_ID, ("moved", BYTES), ("reason", TEXT)],
    ),
    (Type::Closed, "gcscope.Closed", &[START]),
    (Type::Stall, "gcscope.AllocationStall", &[START, DURATION, ("threadName", TEXT)]),
    (Type::SafepointBegin, "jdk.SafepointBegin", SAFEPOINT),
    (Type::SafepointEnd, "jdk.SafepointEnd", SAFEPOINT),
];

pub(super) const VALUES: &[(Type, &str, Fields)] = &[
    (
        Type::VirtualSpace,
        "jdk.types.VirtualSpace",
        &[
            ("start", LONG),
            ("committedEnd", LONG),
            ("committedSize", BYTES),
            ("reservedEnd", LONG),
            ("reservedSize", BYTES),
        ],
    ),
    (Type::Boolean, "boolean", &[]),
    (Type::Int, "int", &[]),
    (Type::Long, "long", &[]),
    (Type::String, "java.lang.String", &[]),
];

pub(super) const ANNOTATIONS: &[(Type, &str, Fields)] = &[
    (Type::Unit, "jdk.jfr.ContentType", &[]),
    (Type::Timestamp, "jdk.jfr.Timestamp", &[("value", TEXT)]),
    (Type::Timespan, "jdk.jfr.Timespan", &[("value", TEXT)]),
    (Type::DataAmount, "jdk.jfr.DataAmount", &[("value", TEXT)]),
];
