//! `GODEBUG=gctrace=1`.

use gcscope_model::{CauseKind, DamageKind, MICROSECOND, MILLISECOND, PauseKind, Trace};

use super::{MIB, counts, errors, kinds, lines, losses, totals};
use crate::support::{assert_near, decode, only, run_of, sample_text};

const LINE: &str = "gc 64 @2.986s 57%: 0.62+35+0.005 ms clock, 1.2+10/23/25+0.011 ms cpu, \
                    40->41->37 MB, 42 MB goal, 0 MB stacks, 0 MB globals, 2 P\n";

fn healthy() -> String {
    sample_text("go/go1.26-healthy.log")
}

fn causes(run: &Trace) -> Vec<CauseKind> {
    run.cycles.iter().map(|cycle| cycle.cause.unwrap().kind).collect()
}

#[test]
fn samples_are_read_exactly() {
    for (name, expected) in [
        ("go1.26-healthy", (28, 2_545)),
        ("go1.26-memlimit", (128, 116_039)),
        ("go1.18-forced", (134, 6_563)),
    ] {
        let run = only(decode(sample_text(&format!("go/{name}.log"))));
        assert_eq!((totals(&run), losses(&run), run.info.started), (expected, vec![], true));
    }
}

#[test]
fn a_line_is_two_pauses_around_concurrent_marking() {
    let run = only(decode(LINE));
    assert_eq!(kinds(&run), [PauseKind::InitialMark, PauseKind::FinalMark]);
    let extents = run.pauses.rows().iter().map(|it| (it.extent.start.unwrap(), it.extent.duration));
    let in_micros = extents.map(|(start, length)| (start / MICROSECOND, length / MICROSECOND));
    assert_eq!(Vec::from_iter(in_micros), [(2_986_000, 620), (3_021_620, 5)]);
    let heap = run.heap.rows().at(0);
    let sizes = [heap.before, heap.peak, heap.live.unwrap().get(), heap.goal.unwrap().get()];
    assert_eq!(sizes, [40, 41, 37, 42].map(|size| size * MIB));
    assert_eq!(only(run.stalls.iter().collect()).extent.duration, 10 * MILLISECOND);
    assert_eq!(only(run.cpu.iter().collect()).gc, Some(59_211 * MICROSECOND));
    assert_eq!((run.info.cpus, run.info.started), (Some(2), false));
}

#[test]
fn with_the_collector_off_there_is_no_goal() {
    let line = LINE.replace("42 MB goal, 0 MB", "8532210231538 MB goal, 7 MB");
    let run = only(decode(line));
    let (heap, spaces) = run.heap.iter().next().unwrap();
    assert_eq!(
        (totals(&run), heap.goal, Vec::from_iter(spaces)[0].after),
        ((2, 625), None, 7 * MIB)
    );
}

#[test]
fn cpu_agrees_with_the_runtimes_own_share() {
    let run = run_of(&sample_text("go/go1.26-memlimit.log"));
    let [gc, idle] = ["gc_ms", "gc_idle_ms"].map(|name| run["cpu"][name].as_f64().unwrap());
    // The last line says 57%, of two processors and without idle marking.
    assert_near(&run["span_ms"], (gc - idle) / 2.0 / 0.57, 120.0);
}

#[test]
fn a_long_log_keeps_all_its_cpu_time_in_fewer_rows() {
    let line = |at: u32| LINE.replace("64 @2.986", &format!("{at} @{}.{}", at / 10, at % 10));
    let run = only(decode(String::from_iter((1..=50_105).map(line))));
    let total: i64 = run.cpu.iter().filter_map(|used| used.gc).sum();
    assert_eq!((run.cpu.len(), total), (50_011, 50_105 * 59_211 * MICROSECOND));
}

#[test]
fn each_release_and_cause_is_understood() {
    let old = LINE.replace("0 MB stacks, 0 MB globals, ", "");
    let leaks = LINE.replace("57%", "57% (checking for goroutine leaks)");
    for (text, cause) in [
        (old.clone(), CauseKind::Heuristic),
        (old.replace("2 P", "2 P (forced)"), CauseKind::Explicit),
        (leaks, CauseKind::Heuristic),
        (format!("GC forced\nscvg: 0 MB released\n{LINE}"), CauseKind::Periodic),
    ] {
        let run = only(decode(&text));
        assert_eq!((totals(&run), causes(&run)), ((2, 625), vec![cause]), "{text}");
    }
    let forced = causes(&only(decode(sample_text("go/go1.18-forced.log"))));
    assert_eq!(forced.iter().filter(|&&cause| cause == CauseKind::Explicit).count(), 65);
}

#[test]
fn a_whole_record_counts_wherever_it_starts() {
    let amid = healthy().replace("gc ", "downloading 40%...gc ").replace(" P\n", " Pdone\n");
    let run = only(decode(amid));
    assert_eq!((totals(&run), losses(&run)), ((28, 2_545), vec![]));
}

#[test]
fn a_torn_record_is_reported_once_wherever_it_is() {
    for (number, kind) in [
        (1, DamageKind::UnreadablePause),
        (7, DamageKind::SkippedGcIds),
        (14, DamageKind::UnreadablePause),
    ] {
        let (start, text) = (format!("gc {number} @"), healthy());
        let run = only(decode(text.replace(&start, &format!("{start}request done\n"))));
        assert_eq!((totals(&run).0, losses(&run)), (26, vec![(kind, 1)]), "{number}");
    }
    let run = only(decode(sample_text("go/go1.26-app-output.log")));
    assert_eq!(losses(&run), [(DamageKind::SkippedGcIds, 1); 2]);
}

#[test]
fn missing_lines_are_a_gap_in_which_nothing_is_measured() {
    let run = only(decode(lines(&healthy(), (1..=4).chain(9..=14))));
    assert_eq!(losses(&run), [(DamageKind::SkippedGcIds, 4)]);
    let gap = only(run.gaps);
    let measured =
        run.flows.iter().map(|it| it.interval).chain(run.cpu.iter().map(|it| it.interval));
    assert_eq!(measured.filter_map(|interval| interval.intersection(gap)).count(), 0);
}

#[test]
fn a_cut_line_is_damage() {
    let text = healthy();
    let run = only(decode(&text[..text.len() - 30]));
    assert_eq!((totals(&run).0, losses(&run)), (26, vec![(DamageKind::CutRecord, 1)]));
}

#[test]
fn a_restart_begins_a_run_and_a_repeat_does_not() {
    let other = sample_text("go/go1.26-memlimit.log");
    let runs = decode(format!("{}fatal error: runtime: out of memory\n{other}", healthy()));
    assert_eq!(counts(&runs), [28, 128]);
    assert!(errors(&runs[0]) == 1 && errors(&runs[1]) == 0 && runs[1].damage.is_empty());
    assert_eq!(counts(&decode(healthy().repeat(2))), [28, 28]);
    let run = only(decode(lines(&healthy(), (1..=9).chain(7..=14))));
    assert_eq!((totals(&run), run.damage.len()), ((28, 2_545), 3));
}

#[test]
fn processes_that_share_a_stream_are_told_apart() {
    let (one, other) = (healthy(), sample_text("go/go1.26-memlimit.log"));
    let turns = (1..=7).flat_map(|at| [lines(&one, [2 * at - 1, 2 * at]), lines(&other, [at])]);
    let runs = decode(String::from_iter(turns));
    assert_eq!((counts(&runs), totals(&runs[0]).1), (vec![28, 14], 2_545));
    assert!(runs[0].damage.iter().all(|damage| damage.kind == DamageKind::InterleavedProcesses));
}
