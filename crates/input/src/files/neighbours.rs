//! Finds the few files that another may follow, so that a fleet's are not all compared.

use std::collections::HashMap;
use std::path::Path;

use gcscope_model::{Anchor, Nanos};

use super::fit::{DRIFT, ID_SLACK};
use super::run_ends::RunEnds;

/// Up to this many runs of a circle are all compared.
const MAX_UNSORTED: usize = 256;
/// In a larger one, this many that end before a run's start and this many after, for each clue.
const NEAREST: usize = 32;

/// What two files must share to be joined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Circle<'a> {
    /// The stem of their names.
    Rotation(&'a str),
    Process(u64),
    Directory(Option<&'a Path>),
}

/// The last GC id of a run, and the date at which its process started, in steps of [`DRIFT`].
/// `None` stands for any.
type Clue = (Option<u64>, Option<i64>);

/// The runs that files end with.
pub(super) struct Neighbours<'a> {
    /// In order: a clue, when the run ends, and its file. A run may be there under several clues.
    circles: HashMap<Circle<'a>, Vec<(Clue, Option<Nanos>, usize)>>,
}

impl<'a> Neighbours<'a> {
    /// Takes each run with the index of its file, once for each circle that it is in.
    pub(super) fn new(runs: impl Iterator<Item = (Circle<'a>, usize, &'a RunEnds)>) -> Self {
        let mut members = HashMap::<_, Vec<_>>::new();
        runs.for_each(|(circle, file, run)| members.entry(circle).or_default().push((file, run)));
        let sorted = |members: Vec<(usize, &RunEnds)>| {
            let mut entries = Vec::new();
            for &(file, run) in &members {
                let id = run.info.sequence.as_ref().map(|ids| *ids.end());
                let start = run.last_anchor.map(start_step);
                let clues = [(None, None), (id, None), (None, start), (id, start)];
                let clues = if members.len() > MAX_UNSORTED { &clues[..] } else { &clues[..1] };
                entries.extend(clues.iter().map(|&it| (it, run.info.span.map(|it| it.end), file)));
            }
            entries.sort_unstable();
            entries.dedup();
            entries
        };
        Self { circles: members.into_iter().map(|(circle, all)| (circle, sorted(all))).collect() }
    }

    /// Adds to `files` those of `circle` that `next` may follow, some of them twice.
    pub(super) fn before(&self, circle: Circle<'a>, next: &RunEnds, files: &mut Vec<usize>) {
        let Some(entries) = self.circles.get(&circle) else { return };
        if entries.len() <= MAX_UNSORTED {
            return files.extend(entries.iter().map(|&(.., file)| file));
        }
        let ids = next.info.sequence.iter().flat_map(|ids| {
            ids.start().saturating_sub(ID_SLACK)..=ids.start().saturating_add(ID_SLACK)
        });
        let starts = next.first_anchor.map(start_step).into_iter().flat_map(|it| it - 1..=it + 1);
        for id in ids.map(Some).chain([None]) {
            for start in starts.clone().map(Some).chain([None]) {
                let place = ((id, start), next.info.span.map(|span| span.start));
                let at = entries.partition_point(|&(clue, end, _)| (clue, end) < place);
                let near = &entries[at.saturating_sub(NEAREST)..entries.len().min(at + NEAREST)];
                files.extend(near.iter().filter(|it| it.0 == place.0).map(|&(.., file)| file));
            }
        }
    }
}

fn start_step(anchor: Anchor) -> i64 {
    anchor.unix_at(0).div_euclid(DRIFT)
}
