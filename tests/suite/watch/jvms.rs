//! Watching real JVMs as they run, against reading what they left.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gcscope_input::Follower;
use gcscope_model::{MILLISECOND, Trace, TraceBuilder};
use rustix::process::Signal;

use super::watcher::Watcher;
use crate::following::assert_same_substance;
use crate::support::{Jdk, only, project_path};

const WORKLOAD: [&str; 4] = ["Workload", "1200", "30", "2"];

fn load(path: &Path) -> Vec<Trace> {
    gcscope::open([path]).load().traces
}

/// Stops `watcher` once it has told of as many pauses as `expected` has, and compares them.
fn assert_same_pauses(mut watcher: Watcher, expected: &[Trace]) {
    let rows = (1..)
        .zip(expected)
        .flat_map(|(run, trace)| trace.pauses.rows().iter().map(move |it| (run, it)));
    let mut expected: Vec<(u64, i64)> =
        rows.map(|(run, pause)| (run, pause.extent.duration)).collect();
    assert!(expected.len() > 10);
    watcher.wait_for_events("pause", expected.len());
    watcher.process.signal(Signal::TERM);
    assert_eq!(watcher.end(), Some(0));
    let nanos = |millis: f64| (millis * MILLISECOND as f64).round() as i64;
    let told = watcher.events("pause").into_iter();
    let mut found: Vec<_> = told
        .map(|it| (it["run"].as_u64().unwrap(), nanos(it["duration_ms"].as_f64().unwrap())))
        .collect();
    found.sort_unstable();
    expected.sort_unstable();
    assert_eq!((found, watcher.events("damage")), (expected, vec![]));
}

#[test]
#[ignore = "needs JDK 21"]
fn a_rotating_jvm_that_restarts() {
    let jdk = Jdk::new(21);
    let watcher = Watcher::start(jdk.path("gc.log"), &[]);
    watcher.note("waiting for");
    let mut expected = Vec::new();
    for collector in ["-XX:+UseG1GC", "-XX:+UseSerialGC"] {
        let logs = [
            "-Xlog:gc*:file=whole.txt::filecount=0",
            "-Xlog:gc*:file=gc.log::filecount=40,filesize=16k",
        ];
        jdk.run("java", &[&["-Xmx128m", "-Xmn16m", collector][..], &logs, &WORKLOAD].concat());
        expected.push(only(load(&jdk.path("whole.txt"))));
        fs::remove_file(jdk.path("whole.txt")).unwrap();
    }
    assert!(jdk.path("gc.log.04").exists());
    assert_same_pauses(watcher, &expected);
}

#[test]
#[ignore = "needs JDK 8"]
fn a_rotating_jdk_8() {
    let jdk = Jdk::new(8);
    fs::create_dir(jdk.path("logs")).unwrap();
    let watcher = Watcher::start(jdk.path("logs/gc.log"), &[]);
    watcher.note("waiting for");
    let options = [
        "-Xmx128m",
        "-Xmn4m",
        "-XX:+UseConcMarkSweepGC",
        "-Xloggc:logs/gc.log",
        "-XX:+PrintGCDetails",
        "-XX:+UseGCLogFileRotation",
        "-XX:NumberOfGCLogFiles=100",
        "-XX:GCLogFileSize=8k",
    ];
    jdk.run("java", &[&options[..], &WORKLOAD].concat());
    assert!(jdk.path("logs/gc.log.2").exists());
    assert_same_pauses(watcher, &load(&jdk.path("logs")));
}

/// The JVM deletes its repository as it exits, and leaves the same events in a file.
fn a_repository_gives_what_its_recording_does(version: u32, collector: &str) {
    let jdk = Jdk::new(version);
    let (repository, has_exited) = (jdk.path("repository"), AtomicBool::new(false));
    let watcher = Watcher::start(&repository, &[]);
    watcher.note("waiting for");
    let followed = std::thread::scope(|scope| {
        let following = scope.spawn(|| {
            let (mut follower, mut traces) =
                (Follower::new(gcscope::formats(), &repository), TraceBuilder::default());
            loop {
                let is_last = has_exited.load(Ordering::Relaxed);
                while follower.poll(&mut traces).unwrap() {}
                if is_last {
                    follower.finish(&mut traces);
                    return traces.finish();
                }
                std::thread::sleep(Duration::from_millis(20));
            }
        });
        let recording = format!(
            "-XX:StartFlightRecording=filename=whole.jfr,settings={}",
            project_path("workloads/gc.jfc").display()
        );
        let options =
            ["-Xmx256m", collector, "-XX:FlightRecorderOptions=repository=repository", &recording];
        let run = || jdk.run("java", &[&options[..], &["Workload", "2500", "10", "2"]].concat());
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run));
        has_exited.store(true, Ordering::Relaxed);
        outcome.unwrap();
        following.join().unwrap()
    });
    let expected = load(&jdk.path("whole.jfr"));
    assert_same_substance(&only(followed), &expected[0]);
    assert_same_pauses(watcher, &expected);
}

#[test]
#[ignore = "needs JDK 11"]
fn the_repository_of_jdk_11() {
    a_repository_gives_what_its_recording_does(11, "-XX:+UseParallelGC");
}

#[test]
#[ignore = "needs JDK 21"]
fn the_repository_of_g1() {
    a_repository_gives_what_its_recording_does(21, "-XX:+UseG1GC");
}

#[test]
#[ignore = "needs JDK 25"]
fn the_repository_of_zgc() {
    a_repository_gives_what_its_recording_does(25, "-XX:+UseZGC");
}

/// The JVM is recorded through its log, which takes no privileges.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs JDK 21"]
fn a_command_is_watched_with_its_output_kept_apart() {
    let jdk = Jdk::new(21);
    let java = Path::new(&std::env::var_os("JDK21_HOME").unwrap()).join("bin/java");
    let own_log = format!("-Xlog:gc:file={}", jdk.path("whole.txt").display());
    let program = [
        java.to_str().unwrap(),
        "-Xmx64m",
        &own_log,
        "-cp",
        jdk.directory.path().to_str().unwrap(),
    ];
    for (workload, status) in
        [(["Workload", "300", "30", "2"], 0), (["Workload", "300", "200", "2"], 1)]
    {
        let mut watcher = Watcher::start("--via=log", &[&["--"][..], &program, &workload].concat());
        assert_eq!(watcher.end(), Some(status));
        watcher.note(if status == 0 { "live-bytes" } else { "OutOfMemoryError" });
        let expected = only(load(&jdk.path("whole.txt"))).pauses;
        assert_eq!(watcher.events("pause").len(), expected.rows().len());
    }

    let endless = ["Workload", "2000000", "30", "0"];
    let mut watcher = Watcher::start("--via=log", &[&["--"][..], &program, &endless].concat());
    watcher.wait_for_events("pause", 3);
    let pid = watcher.events("run").pop().unwrap()["pid"].as_u64().unwrap();
    watcher.process.signal(Signal::TERM);
    assert_eq!(watcher.end(), Some(0));
    let is_gone = || std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty();
    super::watcher::wait_for("the JVM to end", || is_gone().then_some(()));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs JDK 21"]
fn a_running_process_is_watched_and_left_running() {
    let jdk = Jdk::new(21);
    let mut java = std::process::Command::new(
        Path::new(&std::env::var_os("JDK21_HOME").unwrap()).join("bin/java"),
    );
    java.args(["-Xmx64m", "-Xlog:gc:file=own.txt", "Workload", "2000000", "30", "0"]);
    let mut java = super::watcher::Running(java.current_dir(&jdk.directory).spawn().unwrap());
    let has_collected =
        || fs::read_to_string(jdk.path("own.txt")).is_ok_and(|log| log.contains("Pause"));
    super::watcher::wait_for("a collection", || has_collected().then_some(()));
    let mut watcher = Watcher::start(format!("--pid={}", java.0.id()), &["--via=log"]);
    let told = watcher.wait_for_events("pause", 5);
    watcher.process.signal(Signal::INT);
    assert_eq!((watcher.end(), java.0.try_wait().unwrap()), (Some(0), None));
    let own = fs::read_to_string(jdk.path("own.txt")).unwrap();
    for pause in told {
        let (id, length) =
            (format!("GC({}) ", pause["gc_id"]), pause["duration_ms"].as_f64().unwrap());
        assert!(
            own.lines()
                .any(|line| line.contains(&id) && line.ends_with(&format!(" {length:.3}ms")))
        );
    }
}

#[cfg(target_os = "linux")]
pub(super) fn probed_java() -> String {
    format!("{}/bin/java", std::env::var("USDT_JDK_HOME").expect("set USDT_JDK_HOME"))
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, JDK 8 and USDT_JDK_HOME"]
fn a_command_is_watched_through_its_probes() {
    let (jdk, java) = (Jdk::new(8), probed_java());
    let own_log = format!("-Xlog:gc:file={}", jdk.path("own.txt").display());
    let classes = jdk.directory.path().to_str().unwrap();
    let program = [&java, "-Xmx64m", "-XX:+UseSerialGC", &own_log, "-cp", classes];
    let mut watcher =
        Watcher::start("--", &[&program[..], &["Workload", "300", "10", "2"]].concat());
    assert_eq!(watcher.end(), Some(0));
    // The JVM's log, which is the other way to record it, would have had phases.
    assert_eq!(watcher.events("run").pop().unwrap()["coverage"]["phases"]["state"], "absent");
    let logged = only(load(&jdk.path("own.txt"))).pauses.rows().len();
    assert!(logged > 5);
    assert_eq!((watcher.events("pause").len(), watcher.events("damage")), (logged, vec![]));
}

/// The JVM is idle after each collection, so no later event pushes the pause out.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, JDK 8 and USDT_JDK_HOME"]
fn each_pause_of_a_running_process_is_told_through_its_probes() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Command, Stdio};

    let jdk = Jdk::new(8);
    jdk.run("javac", &["-d", ".", project_path("workloads/OnRequest.java").to_str().unwrap()]);
    let mut java = Command::new(probed_java());
    java.args(["-Xmx64m", "-XX:+UseSerialGC", "OnRequest"]).current_dir(&jdk.directory);
    java.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut java = super::watcher::Running(java.spawn().unwrap());
    let mut replies = BufReader::new(java.0.stdout.take().unwrap()).lines();
    replies.next().unwrap().unwrap();
    let mut watcher = Watcher::start(format!("--pid={}", java.0.id()), &[]);
    assert_eq!(watcher.wait_for_events("run", 1)[0]["pid"], java.0.id());
    for count in 1..=3 {
        java.0.stdin.as_mut().unwrap().write_all(b"x").unwrap();
        watcher.wait_for_events("pause", count);
    }
    watcher.process.signal(Signal::INT);
    assert_eq!((watcher.end(), java.0.try_wait().unwrap()), (Some(0), None));
    let kinds: Vec<_> = watcher.events("pause").iter().map(|pause| pause["kind"].clone()).collect();
    assert_eq!(kinds, ["full"; 3]);
}
