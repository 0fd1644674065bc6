//! No output holds a JVM's other arguments, or what the program wrote among its GC lines.

use std::fs;

use serde_json::json;

use super::{page, quoted};
use crate::support::{gcscope, only, outcome, runs_of, sample_text};

const PAUSE: &str = "[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(48M) 3.278ms";
const OLD_PAUSE: &str = "1.000: [GC (Allocation Failure)  6000K->2000K(48000K), 0.0032780 secs]";

fn quotes_of(log: &str, options: &[&str]) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{log}\n")).unwrap();
    let page = page([file.path().to_str().unwrap()].iter().chain(options));
    quoted(&page).into_iter().map(|(.., line)| line).collect()
}

#[test]
fn no_output_holds_a_secret_in_an_option() {
    let tool = "-XX:OnError=notify --token=hunter2 -XX:HeapDumpPath=hunter2 ";
    let argument = |name: &str| format!("<vmarg name=\"{name}\" />\n<vmarg ");
    let logs = [
        sample_text("legacy/jdk8-g1-details.log").replace("flags: ", &format!("flags: {tool}")),
        sample_text("openj9/gencon.xml").replacen("<vmarg ", &argument("-Dkey=hunter2"), 1),
        sample_text("openj9/gencon.xml").replacen("<vmarg ", &argument("-Xdump:exec=hunter2"), 1),
        format!("Picked up JAVA_TOOL_OPTIONS: -Dstore=db://ann:hunter2@db\n{PAUSE}\n"),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    for log in logs {
        assert!(log.contains("hunter2"));
        fs::write(&file, &log).unwrap();
        for command in [
            "report --format json -",
            "report --format html",
            "report --format html --quote-program-output",
            "export --format jsonl",
            "export --format chrome",
            "watch -",
        ] {
            let mut gcscope = gcscope();
            gcscope.args(command.split(' ')).args((!command.ends_with('-')).then(|| file.path()));
            let (status, output, errors) = outcome(gcscope.write_stdin(log.as_str()));
            assert!(status == 0 && !(output + &errors).contains("hunter2"), "{command}");
        }
    }
}

#[test]
fn options_about_gc_stay() {
    let log =
        format!("CommandLine flags: -XX:NewRatio=2 -XX:OnError=a b -XX:+PrintGC \n{OLD_PAUSE}\n");
    assert_eq!(only(runs_of(log, &[]))["flags"], json!(["-XX:NewRatio=2", "-XX:+PrintGC"]));
}

#[test]
fn the_programs_lines_are_quoted_only_when_asked_for() {
    for pause in [PAUSE, OLD_PAUSE] {
        let log = format!("User 4711 failed\n4111 1111\n[main] key hunter2 in 5 ms\n{pause}");
        assert_eq!(quotes_of(&log, &[]), [pause]);
        assert_eq!(quotes_of(&log, &["--quote-program-output"]), Vec::from_iter(log.lines()));
    }
}

#[test]
fn text_that_shares_a_line_with_a_record_is_left_out() {
    let envelope = json!({"log": format!("{PAUSE}\n"), "stream": "stdout", "key": "hunter2"});
    let (front, back) = OLD_PAUSE.split_once(" 6000K").unwrap();
    let cases = [
        (format!("User 4711: {PAUSE}"), format!("… {PAUSE}")),
        (format!("User 4711 {OLD_PAUSE}"), format!("… {OLD_PAUSE}")),
        (format!("{OLD_PAUSE} hunter2 4711"), format!("{OLD_PAUSE} …")),
        (format!("{front}key=hunter2 4711\n 6000K{back}"), format!("{front}…\n 6000K{back}")),
        (PAUSE.replace("[info]", "[vault7][info]"), PAUSE.replace("[info]", "[…][info]")),
        (format!("{PAUSE} FullHeap1"), format!("{PAUSE} …")),
        (json!([envelope, envelope]).to_string(), String::new()),
        (envelope.to_string(), PAUSE.to_owned()),
        (format!("Mar 01 12:00:01 vault java[812]: {PAUSE}"), PAUSE.to_owned()),
    ];
    for (log, expected) in cases {
        assert_eq!(quotes_of(&log, &[]).join("\n"), expected);
    }
}

#[test]
fn the_lines_of_a_collector_are_quoted_whole() {
    for name in ["g1.log", "legacy/jdk8-g1-details.log", "openj9/gencon.xml"] {
        let lines = quotes_of(&sample_text(name), &[]);
        let cut =
            Vec::from_iter(lines.iter().filter(|it| it.contains(" …") && !it.contains("JDK")));
        assert!(lines.len() > 40 && cut.is_empty(), "{name}: {} {cut:?}", lines.len());
    }
}
