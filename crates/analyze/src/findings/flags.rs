//! Every option that advice may propose, with the runtimes, collectors and JDKs that gain from it.

use std::ops::RangeInclusive;

use gcscope_model::{RunInfo, Vm};

use super::family::Family::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flag {
    MaxHeap,
    InitialHeap,
    YoungSize,
    SurvivorRatio,
    HeapDump,
    Reserve,
    MarkEarlier,
    ConcurrentThreads,
    ParallelThreads,
    SpikeTolerance,
    Generational,
    RegionSize,
    PauseTarget,
    MetaspaceSize,
    MaxMetaspace,
    LogClassLoading,
    ConcurrentRequests,
    IgnoreRequests,
    AsyncLogging,
    PreTouch,
    SafepointTimeout,
    PollInLoops,
    SafepointOperations,
    LockerRetries,
    ParallelReferences,
    MarkStack,
    ConcurrentSlack,
    UseG1,
    UseZgc,
}

/// How one runtime spells a flag.
struct Spelling {
    flag: Flag,
    vm: Vm,
    /// Empty for any collector.
    families: &'static [Family],
    /// The JDKs that have it, and in which it is not the default.
    releases: RangeInclusive<u32>,
    /// Options, with `{}` for the value.
    text: &'static str,
}

const LATEST: u32 = u32::MAX;
const ANY: RangeInclusive<u32> = 0..=LATEST;

const fn hotspot(
    flag: Flag,
    families: &'static [Family],
    releases: RangeInclusive<u32>,
    text: &'static str,
) -> Spelling {
    Spelling { flag, vm: Vm::HotSpot, families, releases, text }
}

const fn openj9(flag: Flag, families: &'static [Family], text: &'static str) -> Spelling {
    Spelling { flag, vm: Vm::OpenJ9, families, releases: ANY, text }
}

#[rustfmt::skip]
static SPELLINGS: &[Spelling] = &[
    hotspot(Flag::MaxHeap, &[], ANY, "-Xmx{}"),
    hotspot(Flag::InitialHeap, &[], ANY, "-Xms{}"),
    hotspot(Flag::YoungSize, &[Serial, Parallel, Cms], ANY, "-Xmn{}"),
    hotspot(Flag::SurvivorRatio, &[Serial, Cms], ANY, "-XX:SurvivorRatio={}"),
    hotspot(Flag::HeapDump, &[], ANY, "-XX:+HeapDumpOnOutOfMemoryError"),
    hotspot(Flag::Reserve, &[G1], ANY, "-XX:G1ReservePercent={}"),
    // From JDK 9, G1 finds this threshold for itself.
    hotspot(Flag::MarkEarlier, &[G1], 0..=8, "-XX:InitiatingHeapOccupancyPercent={}"),
    hotspot(Flag::MarkEarlier, &[Cms], ANY, "-XX:CMSInitiatingOccupancyFraction={} -XX:+UseCMSInitiatingOccupancyOnly"),
    hotspot(Flag::ConcurrentThreads, &[Cms, G1, Zgc, Shenandoah], 7..=LATEST, "-XX:ConcGCThreads={}"),
    hotspot(Flag::ParallelThreads, &[Parallel, Cms, G1], ANY, "-XX:ParallelGCThreads={}"),
    hotspot(Flag::SpikeTolerance, &[Zgc], ANY, "-XX:ZAllocationSpikeTolerance={}"),
    hotspot(Flag::Generational, &[Zgc], 21..=22, "-XX:+ZGenerational"),
    hotspot(Flag::RegionSize, &[G1], ANY, "-XX:G1HeapRegionSize={}"),
    hotspot(Flag::PauseTarget, &[G1], ANY, "-XX:MaxGCPauseMillis={}"),
    hotspot(Flag::MetaspaceSize, &[], 8..=LATEST, "-XX:MetaspaceSize={}"),
    hotspot(Flag::MaxMetaspace, &[], 8..=LATEST, "-XX:MaxMetaspaceSize={}"),
    hotspot(Flag::LogClassLoading, &[], 0..=8, "-XX:+TraceClassLoading"),
    hotspot(Flag::LogClassLoading, &[], 9..=LATEST, "-Xlog:class+load,class+unload"),
    hotspot(Flag::ConcurrentRequests, &[Cms, G1], ANY, "-XX:+ExplicitGCInvokesConcurrent"),
    hotspot(Flag::IgnoreRequests, &[], ANY, "-XX:+DisableExplicitGC"),
    hotspot(Flag::AsyncLogging, &[], 17..=LATEST, "-Xlog:async"),
    hotspot(Flag::PreTouch, &[], ANY, "-XX:+AlwaysPreTouch"),
    hotspot(Flag::SafepointTimeout, &[], ANY, "-XX:+SafepointTimeout -XX:SafepointTimeoutDelay={}"),
    // The concurrent collectors poll in loops by default since JDK 10.
    hotspot(Flag::PollInLoops, &[Serial, Parallel, Cms], 10..=LATEST, "-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000"),
    hotspot(Flag::PollInLoops, &[], 8..=9, "-XX:+UseCountedLoopSafepoints"),
    hotspot(Flag::SafepointOperations, &[], 0..=8, "-XX:+PrintSafepointStatistics -XX:PrintSafepointStatisticsCount=1"),
    hotspot(Flag::LockerRetries, &[G1], 8..=21, "-XX:+UnlockDiagnosticVMOptions -XX:GCLockerRetryAllocationCount={}"),
    hotspot(Flag::ParallelReferences, &[G1], 0..=10, "-XX:+ParallelRefProcEnabled"),
    hotspot(Flag::ParallelReferences, &[Parallel], 0..=16, "-XX:+ParallelRefProcEnabled"),
    hotspot(Flag::ParallelReferences, &[Cms], ANY, "-XX:+ParallelRefProcEnabled"),
    hotspot(Flag::MarkStack, &[G1], 7..=LATEST, "-XX:MarkStackSize={}"),
    hotspot(Flag::UseG1, &[Serial, Parallel], 8..=LATEST, "-XX:+UseG1GC"),
    hotspot(Flag::UseZgc, &[G1], 15..=LATEST, "-XX:+UseZGC"),
    openj9(Flag::MaxHeap, &[], "-Xmx{}"),
    openj9(Flag::InitialHeap, &[], "-Xms{}"),
    openj9(Flag::YoungSize, &[Gencon, Balanced], "-Xmn{}"),
    openj9(Flag::ConcurrentThreads, &[Gencon, Optavgpause], "-Xconcurrentbackground{}"),
    openj9(Flag::ParallelThreads, &[], "-Xgcthreads{}"),
    openj9(Flag::IgnoreRequests, &[], "-Xdisableexplicitgc"),
    openj9(Flag::ConcurrentSlack, &[Gencon, Optavgpause], "-Xconcurrentslack{}"),
];

impl Flag {
    /// The options that set it to `value`, if they suit every JDK that may have written the input
    /// and are not known to be set.
    pub(super) fn spell(self, value: &str, info: &RunInfo) -> Option<Vec<String>> {
        let family = Family::of(&info.collector);
        let (oldest, newest) = releases(family, info);
        let spelling = SPELLINGS.iter().find(|spelling| {
            (spelling.flag, spelling.vm) == (self, info.vm)
                && (spelling.families.is_empty() || spelling.families.contains(&family))
                && spelling.releases.contains(&oldest)
                && spelling.releases.contains(&newest)
        })?;
        let is_open = |option: &&str| self.outgrows_its_setting() || !is_set(option, info);
        let mut options = spelling.text.split(' ');
        // The others only prepare for, or refine, the first that is not an unlocking.
        options.clone().find(|option| !option.contains("Unlock")).filter(is_open)?;
        Some(options.by_ref().filter(is_open).map(|option| option.replace("{}", value)).collect())
    }

    /// Whether its proposed value is always a step on from the one that the run had.
    fn outgrows_its_setting(self) -> bool {
        matches!(
            self,
            Self::MaxHeap
                | Self::InitialHeap
                | Self::YoungSize
                | Self::RegionSize
                | Self::MaxMetaspace
        )
    }
}

/// The oldest and newest JDK that both the input and its collector allow.
pub(super) fn releases(family: Family, info: &RunInfo) -> (u32, u32) {
    let (first, last) = match family {
        Cms => (0, 13),
        G1 => (7, LATEST),
        Zgc => (11, LATEST),
        Shenandoah => (8, LATEST),
        _ => (0, LATEST),
    };
    (first.max(*info.releases.start()), last.min(*info.releases.end()))
}

/// Whether the run is known to have `option`, which may end in `{}` for any value.
pub(super) fn is_set(option: &str, info: &RunInfo) -> bool {
    let mut known = info.flags.iter().map(String::as_str).chain(info.implied_flags.iter().copied());
    match option.strip_suffix("{}") {
        Some(name) => known.any(|flag| flag.starts_with(name)),
        None => known.any(|flag| flag == option),
    }
}

#[cfg(test)]
mod tests;
