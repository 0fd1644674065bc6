//! What MMTk's probes say, however their hits were recorded.

use gcscope_model::{Name, Nanos, Position, Value};

use crate::common::order::Timed;

/// One firing of a probe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) time: Nanos,
    pub(crate) thread: u32,
    pub(crate) position: Position,
    pub(crate) event: Event,
}

impl Timed for Hit {
    fn time(&self) -> Nanos {
        self.time
    }
}

/// Stands for a type of work packet: the address of its name in the traced process.
pub(crate) type TypeId = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    Requested,
    PauseStart,
    /// The first packet of a pause is queued.
    Scheduled,
    FullHeap(bool),
    Defrag {
        defragments: bool,
        /// The count of attempts and the bits behind the decision, since 0.33.
        reasons: Option<(i64, i64)>,
    },
    ConcurrentPause(i64),
    StageOpened(i64),
    PacketStart {
        type_id: TypeId,
        name_length: u64,
    },
    PacketEnd(TypeId),
    /// Figures about the packet that the thread is running.
    Detail(&'static Detail, [i64; MAX_ARGUMENTS]),
    /// The plan begins to tidy up after the last packet of a pause.
    WrapUpStart,
    WrapUpEnd,
    PauseEnd,
    /// Belongs to the next `Extension`, which may have any number of them.
    Argument(Value),
    /// An event that a binding added, with its phase in the Trace Event Format.
    Extension {
        name: Name,
        phase: Name,
    },
    /// The tracer dropped this many events shortly before.
    Lost(u64),
}

/// MMTk's own probes have no more.
pub(crate) const MAX_ARGUMENTS: usize = 4;

/// The meaning of a probe's arguments.
#[derive(Debug, PartialEq)]
pub(crate) struct Detail {
    pub(crate) probe: &'static str,
    /// The value of a first argument that picks these keys and is not itself a figure.
    selector: Option<i64>,
    keys: &'static [&'static str],
}

const fn plain(probe: &'static str, keys: &'static [&'static str]) -> Detail {
    Detail { probe, selector: None, keys }
}

const fn selected(probe: &'static str, selector: i64, keys: &'static [&'static str]) -> Detail {
    Detail { probe, selector: Some(selector), keys }
}

/// Probes that changed between versions are told apart by their number of arguments.
static DETAILS: &[Detail] = &[
    plain("process_slots", &["slots"]),
    plain("process_slots", &["slots", "slots_are_roots"]),
    plain("process_nodes", &["objects", "objects_traced_in_scan"]),
    plain("scan_objects", &["objects", "objects_traced_in_scan"]),
    selected("roots", 0, &["roots"]),
    selected("roots", 1, &["pinning_roots"]),
    selected("roots", 2, &["transitively_pinning_roots"]),
    plain("process_root_nodes", &["root_objects", "root_objects_queued"]),
    plain("process_pinning_roots", &["root_objects", "root_objects_queued"]),
    plain("sweep_chunk", &["allocated_blocks"]),
    plain("sweep_chunk_ms", &["allocated_blocks"]),
    plain("sweep_chunk_immix", &["swept_blocks", "reused_blocks", "unreused_blocks"]),
    plain("concurrent_trace_objects", &["initial_objects", "queued_objects"]),
    plain("concurrent_trace_objects", &["initial_objects", "queued_objects", "iterations"]),
    selected("reference_scanned", 0, &["soft_before", "soft_after", "soft_enqueued"]),
    selected("reference_scanned", 1, &["weak_before", "weak_after", "weak_enqueued"]),
    selected("reference_scanned", 2, &["phantom_before", "phantom_after", "phantom_enqueued"]),
    plain("reference_retained", &["references", "references_live", "references_retained"]),
    plain(
        "finalization",
        &["candidates_before", "candidates_after", "ready_before", "ready_after"],
    ),
];

impl Detail {
    pub(crate) fn is_probe(name: &[u8]) -> bool {
        DETAILS.iter().any(|detail| detail.probe.as_bytes() == name)
    }

    pub(crate) fn find(probe: &[u8], arguments: &[i64]) -> Option<&'static Self> {
        DETAILS.iter().find(|detail| {
            detail.probe.as_bytes() == probe
                && detail.keys.len() + usize::from(detail.selector.is_some()) == arguments.len()
                && detail.selector.is_none_or(|selector| arguments[0] == selector)
        })
    }

    /// Each figure among `arguments`, with its key.
    pub(crate) fn figures(
        &self,
        arguments: [i64; MAX_ARGUMENTS],
    ) -> impl Iterator<Item = (&'static str, i64)> {
        let values = arguments.into_iter().skip(usize::from(self.selector.is_some()));
        self.keys.iter().copied().zip(values)
    }
}
