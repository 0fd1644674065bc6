//! How .NET's collector works, and the variables that tune it. Their numbers are hexadecimal.

use gcscope_model::figures::bytes;
use gcscope_model::sizing::Sizer;
use gcscope_model::{Change, Detail, Remedy, RunInfo, Runtime, Terms, Trait};

use crate::common::settings::{MEBIBYTE, raise_limit, round_up, value_of, young_budget};

/// With fewer, server GC gains too little for the memory that it takes.
const MIN_CPUS_FOR_SERVER: u32 = 4;

#[derive(Debug)]
pub(crate) struct DotNet;

impl Runtime for DotNet {
    fn name(&self) -> &'static str {
        "dotnet"
    }

    fn sizer(&self) -> Option<&'static dyn Sizer> {
        Some(&Self)
    }

    fn traits(&self, run: &RunInfo) -> Vec<Trait> {
        use Trait::*;
        let always = [GrowsOnDemand, YoungBudget, MayBlockForOld, LargeObjectHeap, ProfilerStops];
        always.into_iter().chain(is_workstation(run).then_some(SingleThreaded)).collect()
    }

    fn collector_title(&self, run: &RunInfo) -> Option<&'static str> {
        match run.collector.name() {
            "dotnet-server" => Some("Server GC"),
            "dotnet-workstation" => Some("Workstation GC"),
            _ => None,
        }
    }

    fn terms(&self) -> Terms {
        Terms {
            young_collection: "gen 0 and gen 1 collection",
            young_space: "gen 0 budget",
            old_collection: "gen 2 collection",
            full_collection: "blocking gen 2 collection",
            initial_mark: "first pause of a background collection",
            final_mark: "last pause of a background collection",
            heap_limit: "its hard limit",
            safepoint: "suspension",
        }
    }

    fn advise(&self, remedy: Remedy, run: &RunInfo) -> Option<Change> {
        let change = Change::of(remedy);
        Some(match remedy {
            Remedy::LargerHeap(Some(size)) => higher_hard_limit(change, round_up(size), run),
            Remedy::LargerYoungBudget { now, factor } => larger_gen0(change, now, factor, run)?,
            Remedy::ConcurrentOldCollections if setting("gcConcurrent", run) != Some(1) => change
                .worded("Turn on background collections, if ConcurrentGarbageCollection is off")
                .adding("DOTNET_gcConcurrent=1"),
            Remedy::MoreThreads(_) | Remedy::ShorterPauseCollector if is_workstation(run) && run.cpus >= Some(MIN_CPUS_FOR_SERVER) => change
 .worded("Switch to server GC, which collects on all CPUs")
 .costing("It takes more memory, and suits a machine that the program has to itself")
 .adding("DOTNET_gcServer=1"),
 Remedy::PoolLargeObjects => change
                .worded(
                    "Rent arrays of 85,000 bytes or more from ArrayPool<T>.Shared, and stream large \
                     strings and bodies. Where you cannot change the code, set DOTNET_GCLOHThreshold \
                     (hexadecimal) above their size",
                ),
            Remedy::FindHeapContents => change.worded(
                "Take two snapshots some time apart with \"dotnet-gcdump collect -p PID\", and \
                 compare them to see what piles up",
            ),
            Remedy::FindAllocations => change.worded(
                "Find what the program allocates and keeps most, with \"dotnet-trace collect \
                 --profile gc-verbose\"",
            ),
            Remedy::FindRequests => change.worded(
                "Remove the calls of GC.Collect and GC.GetTotalMemory(true), which a library may make too",
            ),
            Remedy::FindSlowMarking => change.worded(
                "Look for a lack of CPU, and for very many threads, handles or pinned objects",
            ),
            Remedy::MoreMemory | Remedy::ByHand(_) => change,
            _ => return None,
        })
    }

    fn option_to_record(&self, detail: Detail, _run: &RunInfo) -> Option<&'static str> {
        (detail == Detail::HeapMax)
            .then_some("a trace with rundown events, of a heap with a hard limit")
    }
}

fn is_workstation(run: &RunInfo) -> bool {
    run.collector.name() == "dotnet-workstation"
}

fn setting(name: &str, run: &RunInfo) -> Option<u64> {
    let value = |prefix| value_of(&format!("{prefix}_{name}="), run);
    let value = value("DOTNET").or_else(|| value("COMPlus"))?;
    u64::from_str_radix(value.trim_start_matches("0x"), 16).ok()
}

/// Left alone, the limit is three quarters of a container's memory.
fn higher_hard_limit(change: Change, wanted: u64, run: &RunInfo) -> Change {
    let now = setting("GCHeapHardLimit", run).or(run.heap_max);
    let change = change.worded("Raise the heap's hard limit");
    let option = |size| format!("DOTNET_GCHeapHardLimit={size:#X}");
    let mut change = raise_limit(change, wanted, now, run, |all| all / 4, option);
    if run.memory_limit.is_none() {
        change.action += &format!(" to {}", bytes(wanted));
        change.cost += ". In a container, the limit is 75% of its memory by default: give the container more instead";
    }
    change
}

fn larger_gen0(change: Change, now: u64, factor: u32, run: &RunInfo) -> Option<Change> {
    // Each of server GC's heaps gets the size.
    let heaps = match run.collector.name() {
        "dotnet-server" => run.parallel_workers.max(run.cpus)?.max(1).into(),
        _ => 1,
    };
    let size = young_budget(now / heaps, factor, 256 * MEBIBYTE, heaps, run)?;
    let each = if heaps > 1 { " for each heap" } else { "" };
    (Some(size) > setting("GCgen0size", run)).then(|| {
        change
            .worded(format!("Raise the gen 0 budget to {}{each}", bytes(size)))
            .costing(format!(
                "It takes up to {} more memory",
                bytes((size * heaps).saturating_sub(now))
            ))
            .adding(format!("DOTNET_GCgen0size={size:#X}"))
    })
}
