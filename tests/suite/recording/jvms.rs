//! JVMs: through their logs, and behind launchers.

use std::fs;

use serde_json::Value;

use super::rig::{NOBODY, Rig, Running, wait_until};
use crate::support::{project_path, runs};

const SMALL: &str = "-XX:+UseSerialGC -Xmx32m -XX:TieredStopAtLevel=1";

fn home(version: u32) -> String {
    std::env::var(format!("JDK{version}_HOME")).unwrap_or_else(|_| panic!("set JDK{version}_HOME"))
}

/// A JDK with probes, which any user can run.
fn probed() -> String {
    std::env::var("USDT_JDK_HOME").expect("set USDT_JDK_HOME")
}

fn rig() -> Rig {
    let rig = Rig::empty();
    rig.succeed(&format!(
        "{}/bin/javac -d . '{}'",
        home(8),
        project_path("workloads/OnRequest.java").display()
    ));
    rig
}

fn pauses(rig: &Rig) -> Vec<Value> {
    runs([rig.path("out.gcs")]).iter().map(|run| run["pauses"]["count"].clone()).collect()
}

fn collect(jvm: &mut Running) {
    jvm.proceed();
    jvm.ready();
}

fn our_logs_open_in(pid: u32) -> usize {
    let files = fs::read_dir(format!("/proc/{pid}/fd"))
        .unwrap()
        .filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
    files.filter(|file| file.to_string_lossy().starts_with("/tmp/gcscope-")).count()
}

#[test]
#[ignore = "needs root and JDKs"]
fn a_jvm_without_probes_is_recorded_through_its_log_from_its_start() {
    let rig = rig();
    for (version, via) in [(8, "log"), (11, "auto"), (25, "auto")] {
        let java = format!(
            "{}/bin/java {SMALL} -Dkey=hunter2 -XX:OnError=hunter2 OnRequest",
            home(version)
        );
        for command in [java.clone(), format!("sh -c '{java}; true'")] {
            let line = format!(
                "echo 123 | JAVA_HOME={} gcscope record -q -o out.gcs --via {via} -- {command}",
                home(version)
            );
            let (status, _, errors) = rig.run(&line);
            assert!(
                status == 0 && errors.contains("through its own log") == (via == "auto"),
                "{errors}"
            );
            assert_eq!(pauses(&rig), [4], "{line}");
            let capture = rig.capture();
            assert!(
                capture.processes[0].from_start
                    && capture.processes[0].options.contains(&"-Xmx32m".to_owned())
            );
            assert!(!format!("{capture:?}").contains("hunter2"));
        }
    }
    let (status, output, errors) =
        rig.run(&format!("gcscope record --via usdt -- {}/bin/java OnRequest", home(25)));
    assert!(status == 2 && output.is_empty() && errors.contains("--via log"), "{errors}");
}

#[test]
#[ignore = "needs root and JDKs"]
fn a_running_jvms_log_is_switched_on_and_off_again() {
    let rig = rig();
    for version in [11, 25] {
        let mut jvm = rig.start(&format!("exec {}/bin/java {SMALL} OnRequest", home(version)));
        jvm.ready();
        collect(&mut jvm);
        let mut recorder = rig.start_recorder(&format!("--pid {}", jvm.pid()));
        collect(&mut jvm);
        collect(&mut jvm);
        assert_eq!(our_logs_open_in(jvm.pid()), 1);
        recorder.signal("INT");
        assert_eq!(recorder.finish().0, 0);
        assert_eq!((pauses(&rig), our_logs_open_in(jvm.pid())), (vec![2.into()], 0));
        collect(&mut jvm);
    }
}

#[test]
#[ignore = "needs root and JDKs"]
fn a_jvm_that_cannot_be_asked_to_log_is_left_alone() {
    let rig = rig();
    for (version, flags, reason) in [
        (8, "", "cannot start one while it runs"),
        (21, "-XX:+DisableAttachMechanism", "DisableAttach"),
    ] {
        let mut jvm =
            rig.start(&format!("exec {}/bin/java {SMALL} {flags} OnRequest", home(version)));
        jvm.ready();
        let (status, _, errors) = rig.run(&format!("gcscope record --via log --pid {}", jvm.pid()));
        assert!(status == 2 && errors.contains(reason), "{errors}");
        collect(&mut jvm);
    }
}

#[test]
#[ignore = "needs root and JDKs"]
fn an_ordinary_user_records_through_the_log_and_is_told_why() {
    let (rig, probed) = (rig(), probed());
    rig.share_gcscope();
    let (status, _, errors) = rig.run(&format!(
        "echo 1 | {NOBODY} ./gcscope record -o out.gcs -- {probed}/bin/java {SMALL} OnRequest"
    ));
    assert!(
        status == 0 && errors.contains("through its own log") && errors.contains("CAP_BPF"),
        "{errors}"
    );
    assert_eq!(pauses(&rig), [2]);
}

#[test]
#[ignore = "needs root and JDKs"]
fn a_jvm_that_another_starts_is_recorded_and_a_bystander_is_not() {
    let (rig, probed) = (rig(), probed());
    for child in [probed.clone(), home(21)] {
        let mut bystander = rig.start(&format!("exec {probed}/bin/java {SMALL} OnRequest"));
        bystander.ready();
        let wrapper =
            format!("{probed}/bin/java {SMALL} OnRequest {child}/bin/java {SMALL} OnRequest");
        let mut recorder = rig.start_recorder(&format!("-- sh -c '{wrapper}; true'"));
        recorder.ready();
        collect(&mut bystander);
        collect(&mut recorder);
        wait_until(|| {
            collect(&mut recorder);
            rig.capture().processes.len() == 2
        });
        collect(&mut recorder);
        let traced = |pid| {
            !fs::read_to_string(format!("/proc/{pid}/status")).unwrap().contains("TracerPid:\t0")
        };
        assert!(!rig.capture().processes.iter().any(|process| traced(process.pid)));
        recorder.end_input();
        assert_eq!(recorder.finish().0, 0);
        assert!(rig.capture().processes.iter().all(|process| process.pid != bystander.pid()));
        assert!(pauses(&rig).iter().any(|count| count.as_u64() > Some(0)));
    }
}

#[test]
#[ignore = "needs root and JDKs"]
fn a_java_that_fails_before_its_jvm_starts_is_not_blamed_on_probes() {
    let rig = Rig::empty();
    rig.share_gcscope();
    for (user, home) in [("", probed()), ("", home(21)), (NOBODY, probed())] {
        for command in ["record -o out.gcs --", "watch --", "watch -- env"] {
            let line = format!("{user} ./gcscope {command} {home}/bin/java -jar missing.jar");
            let (status, _, errors) = rig.run(&line);
            let own: Vec<&str> = errors.lines().filter(|line| line.starts_with("error:")).collect();
            assert_eq!((status, own.len()), (1, 1), "{line}\n{errors}");
            assert!(own[0].contains("failed before it started any collector"), "{line}\n{errors}");
            assert!(errors.contains("missing.jar") && !errors.contains("probes"), "{errors}");
        }
    }
    let (_, _, errors) = rig.run(&format!("./gcscope watch -- {}/bin/java -Xbad Main", home(21)));
    assert!(errors.contains("failed before it started") && !errors.contains("probes"), "{errors}");
}

#[test]
#[ignore = "needs root and JDKs"]
fn a_jvm_stops_logging_when_its_recorder_is_killed() {
    let (rig, java) = (rig(), format!("{}/bin/java {SMALL} OnRequest", home(21)));
    let mut jvm = rig.start(&format!("exec {java}"));
    jvm.ready();
    let attached = rig.start_recorder(&format!("--pid {}", jvm.pid()));
    let mut launcher = rig.start_recorder(&format!("-- {java}"));
    launcher.ready();
    wait_until(|| !rig.capture().processes.is_empty());
    for (recorder, pid) in [(&attached, jvm.pid()), (&launcher, rig.capture().processes[0].pid)] {
        assert_eq!(our_logs_open_in(pid), 1);
        recorder.signal("KILL");
        wait_until(|| our_logs_open_in(pid) == 0);
    }
    collect(&mut jvm);
    collect(&mut launcher);
}
