//! The probes of MMTk that are recorded, and their parts in sampling work packets.

use gcscope_model::launch::{Functions, Probe, Recipe, Role, TextArgument};

/// The value of MMTk's `Pause::InitialMark`.
const INITIAL_MARK: i32 = 2;

const fn mmtk(name: &'static str, role: Role) -> Probe {
    Probe::new("mmtk", name).with_role(role)
}

/// Rust's `Mutex` and `RwLock` call one of these functions only when another thread holds them.
const fn contention(name: &'static str, at_return: bool) -> Probe {
    let symbols =
        &["5Mutex14lock_contended", "6RwLock14read_contended", "6RwLock15write_contended"];
    let functions = Some(Functions { symbols, at_return });
    Probe { functions, ..Probe::new("mmtk", name).on_request() }
}

pub(super) const RECIPE: Recipe = Recipe {
    probes: &[
        mmtk("gc_start", Role::CollectionBegin).yielding("MMTk's pauses"),
        mmtk("gc_end", Role::CollectionEnd),
        mmtk("concurrent_pause_determined", Role::PauseKind { initial_mark: INITIAL_MARK }),
        mmtk("work", Role::PacketBegin)
            .with_texts(&[TextArgument::new(0, 0)])
            .yielding("work packets"),
        mmtk("harness_begin", Role::HarnessBegin).yielding("the harness alone, with -H"),
        mmtk("harness_end", Role::HarnessEnd),
        mmtk("work_poll", Role::PacketEnd),
        mmtk("bucket_opened", Role::Packet),
        mmtk("roots", Role::Packet),
        mmtk("scan_objects", Role::Packet),
        mmtk("finalization", Role::Packet),
        mmtk("process_*", Role::Packet),
        mmtk("sweep_chunk*", Role::Packet),
        mmtk("reference_*", Role::Packet),
        mmtk("concurrent_trace_*", Role::Packet),
        mmtk("alloc_slow*", Role::Plain).on_request(),
        contention("lock_contended_begin", false).with_signature("lock:hex"),
        contention("lock_contended_end", true),
        // These two fire inside a packet, but tell of the whole pause.
        mmtk("gen_full_heap", Role::Plain),
        mmtk("immix_defrag", Role::Plain),
        mmtk("*", Role::Added),
    ],
    launcher: None,
};
