//! The sections about concurrent marking and percolation.

use gcscope_analyze::{MarkingSummary, Occurrences, Report};
use gcscope_model::{Reason, Trace};

use super::{clauses, list};
use crate::page::{Block, Section};
use crate::units::{bytes, count, counted, percent};

const REASONS_SHOWN: usize = 3;

pub(super) fn marking(report: &Report<'_>) -> Option<Section> {
    let (trace, marking) = (report.trace, report.marking.as_ref().filter(|all| all.cycles > 0)?);
    let begun_earlier = marking.cycles - marking.kickoffs;
    let beginnings = clauses([
        with_reasons(trace, marking.kickoffs, "kicked off", &marking.kickoff_reasons),
        (begun_earlier > 0).then(|| format!("{} with no kickoff logged", count(begun_earlier))),
    ]);
    let endings = clauses([
        Some(format!("{} completed", count(marking.completed))),
        with_reasons(trace, marking.halted, "halted", &marking.halt_reasons),
        with_reasons(trace, marking.aborted, "aborted", &marking.abort_reasons),
        (marking.unfinished > 0).then(|| format!("{} unfinished", count(marking.unfinished))),
    ]);
    let lines =
        [beginnings, endings, headroom(marking), tracing(marking), cards(marking), tax(marking)];
    Section::new("Marking", lines.into_iter().filter(|line| !line.is_empty()).map(Block::Line))
}

pub(super) fn percolations(report: &Report<'_>) -> Option<Section> {
    let marking = report.marking.as_ref()?;
    let what = if marking.percolations == 1 { "young collection" } else { "young collections" };
    let line = with_reasons(
        report.trace,
        marking.percolations,
        &format!("{what} turned global"),
        &marking.percolation_reasons,
    );
    Section::new("Percolated", line.map(Block::Line))
}

/// `5 halted (4 Complete, 1 Tracing incomplete)`, unless there are none.
fn with_reasons<Kind>(
    trace: &Trace,
    number: u64,
    what: &str,
    reasons: &[Occurrences<Reason<Kind>>],
) -> Option<String> {
    let label = |found: &Occurrences<Reason<Kind>>| trace.text(found.kind.label);
    let reasons = match reasons {
        [] => return None,
        [only] => label(only).to_owned(),
        _ => list(
            reasons.iter().map(|found| format!("{} {}", count(found.count), label(found))),
            REASONS_SHOWN,
        ),
    };
    Some(format!("{} {what} ({reasons})", count(number)))
}

fn headroom(marking: &MarkingSummary) -> String {
    clauses([
        marking.free_at_kickoff.map(|free| {
            format!("free at kickoff: median {}, least {}", bytes(free.median), bytes(free.min))
        }),
        marking.threshold_at_kickoff.map(|all| format!("median threshold {}", bytes(all.median))),
    ])
}

fn tracing(marking: &MarkingSummary) -> String {
    let against_target = marking.against_target.map(|sums| {
        let ratio = sums.ratio.map(|ratio| format!(" ({:.0}%)", ratio * 100.0));
        let (traced, target) = (bytes(sums.traced), bytes(sums.target));
        let cycles = counted(sums.cycles, "cycle");
        format!("traced {traced} of a {target} target{} in {cycles}", ratio.unwrap_or_default())
    });
    let by_threads = marking.by_threads.and_then(|sums| sums.mutator_share).map(|share| {
        format!("application threads traced {}, helpers {}", percent(share), percent(1.0 - share))
    });
    clauses([against_target, by_threads])
}

fn cards(marking: &MarkingSummary) -> String {
    let cleaned = |cards, when| format!("{} cleaned {when}", counted(cards, "card"));
    clauses([
        marking.cards_cleaned.map(|cards| cleaned(cards, "concurrently")),
        marking.cards_cleaned_in_pauses.map(|cards| cleaned(cards, "in pauses")),
        marking.overflows.map(|overflows| counted(overflows, "work-stack overflow")),
    ])
}

fn tax(marking: &MarkingSummary) -> String {
    let Some(tax) = marking.tax.filter(|tax| tax.total() > 0) else { return String::new() };
    let [none, quarter, half, most, all] = tax.buckets.map(count);
    format!(
        "{} taxed: {none} paid nothing, {quarter} up to 25%, {half} up to 50%, {most} up to 75%, {all} more",
        counted(tax.total(), "allocation")
    )
}
