//! The section about the packets that pauses had to wait for.

use gcscope_analyze::{CriticalWork, Report, short_type};
use gcscope_model::Nanos;

use super::list;
use super::workers::{packet_in_stage, stage_name};
use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{self, count, counted, duration, percent};

const MAX_ROWS: usize = 10;

pub(super) fn critical_path(report: &Report<'_>) -> Option<Section> {
    let (trace, found) = (report.trace, report.work.as_ref()?.parallelism.as_ref()?);
    let share = |time: Nanos, whole: Nanos| percent(time as f64 / whole.max(1) as f64);
    let (path, elapsed) = (found.breakdown.critical_by_short_type(trace), found.time.elapsed);
    let overview = format!(
        "the critical path is the chain of packets that a pause waited for; in {}, {} of the \
         time lay between those packets",
        counted(found.pauses.len() as u64, "pause"),
        share(elapsed - found.breakdown.critical_time(), elapsed)
    );
    let row = |work: &CriticalWork| {
        [
            short_type(trace.text(work.packet_type)).to_owned(),
            stage_name(trace, work.stage).to_owned(),
            count(work.steps),
            duration(work.time),
            share(work.time, elapsed),
        ]
    };
    let columns =
        [("packet", Left), ("stage", Left), ("steps", Right), ("time", Right), ("share", Right)];
    let table = Table::new(columns, path.iter().take(MAX_ROWS).map(row));

    let slowest = found.slowest()?;
    let own = slowest.breakdown.as_ref()?.critical_by_short_type(trace).into_iter().map(|work| {
        format!("{} {}", packet_in_stage(trace, work.packet_type, work.stage), duration(work.time))
    });
    let slowest = format!(
        "in the slowest, {} at {}: {}",
        duration(slowest.time.elapsed),
        units::position(trace, slowest.pause.position),
        list(own, 3)
    );
    let blocks = [Block::Line(overview), Block::Tables(vec![table]), Block::Line(slowest)];
    Section::new("Path", blocks).filter(|_| !path.is_empty())
}
