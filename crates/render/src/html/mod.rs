//! The report as one web page that needs nothing else. The template is in `templates/`, and the
//! script that draws the charts in `script/`.

mod budget;
mod chart;
mod columns;
mod comparison;
mod curves;
mod details;
mod document;
mod facts;
mod findings;
mod lanes;
mod ledger;
mod lists;
mod metric;
mod names;
mod overlay;
mod overview;
mod quotes;
mod run;
mod spots;
mod tables;
mod text;
mod timeline;
pub(crate) mod trade_off;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use askama::Template;
use gcscope_analyze::compare::Comparison;
use gcscope_analyze::{Report, RunSummary, rank};

use self::chart::colour::{BLUE, ORANGE};
use self::document::{Document, View};
use self::overlay::{Group, Member};
use self::quotes::Quotes;
use crate::page::Page;
use crate::summary::summarize;

/// How many runs get a view of their own. The overview lists the others too.
const MAX_DETAILED: usize = 50;
/// The bytes of the whole page, with a margin below 10 MB. Pauses get what the rest leaves.
const PAGE_BYTES: usize = 9_700_000;
const CHART_BYTES: usize = 3_200_000;
const QUOTE_BYTES: usize = 1_200_000;
/// The number of points that one series may have.
const MAX_POINTS: usize = 200_000;

/// Given the name of a source and ranges of line numbers, fetches those lines or says why not.
pub type FetchLines<'a> =
    dyn Fn(&str, &[RangeInclusive<u64>]) -> io::Result<BTreeMap<u64, String>> + 'a;

/// Writes one page with charts, and with the lines of the input that it points to.
pub fn write_html(
    reports: &[Report<'_>],
    fetch: &FetchLines<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let pages = summarize(reports, true);
    let summaries: Vec<RunSummary> = reports.iter().map(RunSummary::of).collect();
    let order = rank(&summaries).into_iter().take(MAX_DETAILED);
    let runs: Vec<_> = order.map(|at| (run::id(at), &reports[at], &pages[at])).collect();
    let overview = |most| {
        let view = || overview::view(reports, &summaries, runs.len(), most);
        (reports.len() > 1).then(view).into_iter().collect()
    };
    write_document("All runs", overview, &runs, fetch, out)
}

/// Writes `page`, which sums up `comparison`, with a view for each of its metrics and runs.
pub(crate) fn write_comparison(
    comparison: &Comparison<'_>,
    page: &Page,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut names = names::distinct(&[&comparison.base.runs[..], &comparison.new.runs].concat());
    let sides = [("base", BLUE, &comparison.base), ("new", ORANGE, &comparison.new)];
    let sides = sides.map(|(side, colour, all)| {
        let runs = all.runs.iter().zip(names.drain(..all.runs.len())).zip(1..);
        let runs = runs.map(|((&report, name), number)| Member {
            report,
            name: format!("{side} {number}: {name}"),
            view: (number <= MAX_DETAILED / 2).then(|| format!("{side}-{number}")),
        });
        Group { name: side.to_owned(), colour, runs: runs.collect() }
    });
    let pages = sides.iter().flat_map(|side| &side.runs).filter_map(|run| {
        let id = run.view.clone()?;
        let page = summarize(std::slice::from_ref(run.report), true).pop()?;
        let title = format!("{}: {}", id.replace('-', " "), page.title);
        Some((id, run.report, Page { title, ..page }))
    });
    let pages: Vec<_> = pages.collect();
    let runs: Vec<_> = pages.iter().map(|(id, run, page)| (id.clone(), *run, page)).collect();
    let front = |most| comparison::views(page, comparison, &sides, most);
    let no_lines = "a comparison does not quote its inputs, but `gcscope report` does";
    write_document("Comparison", front, &runs, &|_, _| Err(io::Error::other(no_lines)), out)
}

/// Writes the views that `front` builds with so many points to a series, and then one for each of
/// `runs`. `home` names the first.
fn write_document(
    home: &'static str,
    front: impl Fn(usize) -> Vec<View>,
    runs: &[(String, &Report<'_>, &Page)],
    fetch: &FetchLines<'_>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let build = |most| {
        let mut views = front(most);
        let alone = views.is_empty();
        let mut spots = Vec::new();
        for (id, report, page) in runs {
            let (view, own) = run::view(id, report, page, most, alone);
            spots.push((views.len(), own));
            views.push(view);
        }
        let bytes = views.iter().map(View::chart_bytes).sum();
        ((views, spots), bytes)
    };
    let ((mut views, mut spots), _) =
        budget::fitted(CHART_BYTES, MAX_POINTS / runs.len().max(1), build);

    let wanted = spots.iter().flat_map(|(_, run)| run.to_quote().map(|at| (run.report.trace, at)));
    let quotes = Quotes::fetch(wanted, fetch);
    for (view, run) in &mut spots {
        views[*view].data = Some(run.data(&quotes, QUOTE_BYTES / runs.len()));
    }

    let mut document = Document::new(home, views);
    let mut room = PAGE_BYTES.saturating_sub(document.render().map_err(io::Error::other)?.len());
    // What short runs leave of their share goes to the longer ones.
    spots.sort_by_key(|(_, run)| run.report.trace.pauses.rows().len());
    for (done, (view, run)) in spots.iter_mut().enumerate() {
        let ledger = ledger::of(run, room / (runs.len() - done));
        room = room.saturating_sub(ledger.len());
        document.views[*view].ledger = Some(ledger);
    }
    document.write_into(out)
}
