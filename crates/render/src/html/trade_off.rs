//! The pages that weigh memory against what GC costs.

use std::io::{self, Write};

use askama::Template;
use gcscope_analyze::size::{Forecast, Prediction, Service, Sizes};
use gcscope_analyze::tune::{Candidate, Tuning};

use super::MAX_DETAILED;
use super::chart::colour::{BLUE, GREEN, GREY, ORANGE, RED};
use super::chart::{Chart, Figure, Mark, Plot, Scale, Unit, millionths};
use super::document::{Card, Document, Item, View};
use super::text::{Piece, Shown, Text};
use crate::page::{Block, Page};
use crate::tune::summary::{describe_change, family};

/// `pages` are one for each service, after a table of them if there are several.
pub(crate) fn write_sizes(sizes: &Sizes, pages: &[Page], out: &mut dyn Write) -> io::Result<()> {
    let (table, own) = pages.split_at(pages.len() - sizes.services.len());
    let own = own.iter().zip(&sizes.services).zip(1..=MAX_DETAILED);
    let own = own.map(|((page, service), number)| {
        view(&format!("service-{number}"), page, curves(service, sizes))
    });
    let own: Vec<View> = own.collect();
    let mut views = Vec::from_iter(table.iter().map(|page| view("services", page, Vec::new())));
    for item in views.iter_mut().flat_map(|view| &mut view.lead) {
        let Item::Grids(grids) = item else { continue };
        let rows = grids.iter_mut().flat_map(|grid| &mut grid.rows);
        for ((row, service), view) in rows.zip(&sizes.services).zip(&own) {
            row[0] = Piece::Link(Shown::new(&service.name), view.id.clone()).into();
        }
    }
    views.extend(own);
    Document::new("All services", views).write_into(out)
}

pub(crate) fn write_tuning(tuning: &Tuning, page: &Page, out: &mut dyn Write) -> io::Result<()> {
    let figures = vec![
        scatter(tuning, "Wall time", Candidate::wall),
        scatter(tuning, "CPU time", Candidate::cpu),
        scatter(tuning, "Total pause", Candidate::pause_total),
        scatter(tuning, "Longest pause", Candidate::pause_max),
    ];
    Document::new("Tuning", vec![view("tuning", page, figures)]).write_into(out)
}

/// Every candidate that worked, against its peak memory.
fn scatter(
    tuning: &Tuning,
    title: &'static str,
    time: fn(&Candidate) -> Option<i64>,
) -> Option<Figure> {
    let point = |it: &Candidate| Some((it.peak_resident()? as i64, time(it)?));
    let plot = |name: &str, colour, all: Vec<&Candidate>| {
        let mut all = Vec::from_iter(
            all.into_iter().filter(|it| it.failure().is_none() && point(it).is_some()),
        );
        all.sort_by_key(|it| point(it));
        let mut plot = Plot::new(name, Mark::Dots, colour, all.iter().filter_map(|it| point(it)));
        plot.describe_each((0..all.len()).map(Some), |at| describe_change(&all[at].change));
        plot
    };
    let (given, others) = tuning.candidates.split_first()?;
    let families = std::collections::BTreeSet::from_iter(others.iter().map(family));
    let colours = (0..RED).cycle();
    let of_family = |(name, colour)| {
        plot(name, colour, others.iter().filter(|it| family(it) == name).collect())
    };
    let plots = families.into_iter().zip(colours).map(of_family).chain([plot(
        "as given",
        RED,
        vec![given],
    )]);
    let (x, y) = (Scale::linear(Unit::Bytes, "peak memory"), Scale::linear(Unit::Duration, title));
    let mut chart = Chart::new(x, y, plots.collect());
    chart.posts.extend(tuning.recommended().and_then(point).map(|(x, _)| (x, Shown::new("best"))));
    chart.figure(title, None)
}

/// `page` with `figures` before its sections.
fn view(id: &str, page: &Page, figures: Vec<Option<Figure>>) -> View {
    let mut view = View::new(id, &page.title, &page.subtitle);
    let mut lead = page.lead.iter().peekable();
    view.verdict = match lead.peek() {
        Some(Block::Line(answer)) => Some(("good", Text::plain(answer))),
        Some(Block::Warning(answer)) => Some(("unknown", Text::plain(answer))),
        _ => None,
    };
    view.lead = lead.skip(usize::from(view.verdict.is_some())).filter_map(Item::plain).collect();
    let sections = page.sections.iter();
    let sections = sections.map(|it| Card::new(it.label, it.blocks.iter().filter_map(Item::plain)));
    let charts = Card::new("Cost against memory", Item::figures(figures));
    view.cards = std::iter::once(charts).chain(sections).flatten().collect();
    view
}

fn curves(service: &Service, sizes: &Sizes) -> Vec<Option<Figure>> {
    let run = &sizes.runs[service.deciding];
    let line = |name, mark, colour, is_safe: Option<bool>, value: fn(Forecast) -> Option<i64>| {
        let shown = run.curve.iter().filter(|at| is_safe.is_none_or(|it| at.fits.is_some() == it));
        let point = move |at: &Prediction| Some((at.heap as i64, value(at.forecast?)?));
        Plot::new(name, mark, colour, shown.filter_map(point))
    };
    let chart = |y, plots| {
        let mut chart = Chart::new(Scale::linear(Unit::Bytes, "heap"), y, plots);
        let posts = [
            ("smallest safe", run.min_heap),
            ("recommended", service.recommended.as_ref().ok().map(|it| it.heap)),
        ];
        chart
            .posts
            .extend(posts.iter().filter_map(|&(name, at)| Some((at? as i64, Shown::new(name)))));
        chart
    };
    let share = |it: Forecast| it.overhead.map(millionths);
    let now = run.heap.zip(run.overhead).map(|(heap, share)| (heap as i64, millionths(share)));
    let plots = vec![
        line("predicted", Mark::Curve, BLUE, Some(true), share),
        line("too near the live set to trust", Mark::Dots, ORANGE, Some(false), share),
        Plot::new("measured", Mark::Dots, GREEN, now.filter(|_| !run.curve.is_empty()).into_iter()),
    ];
    let mut cost = chart(Scale::linear(Unit::Share, "GC's share of the time"), plots);
    cost.rules.push((millionths(sizes.max_overhead), Shown::new("goal")));
    let plots = vec![
        line("high", Mark::Dashes, GREY, None, |it| Some(it.pauses?.1)),
        line("low", Mark::Line, GREY, None, |it| Some(it.pauses?.0)),
    ];
    let pauses = chart(Scale::linear(Unit::Duration, "total pause"), plots);
    vec![
        cost.figure("GC's cost by heap size", None),
        pauses.figure("Likely range of total pause", None),
    ]
}
