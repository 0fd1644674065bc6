//! The probes of MMTk that are recorded, and their parts in sampling work packets.

use gcscope_model::launch::{Probe, Recipe, Role, TextArgument};

/// The value of MMTk's `Pause::InitialMark`.
const INITIAL_MARK: i32 = 2;

const fn mmtk(name: &'static str, role: Role) -> Probe {
    Probe::new("mmtk", name).with_role(role)
}

pub(super) const RECIPE: Recipe = Recipe {
    probes: &[
        mmtk("gc_start", Role::CollectionBegin).yielding("MMTk's pauses"),
        mmtk("gc_end", Role::CollectionEnd),
        mmtk("concurrent_pause_determined", Role::PauseKind { initial_mark: INITIAL_MARK }),
        mmtk("work", Role::Packet)
            .with_texts(&[TextArgument { index: 0, copied: 0 }])
            .yielding("work packets"),
        mmtk("harness_begin", Role::HarnessBegin).yielding("the harness alone, with -H"),
        mmtk("harness_end", Role::HarnessEnd),
        mmtk("work_poll", Role::Packet),
        mmtk("bucket_opened", Role::Packet),
        mmtk("roots", Role::Packet),
        mmtk("scan_objects", Role::Packet),
        mmtk("finalization", Role::Packet),
        mmtk("process_*", Role::Packet),
        mmtk("sweep_chunk*", Role::Packet),
        mmtk("reference_*", Role::Packet),
        mmtk("concurrent_trace_*", Role::Packet),
        mmtk("alloc_slow*", Role::Plain).on_request(),
        mmtk("*", Role::Plain),
    ],
    launcher: None,
};
