//! What must hold for every reader, tried on every file under `samples/`.

use std::sync::LazyLock;

use gcscope_analyze::check::{Budget, check};
use gcscope_analyze::compare::compare;
use gcscope_analyze::{Options, Report, Severity, analyze};
use gcscope_model::{MAX_TIME, Nanos, PauseGoal, Trace, TraceBuilder};
use gcscope_read::Decoder;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::support::{decode, decode_chunks, sample, sample_path, seeded};

static SAMPLES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let entries =
        walkdir::WalkDir::new(sample_path("")).sort_by_file_name().into_iter().map(Result::unwrap);
    let records =
        entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "README.md");
    records
        .map(|entry| (entry.path().display().to_string(), std::fs::read(entry.path()).unwrap()))
        .collect()
});

/// Runs `test` on each sample with `cases` values from `strategy`.
fn for_each_sample<S: Strategy>(cases: u32, strategy: S, test: impl Fn(&[u8], &[Trace], S::Value)) {
    let mut runner = TestRunner::new(seeded(cases));
    for (name, bytes) in SAMPLES.iter() {
        println!("{name}");
        let whole = decode(bytes);
        assert!(!whole.is_empty());
        for _ in 0..cases {
            test(bytes, &whole, strategy.new_tree(&mut runner).unwrap().current());
        }
    }
}

fn durations(traces: &[Trace]) -> Vec<Nanos> {
    traces.iter().flat_map(|trace| trace.pauses.rows()).map(|pause| pause.extent.duration).collect()
}

#[test]
fn bytes_split_anywhere_give_the_same_trace() {
    let lengths =
        prop::collection::vec(prop_oneof![0..4_usize, 1..200_usize, 1..9000_usize], 1..40);
    for_each_sample(6, lengths, |bytes, whole, lengths| {
        let mut rest = bytes;
        let chunks = lengths.iter().chain([&1]).cycle().map_while(|&length| {
            (!rest.is_empty()).then(|| rest.split_off(..length.min(rest.len())).unwrap())
        });
        assert!(decode_chunks(chunks) == whole, "split at {lengths:?}");
    });
}

#[test]
fn one_byte_at_a_time_gives_the_same_trace() {
    for_each_sample(1, Just(()), |bytes, _, ()| {
        let start = &bytes[..bytes.len().min(12_000)];
        assert!(decode_chunks(start.chunks(1)) == decode(start));
    });
}

#[test]
fn a_cut_record_gives_the_pauses_before_the_cut_and_invents_none() {
    for_each_sample(8, any::<Index>(), |bytes, whole, cut| {
        let length = cut.index(bytes.len());
        let (found, all) = (durations(&decode(&bytes[..length])), durations(whole));
        // The last may be a nested pause whose outer one was cut off. JFR writes out of order, so
        // its pauses before a cut need not be the first ones.
        let mut rest = all.iter();
        let mut certain = found.iter().take(found.len().saturating_sub(1));
        assert!(certain.all(|duration| rest.any(|whole| whole == duration)), "cut at {length}");
        assert!(found.last() <= rest.max(), "cut at {length}");
        assert!(durations(&decode(&bytes[..length / 2])).len() <= found.len(), "cut at {length}");
    });
}

#[test]
fn mangled_records_are_read_analysed_and_written_without_a_panic() {
    let absurd = prop::sample::select(vec![
        "3999999999",
        "99999999999999999999",
        "4294967295",
        "0",
        "-1",
        "\n",
        "(",
        "]",
        "",
    ]);
    let replacement =
        prop_oneof![absurd.prop_map(Vec::from), prop::collection::vec(any::<u8>(), 1..4)];
    let edits = prop::collection::vec(
        (any::<Index>(), prop_oneof![0..3_usize, 0..300_usize], replacement),
        1..120,
    );
    for_each_sample(6, edits, |bytes, whole, edits| {
        let mut bytes = bytes.to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..(at + removed).min(bytes.len()), inserted);
        }
        let mut options = Options::default();
        options.pause_goal = PauseGoal::new(1_000_000, 10_000_000);
        let traces = decode(&bytes);
        let reports: Vec<_> =
            traces.iter().map(|trace| analyze(trace, &options).unwrap()).collect();
        let windows =
            reports.iter().flat_map(|report| &report.utilization).flat_map(|found| &found.windows);
        assert!(
            windows
                .flat_map(|window| window.mmu)
                .all(|worst| (0.0..=1.0).contains(&worst.utilization))
        );

        let (mut json, mut text) = (Vec::new(), Vec::new());
        gcscope_render::write_json(&reports, &mut json).unwrap();
        serde_json::from_slice::<serde_json::Value>(&json).unwrap();
        gcscope_render::write_text(&reports, Default::default(), &mut text).unwrap();
        write_gates(&reports, whole, &mut text);
        assert!(!String::from_utf8(text).unwrap().contains(|c: char| c.is_control() && c != '\n'));
    });
}

/// Holds `reports` to every kind of budget, and compares them with `others`.
fn write_gates(reports: &[Report<'_>], others: &[Trace], text: &mut Vec<u8>) {
    let budgets = [
        Budget::MaxPause(1_000_000),
        Budget::MaxPercentile(990, 1_000_000),
        Budget::MaxOverhead(0.1),
        Budget::MinMmu(0.5, 10_000_000),
        Budget::PauseGoal(PauseGoal::new(1, MAX_TIME).unwrap()),
        Budget::MaxStall(1),
        Budget::MaxStalls(0),
        Budget::FailOn(Severity::Note),
    ];
    let gate = check(reports, &budgets, Vec::new());
    gcscope_render::check::write_text(&gate, Default::default(), text).unwrap();
    let others =
        Vec::from_iter(others.iter().map(|run| analyze(run, &Options::default()).unwrap()));
    let comparison = compare(&others, reports, &Default::default(), Vec::new());
    assert!(comparison.rows.iter().flat_map(|row| row.change).all(f64::is_finite));
    gcscope_render::compare::write_text(&comparison, Default::default(), text).unwrap();
}

/// Loading goes through other threads, a chunk at a time.
#[test]
fn loading_a_long_file_gives_what_decoding_its_bytes_does() {
    let bytes = ["g1.log", "unified/jdk25-shengen-churn.log"].map(sample).concat().repeat(8);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &bytes).unwrap();
    let mut builder = TraceBuilder::default();
    let mut decoder = Decoder::new(file.path().to_str().unwrap(), &mut builder);
    decoder.feed(&bytes, &mut builder);
    decoder.finish(&mut builder);
    let loaded = gcscope_read::load(&[file.path().to_owned()], &mut |_| {}).traces;
    assert!(loaded.len() == 16 && loaded == builder.finish());
}
