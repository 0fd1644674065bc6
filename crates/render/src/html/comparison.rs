//! The views of a comparison: its summary, from which each metric and each run can be opened.

use gcscope_analyze::check::Outcome;
use gcscope_analyze::compare::{Comparison, Verdict};

use super::document::{Card, Grid, Item, Tile, View};
use super::overlay::{self, Group, Member};
use super::text::{Badge, Piece, Shown, Text};
use super::{findings, metric};
use crate::compare::wording;
use crate::page::Align::{Left, Right};
use crate::page::{Block, Page, Section, Table};
use crate::summary::words;
use crate::units::{count, duration};

const ID: &str = "comparison";

/// The summary comes first.
pub(super) fn views(
    page: &Page,
    comparison: &Comparison<'_>,
    sides: &[Group<'_>; 2],
    most: usize,
) -> Vec<View> {
    let mut view = View::new(ID, &page.title, &page.subtitle);
    let tone = match comparison.outcome {
        Outcome::Pass => "good",
        Outcome::Undecided => "unknown",
        Outcome::Fail => "critical",
    };
    // The first card names every metric.
    let linked = |line: &str| Text::plain(line).with_more_at(&Card::id(ID, "Metrics"));
    let mut lead = page.lead.iter().peekable();
    if let Some(Block::Line(answer) | Block::Warning(answer)) = lead.peek() {
        view.verdict = Some((tone, linked(answer)));
        lead.next();
    }
    view.lead = lead.filter_map(|line| Item::of(line, &linked)).collect();

    let has_tables =
        |section: &&Section| section.blocks.iter().any(|block| matches!(block, Block::Tables(_)));
    let (tables, prose): (Vec<_>, Vec<_>) = page.sections.iter().partition(has_tables);
    let mut of_metrics = Vec::new();
    for section in tables {
        let mut grid = |table: &Table| {
            let mut grid = Grid::of(table, &cell);
            if section.label == "Metrics" {
                of_metrics = link_metrics(table, &mut grid);
            }
            Some(grid)
        };
        let item = |block: &Block| match block {
            Block::Tables(all) => Item::grids(all.iter().map(&mut grid)),
            other => Item::plain(other),
        };
        view.cards.extend(Card::new(section.label, section.blocks.iter().filter_map(item)));
    }
    for (own, row) in of_metrics.iter_mut().zip(&comparison.rows) {
        own.subtitle = Shown::new(reason(page, &wording::metric(row.metric)).unwrap_or_default());
        metric::fill(own, row, sides, most);
    }
    let to_runs = |line: &str| Text::plain(line).with_more_at(&Card::id(ID, "Runs"));
    let details = prose.iter().filter_map(|section| Item::fact(section, &to_runs));
    let cards = [
        overlay::card(sides, most),
        Card::new("Runs", Item::grids([Some(runs(sides))])),
        Card::new("Details", details),
    ];
    view.cards.extend(cards.into_iter().flatten());
    std::iter::once(view).chain(of_metrics).collect()
}

/// What the summary says stood in the way of a verdict on `metric`.
fn reason(page: &Page, metric: &str) -> Option<String> {
    let reasons = page.sections.iter().find(|section| section.label == "Reasons")?;
    reasons.blocks.iter().find_map(|block| {
        let Block::Line(line) = block else { return None };
        let (names, reason) = line.split_once(": ")?;
        names.split(", ").any(|name| name == metric).then(|| format!("On the verdict: {reason}."))
    })
}

/// Makes the name in each row a link to a new view, which opens with the rest of that row.
fn link_metrics(table: &Table, grid: &mut Grid) -> Vec<View> {
    let rows = table.rows.iter().zip(&mut grid.rows).zip(1..);
    let view = |((row, cells), number): ((&Vec<String>, &mut Vec<Text>), usize)| {
        let mut view = View::new(&format!("metric-{number}"), &row[0], "");
        cells[0] = Piece::Link(Shown::new(&row[0]), view.id.clone()).into();
        let columns = table.columns.iter().zip(row).skip(1).filter(|(_, text)| !text.is_empty());
        let tile = |(&(label, _), text): (&(&str, _), &String)| Tile {
            label: label.to_owned(),
            value: cell(text),
            note: String::new(),
        };
        view.tiles = columns.map(tile).collect();
        view
    };
    rows.map(view).collect()
}

fn runs(sides: &[Group<'_>]) -> Grid {
    let row = |run: &Member<'_>| {
        let (report, pauses) = (run.report, run.report.pauses.as_ref());
        let known = |figure: Option<String>| Text::plain(figure.as_deref().unwrap_or("unknown"));
        let answer = Shown::new(words(report.diagnosis.verdict.answer.name()));
        let causes: Vec<_> = report.diagnosis.causes().map(|found| found.id.title()).collect();
        [
            run.linked_name(),
            known(report.span.map(|span| duration(span.length()))),
            known(pauses.map(|pauses| count(pauses.count))),
            known(pauses.and_then(|pauses| Some(duration(pauses.percentiles?.max)))),
            Piece::Badge(Badge { tone: findings::tone(report), text: answer }).into(),
            Text::plain(if causes.is_empty() { "none".to_owned() } else { causes.join(", ") }),
        ]
    };
    let columns = [
        ("run", Left),
        ("length", Right),
        ("pauses", Right),
        ("longest", Right),
        ("verdict", Left),
        ("findings", Left),
    ];
    Grid::new("Runs", columns, sides.iter().flat_map(|side| &side.runs).map(row))
}

/// Verdicts stand out in colour.
fn cell(text: &str) -> Text {
    let tones = [
        (Verdict::Worse, "critical"),
        (Verdict::Better, "good"),
        (Verdict::Inconclusive, "unknown"),
    ];
    match tones.into_iter().find(|(verdict, _)| text.eq_ignore_ascii_case(verdict.name())) {
        Some((verdict, tone)) => {
            Piece::Badge(Badge { tone, text: Shown::new(verdict.name()) }).into()
        }
        None => Text::plain(text),
    }
}
