//! A comparison as one page.

use std::collections::BTreeSet;

use gcscope_analyze::check::Outcome;
use gcscope_analyze::compare::{
    Aspect, Comparison, Figures, FindingCounts, FindingRow, Metric, PartKind, Reason, Row, Side,
    Verdict,
};

use super::{parts, wording};
use crate::page::Align::{Left, Right};
use crate::page::{Align, Block, Page, Section, Table};
use crate::summary::{by_explanation, list};
use crate::units::{count, counted, duration};

/// Only a `full` page lists every stage and type of packet.
pub(super) fn page(comparison: &Comparison<'_>, full: bool) -> Page {
    let Comparison { base, new, rows, findings, unchecked, .. } = comparison;
    let has_runs = !base.runs.is_empty() && !new.runs.is_empty();
    let sections = [
        Section::new(
            "Metrics",
            (has_runs && !rows.is_empty()).then(|| Block::Tables(vec![metrics(comparison)])),
        ),
        Section::new(
            "Findings",
            (has_runs && !findings.is_empty())
                .then(|| Block::Tables(vec![findings_table(findings)])),
        ),
        parts::section(comparison, PartKind::Stage, full),
        parts::section(comparison, PartKind::PacketType, full),
        Section::new("Reasons", reasons(rows).into_iter().filter(|_| has_runs).map(Block::Line)),
        Section::new("Base", side(base)),
        Section::new("New", side(new)),
        Section::new("Left out", unchecked.iter().cloned().map(Block::Line)),
        Section::new("Method", has_runs.then(|| Block::Line(wording::method(comparison)))),
    ];
    let limits = wording::limits(comparison).into_iter().map(Block::Warning);
    Page {
        title: "GC comparison".to_owned(),
        subtitle: format!(
            "{} against {}",
            counted(new.runs.len() as u64, "new run"),
            counted(base.runs.len() as u64, "base run")
        ),
        lead: answer(comparison).into_iter().chain(limits).collect(),
        sections: sections.into_iter().flatten().collect(),
    }
}

/// The metrics and findings that have `verdict`, and bear on an aspect that is `wanted`.
fn named(
    comparison: &Comparison<'_>,
    verdict: Verdict,
    wanted: impl Fn(Option<Aspect>) -> bool,
) -> Vec<String> {
    let rows = comparison.rows.iter().filter(|row| row.verdict == verdict && wanted(row.aspect));
    let findings =
        comparison.findings.iter().filter(|row| row.verdict == verdict && wanted(row.aspect()));
    rows.map(|row| wording::metric(row.metric))
        .chain(findings.map(|row| row.id.name().to_owned()))
        .collect()
}

fn answer(comparison: &Comparison<'_>) -> Vec<Block> {
    let [worse, better] =
        [Verdict::Worse, Verdict::Better].map(|verdict| named(comparison, verdict, |_| true));
    let listed = |label: &str, names: Vec<String>| {
        (!names.is_empty())
            .then(|| Block::Line(format!("{label}: {}.", list(names.into_iter(), 5))))
    };
    let counted_worse =
        named(comparison, Verdict::Worse, |aspect| Aspect::counts(aspect, comparison.gate_on));
    let is_all_named = comparison.trade_off.is_none() && counted_worse == worse;
    let lines = [
        Some(headline(comparison, counted_worse)),
        suspects(comparison),
        listed("Better", better),
        listed("Worse", worse.clone()).filter(|_| !is_all_named),
        gate(comparison).filter(|_| !is_all_named).map(Block::Line),
    ];
    lines.into_iter().flatten().collect()
}

fn headline(comparison: &Comparison<'_>, worse: Vec<String>) -> Block {
    let [better, same, open] = [Verdict::Better, Verdict::Same, Verdict::Inconclusive]
        .map(|verdict| named(comparison, verdict, |_| true).len());
    match (comparison.outcome, comparison.trade_off, comparison.gate_on) {
        (Outcome::Undecided, ..) if !comparison.unchecked.is_empty() => {
            Block::Warning("UNDECIDED: not every input could be compared.".to_owned())
        }
        (_, Some(Aspect::Throughput), _) => {
            Block::Warning("TRADE-OFF: throughput is better, but pauses are worse.".to_owned())
        }
        (_, Some(Aspect::Pauses), _) => {
            Block::Warning("TRADE-OFF: pauses are better, but throughput is worse.".to_owned())
        }
        (Outcome::Fail, ..) if may_be_trade_off(comparison) => Block::Warning(format!(
            "POSSIBLE TRADE-OFF: throughput looks better, but these runs do not prove it. Worse: {}.",
            list(worse.into_iter(), 5)
        )),
        (Outcome::Fail, ..) => {
            Block::Warning(format!("REGRESSION: {}.", list(worse.into_iter(), 5)))
        }
        (Outcome::Undecided, _, aspect) => Block::Warning(format!(
            "UNDECIDED: these runs show neither a change in {} nor the lack of one.",
            aspect.map_or("pauses", Aspect::name)
        )),
        (Outcome::Pass, _, Some(aspect)) => {
            Block::Line(format!("NO REGRESSION SHOWN in {}.", aspect.name()))
        }
        (Outcome::Pass, ..) if open == 0 => {
            Block::Line("NO REGRESSION: nothing is worse.".to_owned())
        }
        (Outcome::Pass, ..) => Block::Line(format!(
            "NO REGRESSION SHOWN: {better} better, {same} the same and {open} inconclusive."
        )),
    }
}

/// Only pauses are worse, and the overhead fell by a quarter without a verdict.
fn may_be_trade_off(comparison: &Comparison<'_>) -> bool {
    let looks_better = |row: &Row| {
        (row.metric, row.verdict) == (Metric::Overhead, Verdict::Inconclusive)
            && row.change.is_some_and(|change| change < -0.25)
    };
    named(comparison, Verdict::Worse, |aspect| aspect != Some(Aspect::Pauses)).is_empty()
        && comparison.rows.iter().any(looks_better)
}

/// What the exit status makes of a result that is worse in only one aspect.
fn gate(comparison: &Comparison<'_>) -> Option<String> {
    let others = named(comparison, Verdict::Worse, |aspect| aspect.is_none());
    Some(match (comparison.outcome, comparison.gate_on) {
        _ if !others.is_empty() => format!(
            "The gate fails on {}, whichever of throughput and pauses matters.",
            list(others.into_iter(), 5)
        ),
        (Outcome::Undecided, _) => return None,
        (Outcome::Pass, aspect) => format!("The gate passes, as it is on {}.", aspect?.name()),
        (Outcome::Fail, Some(aspect)) => format!("The gate fails, as it is on {}.", aspect.name()),
        (Outcome::Fail, None) => format!(
            "The gate fails. If this trade is what you want, add --gate-on {}.",
            comparison.trade_off?.name()
        ),
    })
}

/// Names what looks worse but has no verdict, where no regression would draw the reader's eye.
fn suspects(comparison: &Comparison<'_>) -> Option<Block> {
    let suspect = |row: &Row| {
        let change = row.change.filter(|&change| change > comparison.threshold)?;
        let is_explained = matches!(
            row.reason,
            Some(Reason::DifferentCollectors | Reason::SameWork | Reason::MoreWork)
        );
        (row.verdict == Verdict::Inconclusive && !is_explained)
            .then(|| format!("{} {}", wording::metric(row.metric), wording::change(row, change)))
    };
    let suspects: Vec<_> = comparison.rows.iter().filter_map(suspect).collect();
    (comparison.outcome != Outcome::Fail && !suspects.is_empty())
        .then(|| Block::Warning(format!("Not ruled out: {}.", list(suspects.into_iter(), 5))))
}

fn verdict(verdict: Verdict) -> String {
    if verdict == Verdict::Worse { "WORSE" } else { verdict.name() }.to_owned()
}

fn metrics(comparison: &Comparison<'_>) -> Table {
    let rows =
        comparison.rows.iter().map(|row| cells(wording::metric(row.metric), row, comparison));
    Table::new(columns("metric"), rows)
}

pub(super) fn cells(name: String, row: &Row, comparison: &Comparison<'_>) -> [String; 6] {
    let has_repetition = comparison.base.runs.len() + comparison.new.runs.len() > 2;
    let typical = |figures: &Figures, side: &Side<'_>| match figures.typical {
        None => "unknown".to_owned(),
        Some(value) if figures.runs.len() == side.runs.len() => wording::figure(row.metric, value),
        Some(value) => format!(
            "{} ({})",
            wording::figure(row.metric, value),
            counted(figures.runs.len() as u64, "run")
        ),
    };
    let mark = if row.within_runs && has_repetition { " *" } else { "" };
    [
        name,
        typical(&row.base, &comparison.base),
        typical(&row.new, &comparison.new),
        row.change.map(|change| wording::change(row, change)).unwrap_or_default(),
        wording::interval(row).map(|interval| interval + mark).unwrap_or_default(),
        verdict(row.verdict),
    ]
}

pub(super) fn columns(first: &'static str) -> [(&'static str, Align); 6] {
    [
        (first, Left),
        ("base", Right),
        ("new", Right),
        ("change", Right),
        ("interval", Right),
        ("verdict", Left),
    ]
}

fn findings_table(findings: &[FindingRow]) -> Table {
    let tally = |tally: FindingCounts| {
        let found = format!("{} of {}", count(tally.found), counted(tally.runs, "run"));
        match tally.critical {
            _ if tally.runs == 0 => "not assessable".to_owned(),
            0 => found,
            critical => format!("{found}, {} critical", count(critical)),
        }
    };
    let row = |row: &FindingRow| {
        [row.id.name().to_owned(), tally(row.base), tally(row.new), verdict(row.verdict)]
    };
    Table::new(
        [("warning", Left), ("base", Right), ("new", Right), ("verdict", Left)],
        findings.iter().map(row),
    )
}

/// Each reason once, with the metrics that it holds for.
fn reasons(rows: &[Row]) -> Vec<String> {
    let reasons =
        rows.iter().filter_map(|row| Some((wording::reason(row)?, wording::metric(row.metric))));
    by_explanation(reasons)
}

fn side(side: &Side<'_>) -> Vec<Block> {
    let runs = &side.runs;
    if runs.is_empty() {
        return Vec::new();
    }
    let range = |values: BTreeSet<i64>, show: fn(i64) -> String| {
        let (least, most) = (show(*values.first()?), show(*values.last()?));
        Some(if least == most { least } else { format!("{least} to {most}") })
    };
    let lengths = range(runs.iter().filter_map(|run| Some(run.span?.length())).collect(), duration);
    let pauses = runs.iter().filter_map(|run| Some(run.pauses.as_ref()?.count as i64)).collect();
    let pauses =
        range(pauses, |number| count(number as u64)).map(|range| format!("{range} pauses"));
    let collectors: BTreeSet<_> =
        runs.iter().map(|run| run.trace.info.collector.name().to_owned()).collect();
    let facts: Vec<_> = collectors.into_iter().chain(lengths).chain(pauses).collect();
    vec![Block::Line(format!(
        "{}: {}",
        facts.join(", "),
        list(runs.iter().map(|run| run.trace.name()), 3)
    ))]
}
