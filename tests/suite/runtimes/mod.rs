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
