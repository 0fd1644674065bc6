//! `gcscope check`: when it passes, fails and cannot tell.

mod missing;

use std::fs;

use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;

/// A pause of 10 ms at the end of each second, but 50 ms at the end of the fifth.
fn log(ids: impl IntoIterator<Item = u32>) -> String {
    let pause = |id: u32| {
        let (end, ms) = (id + 1, if id == 4 { 50 } else { 10 });
        format!(
            "[{end}.000s][info][gc] GC({id}) Pause Young (Allocation Failure) 30M->5M(90M) {ms}.000ms\n"
        )
    };
    let pauses: String = ids.into_iter().map(pause).collect();
    format!("[0.000s][info][gc] Using Serial\n{pauses}")
}

fn check(input: impl AsRef<[u8]>, options: &str) -> (i32, String, String) {
    outcome(
        gcscope().args(["check", "-"]).args(options.split_whitespace()).write_stdin(input.as_ref()),
    )
}

#[track_caller]
fn assert_statuses(input: impl AsRef<[u8]>, expected: &[(&str, i32)]) {
    for &(options, status) in expected {
        let (found, printed, errors) = check(&input, options);
        assert_eq!(found, status, "{options}\n{printed}{errors}");
    }
}

fn budgets(input: impl AsRef<[u8]>, options: &str) -> Value {
    let printed = check(input, &format!("{options} --format json")).1;
    serde_json::from_str::<Value>(&printed).unwrap()["runs"][0]["budgets"].take()
}

#[test]
fn a_budget_is_kept_at_its_limit_and_broken_just_beyond() {
    for (at_limit, beyond) in [
        ("--max-pause 50ms", "--max-pause 49.999ms"),
        ("--max-p90 10ms", "--max-p90 9.999ms"),
        ("--max-p99 50ms", "--max-p99 49ms"),
        ("--max-overhead 1.4%", "--max-overhead 0.01399"),
        ("--min-mmu 0.5@100ms,95%@1s", "--min-mmu 0.5@100ms,95.01%@1s"),
        ("--pause-goal 60ms/2s", "--pause-goal 59ms/2s"),
        ("--max-pause 10ms --from 5s", "--max-pause 10ms --from 4s"),
    ] {
        assert_statuses(log(0..10), &[(at_limit, 0), (beyond, 1)]);
    }
}

#[test]
fn a_budget_that_seems_strict_but_allows_anything_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("budgets.toml");
    for (name, value) in [("max-overhead", "1"), ("pause-goal", "20ms/20ms")] {
        fs::write(&file, format!("{name} = '{value}'")).unwrap();
        for options in [format!("--{name} {value}"), format!("--budgets {}", file.display())] {
            let (status, _, errors) = check(log(0..10), &options);
            assert!(status == 2 && errors.contains("allows any"), "{errors}");
        }
    }
}

#[test]
fn the_last_part_of_a_rotation_does_not_pass_for_the_whole_run() {
    let directory = tempfile::tempdir().unwrap();
    let (old, current) = (directory.path().join("gc.log.0"), directory.path().join("gc.log"));
    let status = |options: &[&str]| {
        outcome(gcscope().arg("check").arg(&current).args(["--max-pause", "20ms"]).args(options)).0
    };
    fs::write(&old, log(0..6)).unwrap();
    fs::write(&current, log(6..12).split_once('\n').unwrap().1).unwrap();
    assert_eq!([status(&[]), status(&["--from", "1s"]), status(&["--from", "8s"])], [3, 3, 0]);
    assert_eq!(status(&[old.to_str().unwrap()]), 1);
    // A JVM that starts moves the log of the last one aside.
    fs::write(&current, log(0..3)).unwrap();
    assert_eq!(status(&[]), 0);
}

#[test]
fn a_log_whose_start_was_overwritten_is_undecided_and_says_what_to_do() {
    let headless = |ids| log(ids).split_once('\n').unwrap().1.to_owned();
    let (status, text, _) = check(headless(6..12), "--max-pause 20ms");
    assert!(status == 3 && text.contains("the start of the run is not in the input"), "{text}");
    let bound = text.split_whitespace().skip_while(|&word| word != "--from").nth(1).expect(&text);
    assert_statuses(
        headless(6..12),
        &[(&format!("--max-pause 20ms --from {bound}"), 0), ("--max-pause 5ms", 1)],
    );

    let lacks_start = |input: &[u8], options: &str| {
        let printed = check(input, &format!("--max-pause 1h --format json {options}")).1;
        serde_json::from_str::<Value>(&printed).unwrap()["runs"][0]["lacks_start"] == true
    };
    assert!(lacks_start(headless(6..12).as_bytes(), "--from 1s"));
    assert!(!lacks_start(headless(6..12).as_bytes(), "--from 8s"));
    assert!(!lacks_start(headless(0..12).as_bytes(), ""));
    for name in ["g1.log", "jfr/jdk21-g1-chunks.jfr", "openj9/gencon.xml", "mmtk/v030-genimmix.log"]
    {
        assert!(!lacks_start(&sample(name), ""), "{name}");
    }
    let without_ids = |uptime| {
        format!("{uptime}: [GC (Allocation Failure)  8192K->1024K(31680K), 0.0040000 secs]\n")
    };
    assert!(lacks_start(without_ids("900.000").as_bytes(), ""));
    assert!(!lacks_start(without_ids("0.200").as_bytes(), ""));
}

#[test]
fn the_measured_values_are_those_of_the_report() {
    for name in ["g1.log", "jfr/jdk21-g1-chunks.jfr", "openj9/gencon.xml", "mmtk/v030-genimmix.log"]
    {
        let report =
            only(runs_of(sample(name), &["--mmu-window", "70ms", "--pause-goal", "1ms/30ms"]));
        let options = "--max-pause 1s --max-p90 1s --max-overhead 100% --min-mmu 0@70ms --pause-goal 1ms/30ms";
        let found = budgets(sample(name), options);
        let windows = report["mmu"].as_array().unwrap();
        let expected = [
            report["pauses"]["max_ms"].as_f64(),
            report["pauses"]["p90_ms"].as_f64(),
            report["pauses"]["throughput"].as_f64().map(|throughput| 1.0 - throughput),
            windows.iter().find(|found| found["window_ms"] == 70.0).unwrap()["utilization"]
                .as_f64(),
            report["pause_goal"]["all_pauses"]["worst_ms"].as_f64(),
        ];
        for (index, expected) in expected.into_iter().enumerate() {
            assert_near(&found[index]["measured"], expected.unwrap(), 1e-9);
        }
    }
}

#[test]
fn each_budget_is_printed_with_its_value_and_place() {
    let (_, text, _) = check(log(0..10), "--max-pause 49.99ms --max-overhead 5%");
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("FAIL: 1 of 2 budgets broken."), "{text}");
    assert!(words.contains("FAIL longest pause 50 ms at most 49.99 ms 4.950s, line 6"), "{text}");
    assert!(words.contains("pass overhead 1.4% at most 5%"), "{text}");
    let (_, markdown, _) = check(log(0..10), "--max-pause 1s --format markdown");
    assert!(markdown.contains("| pass | longest pause | 50.0 ms | at most 1 s |"), "{markdown}");
}

#[test]
fn nothing_passes_by_default() {
    assert_statuses(
        log(0..10),
        &[
            ("", 2),
            ("--max-overhead 5", 2),
            ("--max-pause 1s --from 9s --to 2s", 2),
            ("--max-pause 1s --from 1h", 3),
            ("--max-pause 1s --from 2.1s --to 2.2s", 3),
            ("--min-mmu 0.1@1m", 3),
            ("--pause-goal 5s/1m", 3),
            ("--pause-goal 20ms/1m", 1),
            ("--max-stalls 5", 3),
            ("--max-stalls 5 --max-pause 1ms", 1),
            ("--max-pause 1s missing.log", 2),
            ("--max-pause 1ms missing.log", 1),
        ],
    );
    assert_statuses("not a log\n", &[("--max-pause 1s", 2)]);
    assert_statuses(log([]), &[("--max-pause 1s", 3), ("--max-p99 1s", 3), ("--fail-on note", 3)]);
}

#[test]
fn a_file_that_cannot_be_read_keeps_its_directory_from_passing() {
    let directory = tempfile::tempdir().unwrap();
    let status = || outcome(gcscope().args(["check", "--max-pause", "1s"]).arg(directory.path())).0;
    fs::write(directory.path().join("a.log"), log(0..10)).unwrap();
    fs::write(directory.path().join("notes.txt"), "not a log").unwrap();
    assert_eq!(status(), 0);
    fs::write(directory.path().join("b.log.gz"), &gzip(log(0..10).as_bytes())[..12]).unwrap();
    assert_eq!(status(), 3);
    for unread in [&b"\x04\x22\x4d\x18 LZ4"[..], &[1; 99], b"gc: collecting generation 2...\n"] {
        fs::write(directory.path().join("b.log.gz"), unread).unwrap();
        assert_eq!(status(), 3);
    }
}

#[test]
fn without_timestamps_only_lengths_can_pass() {
    assert_statuses(
        sample("legacy/jdk8-serial-churn-verbose.log"),
        &[
            ("--max-pause 10s --max-p99 10s", 0),
            ("--max-overhead 99%", 3),
            ("--min-mmu 0.01@10s", 3),
            ("--pause-goal 1ms/1s", 1),
        ],
    );
}

#[test]
fn missing_collections_leave_only_certain_breaches() {
    assert_statuses(
        log((0..200).filter(|&id| id != 7)),
        &[
            ("--max-pause 1s", 3),
            ("--max-pause 20ms", 1),
            ("--max-overhead 50%", 3),
            ("--max-overhead 0.5%", 1),
            ("--min-mmu 0.1@100ms", 3),
            ("--min-mmu 0.8@100ms", 1),
            ("--fail-on critical", 3),
            ("--max-p50 5ms", 1),
            ("--max-pause 20ms --from 20s", 0),
            ("--max-pause 1s --to 7.5s", 3),
        ],
    );
    // The long pause is the 99th percentile of those that were read, but need not be of all.
    assert_statuses(log((0..200).filter(|id| !(10..190).contains(id))), &[("--max-p99 20ms", 3)]);
}

#[test]
fn the_log_of_a_running_program_is_usable() {
    let ending_in = |end: &str| log(0..10) + end;
    assert_statuses(ending_in("[10.500s][info][gc,he"), &[("--max-pause 1s --max-overhead 5%", 0)]);
    for end in [
        "[11.000s][info][gc,start] GC(10) Pause Full (Allocation Failure)\n",
        "[11.000s][info][gc] GC(10) Pause Full (Allocation Failure) 80M->70M(90M) 99",
    ] {
        let (status, text, _) = check(ending_in(end), "--max-pause 1s");
        assert_eq!(status, 3, "{text}");
        let bound = text.split_whitespace().skip_while(|&word| word != "--to").nth(1).expect(&text);
        assert_statuses(ending_in(end), &[(&format!("--max-pause 1s --to {bound}"), 0)]);
    }
}

#[test]
fn a_cut_recording_cannot_pass() {
    let whole = sample("jfr/jdk21-g1-chunks.jfr");
    assert_statuses(&whole, &[("--max-pause 10s", 0)]);
    assert_statuses(
        &whole[..whole.len() * 3 / 4],
        &[("--max-pause 10s", 3), ("--max-pause 1ms", 1)],
    );
}

#[test]
fn a_pause_that_may_be_two_breaks_no_budget() {
    let capture = "====MMTK:CUT_HERE====\nGC,B,1,1000\nLost 9 events\nGC,E,1,50001000\n\
                   GC,B,1,90000000\nGC,E,1,92000000\n";
    assert_statuses(
        capture,
        &[("--max-pause 10ms", 3), ("--min-mmu 0.5@10ms", 3), ("--max-pause 1ms", 1)],
    );
}

#[test]
fn pauses_in_batches_count() {
    let log = sample("openj9/metronome.xml");
    let report = only(runs_of(&log, &[]));
    let figure = |value: &Value| value.as_f64().unwrap();
    let (listed, span) = (figure(&report["pauses"]["total_ms"]), figure(&report["span_ms"]));
    let overhead = figure(&budgets(&log, "--max-overhead 100%")[0]["measured"]);
    assert!(overhead >= figure(&report["batched_pauses"]["total_ms"]) / span);
    let between = (listed / span + overhead) / 2.0;
    assert_statuses(
        &log,
        &[
            (&format!("--max-overhead {between}"), 1),
            ("--max-overhead 99% --max-pause 10s --max-p99 10s", 0),
            ("--max-p99 1us", 1),
            ("--min-mmu 0@10ms", 3),
            ("--min-mmu 0.99@10ms", 1),
        ],
    );
}

#[test]
fn stalls_and_findings_have_budgets() {
    let log = sample("unified/jdk17-zgc-evac-stall.log");
    let stalls = only(runs_of(&log, &[]))["stalls"]["count"].as_u64().unwrap();
    assert_statuses(
        &log,
        &[
            (&format!("--max-stalls {stalls} --max-stall 1m"), 0),
            (&format!("--max-stalls {}", stalls - 1), 1),
            ("--max-stall 10us", 1),
        ],
    );
    let failing = budgets(sample("unified/jdk25-g1-humongous-plain.log"), "--fail-on note");
    let found =
        only(runs_of(sample("unified/jdk25-g1-humongous-plain.log"), &[]))["findings"].take();
    assert_eq!(failing[0]["measured"], found.as_array().unwrap().len());
    assert_eq!(failing[0]["outcome"], "fail");
    assert_statuses(self::log(0..60), &[("--fail-on warning", 0)]);
}

#[test]
fn a_file_gives_budgets_and_options_override_them() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("budgets.toml");
    let with = |toml: &str, options: &[&str]| {
        fs::write(&path, toml).unwrap();
        outcome(
            gcscope()
                .args(["check", "-", "--budgets"])
                .arg(&path)
                .args(options)
                .write_stdin(log(0..10)),
        )
    };
    assert_eq!(with("max-pause = '20ms'", &[]).0, 1);
    assert_eq!(with("max-pause = '20ms'", &["--max-pause", "1s"]).0, 0);
    assert_eq!(with("max-pause = '20ms'\nfrom = '6s'\nmax-overhead = 0.05", &[]).0, 0);
    let windows = "min-mmu = ['0.9@100ms', '0.9@1s']";
    assert_eq!(with(windows, &["--min-mmu", "0.4@100ms"]).0, 0);
    assert_eq!(with(windows, &["--min-mmu", "0.4@1s"]).0, 1);
    for (toml, message) in [
        ("max-pause = '1s'\nmax_p99 = '1ms'", "budgets.toml:2: unknown key `max_p99`"),
        ("[budgets]\nmax-pause = '1s'", "budgets.toml:1: unknown key `budgets`"),
        ("max-pause = 20", "budgets.toml:1: max-pause: expected a duration"),
        ("max-pause = 20ms", "budgets.toml:1: not TOML"),
        ("min-mmu = []", "no budget"),
    ] {
        let (status, _, errors) = with(toml, &[]);
        assert!(status == 2 && errors.contains(message), "{toml}: {errors}");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Lines go missing from the middle, as with a lost part of a rotation.
    #[test]
    fn a_decision_despite_damage_is_that_of_the_whole_log(
        lost in prop::collection::btree_set(1..119_u32, 0..6), limit in 5..60_i64, from in 0..60_i64,
    ) {
        use gcscope_analyze::check::{Budget, Outcome, check};
        use gcscope_analyze::{Bound, Options, analyze};
        use gcscope_model::{MILLISECOND, PauseGoal, SECOND};

        let length = limit * MILLISECOND;
        let budgets = [
            Budget::MaxPause(length),
            Budget::MaxPercentile(500, length),
            Budget::MaxPercentile(990, length),
            Budget::MaxOverhead(limit as f64 / 3000.0),
            Budget::MinMmu(1.0 - limit as f64 / 2000.0, 2 * SECOND),
            Budget::PauseGoal(PauseGoal::new(length, 3 * SECOND).unwrap()),
        ];
        let mut options = Options::default();
        options.from = Some(Bound::Elapsed(from * SECOND / 4));
        let outcomes = |text: String| -> Vec<Outcome> {
            let trace = only(decode(text));
            let reports = [analyze(&trace, &options).unwrap()];
            check(&reports, &budgets, Vec::new()).runs[0].judgements.iter().map(|found| found.outcome).collect()
        };
        for (whole, damaged) in outcomes(log(0..120)).into_iter().zip(outcomes(log((0..120).filter(|id| !lost.contains(id))))) {
            prop_assert_ne!(whole, Outcome::Undecided);
            prop_assert!(damaged == whole || damaged == Outcome::Undecided);
        }
    }
}
