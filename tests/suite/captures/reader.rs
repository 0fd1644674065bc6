//! Processes, order, promptness and damage, whatever the probes mean.

use gcscope_capture::{Exit, ExitStatus, Header, Log, MAGIC, Note, Process, Record};
use gcscope_input::Decoder;
use gcscope_model::{Clock, DamageKind, Format, Interval, Place, TraceBuilder};
use proptest::prelude::*;

use super::script::{PID, Script, Value, pauses};
use crate::support::{damage, decode, gcscope, only, outcome, sample, seeded};

#[test]
fn each_process_with_a_collector_is_a_run() {
    let mut script = Script::new();
    script.attach("mmtk:gc_start");
    for (pid, start) in [(71, 100), (72, 150), (71, 300)] {
        script.pid = pid;
        script.mmtk_pause(start, start + 100);
    }
    // The same pid goes to another process.
    script.push(Record::Exit(Exit::new(450_000, 71, ExitStatus::Signal(11))));
    let traces = decode(script.mmtk_pause(500, 600).end());

    let found: Vec<_> = traces.iter().map(|run| (run.info.pid.unwrap(), pauses(run))).collect();
    let first = vec![(100, 200), (300, 400)];
    assert_eq!(found, [(71, first), (72, vec![(150, 250)]), (71, vec![(500, 600)])]);
    assert_eq!(traces[0].info.span, Some(Interval::new(100_000, 450_000)));
    assert_eq!(traces[0].info.notes, ["process 71 was ended by signal 11"]);
    assert!(traces.iter().all(|run| run.info.format == Format::CAPTURE && run.damage.is_empty()));
}

#[test]
fn a_running_process_is_on_its_own_uptime_from_the_moment_of_attaching() {
    let mut header = Header::default();
    header.unix_ns = 1_800_000_000_000_000_000;
    let (mut script, mut process) = (Script::of(&header, None), Process::new(0, PID));
    process.started_ns = Some(-5_000_000);
    script.push(Record::Process(process)).push(Record::Note(Note::new(0, None, "told")));
    script.at(40).attach("mmtk:gc_start").attach("mmtk:gc_end");
    let trace = script.mmtk_pause(100, 200).at(900).trace();
    assert_eq!((trace.info.clock, pauses(&trace)), (Some(Clock::Uptime), vec![(5100, 5200)]));
    assert_eq!(trace.info.span, Some(Interval::new(5_040_000, 5_900_000)));
    assert_eq!(trace.anchors[0].unix_at(5_100_000), header.unix_ns + 100_000);
    assert_eq!(trace.info.notes, ["told"]);
}

#[test]
fn a_watermark_releases_the_hits_before_it_in_order() {
    let mut script = Script::new();
    script.at(200).on(2).fire("mmtk:gc_end", &[]).at(100).on(1).fire("mmtk:gc_start", &[]);
    script.mmtk_pause(400, 500);
    let so_far = |bytes: Vec<u8>| {
        let mut builder = TraceBuilder::default();
        Decoder::new(gcscope::formats(), "live", &mut builder).feed(&bytes, &mut builder);
        only(builder.finish())
    };
    assert_eq!(pauses(&so_far(script.bytes())), []);
    let trace = so_far(script.at(300).watermark().bytes());
    assert_eq!((pauses(&trace), trace.info.span.unwrap().end), (vec![(100, 200)], 300_000));
}

#[test]
fn a_hit_behind_the_watermark_is_damage() {
    let mut script = Script::new();
    script.mmtk_pause(100, 200).watermark().at(150).fire("mmtk:gc_start", &[]);
    let trace = script.at(300).trace();
    assert_eq!(
        (pauses(&trace), damage(&trace)),
        (vec![(100, 200)], vec![DamageKind::TimeBackwards])
    );
}

#[test]
fn lost_hits_are_counted_and_their_time_is_not_taken_for_quiet() {
    let mut script = Script::new();
    let offset = script.mmtk_pause(100, 200).bytes().len() as u64;
    let trace = script.lose(300, 400, 659).mmtk_pause(500, 600).trace();
    assert_eq!(pauses(&trace), [(100, 200), (500, 600)]);
    assert_eq!(trace.gaps, [Interval::new(200_000, 500_000)]);
    let lost = only(trace.damage);
    assert_eq!((lost.kind, lost.count), (DamageKind::LostEvents, 659));
    assert_eq!(lost.position.place(), Place::Byte(offset));
}

#[test]
fn a_loss_after_the_last_hit_is_a_gap_to_the_end() {
    let trace = Script::new().mmtk_pause(100, 200).lose(300, 800, 9).at(900).trace();
    assert_eq!(trace.gaps, [Interval::new(200_000, 900_000)]);
}

#[test]
fn a_missing_end_is_damage_even_after_the_last_exit() {
    let mut script = Script::new();
    script.mmtk_pause(100, 200).push(Record::Exit(Exit::new(300_000, PID, ExitStatus::Code(0))));
    let bytes = script.bytes();
    let trace = only(decode(&bytes));
    assert_eq!((pauses(&trace), damage(&trace)), (vec![(100, 200)], vec![DamageKind::CutRecord]));
    assert_eq!(trace.damage[0].position.place(), Place::Byte(bytes.len() as u64));
}

#[test]
fn concatenated_captures_are_separate_runs() {
    let first = Script::new().mmtk_pause(100, 200).bytes();
    let second = Script::new().fire("other:probe", &[]).mmtk_pause(10, 20).end();
    let traces = decode([first, second].concat());
    let found: Vec<_> = traces.iter().map(|trace| (pauses(trace), damage(trace))).collect();
    assert_eq!(found, [(vec![(100, 200)], vec![DamageKind::CutRecord]), (vec![(10, 20)], vec![])]);
}

#[test]
fn a_newer_format_is_refused_with_the_remedy() {
    let (status, _, errors) = outcome(gcscope().arg("-").write_stdin([&MAGIC[..], &[2]].concat()));
    assert!(status == 2 && errors.contains("needs a newer gcscope"), "{errors}");
}

#[test]
fn log_text_cut_anywhere_reads_as_the_log_does() {
    for name in ["g1.log", "legacy/jdk8-cms-scavenge-heap.log"] {
        let (log, mut script) = (sample(name), Script::new());
        for chunk in log.chunks(333) {
            script.push(Record::Log(Log::new(0, PID, chunk.to_vec())));
        }
        let (recorded, direct) = (script.trace(), only(decode(&log)));
        assert!(!direct.pauses.rows().is_empty());
        assert_eq!(pauses(&recorded), pauses(&direct));
        assert_eq!((&recorded.flows, damage(&recorded)), (&direct.flows, damage(&direct)));
        let info = recorded.info;
        assert_eq!((info.format, info.pid), (Format::CAPTURE, Some(PID.into())));
        assert_eq!((info.collector, info.span), (direct.info.collector, direct.info.span));
    }
}

/// Ten pauses of 10 µs, one every 100.
fn regular() -> Vec<u8> {
    let mut script = Script::new();
    for start in (100..=1000).step_by(100) {
        script.mmtk_pause(start, start + 10).watermark();
    }
    script.end()
}

const PROBES: &[&str] = &[
    "mmtk:gc_start",
    "mmtk:gc_end",
    "mmtk:gc_requested",
    "mmtk:work",
    "mmtk:work_poll",
    "mmtk:bucket_opened",
    "mmtk:concurrent_pause_determined",
    "mmtk:alloc_slow_once_start",
    "mmtk:alloc_slow_once_end",
    "hs_private:safepoint__begin",
    "hs_private:safepoint__end",
    "hotspot:vmops__begin",
    "hotspot:vmops__end",
    "hotspot:gc__begin",
    "hotspot:gc__end",
    "hotspot:mem__pool__gc__begin",
    "hotspot:mem__pool__gc__end",
    "hotspot:gc__collection__G1__begin",
    "hotspot:gc__collection__G1__end",
];
const FIRST_TEXTS: &[&str] =
    &["Copy", "ConcurrentMarkSweep", "ZGC Cycles", "CMS_Initial_Mark", "CGC_Operation", "ZMarkEnd"];
const POOLS: &[&str] = &["Eden Space", "Survivor Space", "CMS Old Gen", "G1 Old Gen", "Shenandoah"];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn corruption_is_reported_and_invents_no_pause(at in 9..regular().len(), length in 1..60_usize) {
        let mut bytes = regular();
        bytes.iter_mut().skip(at).take(length).for_each(|byte| *byte ^= 0x55);
        let traces = decode(&bytes);
        let trace = traces.last().unwrap();
        prop_assert!(!trace.damage.is_empty());
        let is_doubtful = damage(trace).contains(&DamageKind::DoubtfulPause);
        prop_assert!(is_doubtful || pauses(trace).iter().all(|(start, end)| end - start == 10));
        // Without the definitions at its start, a capture's hits mean nothing.
        prop_assert!(at < 150 || pauses(trace).len() >= 7);
    }

    #[test]
    fn hits_in_any_order_with_any_arguments_are_analysed_without_a_panic(
        hits in prop::collection::vec(
            (
                prop::sample::select(PROBES),
                prop::sample::select(FIRST_TEXTS),
                prop::sample::select(POOLS),
                prop_oneof![0..4_i64, any::<i64>(), Just((1 << 56) - 1)],
                prop_oneof![200 => 0..50_u64, 1 => Just(u64::MAX / 200_000)],
                0..20_u8,
            ),
            0..150,
        )
    ) {
        let mut script = Script::new();
        for (probe, first, pool, number, step, chance) in hits {
            let mut values = [Value::Number(number); 8];
            (values[0], values[2]) = (Value::Words(first), Value::Words(pool));
            let values = if probe.starts_with("mmtk") { &values[3..5] } else { &values[..] };
            let now = script.now + step;
            script.at(now).on(u32::from(chance % 2)).fire_with(probe, values);
            if chance == 0 {
                script.lose(now / 2, now, number.cast_unsigned());
            }
        }
        let traces = decode(script.end());
        let reports = traces.iter().map(|trace| gcscope_analyze::analyze(trace, &Default::default()));
        let reports: Vec<_> = reports.map(Result::unwrap).collect();
        gcscope_render::write_text(&reports, Default::default(), &mut Vec::new()).unwrap();
        gcscope_export::Timeline::new(&traces).write_perfetto(&mut Vec::new()).unwrap();
    }
}
