//! The section on what the machine did.

use gcscope_analyze::{Report, Scheduling, States};
use gcscope_model::figures::cpus;

use super::clauses;
use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{bytes, count, counted, duration, whole_percent};

const MAX_TYPES: usize = 5;

/// Unless it is to be `full`, it is one line.
pub(super) fn machine(report: &Report<'_>, full: bool) -> Option<Section> {
    let found = report.scheduling.as_ref()?;
    let mut blocks = Vec::from_iter(in_pauses(report, found).map(Block::Line));
    if full {
        let lines = [cpu(found), memory(report, found)];
        blocks.extend(lines.into_iter().filter(|line| !line.is_empty()).map(Block::Line));
        blocks.extend(packets(found));
    }
    Section::new("Machine", blocks)
}

fn in_pauses(report: &Report<'_>, found: &Scheduling) -> Option<String> {
    let all = report.pauses.as_ref().map(|pauses| pauses.count).filter(|&count| count > 0)?;
    let Some(states) = found.in_pauses else {
        return Some(
            "what threads did in pauses is unknown: none could be timed well enough".into(),
        );
    };
    let which = match found.pauses.len() as u64 {
        split if split < all => format!("{} of {}", count(split), counted(all, "pause")),
        _ => "pauses".to_owned(),
    };
    let whose =
        if found.are_dedicated == Some(true) { "GC threads" } else { "the program's threads" };
    let throttled =
        found.quota.map(|_| format!(" were throttled for {},", duration(states.throttled)));
    let [running, waiting, blocked] =
        [states.running, states.waiting, states.blocked].map(duration);
    Some(format!(
        "in {which}, {whose} ran for {running},{} waited {waiting} for a CPU, and were blocked for {blocked}, summed over threads",
        throttled.unwrap_or_default()
    ))
}

fn cpu(found: &Scheduling) -> String {
    let others = found.others_share.zip(found.cpus).map(|(share, cpus)| {
        format!(
            "other processes used {} of its {}",
            whole_percent(share),
            counted(cpus.into(), "CPU")
        )
    });
    let quota = found.quota.map(|quota| {
        let (throttled, periods) =
            (count(quota.throttled_periods), counted(quota.periods, "period"));
        format!("limited to {}, and throttled in {throttled} of {periods}", cpus(quota.millicpus))
    });
    clauses([quota, others])
}

fn memory(report: &Report<'_>, found: &Scheduling) -> String {
    clauses([
        report.trace.info.memory_limit.map(|limit| format!("memory limit {}", bytes(limit))),
        found.swapped.filter(|&it| it > 0).map(|it| format!("up to {} in swap", bytes(it))),
        found
            .major_faults
            .map(|faults| format!("{} in pauses", counted(faults, "major page fault"))),
    ])
}

fn packets(found: &Scheduling) -> Option<Block> {
    let row = |name: &str, states: States| {
        let [running, without_cpu, blocked] =
            [states.running, states.without_cpu(), states.blocked].map(duration);
        [name.to_owned(), running, without_cpu, blocked]
    };
    let all = row("all packets", found.in_packets()?);
    let types = found.packets.iter().take(MAX_TYPES);
    let rows = types.map(|(name, states)| row(name, *states));
    let columns =
        [("packet", Left), ("running", Right), ("waiting for a CPU", Right), ("blocked", Right)];
    Some(Block::Tables(vec![Table::new(columns, [all].into_iter().chain(rows))]))
}
