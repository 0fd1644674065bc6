//! Turns remedies into HotSpot's options.
//!
//! An option is proposed only if the collector and every JDK that could have written the input take
//! it, and the run is not known to have it. The last of two settings wins, so most need no removal.

mod collectors;
mod memory;
#[cfg(test)]
mod tests;

use gcscope_model::Collector::{self, Cms, G1, Parallel, Serial};
use gcscope_model::figures::MINUTE;
use gcscope_model::{Change, MILLISECOND, Remedy, RunInfo};

use crate::common::jvm_options;
use crate::common::settings::{is_set, number};

/// One run, with the oldest and the newest JDK that both the input and its collector allow.
pub(super) struct Jvm<'a> {
    run: &'a RunInfo,
    oldest: u32,
    newest: u32,
}

impl<'a> Jvm<'a> {
    pub(super) fn new(run: &'a RunInfo) -> Self {
        let (first, last) = match run.collector {
            Cms => (0, 13),
            G1 => (7, u32::MAX),
            Collector::Zgc => (11, 23),
            Collector::ZgcGenerational => (21, u32::MAX),
            Collector::Shenandoah | Collector::ShenandoahGenerational => (8, u32::MAX),
            _ => (0, u32::MAX),
        };
        Self {
            run,
            oldest: first.max(*run.releases.start()),
            newest: last.min(*run.releases.end()),
        }
    }

    fn uses(&self, collectors: &[Collector]) -> bool {
        collectors.contains(&self.run.collector)
    }

    /// Whether the user is known to have set an option that begins with `name`.
    fn user_set(&self, name: &str) -> bool {
        !self.run.flags_include_defaults && is_set(name, self.run)
    }

    /// `change` with `options`, if they are `suitable` and the first is not set already.
    fn offer(&self, change: Change, suitable: bool, options: &str) -> Option<Change> {
        let first = options.split(' ').find(|option| !option.contains("Unlock"))?;
        (suitable && !self.run.flags.iter().any(|flag| flag == first))
            .then(|| change.adding(options))
    }

    pub(super) fn advise(&self, remedy: Remedy) -> Option<Change> {
        use Remedy::*;
        let (run, change) = (self.run, Change::of(remedy));
        match remedy {
            LargerHeap(Some(size)) => Some(self.with_heap(change, size)),
            LargerYoung { young, heap } => self.larger_young(change, young, heap),
            // A young generation of fixed size could leave the old one no room at all.
            HeapThatFits(_) => {
                Some(jvm_options::advise(remedy, run)?.removing(self.possible_young_options()))
            }
            SmallerYoung(size) => self.smaller_young(change, size),
            UnpinYoung => self.unpin_young(change),
            LargerRegions(size) => self.larger_regions(change, size),
            HigherLimit(space, peak) => self.higher_limit(change, space, peak),
            HigherMetadataThreshold(peak) => Some(self.metadata_threshold(change, peak)),
            LargerCodeCache => Some(self.larger_code_cache(change)),
            ExpireSoftReferences(unused) => self.expire_soft_references(change, unused),
            EarlierCycles(percent) => self.earlier_cycles(change, percent),
            FullSpeedCycles => is_set("-XX:+CMSIncrementalMode", run)
                .then(|| change.removing(["-XX:+CMSIncrementalMode", "-Xincgc"])),
            LaterCycles(percent) => self.later_cycles(change, percent),
            ShorterPauseCollector | CompactingCollector => self.other_collector(change),
            MoreThreads(cpus) => Some(self.more_threads(change, cpus)),
            ShorterRemark { serial } => self.shorter_remark(change, serial),
            ShorterInitialMark => self.shorter_initial_mark(change),
            LargerSurvivors => {
                let is_low = number("-XX:SurvivorRatio=", run).is_some_and(|ratio| ratio <= 4);
                self.offer(change, self.uses(&[Serial, Cms]) && !is_low, "-XX:SurvivorRatio=4")
            }
            StricterPauseGoal(goal) | LooserPauseGoal(goal) => {
                // G1 does not start unless its interval is the longer of the two.
                let interval = "-XX:GCPauseIntervalMillis";
                let has_one = run.pause_goal.is_some_and(|it| it.slice > it.max + MILLISECOND);
                let option = format!("-XX:MaxGCPauseMillis={}", (goal / MILLISECOND).max(1));
                self.offer(change.removing(has_one.then_some(interval)), self.uses(&[G1]), &option)
            }
            MoreConcurrentThreads(threads) => {
                self.offer(change, self.oldest >= 7, &format!("-XX:ConcGCThreads={threads}"))
            }
            FewerThreads(threads) => {
                // G1 does not start with more concurrent threads than parallel ones.
                let too_many = run.concurrent_workers.filter(|&concurrent| concurrent > threads);
                let change = change.removing(too_many.map(|_| "-XX:ConcGCThreads"));
                self.offer(change, true, &format!("-XX:ParallelGCThreads={threads}"))
            }
            ParallelFullCollections => {
                let suitable = self.uses(&[Parallel]) && self.newest <= 8;
                self.offer(change, suitable, "-XX:+UseParallelOldGC")
            }
            ParallelReferences => {
                let is_off = self.user_set("-XX:-ParallelRefProcEnabled")
                    || self.uses(&[Cms])
                    || self.uses(&[G1]) && self.newest <= 10
                    || self.uses(&[Parallel]) && self.newest <= 16;
                self.offer(change, is_off, "-XX:+ParallelRefProcEnabled")
            }
            LargerMarkStack => {
                let is_capped = self.user_set("-XX:MarkStackSizeMax=");
                let now = number("-XX:MarkStackSize=", run).unwrap_or(0);
                let change = change.removing(is_capped.then_some("-XX:MarkStackSizeMax"));
                // JDK 8 does not start with more.
                self.offer(change, self.uses(&[G1]) && now < 16 << 20, "-XX:MarkStackSize=16m")
            }
            GenerationalCollector => {
                let suitable = self.uses(&[Collector::Zgc]) && self.oldest >= 21;
                self.offer(change, suitable, "-XX:+ZGenerational")
            }
            ConcurrentRequests => self.offer(
                change.worded("Run System.gc() as a concurrent cycle"),
                self.uses(&[Cms, G1]),
                "-XX:+ExplicitGCInvokesConcurrent",
            ),
            IgnoreRequests => self.offer(
                change.worded("Remove the calls of System.gc(), or have the JVM ignore them").costing(
                    "A program that uses many direct buffers relies on these calls to free them, \
                     so watch for \"Direct buffer memory\" errors",
                ),
                true,
                "-XX:+DisableExplicitGC",
            ),
            // RMI asks hourly, and every minute up to JDK 5.
            SlowerTimer(period) => self.offer(
                change
                    .worded("Slow down Java RMI, whose timer calls System.gc() at this interval")
                    .costing("Unused remote objects are kept for up to a week"),
                period == 60 * MINUTE || period == MINUTE && self.oldest <= 5,
                "-Dsun.rmi.dgc.server.gcInterval=604800000 -Dsun.rmi.dgc.client.gcInterval=604800000",
            ),
            WaitLongerForNativeCode => self.offer(
                change,
                self.uses(&[G1]) && self.oldest >= 8 && self.newest <= 21,
                "-XX:+UnlockDiagnosticVMOptions -XX:GCLockerRetryAllocationCount=100",
            ),
            PreTouchHeap => {
                self.offer(change, !is_set("-XX:+AlwaysPreTouch", run), "-XX:+AlwaysPreTouch")
            }
            LogAsynchronously => self.offer(change, self.oldest >= 17, "-Xlog:async"),
            PollInLoops if self.newest <= 9 => {
                self.offer(change, self.oldest >= 8, "-XX:+UseCountedLoopSafepoints")
            }
            // The concurrent collectors poll in loops by default since JDK 10.
            PollInLoops => self.offer(
                change,
                self.oldest >= 10 && self.uses(&[Serial, Parallel, Cms]),
                "-XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000",
            ),
            FindHeapContents => {
                let change = change.worded(
                    "Take two heap dumps some time apart with \"jcmd PID GC.heap_dump FILE\", and \
                     compare them to see what piles up",
                );
                let with_dump = change.clone().worded(format!(
                    "{}. Have the JVM write one if the heap runs out",
                    change.action
                ));
                self.offer(with_dump, true, "-XX:+HeapDumpOnOutOfMemoryError").or(Some(change))
            }
            FindLoadedClasses => Some(change.adding(match (self.oldest, self.newest) {
                (9.., _) => "-Xlog:class+load,class+unload:file=classes.log",
                _ => "-verbose:class",
            })),
            FindSlowThread(wait) => {
                let delay = (wait / 2 / MILLISECOND / 25 * 25).clamp(25, 1000);
                Some(change.adding(format!("-XX:+SafepointTimeout -XX:SafepointTimeoutDelay={delay}")))
            }
            FindSafepointOperations => self.offer(
                change,
                self.newest <= 8,
                "-XX:+PrintSafepointStatistics -XX:PrintSafepointStatisticsCount=1",
            ),
            _ => jvm_options::advise(remedy, run),
        }
    }
}
