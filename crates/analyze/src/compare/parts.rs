//! Where a change lies: the time for each pause, by stage and by type of packet.

use std::collections::{BTreeMap, BTreeSet};

use gcscope_model::Nanos;

use super::judge::Measured;
use super::rules::Rules;
use super::sample::Sample;
use super::{Metric, Row};
use crate::range::View;
use crate::{Report, durations, short_type, work};

/// What a [`PartRow`] times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PartKind {
    /// The elapsed time of a stage.
    Stage,
    /// The workers' time in packets of one short type, in a pause and up to the next.
    PacketType,
}

/// One stage or type of packet, compared. Its figures are nanoseconds for each pause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartRow {
    /// Which of the two it is.
    pub kind: PartKind,
    /// `None` for the time outside any named stage.
    pub name: Option<String>,
    /// Its verdict explains the outcome, and has no part in it.
    pub row: Row,
}

pub(super) type Key<'a> = (PartKind, Option<&'a str>);
/// Amounts of time, each with the start of its pause.
type Times = Vec<(Nanos, Nanos)>;

/// The parts of one run's pauses.
#[derive(Default)]
pub(super) struct PartTimes {
    /// The starts of those that have all of their packets, in order.
    pauses: Vec<Nanos>,
    /// By the index in [`Metric::Part`]. `None` where the run cannot tell.
    by_part: Vec<Option<Times>>,
}

impl PartTimes {
    /// The mean over the pauses whose starts it `holds`.
    pub(super) fn cost(&self, index: usize, holds: impl Fn(Option<Nanos>) -> bool) -> Option<f64> {
        let times = self.by_part.get(index)?.as_ref()?.iter().filter(|it| holds(Some(it.0)));
        let pauses = self.pauses.iter().filter(|&&start| holds(Some(start))).count();
        (pauses > 0).then(|| durations::total(times.map(|it| it.1)) as f64 / pauses as f64)
    }
}

/// Gives each run its [`PartTimes`], and returns what their indexes stand for.
pub(super) fn measure<'a>(base: &mut [Sample<'a>], new: &mut [Sample<'a>]) -> Vec<Key<'a>> {
    let has_packets = |side: &[Sample<'_>]| side.iter().any(|run| !starts(run.report).is_empty());
    if !has_packets(base) || !has_packets(new) {
        return Vec::new();
    }
    let all: Vec<_> = base.iter().chain(&*new).map(|run| times(run.report)).collect();
    let keys = Vec::from_iter(BTreeSet::from_iter(all.iter().flat_map(|own| own.keys().copied())));
    for (run, mut own) in base.iter_mut().chain(new).zip(all) {
        // What a run does not name took no time in it, unless it may be there under another name.
        let is_exact = |kind| {
            let mut names =
                own.keys().filter(|key| key.0 == kind).filter_map(|key| key.1).peekable();
            names.peek().is_some() && !names.any(is_vague)
        };
        let is_exact = [PartKind::Stage, PartKind::PacketType].map(is_exact);
        let of_part = |key: &Key<'a>| {
            let is_zero = is_exact[key.0 as usize] && !key.1.is_some_and(is_vague);
            own.remove(key).or_else(|| is_zero.then(Vec::new))
        };
        let by_part = keys.iter().map(of_part).collect();
        run.parts = PartTimes { pauses: starts(run.report), by_part };
    }
    keys
}

/// The stages and then the types, each with the greatest difference in time first.
pub(super) fn judge<'a>(
    keys: &[Key<'_>],
    (base, new): (&'a [Sample<'a>], &'a [Sample<'a>]),
    rules: Rules,
) -> Vec<PartRow> {
    let measured: Vec<_> =
        (0..keys.len()).map(|index| Measured::new(Metric::Part(index), base, new, None)).collect();
    let tests = measured.iter().filter(|measured| measured.obstacle().is_none()).count();
    let row = |(&(kind, name), measured): (&Key<'_>, &Measured<'_>)| PartRow {
        kind,
        name: name.map(str::to_owned),
        row: measured.judge(Rules { tests, ..rules }),
    };
    let mut rows: Vec<_> = keys.iter().zip(&measured).map(row).collect();
    let moved = |PartRow { row, .. }: &PartRow| {
        row.base.typical.zip(row.new.typical).map_or(-1.0, |(base, new)| (new - base).abs())
    };
    rows.sort_by(|one, next| one.kind.cmp(&next.kind).then(moved(next).total_cmp(&moved(one))));
    rows
}

/// Whether it is what a reader calls a type or stage whose name the input has cut or lacks.
fn is_vague(name: &str) -> bool {
    name.ends_with('…') || name.starts_with("(unnamed") || name.starts_with("stage ")
}

fn starts(report: &Report<'_>) -> Vec<Nanos> {
    let measured = report.work.iter().flat_map(|work| &work.parallelism);
    measured.flat_map(|found| &found.pauses).filter_map(|work| work.pause.extent.start).collect()
}

fn times<'a>(report: &Report<'a>) -> BTreeMap<Key<'a>, Times> {
    let (trace, measured) = (report.trace, starts(report));
    let (mut by_stage, mut by_type) = (BTreeMap::<_, Times>::new(), BTreeMap::<_, Times>::new());
    work::each_stage(&View::of(report), |start, stage, elapsed| {
        by_stage.entry(stage).or_default().push((start, elapsed));
    });
    // Where no stage has a name, this would only be the whole pause.
    if by_stage.keys().all(Option::is_none) {
        by_stage.clear();
    }
    let mut all: Vec<_> = trace.pauses.rows().iter().filter_map(|it| it.extent.start).collect();
    all.sort_unstable();
    for (packet, _) in trace.packets.iter().filter(|(packet, _)| packet.depth == 0) {
        let begun = &all[..all.partition_point(|&start| start <= packet.interval.start)];
        let Some(&start) = begun.last().filter(|it| measured.binary_search(it).is_ok()) else {
            continue;
        };
        let own = by_type.entry(packet.name).or_default();
        match own.last_mut().filter(|last| last.0 == start) {
            Some(last) => last.1 = last.1.saturating_add(packet.interval.length()),
            None => own.push((start, packet.interval.length())),
        }
    }
    let mut times = BTreeMap::<_, Times>::new();
    for (stage, own) in by_stage {
        times.insert((PartKind::Stage, stage.map(|name| trace.text(name))), own);
    }
    for (name, own) in by_type {
        let key = (PartKind::PacketType, Some(short_type(trace.text(name))));
        times.entry(key).or_default().extend(own);
    }
    times
}
