//! The answer: what GC cost the program, and anything that should change how it is read.

use gcscope_analyze::{Pauses, Report, WindowUtilization};
use gcscope_model::{Coverage, DamageKind, Signal, StallKind};

use super::caveats;
use crate::page::Block;
use crate::units::{counted, duration, percent, setting};

pub(super) fn lead(report: &Report<'_>) -> Vec<Block> {
    let mut blocks = match &report.pauses {
        Some(pauses) => cost_of_pauses(report, pauses),
        None if report.damage.iter().any(|damage| damage.kind == DamageKind::UnreadablePause) => {
            vec![Block::Warning(
                "Pauses are unknown: none of their records could be read.".to_owned(),
            )]
        }
        None => vec![unknown(
            "Pauses are unknown: this input does not record them.",
            report,
            Signal::Pauses,
        )],
    };
    blocks.extend(stalls(report));
    blocks.extend(caveats::incidents(report));
    blocks.extend(caveats::damage(report));
    blocks
}

fn unknown(what: &str, report: &Report<'_>, signal: Signal) -> Block {
    Block::Warning(match report.trace.info.coverage.get(signal) {
        Coverage::Absent(remedy) => format!("{what} Run with {remedy}"),
        _ => what.to_owned(),
    })
}

fn cost_of_pauses(report: &Report<'_>, pauses: &Pauses) -> Vec<Block> {
    let during = report
        .span
        .filter(|span| span.length() > 0)
        .map(|span| format!(" in {}", duration(span.length())));
    let during = during.unwrap_or_default();
    let throughput = pauses
        .throughput
        .map(|share| format!(": throughput {}", percent(share)))
        .unwrap_or_default();
    let Some(percentiles) = pauses.percentiles else {
        return vec![match only_some_pauses(report) {
            Some(which) => Block::Warning(format!(
                "No GC pause was recorded{during}, but the pauses are incomplete ({which})."
            )),
            None => Block::Line(format!("No GC pause began{during}{throughput}.")),
        }];
    };
    let total = format!(
        "{} stopped the program for {}{during}{throughput}.",
        counted(pauses.count, "GC pause"),
        duration(pauses.total)
    );
    let worst = telling_window(report).and_then(|window| {
        Some(format!(
            " In the worst {} the program ran {} of the time.",
            setting(window.window),
            percent(window.mmu?.utilization)
        ))
    });
    let longest =
        format!("The longest took {}.{}", duration(percentiles.max), worst.unwrap_or_default());
    let mut blocks = vec![Block::Line(total), Block::Line(longest)];
    if report.span.is_none() {
        blocks.push(unknown(
            "Throughput, MMU and rates are unknown: there are no timestamps.",
            report,
            Signal::Timestamps,
        ));
    } else if let Some(which) = only_some_pauses(report) {
        blocks.push(Block::Warning(format!(
            "Throughput and MMU are unknown: the pauses are incomplete ({which})."
        )));
    } else if pauses.throughput.is_none() {
        blocks.push(Block::Warning(
            "Throughput and MMU are unknown: not every pause has a timestamp.".to_owned(),
        ));
    }
    blocks
}

/// Which pauses the input holds, if it holds only some. Their percentiles are then not the run's.
pub(crate) fn only_some_pauses(report: &Report<'_>) -> Option<&'static str> {
    match report.trace.info.coverage.get(Signal::Pauses) {
        Coverage::Sampled(which) => Some(which),
        _ => None,
    }
}

/// The first round window that is well clear of a single pause shows whether pauses cluster.
pub(crate) fn telling_window<'a>(report: &'a Report<'_>) -> Option<&'a WindowUtilization> {
    let longest = report.pauses.as_ref()?.percentiles?.max;
    let mut windows = report.utilization.as_ref()?.windows.iter();
    windows.find(|window| window.notable && window.window / 2 >= longest)
}

/// With a concurrent collector, stalls can cost far more than pauses do.
fn stalls(report: &Report<'_>) -> Option<Block> {
    let stalls = report.stalls.as_ref().filter(|stalls| stalls.count > 0)?;
    let greatest = stalls.by_kind.first()?;
    let time = duration(greatest.thread_time);
    // These two are how their collectors always work, and so no cause for alarm.
    match greatest.kind {
        StallKind::Assist => {
            return Some(Block::Line(format!(
                "Apart from pauses, the program's threads spent {time} in all helping to mark (assists)."
            )));
        }
        StallKind::MarkingSteps => {
            let throughput = report.pauses.as_ref().and_then(|pauses| pauses.throughput);
            let left = throughput.zip(report.span).map(|(throughput, span)| {
                let observed = (span.length() - report.unobserved).max(1);
                let left = throughput - greatest.thread_time as f64 / observed as f64;
                format!(", so it ran {} of the time", percent(left.max(0.0)))
            });
            return Some(Block::Line(format!(
                "Apart from pauses, short steps of marking stopped it for {time}{}.",
                left.unwrap_or_default()
            )));
        }
        _ => {}
    }
    let cost = match stalls.elapsed {
        Some(elapsed) => format!("for {} of elapsed time", duration(elapsed)),
        None => format!("for {time} of thread time or more"),
    };
    Some(Block::Warning(format!(
        "Apart from pauses, threads stalled waiting for the collector {cost}."
    )))
}
