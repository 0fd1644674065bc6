//! The view of one metric of a comparison: each run's value, and the distributions behind them.

use gcscope_analyze::compare::{Figures, Metric, Row};

use super::chart::{Chart, Figure, Mark, Plot, Scale, Unit, WHOLE, millionths};
use super::document::{Card, Grid, Item, View};
use super::overlay::{self, Group, Member};
use super::text::{Shown, Text};
use crate::compare::wording;
use crate::page::Align::{Left, Right};

/// Each run of a side that can tell the metric, with its value.
fn values<'a>(
    side: &'a Group<'a>,
    figures: &'a Figures,
) -> impl Iterator<Item = (&'a Member<'a>, f64)> + Clone {
    let runs = figures.indexes.iter().map(|&index| &side.runs[index]);
    runs.zip(figures.runs.iter().copied()).take(overlay::MAX_IN_GROUP)
}

/// Adds to `view` the cards that lead from `row` to the runs.
pub(super) fn fill(view: &mut View, row: &Row, sides: &[Group<'_>; 2], most: usize) {
    let both = [(&sides[0], &row.base), (&sides[1], &row.new)];
    let curves = match row.metric {
        Metric::Mmu(_) => overlay::mmu(sides),
        Metric::LiveSet => overlay::heap(sides, most),
        Metric::Percentile(_) | Metric::MaxPause | Metric::Overhead => overlay::percentiles(sides),
        _ => None,
    };
    let tables = both.map(|(side, figures)| {
        let mut runs: Vec<_> = values(side, figures).collect();
        runs.sort_by(|one, other| other.1.total_cmp(&one.1));
        let rows = runs.into_iter().map(|(run, value)| {
            [run.linked_name(), Text::plain(wording::figure(row.metric, value))]
        });
        Some(Grid::new(&side.name, [("run", Left), ("value", Right)], rows))
    });
    let charts = [strip(row.metric, both), curves].map(|figure| Item::figures([figure]));
    let cards = [
        Card::new("Distributions", charts.into_iter().flatten()),
        Card::new("Runs", Item::grids(tables)),
    ];
    view.cards = cards.into_iter().flatten().collect();
}

/// A lane for each side, with a dot for each run.
fn strip(metric: Metric, sides: [(&Group<'_>, &Figures); 2]) -> Option<Figure> {
    let (unit, label) = match metric {
        Metric::Percentile(_) | Metric::MaxPause => (Unit::Duration, "pause"),
        Metric::RunTime => (Unit::Duration, "run time"),
        Metric::AllocationRate => (Unit::Rate, "rate"),
        Metric::LiveSet => (Unit::Bytes, "size"),
        Metric::Mmu(_) => (Unit::Share, "left to the program"),
        Metric::Overhead | Metric::Stalled => (Unit::Share, "share of the time"),
        Metric::PauseCpu => (Unit::Share, "share of one core"),
        _ => return None,
    };
    let place = |value: f64| if unit == Unit::Share { millionths(value) } else { value as i64 };
    let plots = sides.iter().zip(0..).flat_map(|(&(side, figures), lane)| {
        values(side, figures).map(move |(run, value)| {
            let point = std::iter::once((place(value), lane));
            run.marks(Plot::new(&side.name, Mark::Dots, side.colour, point))
        })
    });
    let greatest = sides.iter().flat_map(|(_, side)| &side.runs).map(|&at| place(at)).max()?;
    let mut x = Scale::linear(unit, label);
    x.range = Some(match metric {
        Metric::Mmu(_) => [0, WHOLE],
        _ => [0, greatest.saturating_add(greatest / 10).max(1000)],
    });
    let mut chart = Chart::new(x, Scale::linear(Unit::Lane, "side"), plots.collect());
    chart.lanes = sides.iter().map(|(side, _)| Shown::new(&side.name)).collect();
    chart.figure("The value of each run", Some("Click a dot to open its run.".to_owned()))
}
