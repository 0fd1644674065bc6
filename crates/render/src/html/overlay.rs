//! The curves of several runs in the same charts.

use gcscope_analyze::Report;
use gcscope_analyze::series::{self, Axis};

use super::chart::{Chart, Figure, Mark, Plot, Scale, Unit};
use super::curves;
use super::document::{Card, Item};
use super::text::{Piece, Shown, Text};
use crate::units::count;

/// More curves than this only cover each other.
pub(super) const MAX_IN_GROUP: usize = 200;
/// The points of all heap curves together.
const HEAP_POINTS: usize = 60_000;

/// Runs that share a colour and an entry in the legend.
pub(super) struct Group<'a> {
    pub(super) name: String,
    pub(super) colour: u8,
    pub(super) runs: Vec<Member<'a>>,
}

pub(super) struct Member<'a> {
    pub(super) report: &'a Report<'a>,
    /// No other run on the page has it.
    pub(super) name: String,
    /// The id of its view, if it has one.
    pub(super) view: Option<String>,
}

impl Member<'_> {
    pub(super) fn linked_name(&self) -> Text {
        let name = Shown::cut(&self.name, 300);
        self.view.clone().map_or(Piece::Plain(name.clone()), |id| Piece::Link(name, id)).into()
    }

    /// Has the points of `plot` name this run, and open it.
    pub(super) fn marks(&self, plot: Plot) -> Plot {
        let mut plot = plot.described(&self.name);
        plot.link.clone_from(&self.view);
        plot
    }
}

fn drawn<'a>(groups: &'a [Group<'a>]) -> impl Iterator<Item = (&'a Group<'a>, &'a Member<'a>)> {
    groups
        .iter()
        .flat_map(|group| group.runs.iter().take(MAX_IN_GROUP).map(move |run| (group, run)))
}

fn each<Plots: IntoIterator<Item = Plot>>(
    groups: &[Group<'_>],
    plots: impl Fn(&Group<'_>, &Report<'_>) -> Option<Plots>,
) -> Vec<Plot> {
    let of_run = |(group, run): (_, &Member<'_>)| -> Vec<Plot> {
        plots(group, run.report).into_iter().flatten().map(|plot| run.marks(plot)).collect()
    };
    drawn(groups).flat_map(of_run).collect()
}

pub(super) fn mmu(groups: &[Group<'_>]) -> Option<Figure> {
    let plots = each(groups, |group, run| {
        let style = (group.name.as_str(), Mark::Curve, group.colour);
        let windows = &run.utilization.as_ref()?.windows;
        Some([curves::by_window(windows, style, |at| Some(at.mmu?.utilization))])
    });
    let note = "The share of the worst window of each length that is outside pauses.";
    curves::against_window("MMU", plots, note)
}

pub(super) fn percentiles(groups: &[Group<'_>]) -> Option<Figure> {
    curves::percentiles(each(groups, |group, run| {
        Some([curves::percentile_plot(run, &group.name, group.colour)])
    }))
}

pub(super) fn heap(groups: &[Group<'_>], most: usize) -> Option<Figure> {
    let most = most.min(HEAP_POINTS / drawn(groups).count().max(1));
    let plots = each(groups, |group, run| {
        let axis = Some(Axis::of(run)).filter(Axis::is_time)?;
        let (after, origin) = (series::heap_after(run, &axis, most)?, axis.range().start);
        let points = after.points.iter().map(|at| (at.start.saturating_sub(origin), at.value));
        Some([match after.bands.is_empty() {
            true => Plot::new(&group.name, Mark::Line, group.colour, points),
            false => Plot::of_bands(&group.name, group.colour, &after.bands, origin),
        }])
    });
    let has_bands = plots.iter().any(|plot| plot.mark == Mark::Band);
    let note =
        has_bands.then_some("A band runs from the lowest to the highest of neighbouring points.");
    let elapsed = Scale::linear(Unit::Elapsed, "time into each run");
    let chart = Chart::new(elapsed, Scale::linear(Unit::Bytes, "size"), plots);
    chart.figure("Heap after GC", note.map(str::to_owned))
}

pub(super) fn card(groups: &[Group<'_>], most: usize) -> Option<Card> {
    let all: usize = groups.iter().map(|group| group.runs.len()).sum();
    let left_out = Some(drawn(groups).count()).filter(|&drawn| drawn < all).map(|drawn| {
        let [drawn, all] = [drawn, all].map(|runs| count(runs as u64));
        Item::Line(Text::plain(format!("These charts draw {drawn} of the {all} runs.")))
    });
    let items = [
        Item::figures([mmu(groups), percentiles(groups)]),
        Item::figures([heap(groups, most)]),
        left_out,
    ];
    Card::new("Curves", items.into_iter().flatten())
}
