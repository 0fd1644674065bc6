//! Which files are joined into one run, and which stay apart.

use std::fs;

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::support::{
    counts, gcscope, gzip, only, outcome, runs, runs_of, sample, sample_path, sample_text, seeded,
    without_places,
};

/// The runs in a directory of these files.
fn runs_in<Content: AsRef<[u8]>>(
    files: impl IntoIterator<Item = (impl AsRef<str>, Content)>,
) -> Vec<Value> {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        fs::write(directory.path().join(name.as_ref()), content).unwrap();
    }
    runs([directory.path()])
}

/// `log` cut into `N` parts with about as many lines each.
fn cut_evenly<const N: usize>(log: &str) -> [String; N] {
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    std::array::from_fn(|part| lines[lines.len() * part / N..lines.len() * (part + 1) / N].concat())
}

#[test]
fn a_real_rotation_is_one_run_in_any_order() {
    let parts = ["", ".2", ".0", ".1"]
        .map(|suffix| sample_path(&format!("unified/jdk17-g1-churn-rotated.log{suffix}")));
    let run = only(runs(&parts));
    assert_eq!(
        json!([run["pauses"]["count"], run["pauses"]["total_ms"], run["damage"]]),
        json!([37, 237.635, []])
    );
    assert_eq!(run["sources"], json!([parts[2], parts[3], parts[1], parts[0]]));
}

#[test]
fn a_part_given_alone_is_read_alone_with_a_hint() {
    let (status, report, messages) =
        outcome(gcscope().arg(sample_path("unified/jdk17-g1-churn-rotated.log.1")));
    assert!(status == 0 && report.contains("10 GC pauses"), "{report}");
    assert!(
        messages.contains("3 rotated files beside it") && messages.contains("rotated.log*"),
        "{messages}"
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_log_rotated_at_any_lines_and_wrapped_gives_the_whole_logs_result(
        name in prop::sample::select(vec![
            "g1.log", "unified/jdk11-cms-evac.log", "unified/jdk11-serial-evac-plain.log", "unified/jdk21-zgen-churn.log",
            "unified/jdk21-parallel-churn-utctime.log", "unified/jdk25-shengen-churn.log",
        ]),
        cuts in any::<[Index; 3]>(),
    ) {
        let log = sample_text(name);
        let lines: Vec<&str> = log.split_inclusive('\n').collect();
        let third = lines.len() / 3;
        let ends: Vec<usize> = [0].into_iter().chain((0..3).map(|part| part * third + 1 + cuts[part].index(third - 1))).chain([lines.len()]).collect();
        let parts = ends.windows(2).map(|ends| lines[ends[0]..ends[1]].concat());
        let joined = runs_in(["gc.log.2", "gc.log.0", "gc.log.1", "gc.log"].into_iter().zip(parts));
        prop_assert!(without_places(joined) == without_places(runs_of(&log, &[])), "cut at {:?}", ends);
    }
}

#[test]
fn compressed_parts_and_an_empty_current_file_are_joined_too() {
    let log = sample_text("g1.log");
    let [first, second] = cut_evenly(&log);
    let joined = runs_in([
        ("gc.log.2.gz", gzip(first.as_bytes())),
        ("gc.log.1", second.into()),
        ("gc.log", Vec::new()),
    ]);
    assert!(without_places(joined) == without_places(runs_of(&log, &[])));
}

#[test]
fn a_missing_part_is_damage_and_its_time_is_unobserved() {
    let [first, _, third, last] = cut_evenly(&sample_text("g1.log"));
    let run = only(runs_in([("gc.log.0", first), ("gc.log.2", third), ("gc.log", last)]));
    assert_eq!(counts(&run["damage"])[0].0, "skipped-gc-ids");
    assert!(run["unobserved_ms"].as_f64() > Some(100.0));
}

#[test]
fn overlapping_parts_count_once() {
    let log = sample_text("g1.log");
    let whole = runs_of(&log, &[]);
    let (early, late) = (log.len() / 3, log.len() * 2 / 3);
    for files in [
        vec![("copy", &log[..late]), ("gc.log", &log[early..])],
        vec![("copy", &log[..late]), ("gc.log", &log)],
        vec![("a", &log), ("b", &log), ("c", &log[early..late])],
    ] {
        assert!(without_places(runs_in(files)) == without_places(whole.clone()));
    }
    let longest = &only(runs_in([("a", &log[..early]), ("b", &log[100..])]))["pauses"]["longest"]
        [0]["position"];
    let skipped_lines = log[..100].matches('\n').count() as u64;
    assert_eq!(
        longest["line"],
        whole[0]["pauses"]["longest"][0]["position"]["line"].as_u64().unwrap() - skipped_lines
    );
}

#[test]
fn two_runs_that_share_a_rotation_stay_two() {
    let logs = ["g1.log", "unified/jdk21-g1-sysgc-stdout.log"].map(sample_text);
    let parts = logs.iter().flat_map(|log| cut_evenly::<3>(log));
    let found = runs_in((0..).map(|number| format!("gc.log.{number}")).zip(parts));
    assert!(
        without_places(found)
            == without_places(logs.iter().flat_map(|log| runs_of(log, &[])).collect())
    );
}

#[test]
fn unrelated_files_stay_separate_runs() {
    let [start, _, _] = cut_evenly(&sample_text("unified/jdk21-g1-sysgc-stdout.log"));
    let [_, _, end] = cut_evenly(&sample_text("g1.log"));
    assert_eq!(runs_in([("host1.log", start), ("host2.log", end)]).len(), 2);
}

/// Young pauses of `millis` each, one a second, with `ids`.
fn pauses(ids: std::ops::Range<u32>, offset_millis: u32, millis: u32) -> String {
    let line = |id| {
        format!(
            "[{id}.{offset_millis:03}s][info][gc] GC({id}) Pause Young (Allocation Failure) 8M->2M(64M) {millis}.000ms\n"
        )
    };
    ids.map(line).collect()
}

#[test]
fn replicas_that_rotate_at_the_same_collection_keep_their_own_parts() {
    let (a, b) = (
        (pauses(1..10, 100, 5), pauses(10..20, 900, 5)),
        (pauses(1..10, 800, 50), pauses(10..20, 200, 50)),
    );
    let found = runs_in([("a.log.0", a.0), ("a.log", a.1), ("b.log.0", b.0), ("b.log", b.1)]);
    assert_eq!(
        found.iter().map(|run| &run["pauses"]["total_ms"]).collect::<Vec<_>>(),
        [95.0, 950.0]
    );
}

#[test]
fn parts_left_by_an_earlier_jvm_do_not_follow_the_live_file() {
    let restarted = format!("[0.004s][info][gc] Using Serial\n{}", pauses(0..5, 500, 5));
    assert_eq!(runs_in([("gc.log", restarted), ("gc.log.0", pauses(30..40, 0, 5))]).len(), 2);
}

#[test]
fn parts_with_different_pids_are_not_joined() {
    let part = |ids, pid: &str| pauses(ids, 0, 5).replace("][info]", &format!("][{pid}][info]"));
    assert_eq!(runs_in([("gc.log.0", part(1..10, "7")), ("gc.log.1", part(10..20, "7"))]).len(), 1);
    assert_eq!(runs_in([("gc.log.0", part(1..10, "7")), ("gc.log.1", part(10..20, "8"))]).len(), 2);
}

#[test]
fn an_old_jdks_unfinished_chunk_is_read_with_the_chunk_before_it() {
    let finished = sample("jfr/jdk11-cms-churn.jfr");
    let mut unfinished = finished.clone();
    unfinished[8..56].fill(0);
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("12_00.jfr"), finished).unwrap();
    fs::write(directory.path().join("12_01.part"), unfinished).unwrap();
    let status_of = |names: &[&str]| outcome(gcscope().current_dir(&directory).args(names)).0;
    assert_eq!((status_of(&["12_01.part"]), status_of(&["12_01.part", "12_00.jfr"])), (2, 0));
}

#[test]
fn without_gc_ids_a_missing_part_is_never_bridged() {
    let record = |second| {
        format!("{second}.000: [GC (Allocation Failure)  8192K->2048K(65536K), 0.0100000 secs]\n")
    };
    let part = |seconds: std::ops::Range<u32>| seconds.map(record).collect::<String>();
    for (first, second) in [("gc.log.1", "gc.log"), ("gc.log-20261223", "gc.log-20261225")] {
        assert_eq!(runs_in([(first, part(1..10)), (second, part(10..20))]).len(), 1);
        assert_eq!(runs_in([(first, part(1..10)), (second, part(20..30))]).len(), 2);
    }
    assert_eq!(runs_in([("gc.log.2", part(1..10)), ("gc.log", part(11..20))]).len(), 2);
}

#[test]
fn a_jdk_8_rotation_survives_renaming_and_a_partial_copy() {
    let parts = ["0", "1.current"]
        .map(|suffix| sample(&format!("legacy/jdk8-serial-rotated.log.{suffix}")));
    let whole = without_places(runs_in([("gc.log.0", &parts[0]), ("gc.log.1.current", &parts[1])]));
    assert_eq!(whole.len(), 1);
    let with_copy =
        [("copy.log.0", &parts[0]), ("gc.log.0", &parts[0]), ("gc.log.1.current", &parts[1])];
    assert!(without_places(runs_in(with_copy)) == whole);
    assert!(
        without_places(runs_in([("first.txt", &parts[0]), ("second.txt", &parts[1])])) == whole
    );
}

#[test]
fn a_recording_and_an_earlier_copy_with_other_bytes_are_one_run() {
    let whole = sample("jfr/jdk11-cms-churn.jfr");
    let mut copy = whole.clone();
    // The header's duration, which grows while a chunk is being written.
    copy[47] ^= 1;
    assert_eq!(only(runs_in([("a.jfr", copy), ("b.jfr", whole)]))["pauses"]["count"], 36);
}

#[test]
fn a_live_file_too_short_to_begin_a_collection_still_ends_its_rotation() {
    let remark = "[9.500s][info][gc] GC(7) Pause Remark 9M->9M(64M) 1.000ms\n".to_owned();
    assert_eq!(
        only(runs_in([("gc.log.3", pauses(1..10, 0, 5)), ("gc.log", remark)]))["pauses"]["count"],
        10
    );
}

#[test]
fn records_of_one_process_merge_and_the_others_keep_their_order() {
    let recording = crate::support::project_path("tests/suite/evidence/records/g1.jfr");
    let [log, other] = ["g1.log", "unified/jdk11-serial-leak.log"].map(sample_path);
    for kept_bytes in [0, u64::MAX] {
        let index = gcscope::open([&recording, &other, &log]).keep_bytes(kept_bytes).index();
        assert_eq!(index.runs(), 2);
        let found =
            index.load().traces.into_iter().map(|it| (it.sources.len(), it.pauses.rows().len()));
        assert_eq!(Vec::from_iter(found), [(2, 75), (1, 28)]);
    }
}
