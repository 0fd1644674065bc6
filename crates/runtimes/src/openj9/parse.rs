//! Turns tags into the body of a stanza.

use gcscope_model::{
    Cause, CauseKind, CpuTime, IncidentKind, Kickoff, Name, Reason, Sink, Tracing,
};

use super::asides::Said;
use super::element::{Inner, Outer};
use super::memory::Memory;
use super::stanza::{Body, Details, Operation, OperationKind, Quanta, Typed};
use super::tag::Tag;
use super::words::{self, Collection};
use crate::emitted::figures;

/// The runtime's own word for a reason that it cannot name.
const UNKNOWN: &[u8] = b"unknown";

/// What an outer tag says by itself.
pub(super) fn begin(outer: Outer, tag: &Tag<'_>, sink: &mut dyn Sink) -> Body {
    match outer {
        Outer::Initialized => {
            Body::Initialized { at_start: tag.number("id") == Some(1), restored: false }
        }
        Outer::ExclusiveStart => {
            Body::ExclusiveStart { interval: tag.millis("intervalms"), time_to_stop: None }
        }
        Outer::ExclusiveEnd => Body::ExclusiveEnd { duration: tag.millis("durationms") },
        Outer::AllocationFailure => trigger(CauseKind::Allocation, b"allocation failure", sink),
        Outer::AllocationTaxation => trigger(CauseKind::Allocation, b"allocation taxation", sink),
        Outer::SystemGc => {
            // R2.6 gives no reason.
            let reason = tag.value("reason").unwrap_or(b"system GC");
            trigger(words::cause(reason), reason, sink)
        }
        Outer::CycleStart => {
            Body::CycleStart { of: typed(tag, sink), interval: tag.millis("intervalms") }
        }
        Outer::CycleContinue => Body::CycleContinue,
        Outer::CycleEnd => Body::CycleEnd(typed(tag, sink)),
        Outer::GcStart => Body::IncrementStart { of: typed(tag, sink), memory: Memory::default() },
        Outer::GcEnd => {
            Body::IncrementEnd { of: typed(tag, sink), memory: Memory::default(), cpu: cpu(tag) }
        }
        Outer::AllocationStats => Body::Allocated(tag.number("totalBytes")),
        Outer::GcOp => Body::Operation(operation(tag, sink)),
        Outer::HeapFixup => chore(b"heap-fixup", tag, sink),
        Outer::HeapResize => chore(b"heap-resize", tag, sink),
        Outer::Percolate => Body::Percolate(reason(tag.value("reason"), words::percolation, sink)),
        Outer::Kickoff => Body::Kickoff {
            kickoff: Kickoff::new(reason(None, words::kickoff, sink)),
            target: None,
        },
        Outer::FinalCollection => Body::FinalCollection {
            tracing: Tracing::default(),
            overflows: None,
            card_cleaning_reason: None,
        },
        Outer::Halted => Body::Halted {
            reason: reason(None, words::halt, sink),
            status: None,
            card_cleaning_threshold: None,
            tracing: Tracing::default(),
        },
        Outer::Aborted => Body::Aborted(reason(None, words::abort, sink)),
        Outer::ConcurrentStart => Body::ConcurrentStart(typed(tag, sink)),
        Outer::ConcurrentEnd => Body::ConcurrentEnd { of: typed(tag, sink), operation: None },
        Outer::Event => Body::Event(None),
        Outer::AllocationFailureEnd if tag.value("success") != Some(b"false") => Body::Marker,
        Outer::AllocationFailureEnd | Outer::AllocationUnsatisfied | Outer::OutOfMemory => {
            Body::Event(Some(IncidentKind::OutOfMemory))
        }
        Outer::NonMonotonicTime | Outer::Marker => Body::Marker,
        Outer::Aside(aside) => Body::Aside(Said::read(aside, tag, sink)),
    }
}

/// Adds what an inner tag says to the body around it.
pub(super) fn add(body: &mut Body, inner: Inner, tag: &Tag<'_>, sink: &mut dyn Sink) {
    match (body, inner) {
        (Body::Initialized { restored, .. }, Inner::Attribute) => {
            *restored |= tag.value("name") == Some(b"Restored Snapshot")
                && tag.value("value") == Some(b"true");
        }
        (Body::ExclusiveStart { time_to_stop, .. }, Inner::ResponseInfo) => {
            *time_to_stop = tag.millis("timems");
        }
        (Body::IncrementStart { memory, .. } | Body::IncrementEnd { memory, .. }, _) => {
            memory.add(inner, tag);
        }
        (Body::Operation(op) | Body::ConcurrentEnd { operation: Some(op), .. }, _) => {
            add_detail(&mut op.details, inner, tag, sink);
        }
        (Body::Kickoff { kickoff, target }, Inner::Kickoff) => {
            kickoff.reason = reason(tag.value("reason"), words::kickoff, sink);
            kickoff.free = tag.number("remainingFree");
            kickoff.threshold = tag.number("thresholdFreeBytes");
            kickoff.old_free = tag.number("tenureFreeBytes");
            kickoff.young_free = tag.number("nurseryFreeBytes");
            *target = tag.number("targetBytes");
        }
        (
            Body::FinalCollection { tracing, overflows, card_cleaning_reason },
            Inner::ConcurrentTraceInfo,
        ) => {
            *card_cleaning_reason = stated(tag.value("reason"), sink);
            share_out(tracing, tag.number("tracedByMutators"), tag.number("tracedByHelpers"));
            tracing.cards_cleaned = tag.number("cardsCleaned");
            *overflows = tag.number("workStackOverflowCount");
        }
        (Body::Halted { reason: state, status, .. }, Inner::Halted) => {
            *status = stated(tag.value("status"), sink);
            *state = reason(tag.value("state"), words::halt, sink);
        }
        (Body::Halted { tracing, .. }, Inner::Traced) => {
            share_out(tracing, tag.number("bytesByMutator"), tag.number("bytesByHelper"));
            tracing.target = tag.number("bytesTarget");
        }
        (Body::Halted { tracing, card_cleaning_threshold, .. }, Inner::Cards) => {
            *card_cleaning_threshold = tag.number("thresholdBytes");
            tracing.cards_cleaned = tag.number("cleaned");
        }
        (Body::Aborted(why), Inner::Reason) => {
            *why = reason(tag.value("value"), words::abort, sink)
        }
        (Body::Event(incident), Inner::Warning) => *incident = incident.or(warning(tag)),
        _ => {}
    }
}

pub(super) fn operation(tag: &Tag<'_>, sink: &mut dyn Sink) -> Operation {
    let kind = match tag.value("type") {
        Some(b"compact") => OperationKind::Compact,
        Some(b"heartbeat") => OperationKind::Heartbeat,
        Some(b"syncgc") => OperationKind::Synchronous,
        _ => OperationKind::Other,
    };
    let name = label(tag.unescaped("type").as_deref(), sink);
    Operation { kind, name, duration: tag.millis("timems"), details: Details::default() }
}

fn add_detail(details: &mut Details, inner: Inner, tag: &Tag<'_>, sink: &mut dyn Sink) {
    let of_tenure = || tag.value("type") == Some(b"tenure");
    add_work(details, inner, tag);
    match inner {
        Inner::ScavengerInfo => {
            details.tenure_age = tag.number("tenureage").and_then(|age| age.try_into().ok());
        }
        Inner::MemoryCopied if of_tenure() => match tag.number("bytes") {
            Some(bytes) => details.tenured = bytes,
            None => details.tenured_is_unreadable = true,
        },
        Inner::CopyFailed => details.tenure_failed |= of_tenure(),
        Inner::Regions => details.collects_old_regions = tag.number("other") > Some(0),
        Inner::Trace | Inner::Scan | Inner::CardCleaning => {
            if let Some(bytes) = tag.number("bytesTraced") {
                details.traced = Some(details.traced.unwrap_or(0).saturating_add(bytes));
            }
            details.cards_cleaned = tag.number("cardsCleaned").or(details.cards_cleaned);
            details.card_cleaning_reason =
                stated(tag.value("reason"), sink).or(details.card_cleaning_reason);
            details.overflows = tag.number("workStackOverflowCount").or(details.overflows);
        }
        Inner::CompactInfo => {
            details.moved = tag.number("movebytes");
            details.compaction_reason = tag.value("reason").map(|text| label(Some(text), sink));
        }
        Inner::Quanta => details.quanta = quanta(tag, sink),
        Inner::FreeMem if tag.value("type") == Some(b"heap") => {
            details.free = tag.number("minBytes").zip(tag.number("maxBytes"));
        }
        Inner::FreeMemDelta if tag.value("type") == Some(b"heap") => {
            details.free = tag.number("bytesBefore").zip(tag.number("bytesAfter"));
        }
        Inner::SyncGcInfo => {
            let Reason { kind, label, .. } = reason(tag.value("reason"), words::cause, sink);
            details.cause = Some(Cause::new(kind, label));
        }
        Inner::WorkPacketOverflow => details.warn(IncidentKind::MarkStackOverflow),
        Inner::Warning => {
            if let Some(kind) = warning(tag) {
                details.warn(kind);
            }
        }
        _ => {}
    }
}

fn add_work(details: &mut Details, inner: Inner, tag: &Tag<'_>) {
    use figures::*;
    let stated: &[_] = match inner {
        Inner::TraceInfo => &[
            ("objectcount", OBJECTS_MARKED),
            ("scancount", OBJECTS_SCANNED),
            ("scanbytes", BYTES_SCANNED),
        ],
        Inner::Trace => &[("bytesTraced", BYTES_TRACED)],
        Inner::Scan => &[("objectsFound", OBJECTS_FOUND), ("bytesTraced", BYTES_TRACED)],
        Inner::CardCleaning => &[("cardsCleaned", CARDS_CLEANED), ("bytesTraced", BYTES_TRACED)],
        Inner::MemoryCopied => &[
            ("objects", OBJECTS_COPIED),
            ("bytes", BYTES_COPIED),
            ("bytesdiscarded", BYTES_DISCARDED),
        ],
        Inner::CopyFailed => &[("objects", OBJECTS_NOT_COPIED), ("bytes", BYTES_NOT_COPIED)],
        Inner::CardCleanInfo => &[("objects", OBJECTS_ON_CARDS), ("bytes", BYTES_ON_CARDS)],
        Inner::References => &[("candidates", REFERENCES_CHECKED), ("cleared", REFERENCES_CLEARED)],
        Inner::Finalization => &[("enqueued", FINALIZERS_QUEUED)],
        Inner::CompactInfo => &[("movecount", OBJECTS_MOVED), ("movebytes", BYTES_MOVED)],
        Inner::ClassUnloadInfo => &[("classesunloaded", CLASSES_UNLOADED)],
        _ => &[],
    };
    stated.iter().for_each(|&(key, figure)| details.add_work(figure, tag.number(key)));
}

fn share_out(tracing: &mut Tracing, by_mutators: Option<u64>, by_helpers: Option<u64>) {
    (tracing.by_mutators, tracing.by_helpers) = (by_mutators, by_helpers);
    tracing.traced = by_mutators.zip(by_helpers).map(|(mutators, helpers)| mutators + helpers);
}

fn quanta(tag: &Tag<'_>, sink: &mut dyn Sink) -> Option<Quanta> {
    Some(Quanta {
        count: tag.number("quantumCount").filter(|&count| count > 0)?,
        mean: tag.millis("meanTimeMs")?,
        max: tag.millis("maxTimeMs")?,
        label: label(tag.value("quantumType"), sink),
    })
}

fn cpu(tag: &Tag<'_>) -> Option<CpuTime> {
    let (user, system) = (tag.millis("usertimems")?, tag.millis("systemtimems")?);
    Some(CpuTime::new(user, system, tag.millis("durationms")?))
}

fn warning(tag: &Tag<'_>) -> Option<IncidentKind> {
    words::incident(tag.value("details")?)
}

fn trigger(kind: CauseKind, words: &[u8], sink: &mut dyn Sink) -> Body {
    Body::Trigger(Cause::new(kind, label(Some(words), sink)))
}

fn chore(name: &[u8], tag: &Tag<'_>, sink: &mut dyn Sink) -> Body {
    Body::Chore { name: label(Some(name), sink), duration: tag.millis("timems") }
}

fn typed(tag: &Tag<'_>, sink: &mut dyn Sink) -> Typed {
    let text = tag.unescaped("type");
    let Reason { kind, label, .. } = reason(text.as_deref(), words::collection, sink);
    let unnamed = text.as_deref().filter(|_| kind == Collection::Other);
    Typed { collection: kind, label, pause: unnamed.and_then(words::pause) }
}

fn reason<Kind>(text: Option<&[u8]>, kind: fn(&[u8]) -> Kind, sink: &mut dyn Sink) -> Reason<Kind> {
    Reason::new(kind(text.unwrap_or(UNKNOWN)), label(text, sink))
}

fn stated(text: Option<&[u8]>, sink: &mut dyn Sink) -> Option<Name> {
    text.filter(|&text| text != UNKNOWN).map(|text| sink.intern(text))
}

fn label(text: Option<&[u8]>, sink: &mut dyn Sink) -> Name {
    sink.intern(text.unwrap_or(UNKNOWN))
}
