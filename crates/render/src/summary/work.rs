//! The section about the collector's workers.

use gcscope_analyze::Report;
use gcscope_model::{Coverage, Signal};

use super::list;
use crate::page::{Block, Section};
use crate::units::{counted, duration, percent};

pub(super) fn work(report: &Report<'_>) -> Option<Section> {
    let work = report.work.as_ref()?;
    let sampled = match report.trace.info.coverage.get(Signal::Work) {
        Coverage::Sampled(which) => format!(" ({which})"),
        _ => String::new(),
    };
    let overview = format!(
        "{} took {} on {} in {}{sampled}",
        counted(work.packets, "packet"),
        duration(work.total),
        counted(work.workers, "worker"),
        counted(work.cycles, "collection"),
    );
    let types = work.by_type.iter().map(|group| {
        format!(
            "{} {}",
            report.trace.text(group.key),
            percent(group.total as f64 / work.total.max(1) as f64)
        )
    });
    let types = (types.len() > 0).then(|| Block::Line(list(types, 3)));
    Section::new("Work", std::iter::once(Block::Line(overview)).chain(types))
}
