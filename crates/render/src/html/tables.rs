//! Tables for what the text report has room to give only the start of.

use gcscope_analyze::{Group, Occurrences, Report, WindowUtilization};
use gcscope_model::{Nanos, Pause};

use super::document::Grid;
use super::facts::with_cause;
use super::spots::Spots;
use super::text::{Piece, Shown, Text};
use crate::page::Align::{Left, Right};
use crate::summary::{WINDOW_COLUMNS, cause_name, phase_name, window_row, words};
use crate::units::{self, count, duration, percent, setting};

const MAX_GROUPS: usize = 10;
const PLACES_SHOWN: usize = 5;

/// The spot of the pause that has `rank`, counted from 0.
pub(super) fn long_pause(pause: &Pause, rank: usize, spots: &mut Spots<'_>) -> usize {
    let title = match rank {
        0 => "The longest pause".to_owned(),
        _ => format!("Number {} of the longest pauses", rank + 1),
    };
    spots.add(&title, pause.extent.interval(), Some(pause.position))
}

pub(super) fn longest(spots: &mut Spots<'_>) -> Option<Grid> {
    let (trace, pauses) = (spots.report.trace, spots.report.pauses.as_ref()?);
    let rows = pauses.longest.iter().enumerate().map(|(rank, pause)| {
        let start = pause.extent.start.map(|start| units::instant(trace, start) + ", ");
        let place = start.unwrap_or_default() + &units::position(trace, pause.position);
        let what = with_cause(trace, pause.label, pause.cause.map(|cause| cause.label));
        [
            Text::plain(duration(pause.extent.duration)),
            Text::plain(what.replacen("Pause ", "", 1)),
            Piece::Spot(Shown::new(place), long_pause(pause, rank, spots)).into(),
        ]
    });
    Some(Grid::new("Longest", [("pause", Right), ("what", Left), ("where", Left)], rows))
}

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
    Some(Grid::new("Worst windows", WINDOW_COLUMNS, rows))
}

/// The greatest of `groups`, each with a bar for its share of all of them.
pub(super) fn shares<Key>(
    (caption, heading): (&str, &'static str),
    groups: &[Group<Key>],
    name: impl Fn(&Group<Key>) -> String,
) -> Grid {
    let whole: f64 = groups.iter().map(|group| group.total as f64).sum();
    let rows = groups.iter().take(MAX_GROUPS).map(|group| {
        let share = group.total as f64 / whole.max(1.0);
        let words = Piece::Plain(Shown::new(percent(share)));
        [
            Text::plain(name(group)),
            Text::plain(count(group.count)),
            Text::plain(duration(group.total)),
            Text::plain(duration(group.max)),
            Text(vec![words, Piece::Bar((share * 1000.0).round() as f32 / 10.0)]),
        ]
    });
    let caption = match groups.len() {
        all if all > MAX_GROUPS => format!("{caption}: the greatest {MAX_GROUPS} of {all}"),
        _ => caption.to_owned(),
    };
    let columns =
        [(heading, Left), ("count", Right), ("total", Right), ("max", Right), ("share", Right)];
    Grid::new(&caption, columns, rows)
}

pub(super) fn kinds(report: &Report<'_>) -> Option<Grid> {
    let groups = &report.pauses.as_ref()?.by_kind;
    Some(shares(("Kinds", "kind"), groups, |group| words(group.key.name())))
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
    Some(shares(("Phases", "phase"), groups, |group| phase_name(report, group.key)))
}

pub(super) fn concurrent_phases(report: &Report<'_>) -> Option<Grid> {
    let groups = &report.concurrent.as_ref()?.by_phase;
    let name = |group: &Group<_>| report.trace.text(group.key).to_owned();
    Some(shares(("Concurrent phases", "phase"), groups, name))
}

/// How often each kind of incident or damage occurs, with links to the first places.
pub(super) fn occurrences<Kind: Copy>(
    caption: &str,
    all: &[Occurrences<Kind>],
    name: fn(Kind) -> &'static str,
    spots: &mut Spots<'_>,
) -> Option<Grid> {
    let rows = all.iter().map(|found| {
        let kind = words(name(found.kind));
        let mut places = Vec::new();
        for &position in found.positions.iter().take(PLACES_SHOWN) {
            places.extend((!places.is_empty()).then(|| Piece::Plain(Shown::new(", "))));
            places.push(spots.link(&format!("{caption}: {kind}"), None, position));
        }
        let more = found.places.saturating_sub(PLACES_SHOWN as u64);
        places.extend(
            (more > 0).then(|| Piece::Plain(Shown::new(format!(" and {} more", count(more))))),
        );
        [Text::plain(kind), Text::plain(count(found.count)), Text(places)]
    });
    Some(Grid::new(caption, [("kind", Left), ("count", Right), ("where", Left)], rows))
}
