//! Real recordings. They assert only what other load cannot change: `benches/scheduling.py` has the
//! control, and the verdicts.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::named;
use crate::recording::rig::{NOBODY, Rig, wait_until};
use crate::support::{decode, only, project_path, runs};

/// A directory with the workloads and gcscope, and the JDK's `java`.
fn rig() -> (Rig, String) {
    let (rig, home) = (Rig::empty(), std::env::var("USDT_JDK_HOME").expect("set USDT_JDK_HOME"));
    let source = project_path("workloads/Workload.java");
    rig.succeed(&format!("{home}/bin/javac -d . '{}'", source.display()));
    rig.share_gcscope();
    // A thread that ends takes its figures out of `/proc`.
    let options = "-XX:TieredStopAtLevel=1 -XX:-UseDynamicNumberOfCompilerThreads";
    (rig, format!("{home}/bin/java {options} -XX:-UsePerfData"))
}

fn report(rig: &Rig) -> Value {
    only(runs([rig.path("out.gcs")]))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// A control group of version 1 that may use a tenth of a CPU, and gets that however busy the machine is.
struct Quota(PathBuf);

impl Quota {
    fn new() -> Self {
        let group = Self(format!("/sys/fs/cgroup/cpu/gcscope-test-{}", std::process::id()).into());
        fs::create_dir(&group.0).unwrap();
        for (name, value) in [("cpu.cfs_quota_us", "10000"), ("cpu.shares", "100000")] {
            fs::write(group.0.join(name), value).unwrap();
        }
        group
    }
}

impl Drop for Quota {
    fn drop(&mut self) {
        wait_until(|| fs::remove_dir(&self.0).is_ok());
    }
}

#[test]
#[ignore = "needs root, USDT_JDK_HOME and the cpu controller of cgroup version 1"]
fn a_quota_is_named_with_probes_and_through_a_log_without_root() {
    let ((rig, java), quota) = (rig(), Quota::new());
    let enter = format!("echo $$ > {}/cgroup.procs; exec", quota.0.display());
    let workload = format!("{java} -XX:+UseSerialGC -Xmx48m Workload 200 40 5");
    rig.build("no_perf", "-o no_perf");
    // The second is as in a container: the recorder is throttled too, and has no perf events.
    for line in [
        format!("./gcscope record -qo out.gcs -- sh -c '{enter} {workload}'"),
        format!(
            "rm out.gcs; {enter} {NOBODY} ./no_perf ./gcscope record -qo out.gcs -- {workload}"
        ),
    ] {
        rig.succeed(&line);
        let run = report(&rig);
        assert!(named(&run).contains(&"cpu-throttling"), "{line}: {:#}", run["scheduling"]);
        assert_eq!(run["scheduling"]["cpu_quota"], 0.1);
    }
}

#[test]
#[ignore = "needs root and USDT_JDK_HOME"]
fn rivals_on_the_same_cpu_are_named() {
    let (rig, java) = rig();
    let pinned = r#"taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')""#;
    let _rivals =
        [(); 2].map(|()| rig.start(&format!("exec {pinned} sh -c 'while :; do :; done'")));
    let workload = format!("{pinned} {java} -XX:+UseSerialGC -Xmx96m Workload 400 50 8");
    rig.succeed(&format!("./gcscope record -qo out.gcs -- {workload}"));
    let run = report(&rig);
    assert!(named(&run).contains(&"crowded-host"), "{:#}", run["scheduling"]);
    assert_eq!(
        (&run["scheduling"]["cpus"], &run["scheduling"]["cpu_quota"]),
        (&1.into(), &Value::Null)
    );
}

#[test]
#[ignore = "needs root and USDT_JDK_HOME"]
fn the_cpu_time_of_gc_is_the_kernels_without_root() {
    let (rig, java) = rig();
    let workload =
        format!("sh -c 'echo $$; exec {java} -XX:+UseZGC -Xmx128m Workload 999999 40 0'");
    let mut recorder =
        rig.start(&format!("exec {NOBODY} ./gcscope record -qo out.gcs -- {workload}"));
    let pid = recorder.line().trim().to_owned();
    let recorded = || {
        let runs = decode(fs::read(rig.path("out.gcs")).unwrap_or_default());
        let each = runs
            .iter()
            .flat_map(|run| &run.cpu)
            .map(|it| [it.gc, it.process].map(|it| it.unwrap_or(0)));
        each.fold([0, 0], |sum, next| [sum[0] + next[0], sum[1] + next[1]]).map(|it| it as f64)
    };
    wait_until(|| recorded()[0] > 300e6);
    rig.succeed(&format!("kill -STOP {pid}"));
    let accounted = || {
        let mut sums = [0.0; 2];
        for thread in fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten() {
            let [name, times] = ["comm", "schedstat"]
                .map(|it| fs::read_to_string(thread.path().join(it)).unwrap_or_default());
            let time: f64 = times.split(' ').next().unwrap().parse().unwrap_or(0.0);
            let is_gc = ["Z", "RuntimeWorker", "VM Thread"].iter().any(|it| name.starts_with(it));
            sums = [sums[0] + if is_gc { time } else { 0.0 }, sums[1] + time];
        }
        sums
    };
    // The recorder catches up with the stopped process within a sample.
    wait_until(|| {
        recorded().iter().zip(accounted()).all(|(own, kernels)| (own / kernels - 1.0).abs() < 0.05)
    });
    rig.succeed(&format!("kill -KILL {pid}"));
    recorder.finish();

    let run = report(&rig);
    assert!(number(&run["cpu"]["gc_share"]) > 0.0, "{}", run["cpu"]);
    let resident =
        run["counters"].as_array().unwrap().iter().find(|it| it["name"] == "resident-memory");
    assert!(number(&resident.unwrap()["max"]) > 30e6);
    let capture = fs::read(rig.path("out.gcs")).unwrap();
    assert!(!String::from_utf8_lossy(&capture).contains("C1 Compiler"));
}

#[test]
#[ignore = "needs root and MMTK_TREES"]
fn packets_are_split_and_drawn_under_their_workers() {
    let rig = Rig::empty();
    let settings = "MMTK_PLAN=GenImmix MMTK_THREADS=2 MMTK_GC_TRIGGER=FixedHeapSize:8m";
    rig.succeed(&format!(r#"{settings} gcscope record -qo out.gcs -- "$MMTK_TREES""#));
    let run = report(&rig);
    let packets = run["scheduling"]["packets"].as_array().unwrap();
    assert!(packets.iter().map(|it| number(&it["running_ms"])).sum::<f64>() > 0.0);
    assert_eq!(run["scheduling"]["dedicated_threads"], true);
    let timeline: Value =
        serde_json::from_str(&rig.succeed("gcscope export out.gcs --format chrome")).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap().iter();
    let tracks =
        events.filter_map(|it| it["args"]["name"].as_str()).filter(|it| it.starts_with("Worker "));
    let tracks = Vec::from_iter(tracks);
    assert!(tracks.windows(2).any(|pair| pair[1] == format!("{}: state", pair[0])), "{tracks:?}");
}
