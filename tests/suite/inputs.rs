//! The forms in which people hand records over. Each must give the clean file's result.

mod broken;
mod exports;
mod runtimes;

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    counts, gcscope, gzip, only, outcome, runs, runs_of, sample, sample_text, tar, without_places,
    zip,
};

/// One sample of each text format.
const TEXTS: [&str; 4] = [
    "legacy/jdk8-cms-evac-tenuring-stopped.log",
    "unified/jdk11-g1-churn-mmu.log",
    "openj9/gencon.xml",
    "mmtk/v030-genimmix.log",
];
const STAMP: &str = "2026-12-25T12:00:00.123456789Z";

fn each_line(text: &str, wrap: impl Fn(&str) -> String) -> Vec<u8> {
    text.lines().map(|line| wrap(line) + "\n").collect::<String>().into_bytes()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(to_bytes).collect()
}

fn docker(piece: &str, stream: &str) -> String {
    json!({"log": piece, "stream": stream, "time": STAMP}).to_string()
}

fn halves(line: &str) -> (&str, &str) {
    line.split_at((0..=line.len() / 2).rfind(|&at| line.is_char_boundary(at)).unwrap())
}

fn forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let bytes = text.as_bytes();
    let (front, back) = bytes.split_at(bytes.len() / 2);
    let prefixed = |prefix: &str| each_line(text, |line| format!("{prefix}{line}"));
    vec![
        ("gzip", gzip(bytes)),
        ("gzip in two members", [gzip(front), gzip(back)].concat()),
        ("zstd", zstd::encode_all(bytes, 1).unwrap()),
        ("zip", zip(&[("notes.txt", b"hello"), ("logs/gc.log", bytes)])),
        ("tar", tar(&[("gc.log", bytes)])),
        (
            "gzipped tar of a zip of a gzip",
            gzip(&tar(&[("a.zip", &zip(&[("gc.log.gz", &gzip(bytes))]))])),
        ),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("byte-order mark", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(text, u16::to_le_bytes)),
        ("UTF-16BE", utf16(text, u16::to_be_bytes)),
        ("stray bytes", [b"caf\xe9 \xff\n", bytes, b"\xfe\xfd\n"].concat()),
        (
            "title and blank rows",
            format!("GC log from production\n\n{}", text.replace('\n', "\n\n")).into(),
        ),
        ("copytruncate", [&[0; 70_000], bytes].concat()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("colour", each_line(text, |line| format!("\x1b[32m{line}\x1b[0m"))),
        ("Docker", each_line(text, |line| docker(&format!("{line}\n"), "stdout"))),
        (
            "Docker in pieces",
            each_line(text, |line| {
                let (front, back) = halves(line);
                [
                    docker(front, "stdout"),
                    docker("noise\n", "stderr"),
                    docker(&format!("{back}\r\n"), "stdout"),
                ]
                .join("\n")
            }),
        ),
        ("a shipper that drops line endings", each_line(text, |line| docker(line, "stdout"))),
        ("CRI", prefixed(&format!("{STAMP} stdout F "))),
        (
            "CRI in pieces",
            each_line(text, |line| {
                let (front, back) = halves(line);
                format!("{STAMP} stdout P {front}\n{STAMP} stderr F noise\n{STAMP} stdout F {back}")
            }),
        ),
        ("kubectl --timestamps", prefixed(&format!("{STAMP} "))),
        ("kubectl --prefix", prefixed(&format!("[pod/shop-5d9c/app] {STAMP} "))),
        ("docker compose", prefixed("\x1b[36mshop-1  | \x1b[0m")),
        ("journalctl -o short-monotonic", prefixed("[123456.789012] db1 java[4242]: ")),
        ("syslog", prefixed("Dec 25 12:00:00 db1 java[4242]: ")),
        ("journalctl -o short-iso", prefixed("2026-12-25T12:00:00+0100 db1 java[4242]: ")),
        (
            "journalctl -o json",
            each_line(text, |line| {
                json!({"_PID": "7", "SYSLOG_IDENTIFIER": "java", "MESSAGE": line}).to_string()
            }),
        ),
        ("stern", prefixed("shop-7d9c4b6f5-x2k8q app ")),
        (
            "stern with namespaces and times",
            prefixed(&format!("\x1b[32mprod shop-0\x1b[0m app {STAMP} ")),
        ),
        ("kubetail", prefixed("[shop-7d9c4b6f5-x2k8q app] ")),
        ("aws logs tail", prefixed("2026-12-25T12:00:00.123000+00:00 ecs/shop/0a1b2c ")),
        ("a logger's time and level", prefixed("2026-12-25 12:00:00,123 INFO ")),
        (
            "HTML entities",
            text.replace('&', "&amp;")
                .replace('<', "&lt;")
                .replace('>', "&gt;")
                .replace('"', "&quot;")
                .into(),
        ),
        ("the escapes of JSON", text.replace('<', "\\u003c").replace('>', "\\u003e").into()),
        ("service wrapper", prefixed("INFO   | jvm 1    | 2026/12/25 12:00:00 | ")),
    ]
}

#[test]
fn every_form_gives_the_clean_files_result() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("no-extension");
    for name in TEXTS {
        let text = sample_text(name);
        let clean = without_places(runs_of(&text, &[]));
        for (form, bytes) in forms(&text) {
            fs::write(&path, &bytes).unwrap();
            assert!(without_places(runs([&path])) == clean, "{name} as {form}");
        }
    }
}

#[test]
fn standard_input_may_be_compressed_or_an_archive() {
    let log = sample("g1.log");
    for bytes in [gzip(&log), zip(&[("gc.log", &log)]), tar(&[("gc.log", &log)])] {
        assert_eq!(only(runs_of(bytes, &[]))["pauses"]["count"], 75);
    }
}

#[test]
fn line_numbers_are_those_of_the_wrapped_file() {
    let log = sample_text("g1.log");
    let longest = |input: Vec<u8>| {
        only(runs_of(input, &[]))["pauses"]["longest"][0]["position"]["line"].as_u64().unwrap()
    };
    let line = longest(log.clone().into());
    assert!(log.lines().nth(line as usize - 1).unwrap().ends_with("96.535ms"));
    assert_eq!(longest(log.replace('\n', "\r").into()), line);
    assert_eq!(longest(log.replace('\n', "\r\r\n").into()), line);
    assert_eq!(longest(each_line(&log, |line| format!("other\r\n{STAMP} {line}"))), 2 * line);
}

#[test]
fn processes_behind_different_prefixes_are_separate_runs() {
    for ending in ["  | ", " "] {
        assert_separate_behind(ending);
    }
}

#[test]
fn half_lines_of_the_programs_output_are_not_prefixes() {
    let log = sample_text("legacy/jdk8-serial-churn-verbose.log");
    let clean = without_places(runs_of(&log, &[]));
    for halves in [&["Loading "][..], &["Loading ", "Loading "], &["Step one ", "Step two "]] {
        let fronts = halves.iter().chain(std::iter::repeat(&""));
        let text: String =
            fronts.zip(log.lines()).map(|(front, line)| format!("{front}{line}\n")).collect();
        assert!(without_places(runs_of(text, &[])) == clean, "{halves:?}");
    }
}

fn assert_separate_behind(ending: &str) {
    let logs = TEXTS.into_iter().chain(["g1.log", "g1.log"]).map(sample_text).collect::<Vec<_>>();
    let mut lines: Vec<_> = (logs.iter().enumerate())
        .flat_map(|(service, log)| {
            log.lines()
                .enumerate()
                .map(move |(at, line)| (at, format!("app-{service}{ending}{line}\n")))
        })
        .collect();
    lines.sort_by_key(|(at, _)| *at);
    let mut found = runs_of(lines.into_iter().map(|(_, line)| line).collect::<String>(), &[]);
    found.sort_by_key(|run| run["label"].to_string());
    assert_eq!(found[1]["label"], "app-1");
    assert!(
        without_places(found)
            == without_places(logs.iter().flat_map(|log| runs_of(log, &[])).collect())
    );
}

#[test]
fn a_file_may_go_on_in_another_format() {
    let logs = TEXTS.map(sample_text);
    assert!(
        without_places(runs_of(logs.concat(), &[]))
            == without_places(logs.iter().flat_map(|log| runs_of(log, &[])).collect())
    );
}

#[test]
fn a_directory_gives_its_records_and_a_note_for_each_other_file() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("deep")).unwrap();
    fs::write(directory.path().join("deep/x"), gzip(&sample("g1.log"))).unwrap();
    fs::write(directory.path().join("app.log"), "started\n").unwrap();
    let (status, report, messages) = outcome(gcscope().arg(directory.path()));
    assert!(status == 0 && report.contains("75 GC pauses"), "{report}");
    assert!(
        messages.starts_with("note: skipped ") && messages.contains("app.log: not a GC record"),
        "{messages}"
    );
}

#[test]
fn a_cut_gzip_gives_what_it_holds_and_says_so() {
    let compressed = gzip(&sample("g1.log"));
    let run = only(runs_of(&compressed[..compressed.len() / 2], &[]));
    assert!((10..75).contains(&run["pauses"]["count"].as_u64().unwrap()));
    assert!(counts(&run["damage"]).contains(&("unreadable-input", 1)));
}

#[test]
fn a_cut_archive_gives_the_members_before_the_cut_and_exits_2() {
    let archive = tar(&[("a.log", &sample("g1.log")), ("b.log", &[b'x'; 9000])]);
    let (status, report, messages) = outcome(
        gcscope().args(["-", "--format", "json"]).write_stdin(&archive[..archive.len() - 6000]),
    );
    assert_eq!(serde_json::from_str::<Value>(&report).unwrap()["runs"][0]["pauses"]["count"], 75);
    assert!(
        status == 2 && messages.contains("error: (standard input): cannot be read"),
        "{messages}"
    );
}

#[test]
fn lines_that_only_look_like_unified_logging_do_not_split_a_run() {
    let noise = "[2026-03-01T10:00:00,123][INFO ][o.e.m.j.JvmGcMonitorService] [node-1] [gc][123] overhead\n\
                 Heuristics ergonomically sets -XX:+ExplicitGCInvokesConcurrent\n";
    for name in ["legacy/jdk8-cms-leak-plain.log", "openj9/gencon.xml"] {
        let text = sample_text(name);
        let (front, back) = text.split_at(text[..text.len() / 2].rfind('\n').unwrap() + 1);
        assert!(
            without_places(runs_of(format!("{front}{noise}{back}"), &[]))
                == without_places(runs_of(&text, &[])),
            "{name}"
        );
    }
}
