//! Tells a signal that was not recorded from one with nothing to record.

use gcscope_model::{Collector, Coverage, MICROSECOND, Nanos, Signal, Signals};

use super::collection::Collection;
use super::jvm::Jvm;
use super::kind::Kind;
use super::losses::Stretches;

const THRESHOLDED: Coverage = Coverage::Sampled("only those above the recording's threshold");
const AT_TIMES: Coverage = Coverage::Sampled("only while the event was enabled");

pub(super) fn signals(jvm: &Jvm, collector: &Collector, gaps: &Stretches) -> Signals {
    use Collector::{Cms, G1, Parallel, Serial, Unknown, Zgc, ZgcGenerational};
    let of = |kind, remedy| of_kind(jvm, kind, remedy);
    // What a collector never writes is not worth asking for.
    let of_some = |applies: bool, kind, remedy| match applies || jvm.events.seen.contains(&kind) {
        true => of(kind, remedy),
        false => Coverage::Unavailable,
    };
    let is_g1 = *collector == G1;
    let is_zgc = matches!(collector, Zgc | ZgcGenerational);
    let stops_to_collect = matches!(collector, Serial | Parallel | Cms | G1);
    let is_emitted = jvm.configuration.emitter.is_some();
    let may_be_concurrent = !matches!(collector, Serial | Parallel | Unknown | Collector::Named(_));
    let coverage = |signal| match signal {
        Signal::Timestamps if !jvm.parts.is_empty() => Coverage::Complete,
        // `gcscope-emit` has no settings: it writes all that its collector reports.
        Signal::Pauses | Signal::Concurrent if is_emitted => Coverage::Complete,
        _ if jvm.events.detailed.contains(signal) => Coverage::Complete,
        Signal::Heap if is_emitted => of_some(false, Kind::Heap, ""),
        Signal::Safepoints if is_emitted => match jvm.events.seen.contains(&Kind::SafepointBegin) {
            true => crate::emitted::SAFEPOINTS,
            false => Coverage::Unavailable,
        },
        Signal::Pauses => pauses(jvm, gaps),
        Signal::Phases => {
            of_some(stops_to_collect, Kind::PausePhase(0), "jdk.GCPhasePauseLevel1#enabled=true")
        }
        Signal::Concurrent if may_be_concurrent => {
            of(Kind::Collection, "jdk.GarbageCollection#enabled=true")
        }
        Signal::Heap => of(Kind::Heap, "jdk.GCHeapSummary#enabled=true"),
        Signal::Spaces if is_g1 => of(Kind::G1Heap, "jdk.G1HeapSummary#enabled=true"),
        Signal::Spaces => {
            of_some(*collector == Parallel, Kind::ParallelHeap, "jdk.PSHeapSummary#enabled=true")
        }
        Signal::Cpu => {
            let exists = stops_to_collect && jvm.describes(Kind::CpuTime);
            of_some(exists, Kind::CpuTime, "jdk.GCCPUTime#enabled=true")
        }
        Signal::Safepoints => safepoints(jvm),
        Signal::Stalls if is_zgc && !jvm.describes(Kind::Stall) => Coverage::Absent("-Xlog:gc*"),
        Signal::Stalls => of_some(is_zgc, Kind::Stall, "jdk.ZAllocationStall#enabled=true"),
        Signal::Tenuring => of_some(
            stops_to_collect,
            Kind::YoungCollection,
            "jdk.YoungGarbageCollection#enabled=true",
        ),
        Signal::GoalReports => of_some(is_g1, Kind::Mmu, "jdk.G1MMU#enabled=true"),
        Signal::Work => {
            let exists = is_g1 && jvm.describes(Kind::WorkerPhase);
            of_some(exists, Kind::WorkerPhase, "jdk.GCPhaseParallel#enabled=true")
        }
        _ => Coverage::Unavailable,
    };
    let mut signals = Signals::default();
    for &signal in Signal::ALL {
        signals.set(signal, coverage(signal));
    }
    signals
}

/// Without the recording's settings, only an event shows that its kind was enabled.
pub(super) fn of_kind(jvm: &Jvm, kind: Kind, remedy: &'static str) -> Coverage {
    let setting = jvm.settings.of(kind);
    let seen = jvm.events.seen.contains(&kind);
    // A cut chunk may keep the settings and lose the events.
    let would_show = setting.enabled && jvm.parts.values().any(|part| part.whole);
    match seen || would_show {
        false => Coverage::Absent(remedy),
        true if setting.disabled => AT_TIMES,
        true if setting.thresholded => THRESHOLDED,
        true => Coverage::Complete,
    }
}

fn pauses(jvm: &Jvm, gaps: &Stretches) -> Coverage {
    match of_kind(jvm, Kind::Pause, "jdk.GCPhasePause#enabled=true") {
        Coverage::Complete if !jvm.settings.of(Kind::Pause).enabled && lacks_pauses(jvm, gaps) => {
            Coverage::Sampled("collections state more pause time than was recorded")
        }
        coverage => coverage,
    }
}

/// Whether collections that nothing was lost from add up to more than their pauses.
fn lacks_pauses(jvm: &Jvm, gaps: &Stretches) -> bool {
    let collections = &jvm.events.collections;
    // Those running as the recording began may have paused before it.
    let settled = collections.values().map(|found| found.seen.interval.end).min();
    let falls_short = |found: &Collection| {
        let lengths = found.pauses.iter().map(|pause| pause.stamp.interval.length());
        let recorded = lengths.fold(MICROSECOND, Nanos::saturating_add);
        found.summary.as_ref().is_some_and(|summary| summary.paused > Some(recorded))
            && Some(found.seen.interval.start) >= settled
            && !gaps.touch(found.seen.interval)
    };
    let intact = jvm.events.damage.is_empty()
        && jvm.parts.values().all(|part| part.whole && part.header.finished);
    intact && collections.values().map(Box::as_ref).any(falls_short)
}

/// The operation gives a safepoint its length, and `jdk.SafepointBegin` the wait before it.
fn safepoints(jvm: &Jvm) -> Coverage {
    let operations = of_kind(jvm, Kind::Operation, "jdk.ExecuteVMOperation#enabled=true");
    match (operations, of_kind(jvm, Kind::SafepointBegin, "")) {
        (Coverage::Complete, waits @ Coverage::Sampled(_)) => waits,
        _ => operations,
    }
}
