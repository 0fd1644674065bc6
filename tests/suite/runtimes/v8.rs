//! `--trace-gc` and `--trace-gc-nvp`.

use gcscope_model::{CauseKind, DamageKind, MICROSECOND, MILLISECOND, PauseKind, Signal, Space};

use super::{MIB, counts, errors, kinds, lines, losses, totals};
use crate::support::{decode, only, sample_text};

const MU: &str = "(average mu = 0.9, current mu = 0.9)";

fn crash() -> String {
    sample_text("v8/node20-leak-oom.log")
}

#[test]
fn samples_are_read_exactly() {
    let run = only(decode(sample_text("v8/node22-small-semi-space.log")));
    assert_eq!((totals(&run), losses(&run)), ((29, 276_800), vec![]));
    let runs = decode(sample_text("v8/node26-two-workers.log"));
    assert_eq!(counts(&runs), [3, 35, 35]);
    assert_eq!(runs[1].info.label.as_deref(), Some("pid 1683, isolate 0x7f2ee0001000"));
}

#[test]
fn each_release_and_kind_is_understood() {
    let steps = "(+ 3.5 ms in 9 steps since start of marking, biggest step 1.0 ms, walltime since \
                 start of marking 60 ms)";
    for (name, figures, kind) in [
        ("Scavenge", format!("2.5 / 0.0 ms  {MU}"), PauseKind::Young),
        ("Scavenge (interleaved)", format!("pooled: 0 MB, 2.50 / 0.00 ms  {MU}"), PauseKind::Young),
        ("Minor Mark-Sweep", format!("pooled: 0.5 MB, 2.50 / 0.00 ms {MU}"), PauseKind::Young),
        ("Mark-sweep", "2.5 / 0.0 ms ".to_owned(), PauseKind::Full),
        ("Mark-Compact (reduce)", format!("2.50 / 0.01 ms  {MU}"), PauseKind::Full),
        ("Incremental Mark-Compact", format!("2.50 / 0.00 ms {steps} {MU}"), PauseKind::FinalMark),
    ] {
        for isolate in ["0x55b9545fb000", "000001D2A6F3C010", "0x1000:0"] {
            let text = format!(
                "[7:{isolate}]      176 ms: {name} 4.5 (6.0) -> 3.0 (8.0) MB, {figures} testing; x\n"
            );
            let run = only(decode(&text));
            let (pause, heap) = (run.pauses.rows().at(0), run.heap.rows().at(0));
            assert_eq!(
                (pause.kind, pause.cause.unwrap().kind),
                (kind, CauseKind::Explicit),
                "{text}"
            );
            assert_eq!(pause.extent.start, Some(173_500 * MICROSECOND));
            let sizes = (heap.before, heap.after, heap.committed.unwrap().get());
            assert_eq!(sizes, (9 * MIB / 2, 3 * MIB, 8 * MIB));
            let start = if kind == PauseKind::FinalMark { 116_000 } else { 173_500 };
            assert_eq!(only(run.cycles.iter().collect()).start, Some(start * MICROSECOND));
        }
    }
}

#[test]
fn steps_of_marking_are_stalls_and_not_pauses() {
    let run = only(decode(crash()));
    let steps: i64 = run.stalls.iter().map(|stall| stall.extent.duration).sum();
    assert_eq!((totals(&run), steps / (100 * MILLISECOND)), ((47, 1_012_010), 21));
}

#[test]
fn the_repeats_after_a_crash_count_only_if_they_are_all_there_is() {
    let run = only(decode(crash()));
    assert_eq!((totals(&run).0, losses(&run), errors(&run)), (47, vec![], 1));
    let run = only(decode(lines(&crash(), 48..=56)));
    assert_eq!((totals(&run), losses(&run), errors(&run)), ((2, 60_100), vec![], 1));
}

#[test]
fn a_restart_with_the_same_pid_and_address_begins_a_run() {
    let runs = decode(crash() + &crash());
    assert_eq!((counts(&runs), runs.iter().map(errors).sum()), (vec![47, 47], 2));
    let text = lines(&crash(), 1..=20);
    assert_eq!(counts(&decode(text.clone() + &text.replace(" / 0.00", "1 / 0.00"))), [20, 20]);
    assert_eq!(counts(&decode(lines(&text, (1..=12).chain(9..=20)))), [20]);
}

#[test]
fn pairs_give_exact_sizes_and_phases() {
    let run = only(decode(sample_text("v8/node26-nvp-json.log")));
    let ((pause, phases), (heap, spaces)) =
        (run.pauses.iter().next().unwrap(), run.heap.iter().next().unwrap());
    let (phases, spaces) = (Vec::from_iter(phases), Vec::from_iter(spaces));
    assert_eq!((pause.extent.duration, run.text(phases[0].name)), (1_848_000, "scavenge.roots"));
    assert_eq!((heap.before, heap.after), (1_736_496, 939_312));
    let young =
        (spaces[0].space, spaces[0].before, spaces[0].after, spaces[0].capacity.unwrap().get());
    assert_eq!(young, (Space::Young, 1_031_112, 233_928, MIB));
    assert!(run.info.started && run.info.causes_omitted.is_none() && run.damage.is_empty());

    let text = sample_text("v8/node18-nvp.log");
    let run = only(decode(&text));
    let majors = kinds(&run).into_iter().filter(|&kind| kind != PauseKind::Young).count();
    assert_eq!((totals(&run).0, majors), (text.lines().count(), text.matches("gc=ms").count()));
    assert!(run.info.causes_omitted.is_some() && run.info.coverage.has(Signal::Spaces));
}

#[test]
fn other_output_is_passed_over_and_a_broken_line_is_damage() {
    let text = lines(&crash(), 1..=12);
    let verbose =
        "[25925:0x39751410]      156 ms: Heap growing factor 1.1\n[request 7] 12 ms: ok\n";
    let run = only(decode(text.replace("\n[", &format!("\n{verbose}working...["))));
    assert_eq!((totals(&run).0, losses(&run)), (12, vec![]));
    let run = only(decode(text.replace("-> 4.1 (6.0)", "request\n")));
    assert_eq!((totals(&run).0, losses(&run)), (11, vec![(DamageKind::UnreadablePause, 1)]));
    let run = only(decode(&text[..text.find("(+ ").unwrap()]));
    assert_eq!(losses(&run), [(DamageKind::CutRecord, 1)]);
}

#[test]
fn pairs_that_two_threads_mixed_up_are_given_to_neither() {
    let pairs = "pause=1.5 mutator=4.0 gc=s total_size_before=9 total_size_after=5 x=0\n";
    let runs = decode(format!("[7:0xa] 5 ms: {pairs}[7:0xa] 9 ms: [7:0xb] 2 ms: {pairs}{pairs}"));
    assert_eq!((counts(&runs), runs[1].damage.len()), (vec![1, 0], 2));
}
