//! Recordings of real JVMs through their probes, compared with the log of the same run.

use std::fs;
use std::path::{Path, PathBuf};

use gcscope_model::{FlowKind, MILLISECOND, Nanos, Outcome, PauseKind, Trace};

use crate::support::{Jdk, decode, gcscope, only, outcome};

/// The trace from the probes, and the trace from the log.
fn record(home: &Path, options: &[&str]) -> (Trace, Trace) {
    let classes = Jdk::new(8);
    let mut command = gcscope();
    command.current_dir(&classes.directory).env_clear();
    command.args(["record", "--quiet", "--via", "usdt", "-o", "jvm.gcs", "--"]);
    command.arg(home.join("bin/java")).arg("-Xmx48m").args(options);
    let (status, printed, errors) = outcome(command.args(["Workload", "300", "50", "2"]));
    assert_eq!(status, 0, "{printed}{errors}");
    let read = |name| only(decode(fs::read(classes.path(name)).unwrap()));
    (read("jvm.gcs"), read("gc.log"))
}

fn home(variable: &str) -> PathBuf {
    std::env::var_os(variable)
        .unwrap_or_else(|| panic!("set {variable} to a JDK with probes"))
        .into()
}

/// A busy machine can hold up a thread between any probe and the log's clock, but not most.
#[track_caller]
fn assert_mostly_near(pairs: impl Iterator<Item = (Nanos, Nanos)>, tolerance: Nanos, what: &str) {
    let mut errors: Vec<Nanos> = pairs.map(|(found, logged)| (found - logged).abs()).collect();
    errors.sort_unstable();
    assert!(errors[errors.len() * 2 / 3] <= tolerance, "{what}: {errors:?}");
}

fn assert_agree(probed: &Trace, logged: &Trace) {
    let collector = logged.info.collector.name();
    assert_eq!((&probed.info.collector, &probed.damage), (&logged.info.collector, &vec![]));
    // The probes do not tell G1's mixed pauses from its young ones. On JDK 8, two full collections
    // in unlucky places can make a remark look like a cleanup.
    let told = |kind| match kind {
        PauseKind::Mixed => PauseKind::Young,
        PauseKind::Cleanup if probed.info.releases == (8..=8) => PauseKind::FinalMark,
        _ => kind,
    };
    let kinds = |trace: &Trace| -> Vec<PauseKind> {
        trace.pauses.rows().iter().map(|pause| told(pause.kind)).collect()
    };
    assert!(kinds(logged).len() > 10, "{collector}");
    assert_eq!(kinds(probed), kinds(logged), "{collector}");
    let pauses = probed.pauses.rows().iter().zip(logged.pauses.rows());
    let durations = pauses.map(|(found, logged)| (found.extent.duration, logged.extent.duration));
    assert_mostly_near(durations, MILLISECOND / 2, collector);

    let completed = |trace: &Trace| {
        let cycles = trace.cycles.iter().filter(|cycle| cycle.concurrent);
        cycles.filter(|cycle| cycle.outcome == Outcome::Completed).count()
    };
    // G1's log also has the cycles that it gives up before any pause.
    if collector != "g1" {
        assert!(completed(probed).abs_diff(completed(logged)) <= 1, "{collector}");
    }
    assert!(probed.heap.rows().iter().any(|sample| sample.follows_old_collection), "{collector}");
    if matches!(collector, "serial" | "parallel") {
        let samples = probed.heap.rows().iter().zip(logged.heap.rows());
        assert!(
            samples.clone().all(|(found, logged)| found.after.abs_diff(logged.after) < 1 << 20)
        );
        let flows = probed.flows.iter().filter(|flow| flow.kind == FlowKind::Allocation);
        let allocated = flows.map(|flow| flow.bytes).sum::<u64>() >> 20;
        assert!((260..=320).contains(&allocated), "{collector}: {allocated} MiB");
    }
}

#[test]
#[ignore = "needs root, JDK8_HOME and USDT_JDK_HOME"]
fn jdk_17s_probes_agree_with_its_log_under_each_collector() {
    for collector in ["Serial", "Parallel", "G1", "Z", "Shenandoah"] {
        let options = [&format!("-XX:+Use{collector}GC"), "-Xlog:gc*,safepoint:file=gc.log"];
        let (probed, logged) = record(&home("USDT_JDK_HOME"), &options);
        assert_agree(&probed, &logged);

        assert_eq!(probed.safepoints.len(), logged.safepoints.len(), "{collector}");
        let safepoints = probed.safepoints.iter().zip(&logged.safepoints);
        assert!(safepoints.clone().all(|(found, logged)| found.for_gc == logged.for_gc));
        let waits = safepoints.map(|(found, logged)| {
            (found.time_to_safepoint.unwrap(), logged.time_to_safepoint.unwrap())
        });
        assert_mostly_near(waits, MILLISECOND / 2, collector);
    }
}

#[test]
#[ignore = "needs root and conda-forge's build in JDK8_HOME"]
fn jdk_8s_probes_agree_with_its_log_under_each_collector() {
    for collector in ["Serial", "Parallel", "G1", "ConcMarkSweep"] {
        let options = [&format!("-XX:+Use{collector}GC"), "-XX:+PrintGCDetails", "-Xloggc:gc.log"];
        let (probed, logged) = record(&home("JDK8_HOME"), &options);
        assert_agree(&probed, &logged);
    }
}
