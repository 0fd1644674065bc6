//! The command as people and scripts use it: outputs, messages and exit statuses.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{gcscope, outcome, project_path, runs_of, sample, sample_path};

#[test]
fn the_short_report_fits_a_screen() {
    let (status, report, messages) =
        outcome(gcscope().current_dir(project_path("")).arg("samples/g1.log"));
    assert_eq!((status, messages.as_str()), (0, ""));
    assert!(report.lines().count() <= 50 && report.lines().all(|line| line.chars().count() <= 100));
}

#[test]
fn report_is_the_default_command() {
    let log = sample_path("g1.log");
    assert_eq!(outcome(gcscope().arg("report").arg(&log)), outcome(gcscope().arg(&log)));
}

#[test]
fn unusable_input_exits_2_saying_what_it_is_and_how_to_get_a_log() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("nothing")).unwrap();
    let wide: Vec<u8> = sample("g1.log").into_iter().flat_map(|byte| [byte, 0]).collect();
    for (name, content, what) in [
        ("missing.log", None, "no such file"),
        ("nothing", None, "no file in it is a GC record"),
        ("empty.log", Some(&b""[..]), "the file is empty"),
        ("app.log", Some(b"12:00 INFO started\n"), "text with no GC lines"),
        ("heap.hprof", Some(b"JAVA PROFILE 1.0.2\0"), "a heap dump"),
        ("wide.log", Some(&wide), "UTF-16 without a byte-order mark"),
        (
            "out.log",
            Some(b"[0.001s][warning][gc] -Xloggc is deprecated.\n"),
            "sums up a collection",
        ),
    ] {
        if let Some(content) = content {
            fs::write(directory.path().join(name), content).unwrap();
        }
        let (status, report, messages) = outcome(gcscope().current_dir(&directory).arg(name));
        assert_eq!((status, report.as_str()), (2, ""), "{name}");
        assert!(
            messages.starts_with(&format!("error: {name}: ")) && messages.contains(what),
            "{messages}"
        );
        assert!(name == "wide.log" || messages.contains("-Xlog:gc*"), "{messages}");
    }
}

#[test]
fn one_bad_input_does_not_cost_the_others_their_report() {
    let (status, report, messages) =
        outcome(gcscope().arg(sample_path("g1.log")).arg("missing.log"));
    assert_eq!(status, 2);
    assert!(report.contains("75 GC pauses") && messages.contains("missing.log"));
}

#[test]
fn bad_usage_exits_2() {
    for options in [
        ["--mmu-window", "100"],
        ["--pause-goal", "9s/1s"],
        ["--from", "soon"],
        ["-o", "x.pdf"],
        ["--format", "pdf"],
    ] {
        let (status, report, messages) =
            outcome(gcscope().arg(sample_path("g1.log")).args(options));
        assert_eq!((status, report.as_str()), (2, ""), "{options:?}");
        assert!(messages.starts_with("error: "), "{messages}");
    }
}

#[test]
fn the_text_says_what_cannot_be_known_and_which_flag_tells() {
    let (_, report, _) = outcome(gcscope().arg(sample_path("unified/jdk21-zgen-sysgc-plain.log")));
    assert!(
        report.contains("Pauses are unknown: this input does not record them. Run with -Xlog:gc*"),
        "{report}"
    );
    let (_, report, _) = outcome(
        gcscope().arg("-").write_stdin("GC(0) Pause Full (System.gc()) 9M->8M(34M) 26.358ms\n"),
    );
    assert!(
        report.contains("there are no timestamps") && report.contains(":time,uptime"),
        "{report}"
    );
}

#[test]
fn the_output_files_extension_picks_the_format() {
    let directory = tempfile::tempdir().unwrap();
    for (name, start) in [("r.json", "{"), ("r.md", "## "), ("r.txt", "(standard input)")] {
        gcscope()
            .current_dir(&directory)
            .args(["-", "-o", name])
            .write_stdin(sample("g1.log"))
            .assert()
            .success()
            .stdout("");
        assert!(
            fs::read_to_string(directory.path().join(name)).unwrap().starts_with(start),
            "{name}"
        );
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 3);
}

#[test]
fn text_from_the_input_stays_text() {
    let log = "[1.000s][info][gc] Allocation Stall (<b>a|b</b>\u{9b}2J\x07*x*) 30.000ms\n";
    for format in ["text", "markdown", "json"] {
        let (_, report, _) =
            outcome(gcscope().args(["-", "--full", "--format", format]).write_stdin(log));
        assert!(!report.contains(|c: char| c.is_control() && c != '\n'), "{report}");
        assert!(
            format != "markdown" || report.contains(r"\<b\>a\|b\</b\>\\u{9b}2J\\u{7}\*x\*"),
            "{report}"
        );
    }
    assert_eq!(
        runs_of(log, &[])[0]["stalls"]["by_kind"][0]["max_thread"],
        "<b>a|b</b>\u{9b}2J\x07*x*"
    );
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcscope"));
    let mut child = command
        .arg("-")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(&sample("g1.log")).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
}

/// What the shell command `line` shows on a terminal, with `$GCSCOPE` and `$LOG` set.
fn on_a_terminal(line: &str) -> String {
    let mut command = Command::new("script");
    command
        .args(["--quiet", "--return", "--command", line, "/dev/null"])
        .env_clear()
        .env("TERM", "xterm");
    command
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GCSCOPE", env!("CARGO_BIN_EXE_gcscope"));
    let output = command.env("LOG", sample_path("g1.log")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs util-linux's script for a terminal"]
fn colour_is_only_for_terminals_that_want_it() {
    assert!(on_a_terminal(r#""$GCSCOPE" "$LOG""#).contains("\x1b[1m"));
    for line in [r#"NO_COLOR=1 "$GCSCOPE" "$LOG""#, r#""$GCSCOPE" "$LOG" | cat"#] {
        let shown = on_a_terminal(line);
        assert!(shown.contains("75 GC pauses") && !shown.contains('\x1b'), "{line}");
    }
}

#[test]
#[ignore = "needs util-linux's script for a terminal"]
fn a_long_read_shows_its_progress() {
    assert!(
        on_a_terminal(r#"stty cols 80; (cat "$LOG"; sleep 1; cat "$LOG") | "$GCSCOPE" -"#)
            .contains("reading ")
    );
}
