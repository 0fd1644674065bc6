//! MMTk's probes in cases that the test binding does not produce at will.

use gcscope_capture::Header;
use gcscope_input::Decoder;
use gcscope_model::{DamageKind, Interval, PauseKind, Trace, TraceBuilder, Value as Attribute};
use serde_json::json;

use super::script::{Script, Value};
use crate::support::{damage, only, runs_of};

const PREPARE: &str = "mmtk::scheduler::gc_work::Prepare<mmtk::plan::marksweep::gc_work::Context>";

impl Script {
    fn work(&mut self, name: &str) -> &mut Self {
        self.fire_with("mmtk:work", &[Value::Words(name), Value::Number(name.len() as i64)])
    }

    fn concurrent_pause(&mut self, start: u64, kind: i64) -> &mut Self {
        self.at(start).fire("mmtk:gc_start", &[]).fire("mmtk:concurrent_pause_determined", &[kind]);
        self.at(start + 10).fire("mmtk:gc_end", &[])
    }
}

fn figures(trace: &Trace) -> Vec<(&str, Attribute)> {
    let attributes = trace.packets.iter().flat_map(|(_, attributes)| attributes);
    attributes.map(|attribute| (trace.text(attribute.key()), attribute.value())).collect()
}

#[test]
fn a_packet_and_its_pause_are_pushed_before_the_capture_ends() {
    let mut script = Script::new();
    script.fire("mmtk:work_poll", &[]).at(10).fire("mmtk:gc_start", &[]).work(PREPARE);
    script.at(15).fire("mmtk:work_poll", &[]).at(20).fire("mmtk:gc_end", &[]).watermark();
    let mut builder = TraceBuilder::default();
    Decoder::new(gcscope::formats(), "live", &mut builder).feed(&script.bytes(), &mut builder);
    let trace = only(builder.finish());
    let (packet, _) = only(trace.packets.iter().collect());
    assert_eq!(
        (trace.text(packet.name), packet.interval),
        (PREPARE, Interval::new(10_000, 15_000))
    );
    assert_eq!((trace.info.collector.name(), trace.damage.len()), ("marksweep", 0));
    assert_eq!(trace.pauses.rows().at(0).kind, PauseKind::Full);
}

#[test]
fn the_probes_of_every_version_give_their_figures() {
    let probes: [(&str, &[i64], &str); 14] = [
        ("process_slots", &[7, 1], "slots_are_roots"),
        ("process_slots", &[7], "slots"),
        ("scan_objects", &[7, 2], "objects_traced_in_scan"),
        ("process_nodes", &[7, 2], "objects_traced_in_scan"),
        ("roots", &[1, 7], "pinning_roots"),
        ("process_root_nodes", &[7, 2], "root_objects_queued"),
        ("process_pinning_roots", &[7, 2], "root_objects_queued"),
        ("sweep_chunk", &[7], "allocated_blocks"),
        ("sweep_chunk_immix", &[7, 2, 3], "unreused_blocks"),
        ("concurrent_trace_objects", &[7, 2, 3], "iterations"),
        ("concurrent_trace_objects", &[7, 2], "queued_objects"),
        ("finalization", &[7, 2, 3, 4], "ready_after"),
        ("reference_scanned", &[1, 2, 3, 4], "weak_enqueued"),
        ("reference_retained", &[7, 2, 3], "references_retained"),
    ];
    for (probe, arguments, last_key) in probes {
        let mut script = Script::new();
        script.work(PREPARE).fire(&format!("mmtk:{probe}"), arguments).fire("mmtk:work_poll", &[]);
        let last = Attribute::Integer(*arguments.last().unwrap());
        assert_eq!(figures(&script.trace()).last(), Some(&(last_key, last)), "{probe}");
    }
}

#[test]
fn a_packet_whose_name_could_not_be_read_is_still_counted() {
    let mut script = Script::new();
    for _ in 0..2 {
        script.fire_with("mmtk:work", &[Value::Unreadable, Value::Number(80)]);
        script.fire("mmtk:work_poll", &[]);
    }
    let trace = script.trace();
    let names: Vec<_> = trace.packets.names().iter().map(|&name| trace.text(name)).collect();
    assert_eq!((names, damage(&trace)), (vec!["(unnamed)"; 2], vec![DamageKind::MissingName]));
}

#[test]
fn a_packet_that_outlasts_the_harness_is_no_damage() {
    let mut header = Header::default();
    header.harness = true;
    let mut script = Script::of(&header, None);
    script.fire("mmtk:harness_begin", &[]).concurrent_pause(10, 2).on(2).work("Trace");
    assert_eq!(damage(&script.at(50).on(1).fire("mmtk:harness_end", &[]).trace()), []);
}

#[test]
fn waiting_for_concurrent_work_to_yield_is_a_stall() {
    let mut script = Script::new();
    script.at(5).fire("mmtk:gc_requested", &[]).concurrent_pause(10, 2).on(2).work("Trace");
    script.at(1000).on(1).fire("mmtk:gc_requested", &[]);
    script.at(8990).on(2).fire("mmtk:work_poll", &[]).concurrent_pause(9000, 3);
    let stall = only(script.trace().stalls.iter().collect());
    assert_eq!(stall.extent.interval(), Some(Interval::new(1_000_000, 9_000_000)));
}

#[test]
fn slow_paths_that_wait_for_a_pause_are_timed_apart_and_nested_ones_once() {
    let (start, end) = ("mmtk:alloc_slow_once_start", "mmtk:alloc_slow_once_end");
    let mut script = Script::new();
    script.fire(start, &[]).at(1).fire(start, &[]).at(2).fire(end, &[]).at(4).fire(end, &[]);
    script.at(10).fire(start, &[]).mmtk_pause(20, 500).at(510).fire(end, &[]);
    let run = only(runs_of(script.end(), &[]));
    let spans = run["probes"]["spans"].as_array().unwrap().iter();
    let found: Vec<_> = spans.map(|s| json!([s["name"], s["count"], s["total_ms"]])).collect();
    let across = json!(["alloc_slow_once across a pause", 1, 0.5]);
    assert_eq!(found, [across, json!(["alloc_slow_once", 1, 0.004])]);
}

#[test]
fn without_a_loss_every_start_and_end_are_a_pause() {
    let mut script = Script::new();
    script.mmtk_pause(1, 2).at(10).fire("mmtk:gc_start", &[]).fire("mmtk:bucket_opened", &[5]);
    script.at(90).fire("mmtk:bucket_opened", &[5]).fire("mmtk:gc_end", &[]);
    let trace = script.at(95).fire("mmtk:bucket_opened", &[4]).trace();
    assert_eq!((trace.pauses.rows().len(), damage(&trace)), (2, vec![]));
}

#[test]
fn the_warm_up_is_left_out_only_if_the_harness_was_asked_for() {
    for (harness, options, longest) in [
        (true, &[][..], 0.01),
        (true, &["--from", "0s"], 0.5),
        (true, &["--to", "700us"], 0.5),
        (false, &[], 0.5),
    ] {
        let mut header = Header::default();
        header.harness = harness;
        let mut script = Script::of(&header, None);
        script.mmtk_pause(100, 600).at(1000).fire("mmtk:harness_begin", &[]).mmtk_pause(1500, 1510);
        let run = only(runs_of(script.at(2000).fire("mmtk:harness_end", &[]).end(), options));
        assert_eq!(run["pauses"]["max_ms"], longest, "{options:?}");
        assert_eq!(run["span_ms"] == 1.0, longest < 0.5);
    }
}
