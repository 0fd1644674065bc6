//! The view of a comparison: its summary, with the curves of both sides.

use gcscope_analyze::check::Outcome;
use gcscope_analyze::compare::Verdict;

use super::document::{Card, Grid, Item, View};
use super::overlay::{self, Group};
use super::text::{Badge, Piece, Shown, Text};
use crate::page::{Block, Page, Section};

pub(super) fn view(page: &Page, outcome: Outcome, sides: &[Group<'_>], most: usize) -> View {
    let mut view = View::new("comparison", &page.title, &page.subtitle);
    let tone = match outcome {
        Outcome::Pass => "good",
        Outcome::Undecided => "unknown",
        Outcome::Fail => "critical",
    };
    let mut lead = page.lead.iter().peekable();
    if let Some(Block::Line(answer) | Block::Warning(answer)) = lead.peek() {
        view.verdict = Some(Badge { tone, text: Shown::new(answer) });
        lead.next();
    }
    view.lead = lead.filter_map(Item::plain).collect();

    let has_tables =
        |section: &&Section| section.blocks.iter().any(|block| matches!(block, Block::Tables(_)));
    let (tables, prose): (Vec<_>, Vec<_>) = page.sections.iter().partition(has_tables);
    let tables = tables.iter().map(|section| {
        let item = |block: &Block| match block {
            Block::Tables(all) => Item::grids(all.iter().map(|table| Some(Grid::of(table, &cell)))),
            other => Item::plain(other),
        };
        Card::new(section.label, section.blocks.iter().filter_map(item))
    });
    let details = prose.iter().filter_map(|section| Item::fact(section, &|line| Text::plain(line)));
    let cards = tables.chain([overlay::card(sides, most), Card::new("Details", details)]);
    view.cards = cards.flatten().collect();
    view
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
