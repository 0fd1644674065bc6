//! Turns records into evidence.

use gcscope_model::{Cause, CpuTime, Cycle, Incident, Interval, Name, Nanos, Pause, Position};

use super::Evidence;
use super::context::Context;
use super::longest::{EXAMPLES, Longest, by_duration};
use super::occupancy::ForcedFull;
use gcscope_model::figures::{bytes, duration};

pub(super) fn instant(text: String, position: Position, time: Option<Nanos>) -> Evidence {
    Evidence { text, position, interval: time.map(|time| Interval::new(time, time)) }
}

pub(super) fn pause_as(text: String, pause: Pause) -> Evidence {
    Evidence { text, position: pause.position, interval: pause.extent.interval() }
}

pub(super) fn full_collection(&(pause, sample): &ForcedFull) -> Evidence {
    let [before, after] = [sample.before, sample.after].map(bytes);
    pause_as(format!("a full collection went from {before} to {after}"), pause)
}

/// The longest of `pauses`.
pub(super) fn pauses(run: &Context<'_>, pauses: &[Pause]) -> Vec<Evidence> {
    let cite = |pause: Pause| {
        let name = named(run, pause.label, pause.cause);
        pause_as(format!("{name} took {}", duration(pause.extent.duration)), pause)
    };
    by_duration(pauses.iter().copied()).examples().map(cite).collect()
}

pub(super) fn cpu_times(pauses: &Longest<(Pause, CpuTime)>) -> Vec<Evidence> {
    let cite = |(pause, cpu): (Pause, CpuTime)| {
        let [real, user, system] = [pause.extent.duration, cpu.user, cpu.system].map(duration);
        pause_as(
            format!(
                "a pause of {real} used {user} of CPU in the collector and {system} in the kernel"
            ),
            pause,
        )
    };
    pauses.examples().map(cite).collect()
}

/// The longest of the `pauses` or, where those are unknown, the first of the `cycles`.
pub(super) fn collections(run: &Context<'_>, cycles: &[Cycle], pauses: &[Pause]) -> Vec<Evidence> {
    if !pauses.is_empty() && cycles.iter().any(|cycle| !cycle.concurrent) || cycles.is_empty() {
        return self::pauses(run, pauses);
    }
    let cite = |found: &Cycle| cycle(named(run, found.label, found.cause), *found);
    cycles.iter().take(EXAMPLES).map(cite).collect()
}

pub(super) fn cycle(text: String, cycle: Cycle) -> Evidence {
    let ends = cycle.start.or(cycle.end).zip(cycle.end.or(cycle.start));
    let interval = ends.map(|(start, end)| Interval::new(start, end));
    Evidence { text, position: cycle.position, interval }
}

pub(super) fn incidents<'a>(text: &str, all: impl Iterator<Item = &'a Incident>) -> Vec<Evidence> {
    all.take(EXAMPLES).map(|found| instant(text.to_owned(), found.position, found.time)).collect()
}

fn named(run: &Context<'_>, label: Name, cause: Option<Cause>) -> String {
    let label = run.text(label);
    cause.map_or(label.to_owned(), |cause| format!("{label} ({})", run.text(cause.label)))
}
