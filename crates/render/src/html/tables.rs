//! Tables for what the text report has room to give only the start of.

use gcscope_analyze::{Group, Occurrences, Report, WindowUtilization};
use gcscope_model::{Nanos, Position};

use super::document::Grid;
use super::spots::Spots;
use super::text::{Piece, Shown, Text};
use crate::page::Align::{Left, Right};
use crate::summary::{WINDOW_COLUMNS, cause_name, kind_names, phase_names, window_row, words};
use crate::units::{count, duration, percent, setting};

const PLACES_SHOWN: usize = 5;

/// The spot of the worst window of a length.
pub(super) fn worst_window(window: &WindowUtilization, spots: &mut Spots<'_>) -> Option<usize> {
    let worst = window.mmu?;
    let (length, share) = (setting(window.window), percent(worst.utilization));
    let title = format!("The worst {length}, in which the program ran {share} of the time");
    Some(spots.add(&title, Some(worst.interval), worst.position))
}

pub(super) fn worst_windows(windows: &[WindowUtilization], spots: &mut Spots<'_>) -> Option<Grid> {
    let report = spots.report;
    let paused = report.pauses.as_ref()?.count > 0;
    let is_round = |window: Nanos| window == (10 as Nanos).pow(window.ilog10());
    let rows =
        windows.iter().filter(|at| at.requested || paused && is_round(at.window)).map(|window| {
            let [length, mmu, bmu, p99, place] = window_row(report, window);
            let place = match worst_window(window, spots) {
                Some(spot) => Piece::Spot(Shown::new(place), spot).into(),
                None => Text::plain(place),
            };
            let [length, mmu, bmu, p99] = [length, mmu, bmu, p99].map(Text::plain);
            [length, mmu, bmu, p99, place]
        });
    Some(Grid { shown: usize::MAX, ..Grid::new("Worst windows", WINDOW_COLUMNS, rows) })
}

/// Each of `groups`, with a bar for its share of all of them.
pub(super) fn shares<Key>(
    (caption, heading): (&str, &'static str),
    groups: &[Group<Key>],
    name: impl Fn(&Group<Key>) -> String,
) -> Grid {
    let whole: f64 = groups.iter().map(|group| group.total as f64).sum();
    let rows = groups.iter().map(|group| {
        let share = group.total as f64 / whole.max(1.0);
        let words = Piece::Plain(Shown::new(percent(share)));
        [
            Piece::Plain(Shown::cut(&name(group), 300)).into(),
            Text::plain(count(group.count)),
            Text::plain(duration(group.total)),
            Text::plain(duration(group.max)),
            Text(vec![words, Piece::Bar((share * 1000.0).round() as f32 / 10.0)]),
        ]
    });
    let columns =
        [(heading, Left), ("count", Right), ("total", Right), ("max", Right), ("share", Right)];
    Grid::new(caption, columns, rows)
}

pub(super) fn kinds(report: &Report<'_>) -> Option<Grid> {
    let groups = &report.pauses.as_ref()?.by_kind;
    let name = kind_names(report.trace);
    Some(shares(("Kinds", "kind"), groups, |group| name(group.key)))
}

pub(super) fn causes(report: &Report<'_>) -> Option<Grid> {
    let groups = &report.pauses.as_ref()?.by_cause;
    let name = |group: &Group<_>| cause_name(report, group.key).to_owned();
    groups
        .iter()
        .any(|group| group.key.is_some())
        .then(|| shares(("Causes", "cause"), groups, name))
}

pub(super) fn phases(report: &Report<'_>) -> Option<Grid> {
    let groups = report.pauses.as_ref()?.by_phase.as_ref()?;
    let name = phase_names(report.trace);
    Some(shares(("Phases", "phase"), groups, |group| name(group.key)))
}

pub(super) fn concurrent_phases(report: &Report<'_>) -> Option<Grid> {
    let groups = &report.concurrent.as_ref()?.by_phase;
    let name = |group: &Group<_>| report.trace.text(group.key).to_owned();
    Some(shares(("Concurrent phases", "phase"), groups, name))
}

/// How often each kind of incident or damage occurs, with links to at most `max` of its `places`.
pub(super) fn occurrences<Kind: Copy>(
    (caption, all): (&str, &[Occurrences<Kind>]),
    name: fn(Kind) -> &'static str,
    places: fn(&Report<'_>, Kind) -> Vec<Position>,
    max: usize,
    spots: &mut Spots<'_>,
) -> Option<Grid> {
    let rows = all.iter().map(|found| {
        let (kind, places) = (words(name(found.kind)), places(spots.report, found.kind));
        let mut pieces = Vec::new();
        for (index, &position) in places.iter().take(max).enumerate() {
            if index == PLACES_SHOWN {
                let more = count((places.len() - index) as u64);
                pieces.push(Piece::More(Shown::new(format!("and {more} more"))));
            }
            pieces.extend((index > 0).then(|| Piece::Plain(Shown::new(", "))));
            pieces.push(spots.link(&format!("{caption}: {kind}"), None, position));
        }
        let rest = format!(". The page holds only these first {max} places.");
        pieces.extend((places.len() > max).then(|| Piece::Plain(Shown::new(rest))));
        [Text::plain(kind), Text::plain(count(found.count)), Text(pieces)]
    });
    Some(Grid::new(caption, [("kind", Left), ("count", Right), ("where", Left)], rows))
}
