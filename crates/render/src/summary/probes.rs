//! The sections that only a recording has: its other probes, and the recorder's notes.

use gcscope_analyze::Report;

use super::list;
use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{count, duration};

const MAX_LISTED: usize = 12;

pub(super) fn probes(report: &Report<'_>) -> Option<Section> {
    let (probes, trace) = (report.probes.as_ref()?, report.trace);
    let rows = probes.spans.iter().map(|spans| {
        let (name, times) = (trace.text(spans.name).to_owned(), spans.percentiles);
        let [total, p50, p99, max] = [spans.total, times.p50, times.p99, times.max].map(duration);
        [name, count(spans.count), total, p50, p99, max]
    });
    let columns = [
        ("span", Left),
        ("count", Right),
        ("total", Right),
        ("p50", Right),
        ("p99", Right),
        ("max", Right),
    ];
    let spans = (rows.len() > 0).then(|| Block::Tables(vec![Table::new(columns, rows)]));
    let hits =
        probes.hits.iter().map(|&(name, hits)| format!("{} {}", trace.text(name), count(hits)));
    let hits = (hits.len() > 0).then(|| format!("hits: {}", list(hits, MAX_LISTED)));
    Section::new("Probes", spans.into_iter().chain(hits.map(Block::Line)))
}

pub(super) fn notes(report: &Report<'_>) -> Option<Section> {
    Section::new("Recording", report.trace.info.notes.iter().cloned().map(Block::Line))
}
