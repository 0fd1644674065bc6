//! The sections on CPU time and on the general counters.

use gcscope_analyze::{CounterSummary, Cpu, Report};
use gcscope_model::Unit;

use super::{list, words};
use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{bytes, cores, count, duration, whole_percent};

/// Of the process's CPU time or, where that is unknown, of one processor.
const NOTABLE_SHARE: f64 = 0.2;

/// Whether the collector cost much that its pauses do not show.
pub(super) fn hides_from_pauses(report: &Report<'_>) -> bool {
    let cpu = report.cpu.unwrap_or_default();
    let works_beside = report.trace.cpu.iter().any(|used| used.gc.is_some());
    works_beside
        && cpu.gc_share.or(cpu.gc_cores) >= Some(NOTABLE_SHARE)
        && cpu.gc.zip(cpu.in_pauses).is_none_or(|(all, in_pauses)| in_pauses < all / 2)
}

pub(super) fn cpu(report: &Report<'_>) -> Option<Section> {
    let cpu = report.cpu.unwrap_or_default();
    let of_pauses = report.pauses.as_ref().and_then(|pauses| pauses.cpu).map(|cpu| {
        let [user, system, real] = [cpu.user, cpu.system, cpu.real].map(duration);
        format!("in pauses: user {user}, system {system}, real {real}")
    });
    let parts = [
        (cpu.in_pauses.filter(|_| of_pauses.is_none()), "in pauses"),
        (cpu.assists, "in assists by the program's threads"),
        (cpu.idle, "on idle processors"),
    ];
    let parts =
        parts.iter().filter_map(|(time, what)| Some(format!("{} {what}", duration((*time)?))));
    let parts = Some(parts.collect::<Vec<_>>().join(", ")).filter(|parts| !parts.is_empty());
    let lines = [total(cpu), parts.map(|parts| format!("GC spent {parts}")), of_pauses];
    Section::new("CPU", lines.into_iter().flatten().map(Block::Line))
}

fn total(cpu: Cpu) -> Option<String> {
    let share = cpu.gc_share.map(|it| format!("{} of the process's CPU time", whole_percent(it)));
    let rates: Vec<_> = cpu.gc_cores.map(cores).into_iter().chain(share).collect();
    let program = cpu.program.map(|time| format!(", the program {}", duration(time)));
    let (rates, program) = (rates.join(", "), program.unwrap_or_default());
    Some(match cpu.gc {
        Some(gc) if rates.is_empty() => format!("GC used {}", duration(gc)),
        Some(gc) => format!("GC used {} ({rates}){program}", duration(gc)),
        None if rates.is_empty() => return None,
        None => format!("GC used {rates}, in the {} that was measured", duration(cpu.measured?)),
    })
}

pub(super) fn counters(report: &Report<'_>) -> Option<Section> {
    let trace = report.trace;
    let name = |found: &CounterSummary| {
        let own = words(trace.text(found.counter.name));
        found.owner.label().map_or(own.clone(), |owner| format!("{}: {own}", trace.text(owner)))
    };
    let (states, numbers): (Vec<_>, Vec<_>) =
        report.counters.iter().partition(|found| found.counter.unit == Unit::Text);
    let rows = numbers.iter().map(|&found| {
        let [total, max] = [found.total, found.max]
            .map(|value| value.map(|it| amount(it, found.counter.unit)).unwrap_or_default());
        [name(found), count(found.samples), total, max]
    });
    let columns = [("counter", Left), ("samples", Right), ("total", Right), ("max", Right)];
    let table = (rows.len() > 0).then(|| Block::Tables(vec![Table::new(columns, rows)]));
    let states = states.iter().map(|&found| {
        let each = found.words.iter().map(|&(it, n)| format!("{} ({}×)", trace.text(it), count(n)));
        format!("{}: {}", name(found), list(each, 4))
    });
    Section::new("Counters", table.into_iter().chain(states.map(Block::Line)))
}

fn amount(value: i64, unit: Unit) -> String {
    match (u64::try_from(value), unit) {
        (Ok(value), Unit::Bytes) => bytes(value),
        (Ok(_), Unit::Nanoseconds) => duration(value),
        (Ok(value), _) => count(value),
        (Err(_), _) => value.to_string(),
    }
}
