//! The options that choose a collector, and that time and shorten its work.

use gcscope_model::Change;
use gcscope_model::Collector::{self, Cms, G1, Parallel, Serial};

use super::Jvm;
use crate::common::settings::{is_set, number};

impl Jvm<'_> {
    fn cycles_at(&self, change: Change, percent: u8) -> Option<Change> {
        match self.run.collector {
            Cms => Some(change.adding(format!(
                "-XX:CMSInitiatingOccupancyFraction={percent} -XX:+UseCMSInitiatingOccupancyOnly"
            ))),
            G1 => Some(change.adding(format!("-XX:InitiatingHeapOccupancyPercent={percent}"))),
            _ => None,
        }
    }

    /// The percentage at which the run is known to have been told to start them.
    fn threshold(&self) -> Option<u64> {
        match self.run.collector {
            Cms => number("-XX:CMSInitiatingOccupancyFraction=", self.run),
            _ => number("-XX:InitiatingHeapOccupancyPercent=", self.run),
        }
    }

    pub(super) fn earlier_cycles(&self, change: Change, percent: u8) -> Option<Change> {
        if self.uses(&[Collector::Zgc, Collector::ZgcGenerational]) {
            let is_open = !is_set("-XX:ZAllocationSpikeTolerance=", self.run);
            return self.offer(change, is_open, "-XX:ZAllocationSpikeTolerance=5");
        }
        // G1 starts from 45%, so that much would be no change.
        let percent = if self.uses(&[G1]) { percent.min(35) } else { percent };
        let is_earlier = self.threshold().is_none_or(|now| now > u64::from(percent));
        let change = self.cycles_at(change, percent).filter(|_| is_earlier)?;
        // From JDK 9, G1 soon finds its own threshold, which only a larger reserve lowers.
        let adapts = self.uses(&[G1])
            && self.oldest >= 9
            && number("-XX:G1ReservePercent=", self.run).is_none_or(|now| now < 20);
        Some(change.adding(if adapts { "-XX:G1ReservePercent=20" } else { "" }))
    }

    pub(super) fn later_cycles(&self, change: Change, percent: u8) -> Option<Change> {
        if self.threshold().is_some_and(|now| now >= u64::from(percent)) {
            return None;
        }
        let mut change = self.cycles_at(change, percent)?;
        if self.uses(&[Cms]) && self.oldest <= 7 {
            change.cost += ". Up to JDK 7 a nearly full permanent generation starts cycles too, \
                            so if they go on, raise -XX:PermSize";
        }
        Some(change)
    }

    pub(super) fn other_collector(&self, change: Change) -> Option<Change> {
        let now: &[&str] = match self.run.collector {
            Serial => &["-XX:+UseSerialGC"],
            Parallel => &["-XX:+UseParallelGC", "-XX:+UseParallelOldGC"],
            Cms if is_set("-XX:+CMSIncrementalMode", self.run) => &[
                "-XX:+UseConcMarkSweepGC",
                "-XX:+UseParNewGC",
                "-XX:+CMSIncrementalMode",
                "-Xincgc",
            ],
            Cms => &["-XX:+UseConcMarkSweepGC", "-XX:+UseParNewGC"],
            // Without generations, ZGC stalls programs that G1 keeps up with.
            G1 if self.oldest >= 21 => {
                let mode = if self.oldest <= 22 { "-XX:+ZGenerational" } else { "" };
                let change = change.worded("Switch to ZGC, whose pauses stay under a millisecond");
                return Some(change.removing(["-XX:+UseG1GC"]).adding("-XX:+UseZGC").adding(mode));
            }
            _ => return None,
        };
        const G1_IS: &str = "G1, which collects and compacts the old generation in short pauses";
        if self.oldest < 8 {
            return Some(change.worded(format!("On JDK 8 or later, switch to {G1_IS}")));
        }
        // G1 meets its goal by sizing the young generation.
        let young = self.possible_young_options();
        let change = change.worded(format!("Switch to {G1_IS}"));
        Some(change.removing(now.iter().copied().chain(young)).adding("-XX:+UseG1GC"))
    }

    pub(super) fn more_threads(&self, change: Change, cpus: Option<u32>) -> Change {
        match (&self.run.collector, cpus) {
            (Serial, Some(_)) => change
                .worded("Switch from Serial to Parallel, which collects on every CPU")
                .removing(["-XX:+UseSerialGC"])
                .adding("-XX:+UseParallelGC")
                .costing(""),
            (Serial, None) => change.worded(
                "If the machine has several CPUs, use -XX:+UseParallelGC or -XX:+UseG1GC in place \
                 of the Serial collector",
            ),
            (_, Some(cpus)) => change.adding(format!("-XX:ParallelGCThreads={cpus}")).costing(""),
            (_, None) => change.worded(
                "Give the JVM more CPUs, and check that -XX:ParallelGCThreads does not limit it",
            ),
        }
    }

    pub(super) fn shorter_remark(&self, change: Change, serial: bool) -> Option<Change> {
        let parallel = if serial { "-XX:+CMSParallelRemarkEnabled" } else { "" };
        let scavenging = format!("-XX:+CMSScavengeBeforeRemark {parallel}");
        let in_parallel = change.clone().worded("Run the remark on all GC threads").costing("");
        let is_cms = self.uses(&[Cms]);
        self.offer(change, is_cms, &scavenging)
            .or_else(|| self.offer(in_parallel, is_cms && serial, parallel))
    }

    pub(super) fn shorter_initial_mark(&self, change: Change) -> Option<Change> {
        let mut change = self.offer(change, self.uses(&[Cms]), "-XX:CMSWaitDuration=60000")?;
        if self.user_set("-XX:-CMSParallelInitialMarkEnabled") {
            change = change.removing(["-XX:-CMSParallelInitialMarkEnabled"]);
        } else if self.oldest < 8 {
            change.cost += ". From JDK 8 the initial mark also runs on all GC threads";
        }
        Some(change)
    }
}
