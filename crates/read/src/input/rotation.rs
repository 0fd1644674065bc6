//! Decides from their content which files are parts of one run, and in what order.

use std::collections::HashMap;
use std::path::Path;

use gcscope_model::{Clock, Collector, Format, MILLISECOND, Nanos, Pause, SECOND, Trace};

use super::Problem;
use super::overlap::{self, Overlap};
use super::part::Part;
use super::rotation_name::RotationName;

/// Lines on either side of a rotation can be out of order by this much.
const DISORDER: Nanos = 50 * MILLISECOND;
/// Two files of one process agree on when it started to within this, whatever the clocks did.
const DRIFT: Nanos = 5 * SECOND;
/// Runtimes may log a collection's first line a little out of turn.
const ID_SLACK: u64 = 2;

/// A file and what reading it alone gave.
pub(super) struct ReadPart<'a> {
    pub(super) part: &'a Part,
    pub(super) traces: Vec<Trace>,
    /// What to say if it turns out to hold no run.
    pub(super) problem: Option<Problem>,
}

/// One file of a chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) part: usize,
    /// How many of its first bytes the file before it ends with.
    pub(super) repeated: u64,
}

/// How well one file follows another; the least is best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Overlapping(std::cmp::Reverse<u64>),
    /// Parts of one rotation by their names, with the time between them and the step in numbering.
    Consecutive(Nanos, u64),
    /// Likewise, but parts are missing in between, which the reader will report.
    Later(Nanos, u64),
    /// Consecutive, under names that do not say so. Replicas can rotate at the same GC id by chance.
    Renamed(Nanos, u64),
    /// It cannot be read without the other.
    Dependent,
}

/// Sorts files into chains that are each read as one. A file that only repeats another is left out.
pub(super) fn plan(read: &[ReadPart<'_>], notes: &mut Vec<String>) -> Vec<Vec<Link>> {
    let mut dropped = vec![false; read.len()];
    let mut pairs = overlapping_pairs(read, &mut dropped, notes);
    let names: Vec<_> = read.iter().map(|read| RotationName::of(&read.part.name)).collect();
    let usable = || {
        read.iter()
            .enumerate()
            .filter(|(index, read)| !dropped[*index] && read.part.path().is_some())
    };
    for (to, next) in usable()
        .filter_map(|(to, read)| Some((to, read.traces.first().filter(|run| !run.info.started)?)))
    {
        for (from, last) in usable().filter_map(|(from, read)| Some((from, read.traces.last()?))) {
            pairs.extend(fit(last, next, &names[from], &names[to]).map(|fit| (fit, from, to)));
        }
    }
    pairs.extend(unfinished_chunks(read));
    pairs.retain(|&(_, from, to)| !dropped[from] && !dropped[to]);
    pairs.sort_unstable();

    let mut successors: Vec<Option<Link>> = vec![None; read.len()];
    let mut follows = vec![false; read.len()];
    for (fit, from, to) in pairs {
        let closes_loop = || chain_from(to, &successors).any(|link| link.part == from);
        if successors[from].is_none() && !follows[to] && !closes_loop() {
            let repeated = if let Fit::Overlapping(length) = fit { length.0 } else { 0 };
            (successors[from], follows[to]) = (Some(Link { part: to, repeated }), true);
        }
    }
    let firsts = (0..read.len()).filter(|&index| !follows[index] && !dropped[index]);
    firsts.map(|first| chain_from(first, &successors).collect()).collect()
}

fn chain_from(first: usize, successors: &[Option<Link>]) -> impl Iterator<Item = Link> {
    std::iter::successors(Some(Link { part: first, repeated: 0 }), |link| successors[link.part])
}

/// Files whose first pause is also in another file are compared with it byte for byte.
fn overlapping_pairs(
    read: &[ReadPart<'_>],
    dropped: &mut [bool],
    notes: &mut Vec<String>,
) -> Vec<(Fit, usize, usize)> {
    fn pauses<'a>(read: &'a ReadPart<'_>) -> impl Iterator<Item = (Option<Nanos>, Nanos)> + 'a {
        let rereadable = read.traces.iter().filter(|_| read.part.path().is_some());
        rereadable
            .flat_map(|run| run.pauses.rows())
            .map(|pause| (pause.extent.start, pause.extent.duration))
    }
    let mut by_first_pause: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, first) in
        read.iter().enumerate().filter_map(|(index, read)| Some((index, pauses(read).next()?)))
    {
        by_first_pause.entry(first).or_default().push(index);
    }
    let mut pairs = Vec::new();
    for (from, earlier) in read.iter().enumerate().filter(|_| read.len() > 1) {
        let mut candidates: Vec<usize> = pauses(earlier)
            .filter_map(|pause| by_first_pause.get(&pause))
            .flatten()
            .copied()
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        for to in candidates {
            if to == from || dropped[from] || dropped[to] {
                continue;
            }
            // A file that cannot be read again is left as a run of its own.
            match overlap::find(earlier.part, read[to].part) {
                Ok(Some(Overlap::Continues(length))) => {
                    pairs.push((Fit::Overlapping(std::cmp::Reverse(length)), from, to))
                }
                Ok(Some(Overlap::Contained)) => {
                    dropped[to] = true;
                    notes.push(format!(
                        "skipped {}: all of it is also in {}",
                        read[to].part.name, earlier.part.name
                    ));
                }
                Ok(None) | Err(_) => {}
            }
        }
    }
    pairs
}

/// JFR up to JDK 13 describes a chunk only as it finishes it, so the one being written is read
/// with the description in the chunk before. Chunks are named by date.
fn unfinished_chunks(read: &[ReadPart<'_>]) -> Vec<(Fit, usize, usize)> {
    let chunks = |described: bool| {
        let is_wanted = move |run: &Trace| {
            run.info.format == Format::Jfr && run.info.span.is_some() == described
        };
        let wanted =
            read.iter().enumerate().filter(move |(_, read)| read.traces.iter().any(is_wanted));
        wanted.map(|(index, read)| (Path::new(&read.part.name), index))
    };
    let unfinished = chunks(false)
        .filter(|(path, _)| path.extension().is_some_and(|extension| extension == "part"));
    let with_predecessor = |(path, to): (&Path, usize)| {
        let earlier =
            chunks(true).filter(|(other, _)| other.parent() == path.parent() && *other < path);
        Some((Fit::Dependent, earlier.max()?.1, to))
    };
    unfinished.filter_map(with_predecessor).collect()
}

/// How well the run that one file begins with carries on the run that another ends with.
fn fit(
    last: &Trace,
    next: &Trace,
    last_name: &RotationName,
    next_name: &RotationName,
) -> Option<Fit> {
    if std::ptr::eq(last, next) || !may_be_same_process(last, next) {
        return None;
    }
    let gap = last.info.span.zip(first_stamp(next)).map(|(span, stamp)| stamp - span.end);
    let in_order = gap.is_none_or(|gap| gap >= -DISORDER)
        && last.info.span.map(|span| span.end) <= next.info.span.map(|span| span.end);
    let siblings = last_name.is_sibling_of(next_name);
    let same_start = last.info.pid.is_some()
        && last.info.pid == next.info.pid
        && start_difference(last, next).is_some_and(|difference| difference <= DISORDER);
    let distance = gap.map_or(0, Nanos::abs);
    match last.info.sequence.as_ref().zip(next.info.sequence.as_ref()) {
        Some((before, after)) if after.end() >= before.end() && after.start() >= before.start() => {
            let step = after.start().abs_diff(*before.end());
            let soon = || {
                gap.zip(last.info.span)
                    .is_some_and(|(gap, span)| gap <= span.length().max(60 * SECOND))
            };
            let goes_on = after.start() > before.end();
            if step > ID_SLACK {
                // What follows the live file in a rotation was left by an earlier process.
                let related = siblings && !last_name.is_live() || same_start;
                (in_order && goes_on && related).then_some(Fit::Later(distance, step))
            } else if siblings || same_start {
                // Numbering that runs straight on outweighs a clock that was set back.
                (in_order || goes_on).then_some(Fit::Consecutive(distance, step))
            } else {
                (in_order && soon() && last_name.shares_directory_with(next_name))
                    .then_some(Fit::Renamed(distance, step))
            }
        }
        Some(_) => None,
        None => {
            let adjacent = same_start || siblings && last_name.may_be_followed_by(next_name);
            (gap.is_some() && in_order && adjacent).then_some(Fit::Consecutive(distance, 0))
        }
    }
}

fn may_be_same_process(last: &Trace, next: &Trace) -> bool {
    fn agree<T: PartialEq>(first: Option<T>, second: Option<T>) -> bool {
        first.zip(second).is_none_or(|(first, second)| first == second)
    }
    let known = |collector| Some(collector).filter(|&collector| collector != &Collector::Unknown);
    let (old, new) = (&last.info, &next.info);
    old.format == new.format
        && old.label == new.label
        && (!old.exited || new.sequence.is_none() && next.pauses.rows().is_empty())
        && old.clock.is_some() == new.clock.is_some()
        && agree(known(&old.collector), known(&new.collector))
        && agree(old.pid, new.pid) && agree(old.process_tag, new.process_tag)
        // JDK 8 states the size before rounding it in the first part, and after in the others.
        && old.heap_max.zip(new.heap_max).is_none_or(|(old, new)| old.abs_diff(new) <= old / 16)
        && start_difference(last, next).is_none_or(|difference| difference <= DRIFT)
}

/// How far two files disagree on the date at which their clock read zero.
fn start_difference(last: &Trace, next: &Trace) -> Option<Nanos> {
    let (old, new) = (last.anchors.last()?, next.anchors.first()?);
    // A wall clock has no zero of its own; its anchors differ only by steps that were made up for.
    (last.info.clock != Some(Clock::Wall))
        .then(|| old.unix_at(0).saturating_sub(new.unix_at(0)).saturating_abs())
}

/// A span reaches back to the start of its first pause, which may lie in the file before.
fn first_stamp(trace: &Trace) -> Option<Nanos> {
    let start = trace.info.span?.start;
    let begins_span = |pause: &&Pause| pause.extent.start.is_some_and(|own| own <= start);
    Some(
        trace
            .pauses
            .rows()
            .first()
            .filter(begins_span)
            .and_then(|pause| pause.extent.end())
            .unwrap_or(start),
    )
}
