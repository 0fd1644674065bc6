//! Puts a report into words, one file for each group of sections.

mod batches;
pub(crate) mod caveats;
mod costs;
mod critical;
pub(crate) mod findings;
mod fragmentation;
mod heap;
mod kinds;
mod lead;
mod machine;
mod marking;
mod other_time;
mod pauses;
mod probes;
mod rates;
pub(crate) mod requests;
mod sites;
mod utilization;
mod work;
mod workers;

use gcscope_analyze::{Check, Report};
use gcscope_model::{Collector, Coverage, RunInfo, Signal};

pub(crate) use self::heap::partly_measured;
pub(crate) use self::kinds::kind_names;
pub(crate) use self::lead::{only_some_pauses, telling_window};
pub(crate) use self::pauses::{cause_name, phase_names};
pub(crate) use self::utilization::{WINDOW_COLUMNS, window_row};
pub(crate) use self::workers::{NO_STAGE, packet_in_stage};
use crate::page::Page;
use crate::units;

/// Unless it is to be `full`, a page has only the sections that bear on its verdict or were asked for.
pub(crate) fn summarize(reports: &[Report<'_>], full: bool) -> Vec<Page> {
    let number = |index: usize| {
        if reports.len() > 1 {
            format!("Run {} of {}: ", index + 1, reports.len())
        } else {
            String::new()
        }
    };
    reports.iter().enumerate().map(|(index, report)| page(report, &number(index), full)).collect()
}

fn page(report: &Report<'_>, number: &str, full: bool) -> Page {
    use Check::*;
    let found = |checks: &[Check]| {
        full || report.diagnosis.findings.iter().any(|finding| checks.contains(&finding.id))
    };
    let keeps_too_much = found(&[GrowingLiveSet, HeapExhausted, CrowdedHeap]);
    // Samples of all allocation stand in where those of one sort were not recorded.
    let allocates_too_much =
        found(&[FrequentYoung, PrematurePromotion, PauseOverhead, CollectorCpu])
            || found(&[AllocationStall, AllocationPacing, DegeneratedCycle, ConcurrentSaturated])
            || found(&[HumongousAllocation]) && report.sites.humongous.is_empty();
    let mut windows = report.utilization.iter().flat_map(|utilization| &utilization.windows);
    let sections = [
        (true, requests::requests(report)),
        (true, pauses::overview(report, full)),
        (true, pauses::longest(report, if full { 3 } else { 1 })),
        (full, pauses::causes(report)),
        (full, pauses::phases(report)),
        (
            found(&[StarvedCollector, KernelHeavyPauses, CollectorCpu])
                || costs::hides_from_pauses(report),
            costs::cpu(report),
        ),
        (
            found(&[CpuThrottling, CrowdedHost, Swapping, StarvedCollector]),
            machine::machine(report, full),
        ),
        (full || windows.any(|window| window.requested), utilization::mmu(report)),
        (full || report.goal.is_some_and(|goal| !goal.stated), utilization::goal(report)),
        (true, heap::heap(report)),
        (allocates_too_much, sites::sites("Allocators", &report.sites.any, report, full)),
        (
            found(&[HumongousAllocation]),
            sites::sites("Humongous", &report.sites.humongous, report, full),
        ),
        (keeps_too_much, sites::sites("Still alive", &report.sites.retained, report, full)),
        (full, fragmentation::fragmentation(report)),
        (full, heap::tenuring(report)),
        (found(&[ConcurrentSaturated]), other_time::concurrent(report)),
        (found(&[ConcurrentMarkLate, WorkStackOverflow]), marking::marking(report)),
        (found(&[Percolation]), marking::percolations(report)),
        (found(&[AllocationStall, AllocationPacing]), other_time::stalls(report)),
        (found(&[SafepointOverhead]), other_time::safepoints(report)),
        // Whoever records packets or probes has come for these.
        (true, work::work(report)),
        (true, workers::workers(report)),
        (true, workers::serial(report)),
        (full, critical::critical_path(report)),
        (full, rates::rates(report)),
        (true, probes::probes(report)),
        (true, probes::locks(report, full)),
        (full, costs::counters(report)),
        (true, probes::notes(report)),
        (full, caveats::not_recorded(report)),
    ];
    let sections =
        sections.into_iter().filter_map(|(is_shown, section)| section.filter(|_| is_shown));
    Page {
        title: format!("{number}{}", report.trace.name()),
        subtitle: subtitle(report),
        lead: batches::batched_pauses(report).into_iter().chain(lead::lead(report)).collect(),
        sections: sections.collect(),
    }
}

pub(crate) fn collector(info: &RunInfo) -> &str {
    match &info.collector {
        Collector::Unknown => "Unknown collector",
        Collector::Serial => "Serial",
        Collector::Parallel => "Parallel",
        Collector::Cms => "CMS",
        Collector::G1 => "G1",
        Collector::Zgc => "ZGC",
        Collector::ZgcGenerational => "Generational ZGC",
        Collector::Shenandoah => "Shenandoah",
        Collector::ShenandoahGenerational => "Generational Shenandoah",
        other => info.vm.collector_title(info).unwrap_or(other.name()),
    }
}

/// `G1 on HotSpot 21.0.2`
pub(crate) fn runtime_and_collector(info: &RunInfo) -> String {
    let collector = collector(info);
    // Vendors append long build names.
    let version = info.version.as_deref().and_then(|version| version.split(['+', '-']).next());
    let version = version.unwrap_or_default();
    let what = match info.runtime.as_deref() {
        Some(runtime) if runtime.eq_ignore_ascii_case(collector) => format!("{runtime} {version}"),
        Some(runtime) => format!("{collector} on {runtime} {version}"),
        None => collector.to_owned(),
    };
    what.trim_end().to_owned()
}

pub(crate) fn subtitle(report: &Report<'_>) -> String {
    let span = report.span.map(|span| {
        let part = if report.bounded { "only " } else { "" };
        format!("{part}{}", units::between(report.trace, span.start, span.end))
    });
    format!(
        "{}, {}",
        runtime_and_collector(&report.trace.info),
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
