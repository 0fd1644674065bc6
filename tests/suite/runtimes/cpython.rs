//! `gc.DEBUG_STATS`, and the lines of the recorder's hook.

use gcscope_model::{DamageKind, MILLISECOND, PauseKind, Signal, Trace};

use super::{counts, kinds, lines, losses, totals};
use crate::support::{decode, only, run_of, sample_text};

fn growing() -> String {
    sample_text("cpython/python3.14-growing.log")
}

pub(super) fn by_generation(run: &Trace) -> [usize; 3] {
    let labels = || run.pauses.rows().iter().map(|pause| run.text(pause.label));
    [0, 1, 2].map(|number| labels().filter(|it| *it == format!("Generation {number}")).count())
}

#[test]
fn the_sample_is_read_exactly() {
    let run = only(decode(growing()));
    assert_eq!((totals(&run), by_generation(&run)), ((250, 122_700), [228, 21, 1]));
    let objects = run.cycles.at(0).objects.unwrap();
    assert_eq!((objects.examined(), objects.unreachable()), (Some(2206), 50));
    assert!(run.damage.is_empty() && run.info.span.is_none() && run.info.implied_flags.is_empty());
}

#[test]
fn old_releases_and_lines_that_run_together_are_read() {
    let run = only(decode(
        "50% gc: collecting generation 1...\ngc: objects in each generation: 700 30 9000\n\
         gc: objects in permanent generation: 50000gc: done, 0.0012s elapsed.\n",
    ));
    assert_eq!(
        (totals(&run), run.cycles.at(0).objects.unwrap().examined()),
        ((1, 1200), Some(730))
    );
    assert_eq!(run.info.implied_flags, ["gc.freeze"]);
}

#[test]
fn a_release_that_prints_no_times_has_unknown_pauses() {
    let run = run_of(&lines(&growing(), [1, 2, 3, 5, 6, 7]));
    assert!(run["pauses"].is_null() && run["coverage"].to_string().contains("3.14.0"), "{run}");
}

#[test]
fn lost_lines_and_other_processes_are_damage() {
    for (wanted, pauses, kind) in [
        (vec![1, 2, 3, 4, 5, 6], 1, DamageKind::UnfinishedPause),
        (vec![1, 2, 5, 6, 7, 8], 1, DamageKind::UnfinishedPause),
        (vec![1, 5, 4, 8], 2, DamageKind::InterleavedProcesses),
    ] {
        let run = only(decode(lines(&growing(), wanted)));
        assert_eq!((totals(&run).0, losses(&run)), (pauses, vec![(kind, 1)]));
    }
    let text = lines(&growing(), 1..=8);
    assert_eq!(losses(&only(decode(&text[..text.len() - 12]))), [(DamageKind::CutRecord, 1)]);
}

#[test]
fn the_hook_gives_a_timed_run_for_each_process() {
    let text = [
        "7 @0.0 start, version 3.11.7, thresholds 700 10 10",
        "8 @0.0 start, version 3.14.2, thresholds 2000 10 0",
        "7 @1.5 generation 1, 6 unreachable, 0 uncollectable, 0.002s elapsed",
        "8 @1.0 generation 1, 0 unreachable, 0 uncollectable, 0.001s elapsed",
        "7 @2.0 thresholds 50000 10 10, 9000 frozen",
        "7 @2.0 exit",
        "7 @0.0 start, version 3.11.7, thresholds 700 10 10",
    ];
    let runs = decode(String::from_iter(text.map(|it| format!("gcscope-python: pid {it}\n"))));
    assert_eq!((counts(&runs), kinds(&runs[1])), (vec![1, 1, 0], vec![PauseKind::Mixed]));
    let (info, pause) = (&runs[0].info, runs[0].pauses.rows().at(0));
    assert_eq!((pause.kind, pause.extent.start), (PauseKind::Young, Some(1498 * MILLISECOND)));
    assert_eq!(
        (info.flags[0].as_str(), info.span.unwrap().end),
        ("gc.threshold0=50000", 2000 * MILLISECOND)
    );
    assert!(info.started && info.exited && info.coverage.has(Signal::Timestamps));
}
