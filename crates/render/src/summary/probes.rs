//! The sections that only a recording has: its other probes, and the recorder's notes.

use gcscope_analyze::Report;
use gcscope_model::{Coverage, Signal};

use super::list;
use crate::page::Align::{Left, Right};
use crate::page::{Block, Section, Table};
use crate::units::{count, counted, duration};

const MAX_LISTED: usize = 12;
/// How many locks the short report shows, and how many the full one.
const MAX_LOCKS: [usize; 2] = [3, 20];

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
    let is_sampled = matches!(trace.info.coverage.get(Signal::Work), Coverage::Sampled(_));
    let caveat =
        is_sampled.then(|| "hits inside the packets that were left out may be missing".into());
    Section::new("Probes", spans.into_iter().chain(hits.into_iter().chain(caveat).map(Block::Line)))
}

pub(super) fn locks(report: &Report<'_>, full: bool) -> Option<Section> {
    let locks = Some(&report.probes.as_ref()?.locks).filter(|locks| !locks.is_empty())?;
    let rows = locks.iter().take(MAX_LOCKS[usize::from(full)]).map(|found| {
        let times = found.percentiles;
        let [total, p50, max] = [found.total, times.p50, times.max].map(duration);
        let in_pauses = found.in_pauses.map_or("unknown".to_owned(), duration);
        let lock = report.trace.text(found.lock).to_owned();
        [lock, count(found.waits), count(found.threads), total, in_pauses, p50, max]
    });
    let columns = [
        ("lock", Left),
        ("waits", Right),
        ("threads", Right),
        ("total", Right),
        ("in pauses", Right),
        ("p50", Right),
        ("max", Right),
    ];
    let overview = format!(
        "{} for {} took {} of thread time",
        counted(locks.iter().map(|found| found.waits).sum(), "wait"),
        counted(locks.len() as u64, "lock"),
        duration(locks.iter().map(|found| found.total).fold(0, i64::saturating_add))
    );
    Section::new("Locks", [Block::Line(overview), Block::Tables(vec![Table::new(columns, rows)])])
}

pub(super) fn notes(report: &Report<'_>) -> Option<Section> {
    Section::new("Recording", report.trace.info.notes.iter().cloned().map(Block::Line))
}
