//! `gcscope export` to Perfetto and Chrome.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use gcscope_export::Timeline;
use gcscope_model::Trace;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{
    decode, every_sample_run, gcscope, only, outcome, project_path, runs, sample, sample_path,
    sample_text, seeded,
};

/// A slice of a Chrome trace, in nanoseconds.
#[derive(Debug)]
struct Slice {
    run: u64,
    track: String,
    name: String,
    start: i64,
    end: i64,
    depth: usize,
    args: Value,
}

fn nanos(micros: &Value) -> i64 {
    (micros.as_f64().unwrap() * 1000.0).round() as i64
}

fn events_in(json: &[u8]) -> Vec<Value> {
    let mut document: Value = serde_json::from_slice(json).unwrap();
    serde_json::from_value(document["traceEvents"].take()).unwrap()
}

fn events_of(traces: &[Trace]) -> Vec<Value> {
    let mut json = Vec::new();
    Timeline::new(traces).write_chrome(&mut json).unwrap();
    events_in(&json)
}

/// Every slice, having checked that those of each track nest.
fn slices(events: &[Value]) -> Vec<Slice> {
    let (mut tracks, mut slices) = (BTreeMap::new(), Vec::new());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    for event in events {
        if event["name"] == "thread_name" && event["ph"] == "M" {
            tracks.insert(event["tid"].as_u64(), (text(&event["args"]["name"]), Vec::new()));
        } else if event["ph"] == "X" {
            let (track, open) = tracks.get_mut(&event["tid"].as_u64()).unwrap();
            let (start, end) = (nanos(&event["ts"]), nanos(&event["ts"]) + nanos(&event["dur"]));
            open.retain(|&(_, open_end)| open_end > start);
            assert!(open.iter().all(|&(from, to)| from <= start && end <= to), "{event}");
            let (run, name) = (event["pid"].as_u64().unwrap(), text(&event["name"]));
            let (track, depth, args) = (track.clone(), open.len(), event["args"].clone());
            slices.push(Slice { run, track, name, start, end, depth, args });
            open.push((start, end));
        }
    }
    slices
}

fn exported(inputs: &[&str], options: &[&str]) -> Vec<Value> {
    let mut command = gcscope();
    command.args(["export", "--format", "chrome"]).args(options);
    events_in(&command.args(inputs.iter().map(|name| sample_path(name))).unwrap().stdout)
}

fn counter(events: &[Value], name: &str) -> Vec<i64> {
    let points = events.iter().filter(|event| event["ph"] == "C" && event["name"] == name);
    points
        .flat_map(|point| point["args"].as_object().unwrap().values().flat_map(Value::as_i64))
        .collect()
}

fn sorted(values: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut values: Vec<i64> = values.collect();
    values.sort_unstable();
    values
}

#[test]
fn every_sample_keeps_each_pause_phase_stall_and_packet() {
    for trace in every_sample_run() {
        let slices = slices(&events_of(std::slice::from_ref(&trace)));
        let on =
            |track: &'static str| slices.iter().filter(move |own| own.track.starts_with(track));
        let length = |slice: &Slice| slice.end - slice.start;
        let recorded =
            |own: &Slice| own.args["recorded_duration_ns"].as_i64().unwrap_or(length(own));
        let is_pause = |slice: &&Slice| slice.args["kind"].is_string();
        let name = trace.name();

        let pauses = trace.pauses.rows().iter().map(|pause| pause.extent.duration);
        assert_eq!(sorted(on("Pauses").filter(is_pause).map(length)), sorted(pauses), "{name}");
        let phases = trace.pauses.iter().flat_map(|(_, phases)| phases);
        let drawn = on("Pauses").filter(|own| !is_pause(own)).chain(on("Other phases"));
        assert_eq!(sorted(drawn.map(recorded)), sorted(phases.map(|own| own.extent.duration)));
        let concurrent = trace.concurrent_phases.iter().map(|phase| phase.extent.duration);
        assert_eq!(sorted(on("Concurrent phases").map(recorded)), sorted(concurrent), "{name}");
        let packets = trace.packets.iter().map(|(packet, _)| packet.interval.length());
        assert_eq!(sorted(on("Worker").map(length)), sorted(packets), "{name}");
        assert_eq!(on("Safepoints").filter(|own| own.depth == 0).count(), trace.safepoints.len());
    }
}

#[test]
fn a_pause_lies_at_its_uptime_with_its_line_phases_and_counters() {
    let (events, report) = (exported(&["g1.log"], &[]), only(runs([sample_path("g1.log")])));
    let (slices, longest) = (slices(&events), &report["pauses"]["longest"][0]);
    let at = slices.iter().position(|slice| slice.args["line"] == 816).unwrap();
    let (pause, first_phase) = (&slices[at], &slices[at + 1]);
    assert_eq!(pause.start, nanos(&json!(longest["start_ms"].as_f64().unwrap() * 1000.0)));
    assert_eq!(pause.args["cause"], "G1 Compaction Pause");
    assert_eq!((first_phase.name.as_str(), first_phase.depth), ("Phase 1: Mark live objects", 1));
    let untimed = slices.iter().find(|slice| slice.name == "Evacuate Collection Set").unwrap();
    assert_eq!((untimed.depth, &untimed.args["start"]), (1, &json!("not recorded")));

    assert_eq!(counter(&events, "Heap used").into_iter().max(), Some(63 << 20));
    let asked = exported(&["g1.log"], &["--pause-goal", "20ms/100ms"]);
    let used = counter(&asked, "Pause goal 20ms/100ms: used");
    assert_eq!(used.len(), 75);
    assert_eq!(used.into_iter().max().unwrap() / 1_000_000, 97);
}

#[test]
fn packets_have_short_names_full_types_and_attributes() {
    let slices = slices(&exported(&["mmtk/v033-concurrentimmix.log"], &[]));
    let packet = slices.iter().find(|slice| slice.name == "PrepareCollector").unwrap();
    assert_eq!(packet.args["type"], "mmtk::scheduler::gc_work::PrepareCollector");
    let roots = slices.iter().find(|slice| slice.name == "ScanMutatorRoots").unwrap();
    assert_eq!((roots.track.as_str(), &roots.args["roots"]), ("Worker 2056", &json!(5)));
    let stage = slices.iter().find(|slice| slice.name == "Final").unwrap();
    assert_eq!((stage.track.as_str(), stage.end - stage.start), ("Stages", 724_862 - 706_367));
}

#[test]
fn each_step_of_the_critical_path_lies_in_a_packet_of_its_worker() {
    let slices = slices(&exported(&["mmtk/v033-concurrentimmix.log"], &[]));
    let steps = Vec::from_iter(slices.iter().filter(|slice| slice.track == "Critical path"));
    assert_eq!(steps[0].name, "critical: ScheduleCollection");
    for step in steps {
        let track = format!("Worker {}", step.args["worker"]);
        let packet = slices.iter().find(|it| it.track == track && it.end > step.start).unwrap();
        assert_eq!(step.name, format!("critical: {}", packet.name));
        assert!(packet.start <= step.start && step.end <= packet.end && step.depth == 0);
    }
}

#[test]
fn overlapping_stalls_keep_their_own_times() {
    let log = "[0.000s][info][gc] Using The Z Garbage Collector\n\
               [1.000s][info][gc] Allocation Stall (a) 100.000ms\n\
               [1.050s][info][gc] Allocation Stall (b) 100.000ms\n";
    let slices = slices(&events_of(&decode(log)));
    let stalls = slices.iter().filter(|slice| slice.track == "Stalls");
    let found: Vec<_> = stalls.map(|own| (own.start / 1_000_000, own.depth)).collect();
    assert_eq!(found, [(900, 0), (950, 0)]);
}

#[test]
fn untimed_pauses_go_end_to_end_and_say_so() {
    let log = "[GC (Allocation Failure)  4096K->1024K(8192K), 0.0020000 secs]\n\
               [GC (Allocation Failure)  5120K->2048K(8192K), 0.0030000 secs]\n";
    let (status, out, err) =
        outcome(gcscope().args(["export", "-", "--format", "chrome"]).write_stdin(log));
    assert!(status == 0 && err.contains("laid end to end"), "{err}");
    let events = events_in(out.as_bytes());
    let places: Vec<_> = slices(&events).into_iter().map(|own| (own.track, own.end)).collect();
    let track = "Pauses (no timestamps: end to end)".to_owned();
    assert_eq!(places, [(track.clone(), 2_000_000), (track, 5_000_000)]);
    assert_eq!(counter(&events, "Heap used"), [4 << 20, 1 << 20, 5 << 20, 2 << 20]);
}

#[test]
fn dated_runs_line_up_by_the_calendar_if_they_are_close_or_if_asked() {
    let directory = tempfile::tempdir().unwrap();
    for (name, date) in [("a", "10:00:01.000+0000"), ("b", "11:00:31.000+0100")] {
        let text = format!(
            "[2026-03-01T{date}][1.000s][info][gc] Using Serial\n\
             [2026-03-01T{date}][1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(48M) {}.000ms\n",
            name.as_bytes()[0]
        );
        fs::write(directory.path().join(name), text).unwrap();
    }
    let ends = |options: &[&str]| {
        let mut command = gcscope();
        command.args(["export", "--format", "chrome"]).arg(directory.path()).args(options);
        let slices = slices(&events_in(&command.unwrap().stdout));
        let pauses: Vec<_> = slices.iter().filter(|slice| slice.track == "Pauses").collect();
        assert_ne!(pauses[0].run, pauses[1].run);
        Vec::from_iter(pauses.iter().map(|pause| pause.end / 1_000_000))
    };
    assert_eq!(ends(&["--align", "calendar"]), [1000, 31_000]);
    assert_eq!(ends(&[]), [97, 98]);
    let later = fs::read_to_string(directory.path().join("b")).unwrap();
    fs::write(directory.path().join("b"), later.replace(":31.000", ":01.500")).unwrap();
    assert_eq!(ends(&[]), [1000, 1500]);
    assert_eq!(ends(&["--align", "start"]), [97, 98]);
}

#[test]
fn the_name_gives_the_format_and_an_input_is_never_overwritten() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::write(path("gc.log"), sample("g1.log")).unwrap();
    let export = |input: &str, name: &str| {
        outcome(gcscope().current_dir(&directory).args(["export", input, "-o", name]))
    };
    for name in ["t.json", "t.json.gz", "t.pftrace"] {
        assert_eq!(export("gc.log", name), (0, String::new(), String::new()));
    }
    let mut unzipped = Vec::new();
    let zipped = fs::File::open(path("t.json.gz")).unwrap();
    flate2::read::GzDecoder::new(zipped).read_to_end(&mut unzipped).unwrap();
    assert_eq!(unzipped, fs::read(path("t.json")).unwrap());
    assert_eq!(fs::read(path("t.pftrace")).unwrap()[0], b'\n');

    assert!(export("gc.log", "t.txt").2.contains("add --format"));
    for input in ["gc.log", "."] {
        assert!(export(input, "gc.log").2.contains("would overwrite an input"));
    }
    assert_eq!(fs::read(path("gc.log")).unwrap(), sample("g1.log"));
    assert_eq!(export("missing.log", "new.json").0, 2);
    assert!(!path("new.json").exists());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn slices_nest_whatever_digits_a_log_holds(
        name in prop::sample::select(vec!["g1.log", "unified/jdk21-zgen-churn.log", "legacy/jdk8-g1-details.log"]),
        changes in prop::collection::vec((any::<prop::sample::Index>(), b'0'..=b'9'), 300),
    ) {
        let mut log = sample_text(name).into_bytes();
        let digits: Vec<usize> = (0..log.len()).filter(|&at| log[at].is_ascii_digit()).collect();
        changes.iter().for_each(|(at, digit)| log[*at.get(&digits)] = *digit);
                let mut traces = decode(log);
        // A mangled date would put runs years apart, where JSON's numbers lose their nanoseconds.
        traces.iter_mut().for_each(|trace| trace.anchors.clear());
        let pauses = slices(&events_of(&traces)).into_iter().filter(|own| own.args["kind"].is_string());
        prop_assert_eq!(pauses.count(), traces.iter().map(|run| run.pauses.rows().len()).sum::<usize>());
    }
}

/// What Perfetto's trace processor answers to `sql`, which selects JSON, for each of `traces`.
fn ask_perfetto(sql: &str, traces: &[PathBuf]) -> Vec<Value> {
    let ui = std::env::var_os("PERFETTO_UI").expect("set PERFETTO_UI to a build of Perfetto's UI");
    let mut node = Command::new("node");
    node.arg(project_path("tests/tools/trace_processor.mjs")).arg(ui).arg(sql).args(traces);
    let output = node.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
#[ignore = "needs Node and Perfetto's trace processor"]
fn perfetto_imports_every_sample_without_error_and_finds_the_same_slices() {
    let directory = tempfile::tempdir().unwrap();
    let export = |name: &str| {
        let path = directory.path().join(name);
        let mut command = gcscope();
        command.arg("export").arg(sample_path("")).args(["--align", "start", "-o"]).arg(&path);
        command.assert().success();
        path
    };
    let files = [export("all.pftrace"), export("all.json"), mis_nested(directory.path())];
    let sql = "SELECT json_object(
        'errors', (SELECT group_concat(name) FROM stats WHERE value > 0 AND severity != 'info'),
        'slices', (SELECT json_group_array(json_array(ts, dur, name, IIF(dur > 0, depth, 0),
                                                      extract_arg(arg_set_id, 'debug.type'),
                                                      extract_arg(arg_set_id, 'args.type')))
                   FROM slice),
        'counters', (SELECT json_array(count(*), sum(CAST(value AS INT))) FROM counter))";
    let answers = ask_perfetto(sql, &files);
    assert!(answers[2]["errors"].is_string(), "the check cannot fail");

    let events = events_in(&fs::read(&files[1]).unwrap());
    let key = |start: i64, length: i64, name: &str, depth: usize, full_type: &Value| {
        format!("{start} {length} {name} {} {full_type}", if length > 0 { depth } else { 0 })
    };
    let instants = events.iter().filter(|event| event["ph"] == "i").map(|own| {
        key(nanos(&own["ts"]), 0, own["name"].as_str().unwrap(), 0, &own["args"]["type"])
    });
    let slices = slices(&events).into_iter();
    let slices = slices
        .map(|own| key(own.start, own.end - own.start, &own.name, own.depth, &own.args["type"]));
    let mut expected: Vec<String> = slices.chain(instants).collect();
    expected.sort_unstable();
    assert!(expected.len() > 5000);
    let points = events.iter().filter(|event| event["ph"] == "C");
    let values: Vec<_> =
        points.map(|own| own["args"].as_object().unwrap().values().next()).collect();
    let sum: i64 = values.iter().flatten().filter_map(|value| value.as_i64()).sum();

    for (answer, type_column) in answers.iter().zip([4, 5]) {
        assert_eq!(answer["errors"], Value::Null);
        assert_eq!(answer["counters"], json!([values.len(), sum]));
        let found = answer["slices"].as_array().unwrap().iter().map(|row| {
            let number = |column: usize| row[column].as_i64().unwrap();
            key(
                number(0),
                number(1),
                row[2].as_str().unwrap(),
                number(3) as usize,
                &row[type_column],
            )
        });
        let mut found: Vec<String> = found.collect();
        found.sort_unstable();
        assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None);
        assert_eq!(found.len(), expected.len());
    }
}

/// A trace whose two slices overlap on one track.
fn mis_nested(directory: &Path) -> PathBuf {
    let slice = |start| json!({"ph": "X", "pid": 1, "tid": 1, "name": "a", "ts": start, "dur": 10});
    let path = directory.join("mis-nested.json");
    fs::write(&path, json!({"traceEvents": [slice(1), slice(5)]}).to_string()).unwrap();
    path
}
