//! Hits that are kept as they are: their wording, their marks and their spans.

use std::fs;

use gcscope_capture::{Argument, Hit, Probe, Record};
use gcscope_model::DamageKind;
use gcscope_runtimes::hit_printer;
use serde_json::{Value as Json, json};

use super::script::{PID, Script, Value};
use crate::support::{damage, decode, gcscope, gzip, only, outcome, runs_of, sample_path};

fn icedtea(name: &str) -> String {
    format!("hotspot:gc__collection__{name}")
}

fn printed(capture: &[u8]) -> String {
    let mut printer = hit_printer();
    let lines: String = capture.chunks(7).map(|chunk| printer.feed(chunk).to_owned()).collect();
    lines + printer.finish()
}

#[test]
fn all_22_icedtea_probes_have_the_tapsets_wording() {
    let (generation, heap) = ("is_full='1', size='24', is_tlab='0'", "address='0xab', cause='1'");
    let pairs = [
        ("contig", "contig", generation),
        ("parnew", "parnew", generation),
        ("defnew", "defnew", generation),
        ("tenured", "tenured", generation),
        ("parscavenge__heap", "parallel_scavenge_heap", heap),
        ("G1", "g1", heap),
        ("PSScavenge", "PSScavenge", heap),
        ("PSParallelCompact", "PSParallelCompact", heap),
        ("PSMarkSweep", "PSMarkSweep", heap),
    ];
    let moved = "from_bottom_address='0xab', from_top_address='0x1', \
                 to_bottom_address='0x18', to_top_address='0x0'";
    let singles = [
        ("parallel__collect", "parallel_collect", heap),
        ("delete", "delete", "address='0xab'"),
        ("move", "move", moved),
        ("ParallelCompact__clear", "clear", "region_data='0xab', data_location='0x1'"),
    ];
    let both_ends = pairs.iter().flat_map(|&(probe, name, fields)| {
        ["begin", "end"].map(|end| (format!("{probe}__{end}"), format!("{name}_{end}"), fields))
    });
    let singles = singles.map(|(probe, name, fields)| (probe.into(), name.into(), fields));
    let (mut script, mut expected) = (Script::new(), Vec::new());
    for (probe, name, fields) in both_ends.chain(singles) {
        script.fire(&icedtea(&probe), &[0xab, 1, 24, 0]);
        expected.push(format!("gc_collect_{name}({fields})"));
    }
    assert_eq!(expected.len(), 22);
    assert_eq!(printed(&script.end()).lines().collect::<Vec<_>>(), expected);
}

#[test]
fn other_probes_keep_their_arguments_types_and_their_text_stays_text() {
    let mut script = Script::new();
    let values = [Value::Number(-3), Value::Words("it's\n\x1b[2J"), Value::Unreadable];
    script.at(2).fire_with("app:request", &values);
    let mut float = Argument::integer(8, false);
    float.float = true;
    script.push(Record::Probe(Probe::new(
        9,
        "app",
        "load",
        vec![float, Argument::integer(8, false)],
    )));
    script.push(Record::Hit(Hit::new(1000, PID, PID, 9, &[0.5_f64.to_bits(), u64::MAX])));
    let capture = script.end();
    assert_eq!(
        printed(&capture),
        "app:load(arg1='0.5', arg2='18446744073709551615')\n\
         app:request(arg1='-3', arg2='it\\'s\\n\\u{1b}[2J', arg3='?')\n"
    );
    let run = only(runs_of(capture, &[]));
    assert_eq!(run["probes"]["hits"][1], json!({"name": "app:request", "count": 1}));
    assert_eq!(run["pauses"], Json::Null);
}

fn nested_collection() -> Script {
    let mut script = Script::new();
    script.at(10).fire(&icedtea("parscavenge__heap__begin"), &[16, 7]);
    script.at(20).fire(&icedtea("PSScavenge__begin"), &[16, 7]);
    script.at(25).fire(&icedtea("move"), &[1, 2, 3, 4]);
    script.at(30).fire(&icedtea("PSScavenge__end"), &[16, 7]);
    script.at(50).fire(&icedtea("parscavenge__heap__end"), &[16, 7]);
    script
}

#[test]
fn pairs_reach_the_timeline_as_nested_spans_with_their_fields() {
    let mut command = gcscope();
    command.args(["export", "-", "--format", "chrome"]).write_stdin(nested_collection().end());
    let timeline: Json = serde_json::from_str(&outcome(&mut command).1).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap();
    let event = |name: &str| events.iter().find(|event| event["name"] == name).unwrap();
    let (outer, inner) =
        (event("gc_collect_parallel_scavenge_heap"), event("gc_collect_PSScavenge"));
    assert_eq!((outer["dur"].as_f64(), inner["dur"].as_f64()), (Some(40.0), Some(10.0)));
    assert_eq!((&outer["tid"], &inner["args"]["cause"]), (&inner["tid"], &json!(7)));
    assert_eq!(event("gc_collect_move")["args"]["to_top_address"], "0x4");
}

#[test]
fn a_signature_names_and_decodes_arguments_and_a_large_one_is_an_address() {
    let mut probe = Probe::new(9, "vm", "swept", vec![Argument::integer(1, true); 3]);
    probe.arguments.extend([Argument::integer(8, true); 3]);
    probe.signature = "mode:flags=weak|pinned, kind:enum=a|b, done:bool, at:hex, time:int".into();
    let large = 0x7f12_a0c0_de00;
    let mut script = Script::new();
    script.push(Record::Probe(probe));
    script.push(Record::Hit(Hit::new(0, PID, PID, 9, &[-127_i64 as u64, 1, 0, 16, large, large])));
    assert_eq!(
        printed(&script.end()),
        "vm:swept(mode='weak|0x80', kind='b', done='false', at='0x10', time='139717983133184', \
         arg6='0x7f12a0c0de00')\n"
    );
}

/// `vm:lock_begin` and its counterpart, which `fire` then takes for its own.
fn with_lock_probes() -> Script {
    let mut script = Script::new();
    let mut begin = Probe::new(90, "vm", "lock_begin", vec![Argument::integer(8, true)]);
    begin.signature = "lock:hex".into();
    script.push(Record::Probe(begin)).attach("vm:lock_end");
    script
}

fn wait_for(lock: u64, script: &mut Script) -> &mut Script {
    script.push(Record::Hit(Hit::new(script.now * 1000, PID, script.thread, 90, &[lock])))
}

#[test]
fn waits_for_locks_are_summed_by_lock() {
    let mut script = with_lock_probes();
    wait_for(0xa0, script.on(1).at(1000)).on(2);
    wait_for(0xa0, script.at(2000)).on(3).mmtk_pause(3000, 5000);
    script.on(1).at(6000).fire("vm:lock_end", &[]).on(2).at(9000).fire("vm:lock_end", &[]);
    wait_for(0xb0, script.at(10_000)).at(11_000).fire("vm:lock_end", &[]);
    let capture = script.end();
    let locks = only(runs_of(capture.clone(), &[]))["probes"]["locks"].clone();
    let figures = |index: usize| {
        ["lock", "waits", "threads", "total_ms", "in_pauses_ms", "max_ms"]
            .map(|key| &locks[index][key])
    };
    assert_eq!(json!(figures(0)), json!(["0xa0", 2, 2, 12.0, 4.0, 7.0]));
    assert_eq!(json!(figures(1)), json!(["0xb0", 1, 1, 1.0, 0.0, 1.0]));
    let (_, text, _) = outcome(gcscope().arg("-").write_stdin(capture.clone()));
    assert!(text.contains("3 waits for 2 locks took 13.0 ms"), "{text}");
    let export = ["export", "-", "--format", "chrome"];
    let (_, timeline, _) = outcome(gcscope().args(export).write_stdin(capture.clone()));
    assert_eq!(timeline.matches("Wait for lock 0xa0").count(), 2);
    let export = ["export", "-", "--format", "mmtk-log"];
    let (_, log, _) = outcome(gcscope().args(export).write_stdin(capture));
    assert!(log.contains("vm:lock,B,2,10000000,0xb0\nvm:lock,E,2,11000000\n"), "{log}");
    let trace = only(decode(log.into_bytes()));
    let (_, fields) = trace.marks.iter().find(|(mark, _)| mark.time == 10_000_000).unwrap();
    assert_eq!(fields[0].value(), gcscope_model::Value::Address(0xb0));
}

#[test]
fn half_of_a_guessed_pair_stays_a_mark_as_do_two_halves_across_a_loss() {
    let mut script = with_lock_probes();
    script.at(1).fire("vm:lock_end", &[]);
    wait_for(1, script.at(10)).lose(11, 19, 2).at(20).fire("vm:lock_end", &[]);
    wait_for(2, script.at(30)).at(40).fire("vm:lock_end", &[7]);
    let trace = wait_for(3, script.at(50)).trace();
    let (span, fields) = only(trace.spans.iter().collect::<Vec<_>>());
    assert_eq!((trace.text(span.name), span.interval.length()), ("vm:lock", 10_000));
    assert!(fields.iter().map(|field| trace.text(field.key())).eq(["lock", "end_arg1"]));
    let times = Vec::from_iter(trace.marks.rows().iter().map(|mark| mark.time / 1000));
    assert_eq!((times, damage(&trace)), (vec![1, 10, 20, 50], vec![DamageKind::LostEvents]));
}

#[test]
fn an_end_that_never_fired_costs_only_its_own_span() {
    let mut script = Script::new();
    script.fire(&icedtea("G1__begin"), &[]).fire(&icedtea("tenured__begin"), &[]);
    let trace = script.at(9).fire(&icedtea("G1__end"), &[]).trace();
    assert_eq!(damage(&trace), [DamageKind::UnfinishedSpan]);
    assert_eq!(trace.text(only(trace.spans.rows().to_vec()).name), "gc_collect_g1");
}

#[test]
fn export_prints_compressed_and_cut_captures_from_standard_input() {
    let capture = nested_collection().lose(0, 1, 3).bytes();
    let mut command = gcscope();
    command.args(["export", "-", "--format", "probes"]).write_stdin(gzip(&capture));
    let (status, lines, errors) = outcome(&mut command);
    assert_eq!((status, lines.lines().count(), lines), (0, 5, printed(&capture)));
    assert!(errors.contains("lost while recording: 3") && errors.contains("cut short"), "{errors}");
}

#[test]
fn export_refuses_what_has_no_hits_and_replaces_no_file_then() {
    let directory = tempfile::tempdir().unwrap();
    let (kept, empty) = (directory.path().join("kept.gcs"), directory.path().join("empty.gcs"));
    let capture = nested_collection().end();
    fs::write(&kept, &capture).unwrap();
    fs::write(&empty, Script::new().end()).unwrap();
    for (input, complaint) in [
        (sample_path("g1.log"), "g1.log: it is not a capture"),
        (empty, "empty.gcs: the capture holds no probe hits"),
        (directory.path().to_owned(), "would overwrite an input"),
    ] {
        let (status, _, errors) =
            outcome(gcscope().args(["export", "--format", "probes", "-o"]).arg(&kept).arg(input));
        assert!(status == 2 && errors.contains(complaint), "{errors}");
        assert_eq!(fs::read(&kept).unwrap(), capture);
    }
}
