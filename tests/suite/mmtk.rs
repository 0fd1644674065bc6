//! The reader of MMTk's timeline captures.

use gcscope_model::{
    Attribute, Coverage, DamageKind, Interval, Nanos, Outcome, PauseKind, Signal, Trace, Value,
};

use crate::support::{assert_near, counts, decode, gcscope, only, runs_of, sample_text};

const GENERATIONAL: &str = "mmtk/v030-genimmix.log";
const CONCURRENT: &str = "mmtk/v033-concurrentimmix.log";

/// Reads rows that are written with spaces between them. `Lost-N` stands for a line of loss.
fn read(rows: &str) -> Trace {
    let line = |row: &str| match row.strip_prefix("Lost-") {
        Some(count) => format!("Lost {count} events\n"),
        None => row.replace('=', ": ") + "\n",
    };
    only(decode(rows.split_whitespace().map(line).collect::<String>()))
}

fn pauses(trace: &Trace) -> Vec<(Nanos, Nanos)> {
    let intervals = trace.pauses.rows().iter().map(|pause| pause.extent.interval().unwrap());
    intervals.map(|interval| (interval.start, interval.end)).collect()
}

fn kinds(trace: &Trace) -> Vec<PauseKind> {
    trace.pauses.rows().iter().map(|pause| pause.kind).collect()
}

fn harm(trace: &Trace) -> Vec<DamageKind> {
    trace.damage.iter().map(|damage| damage.kind).filter(|kind| kind.affects_figures()).collect()
}

fn details(trace: &Trace, attributes: &[Attribute]) -> String {
    let describe = |attribute: &Attribute| match attribute.value() {
        Value::Integer(value) => format!("{}={value}", trace.text(attribute.key())),
        Value::Text(text) => format!("{}={}", trace.text(attribute.key()), trace.text(text)),
        other => panic!("{other:?}"),
    };
    attributes.iter().map(describe).collect::<Vec<_>>().join(" ")
}

fn stages(trace: &Trace) -> Vec<&str> {
    let openings = trace.marks.rows().iter().filter(|mark| mark.opens_stage);
    openings.map(|mark| trace.text(mark.name)).collect()
}

fn report(capture: &str) -> String {
    let output = gcscope().arg("-").write_stdin(capture).assert().success().get_output().clone();
    String::from_utf8(output.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_generational_capture_gives_its_pauses_and_packets() {
    use PauseKind::{Full, Young};
    let trace = only(decode(sample_text(GENERATIONAL)));
    let durations: Vec<_> = pauses(&trace).iter().map(|(start, end)| end - start).collect();
    assert_eq!(durations, [18_992_848, 18_376_932, 17_982_242, 34_735_148, 38_895_121]);
    assert_eq!(kinds(&trace), [Young, Young, Young, Full, Young]);
    assert_eq!((trace.info.collector.name(), trace.packets.len()), ("genimmix", 324));
    assert_eq!(trace.info.coverage.get(Signal::Work), Coverage::Complete);
    assert_eq!(stages(&trace)[..3], ["TPinningClosure", "PinningRootsTrace", "Closure"]);
    assert_eq!(harm(&trace), []);
}

#[test]
fn a_concurrent_cycle_owns_two_pauses_and_the_packets_between() {
    let capture = sample_text(CONCURRENT);
    let run = only(runs_of(&capture, &[]));
    assert_eq!(run["pauses"]["count"], 28);
    assert_near(&run["pauses"]["total_ms"], 53.225, 0.001);
    assert_eq!(run["concurrent"]["completed"], 14);
    assert_eq!(run["work"]["collections"], 14);
    assert_eq!(counts(&run["damage"]), [("cut-name", 15)]);

    let trace = only(decode(&capture));
    assert_eq!(kinds(&trace)[..2], [PauseKind::InitialMark, PauseKind::FinalMark]);
    let marking = trace.concurrent_phases.at(0);
    assert_eq!(marking.extent.interval(), Some(Interval::new(995_072_724_862, 995_085_417_341)));
    let (packet, attributes) =
        trace.packets.iter().find(|(packet, _)| packet.interval.start == 995_072_742_154).unwrap();
    assert_eq!(packet.cycle, marking.cycle);
    assert_eq!(details(&trace, attributes), "initial_objects=5 queued_objects=133211");
}

#[test]
fn cut_names_are_shortened_and_told_of_without_a_warning() {
    let capture = sample_text(CONCURRENT);
    let text = report(&capture);
    assert!(text.contains("ConcurrentTrac… 85.7%, SweepChunk 5.9%"), "{text}");
    assert!(text.contains("15 type names cut short") && !text.contains("damaged"), "{text}");
    assert!(text.contains("not counted as pause: 148 ms in all"), "{text}");
    assert_eq!(
        only(runs_of(&capture, &[]))["work"]["by_type"][1]["type"],
        "mmtk::policy::immix::immixspace::SweepChunk<treevm::TreeVM>"
    );
}

#[test]
fn empty_and_absent_names_leave_types_apart() {
    let trace = read(
        "GC,B,1,10 WORK,B,1,11,7,5 WORK,E,1,12,7 WORK,B,1,13,8,5 WORK,E,1,14,8 WORK,B,1,15,9,5
         WORK,E,1,16,9 GC,E,1,20 @type_name[7]= @type_name[9]=a::B..",
    );
    let names: Vec<_> = trace.packets.iter().map(|(packet, _)| trace.text(packet.name)).collect();
    assert_eq!(names, ["(unnamed 7)", "(unnamed 8)", "a::B…"]);
    let damage: Vec<_> = trace.damage.iter().map(|damage| damage.kind.name()).collect();
    assert_eq!(damage, ["cut-name", "missing-name", "missing-name"]);
}

#[test]
fn the_order_of_lines_does_not_matter() {
    let capture = sample_text(CONCURRENT);
    let (mut rows, maps): (Vec<_>, Vec<_>) =
        capture.lines().skip(2).partition(|line| !line.starts_with('@'));
    rows.reverse();
    let (whole, reversed) =
        (only(decode(&capture)), only(decode([rows, maps].concat().join("\n"))));
    assert_eq!((pauses(&reversed), stages(&reversed)), (pauses(&whole), stages(&whole)));
    assert_eq!((reversed.packets.len(), harm(&reversed)), (520, vec![]));
}

#[test]
fn no_stretch_of_lost_lines_joins_two_pauses_in_silence() {
    for name in [GENERATIONAL, CONCURRENT] {
        let capture = sample_text(name);
        let real = pauses(&only(decode(&capture)));
        let mut rows: Vec<_> =
            capture.lines().filter(|line| line.contains(',') && !line.starts_with('@')).collect();
        rows.sort_by_key(|row| row.split(',').nth(3).unwrap().parse::<u64>().unwrap());
        rows.truncate(500);
        for from in (1..rows.len()).step_by(13) {
            for to in (from + 2..rows.len()).step_by(17) {
                let lost = format!("Lost {} events", to - from);
                let lines = [&rows[..from], &[lost.as_str()], &rows[to..], &[""]].concat();
                let trace = only(decode(lines.join("\n")));
                let invented = pauses(&trace).iter().any(|pause| !real.contains(pause));
                let doubted = harm(&trace).contains(&DamageKind::DoubtfulPause);
                assert!(doubted || !invented, "{name} without rows {from} to {to}");
            }
        }
    }
}

#[test]
fn a_repeated_step_after_a_long_silence_shows_an_unreported_loss() {
    for middle in [
        "gen_full_heap,meta,1,11,0 gen_full_heap,meta,1,81,0",
        "add_schedule_collection_packet,i,1,11 add_schedule_collection_packet,i,1,81",
        "BUCKET_OPEN,i,1,11,9 BUCKET_OPEN,i,1,81,4",
        "plan_end_of_gc,E,1,11 WORK,B,1,81,7,5 WORK,E,1,82,7",
    ] {
        let trace = read(&format!("GC,B,1,1 GC,E,2,5 GC,B,1,10 {middle} GC,E,1,90"));
        assert_eq!(pauses(&trace), [(1, 5)], "{middle}");
        assert_eq!(harm(&trace), [DamageKind::UnfinishedPause; 2], "{middle}");
        assert_eq!(trace.gaps, [Interval::new(10, 90)], "{middle}");
    }
}

#[test]
fn a_plan_may_have_its_events_in_any_order() {
    for (inside, between) in [
        ("BUCKET_OPEN,i,1,_11,5 BUCKET_OPEN,i,1,_12,5", ""),
        ("BUCKET_OPEN,i,1,_11,9 BUCKET_OPEN,i,1,_40,4", ""),
        ("gen_full_heap,meta,1,_11,0 immix_defrag,meta,1,_12,0,1,17", ""),
        ("gen_full_heap,meta,1,_11,0 BUCKET_OPEN,i,1,_12,3 gen_full_heap,meta,1,_13,1", ""),
        ("plan_end_of_gc,B,1,_11 WORK,B,1,_12,7,5 WORK,E,1,_13,7 plan_end_of_gc,E,1,_14", ""),
        ("", "BUCKET_OPEN,i,1,_60,5 gen_full_heap,meta,1,_70,0"),
    ] {
        let one = format!("GC,B,1,_10 {inside} GC,E,1,_50 {between} ");
        let trace =
            read(&["1", "2", "3"].map(|number| one.replace(",_", &format!(",{number}"))).concat());
        assert_eq!(pauses(&trace), [(110, 150), (210, 250), (310, 350)], "{one}");
        assert_eq!((harm(&trace), trace.gaps), (vec![], vec![]), "{one}");
    }
}

#[test]
fn throughput_is_unknown_where_no_pause_can_be_measured() {
    let capture = sample_text(GENERATIONAL).replace("\nGC,E,", "\nother,i,");
    let run = only(runs_of(&capture, &[]));
    assert!(run["pauses"]["throughput"].is_null() && run["mmu"].is_null(), "{run:#}");
    assert!(!report(&capture).contains("No GC pause began"));
}

#[test]
fn a_pause_with_room_for_a_lost_one_is_left_out_and_a_shorter_one_is_doubted() {
    let trace = read("GC,B,1,10 GC,E,1,20 GC,B,1,30 Lost-2 GC,E,1,90 GC,B,1,100 Lost-2 GC,E,1,105");
    assert_eq!(pauses(&trace), [(10, 20), (100, 105)]);
    assert_eq!(trace.gaps, [Interval::new(30, 90)]);
    assert!(harm(&trace).ends_with(&[DamageKind::UnfinishedPause, DamageKind::DoubtfulPause]));
}

#[test]
fn pauses_lost_whole_leave_a_gap_and_are_counted() {
    let trace = read("GC,B,1,10 GC,E,1,20 Lost-4 GC,B,1,70 GC,E,1,80 @gc_count=4");
    assert_eq!(trace.gaps, [Interval::new(20, 70)]);
    let damage: Vec<_> = trace.damage.iter().map(|damage| (damage.kind, damage.count)).collect();
    assert_eq!(damage, [(DamageKind::LostEvents, 4), (DamageKind::SkippedGcIds, 2)]);
}

#[test]
fn a_lost_final_mark_does_not_stretch_its_cycle() {
    let trace = read(
        "GC,B,1,10 concurrent_pause_determined,meta,1,11,2 GC,E,1,20 Lost-3
         GC,B,1,70 concurrent_pause_determined,meta,1,71,2 GC,E,1,80",
    );
    let cycles: Vec<_> =
        trace.cycles.iter().map(|cycle| (cycle.start, cycle.end, cycle.outcome)).collect();
    assert_eq!(
        cycles,
        [(Some(10), None, Outcome::Completed), (Some(70), Some(80), Outcome::Unfinished)]
    );
}

#[test]
fn a_packet_needs_both_its_ends_within_one_pause() {
    let trace = read(
        "GC,B,1,10 WORK,B,1,11,7,5 WORK,E,1,12,8 WORK,B,2,13,7,5 GC,E,1,20
         GC,B,1,30 WORK,E,2,31,7 GC,E,1,40",
    );
    // With no loss reported, nothing limits what else is missing from either pause.
    let of_each =
        [DamageKind::UnfinishedPacket, DamageKind::UnfinishedPacket, DamageKind::DoubtfulPause];
    assert_eq!((trace.packets.len(), harm(&trace)), (0, of_each.repeat(2)));
}

#[test]
fn stages_are_named_only_where_the_numbering_is_certain() {
    for (numbers, lost, fifth) in [
        (2..=17, "", "SoftRefClosure"),
        (2..=18, "", "Closure"),
        (3..=18, "", "Closure"),
        (3..=19, "", "PinningRootsTrace"),
        (3..=18, "Lost-1", "stage 5"),
        (3..=21, "", "stage 5"),
    ] {
        let rows = numbers.clone().map(|stage| format!("BUCKET_OPEN,i,1,{},{stage} ", 10 + stage));
        let trace = read(&format!("GC,B,1,10 {} {lost} GC,E,1,90", rows.collect::<String>()));
        assert_eq!(stages(&trace)[5 - numbers.start()], fifth, "{numbers:?}");
    }
}

#[test]
fn a_pause_without_flags_is_full_only_under_a_plan_with_no_nursery() {
    for (module, collector, kind) in [
        ("semispace::gc_work:", "semispace", PauseKind::Full),
        ("generational::cop", "gencopy", PauseKind::Other),
        ("novel::gc_work::Nov", "unknown", PauseKind::Other),
    ] {
        let name = format!("@type_name[7]=mmtk::scheduler::gc_work::Prepare<mmtk::plan::{module}");
        let trace = read(&format!("GC,B,1,10 GC,E,1,20 {name}"));
        assert_eq!((trace.info.collector.name(), kinds(&trace)), (collector, vec![kind]));
    }
}

#[test]
fn figures_go_to_their_own_threads_packet_and_unknown_events_are_kept() {
    let trace = read(
        "GC,B,1,10 immix_defrag,meta,1,11,1,1,13 WORK,B,1,12,7,5 roots,meta,1,13,0,4
         roots,meta,2,14,0,9 roots,meta,1,15,0,3 roots,meta,1,16,1,2 pin,meta,1,17,-3,young
         reference_scanned,meta,1,18,1,8,5,3 WORK,E,1,19,7 GC,E,1,20",
    );
    assert_eq!(
        details(&trace, only(trace.packets.iter().collect()).1),
        "roots=7 pinning_roots=2 weak_before=8 weak_after=5 weak_enqueued=3"
    );
    let marks = trace.marks.iter().map(|(mark, of)| (trace.text(mark.name), details(&trace, of)));
    let expected = [
        (
            "immix_defrag",
            "defragments=1 attempts=1 decision=13 decision_bits=defragmentation enabled, whole heap, user request",
        ),
        ("roots", "roots=9"),
        ("pin", "arg0=-3 arg1=young phase=meta"),
    ];
    assert_eq!(marks.collect::<Vec<_>>(), expected.map(|(name, of)| (name, of.to_owned())));
    let pause = trace.pauses.rows().at(0);
    assert_eq!(trace.text(pause.label), "Full heap, defragmenting");
    assert_eq!(trace.text(pause.cause.unwrap().label), "User request");
}

#[test]
fn sampling_is_told_by_its_kind() {
    let (bare, detailed) =
        ("GC,B,1,_0 GC,E,1,_9 ", "GC,B,1,_0 WORK,B,1,_1,7,5 WORK,E,1,_2,7 GC,E,1,_9 ");
    for (first, second, maps, which) in [
        (detailed, bare, "", "sampled: every Nth GC"),
        (bare, detailed, "@every=2", "sampled: every Nth GC"),
        (bare, detailed, "@harness=1", "sampled: the GCs inside the harness"),
        (bare, detailed, "", "sampled: some GCs have no packets"),
    ] {
        let trace = read(&(first.replace('_', "1") + &second.replace('_', "2") + maps));
        assert_eq!(trace.info.coverage.get(Signal::Work), Coverage::Sampled(which));
    }
    assert!(!read(&bare.replace('_', "1")).info.coverage.has(Signal::Work));
}

#[test]
fn captures_in_one_file_are_separate_runs() {
    let (old, new) = (sample_text(GENERATIONAL), sample_text(CONCURRENT));
    let rows_of = |capture: &str| -> String {
        let is_row = |line: &&str| line.contains(',') && !line.starts_with('@');
        capture.split_inclusive('\n').filter(is_row).collect()
    };
    let joined = [old.clone(), rows_of(&new), new.clone(), new, rows_of(&old), old].concat();
    let found: Vec<_> = decode(joined).iter().map(|trace| trace.pauses.rows().len()).collect();
    assert_eq!(found, [5, 28, 28, 28, 5, 5]);

    let rebooted = decode("GC,B,1,900000000000\nGC,E,1,900000000010\nGC,B,1,50\nGC,E,1,70\n");
    assert_eq!(rebooted.iter().map(|trace| pauses(trace).len()).collect::<Vec<_>>(), [1, 1]);
}

#[test]
fn a_garbled_time_makes_no_pause_but_a_quiet_spell_is_believed() {
    let trace = read(
        "GC,B,1,100000000000 GC,E,1,1000000000107 GC,B,1,100000000020 GC,E,1,100000000030
         GC,B,1,900000000000 GC,E,1,900000000005",
    );
    let expected = [(100_000_000_020, 100_000_000_030), (900_000_000_000, 900_000_000_005)];
    assert_eq!(pauses(&trace), expected);
    assert_eq!(harm(&trace), [DamageKind::UnreadableRecord, DamageKind::UnfinishedPause]);
}

#[test]
fn a_last_line_counts_only_with_its_whole_time() {
    assert_eq!(pauses(&only(decode("GC,B,1,1000\nGC,E,1,1250"))), [(1000, 1250)]);
    let cut = only(decode("GC,B,1,1000\nGC,E,1,125"));
    assert_eq!(harm(&cut), [DamageKind::CutRecord, DamageKind::UnfinishedPause]);
}
