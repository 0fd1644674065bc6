//! `-XX:+PrintGC` and `-XX:+VerboseGC`, in lines that follow GraalVM's source.

use gcscope_model::{CauseKind, DamageKind, FlowKind, PauseKind, SECOND};

use super::{MIB, counts, errors, kinds, losses, totals};
use crate::support::{decode, only, sample_text};

fn keeping(text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    text.split_inclusive('\n').filter(|line| is_kept(line)).collect()
}

#[test]
fn the_new_form_is_read_with_and_without_its_details() {
    let verbose = sample_text("native-image/verbose.log");
    let plain = keeping(&verbose, |line| line.contains("Pause"));
    for text in [&verbose, &plain, &plain.replace("Pause ", "")] {
        let run = only(decode(text));
        assert_eq!((run.info.format.name, totals(&run)), ("native-image", (3, 46_875)));
        assert_eq!(kinds(&run), [PauseKind::Young, PauseKind::Young, PauseKind::Full]);
        assert_eq!(run.pauses.rows().at(2).cause.unwrap().kind, CauseKind::Explicit);
        assert!(run.info.started && run.damage.is_empty());
    }
    let run = only(decode(verbose));
    assert_eq!((run.info.heap_max, run.info.memory_limit), (Some(256 * MIB), Some(4096 * MIB)));
    let bytes =
        |kind| run.flows.iter().filter(|it| it.kind == kind).map(|it| it.bytes).sum::<u64>();
    assert_eq!([FlowKind::Allocation, FlowKind::Promotion].map(bytes), [48 * MIB, 3 * MIB]);
}

#[test]
fn the_old_form_counts_each_collection_once_with_either_option() {
    let both = sample_text("native-image/old-verbose.log");
    let (plain, verbose) =
        (keeping(&both, |it| it.contains("K->")), keeping(&both, |it| !it.contains("K->")));
    for (text, start, readings) in
        [(&both, Some(5000 * SECOND), 2), (&plain, None, 2), (&verbose, Some(5000 * SECOND), 0)]
    {
        let run = only(decode(text));
        assert_eq!(
            (totals(&run), kinds(&run)),
            ((2, 42_750), vec![PauseKind::Young, PauseKind::Full])
        );
        assert_eq!(
            (run.pauses.rows().at(0).extent.start, run.heap.rows().len()),
            (start, readings)
        );
        assert_eq!((run.info.format.name, losses(&run)), ("native-image", vec![]));
    }
    let run = only(decode("[1500 msec: Full GC (Hint) 2048K->1024K, 0.5000000 secs]\n"));
    assert_eq!(run.pauses.rows().at(0).extent.start, Some(SECOND));
}

#[test]
fn restarts_gaps_and_errors_are_seen() {
    let text = sample_text("native-image/verbose.log");
    let error = "Exception in thread \"main\" java.lang.OutOfMemoryError: Garbage-collected heap \
                 size exceeded.\n";
    let runs = decode(format!("{text}{error}{}", keeping(&text, |line| !line.contains("GC(1)"))));
    assert_eq!((counts(&runs), errors(&runs[0])), (vec![3, 2], 1));
    assert_eq!(losses(&runs[1]), [(DamageKind::SkippedGcIds, 1)]);
}

#[test]
fn hotspots_similar_lines_stay_hotspots() {
    for (text, format) in [
        (
            "[0.004s] Using Serial\n[0.180s] GC(0) Pause Full (System.gc()) 6M->2M(48M) 3.278ms\n",
            "hotspot-unified",
        ),
        ("[Full GC (System.gc())  2048K->1024K(4096K), 0.0010000 secs]\n", "hotspot-legacy"),
    ] {
        assert_eq!(only(decode(text)).info.format.name, format);
    }
}
