//! How much heap HotSpot's collectors need, and how to try others.

use gcscope_model::Collector::{self, G1, Parallel, Serial};
use gcscope_model::sizing::{CommandLine, Needs, Pace, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::Jvm;
use super::runtime::HotSpot;
use crate::common::jvm_options::spell;
use crate::common::jvm_sizing::{self, NEEDS};
use crate::common::settings::{GIBIBYTE, MEBIBYTE};

/// The options that choose a collector, of which a JVM takes only one.
#[rustfmt::skip]
const COLLECTORS: [&str; 6] = [
    "-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC", "-XX:+UseZGC", "-XX:+UseShenandoahGC",
    "-XX:+UseConcMarkSweepGC",
];

/// The beginnings of the options that tune one collector, and may harm another or a larger heap.
#[rustfmt::skip]
const TUNING: &[&str] = &[
    "-Xmn", "-XX:NewSize", "-XX:MaxNewSize", "-XX:NewRatio", "-XX:SurvivorRatio", "-XX:TargetSurvivorRatio",
    "-XX:MaxTenuring", "-XX:InitialTenuring", "-XX:+AlwaysTenure", "-XX:+NeverTenure", "-XX:Pretenure",
    "-XX:ParallelGCThreads", "-XX:ConcGCThreads", "-XX:MaxGCPauseMillis", "-XX:GCPauseIntervalMillis",
    "-XX:GCTimeRatio", "-XX:InitiatingHeapOccupancy", "-XX:G1", "-XX:-G1", "-XX:CMS", "-XX:+CMS",
    "-XX:+UseCMS", "-XX:+UseParNewGC", "-XX:+UseParallelOldGC", "-XX:-UseParallelOldGC", "-XX:+ZGenerational",
    "-XX:Shenandoah", "-XX:-UseAdaptiveSizePolicy", "-XX:MaxHeapSize", "-XX:InitialHeapSize",
    "-XX:MinHeapSize", "-XX:SoftMaxHeapSize", "-XX:-UseTLAB",
];

const VARIABLES: [&str; 4] =
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "JAVA_OPTS"];

impl Sizer for HotSpot {
    fn needs(&self, run: &RunInfo) -> Needs {
        // From 32 GiB, references take twice the room.
        let is_compressed = run.heap_max.is_none_or(|now| now < 32 * GIBIBYTE);
        let tried = |headroom, pace| Needs { headroom, slack: 8 * MEBIBYTE, pace, ..NEEDS };
        let needs = match run.collector {
            G1 => tried(1.5, Some(Pace::FreeRoom)),
            // All live data has to fit in the old generation, which is two thirds of the heap.
            Parallel | Serial => tried(1.75, Some(Pace::ThirdOfHeap)),
            Collector::Zgc | Collector::ZgcGenerational => {
                return Needs { headroom: 3.0, slack: 64 * MEBIBYTE, ..NEEDS };
            }
            Collector::Shenandoah | Collector::ShenandoahGenerational => {
                Needs { headroom: 3.0, ..NEEDS }
            }
            _ => NEEDS,
        };
        Needs { max_useful: is_compressed.then_some(31 * GIBIBYTE), ..needs }
    }

    /// A young generation of fixed size could leave the old one no room at all.
    fn limit(&self, size: u64, run: &RunInfo) -> Change {
        let jvm = Jvm::new(run);
        let young = jvm.possible_young_options().filter(|_| run.heap_max != Some(size));
        jvm_sizing::limit(size, run).removing(young)
    }

    fn variants(&self, size: u64, _live: u64, run: &RunInfo) -> Vec<(&'static str, Change)> {
        let zgc = match *run.releases.start() {
            21..=22 => Some("-XX:+UseZGC -XX:+ZGenerational"),
            15.. => Some("-XX:+UseZGC"),
            _ => None,
        };
        let all = [("Parallel", COLLECTORS[1]), ("G1", COLLECTORS[2]), ("Serial", COLLECTORS[0])];
        let variant = |(name, options)| {
            let change = Change::setting(format!("{options} -Xmx{0} -Xms{0}", spell(size)));
            (name, change.removing(COLLECTORS).removing(TUNING.iter().copied()))
        };
        all.into_iter().chain(zgc.map(|options| ("ZGC", options))).map(variant).collect()
    }

    fn apply(&self, change: &Change, command: &mut CommandLine) -> Option<()> {
        let chooses = |option: &str| COLLECTORS.contains(&option);
        let has_collector = change.options.iter().any(|option| chooses(option));
        command.remove(&VARIABLES, |it| change.replaces(it) || has_collector && chooses(it));
        let has_file = command.words.iter().any(|word| word.as_encoded_bytes().starts_with(b"@"));
        let hidden =
            change.remove.iter().filter(|old| chooses(old) && !change.options.contains(old));
        let off = hidden.map(|old| old.replace('+', "-"));
        if command.runs("java") && !has_file {
            command.words.splice(1..1, change.options.iter().map(Into::into));
        } else {
            // This variable overrides a script's or a file's options, which cannot be taken off.
            command
                .append(VARIABLES[2], &Vec::from_iter(off.chain(change.options.iter().cloned())));
        }
        Some(())
    }
}
