use std::path::PathBuf;
use std::process::Command;

use gcscope_model::{Collector, Format};

use super::*;

fn run_on(collector: Collector, releases: RangeInclusive<u32>) -> RunInfo {
    let mut info = RunInfo::new(Format::HotspotUnified);
    (info.vm, info.collector, info.releases) = (Vm::HotSpot, collector, releases);
    info
}

#[test]
fn an_unknown_version_gets_only_what_every_candidate_has() {
    let offered =
        |flag: Flag, releases| flag.spell("1", &run_on(Collector::G1, releases)).is_some();
    assert!(offered(Flag::AsyncLogging, 17..=17) && offered(Flag::LockerRetries, 17..=17));
    assert!(!offered(Flag::AsyncLogging, 9..=LATEST) && !offered(Flag::LockerRetries, 9..=LATEST));
    assert!(offered(Flag::Reserve, 9..=LATEST));
}

#[test]
fn what_is_set_is_left_out() {
    let mut info = run_on(Collector::Cms, 8..=8);
    info.flags = vec!["-XX:+UseCMSInitiatingOccupancyOnly".to_owned()];
    assert_eq!(
        Flag::MarkEarlier.spell("60", &info).unwrap(),
        ["-XX:CMSInitiatingOccupancyFraction=60"]
    );
    info.flags = vec!["-XX:CMSInitiatingOccupancyFraction=50".to_owned()];
    assert_eq!(Flag::MarkEarlier.spell("60", &info), None);
}

#[test]
fn another_runtime_gets_no_options() {
    let mut info = run_on(Collector::G1, 21..=21);
    info.vm = Vm::Other;
    assert!(SPELLINGS.iter().all(|spelling| spelling.flag.spell("1", &info).is_none()));
}

/// The lines in which a JVM with these options gives its flags, and those in which it complains.
fn start(release: u32, options: &[String]) -> (Vec<String>, Vec<String>) {
    let variable = format!("JDK{release}_HOME");
    let home = std::env::var_os(&variable).unwrap_or_else(|| panic!("set {variable}"));
    let mut java = Command::new(PathBuf::from(home).join("bin/java"));
    let output =
        java.env_clear().args(options).args(["-XX:+PrintFlagsFinal", "-version"]).output().unwrap();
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
fn real_jdks_take_every_option_and_have_none_of_them_by_default() {
    let collectors = [
        (Collector::Serial, "-XX:+UseSerialGC", 8..=25),
        (Collector::Parallel, "-XX:+UseParallelGC", 8..=25),
        (Collector::Cms, "-XX:+UseConcMarkSweepGC", 8..=11),
        (Collector::G1, "-XX:+UseG1GC", 8..=25),
        (Collector::Zgc, "-XX:+UnlockExperimentalVMOptions -XX:+UseZGC", 11..=25),
        (Collector::Shenandoah, "-XX:+UseShenandoahGC", 17..=25),
    ];
    let value = |flag| match flag {
        Flag::MaxHeap | Flag::MaxMetaspace => "320m",
        Flag::InitialHeap | Flag::MetaspaceSize => "128m",
        Flag::YoungSize | Flag::MarkStack | Flag::RegionSize => "16m",
        Flag::ConcurrentThreads => "3",
        Flag::ParallelThreads => "5",
        _ => "20",
    };
    let mut tried = Vec::new();
    for release in [8, 11, 17, 21, 25] {
        for (collector, choice, _) in collectors.iter().filter(|(.., has)| has.contains(&release)) {
            let info = run_on(collector.clone(), release..=release);
            let plain: Vec<String> = choice
                .split(' ')
                .chain(["-XX:ActiveProcessorCount=4"])
                .map(str::to_owned)
                .collect();
            let mut options = plain.clone();
            for spelling in SPELLINGS {
                let Some(spelled) = spelling.flag.spell(value(spelling.flag), &info) else {
                    continue;
                };
                tried.push(spelling.flag);
                match spelling.flag {
                    Flag::UseG1 | Flag::UseZgc => assert_eq!(start(release, &spelled).1, [""; 0]),
                    _ => options.extend(spelled),
                }
            }
            let ((defaults, usual), (flags, complaints)) =
                (start(release, &plain), start(release, &options));
            assert_eq!(complaints, usual, "JDK {release} with {options:?}");
            for option in
                options[plain.len()..].iter().filter_map(|option| option.strip_prefix("-XX:"))
            {
                let name = option.trim_start_matches('+').split('=').next().unwrap();
                let (before, after) = (value_of(name, &defaults), value_of(name, &flags));
                assert_ne!(
                    before, after,
                    "{option} changes nothing with {choice} on JDK {release}"
                );
            }
        }
    }
    let of_hotspot = SPELLINGS.iter().filter(|spelling| spelling.vm == Vm::HotSpot);
    let untried: Vec<_> =
        of_hotspot.map(|spelling| spelling.flag).filter(|flag| !tried.contains(flag)).collect();
    assert_eq!(untried, []);
}
