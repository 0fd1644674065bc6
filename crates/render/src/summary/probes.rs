//! The sections that only a recording has: its other probes, and the recorder's notes.

use gcscope_analyze::Report;

use super::list;
use crate::page::{Block, Section};
use crate::units::{count, counted, duration};

const MOST_LISTED: usize = 12;

pub(super) fn probes(report: &Report<'_>) -> Option<Section> {
    let (probes, trace) = (report.probes.as_ref()?, report.trace);
    let spans = probes.spans.iter().take(MOST_LISTED).map(|spans| {
        format!(
            "{}: {} took {}, median {}, p99 {}, longest {}",
            trace.text(spans.name),
            counted(spans.count, "span"),
            duration(spans.total),
            duration(spans.percentiles.p50),
            duration(spans.percentiles.p99),
            duration(spans.percentiles.max),
        )
    });
    let hits =
        probes.hits.iter().map(|&(name, hits)| format!("{} {}", trace.text(name), count(hits)));
    let hits = (hits.len() > 0).then(|| format!("hits: {}", list(hits, MOST_LISTED)));
    Section::new("Probes", spans.chain(hits).map(Block::Line))
}

pub(super) fn notes(report: &Report<'_>) -> Option<Section> {
    Section::new("Recording", report.trace.info.notes.iter().cloned().map(Block::Line))
}
