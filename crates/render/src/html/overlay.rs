//! The curves of several runs in the same charts.

use gcscope_analyze::Report;
use gcscope_analyze::series::{self, Axis};

use super::chart::{Chart, Mark, Plot, Scale, Unit};
use super::curves;
use super::document::{Card, Item};
use super::text::Text;
use crate::units::count;

/// More curves than this only cover each other.
const MAX_IN_GROUP: usize = 200;
/// The points of all heap curves together.
const HEAP_POINTS: usize = 60_000;

/// Runs that share a colour and an entry in the legend.
pub(super) struct Group<'a> {
    name: String,
    colour: u8,
    runs: Vec<&'a Report<'a>>,
}

impl<'a> Group<'a> {
    pub(super) fn new(name: &str, colour: u8, runs: impl Iterator<Item = &'a Report<'a>>) -> Self {
        Self { name: name.to_owned(), colour, runs: runs.collect() }
    }
}

pub(super) fn card(groups: &[Group<'_>], most: usize) -> Option<Card> {
    let runs: Vec<(&Group<'_>, &Report<'_>)> = (groups.iter())
        .flat_map(|group| group.runs.iter().take(MAX_IN_GROUP).map(move |&run| (group, run)))
        .collect();
    let each = |plot: &dyn Fn(&Group<'_>, &Report<'_>) -> Option<Plot>| {
        let described = |&(group, run): &_| Some(plot(group, run)?.described(&run.trace.name()));
        runs.iter().filter_map(described).collect()
    };
    let mmu = each(&|group, run| {
        let style = (group.name.as_str(), Mark::Curve, group.colour);
        let windows = &run.utilization.as_ref()?.windows;
        Some(curves::by_window(windows, style, |at| Some(at.mmu?.utilization)))
    });
    let percentiles =
        each(&|group, run| Some(curves::percentile_plot(run, &group.name, group.colour)));
    let heap = each(&|group, run| {
        let axis = Some(Axis::of(run)).filter(Axis::is_time)?;
        let after = series::heap_after(run, &axis, most.min(HEAP_POINTS / runs.len()))?.points;
        let since_start = |time: i64| time.saturating_sub(axis.range().start);
        let points = after.iter().map(|point| (since_start(point.start), point.value));
        Some(Plot::new(&group.name, Mark::Line, group.colour, points))
    });
    let elapsed = Scale::linear(Unit::Elapsed, "time into each run");
    let heap = Chart::new(elapsed, Scale::linear(Unit::Bytes, "size"), heap);
    let note = "The share of the worst window of each length that is outside pauses.";
    let all: usize = groups.iter().map(|group| group.runs.len()).sum();
    let left_out = (runs.len() < all).then(|| {
        let [drawn, all] = [runs.len(), all].map(|runs| count(runs as u64));
        Item::Line(Text::plain(format!("These charts draw {drawn} of the {all} runs.")))
    });
    let items = [
        Item::figures([curves::against_window("MMU", mmu, note), curves::percentiles(percentiles)]),
        Item::figures([heap.figure("Heap after GC", None)]),
        left_out,
    ];
    Card::new("Curves", items.into_iter().flatten())
}
