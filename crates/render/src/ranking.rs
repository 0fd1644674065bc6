//! Many runs in one table, the worst first.

use std::io::{self, Write};

use gcscope_analyze::{Answer, RunSummary, Severity, rank};

use crate::page::{Align, Block, Page, Table};
use crate::text::TextStyle;
use crate::units::{count, counted, duration, percent};
use crate::{markdown, text};

const SHORT_DIRECTORY: usize = 12;
const VERDICTS: [&str; 4] = ["critical", "warning", "cannot tell", "no problem"];

/// Writes a line for each run. Runs are numbered as in [`write_text`](crate::write_text).
pub fn write_ranking_text(
    runs: &[RunSummary],
    style: TextStyle,
    out: &mut dyn Write,
) -> io::Result<()> {
    text::write_pages(&[page(runs)], style, out)
}

/// Writes the same table in GitHub's Markdown.
pub fn write_ranking_markdown(runs: &[RunSummary], out: &mut dyn Write) -> io::Result<()> {
    markdown::write_pages(&[page(runs)], out)
}

fn verdict(run: &RunSummary) -> &'static str {
    let [critical, warning, cannot_tell, no_problem] = VERDICTS;
    match run.answer {
        Answer::Problem if run.severity == Some(Severity::Critical) => critical,
        Answer::Problem => warning,
        Answer::CannotTell => cannot_tell,
        Answer::NoProblem => no_problem,
    }
}

pub(crate) fn page(runs: &[RunSummary]) -> Page {
    let tally = VERDICTS.iter().filter_map(|&name| {
        let number = runs.iter().filter(|run| verdict(run) == name).count();
        (number > 0).then(|| format!("{name} {}", count(number as u64)))
    });
    let columns = [
        ("run", Align::Right),
        ("verdict", Align::Left),
        ("stopped", Align::Right),
        ("p99", Align::Right),
        ("longest", Align::Right),
        ("span", Align::Right),
        ("collector", Align::Left),
        ("input", Align::Left),
        ("why", Align::Left),
    ];
    let directory = long_shared_directory(runs);
    let rows = rank(runs).into_iter().map(|index| row(index, &runs[index], directory));
    let place = if directory.is_empty() { "" } else { ". Inputs are in " };
    Page {
        title: format!("{}, worst first", counted(runs.len() as u64, "run")),
        subtitle: format!("Verdicts: {}{place}{directory}", tally.collect::<Vec<_>>().join(", ")),
        lead: vec![Block::Tables(vec![Table::new(columns, rows)])],
        sections: Vec::new(),
    }
}

/// The directory that all names begin with, if it would take up much of each line.
fn long_shared_directory(runs: &[RunSummary]) -> &str {
    let first = runs.first().map_or("", |run| &run.name);
    let directories = first.rmatch_indices(['/', '\\']).map(|(at, _)| &first[..=at]);
    let mut long = directories.filter(|directory| directory.len() > SHORT_DIRECTORY);
    long.find(|directory| runs.iter().all(|run| run.name.starts_with(directory))).unwrap_or("")
}

fn row(index: usize, run: &RunSummary, directory: &str) -> [String; 9] {
    let or_unknown = |figure: Option<String>| figure.unwrap_or_else(|| "?".to_owned());
    // A share of time is known only where every pause is, so then there were none.
    let pause = |length: Option<_>| {
        or_unknown(length.map(duration).or(run.stopped.map(|_| "none".to_owned())))
    };
    let why = match run.answer {
        Answer::CannotTell => run.doubt.as_deref(),
        _ => run.cause.map(|cause| cause.title()),
    };
    [
        (index + 1).to_string(),
        verdict(run).to_owned(),
        or_unknown(run.stopped.map(percent)),
        pause(run.p99),
        pause(run.longest),
        or_unknown(run.span.map(duration)),
        run.collector.name().to_owned(),
        run.name[directory.len()..].replacen(&format!(" to {directory}"), " to ", 1),
        why.unwrap_or_default().to_owned(),
    ]
}
