//! The first reading of every file, which finds what it may join.
//!
//! Most files are read alone. The parts of a large rotation are read in a row, each after the one
//! that it seems to follow, and what is remembered of each comes from its two ends. That is only a
//! guess: [`rotation::plan`] decides, and what it joins otherwise is read again.

use std::collections::HashMap;
use std::io;
use std::iter::Peekable;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use gcscope_model::{Extent, Identity, Name, Nanos, Trace};

use super::excerpt::{END_LENGTH, Excerpt};
use super::group::is_run;
use super::part::Part;
use super::reading::{Joining, ReadAlone, Reading};
use super::rotation;
use super::rotation_name::RotationName;
use super::run_ends::{self, PauseLedger, RunEnds};
use super::{Problem, in_order};

/// With less than this in the average part, reading the ends costs as much as reading twice.
const MIN_PART_LENGTH: u64 = 4 * END_LENGTH as u64;

/// What is remembered of one file.
pub(super) struct Surveyed {
    pub(super) ends: Vec<RunEnds>,
    /// Of those runs that say anything.
    pub(super) identities: Vec<Identity>,
    /// These three are as in [`ReadAlone`].
    pub(super) problem: Problem,
    pub(super) interruption: Option<io::Error>,
    pub(super) unsupported: Option<&'static str>,
}

/// Files that were read through one decoder.
pub(super) struct Row {
    /// Each with its index among all, in the order read.
    pub(super) files: Vec<(usize, Surveyed)>,
    /// `None` if they were let go.
    pub(super) traces: Option<Vec<Trace>>,
    /// Once decompressed.
    pub(super) length: u64,
}

impl Row {
    pub(super) fn indexes(&self) -> Vec<usize> {
        self.files.iter().map(|&(file, _)| file).collect()
    }
}

/// The work of one thread.
pub(super) enum Job {
    Alone(usize),
    /// Files whose names are those of one rotation, the likeliest first part first.
    Siblings(Vec<Beginning>),
}

/// What the first lines of a file show.
pub(super) struct Beginning {
    file: usize,
    name: RotationName,
    runs: Vec<RunEnds>,
}

/// The pauses in `runs` that another file may repeat, each with which of `files` it is from.
pub(super) fn pauses_by_file(
    parts: &[Part],
    files: &[usize],
    runs: &[Trace],
) -> impl Iterator<Item = (usize, Extent)> {
    runs.iter().filter(|_| parts.len() > 1).flat_map(move |run| {
        let mut last = (None, None);
        run.pauses.rows().iter().filter_map(move |pause| {
            let source = pause.position.source();
            if last.0 != Some(source) {
                let is_it = |file: &usize| parts[*file].name == run.text(source);
                let file = files.iter().copied().find(is_it);
                last = (Some(source), file.filter(|&file| parts[file].stored().is_some()));
            }
            Some((last.1?, pause.extent))
        })
    })
}

pub(super) struct Survey<'a> {
    pub(super) parts: &'a [Part],
    pub(super) reading: &'a Reading,
    pub(super) ledger: &'a PauseLedger,
    /// A job keeps the runs in about this much input.
    pub(super) kept_bytes: u64,
}

impl Survey<'_> {
    /// Gives every file to one job.
    pub(super) fn jobs(&self, threads: NonZeroUsize) -> Vec<Job> {
        let names = Vec::from_iter(self.parts.iter().map(|part| RotationName::of(&part.name)));
        let mut by_stem = HashMap::<&str, Vec<usize>>::new();
        for file in (0..names.len()).filter(|&file| self.parts[file].stored().is_some()) {
            by_stem.entry(names[file].stem()).or_default().push(file);
        }
        let is_large = |files: &Vec<usize>| {
            let length: u64 = files.iter().map(|&file| self.parts[file].likely_length()).sum();
            files.len() > 1 && length / files.len() as u64 >= MIN_PART_LENGTH
        };
        let mut rotations = Vec::new();
        let begin = |files: Vec<usize>| {
            Vec::from_iter(files.into_iter().filter_map(|file| self.beginning(file)))
        };
        let large = by_stem.into_values().filter(is_large).collect();
        in_order::for_each(large, threads, begin, &mut || {}, |siblings| {
            rotations.push(siblings);
            ControlFlow::Continue(())
        });

        let mut jobs = Vec::from_iter((0..self.parts.len()).map(|file| Some(Job::Alone(file))));
        for mut siblings in rotations {
            if siblings.len() > 1 && siblings.iter().any(|it| !it.runs[0].info.started) {
                let first = siblings[0].file;
                siblings.iter().for_each(|sibling| jobs[sibling.file] = None);
                siblings.sort_by_key(|it| (!it.runs[0].info.started, it.runs[0].info.span));
                jobs[first] = Some(Job::Siblings(siblings));
            }
        }
        jobs.into_iter().flatten().collect()
    }

    pub(super) fn run(&self, job: Job) -> Vec<Row> {
        match job {
            Job::Alone(file) => vec![row_of_one(file, self.reading.alone(&self.parts[file]))],
            Job::Siblings(mut unread) => {
                let (mut rows, mut room) = (Vec::new(), self.kept_bytes);
                while !unread.is_empty() {
                    let mut row = self.read_row(&mut unread);
                    if room == 0 {
                        self.let_go(&mut row);
                    }
                    room = room.saturating_sub(row.length);
                    rows.push(row);
                }
                rows
            }
        }
    }

    /// Drops the runs of `row`, which will be read again in their turn.
    pub(super) fn let_go(&self, row: &mut Row) {
        let runs = row.traces.take().unwrap_or_default();
        self.ledger.add(pauses_by_file(self.parts, &row.indexes(), &runs));
    }

    fn beginning(&self, file: usize) -> Option<Beginning> {
        let part = &self.parts[file];
        let runs = Vec::from_iter(self.reading.beginning(part)?.iter().map(RunEnds::of));
        (!runs.is_empty()).then(|| Beginning { file, name: RotationName::of(&part.name), runs })
    }

    /// Reads the first of `unread`, and goes on for as long as another of them follows.
    fn read_row(&self, unread: &mut Vec<Beginning>) -> Row {
        let mut joining = Joining::new(self.reading, &self.parts[unread[0].file]);
        let (mut next, mut excerpts, mut length, mut is_sound) = (Some(0), Vec::new(), 0, true);
        while let Some(Beginning { file, name, .. }) = next.map(|at| unread.remove(at)) {
            let part = &self.parts[file];
            let mut excerpt = Excerpt::new(part.size().unwrap_or(0));
            let Ok((own_length, outcome)) = joining.add(part, 0, Some(&mut excerpt)) else {
                // Reading it alone will tell the user why.
                excerpts.push((file, self.reading.alone(part), false));
                is_sound = false;
                break;
            };
            let is_abridged = excerpt.is_abridged();
            let read = self.reading.text(&part.name, excerpt.into_text());
            let ends = Vec::from_iter(read.traces.iter().map(RunEnds::of));
            let fits = unread.iter().enumerate().filter_map(|(at, later)| {
                Some((rotation::best_fit((&ends, &name), (&later.runs, &later.name))?, at))
            });
            next = fits.min().map(|(_, at)| at);
            excerpts.push((file, ReadAlone { interruption: outcome.err(), ..read }, is_abridged));
            length += own_length;
        }
        let traces = joining.finish();
        if excerpts.len() == 1 && is_sound {
            let (file, read, _) = excerpts.remove(0);
            return row_of_one(file, ReadAlone { traces, length, ..read });
        }
        let files = self.remember_parts(excerpts, &traces);
        let mut row = Row { files, traces: Some(traces), length };
        if !is_sound {
            self.let_go(&mut row);
        }
        row
    }

    /// Takes what the excerpt of each file gave, with whether it was abridged, and `joined`, which
    /// is what all the files gave. A file whose ends do not stand for it is read alone after all.
    fn remember_parts(
        &self,
        excerpts: Vec<(usize, ReadAlone, bool)>,
        joined: &[Trace],
    ) -> Vec<(usize, Surveyed)> {
        let mut runs = Vec::from_iter(joined.iter().map(|run| {
            let pauses = run.pauses.rows().iter().map(|it| (it.position.source(), it.extent));
            (run, pauses.peekable())
        }));
        let survey = |(file, read, is_abridged): (usize, ReadAlone, bool)| {
            let part = &self.parts[file];
            let shares = Vec::from_iter(runs.iter_mut().filter_map(|(run, pauses)| {
                let source = run.sources.iter().find(|&&source| run.text(source) == part.name)?;
                Some(take_share(*source, pauses, read.traces.first()))
            }));
            let last_pause = |run: &Trace| run.pauses.rows().last().map(|pause| pause.extent);
            let (read, silence) = match (&shares[..], &read.traces[..]) {
                _ if !is_abridged => (read, None),
                (&[(last @ Some(_), silence)], [run]) if last == last_pause(run) => {
                    (read, Some(silence))
                }
                _ => (self.reading.alone(part), None),
            };
            self.ledger.add(pauses_by_file(self.parts, &[file], &read.traces));
            let (mut surveyed, _) = remember(read);
            silence.inspect(|&silence| surveyed.ends[0].longest_silence = silence);
            (file, surveyed)
        };
        excerpts.into_iter().map(survey).collect()
    }
}

/// Takes the next of a run's `pauses` that are from `source`. Returns the last of them, and the
/// longest silence among them in the span of `excerpt`.
fn take_share(
    source: Name,
    pauses: &mut Peekable<impl Iterator<Item = (Name, Extent)>>,
    excerpt: Option<&Trace>,
) -> (Option<Extent>, Nanos) {
    let mut last = None;
    let mut own = std::iter::from_fn(|| {
        let (_, pause) = pauses.next_if(|(own, _)| *own == source)?;
        Some(*last.insert(pause))
    });
    let silence = run_ends::longest_silence(excerpt.and_then(|run| run.info.span), &mut own);
    own.for_each(drop);
    (last, silence)
}

fn row_of_one(file: usize, read: ReadAlone) -> Row {
    let (length, (surveyed, traces)) = (read.length, remember(read));
    Row { files: vec![(file, surveyed)], traces: Some(traces), length }
}

fn remember(read: ReadAlone) -> (Surveyed, Vec<Trace>) {
    let ReadAlone { traces, problem, interruption, unsupported, .. } = read;
    let ends = traces.iter().map(RunEnds::of).collect();
    let identities = traces.iter().filter(|run| is_run(run)).map(Identity::of).collect();
    (Surveyed { ends, identities, problem, interruption, unsupported }, traces)
}
