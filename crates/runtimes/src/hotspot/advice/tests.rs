use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::Command;

use gcscope_model::{Format, SECOND, Space};

use super::*;
use crate::common::settings::{GIBIBYTE, MEBIBYTE};

fn run_on(collector: Collector, releases: RangeInclusive<u32>) -> RunInfo {
    let mut run = RunInfo::new(Format::log("test"));
    (run.collector, run.releases) = (collector, releases);
    run
}

fn options(remedy: Remedy, run: &RunInfo) -> Option<String> {
    Some(Jvm::new(run).advise(remedy)?.options.join(" "))
}

#[test]
fn an_unknown_version_gets_only_what_every_candidate_has() {
    let offered = |remedy, releases| options(remedy, &run_on(G1, releases)).is_some();
    for remedy in [Remedy::LogAsynchronously, Remedy::WaitLongerForNativeCode] {
        assert!(offered(remedy, 17..=17) && !offered(remedy, 9..=u32::MAX));
    }
}

#[test]
fn a_threshold_is_never_moved_the_wrong_way() {
    let mut run = run_on(Cms, 8..=8);
    run.flags = vec!["-XX:CMSInitiatingOccupancyFraction=50".to_owned()];
    assert_eq!(options(Remedy::EarlierCycles(60), &run), None);
    assert!(options(Remedy::EarlierCycles(40), &run).unwrap().contains("Fraction=40"));
    assert_eq!(options(Remedy::LaterCycles(40), &run), None);
}

#[test]
fn a_larger_heap_fits_in_memory_and_keeps_compressed_pointers_if_it_can() {
    let heap = |now: u64, wanted: u64, memory: u64| {
        let mut run = run_on(G1, 21..=21);
        (run.heap_max, run.memory_limit) = (Some(now * GIBIBYTE), Some(memory * GIBIBYTE));
        options(Remedy::LargerHeap(Some(wanted * GIBIBYTE)), &run).unwrap()
    };
    assert_eq!(heap(2, 4, 16), "-Xmx4g");
    assert_eq!(heap(2, 5, 4), "-Xmx3g");
    assert_eq!(heap(3, 6, 4), "");
    assert_eq!(heap(24, 40, 128), "-Xmx31g");
    assert_eq!(heap(30, 40, 128), "-Xmx48g");
    assert_eq!(heap(30, 40, 56), "");
    assert_eq!(heap(48, 80, 256), "-Xmx80g");
}

#[test]
fn what_would_keep_the_jvm_from_starting_is_removed_or_not_proposed() {
    let with = |collector, flag: &str| {
        let mut run = run_on(collector, 8..=8);
        (run.flags, run.memory_limit) = (vec![flag.to_owned()], Some(4 * GIBIBYTE));
        run
    };
    let removed = |remedy, run| Jvm::new(&run).advise(remedy).unwrap().remove.join(" ");
    let incremental = with(Cms, "-XX:+CMSIncrementalMode");
    assert!(removed(Remedy::CompactingCollector, incremental).contains("CMSIncrementalMode"));
    let large_young = with(Parallel, "-XX:MaxNewSize=4294967296");
    assert_eq!(removed(Remedy::HeapThatFits(GIBIBYTE), large_young), "-Xmn -XX:MaxNewSize");
    assert_eq!(options(Remedy::LargerMarkStack, &with(G1, "-XX:MarkStackSize=16777216")), None);
}

/// The lines in which a JVM with these options gives its flags, and those in which it complains.
fn start(release: u32, options: &[String]) -> (Vec<String>, Vec<String>) {
    let variable = format!("JDK{release}_HOME");
    let home = std::env::var_os(&variable).unwrap_or_else(|| panic!("set {variable}"));
    let directory = tempfile::tempdir().unwrap();
    let mut java = Command::new(PathBuf::from(home).join("bin/java"));
    java.env_clear().current_dir(&directory).args(options);
    let output = java.args(["-XX:+PrintFlagsFinal", "-version"]).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "JDK {release} refuses {options:?}:\n{printed}");
    let lines = |mark: &str| {
        printed.lines().filter(|line| line.contains(mark)).map(str::to_owned).collect()
    };
    (lines("= "), lines("VM warning"))
}

fn value_of<'a>(name: &str, flags: &'a [String]) -> Option<&'a str> {
    let line = flags.iter().find(|line| line.split_whitespace().nth(1) == Some(name))?;
    line.split_once("= ")?.1.split_whitespace().next()
}

#[test]
#[ignore = "needs JDK 8, 11, 17, 21 and 25"]
fn real_jdks_start_with_every_option_and_have_none_of_them_by_default() {
    use Remedy::*;
    let collectors = [
        (Serial, "-XX:+UseSerialGC", 8..=25),
        (Parallel, "-XX:+UseParallelGC", 8..=25),
        (Cms, "-XX:+UseConcMarkSweepGC", 8..=11),
        (G1, "-XX:+UseG1GC", 8..=25),
        (Collector::Zgc, "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC", 11..=21),
        (Collector::ZgcGenerational, "-XX:+UseZGC", 25..=25),
        (Collector::Shenandoah, "-XX:+UseShenandoahGC", 17..=25),
    ];
    // Each list is applied as a whole.
    let together = [
        LargerHeap(Some(320 * MEBIBYTE)),
        LargerSurvivors,
        LargerRegions(16 * MEBIBYTE),
        LooserPauseGoal(SECOND / 10),
        EarlierCycles(30),
        MoreConcurrentThreads(3),
        FewerThreads(5),
        ParallelReferences,
        ShorterInitialMark,
        ShorterRemark { serial: false },
        LargerMarkStack,
        GenerationalCollector,
        ConcurrentRequests,
        IgnoreRequests,
        SlowerTimer(60 * MINUTE),
        HigherLimit(Space::Metaspace, None),
        HigherLimit(Space::DirectBuffers, None),
        HigherMetadataThreshold(None),
        LargerCodeCache,
        ExpireSoftReferences(SECOND),
        WaitLongerForNativeCode,
        PreTouchHeap,
        LogAsynchronously,
        PollInLoops,
        FindHeapContents,
        FindLoadedClasses,
        FindSlowThread(SECOND),
        FindSafepointOperations,
    ];
    let sizes = [
        LargerYoung { young: 96 * MEBIBYTE, heap: None },
        LaterCycles(75),
        HigherLimit(Space::ClassSpace, Some(GIBIBYTE)),
    ];
    let mut untried = [&together[..], &sizes, &[ShorterPauseCollector]].concat();
    for release in [8, 11, 17, 21, 25] {
        for (collector, choice, _) in collectors.iter().filter(|(.., has)| has.contains(&release)) {
            let mut run = run_on(collector.clone(), release..=release);
            (run.heap_initial, run.heap_max) = (Some(64 * MEBIBYTE), Some(256 * MEBIBYTE));
            let plain = format!("{choice} -XX:ActiveProcessorCount=4 -Xms64m -Xmx256m");
            let plain: Vec<String> = plain.split(' ').map(str::to_owned).collect();
            let (defaults, usual) = start(release, &plain);
            for remedies in [&together[..], &sizes, &[ShorterPauseCollector]] {
                let (mut kept, mut added) = (plain.clone(), Vec::new());
                for &remedy in remedies {
                    // Early ZGC has no class space to run out of.
                    if matches!(remedy, HigherLimit(Space::ClassSpace, _))
                        && *collector == Collector::Zgc
                    {
                        continue;
                    }
                    let Some(change) = Jvm::new(&run).advise(remedy) else { continue };
                    untried.retain(|&other| other != remedy);
                    kept.retain(|it| !change.remove.iter().any(|name| it.starts_with(name)));
                    added.extend(change.options);
                }
                let (flags, complaints) = start(release, &[kept, added.clone()].concat());
                let is_new = |line: &&String| !usual.contains(line);
                assert_eq!(complaints.iter().find(is_new), None, "JDK {release} with {added:?}");
                for option in added.iter().filter_map(|option| option.strip_prefix("-XX:")) {
                    let name = option.trim_start_matches('+').split('=').next().unwrap();
                    let (before, after) = (value_of(name, &defaults), value_of(name, &flags));
                    assert_ne!(
                        before, after,
                        "{option} is no change with {choice} on JDK {release}"
                    );
                }
            }
        }
    }
    assert_eq!(untried, []);
}
