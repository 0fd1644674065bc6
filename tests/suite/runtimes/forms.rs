//! The forms in which people keep these logs, and what must stay out of every output.

use std::fs;

use gcscope_model::Trace;

use super::{counts, kinds, lines, totals};
use crate::support::{decode, gcscope, gzip, outcome, sample_path, sample_text};

const LOGS: [&str; 5] = [
    "go/go1.26-memlimit.log",
    "v8/node22-small-semi-space.log",
    "v8/node26-nvp-json.log",
    "cpython/python3.11-healthy.log",
    "native-image/verbose.log",
];

fn load(files: &[(&str, &[u8])]) -> Vec<Trace> {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(directory.path().join(name), bytes).unwrap());
    gcscope::open([directory.path()]).load().traces
}

fn summary(runs: &[Trace]) -> Vec<((usize, i64), usize)> {
    runs.iter().map(|run| (totals(run), run.damage.len())).collect()
}

#[test]
fn prefixes_and_exports_change_nothing() {
    let forms: [fn(&str, usize) -> String; 7] = [
        |line, _| format!("2026-12-25T12:00:00.123456789Z stderr F {line}"),
        |line, _| format!("web-1  | {line}"),
        |line, _| format!("Dec 25 12:00:00 db1 app[42]: {line}"),
        |line, _| format!("shop-5d9c app {line}"),
        |line, _| format!("{line}\r"),
        |line, _| serde_json::json!({"log": format!("{line}\n"), "stream": "stderr"}).to_string(),
        |line, at| {
            serde_json::json!({"timestamp": 1_766_664_000_000 + at, "message": line}).to_string()
        },
    ];
    for (name, form) in LOGS.into_iter().flat_map(|name| forms.map(|form| (name, form))) {
        let text = sample_text(name);
        let wrapped =
            String::from_iter(text.lines().zip(0..).map(|(line, at)| form(line, at) + "\n"));
        let found = load(&[("app.log.gz", &gzip(wrapped.as_bytes()))]);
        assert_eq!(summary(&found), summary(&decode(&text)), "{name}: {}", form("", 0));
    }
}

#[test]
fn lines_from_newest_to_oldest_are_turned_round() {
    for name in LOGS {
        let text = sample_text(name);
        let reversed = String::from_iter(text.split_inclusive('\n').rev());
        let (found, expected) = (load(&[("app.log", reversed.as_bytes())]), decode(&text));
        assert_eq!((summary(&found), kinds(&found[0])), (summary(&expected), kinds(&expected[0])));
    }
}

#[test]
fn a_rotation_is_one_run() {
    for name in [LOGS[0], LOGS[1], LOGS[4]] {
        let text = sample_text(name);
        let (earlier, later) = text.split_at(text[..text.len() * 2 / 3].rfind('\n').unwrap() + 1);
        let found =
            load(&[("app.log", later.as_bytes()), ("app.log.1.gz", &gzip(earlier.as_bytes()))]);
        assert_eq!(summary(&found), summary(&decode(&text)), "{name}");
    }
}

#[test]
fn a_rotation_is_one_run_for_each_isolate() {
    let text = sample_text("v8/node26-two-workers.log");
    for cut in 30..34 {
        let (earlier, later) = (lines(&text, 1..cut), lines(&text, cut..=73));
        let found = load(&[("app.log", later.as_bytes()), ("app.log.1", earlier.as_bytes())]);
        assert_eq!(counts(&found), [3, 35, 35], "{cut}");
    }
}

#[test]
fn runtimes_that_share_unlabelled_lines_each_keep_their_run() {
    let names = ["g1.log", LOGS[0], LOGS[1], LOGS[3]];
    let texts = names.map(sample_text);
    let turn = |at| texts.iter().filter_map(move |text| text.split_inclusive('\n').nth(at));
    let shared = decode(String::from_iter((0..1300).flat_map(turn)));
    assert_eq!(summary(&shared), summary(&Vec::from_iter(texts.iter().flat_map(decode))));
}

#[test]
fn each_container_of_a_shared_log_is_a_run() {
    let labelled = LOGS.iter().zip(0..).flat_map(|(name, service)| {
        let text = sample_text(name);
        Vec::from_iter(
            text.lines().zip(0..).map(|(line, at)| (at, format!("app-{service} | {line}\n"))),
        )
    });
    let mut lines = Vec::from_iter(labelled);
    lines.sort_by_key(|&(at, _)| at);
    let alone = Vec::from_iter(LOGS.iter().flat_map(|name| decode(sample_text(name))));
    let shared = decode(String::from_iter(lines.into_iter().map(|(_, line)| line)));
    assert_eq!(counts(&shared), counts(&alone));
}

#[test]
fn nothing_of_the_program_reaches_an_output() {
    let directory = tempfile::tempdir().unwrap();
    let mut inputs = vec![sample_path("dotnet/net8-induced.nettrace")];
    for (name, index) in LOGS.into_iter().zip(0..) {
        let lines =
            sample_text(name).replace('\n', " hunter2\nlevel=info took= 31337 ms\ninfo 31337 ");
        inputs.push(directory.path().join(format!("{index}.log")));
        fs::write(&inputs[index + 1], lines).unwrap();
    }
    for arguments in ["report --format html", "report --format json", "export --format jsonl"] {
        let (status, output, errors) = outcome(gcscope().args(arguments.split(' ')).args(&inputs));
        assert_eq!(status, 0, "{errors}");
        let is_shown = |secret: &&str| output.contains(secret) || errors.contains(secret);
        assert_eq!(["hunter2", " 31337 ", "churn.dll", "/app/"].into_iter().find(is_shown), None);
    }
}
