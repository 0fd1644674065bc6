//! Decides from their content which files are parts of one run, and in what order.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;

use gcscope_model::Origin;

use super::fit::{Fit, fit, is_same_heap};
use super::overlap::{self, Overlap};
use super::part::Part;
use super::rotation_name::RotationName;
use super::run_ends::{PauseKey, PauseLedger, RunEnds, key_of};

/// Comparing two files reads both. This many that are not copies may be compared with each file.
const MAX_MISSES: usize = 256;
/// Every earlier part of a rotation fits before a file in some way. Only the best are kept, so that
/// memory does not grow with the square of the files.
const MAX_PREDECESSORS: usize = 256;

/// How many runs at each end of a file are taken to have been writing to it at once.
const MAX_SIDE_BY_SIDE: usize = 16;

/// A file and what reading it alone gave.
pub(super) struct ReadPart<'a> {
    pub(super) part: &'a Part,
    pub(super) runs: Vec<RunEnds>,
}

/// One file of a chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) part: usize,
    /// How many of its first bytes the file before it ends with.
    pub(super) repeated: u64,
}

/// Sorts files into chains that are each read as one. A file that only repeats another is left out.
pub(super) fn plan(
    read: &[ReadPart<'_>],
    repeats: &Repeats,
    notes: &mut Vec<String>,
) -> Vec<Vec<Link>> {
    let mut dropped = vec![false; read.len()];
    let mut names: Vec<_> =
        read.iter().map(|read| vec![RotationName::of(&read.part.name)]).collect();
    let mut pairs = Vec::new();
    for from in 0..read.len() {
        let mut misses = 0;
        let later_files = if dropped[from] { Vec::new() } else { repeats.beginning_in(from) };
        for to in later_files {
            if dropped[to] {
                continue;
            }
            if misses == MAX_MISSES {
                let name = &read[from].part.name;
                notes.push(format!("{name}: over {MAX_MISSES} other files begin with one of its pauses, and the rest were not compared with it"));
                break;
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
                    notes.push(format!(
                        "skipped {}: all of it is also in {}",
                        later.name, earlier.name
                    ));
                }
                None if counts_repeats_once(&read[from], &read[to]) => {
                    pairs.push((Fit::Repeating, from, to))
                }
                None => {}
            }
            misses += usize::from(!dropped[to]);
        }
    }
    let usable = || {
        read.iter()
            .enumerate()
            .filter(|(index, read)| !dropped[*index] && read.part.stored().is_some())
    };
    for (to, later) in usable().filter(|(_, read)| read.runs.iter().any(|run| !run.info.started)) {
        let first_pair = pairs.len();
        for (from, earlier) in usable().filter(|(from, _)| *from != to) {
            let both_names = names[from]
                .iter()
                .flat_map(|first| names[to].iter().map(move |second| (first, second)));
            let fits = seams(earlier, later).flat_map(|(last, next)| {
                both_names.clone().filter_map(|(first, second)| fit(last, next, first, second))
            });
            pairs.extend(fits.min().map(|fit| (fit, from, to)));
        }
        pairs[first_pair..].sort_unstable();
        pairs.truncate(first_pair + MAX_PREDECESSORS);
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

/// The runs of two files that may be one: those at the ends, and any heap that both files name.
fn seams<'a>(
    earlier: &'a ReadPart<'_>,
    later: &'a ReadPart<'_>,
) -> impl Iterator<Item = (&'a RunEnds, &'a RunEnds)> {
    let named = later.runs.iter().take(MAX_SIDE_BY_SIDE).filter_map(|next| {
        let mut candidates = earlier.runs.iter().rev().take(MAX_SIDE_BY_SIDE);
        Some((candidates.find(|last| is_same_heap(last, next))?, next))
    });
    let at_ends = earlier.runs.last().zip(later.runs.first());
    at_ends.into_iter().chain(named).filter(|(_, next)| !next.info.started)
}

fn chain_from(first: usize, successors: &[Option<Link>]) -> impl Iterator<Item = Link> {
    std::iter::successors(Some(Link { part: first, repeated: 0 }), |link| successors[link.part])
}

/// Which files hold the first pause of which others.
#[derive(Default)]
pub(super) struct Repeats {
    by_first_pause: HashMap<PauseKey, Vec<usize>>,
    /// Each file, with each of those first pauses that it holds.
    held: BTreeSet<(usize, PauseKey)>,
}

impl Repeats {
    /// The other files whose first pause is in `file`, in order.
    fn beginning_in(&self, file: usize) -> Vec<usize> {
        let pauses = self.held.range((file, PauseKey::default())..(file + 1, PauseKey::default()));
        let all = pauses.flat_map(|(_, pause)| &self.by_first_pause[pause]);
        let mut others = Vec::from_iter(all.copied().filter(|&other| other != file));
        others.sort_unstable();
        others
    }
}

pub(super) fn sharing_a_pause(read: &[ReadPart<'_>], ledger: PauseLedger) -> io::Result<Repeats> {
    let mut repeats = Repeats::default();
    for (index, read) in read.iter().enumerate().filter(|(_, read)| read.part.stored().is_some()) {
        if let Some(first) = read.runs.iter().find_map(|run| run.first_pause) {
            repeats.by_first_pause.entry(key_of(first)).or_default().push(index);
        }
    }
    ledger.replay(|file, pause| {
        if repeats.by_first_pause.contains_key(&pause) {
            repeats.held.insert((file, pause));
        }
    })?;
    Ok(repeats)
}

/// Whether both files are of a format whose reader recognises what it has read before.
fn counts_repeats_once(earlier: &ReadPart<'_>, later: &ReadPart<'_>) -> bool {
    earlier.runs.last().zip(later.runs.first()).is_some_and(|(last, next)| {
        last.info.format == next.info.format && last.info.format.skips_repeats
    })
}

/// JFR up to JDK 13 describes a chunk only as it finishes it, so the one being written is read
/// with the description in the chunk before. Chunks are named by date.
fn unfinished_chunks(read: &[ReadPart<'_>]) -> Vec<(Fit, usize, usize)> {
    let chunks = |described: bool| {
        let is_wanted = move |run: &RunEnds| {
            run.info.format.origin == Origin::ChunkedRecording
                && run.info.span.is_some() == described
        };
        let wanted =
            read.iter().enumerate().filter(move |(_, read)| read.runs.iter().any(is_wanted));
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
