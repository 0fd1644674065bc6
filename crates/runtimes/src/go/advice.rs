//! How Go's collector works, and the variables that tune it.

use gcscope_model::figures::bytes;
use gcscope_model::sizing::Sizer;
use gcscope_model::{Change, Remedy, RunInfo, Runtime, Terms, Trait};

use crate::common::settings::{GIBIBYTE, MEBIBYTE, raise_limit, round_up, value_of};

const DEFAULT_GOGC: u64 = 100;
/// The goal is never under this, times `GOGC / 100`.
const MIN_HEAP: u64 = 4 * MEBIBYTE;
const FIRST_WITH_MEMORY_LIMIT: u32 = 19;

#[derive(Debug)]
pub(crate) struct Go;

impl Runtime for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn sizer(&self) -> Option<&'static dyn Sizer> {
        Some(&Self)
    }

    fn traits(&self, _run: &RunInfo) -> Vec<Trait> {
        vec![Trait::GrowsOnDemand, Trait::HeapGoal, Trait::MostlyConcurrent, Trait::ShortPauses]
    }

    fn terms(&self) -> Terms {
        Terms {
            old_collection: "collection",
            initial_mark: "sweep termination pause",
            final_mark: "mark termination pause",
            heap_limit: "GOMEMLIMIT",
            ..Terms::USUAL
        }
    }

    fn advise(&self, remedy: Remedy, run: &RunInfo) -> Option<Change> {
        let change = Change::of(remedy);
        let has_limits = *run.releases.end() >= FIRST_WITH_MEMORY_LIMIT;
        Some(match remedy {
            Remedy::MoreHeapGrowth { factor, live, goal } => {
                higher_gogc(change, factor.into(), live, goal, run)?
            }
            Remedy::LargerHeap(Some(size)) if has_limits => {
                let change = change
                    .worded("Raise GOMEMLIMIT, or what the program passes to debug.SetMemoryLimit");
                // The limit covers stacks and the runtime's own memory too.
                let wanted = round_up(size.max(memory_limit(run).unwrap_or(0) / 2 * 3));
                raise_limit(
                    change,
                    wanted,
                    memory_limit(run).or(run.heap_max),
                    run,
                    |all| all / 10,
                    limit_option,
                )
            }
            Remedy::MoreMemory if has_limits && memory_limit(run).is_none() => change.worded(
                "Give the machine or container more memory. Set GOMEMLIMIT to about 90% of it, so \
                 that Go collects before it runs out",
            ),
            Remedy::FindHeapContents => change.worded(
                "Take two heap profiles some time apart (/debug/pprof/heap), and compare them with \
                 \"go tool pprof -diff_base\" to see what piles up. Check /debug/pprof/goroutine \
                 too, since goroutines that never end keep their data",
            ),
            Remedy::FindAllocations => change.worded(
                "Find what allocates most with \"go tool pprof -sample_index=alloc_space\", and \
                 reuse or preallocate it",
            ),
            Remedy::FindRequests => change.worded(
                "Remove the calls of runtime.GC and debug.FreeOSMemory. A profiler that fetches \
                 /debug/pprof/heap?gc=1 makes them too",
            ),
            Remedy::FindWhyPausesWait | Remedy::FindSlowMarking => change.worded(
                "Check for CPU throttling and swapping, since Go's pauses should be under a \
                 millisecond. In a container, GOMAXPROCS should not exceed the CPU limit",
            ),
            Remedy::MoreMemory | Remedy::ByHand(_) => change,
            _ => return None,
        })
    }
}

fn memory_limit(run: &RunInfo) -> Option<u64> {
    let value = value_of("GOMEMLIMIT=", run)?;
    let (digits, unit) = value.split_at(value.find(char::is_alphabetic).unwrap_or(value.len()));
    let power =
        ["", "Ki", "Mi", "Gi", "Ti"].iter().position(|&it| it == unit.trim_end_matches('B'))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}

fn limit_option(size: u64) -> String {
    format!("GOMEMLIMIT={}MiB", size / MEBIBYTE)
}

/// The setting that gives `goal`, as far as sizes in whole mebibytes show it.
fn gogc_behind(live: u64, goal: u64) -> u64 {
    let by_live = goal.saturating_sub(live).saturating_mul(100) / live.saturating_add(MEBIBYTE / 2);
    let by_min_heap = goal.saturating_mul(100) / MIN_HEAP;
    match by_live.min(by_min_heap) {
        // Stacks and globals add to the goal, so the default often looks like more.
        70..=180 => DEFAULT_GOGC,
        other => other.max(1),
    }
}

fn higher_gogc(change: Change, factor: u64, live: u64, goal: u64, run: &RunInfo) -> Option<Change> {
    let stated = value_of("GOGC=", run).map(str::parse::<u64>).transpose().ok()?;
    let now = stated.unwrap_or_else(|| gogc_behind(live, goal)).max(1);
    let goal_at = |gogc: u64| {
        let grown = live.saturating_add(live.saturating_mul(gogc) / 100);
        grown.max(MIN_HEAP.saturating_mul(gogc) / 100)
    };
    // The more is alive, the more memory each step takes.
    let (least, max_factor) = match live {
        _ if live < 64 * MEBIBYTE => (2 * DEFAULT_GOGC, 8),
        _ if live < GIBIBYTE => (DEFAULT_GOGC, 4),
        _ => (DEFAULT_GOGC, 2),
    };
    let steps = (2..=factor.clamp(2, max_factor)).rev().map(|factor| now.saturating_mul(factor));
    let steps =
        steps.map(|gogc| (gogc.saturating_add(25) / 50 * 50).max(least)).chain([DEFAULT_GOGC]);
    let fits = |&gogc: &u64| run.memory_limit.is_none_or(|all| goal_at(gogc) <= all / 4 * 3);
    let Some(gogc) = steps.filter(|&gogc| gogc > now).find(fits) else {
        return Some(
            change
                .worded("Give the machine or container more memory, and then raise GOGC")
                .costing(""),
        );
    };

    let new_goal = goal_at(gogc);
    let action = match now {
        _ if stated.is_some() => format!("Raise GOGC from {now}"),
        ..DEFAULT_GOGC => "Raise GOGC, which is set below its default of 100".to_owned(),
        _ => format!("Raise GOGC from about {now}"),
    };
    let mut change = change
        .worded(action)
        .adding(format!("GOGC={gogc}"))
        .costing(format!("The heap will grow to about {}", bytes(new_goal)));
    if run.memory_limit.is_none() && new_goal >= 256 * MEBIBYTE {
        change.cost += ", so check that the machine has that";
    }
    let needed = round_up(new_goal.saturating_add(new_goal / 5));
    match memory_limit(run) {
        Some(limit) if limit < needed => change = change.adding(limit_option(needed)),
        // A steady heap at its limit looks just like one with a low GOGC.
        None if stated.is_none() && now < DEFAULT_GOGC && !run.started => {
            change.cost += &format!(
                ". If GOMEMLIMIT is set a little above {}, raise that instead",
                bytes(goal)
            );
        }
        _ => {}
    }
    Some(change)
}
