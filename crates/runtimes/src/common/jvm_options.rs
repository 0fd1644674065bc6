//! What all JVMs have in common when advice is turned into options.

use gcscope_model::{Change, Remedy, RunInfo};

use super::settings::{GIBIBYTE, MEBIBYTE, raise_limit, round_down, round_up};

/// Whole mebibytes as options spell them.
pub(crate) fn spell(size: u64) -> String {
    match size % GIBIBYTE {
        0 => format!("{}g", size / GIBIBYTE),
        _ => format!("{}m", size / MEBIBYTE),
    }
}

/// The largest heap that leaves the JVM a quarter of the memory, and at least 256 MiB, for the rest.
pub(crate) fn room_for_heap(run: &RunInfo) -> Option<u64> {
    run.memory_limit.map(|memory| memory.saturating_sub(beside_heap(memory)))
}

fn beside_heap(memory: u64) -> u64 {
    (memory / 4).max(256 * MEBIBYTE)
}

/// `change` with a maximum heap of `wanted`, or as much of it as there is memory for.
pub(crate) fn with_heap(change: Change, wanted: u64, run: &RunInfo) -> Change {
    // A heap that the user gave a fixed size keeps one.
    let is_fixed = run.heap_initial.zip(run.heap_max).is_some_and(|(first, max)| first >= max);
    raise_limit(change, wanted, run.heap_max, run, beside_heap, |size| match spell(size) {
        size if is_fixed => format!("-Xmx{size} -Xms{size}"),
        size => format!("-Xmx{size}"),
    })
}

/// `change` with a young generation of `young`, in a heap of `max`. It starts no larger than the
/// heap does, so a heap that starts at `initial` may have to start larger.
pub(crate) fn with_young(change: Change, young: u64, initial: u64, max: u64) -> Change {
    let is_raised = change.options.iter().any(|option| option.starts_with("-Xms"));
    let needed = young.saturating_add(young / 2);
    let start = (!is_raised && initial < needed)
        .then(|| format!("-Xms{}", spell(round_up(needed).min(max))));
    change.adding(start.unwrap_or_default()).adding(format!("-Xmn{}", spell(young)))
}

/// The remedies that every JVM spells alike.
pub(crate) fn advise(remedy: Remedy, run: &RunInfo) -> Option<Change> {
    let change = Change::of(remedy);
    Some(match remedy {
        Remedy::LargerHeap(Some(size)) => with_heap(change, round_up(size), run),
        Remedy::LargerHeap(None) => change.worded("Enlarge the heap by raising -Xmx by half"),
        Remedy::LargerInitialHeap(size) => {
            let most = [run.heap_max, room_for_heap(run)].into_iter().flatten().min()?;
            change.adding(format!("-Xms{}", spell(round_up(size).min(most))))
        }
        Remedy::HeapThatFits(least) => {
            let size = spell(Some(round_down(room_for_heap(run)?)).filter(|&size| size >= least)?);
            change.adding(format!("-Xmx{size} -Xms{size}"))
        }
        Remedy::ShareWork => change.worded(
            "Look for a very long linked list or queue, which only one GC thread at a time can \
             follow, and use an array-based structure in its place",
        ),
        _ => return remedy.suits_any_runtime().then_some(change),
    })
}
