//! The section about fragmentation and compactions.

use gcscope_analyze::{Compactions, FragmentationSummary, Report};
use gcscope_model::Trace;

use super::{clauses, list};
use crate::page::{Block, Section};
use crate::units::{bytes, count, counted, duration};

pub(super) fn fragmentation(report: &Report<'_>) -> Option<Section> {
    let lines = [
        report.fragmentation.as_ref().map(estimates),
        report.compactions.as_ref().map(|found| compactions(report.trace, found)),
    ];
    Section::new("Fragments", lines.into_iter().flatten().map(Block::Line))
}

fn estimates(found: &FragmentationSummary) -> String {
    let in_pieces = found.worst_macro.and_then(|worst| {
        let (unusable, free) = (bytes(worst.macro_?), bytes(worst.free));
        Some(format!("at worst {unusable} of {free} free old space in pieces too small to use"))
    });
    let in_holes = found.max_micro.map(|most| format!("up to {} lost in tiny holes", bytes(most)));
    clauses([in_pieces, in_holes])
}

fn compactions(trace: &Trace, found: &Compactions) -> String {
    let reasons: Vec<String> = found
        .by_reason
        .iter()
        .filter_map(|group| Some(format!("{} {}", count(group.count), trace.text(group.key?))))
        .collect();
    let reasons = (!reasons.is_empty()).then(|| format!(": {}", list(reasons.into_iter(), 2)));
    format!(
        "{} took {}{}",
        counted(found.count, "compaction"),
        duration(found.total),
        reasons.unwrap_or_default()
    )
}
