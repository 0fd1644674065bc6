//! Decides from their content which files are parts of one run, and in what order.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use gcscope_model::{Format, Nanos, Trace};

use super::Problem;
use super::fit::{Fit, fit};
use super::overlap::{self, Overlap};
use super::part::Part;
use super::rotation_name::RotationName;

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

/// Sorts files into chains that are each read as one. A file that only repeats another is left out.
pub(super) fn plan(read: &[ReadPart<'_>], notes: &mut Vec<String>) -> Vec<Vec<Link>> {
    let mut dropped = vec![false; read.len()];
    let mut names: Vec<_> =
        read.iter().map(|read| vec![RotationName::of(&read.part.name)]).collect();
    let mut pairs = Vec::new();
    for (from, to) in sharing_a_pause(read) {
        if dropped[from] || dropped[to] {
            continue;
        }
        let (earlier, later) = (read[from].part, read[to].part);
        // A file that cannot be read again is left as a run of its own.
        match overlap::find(earlier, later).ok().flatten() {
            Some(Overlap::Continues(length)) => {
                pairs.push((Fit::Overlapping(Reverse(length)), from, to))
            }
            Some(Overlap::Contained) => {
                dropped[to] = true;
                // The copy that is kept must still fit the siblings of the one that is not.
                let aliases = std::mem::take(&mut names[to]);
                names[from].extend(aliases);
                notes
                    .push(format!("skipped {}: all of it is also in {}", later.name, earlier.name));
            }
            None if counts_repeats_once(&read[from], &read[to]) => {
                pairs.push((Fit::Repeating, from, to))
            }
            None => {}
        }
    }
    let usable = || {
        read.iter()
            .enumerate()
            .filter(|(index, read)| !dropped[*index] && read.part.path().is_some())
    };
    for (to, next) in usable()
        .filter_map(|(to, read)| Some((to, read.traces.first().filter(|run| !run.info.started)?)))
    {
        for (from, last) in usable().filter_map(|(from, read)| Some((from, read.traces.last()?))) {
            let both_names = names[from]
                .iter()
                .flat_map(|first| names[to].iter().map(move |second| (first, second)));
            let best =
                both_names.filter_map(|(first, second)| fit(last, next, first, second)).min();
            pairs.extend(best.map(|fit| (fit, from, to)));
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

/// Each two files of which the first holds the first pause of the second.
fn sharing_a_pause(read: &[ReadPart<'_>]) -> Vec<(usize, usize)> {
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
        pairs.extend(candidates.into_iter().filter(|&to| to != from).map(|to| (from, to)));
    }
    pairs
}

/// Whether both files are of a format whose reader recognises what it has read before.
fn counts_repeats_once(earlier: &ReadPart<'_>, later: &ReadPart<'_>) -> bool {
    earlier.traces.last().zip(later.traces.first()).is_some_and(|(last, next)| {
        last.info.format == next.info.format
            && matches!(last.info.format, Format::Jfr | Format::OpenJ9)
    })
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
