//! Tuning for people: what to set first, and then all that was measured.

use gcscope_analyze::compare::CONFIDENCE;
use gcscope_analyze::tune::{Candidate, Conclusion, Ending, Failure, Goal, Origin, Trial, Tuning};
use gcscope_model::Change;

use crate::page::Align::{Left, Right};
use crate::page::{Block, Page, Section, Table};
use crate::summary::{collector, runtime_and_collector};
use crate::units::{bytes, chosen_percent, count, counted, duration, whole_percent};

/// The settings of a candidate, on one line.
pub fn describe_change(change: &Change) -> String {
    match (change.options.join(" "), change.remove.join(" ")) {
        (options, _) if !options.is_empty() => options,
        (_, remove) if !remove.is_empty() => format!("without {remove}"),
        _ => "as given".to_owned(),
    }
}

/// How one run went, on one line for the terminal. It may quote the program's output.
pub fn describe_trial(trial: &Trial) -> String {
    let memory = trial.peak_resident.map(|peak| format!(", {}", bytes(peak))).unwrap_or_default();
    let failure = trial.failure.as_ref().map(|it| match it {
        Failure::Crashed { last_line, .. } => format!(", {}: {last_line}", describe_failure(it)),
        _ => format!(", {}", describe_failure(it)),
    });
    format!("{}{memory}{}", duration(trial.wall), failure.unwrap_or_default())
}

pub(super) fn describe_failure(failure: &Failure) -> String {
    match failure {
        Failure::OutOfMemory => "ran out of memory".to_owned(),
        Failure::OverMemoryLimit => "was ended for taking too much memory".to_owned(),
        Failure::TimedOut => "was ended for taking too long".to_owned(),
        Failure::Crashed { status, .. } => format!("failed with {status}"),
    }
}

/// The collector or, where a runtime has only one, the kind of settings.
pub(crate) fn family(candidate: &Candidate) -> &str {
    match (candidate.origin, candidate.observed()) {
        (Origin::Sweep(family), _) => family,
        (_, Some(seen)) => collector(&seen.info),
        (_, None) => "unknown",
    }
}

fn figure(goal: Goal) -> &'static str {
    match goal {
        Goal::Time => "wall time",
        Goal::Cpu => "CPU time",
        Goal::Pauses => "longest pause",
        Goal::Memory => "peak memory",
    }
}

fn signed(share: f64) -> String {
    format!("{:+.0}%", share * 100.0)
}

pub(super) fn page(tuning: &Tuning) -> Page {
    let all = &tuning.candidates;
    let runs = counted(all.iter().map(|it| it.trials.len() as u64).sum(), "run");
    let what = all[0].observed().map(|seen| runtime_and_collector(&seen.info) + ", ");
    let sections = [failures(tuning), min_heap(tuning), lower_bounds(tuning), notes(tuning)];
    let table = Section::new("Tried", [Block::Tables(vec![table(tuning)])]);
    Page {
        title: format!(
            "Tuning for the least {}",
            figure(tuning.settings.goal).replace("longest ", "")
        ),
        subtitle: format!("{}{runs} in {}", what.unwrap_or_default(), duration(tuning.elapsed)),
        lead: lead(tuning),
        sections: std::iter::once(table).chain(sections).flatten().collect(),
    }
}

fn lead(tuning: &Tuning) -> Vec<Block> {
    let (given, figure) = (&tuning.candidates[0], figure(tuning.settings.goal));
    let failure = given.failure().map(describe_failure).unwrap_or_default();
    let answer = match tuning.conclusion {
        Conclusion::Better(at) => Block::Line(tuning.candidates[at].gain.map_or(String::new(), |it| {
            let [likely, least, most] = [it.change, it.high, it.low].map(|it| whole_percent(-it));
            let sure = chosen_percent(CONFIDENCE);
            format!("These settings cut the {figure} by {likely} ({least} to {most}, with {sure} confidence).")
        })),
        Conclusion::Works(_) => {
            Block::Line(format!("The command as given {failure}. These are the best settings that work."))
        }
        Conclusion::Unsure(at) => Block::Warning(format!(
            "Nothing is shown to beat the command as given. {} looks better, but the runs were too \
             few or too noisy to be sure. Raise --rounds and --time-limit, or use a quieter machine.",
            describe_change(&tuning.candidates[at].change)
        )),
        Conclusion::NoGain => {
            Block::Line(format!("Nothing beat the command as given in {figure}. Keep its settings."))
        }
        Conclusion::NothingTried if tuning.ending != Ending::Complete => {
            Block::Warning("No other settings were tried, so nothing can be recommended.".to_owned())
        }
        Conclusion::NothingTried if given.observed().is_some() => Block::Warning(
            "No other settings were tried: this runtime has none that can be set from outside the \
             program. `gcscope record -- COMMAND` says what to change in the code."
                .to_owned(),
        ),
        Conclusion::NothingTried => Block::Warning(
            "There is nothing to tune: the command made no collections that gcscope can record.".to_owned(),
        ),
        Conclusion::AllFailed => {
            Block::Warning(format!("No settings worked. The command as given {failure}."))
        }
    };
    let mut blocks = vec![answer];
    if let Some(best) = tuning.recommended() {
        let lists = [("Set", &best.change.options), ("Take off", &best.change.remove)];
        let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
        blocks.extend(lists.map(|(verb, list)| Block::Line(format!("{verb}: {}", list.join(" ")))));
        let memory = best.peak_resident().zip(given.peak_resident());
        blocks.extend(memory.map(|(after, before)| {
            Block::Line(format!("Peak memory goes from {} to {}.", bytes(before), bytes(after)))
        }));
    }
    blocks
}

/// The command as given, and then the others by the goal's figure.
fn table(tuning: &Tuning) -> Table {
    let mut all: Vec<&Candidate> = tuning.candidates.iter().collect();
    all[1..].sort_by_key(|it| {
        let figure = match tuning.settings.goal {
            Goal::Time => it.wall(),
            Goal::Cpu => it.cpu(),
            Goal::Pauses => it.pause_max(),
            Goal::Memory => it.peak_resident().map(|peak| peak as i64),
        };
        (it.failure().is_some(), figure)
    });
    let row = |it: &Candidate| {
        let time = |time: Option<_>| time.map_or("-".to_owned(), duration);
        let is_chosen = tuning.recommended().is_some_and(|best| std::ptr::eq(best, it));
        [
            if it.failure().is_some() { "failed".to_owned() } else { time(it.wall()) },
            time(it.cpu()),
            time(it.pause_total()),
            time(it.pause_max()),
            it.peak_resident().map_or("-".to_owned(), bytes),
            count(it.trials.len() as u64),
            describe_change(&it.change) + if is_chosen { " (best)" } else { "" },
        ]
    };
    let columns = [
        ("wall", Right),
        ("CPU", Right),
        ("paused", Right),
        ("longest", Right),
        ("memory", Right),
        ("runs", Right),
        ("settings", Left),
    ];
    Table::new(columns, all.into_iter().map(row))
}

fn failures(tuning: &Tuning) -> Option<Section> {
    let failed = tuning.candidates.iter().filter(|it| it.origin != Origin::MinHeap);
    let line = |it: &Candidate| {
        Some(Block::Line(format!(
            "{} {}",
            describe_change(&it.change),
            describe_failure(it.failure()?)
        )))
    };
    Section::new("Failed", failed.filter_map(line))
}

fn min_heap(tuning: &Tuning) -> Option<Section> {
    let line = match tuning.min_heap {
        Some(found) => format!(
            "it ran within {}{}. That leaves no margin, so do not deploy it",
            bytes(found.finished),
            found.failed.map(|it| format!(", but not within {}", bytes(it))).unwrap_or_default()
        ),
        None if tuning.settings.finds_min_heap => "not found".to_owned(),
        None => return None,
    };
    Section::new("Min heap", [Block::Line(line)])
}

fn lower_bounds(tuning: &Tuning) -> Option<Section> {
    let swept = tuning.candidates.iter().filter(|it| matches!(it.origin, Origin::Sweep(_)));
    let mut best: Vec<&Candidate> = swept.filter(|it| it.lower_bound.wall.is_some()).collect();
    best.sort_by_key(|it| (family(it), it.wall()));
    best.dedup_by_key(|it| family(it));
    let row = |it: &&Candidate| {
        let share = |share: Option<f64>| share.map_or("-".to_owned(), signed);
        let memory = it.peak_resident().map_or("-".to_owned(), bytes);
        [family(it).to_owned(), share(it.lower_bound.wall), share(it.lower_bound.cpu), memory]
    };
    let columns = [("at its fastest", Left), ("wall", Right), ("CPU", Right), ("memory", Right)];
    let what =
        "the least that GC adds, over the best that any run did outside GC (lower-bound overhead)";
    let blocks = [
        Block::Line(what.to_owned()),
        Block::Tables(vec![Table::new(columns, best.iter().map(row))]),
    ];
    best.first().and(Section::new("GC's cost", blocks))
}

fn notes(tuning: &Tuning) -> Option<Section> {
    let goal = tuning.settings.goal;
    let ending = match tuning.ending {
        Ending::Complete => None,
        Ending::TimeLimit => Some("some runs were left out to keep to --time-limit"),
        Ending::Interrupted => Some("it was interrupted, so this is only what had been measured"),
    };
    let slowdown = (goal != Goal::Time).then(|| {
        format!(
            "settings that add over {} to the wall time were ruled out",
            chosen_percent(goal.max_slowdown())
        )
    });
    let holds = tuning.recommended().map(|_| {
        "this holds for this command on this machine. With more data it may need a larger heap"
            .to_owned()
    });
    let lines = slowdown.into_iter().chain(holds).map(Block::Line);
    Section::new("Notes", ending.map(|it| Block::Warning(it.to_owned())).into_iter().chain(lines))
}
