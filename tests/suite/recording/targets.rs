//! Which processes are recorded.

use std::fs;
use std::os::unix::fs::MetadataExt;

use gcscope_capture::{EndReason, ExitStatus};

use super::rig::{NOBODY, Rig, wait_until};

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_command_is_followed_into_children_and_libraries_from_their_first_instruction() {
    let rig = Rig::new();
    rig.build("subject", "-DLIBRARY -shared -fPIC -o library.so");
    rig.build("subject", "-Wl,--no-as-needed ./library.so -o linked");
    fs::write(rig.path("launcher"), "#!/bin/sh\n(sh -c './subject gc; true' | cat) &\nwait\n")
        .unwrap();
    rig.succeed("chmod +x launcher");
    for (command, outline, processes) in [
        ("-- ./subject gc", "(w)", 1),
        ("-- ./linked", "(w)", 1),
        ("-- ./subject gc load=./library.so", "(w)(w)", 1),
        ("--perf-events -- ./subject load=./library.so", "(w)", 1),
        ("-- env LD_PRELOAD=./library.so true", "(w)", 1),
        ("-- ./subject fork gc", "(w)(w)", 2),
        ("-- ./launcher", "(w)", 1),
        ("--perf-events -- ./launcher", "(w)", 1),
        ("-- sh -c './subject gc &'", "(w)", 1),
        ("-- unshare --pid --fork ./subject gc", "(w)", 1),
    ] {
        let capture = rig.record(command);
        assert_eq!(capture.outline(), outline, "{command}");
        assert_eq!(capture.exits, vec![ExitStatus::Code(0); processes], "{command}");
        assert!(capture.processes.iter().all(|process| process.from_start));
        assert_eq!(capture.end, Some(EndReason::TargetExited));
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_bystander_on_the_same_binary_is_neither_recorded_nor_touched() {
    let rig = Rig::new();
    for attachment in ["", "--perf-events"] {
        let mut recorder = rig.start_recorder(&format!("{attachment} -- ./subject wait gc"));
        let pid = recorder.ready();
        assert_eq!(rig.succeed("./subject begin gc state"), "user 0 traced 0 semaphore 0\n");
        recorder.proceed();
        recorder.finish();
        let capture = rig.capture();
        assert_eq!(capture.outline(), "(w)");
        assert!(capture.hits.iter().all(|hit| hit.pid == pid));
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_running_process_is_recorded_in_its_own_namespaces_from_a_deleted_file() {
    let rig = Rig::new();
    let inside = "mount -t tmpfs none box && cp subject box && exec box/subject gc wait gc";
    let mut container =
        rig.start(&format!("mkdir box && exec unshare --mount --pid --fork sh -c '{inside}'"));
    assert_eq!(container.ready(), 1);
    let is_inside = |pid: &u32| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
        status.contains(&format!("\nPPid:\t{}\n", container.pid()))
    };
    let mut pids = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    let pid: u32 = pids.find(is_inside).unwrap();
    fs::remove_file(format!("/proc/{pid}/root{}", rig.path("box/subject").display())).unwrap();
    assert!(rig.succeed(&format!("gcscope probes --pid {pid}")).contains("mmtk:gc_start"));

    let mut recorder = rig.start_recorder(&format!("--pid {pid}"));
    container.proceed();
    assert_eq!(recorder.finish().0, 0);
    let capture = rig.capture();
    assert_eq!((capture.outline().as_str(), capture.processes[0].from_start), ("(w)", false));
    assert!(capture.hits.iter().all(|hit| (hit.pid, hit.tid) == (pid, 1)));
    assert!(capture.arguments("work")[0].starts_with("mmtk::"));
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn the_recorder_works_inside_a_container() {
    let rig = Rig::new();
    let container = "unshare --mount-proc --pid --fork --time --monotonic 1000";
    rig.succeed(&format!("{container} gcscope record -q -o out.gcs -- sh -c './subject gc; true'"));
    let capture = rig.capture();
    assert_eq!(
        (capture.outline().as_str(), &capture.exits[..]),
        ("(w)", &[ExitStatus::Code(0)][..])
    );
    assert_eq!(crate::support::runs([rig.path("out.gcs")])[0]["pauses"]["count"], 1);
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_binary_is_recorded_in_every_process_that_runs_it() {
    let rig = Rig::new();
    for attachment in ["", "--perf-events"] {
        let mut early = rig.start("exec ./subject wait gc gc");
        early.ready();
        let mut recorder = rig.start_recorder(&format!("{attachment} -e 2 -m subject"));
        rig.succeed("./subject gc");
        early.proceed();
        early.finish();
        wait_until(|| rig.capture().exits.len() == 2);
        recorder.signal("INT");
        assert_eq!(recorder.finish().0, 0);
        let capture = rig.capture();
        assert_eq!(
            (capture.outline().as_str(), capture.end),
            ("(w)(w)()", Some(EndReason::Stopped))
        );
        assert_eq!(
            capture.processes.iter().map(|process| process.from_start).collect::<Vec<_>>(),
            [true, false]
        );
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn under_sudo_the_command_and_the_capture_are_the_invoking_users() {
    let rig = Rig::new();
    let output = rig.succeed("SUDO_UID=65534 SUDO_GID=65534 gcscope record -q -o out.gcs -- sh -c 'echo $USER; ./subject gc state'");
    assert!(output.starts_with("nobody\nuser 65534 "), "{output}");
    assert_eq!(
        (rig.path("out.gcs").metadata().unwrap().uid(), rig.capture().count("work")),
        (65534, 1)
    );
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn two_capabilities_are_enough_and_a_missing_one_is_named() {
    let rig = Rig::new();
    rig.share_gcscope();
    let with = |capabilities: &str, options: &str| {
        let user = format!("{NOBODY} --inh-caps={capabilities} --ambient-caps={capabilities}");
        rig.run(&format!("{user} ./gcscope record -q -o out.gcs {options} -- ./subject gc state"))
    };
    for (capabilities, options, missing) in [
        ("-all", "", "needs CAP_BPF and CAP_PERFMON, which"),
        ("+bpf", "", "needs CAP_PERFMON, which"),
        ("+bpf,+perfmon", "--perf-events", "needs CAP_SYS_ADMIN"),
    ] {
        let (status, output, errors) = with(capabilities, options);
        assert!(
            status == 2 && output.is_empty() && errors.contains(missing) && errors.contains("sudo"),
            "{errors}"
        );
        assert!(!rig.path("out.gcs").exists());
    }
    assert_eq!(with("+bpf,+perfmon", "").0, 0);
    assert_eq!(rig.capture().outline(), "(w)");
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn what_cannot_be_recorded_is_an_error_that_leaves_no_file() {
    let rig = Rig::new();
    let mut idle = rig.start("echo ready $$; exec cat");
    for (arguments, message) in [
        ("-- true".to_owned(), "true has no GC probes"),
        ("-- ./absent".to_owned(), "cannot run ./absent: not found"),
        ("-- /etc/passwd".to_owned(), "cannot run /etc/passwd: Permission denied"),
        ("--via log -- ./subject".to_owned(), "through its log"),
        (format!("--pid {}", idle.ready()), "has no GC probes"),
        ("--pid 2000000000".to_owned(), "there is no process 2000000000"),
        ("-m subject --probe a:b".to_owned(), "no probe in subject matches a:b"),
        ("-o absent/out.gcs -- ./subject state".to_owned(), "absent/out.gcs: No such file"),
        ("-o subject -- ./subject".to_owned(), "would overwrite an input"),
    ] {
        let (status, output, errors) = rig.run(&format!("gcscope record {arguments}"));
        assert!(
            status == 2 && output.is_empty() && errors.contains(message),
            "{arguments}: {errors}"
        );
        assert!(!rig.path("capture.gcs").exists());
    }
}
