//! The records of Go, .NET, Node.js, CPython and native images.

mod cpython;
mod dotnet;
mod forms;
mod go;
mod live;
mod native_image;
mod v8;

use gcscope_model::{DamageKind, IncidentKind, Nanos, PauseKind, Trace};

const MIB: u64 = 1 << 20;

/// How many pauses there are, and their sum in microseconds.
fn totals(run: &Trace) -> (usize, Nanos) {
    let pauses = run.pauses.rows();
    (pauses.len(), pauses.iter().map(|pause| pause.extent.duration).sum::<Nanos>() / 1000)
}

fn counts(runs: &[Trace]) -> Vec<usize> {
    runs.iter().map(|run| run.pauses.rows().len()).collect()
}

fn kinds(run: &Trace) -> Vec<PauseKind> {
    run.pauses.rows().iter().map(|pause| pause.kind).collect()
}

fn losses(run: &Trace) -> Vec<(DamageKind, u64)> {
    run.damage.iter().map(|damage| (damage.kind, damage.count)).collect()
}

fn errors(run: &Trace) -> usize {
    run.incidents.iter().filter(|incident| incident.kind == IncidentKind::OutOfMemory).count()
}

/// The lines of `text` whose numbers, from 1, are `wanted`.
fn lines(text: &str, wanted: impl IntoIterator<Item = usize>) -> String {
    let all: Vec<&str> = text.split_inclusive('\n').collect();
    wanted.into_iter().map(|number| all[number - 1]).collect()
}

#[test]
fn a_line_that_rotation_cuts_in_two_is_counted_or_reported() {
    use crate::support::{decode, sample_text};

    for name in ["v8/node22-small-semi-space.log", "v8/node18-nvp.log", "go/go1.26-healthy.log"] {
        let text = String::from_iter(sample_text(name).split_inclusive('\n').take(8));
        let whole: usize = counts(&decode(&text)).iter().sum();
        let start: usize = text.split_inclusive('\n').take(4).map(str::len).sum();
        let directory = tempfile::tempdir().unwrap();
        for cut in start..start + 100 {
            let paths = ["a.log.1", "a.log"].map(|name| directory.path().join(name));
            std::fs::write(&paths[0], &text[..cut]).unwrap();
            std::fs::write(&paths[1], &text[cut..]).unwrap();
            let runs = gcscope::open(paths).load().traces;
            let is_reported = runs.iter().any(|run| !run.damage.is_empty());
            assert!(is_reported || counts(&runs).iter().sum::<usize>() == whole, "{name} at {cut}");
        }
    }
}

#[test]
fn a_comparison_does_not_take_missing_cpu_times_for_zero() {
    use crate::support::{gcscope, outcome, sample_path};

    let [base, new] = ["go/go1.26-memlimit.log", "go/go1.26-healthy.log"].map(sample_path);
    let mut command = gcscope();
    let (_, text, _) = outcome(command.args(["compare", "--base"]).arg(base).arg("--new").arg(new));
    assert!(text.contains("GC CPU in all") && !text.contains("0.0000 cores"), "{text}");
}
