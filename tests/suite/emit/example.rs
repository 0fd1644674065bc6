//! The concurrent collector in `examples`, with its files and under tracers.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{fs, thread};

use gcscope_model::{MILLISECOND, Trace};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use super::{pauses, read, run, validate};
use crate::support::{Jdk, damage, decode, gcscope, only, project_path, runs};

const RECORDS: [&str; 4] = ["--verbose-xml", "gc.xml", "--jfr", "gc.jfr"];

/// Cargo builds examples only for some ways of running tests, so this asks for it.
static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let build =
        ["build", "--workspace", "--example", "concurrent_collector", "--message-format=json"];
    let messages = run(Command::new(env!("CARGO")).args(build).current_dir(project_path("")));
    let executable =
        |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
    messages.lines().find_map(executable).unwrap()
});

fn collect(options: &[&str]) -> TempDir {
    let directory = tempdir().unwrap();
    run(Command::new(&*PROGRAM).args(RECORDS).args(options).current_dir(&directory));
    directory
}

fn records(directory: &TempDir) -> [Trace; 2] {
    ["gc.xml", "gc.jfr"].map(|name| read(directory.path().join(name)))
}

/// A collector that goes on until it is dropped.
struct Running(Child);

impl Running {
    fn start(directory: &Path) -> Self {
        let mut command = Command::new(&*PROGRAM);
        command.args(["--cycles", "1000000"]).env("GCSCOPE_EMIT", "xml=gc.xml,jfr=gc.jfr");
        let running = Self(command.current_dir(directory).stdout(Stdio::null()).spawn().unwrap());
        wait_for_pauses(&directory.join("gc.jfr"), 2);
        running
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn wait_for_pauses(path: &Path, count: usize) {
    let deadline = Instant::now() + Duration::from_secs(120);
    let has_enough = |bytes| decode(bytes).iter().any(|trace| trace.pauses.rows().len() >= count);
    while !fs::read(path).is_ok_and(has_enough) {
        assert!(Instant::now() < deadline, "no pauses in {}", path.display());
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn both_records_give_the_same_pauses() {
    let [xml, jfr] = records(&collect(&["--cycles", "4"]));
    assert_eq!((pauses(&xml), pauses(&jfr).len()), (pauses(&jfr), 4));
    assert_eq!((damage(&xml), damage(&jfr)), (vec![], vec![]));
    assert!(xml.markings.iter().all(|marking| marking.tracing.traced > Some(700_000)));
}

#[test]
fn a_starved_collector_is_aborted_and_then_halted() {
    let directory = collect(&["--cycles", "4", "--starved"]);
    let report = only(runs([directory.path().join("gc.xml")]));
    assert_eq!([&report["concurrent"]["aborted"], &report["concurrent"]["halted"]], [2, 2]);
    let [xml, jfr] = records(&directory);
    assert_eq!(pauses(&xml), pauses(&jfr));
}

#[test]
fn a_goal_that_no_second_pause_fits_holds_it_back_until_memory_runs_out() {
    let directory = collect(&["--cycles", "12", "--max-pause", "1", "--slice", "3600000"]);
    let [xml, jfr] = records(&directory);
    let spent = jfr.goal_reports.iter().position(|report| report.paused > MILLISECOND).unwrap();
    let asked_for = |marking: &gcscope_model::Marking| {
        marking.ending == Some(gcscope_model::MarkingEnd::Completed)
    };
    assert!(asked_for(&xml.markings[0]) && !xml.markings[spent + 1..].iter().any(asked_for));
}

#[test]
#[ignore = "needs xmllint and OMR's schema"]
fn its_log_is_valid_against_the_schema() {
    let directories = [collect(&["--cycles", "3"]), collect(&["--cycles", "4", "--starved"])];
    validate(&directories.each_ref().map(|directory| directory.path().join("gc.xml")));
}

#[test]
#[ignore = "needs a JDK"]
fn the_records_of_a_killed_host_are_readable() {
    let jdk = Jdk::new(21);
    drop(Running::start(jdk.directory.path()));
    let [xml, jfr] = records(&jdk.directory).map(|trace| pauses(&trace));
    assert_eq!(xml[..2], jfr[..2]);
    assert_eq!(
        jdk.run("jfr", &["print", "gc.jfr"]).matches("jdk.GCPhasePause {").count(),
        jfr.len()
    );
}

#[test]
#[ignore = "needs root"]
#[cfg(target_os = "linux")]
fn a_live_capture_gives_the_same_pauses_and_a_full_report() {
    for options in [&["--cycles", "4"][..], &["--cycles", "4", "--starved"]] {
        let directory = tempdir().unwrap();
        let mut record = gcscope();
        record
            .args(["record", "--no-scheduling", "-o", "gc.capture", "--"])
            .arg(&*PROGRAM)
            .args(RECORDS)
            .args(options);
        let printed = record.current_dir(&directory).assert().success().get_output().stdout.clone();
        let (capture, [xml, jfr]) =
            (read(directory.path().join("gc.capture")), records(&directory));
        assert_eq!((pauses(&capture), damage(&capture)), (pauses(&xml), vec![]));
        assert_eq!(capture.packets.len(), jfr.packets.len());
        assert!(capture.packets.iter().all(|(_, attributes)| attributes.len() == 1));
        let marks = capture.marks.rows().iter().map(|mark| capture.text(mark.name));
        assert!(marks.eq(["harness_begin", "harness_end"]));

        let [live, xml, jfr] = ["gc.capture", "gc.xml", "gc.jfr"]
            .map(|name| only(runs([directory.path().join(name)])));
        for same in ["/collector", "/pauses/total_ms", "/heap/peak_bytes", "/heap/allocation/bytes"]
        {
            assert_eq!(live.pointer(same).expect(same), jfr.pointer(same).unwrap(), "{same}");
        }
        for same in [
            "concurrent/kickoffs",
            "concurrent/halted",
            "concurrent/aborted",
            "marking/kickoff_free_bytes",
            "marking/cards_cleaned_in_pauses",
        ] {
            let same = format!("/{same}");
            assert_eq!(live.pointer(&same).expect(&same), xml.pointer(&same).unwrap(), "{same}");
        }
        for other in [&xml, &jfr] {
            for same in ["/verdict/answer", "/work/packets", "/marking/halted"] {
                assert_eq!(live.pointer(same), other.pointer(same), "{same}");
            }
        }
        let waits = |report: &Value| report["safepoints"]["time_to_safepoint"]["max_ms"].clone();
        assert!(waits(&live).is_number() && waits(&live) == waits(&jfr), "{}", live["safepoints"]);
        assert_eq!(live["marking"]["allocation_tax"], jfr["marking"]["allocation_tax"]);
        let tax = &live["marking"]["allocation_tax"];
        let own = format!(
            "{} taxed allocations; paid 0%: {}, 25%: {},",
            tax["allocations"], tax["paid_0"], tax["paid_25"]
        );
        assert!(String::from_utf8(printed).unwrap().contains(&own), "{own}");
    }
}

#[test]
#[ignore = "needs root"]
#[cfg(target_os = "linux")]
fn tracers_that_attach_late_learn_every_name() {
    let directory = tempdir().unwrap();
    let running = Running::start(directory.path());
    let recorders = ["first", "second"].map(|name| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gcscope"));
        command.args(["record", "-o", name, "--pid", &running.0.id().to_string()]);
        let recorder = command
            .current_dir(&directory)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_for_pauses(&directory.path().join(name), 3);
        (name, recorder)
    });
    drop(running);
    for (name, mut recorder) in recorders {
        recorder.wait().unwrap();
        let trace = read(directory.path().join(name));
        assert_eq!(trace.info.collector.name(), "concurrent-mark-sweep");
        let (_, phases) = trace.pauses.iter().last().unwrap();
        assert_eq!(trace.text(phases.clone().next_back().unwrap().name), "sweep");
    }
}

#[test]
#[ignore = "needs root and bpftrace"]
#[cfg(target_os = "linux")]
fn bpftrace_reads_names_from_a_single_probe() {
    let directory = tempdir().unwrap();
    let copy = directory.path().join("collector");
    fs::copy(&*PROGRAM, &copy).unwrap();
    let script =
        format!("usdt:{}:gcscope:phase_end {{ @phases[str(arg1)] = count(); }}", copy.display());
    let command = format!("{} --cycles 2 --starved", copy.display());
    let printed = run(Command::new("bpftrace").args(["-e", &script, "-c", &command]));
    assert!(printed.contains("@phases[sweep]: 2"), "{printed}");
}
