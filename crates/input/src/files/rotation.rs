//! Decides from their content which files are parts of one run, and in what order.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;

use gcscope_model::{Extent, Origin};

use super::fit::{Fit, fit, is_same_heap};
use super::neighbours::{Circle, Neighbours};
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

/// A file and the ends of its runs.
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
    pairs.retain(|&(_, from, to)| !dropped[from] && !dropped[to]);

    let files = Files { read, names: &names };
    let usable =
        (0..read.len()).filter(|&file| !dropped[file] && read[file].part.stored().is_some());
    let usable = Vec::from_iter(usable);
    let mut chains = Chains::new(read.len());
    let vouched_for = files.fitting(&usable, &usable, |name, run| {
        [Some(Circle::Rotation(name.stem())), run.info.pid.map(Circle::Process)]
    });
    pairs.extend(vouched_for.into_iter().filter(|(fit, ..)| !matches!(fit, Fit::Renamed(..))));
    chains.link(pairs);

    // Lying in one directory counts for least, so it is asked only of the files that are left.
    let lasts = Vec::from_iter(usable.iter().copied().filter(|&it| chains.next[it].is_none()));
    let firsts = Vec::from_iter(usable.iter().copied().filter(|&it| !chains.follows[it]));
    chains.link(
        files.fitting(&lasts, &firsts, |name, _| [Some(Circle::Directory(name.directory())), None]),
    );
    let mut pairs = unfinished_chunks(read);
    pairs.retain(|&(_, from, to)| !dropped[from] && !dropped[to]);
    chains.link(pairs);

    let firsts = (0..read.len()).filter(|&index| !chains.follows[index] && !dropped[index]);
    firsts.map(|first| chains.starting_at(first)).collect()
}

/// How well the second file, by its index, follows the first.
type Pair = (Fit, usize, usize);

struct Files<'a> {
    read: &'a [ReadPart<'a>],
    /// Of each file, and of the copies that it stands for.
    names: &'a [Vec<RotationName>],
}

impl<'a> Files<'a> {
    /// Which of the `later` files may follow which of the `earlier` that share one of its `circles`.
    fn fitting(
        &self,
        earlier: &[usize],
        later: &[usize],
        circles: impl Fn(&'a RotationName, &RunEnds) -> [Option<Circle<'a>>; 2],
    ) -> Vec<Pair> {
        let Self { read, names } = *self;
        let circles_of = |file: usize, run: &'a RunEnds| {
            let circles = &circles;
            names[file].iter().flat_map(move |name| circles(name, run)).flatten()
        };
        let neighbours = Neighbours::new(earlier.iter().flat_map(|&file| {
            let runs = read[file].runs.iter().rev().take(MAX_SIDE_BY_SIDE);
            runs.flat_map(move |run| circles_of(file, run).map(move |it| (it, file, run)))
        }));
        let (mut pairs, mut near) = (Vec::new(), Vec::new());
        for &to in later {
            let runs = read[to].runs.iter().take(MAX_SIDE_BY_SIDE);
            for run in runs.filter(|run| !run.info.started) {
                circles_of(to, run).for_each(|circle| neighbours.before(circle, run, &mut near));
            }
            near.sort_unstable();
            near.dedup();
            let first_pair = pairs.len();
            for from in near.drain(..).filter(|&from| from != to) {
                let fits = names[from].iter().flat_map(|first| {
                    names[to].iter().filter_map(move |second| {
                        best_fit((&read[from].runs, first), (&read[to].runs, second))
                    })
                });
                pairs.extend(fits.min().map(|fit| (fit, from, to)));
            }
            pairs[first_pair..].sort_unstable();
            pairs.truncate(first_pair + MAX_PREDECESSORS);
        }
        pairs
    }
}

/// The files that have been put in a row so far, by their indexes.
struct Chains {
    next: Vec<Option<Link>>,
    follows: Vec<bool>,
    /// For a file at one end of its chain.
    other_end: Vec<usize>,
}

impl Chains {
    fn new(files: usize) -> Self {
        Self {
            next: vec![None; files],
            follows: vec![false; files],
            other_end: (0..files).collect(),
        }
    }

    /// Takes the best `pairs` first, and none that would fork a chain or close a loop.
    fn link(&mut self, mut pairs: Vec<Pair>) {
        pairs.sort_unstable();
        for (fit, from, to) in pairs {
            let (first, last) = (self.other_end[from], self.other_end[to]);
            if self.next[from].is_none() && !self.follows[to] && first != to {
                let repeated = if let Fit::Overlapping(length) = fit { length.0 } else { 0 };
                (self.next[from], self.follows[to]) = (Some(Link { part: to, repeated }), true);
                (self.other_end[first], self.other_end[last]) = (last, first);
            }
        }
    }

    fn starting_at(&self, part: usize) -> Vec<Link> {
        std::iter::successors(Some(Link { part, repeated: 0 }), |link| self.next[link.part])
            .collect()
    }
}

/// How well one file, given by its runs and its name, follows another.
pub(super) fn best_fit(
    (earlier, earlier_name): (&[RunEnds], &RotationName),
    (later, later_name): (&[RunEnds], &RotationName),
) -> Option<Fit> {
    seams(earlier, later).filter_map(|(last, next)| fit(last, next, earlier_name, later_name)).min()
}

/// The runs of two files that may be one: those at the ends, and any heap that both files name.
fn seams<'a>(
    earlier: &'a [RunEnds],
    later: &'a [RunEnds],
) -> impl Iterator<Item = (&'a RunEnds, &'a RunEnds)> {
    let named = later.iter().take(MAX_SIDE_BY_SIDE).filter_map(|next| {
        let mut candidates = earlier.iter().rev().take(MAX_SIDE_BY_SIDE);
        Some((candidates.find(|last| is_same_heap(last, next))?, next))
    });
    let at_ends = earlier.last().zip(later.first());
    at_ends.into_iter().chain(named).filter(|(_, next)| !next.info.started)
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

/// The pauses of all files are in `ledger` or among those `kept`, each with the index of its file.
pub(super) fn sharing_a_pause(
    read: &[ReadPart<'_>],
    ledger: PauseLedger,
    kept: impl Iterator<Item = (usize, Extent)>,
) -> io::Result<Repeats> {
    let mut repeats = Repeats::default();
    for (index, read) in read.iter().enumerate().filter(|(_, read)| read.part.stored().is_some()) {
        if let Some(first) = read.runs.iter().find_map(|run| run.first_pause) {
            repeats.by_first_pause.entry(key_of(first)).or_default().push(index);
        }
    }
    let mut note = |file, pause| {
        if repeats.by_first_pause.contains_key(&pause) {
            repeats.held.insert((file, pause));
        }
    };
    kept.for_each(|(file, pause)| note(file, key_of(pause)));
    ledger.replay(note)?;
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
fn unfinished_chunks(read: &[ReadPart<'_>]) -> Vec<Pair> {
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
    let described = BTreeSet::from_iter(chunks(true).map(|(path, at)| (path.parent(), path, at)));
    let with_predecessor = |(path, to): (&Path, usize)| {
        let &(directory, _, from) = described.range(..(path.parent(), path, 0)).next_back()?;
        (directory == path.parent()).then_some((Fit::Dependent, from, to))
    };
    unfinished.filter_map(with_predecessor).collect()
}
