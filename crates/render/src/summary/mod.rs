//! Puts a report into words, one file for each group of sections.

mod batches;
pub(crate) mod caveats;
pub(crate) mod findings;
mod fragmentation;
mod heap;
mod lead;
mod marking;
mod other_time;
mod pauses;
mod probes;
mod utilization;
mod work;
mod workers;

use gcscope_analyze::Report;
use gcscope_model::{Collector, Coverage, Signal};

pub(crate) use self::heap::partly_measured;
pub(crate) use self::lead::{only_some_pauses, telling_window};
pub(crate) use self::pauses::{cause_name, phase_name};
pub(crate) use self::utilization::{WINDOW_COLUMNS, window_row};
use crate::page::Page;
use crate::units;

pub(crate) fn summarize(reports: &[Report<'_>]) -> Vec<Page> {
    let number = |index: usize| {
        if reports.len() > 1 {
            format!("Run {} of {}: ", index + 1, reports.len())
        } else {
            String::new()
        }
    };
    reports.iter().enumerate().map(|(index, report)| page(report, &number(index))).collect()
}

fn page(report: &Report<'_>, number: &str) -> Page {
    let sections = [
        pauses::overview(report),
        pauses::longest(report),
        pauses::causes(report),
        pauses::phases(report),
        pauses::cpu(report),
        utilization::mmu(report),
        utilization::goal(report),
        heap::heap(report),
        fragmentation::fragmentation(report),
        heap::tenuring(report),
        other_time::concurrent(report),
        marking::marking(report),
        marking::percolations(report),
        other_time::stalls(report),
        other_time::safepoints(report),
        work::work(report),
        workers::workers(report),
        workers::serial(report),
        probes::probes(report),
        probes::notes(report),
        caveats::not_recorded(report),
    ];
    Page {
        title: format!("{number}{}", report.trace.name()),
        subtitle: subtitle(report),
        lead: batches::batched_pauses(report).into_iter().chain(lead::lead(report)).collect(),
        sections: sections.into_iter().flatten().collect(),
    }
}

fn collector<'a>(report: &Report<'a>) -> &'a str {
    match &report.trace.info.collector {
        Collector::Unknown => "Unknown collector",
        Collector::Serial => "Serial",
        Collector::Parallel => "Parallel",
        Collector::Cms => "CMS",
        Collector::G1 => "G1",
        Collector::Zgc => "ZGC",
        Collector::ZgcGenerational => "Generational ZGC",
        Collector::Shenandoah => "Shenandoah",
        Collector::ShenandoahGenerational => "Generational Shenandoah",
        other => other.name(),
    }
}

pub(crate) fn subtitle(report: &Report<'_>) -> String {
    let info = &report.trace.info;
    let collector = collector(report);
    // Vendors append long build names.
    let version = info.version.as_deref().and_then(|version| version.split(['+', '-']).next());
    let runtime = info
        .runtime
        .as_deref()
        .map(|runtime| format!(" on {runtime} {}", version.unwrap_or_default()));
    let span = report.span.map(|span| {
        let part = if report.bounded { "only " } else { "" };
        format!("{part}{}", units::between(report.trace, span.start, span.end))
    });
    format!(
        "{collector}{}, {}",
        runtime.unwrap_or_default().trim_end(),
        span.as_deref().unwrap_or("no timestamps")
    )
}

/// ` (only those above a threshold)` if the input holds only some of `signal`.
fn sampling(report: &Report<'_>, signal: Signal) -> String {
    match report.trace.info.coverage.get(signal) {
        Coverage::Sampled(which) => format!(" ({which})"),
        _ => String::new(),
    }
}

/// The first few of `items`, and how many more there are.
pub(crate) fn list(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    let mut shown: Vec<String> = items.take(most).collect();
    if more > 0 {
        shown.push(format!("{more} more"));
    }
    shown.join(", ")
}

/// A line for each explanation, after the names of all that it explains.
pub(crate) fn by_explanation(explained: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for (explanation, name) in explained {
        match groups.iter_mut().find(|(known, _)| *known == explanation) {
            Some((_, names)) => names.push(name),
            None => groups.push((explanation, vec![name])),
        }
    }
    groups
        .iter()
        .map(|(explanation, names)| format!("{}: {explanation}", names.join(", ")))
        .collect()
}

/// Joins the clauses that are known.
fn clauses<const N: usize>(clauses: [Option<String>; N]) -> String {
    clauses.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

/// A machine-readable name, such as `final-mark`, as words.
pub(crate) fn words(name: &str) -> String {
    name.replace("-gc-", " GC ").replace('-', " ")
}
