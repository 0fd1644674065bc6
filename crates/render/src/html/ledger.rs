//! A run's pauses and allocation, from which the script computes the figures of any stretch.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use gcscope_analyze::series::{self, PlacedPause};
use gcscope_model::{Name, Nanos, Pause, PauseKind, SECOND};
use serde::Serialize;

use super::budget::fitted;
use super::chart::colour;
use super::columns::{Columns, signed};
use super::details::{Details, Index};
use super::facts;
use super::spots::Spots;
use super::text::{Shown, embedded};
use crate::summary::kind_names;
use crate::summary::only_some_pauses;

/// A browser takes too long over more pauses than this.
const MAX_PAUSES: usize = 600_000;
/// How many are kept of a run that has more.
const MAX_KEPT: usize = 150_000;
const MAX_SORTS: usize = 2000;
const DAY: Nanos = 86_400 * SECOND;

#[derive(Serialize)]
struct Ledger {
    /// Whether bounds have cut off the start of the run, and its end.
    cut: [bool; 2],
    has_pauses: bool,
    /// Which pauses the input holds, if not all.
    only: Option<&'static str>,
    /// The windows that were asked for; `None` if the input cannot tell throughput and MMU.
    windows: Option<Vec<Nanos>>,
    pauses: Pauses,
    /// `None` if there is no room for all.
    stalls: Option<Columns>,
    memory: Memory,
    details: Details,
    gaps: Columns,
    has_all_gaps: bool,
    calendar: Calendar,
}

/// The ledger as JSON, in about `room` bytes. Exact figures come first, and then details.
pub(super) fn of(spots: &mut Spots<'_>, mut room: usize) -> String {
    let (report, origin) = (spots.report, spots.origin());
    let all = series::pauses(report, &spots.axis);
    let order = most_wanted_first(&all, spots);
    let max_few = (room / 200).max(500);
    room -= room / 20;

    let rows = if all.len() <= MAX_PAUSES { all.len() } else { MAX_KEPT };
    let ((pauses, kept), bytes) = fitted(room / 4 * 3, rows, |rows| {
        let rows = if rows < all.len() { rows.min(MAX_KEPT) } else { rows };
        let (pauses, kept) = Pauses::of(&all, &order, rows, spots);
        let bytes = embedded(&pauses).len();
        ((pauses, kept), bytes)
    });
    room = room.saturating_sub(bytes);

    let stalls = series::stalls(report, &spots.axis);
    let stalls = stalls.iter().map(|&(at, stall)| {
        [at.saturating_sub(origin), stall.extent.duration, stall.kind.is_summed().into()]
    });
    let is_short = stalls.len() <= MAX_PAUSES;
    let stalls = is_short.then(|| measured(Columns::of(["at", "duration", "summed"], stalls)));
    let (stalls, bytes) = stalls.filter(|&(_, bytes)| bytes <= (room / 3).max(1000)).unzip();
    room = room.saturating_sub(bytes.unwrap_or(0));

    let rows = report.trace.flows.len().max(report.trace.heap.rows().len()).min(MAX_PAUSES);
    let (memory, bytes) = fitted(room / 3 * 2, rows, |rows| measured(Memory::of(spots, rows)));
    room = room.saturating_sub(bytes);

    let index = Index::of(report);
    let (details, _) = fitted(room, kept.len(), |rows| {
        let wanted = kept.iter().map(|&at| (order[at] < rows).then_some(&all[at]));
        measured(Details::of(report.trace, wanted, &index))
    });

    let gaps = if spots.axis.is_time() { report.trace.gaps.as_slice() } else { &[] };
    let ends = gaps.iter().take(max_few).map(|gap| [gap.start, gap.end]);
    let (span, whole) = (report.span, report.trace.info.span);
    embedded(&Ledger {
        cut: span
            .zip(whole)
            .map_or([false; 2], |(span, whole)| [span.start > whole.start, span.end < whole.end]),
        has_pauses: report.pauses.is_some(),
        only: only_some_pauses(report),
        windows: report
            .utilization
            .as_ref()
            .map(|all| all.windows.iter().filter(|at| at.requested).map(|at| at.window).collect()),
        pauses,
        stalls,
        memory,
        details,
        gaps: Columns::of(
            ["start", "end"],
            ends.map(|ends| ends.map(|at| at.saturating_sub(origin))),
        ),
        has_all_gaps: gaps.len() <= max_few,
        calendar: Calendar::of(spots, max_few),
    })
}

fn measured<T: Serialize>(part: T) -> (T, usize) {
    let bytes = embedded(&part).len();
    (part, bytes)
}

/// The rank of each pause: first those that the page links to, and then the longest.
fn most_wanted_first(all: &[PlacedPause<'_>], spots: &Spots<'_>) -> Vec<usize> {
    let linked: BTreeSet<_> = spots.to_quote().map(facts::key).collect();
    let mut indexes: Vec<usize> = (0..all.len()).collect();
    indexes.sort_by_cached_key(|&index| {
        let pause = all[index].pause();
        Reverse((linked.contains(&facts::key(pause.position)), pause.extent.duration))
    });
    let mut ranks = vec![0; all.len()];
    indexes.into_iter().enumerate().for_each(|(rank, index)| ranks[index] = rank);
    ranks
}

#[derive(Serialize)]
struct Pauses {
    sorts: Vec<Sort>,
    each: Columns,
    /// Sums of those for which there is no room.
    merged: Columns,
}

/// What some pauses have in common.
#[derive(Serialize)]
struct Sort {
    kind: Shown,
    colour: u8,
    label: Shown,
    cause: Option<Shown>,
}

type LabelAndCause = (Name, Option<Name>);

impl Pauses {
    /// With a row each for the first `rows` of `order`. Also returns which those are.
    fn of(
        all: &[PlacedPause<'_>],
        order: &[usize],
        rows: usize,
        spots: &mut Spots<'_>,
    ) -> (Self, Vec<usize>) {
        let (trace, origin) = (spots.report.trace, spots.origin());
        let kind_name = kind_names(trace);
        let mut sorts = Vec::new();
        let mut numbers: HashMap<(PauseKind, Option<LabelAndCause>), i64> = HashMap::new();
        let mut sort = |pause: &Pause| {
            let names = Some((pause.label, pause.cause.map(|cause| cause.label)));
            let has_room = sorts.len() < rows.min(MAX_SORTS);
            let names = names.filter(|_| has_room || numbers.contains_key(&(pause.kind, names)));
            *numbers.entry((pause.kind, names)).or_insert_with(|| {
                let shown = |name| Shown::cut(trace.text(name), 200);
                let (label, cause) = match names {
                    Some((label, cause)) => (shown(label), cause.map(shown)),
                    None => (Shown::new("Pause"), Some(Shown::new("one of many other causes"))),
                };
                let (kind, colour) =
                    (Shown::cut(&kind_name(pause.kind), 120), colour::of_pause(pause.kind));
                sorts.push(Sort { kind, colour, label, cause });
                sorts.len() as i64 - 1
            })
        };
        let (kept, rest): (Vec<usize>, Vec<usize>) =
            (0..all.len()).partition(|&index| order[index] < rows);
        let each = kept.iter().map(|&index| {
            let (at, pause) = (all[index].at, all[index].pause());
            let (source, place) = spots.locate(pause.position);
            [at.saturating_sub(origin), pause.extent.duration, sort(&pause), source, place]
        });
        let each = Columns::of(["at", "duration", "sort", "source", "place"], each);

        let rest: Vec<_> = rest.into_iter().map(|index| all[index]).collect();
        let merged = series::merge_pauses(&rest, &spots.axis, rows / 16, &mut sort);
        let merged = merged.iter().map(|sum| {
            let (band, at) = (sum.band, sum.band.start.saturating_sub(origin));
            [at, band.end - band.start, band.low, band.high, sum.sort, signed(sum.count), sum.total]
        });
        let merged = Columns::of(["at", "width", "low", "high", "sort", "count", "total"], merged);
        (Self { sorts, each, merged }, kept)
    }
}

#[derive(Serialize)]
struct Memory {
    flows: Columns,
    has_each_flow: bool,
    /// `None` if there is no room for all.
    peaks: Option<Columns>,
}

impl Memory {
    fn of(spots: &Spots<'_>, rows: usize) -> Self {
        let since_origin = |time: Nanos| time.saturating_sub(spots.origin());
        let (flows, has_each_flow) = series::allocation(spots.report, rows);
        let flows = flows.iter().map(|flow| {
            let (at, width) = (since_origin(flow.over.start), flow.over.length());
            [at, width, width - flow.measured, signed(flow.bytes)]
        });
        let peaks = series::heap_peaks(spots.report, &spots.axis);
        let peaks = peaks.iter().map(|&(at, bytes)| [since_origin(at), signed(bytes)]);
        Self {
            flows: Columns::of(["at", "width", "unmeasured", "bytes"], flows),
            has_each_flow,
            peaks: (peaks.len() <= rows).then(|| Columns::of(["at", "bytes"], peaks)),
        }
    }
}

/// The ties between the run's clock and the calendar.
#[derive(Serialize)]
struct Calendar {
    /// The day since the epoch that `unix` counts from, which keeps it exact in the script's numbers.
    day: i64,
    has_zone: bool,
    anchors: Columns,
}

impl Calendar {
    /// Of many more than `rows` ties it keeps some, and those at which the zone's offset changes.
    fn of(spots: &Spots<'_>, rows: usize) -> Self {
        let all = if spots.axis.is_time() { spots.report.trace.anchors.as_slice() } else { &[] };
        let day = all.first().map_or(0, |first| first.unix / DAY);
        let stretches = all.chunk_by(|one, next| one.utc_offset == next.utc_offset);
        let kept = stretches.flat_map(|alike| alike.iter().step_by(all.len() / rows + 1));
        let anchors = kept.take(2 * rows).map(|anchor| {
            let offset = Nanos::from(anchor.utc_offset.unwrap_or(0)) * SECOND;
            [
                anchor.time.saturating_sub(spots.origin()),
                anchor.unix.saturating_sub(day * DAY),
                offset,
            ]
        });
        Self {
            day,
            has_zone: all.first().is_some_and(|first| first.utc_offset.is_some()),
            anchors: Columns::of(["at", "unix", "offset"], anchors),
        }
    }
}
