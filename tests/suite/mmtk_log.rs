//! `gcscope export --format mmtk-log`, read back by gcscope's own reader.

use gcscope_export::MmtkLog;
use gcscope_model::{Attribute, Nanos, Signal, Trace, Value};

use crate::support::{
    decode, every_sample_run, gcscope, only, outcome, sample, sample_path, sample_text,
};

fn round_trip(traces: &[Trace]) -> Vec<Trace> {
    let mut text = Vec::new();
    MmtkLog::new(traces).write(&mut text).unwrap();
    decode(text)
}

fn spelled(trace: &Trace, attributes: &[Attribute]) -> Vec<String> {
    let spell = |attribute: &Attribute| match attribute.value() {
        Value::Text(text) => format!("{}={}", trace.text(attribute.key()), trace.text(text)),
        value => format!("{}={value:?}", trace.text(attribute.key())),
    };
    attributes.iter().map(spell).collect()
}

/// All that an MMTk capture says, in an order that does not depend on its lines.
fn content(trace: &Trace) -> Vec<String> {
    let pauses = trace.pauses.rows().iter().map(|own| {
        format!("{:?} {:?} {} {:?}", own.extent, own.kind, trace.text(own.label), own.cycle)
    });
    let packets = trace.packets.iter().map(|(own, attributes)| {
        let (name, attributes) = (trace.text(own.name), spelled(trace, attributes));
        format!("{:?} {} {name} {:?} {attributes:?}", own.interval, own.worker, own.cycle)
    });
    let marks = trace.marks.iter().filter(|(own, _)| trace.text(own.name) != "immix_defrag");
    let marks = marks.map(|(own, attributes)| {
        let (name, attributes) = (trace.text(own.name), spelled(trace, attributes));
        format!("{} {name} {:?} {:?} {attributes:?}", own.time, own.thread, own.pause_delay)
    });
    let whole = format!("{:?} {:?} {:?}", trace.info.collector, trace.info.span, trace.gaps);
    let mut content: Vec<String> = pauses.chain(packets).chain(marks).chain([whole]).collect();
    content.sort_unstable();
    content
}

fn durations(trace: &Trace) -> Vec<Nanos> {
    let mut all: Vec<_> = trace.pauses.rows().iter().map(|pause| pause.extent.duration).collect();
    all.sort_unstable();
    all
}

#[test]
fn mmtk_captures_read_back_the_same() {
    for name in ["mmtk/v030-genimmix.log", "mmtk/v033-concurrentimmix.log"] {
        let traces = decode(sample(name));
        assert_eq!(MmtkLog::new(&traces).losses(), [""; 0]);
        assert_eq!(content(&only(round_trip(&traces))), content(&traces[0]), "{name}");
    }
}

#[test]
fn every_probe_and_a_bindings_own_events_read_back() {
    let capture = "GC,B,7,10\nWORK,B,7,10,5,6\nroots,meta,7,11,1,3\nroots,meta,7,11,2,4\n\
        process_root_nodes,meta,7,11,1,2\nconcurrent_trace_objects,meta,7,11,1,2,3\n\
        sweep_chunk,meta,7,11,9\nsweep_chunk_immix,meta,7,11,1,2,3\n\
        reference_scanned,meta,7,11,0,1,2,3\nreference_scanned,meta,7,11,1,4,5,6\n\
        reference_scanned,meta,7,11,2,7,8,9\nreference_retained,meta,7,11,1,2,3\n\
        finalization,meta,7,11,1,2,3,4\nWORK,E,7,12,5\nWORK,B,7,12,5,6\nWORK,E,7,12,5\n\
        pin,B,7,12,4,ruby\nGC,E,7,12\nGC,B,7,13\nGC,E,7,13\n@type_name[5]: a::B,C\n";
    let traces = decode(capture);
    assert_eq!(traces[0].packets.iter().next().unwrap().1.len(), 27);
    assert_eq!(content(&only(round_trip(&traces))), content(&traces[0]));
}

#[test]
fn lost_time_reads_back_as_lost() {
    let text = sample_text("mmtk/v030-genimmix.log");
    let (at, _) = text.match_indices("GC,B").nth(2).unwrap();
    let traces = decode(format!("{}Lost 50 events\n{}", &text[..at], &text[at..]));
    let back = only(round_trip(&traces));
    assert_eq!(traces[0].gaps.len(), 1);
    assert_eq!(back.gaps, traces[0].gaps);
}

#[test]
fn runs_of_every_format_keep_their_pauses_and_span_or_are_left_out() {
    let traces = every_sample_run();
    let kept = traces.iter().filter(|trace| {
        trace.info.coverage.get(Signal::Pauses).name() == "complete" && trace.info.span.is_some()
    });
    let back = round_trip(&traces);
    assert_eq!(back.len(), kept.clone().count());
    for (original, back) in kept.zip(&back) {
        assert_eq!(durations(back), durations(original), "{}", original.name());
        let length = |trace: &Trace| trace.info.span.unwrap().length();
        assert!((length(back) - length(original)).abs() < 1_000_000, "{}", original.name());
        assert!(
            !back.damage.iter().any(|own| own.kind.affects_figures())
                || !original.damage.is_empty()
        );
    }
}

#[test]
fn the_command_says_what_is_lost() {
    let export =
        |name| outcome(gcscope().args(["export", "--format", "mmtk-log"]).arg(sample_path(name)));
    let (status, _, notes) = export("g1.log");
    assert!(status == 0 && notes.contains("heap use, safepoints"), "{notes}");
    let (status, out, notes) = export("unified/jdk21-zgen-sysgc-plain.log");
    assert!(status == 2 && out.is_empty() && notes.contains("left out"), "{notes}");
}
