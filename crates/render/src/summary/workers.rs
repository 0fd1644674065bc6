//! The sections about how well pauses kept their workers busy.

use std::cmp::Reverse;

use gcscope_analyze::{Parallelism, PauseWork, Report, SerialStretch, StageTime, short_type};
use gcscope_model::{Name, Trace};

use super::{clauses, list};
use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{self, count, counted, duration, percent};

pub(crate) const NO_STAGE: &str = "(no stage)";
const MAX_STAGES: usize = 4;
const MAX_PAUSES: usize = 3;

pub(super) fn workers(report: &Report<'_>) -> Option<Section> {
    let work = report.work.as_ref().filter(|work| work.packets > 0)?;
    let Some(found) = &work.parallelism else {
        let why = match report.trace.info.short_packets_omitted {
            true => "short packets were not recorded",
            false => "no pause has all of its packets",
        };
        return Section::new("Workers", [Block::Line(format!("efficiency is unknown: {why}"))]);
    };
    let tables = [stages(report.trace, found), Some(slowest(report.trace, found))];
    let tables = Block::Tables(tables.into_iter().flatten().collect());
    Section::new("Workers", [Block::Line(overview(found)), tables])
}

fn overview(found: &Parallelism) -> String {
    let time = &found.time;
    let varies = found.pauses.iter().any(|pause| pause.workers != found.workers);
    let waiting = match time.waiting {
        0 => String::new(),
        waiting => format!(", {} of it looking for work", duration(waiting)),
    };
    clauses([
        Some(format!(
            "{} efficient in {}: {:.1} of {}{} busy on average",
            percent(time.efficiency()),
            counted(found.pauses.len() as u64, "pause"),
            time.busy_workers(),
            if varies { "up to " } else { "" },
            counted(found.workers, "worker"),
        )),
        Some(format!("idle for {}{waiting}", duration(time.idle()))),
        Some(format!(
            "no packet ran for {} of {}",
            duration(time.unattended),
            duration(time.elapsed)
        )),
        (found.damaged_pauses > 0)
            .then(|| format!("{} left out", counted(found.damaged_pauses, "damaged pause"))),
    ])
}

pub(super) fn stage_name(trace: &Trace, stage: Option<Name>) -> &str {
    stage.map_or(NO_STAGE, |stage| trace.text(stage))
}

fn stages(trace: &Trace, found: &Parallelism) -> Option<Table> {
    let stages = &found.breakdown.by_stage;
    let row = |StageTime { stage, time, .. }: &StageTime| {
        [stage_name(trace, *stage).to_owned(), duration(time.elapsed), percent(time.efficiency())]
    };
    let columns = [("stage", Left), ("time", Right), ("busy", Right)];
    let has_names = stages.iter().any(|found| found.stage.is_some());
    has_names.then(|| Table::new(columns, stages.iter().take(MAX_STAGES).map(row)))
}

fn slowest(trace: &Trace, found: &Parallelism) -> Table {
    let mut pauses: Vec<&PauseWork> = found.pauses.iter().collect();
    pauses.sort_by_key(|work| Reverse(work.time.elapsed));
    let row = |work: &&PauseWork| {
        [
            units::position(trace, work.pause.position),
            duration(work.time.elapsed),
            count(work.packets),
            percent(work.time.efficiency()),
            percent(work.time.serial_share()),
        ]
    };
    let columns = [
        ("slowest", Left),
        ("time", Right),
        ("packets", Right),
        ("busy", Right),
        ("serial", Right),
    ];
    Table::new(columns, pauses.iter().take(MAX_PAUSES).map(row))
}

/// With one worker, everything is serial and nothing is to be learnt.
pub(super) fn serial(report: &Report<'_>) -> Option<Section> {
    let trace = report.trace;
    let found = report.work.as_ref()?.parallelism.as_ref().filter(|found| found.workers > 1)?;
    let longest = found.breakdown.longest_serial.first()?;
    let alone = found.breakdown.serial_by_short_type(trace).into_iter().map(|work| {
        format!("{} {}", packet_in_stage(trace, work.packet_type, work.stage), duration(work.time))
    });
    let share = percent(found.time.serial_share());
    let overview = format!("one worker ran alone for {share} of the time: {}", list(alone, 3));
    Section::new("Serial", [overview, stretch(trace, longest)].map(Block::Line))
}

pub(crate) fn packet_in_stage(trace: &Trace, packet_type: Name, stage: Option<Name>) -> String {
    let name = short_type(trace.text(packet_type));
    stage.map_or(name.to_owned(), |stage| format!("{name} in {}", trace.text(stage)))
}

fn stretch(trace: &Trace, stretch: &SerialStretch) -> String {
    let packets = match stretch.packets {
        1 => String::new(),
        several => format!("{} packets, mostly ", count(several)),
    };
    format!(
        "longest {} at {}: {packets}{}, pause at {}",
        duration(stretch.busy),
        units::instant(trace, stretch.interval.start),
        packet_in_stage(trace, stretch.packet_type, stretch.stage),
        units::position(trace, stretch.position)
    )
}
