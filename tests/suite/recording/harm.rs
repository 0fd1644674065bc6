//! However a recording ends, the capture is readable and the target unharmed.

use gcscope_capture::{EndReason, ExitStatus, Flaw};

use super::rig::{NOBODY, Rig, wait_until};
use crate::support::{counts, runs};

const UNTOUCHED: &str = "user 0 traced 0 semaphore 0";

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn the_commands_status_is_passed_on_and_a_crash_loses_nothing() {
    let rig = Rig::new();
    assert_eq!(rig.run("gcscope record -o out.gcs -- ./subject gc fail").0, 7);
    assert_eq!(rig.run("ulimit -c 0; gcscope record -o out.gcs -- ./subject gc gc crash").0, 139);
    let capture = rig.capture();
    assert_eq!(
        (capture.outline().as_str(), &capture.exits[..]),
        ("(w)(w)", &[ExitStatus::Signal(11)][..])
    );
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn ctrl_c_reaches_the_command_and_closes_the_capture() {
    let rig = Rig::new();
    let mut recorder = rig.start_recorder("-- ./subject gc wait");
    recorder.ready();
    recorder.signal_group("INT");
    assert_eq!(recorder.finish().0, 130);
    assert_eq!((rig.capture().outline().as_str(), &rig.capture().flaws[..]), ("(w)", &[][..]));
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn the_command_outlives_a_recorder_that_is_stopped_or_killed() {
    let rig = Rig::new();
    rig.build("subject", "-DLIBRARY -shared -fPIC -o library.so");
    for (signal, end) in [("INT", Some(EndReason::Stopped)), ("KILL", None)] {
        let mut recorder = rig.start_recorder("-- ./subject gc wait load=./library.so fork state");
        recorder.ready();
        wait_until(|| rig.capture().outline() == "(w)");
        recorder.signal(signal);
        recorder.status();
        recorder.proceed();
        assert_eq!(recorder.line(), UNTOUCHED);
        assert_eq!(rig.capture().end, end);
        assert_eq!(runs([rig.path("out.gcs")])[0]["pauses"]["count"], 1);
    }
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_command_that_is_waiting_for_the_recorder_goes_on_when_that_is_killed() {
    let rig = Rig::new();
    rig.build("subject", "-DLIBRARY -shared -fPIC -o library.so");
    let mut recorder = rig.start_recorder("-- ./subject wait load=./library.so state");
    let status = format!("/proc/{}/status", recorder.ready());
    recorder.signal("STOP");
    wait_until(|| {
        std::fs::read_to_string(format!("/proc/{}/status", recorder.pid()))
            .unwrap()
            .contains("(stopped)")
    });
    recorder.proceed();
    wait_until(|| std::fs::read_to_string(&status).unwrap().contains("tracing stop"));
    recorder.signal("KILL");
    assert!(recorder.line().starts_with("user 0 traced 0"));
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_full_disk_ends_the_recording_and_not_the_command() {
    let rig = Rig::new();
    let record = "gcscope record -q -o disk/out.gcs --probe count -- ./subject gc burst wait state";
    let inside = format!(
        "mount -t tmpfs -o size=64k none disk; {record} 2>errors; echo $?; cp disk/out.gcs ."
    );
    let mut recorder = rig.start(&format!("mkdir disk; unshare --mount sh -c '{inside}'"));
    recorder.ready();
    wait_until(|| {
        std::fs::read_to_string(rig.path("errors")).unwrap().contains("disk/out.gcs: No space left")
    });
    recorder.proceed();
    assert_eq!(recorder.finish().1, format!("{UNTOUCHED}\n2\n"));
    let capture = rig.capture();
    assert!(
        matches!(capture.flaws[..], [Flaw::Unfinished { .. }]) && capture.count("count") > 2000
    );
    assert_eq!(runs([rig.path("out.gcs")])[0]["pauses"]["count"], 1);
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_recording_replaces_the_previous_file_only_if_it_is_written_whole() {
    let rig = Rig::new();
    let record = "gcscope record -q -o old.gcs --probe count -- ./subject gc burst";
    let listed = || rig.succeed("ls -d old.gcs*");
    std::fs::write(rig.path("old.gcs"), "previous").unwrap();
    for (blocks, files) in [(0, 1), (64, 2)] {
        assert_eq!(rig.run(&format!("sh -c 'ulimit -f {blocks}; exec {record}'")).0, 2);
        assert_eq!(rig.succeed("cat old.gcs"), "previous");
        assert_eq!(listed().lines().count(), files);
    }
    let partial = rig.path(listed().lines().last().unwrap());
    assert_eq!(runs([&partial])[0]["pauses"]["count"], 1);
    std::fs::remove_file(partial).unwrap();

    rig.succeed(record);
    assert_eq!(listed(), "old.gcs\n");
    assert_eq!(runs([rig.path("old.gcs")])[0]["pauses"]["count"], 1);
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn hits_that_do_not_fit_are_counted_exactly() {
    let rig = Rig::new();
    let mut subject = rig.start("exec ./subject wait gc burst");
    let mut recorder =
        rig.start_recorder(&format!("--buffer-kib 4 --probe count --pid {}", subject.ready()));
    recorder.signal("STOP");
    subject.proceed();
    subject.finish();
    recorder.signal("CONT");
    assert!(recorder.finish().2.contains("raise --buffer-kib"));
    let capture = rig.capture();
    assert_eq!(capture.count("count") as u64 + capture.lost, 100_000);
    assert!(
        counts(&runs([rig.path("out.gcs")])[0]["damage"]).contains(&("lost-events", capture.lost))
    );
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn an_earlier_capture_is_not_overwritten_and_a_report_follows() {
    let rig = Rig::new();
    rig.succeed("gcscope record -- ./subject gc");
    let report = rig.succeed("gcscope record -- ./subject gc gc");
    assert_eq!(report, rig.succeed("gcscope capture-2.gcs"));
    assert_eq!(runs([rig.path("capture.gcs")])[0]["pauses"]["count"], 1);
    rig.succeed("gcscope record -o - -- ./subject gc state >out.gcs");
    assert_eq!((rig.capture().outline().as_str(), &rig.capture().flaws[..]), ("(w)", &[][..]));
}

#[test]
#[ignore = "needs root, sys/sdt.h and script"]
fn a_terminal_gets_a_status_line_and_its_rows_back() {
    let rig = Rig::new();
    let line = "stty rows 24 cols 80; gcscope record -- ./subject gc wait";
    let mut terminal = rig.start(&format!("TERM=xterm exec script -qfec '{line}' screen"));
    wait_until(|| {
        std::fs::read_to_string(rig.path("screen"))
            .is_ok_and(|screen| screen.contains("4 hits, none lost"))
    });
    terminal.proceed();
    let (_, screen, _) = terminal.finish();
    assert!(screen.rfind("\x1b[1;23r").unwrap() < screen.rfind("\x1b[r").unwrap());
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn the_command_handles_ctrl_z_before_fg_and_ctrl_backslash_leaves_the_recorder() {
    let rig = Rig::new();
    let script = "trap ': >suspended' TSTP; trap ': >quit' QUIT; echo ready $$; \
                  until read line; do :; done; ./subject gc";
    std::fs::write(rig.path("script"), script).unwrap();
    let record = "env --default-signal gcscope record -q -o out.gcs -- sh script";
    let mut recorder = rig.start(&format!("exec {record}"));
    recorder.ready();
    recorder.signal_group("TSTP");
    let status = format!("/proc/{}/status", recorder.pid());
    wait_until(|| std::fs::read_to_string(&status).unwrap().contains("(stopped)"));
    wait_until(|| rig.path("suspended").exists());
    recorder.signal_group("CONT");
    recorder.signal_group("QUIT");
    wait_until(|| rig.path("quit").exists());
    recorder.proceed();
    assert_eq!((recorder.finish().0, rig.capture().outline().as_str()), (0, "(w)"));
}

#[test]
#[ignore = "needs root and sys/sdt.h"]
fn a_setuid_program_keeps_its_rights() {
    let rig = Rig::new();
    rig.share_gcscope();
    rig.succeed("cp /usr/bin/id id && chmod u+s id");
    let unrecorded = rig.succeed(&format!("{NOBODY} ./id -u"));
    for (rights, is_traced) in [("+bpf,+perfmon", false), ("+bpf,+perfmon,+sys_ptrace", true)] {
        let user = format!("{NOBODY} --inh-caps={rights} --ambient-caps={rights}");
        let (_, output, errors) =
            rig.run(&format!("{user} ./gcscope record -q -- sh -c './id -u'"));
        assert_eq!((&output, errors.contains("CAP_SYS_PTRACE")), (&unrecorded, !is_traced));
    }
}

#[test]
#[ignore = "needs root, sys/sdt.h and script"]
fn a_command_that_reads_single_keys_has_the_whole_terminal() {
    let rig = Rig::new();
    let line = "stty rows 24 cols 80 -icanon; gcscope record -- sh -c \"./subject gc; sleep 1\"";
    let mut terminal = rig.start(&format!("TERM=xterm exec script -qfec '{line}' screen"));
    let (_, screen, _) = terminal.finish();
    assert!(screen.contains("4 hits") && !screen.contains("\x1b[1;23r"), "{screen}");
}
