//! Real processes. Nothing here depends on how fast they are.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::support::{gcscope, outcome};

fn tune(arguments: &[&str]) -> (i32, Value, String) {
    let (status, text, messages) =
        outcome(gcscope().args(["tune", "--format=json"]).args(arguments));
    (status, serde_json::from_str(&text).expect(&messages), messages)
}

#[test]
fn a_command_without_a_collector_is_run_once_and_gains_nothing() {
    let (status, result, messages) = tune(&["--", "true"]);
    assert!(messages.starts_with("note: the command will be run repeatedly: up to 47 runs"));
    assert_eq!((status, &result["conclusion"]), (0, &json!("nothing-tried")));
    assert_eq!(result["recommended"], json!({"options": [], "remove_options": []}));
}

#[test]
fn what_a_failing_command_printed_is_shown_but_is_in_no_result() {
    for format in ["text", "json", "markdown", "html"] {
        let command = ["--", "sh", "-c", "echo token=hunter2; exit 3"];
        let (_, result, messages) =
            outcome(gcscope().args(["tune", "--format", format]).args(command));
        assert!(messages.contains("status 3: token=hunter2"), "{messages}");
        assert!(result.contains("status 3") && !result.contains("hunter2"), "{result}");
    }
}

#[test]
fn a_crash_a_hang_and_too_much_memory_are_results() {
    for (limit, script, failure) in [
        ("--rounds=1", "echo broken; exit 3", "failed with status 3"),
        ("--time-limit=1s", "sleep 600", "was ended for taking too long"),
        (
            "--max-memory=20m",
            "x=$(yes | head -c 60000000); sleep 600",
            "was ended for taking too much memory",
        ),
    ] {
        let (status, result, _) = tune(&[limit, "--", "sh", "-c", script]);
        assert_eq!((status, &result["candidates"][0]["runs"][0]["failure"]), (2, &json!(failure)));
    }
}

#[test]
fn a_request_to_stop_ends_the_command_and_still_reports() {
    let directory = tempfile::tempdir().unwrap();
    let mut tuner = Command::new(env!("CARGO_BIN_EXE_gcscope"));
    tuner.args([
        "tune",
        "--format=json",
        "--",
        "sh",
        "-c",
        "echo $$ > new; mv new pid; exec sleep 600",
    ]);
    let tuner = tuner.current_dir(&directory).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut tuner = tuner.spawn().unwrap();
    let pid = loop {
        match fs::read_to_string(directory.path().join("pid")) {
            Ok(pid) => break pid,
            Err(_) => assert_eq!(tuner.try_wait().unwrap(), None),
        }
        thread::sleep(Duration::from_millis(20));
    };
    Command::new("sh").args(["-c", &format!("kill -INT {}", tuner.id())]).status().unwrap();
    let result: Value = serde_json::from_slice(&tuner.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(result["ending"], "interrupted");
    assert!(fs::read_link(format!("/proc/{}/exe", pid.trim())).is_err());
}

#[test]
#[ignore = "needs JDK 17"]
fn a_jvm_that_runs_out_of_memory_gets_options_that_work() {
    let java = format!("{}/bin/java", std::env::var("JDK17_HOME").unwrap());
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("Hold.java");
    fs::write(&source, "class Hold { public static void main(String[] a) { var all = new byte[400][]; for (int i = 0; i < 400; i++) all[i] = new byte[100_000]; } }").unwrap();
    assert!(Command::new(format!("{java}c")).arg(&source).status().unwrap().success());
    let (classes, kept) = (directory.path().to_str().unwrap(), directory.path().join("kept"));
    let options = ["--rounds=1", "--max-memory=400m", "--keep", kept.to_str().unwrap(), "--"];
    let command = [&java, "-XX:+UseSerialGC", "-Xmx24m", "-cp", classes, "Hold"];
    let (_, result, _) = tune(&[&options[..], &command].concat());

    assert_eq!(result["candidates"][0]["failure"], "out-of-memory");
    assert_eq!(result["conclusion"], "works");
    let list = |name: &str| -> Vec<String> {
        serde_json::from_value(result["recommended"][name].clone()).unwrap()
    };
    let rest =
        command[1..].iter().filter(|word| !list("remove_options").iter().any(|it| it == *word));
    assert!(Command::new(&java).args(list("options")).args(rest).status().unwrap().success());
    assert!(gcscope().arg(kept.join("run-02.gcs")).output().unwrap().status.success());
}
