//! `gcscope size`, on runs whose needs are planted.

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use crate::support::{gcscope, outcome, project_path, sample_path};

const MIB: u64 = 1 << 20;
const ERROR: &str = "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n";

/// A log of G1 in a heap of `heap` MiB, with a collection of 5 ms each second. `left` says how many
/// MiB the nth one leaves, and whether it is a full one.
fn log(heap: u64, collections: u64, left: impl Fn(u64) -> (u64, bool)) -> String {
    let mut log = "[0.005s][info][gc] Using G1\n".to_owned();
    for line in ["Initial", "Max"] {
        writeln!(log, "[0.006s][info][gc,init] Heap {line} Capacity: {heap}M").unwrap();
    }
    let mut last = 0;
    for id in 0..collections {
        let (after, is_full) = left(id);
        let before = (last + heap * 6 / 10).min(heap * 95 / 100).max(after);
        let kind = match is_full {
            true => "Full (Heap Inspection Initiated GC)",
            false => "Young (Normal) (G1 Evacuation Pause)",
        };
        let sizes = format!("{before}M->{after}M({heap}M)");
        writeln!(log, "[{}.000s][info][gc] GC({id}) Pause {kind} {sizes} 5.000ms", id + 1).unwrap();
        last = after;
    }
    log
}

fn steady(heap: u64, live: u64) -> String {
    log(heap, 600, |_| (live, false))
}

fn printed(log: &str, arguments: &[&str]) -> String {
    let (status, text, messages) = outcome(gcscope().args(arguments).arg("-").write_stdin(log));
    assert_eq!(status, 0, "{messages}");
    text
}

fn sized(log: &str, heaps: &str) -> Value {
    let text = printed(log, &["size", "--format=json", "--heap", heaps]);
    serde_json::from_str::<Value>(&text).unwrap()["runs"][0].take()
}

fn fits(run: &Value) -> Value {
    run["predictions"].as_array().unwrap().iter().map(|at| at["fits"].clone()).collect()
}

fn mebibytes(bytes: &Value) -> u64 {
    bytes.as_u64().unwrap() / MIB
}

#[test]
fn a_large_heap_shrinks_to_a_few_times_its_data() {
    let run = sized(&steady(4096, 100), "110m,256m,2g,4294967296");
    assert_eq!(fits(&run), json!([null, true, true, true]));
    let limits = &run["recommended"];
    let heap = mebibytes(&limits["heap_bytes"]);
    assert!((200..=640).contains(&heap), "{limits}");
    assert_eq!(limits["options"], json!([format!("-Xmx{heap}m"), format!("-Xms{heap}m")]));
    assert_eq!(limits["remove_options"][0], "-Xmn");
    assert!(mebibytes(&limits["container_bytes"]) >= heap + 256);

    let [half, same] = [2, 3].map(|at| &run["predictions"][at]);
    assert_eq!(same["collections"], 600);
    assert!((1150..=1250).contains(&half["collections"].as_u64().unwrap()), "{half}");
    let [low, high] = ["low", "high"].map(|end| half[format!("pause_total_{end}_ms")].as_f64());
    assert!(low < Some(6000.0) && high > Some(6000.0) && high.unwrap() <= 3.0 * low.unwrap());
}

#[test]
fn a_stricter_goal_takes_more_heap() {
    let heap = |goal| {
        let text = printed(&steady(4096, 100), &["size", "--format=json", "--max-overhead", goal]);
        let limits = serde_json::from_str::<Value>(&text).unwrap()["runs"][0]["recommended"].take();
        assert_eq!(limits["meets_goal"], true);
        mebibytes(&limits["heap_bytes"])
    };
    assert!(heap("1%") >= 2048 && heap("10%") <= 384);
}

#[test]
fn a_heap_that_holds_the_data_does_not_fit_if_collections_would_take_over() {
    assert_eq!(fits(&sized(&steady(16384, 10), "128m,2g")), json!([null, true]));
}

#[test]
fn a_burst_between_readings_of_the_live_set_counts_and_garbage_does_not() {
    let sawtooth = |id: u64| (100 + id % 100 * 10, id.is_multiple_of(100));
    assert_eq!(fits(&sized(&log(4096, 601, sawtooth), "90m,512m")), json!([false, true]));
    let burst =
        |id| (sawtooth(id).0 + if (310..315).contains(&id) { 900 } else { 0 }, sawtooth(id).1);
    assert_eq!(fits(&sized(&log(4096, 601, burst), "512m,1g,2g")), json!([null, null, true]));
}

#[test]
fn no_size_is_given_where_the_record_cannot_tell() {
    for (log, obstacles) in [
        (log(4096, 3, |_| (100, false)), &["too-short"][..]),
        (log(4096, 600, |id| (100 + id, false)), &["still-growing", "leak"]),
        (log(4096, 600, |id| (900 + id / 3, id.is_multiple_of(50))), &["still-growing", "leak"]),
        (steady(256, 250) + ERROR, &["ran-out"]),
    ] {
        let run = sized(&log, "8g");
        assert!(obstacles.contains(&run["obstacle"].as_str().unwrap()), "{run}");
        assert_eq!((&run["recommended"], fits(&run)), (&Value::Null, json!([null])));
        assert!(run["explanation"].as_str().unwrap().contains("gcscope tune"));
    }
}

#[test]
fn named_files_are_one_service_and_a_directory_is_many() {
    let directory = tempfile::tempdir().unwrap();
    for (name, heap, live) in
        [("orders-1", 4096, 100), ("orders-2", 4096, 800), ("search", 8192, 100)]
    {
        fs::write(directory.path().join(name).with_extension("log"), steady(heap, live)).unwrap();
    }
    let size = |arguments: &[&str]| -> Value {
        let mut command = gcscope();
        command.current_dir(&directory).args(["size", "--format=json"]).args(arguments);
        serde_json::from_str(&outcome(&mut command).1).unwrap()
    };
    let one = size(&["search.log", "orders-2.log"]);
    assert_eq!(one["runs"][0]["recommended"], one["runs"][1]["recommended"]);
    assert!(mebibytes(&one["runs"][0]["recommended"]["heap_bytes"]) >= 1500);

    let many = size(&["."]);
    let services = many["services"].as_array().unwrap().iter();
    let found =
        services.map(|it| (it["name"].as_str().unwrap(), it["runs"].as_array().unwrap().len()));
    assert_eq!(Vec::from_iter(found), [("search", 1), ("orders", 2)]);
}

#[test]
fn a_restart_that_is_still_warming_up_does_not_hide_the_size() {
    let run = sized(&(steady(4096, 100) + &log(4096, 9, |id| (10 * id, false))), "1g");
    assert_eq!(run["recommended"]["heap_bytes"], run["own_heap_bytes"].as_u64().unwrap());
}

#[test]
fn a_problem_that_no_limit_cures_comes_first() {
    let requested =
        log(4096, 600, |_| (100, true)).replace("Heap Inspection Initiated GC", "System.gc()");
    let requested = requested.replace(" 5.000ms", " 500.000ms");
    assert_eq!(sized(&requested, "1g")["fix_first"], "explicit-gc");
    assert!(printed(&requested, &["size"]).contains("Fix this first"));
    assert!(sized(&steady(4096, 100), "1g")["fix_first"].is_null());
}

#[test]
fn a_problem_that_no_limit_cures_never_gets_more_memory() {
    let requested =
        log(1024, 600, |_| (600, true)).replace("Heap Inspection Initiated GC", "System.gc()");
    let run = sized(&requested.replace(" 5.000ms", " 500.000ms"), "1g");
    assert!(run["obstacle"] == "other-problem" && run["recommended"].is_null(), "{run}");
}

#[test]
fn a_heap_stays_under_the_limit_of_compressed_pointers_if_its_data_allows() {
    let run = sized(&steady(24 << 10, 17 << 10).replace(" 5.000ms", " 120.000ms"), "1g");
    assert!(run["own_heap_bytes"].as_u64().unwrap() <= (31 << 10) * MIB, "{run}");
}

#[test]
fn the_report_mentions_only_a_grossly_oversized_heap() {
    assert!(printed(&steady(4096, 100), &["report"]).contains("gcscope size"));
    assert!(!printed(&steady(4096, 1000), &["report"]).contains("gcscope size"));
}

#[test]
fn every_sample_gets_limits_above_its_data_or_a_reason() {
    // One at a time, since the sick runs in a folder leave their whole service without a size.
    let files = walkdir::WalkDir::new(sample_path("")).into_iter().map(Result::unwrap);
    let files = files.filter(|it| it.file_type().is_file() && it.file_name() != "README.md");
    let runs = files.flat_map(|file| {
        let (_, text, _) = outcome(gcscope().args(["size", "--format=json"]).arg(file.path()));
        serde_json::from_str::<Value>(&text).unwrap()["runs"].as_array().unwrap().clone()
    });
    let mut options = String::new();
    for run in runs {
        assert_ne!(run["recommended"].is_null(), run["explanation"].is_null());
        if let Some(heap) = run["own_heap_bytes"].as_u64() {
            assert!(Some(heap) >= run["min_heap_bytes"].as_u64(), "{run}");
            assert!(Some(heap) >= run["live_set"]["peak_bytes"].as_u64(), "{run}");
        }
        options += &run["recommended"]["options"].to_string();
    }
    assert!(options.contains("-Xmx"));
}

#[test]
fn every_format_has_the_options_and_a_size_needs_its_unit() {
    for format in ["text", "markdown", "html"] {
        let text = printed(&steady(4096, 100), &["size", "--format", format]);
        assert!(text.contains("Xmx") && text.contains("assumption"), "{format}");
    }
    let (status, _, message) = outcome(gcscope().args(["size", "-", "--heap", "512"]));
    assert!(status == 2 && message.contains("512m"), "{message}");
}

#[test]
fn a_container_is_sized_from_the_resident_memory_of_a_recording() {
    let recording = project_path("tests/suite/evidence/records/zgc-cpu.jfr");
    let (_, text, _) = outcome(gcscope().args(["size", "--format=json"]).arg(recording));
    let limits = serde_json::from_str::<Value>(&text).unwrap()["runs"][0]["recommended"].take();
    // The most that was resident, less the most that the heap held.
    assert_eq!(limits["outside_heap_measured_bytes"], 194_195_456 - 115_343_360);
    assert_eq!([&limits["heap_bytes"], &limits["container_bytes"]].map(mebibytes), [128, 256]);
    assert_eq!(limits["meets_goal"], true, "GC stopped it for 0.03% of the time in that heap");
}
