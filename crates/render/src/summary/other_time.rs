//! The sections about time that is not a GC pause: concurrent work, stalls and safepoints.

use gcscope_analyze::{Report, StallSummary};
use gcscope_model::{Signal, StallKind};

use super::{clauses, list, sampling};
use crate::page::{Block, Section};
use crate::units::{self, count, counted, duration, percent};

pub(super) fn concurrent(report: &Report<'_>) -> Option<Section> {
    let concurrent = report.concurrent.as_ref()?;
    if concurrent.cycles == 0 && concurrent.time.is_none_or(|time| time == 0) {
        return Section::new("Concurrent", [Block::Line("no cycles".to_owned())]);
    }
    let endings = [(concurrent.aborted, "aborted"), (concurrent.unfinished, "unfinished")];
    let endings = endings
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, how)| format!(", {} {how}", count(*number)));
    let time = concurrent
        .time
        .zip(concurrent.share)
        .map(|(time, share)| format!("{} beside the program ({})", duration(time), percent(share)));
    let line = clauses([
        Some(counted(concurrent.cycles, "cycle") + &endings.collect::<String>()),
        time.or_else(|| Some("time unknown".to_owned())),
        concurrent.longest.map(|longest| format!("longest {}", duration(longest))),
    ]);
    Section::new("Concurrent", [Block::Line(line)])
}

pub(super) fn stalls(report: &Report<'_>) -> Option<Section> {
    let stalls = report.stalls.as_ref()?;
    let line = |of_kind: &StallSummary| {
        let what = match of_kind.kind {
            StallKind::Pacing => "pacing delays, summed by cycle".to_owned(),
            StallKind::Assist => {
                "assists (marking by the program's threads), summed by cycle".to_owned()
            }
            StallKind::MarkingSteps => "steps of incremental marking, summed by cycle".to_owned(),
            kind => counted(of_kind.count, &format!("{} stall", kind.name())),
        };
        let thread = of_kind
            .max_thread
            .map(|thread| format!(" in {}", report.trace.text(thread)))
            .unwrap_or_default();
        let position = units::position(report.trace, of_kind.max_position);
        Block::Line(format!(
            "{what}: {} of thread time; longest {}{thread}, {position}",
            duration(of_kind.thread_time),
            duration(of_kind.max)
        ))
    };
    let sampled = sampling(report, Signal::Stalls);
    let none = match (stalls.by_kind.is_empty(), sampled.is_empty()) {
        (true, _) => Some(Block::Line(format!("none logged{sampled}"))),
        (false, false) => Some(Block::Line(format!("there may be more{sampled}"))),
        (false, true) => None,
    };
    Section::new("Stalls", stalls.by_kind.iter().map(line).chain(none))
}

pub(super) fn safepoints(report: &Report<'_>) -> Option<Section> {
    let (trace, safepoints) = (report.trace, report.safepoints.as_ref()?);
    let named = safepoints
        .other_by_operation
        .iter()
        .filter_map(|group| Some(format!("{} {}", trace.text(group.key?), duration(group.total))));
    let named: Vec<String> = named.collect();
    let operations =
        if named.is_empty() { String::new() } else { format!(" ({})", list(named.into_iter(), 2)) };
    let others = match safepoints.other_count {
        0 => "no stops logged for work other than GC".to_owned(),
        number => format!(
            "{} for work other than GC took {}{operations}",
            counted(number, "stop"),
            duration(safepoints.other_total)
        ),
    };
    let of_gc = (safepoints.gc_count > 0).then(|| match safepoints.gc_overhead {
        Some(overhead) => {
            format!("stopping and restarting threads added {} to the GC pauses", duration(overhead))
        }
        None => {
            format!("{} for GC took {}", count(safepoints.gc_count), duration(safepoints.gc_total))
        }
    });
    let waits =
        safepoints.time_to_safepoint.zip(safepoints.slowest_to_reach).map(|(waits, slowest)| {
            format!(
                "waiting for threads to stop took p99 {}, max {} ({})",
                duration(waits.p99),
                duration(waits.max),
                units::position(trace, slowest.position)
            )
        });
    Section::new(
        if trace.info.vm.terms().safepoint == "suspension" { "Suspensions" } else { "Safepoints" },
        [Block::Line(
            clauses([Some(others), of_gc, waits]) + &sampling(report, Signal::Safepoints),
        )],
    )
}
