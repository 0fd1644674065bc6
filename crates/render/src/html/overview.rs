//! The view that lists several runs.

use gcscope_analyze::{Answer, Report, RunSummary, rank};

use super::chart::colour::GREY;
use super::document::{Card, Grid, Item, View};
use super::overlay::{self, Group, Member};
use super::text::{Badge, Piece, Shown, Text};
use super::{findings, names, run};
use crate::page::{Block, Table};
use crate::ranking;
use crate::units::{count, counted};

const MAX_ROWS: usize = 3000;

/// The worst `detailed` runs have views to link to.
pub(super) fn view(
    reports: &[Report<'_>],
    summaries: &[RunSummary],
    detailed: usize,
    most: usize,
) -> View {
    let (page, order) = (ranking::page(summaries), &rank(summaries));
    let mut view = View::new("overview", &page.title, &page.subtitle);
    view.verdict = Some(verdict(reports));
    let table = page.lead.iter().filter_map(|block| match block {
        Block::Tables(tables) => {
            Item::grids([Some(linked(tables.first()?, reports, order, detailed))])
        }
        other => Item::plain(other),
    });
    let rest = (detailed < order.len()).then(|| {
        let listed = match order.len() > MAX_ROWS {
            true => format!(", and the worst {} are listed", count(MAX_ROWS as u64)),
            false => String::new(),
        };
        Item::Line(Text::plain(format!(
            "The worst {detailed} runs have their own view{listed}. For any other, report on its \
             file alone."
        )))
    });
    let runs = Card::new("Runs", rest.into_iter().chain(table));
    view.cards =
        runs.into_iter().chain(overlay::card(&groups(reports, order, detailed), most)).collect();
    view
}

fn verdict(reports: &[Report<'_>]) -> (&'static str, Text) {
    let answering = |answer| {
        reports.iter().filter(|report| report.diagnosis.verdict.answer == answer).count() as u64
    };
    let (problems, unclear) = (answering(Answer::Problem), answering(Answer::CannotTell));
    let all = counted(reports.len() as u64, "run");
    let doubt = (unclear > 0).then(|| format!(" The input cannot tell for {}.", count(unclear)));
    let (tone, text) = match (problems, unclear) {
        (0, 0) => ("good", format!("GC is not a problem in any of the {all}.")),
        (0, _) => ("unknown", format!("No problem was found in the {all}.")),
        _ => {
            let worst = reports.iter().filter_map(|report| report.diagnosis.severity()).max();
            let tone = worst.map_or("warning", |worst| worst.name());
            (tone, format!("GC is a problem in {} of the {all}.", count(problems)))
        }
    };
    (tone, Text::plain(text + &doubt.unwrap_or_default()))
}

/// The ranking, whose rows are in `order`, with verdicts in colour and inputs as links.
fn linked(table: &Table, reports: &[Report<'_>], order: &[usize], detailed: usize) -> Grid {
    let rows =
        table.rows.iter().zip(order).take(MAX_ROWS).enumerate().map(|(rank, (row, &index))| {
            let cells = row.iter().zip(&table.columns).map(|(cell, &(column, _))| {
                let text = Shown::cut(cell, 300);
                Text::from(match column {
                    "verdict" => {
                        Piece::Badge(Badge { tone: findings::tone(&reports[index]), text })
                    }
                    "input" if rank < detailed => Piece::Link(text, run::id(index)),
                    _ => Piece::Plain(text),
                })
            });
            cells.collect()
        });
    Grid { caption: None, columns: table.columns.clone(), rows: rows.collect(), shown: usize::MAX }
}

/// The worst runs each get a colour, and the rest share grey.
fn groups<'a>(reports: &'a [Report<'a>], order: &[usize], detailed: usize) -> Vec<Group<'a>> {
    let names = names::distinct(&Vec::from_iter(reports));
    let mut runs = order.iter().enumerate().map(|(rank, &index)| Member {
        report: &reports[index],
        name: format!("{}. {}", index + 1, names[index]),
        view: (rank < detailed).then(|| run::id(index)),
    });
    let own = (0..GREY).zip(&mut runs);
    let own = own.map(|(colour, run)| Group { name: run.name.clone(), colour, runs: vec![run] });
    let mut groups: Vec<_> = own.collect();
    let name = counted(runs.len() as u64, "other run");
    groups.push(Group { name, colour: GREY, runs: runs.collect() });
    groups
}
