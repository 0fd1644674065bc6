//! The report as one web page that needs nothing else. The template is in `templates/`, and the
//! script that draws the charts in `script/`.

mod chart;
mod comparison;
mod curves;
mod document;
mod facts;
mod findings;
mod lanes;
mod overlay;
mod overview;
mod quotes;
mod run;
mod spots;
mod tables;
mod text;
mod timeline;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::RangeInclusive;

use askama::Template;
use gcscope_analyze::compare::Comparison;
use gcscope_analyze::{Report, Standing, rank};

use self::chart::colour::{BLUE, ORANGE};
use self::document::{Document, View};
use self::quotes::Quotes;
use crate::page::Page;
use crate::summary::summarize;

/// How many runs get a view of their own. The overview lists the others too.
const MAX_DETAILED: usize = 50;
/// The bytes that chart data and quoted lines may take, which leaves room for the rest in 10 MB.
const CHART_BYTES: usize = 6_000_000;
const QUOTE_BYTES: usize = 1_200_000;
/// The range of the number of points that one series may have.
const MAX_POINTS: usize = 200_000;
const MIN_POINTS: usize = 40;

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
    let standings: Vec<Standing> = reports.iter().map(Standing::of).collect();
    let order = rank(&standings);
    let detailed = &order[..order.len().min(MAX_DETAILED)];
    let mut spots = Vec::new();
    let mut views = within_budget(reports.len(), |most| {
        let alone = reports.len() == 1;
        let of_run = |&index: &usize| run::view(index, &reports[index], &pages[index], most, alone);
        let mut views: Vec<View>;
        (views, spots) = detailed.iter().map(of_run).unzip();
        views.extend((!alone).then(|| overview::view(reports, &standings, detailed.len(), most)));
        views
    });
    let wanted = spots.iter().flat_map(|run| run.to_quote().map(|at| (run.report.trace, at)));
    let quotes = Quotes::fetch(wanted, fetch);
    for (view, run) in views.iter_mut().zip(spots) {
        view.data = Some(run.into_data(&quotes, QUOTE_BYTES / detailed.len()));
    }
    // The overview opens first.
    views.rotate_right(usize::from(reports.len() > 1));
    Document::new(views).write_into(out)
}

/// Writes `page`, which sums up `comparison`, with the curves of its runs laid over each other.
pub(crate) fn write_comparison(
    comparison: &Comparison<'_>,
    page: &Page,
    out: &mut dyn Write,
) -> io::Result<()> {
    let sides = [("base", BLUE, &comparison.base), ("new", ORANGE, &comparison.new)]
        .map(|(name, colour, side)| overlay::Group::new(name, colour, side.runs.iter().copied()));
    let runs = comparison.base.runs.len() + comparison.new.runs.len();
    let views =
        within_budget(runs, |most| vec![comparison::view(page, comparison.outcome, &sides, most)]);
    Document::new(views).write_into(out)
}

/// Builds views with ever fewer points to a series, until their charts fit. Short series stay whole.
fn within_budget(runs: usize, mut build: impl FnMut(usize) -> Vec<View>) -> Vec<View> {
    let mut most = MAX_POINTS / runs.clamp(1, MAX_DETAILED);
    loop {
        let views = build(most);
        let bytes: usize = views.iter().map(View::chart_bytes).sum();
        if bytes <= CHART_BYTES || most == MIN_POINTS {
            return views;
        }
        let fitting = most as f64 * 0.75 * CHART_BYTES as f64 / bytes as f64;
        most = (fitting as usize).max(MIN_POINTS);
    }
}
