//! Reads any number of inputs on several threads, holding only a few runs at a time.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;

use gcscope_model::Trace;

use super::gather::{self, Gathered};
use super::group::{Chain, Failure, FirstReading, Group, read_group};
use super::part::Part;
use super::reading::Reading;
use super::related::{self, Candidate};
use super::rotation::{self, Link, ReadPart};
use super::rotation_name::{self, RotationName};
use super::run_ends::PauseLedger;
use super::sources::{Files, Sources};
use super::survey::{Row, Survey, Surveyed, pauses_by_file};
use super::{InputError, Inputs, Loaded, Problem, Progress, in_order};

/// Inputs that have each been read once, so that it is known which files make up which runs.
pub struct InputIndex<'a> {
    gathered: Gathered,
    /// The chains that may be of one process are read together.
    groups: Vec<Vec<Chain>>,
    runs: usize,
    loaded: Loaded,
    reading: Reading,
    total: Option<u64>,
    threads: NonZeroUsize,
    on_progress: Box<dyn FnMut(Progress) + 'a>,
}

impl<'a> InputIndex<'a> {
    pub(super) fn new(inputs: Inputs<'a>) -> Self {
        let Inputs { formats, paths, threads, kept_bytes, keeps_sources, mut on_progress } = inputs;
        let files = keeps_sources.then(Files::default);
        let mut loaded =
            Loaded { sources: Sources::new(formats, files.clone()), ..Loaded::default() };
        let gathered = gather::gather(&paths, &mut loaded);
        let (parts, reading) = (&gathered.parts, Reading::new(formats, threads, files));
        let mut total: Option<u64> = parts.iter().map(Part::size).sum();

        let ledger = PauseLedger::new(kept_bytes / 8);
        let survey = Survey { parts, reading: &reading, ledger: &ledger, kept_bytes };
        let (mut surveyed, mut kept, mut room) = (BTreeMap::new(), HashMap::new(), kept_bytes);
        let tick = &mut || on_progress(progress(&reading, total));
        let keep = |rows: Vec<Row>| {
            for mut row in rows {
                let has_runs = row.files.iter().any(|(_, file)| !file.identities.is_empty());
                let is_needed = parts.len() == 1 || parts[row.files[0].0].stored().is_none();
                if room == 0 && has_runs && !is_needed {
                    survey.let_go(&mut row);
                } else if let Some(traces) = row.traces.take() {
                    room = room.saturating_sub(if has_runs { row.length } else { 0 });
                    kept.insert(row.indexes(), traces);
                }
                surveyed.extend(row.files);
            }
            ControlFlow::Continue(())
        };
        in_order::for_each(survey.jobs(threads), threads, |job| survey.run(job), tick, keep);
        total = progress(&reading, total).total;

        let (mut ends, mut firsts) = (Vec::new(), Vec::new());
        for (part, file) in parts.iter().zip(surveyed.into_values()) {
            note(part, &file, &mut loaded);
            ends.push(ReadPart { part, runs: file.ends });
            firsts.push((Some(file.problem), file.identities));
        }
        let pauses = kept.iter().flat_map(|(files, runs)| pauses_by_file(parts, files, runs));
        let repeats = rotation::sharing_a_pause(&ends, ledger, pauses);
        let repeats = repeats.unwrap_or_else(|error| {
            let name = "the temporary file that finds repeated logs".to_owned();
            loaded.errors.push(InputError::new(name, Problem::Unreadable(error)));
            Default::default()
        });

        let (mut chains, mut candidates) = (Vec::new(), Vec::new());
        for chain in rotation::plan(&ends, &repeats, &mut loaded.notes) {
            let runs_in = |link: &Link| firsts[link.part].1.len();
            let later = chain[1..].iter().map(|link| runs_in(link).saturating_sub(1));
            let runs = runs_in(&chain[0]) + later.sum::<usize>();
            let identities = chain.iter().flat_map(|link| std::mem::take(&mut firsts[link.part].1));
            candidates.push(Candidate { runs, identities: identities.collect() });
            let traces = kept.remove(&Vec::from_iter(chain.iter().map(|link| link.part)));
            let first = FirstReading {
                traces: traces.filter(|_| chain.iter().all(|link| link.repeated == 0)),
                problem: firsts[chain[0].part].0.take(),
            };
            for link in chain.iter().filter(|_| first.traces.is_none()) {
                total = total.zip(parts[link.part].size()).map(|(total, size)| total + size);
            }
            chains.push(Some((chains.len(), chain, first)));
        }
        let groups = related::group(&candidates);
        let runs_in =
            |group: &Vec<usize>| related::runs_in(group.iter().map(|&it| &candidates[it]));
        let runs = groups.iter().map(runs_in).sum();
        let members =
            |group: Vec<usize>| group.into_iter().filter_map(|it| chains[it].take()).collect();
        let groups = groups.into_iter().map(members).collect();
        Self { gathered, groups, runs, loaded, reading, total, threads, on_progress }
    }

    /// How many runs there seem to be. Joining files can still prove it a little wrong.
    pub fn runs(&self) -> usize {
        self.runs
    }

    /// What [`Loaded::files`] will hold.
    pub fn files(&self) -> &[PathBuf] {
        &self.loaded.files
    }

    /// Keeps every run.
    pub fn load(self) -> Loaded {
        let mut traces = Vec::new();
        let keep = |trace| {
            traces.push(trace);
            ControlFlow::Continue(())
        };
        let loaded = self.for_each(|trace| trace, keep);
        Loaded { traces, ..loaded }
    }

    /// Gives each run to `prepare` on the thread that read it, and then what that returns to
    /// `take`, in the order of the inputs and until it breaks. The result has no traces.
    pub fn for_each<T: Send>(
        self,
        prepare: impl Fn(Trace) -> T + Sync,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> Loaded {
        let Self { gathered, groups, mut loaded, reading, total, threads, mut on_progress, .. } =
            self;
        let parts = &gathered.parts;
        let read = |group: Vec<Chain>| {
            let place = group[0].0;
            let Group { runs, failures } = read_group(group, &reading, parts);
            (place, Vec::from_iter(runs.into_iter().map(|(at, run)| (at, prepare(run)))), failures)
        };
        let tick = &mut || on_progress(progress(&reading, total));
        let stems = LazyCell::new(|| shared_stems(parts));
        // A run that did not merge after all waits for its own turn.
        let (mut waiting, mut count, mut flow) = (BTreeMap::new(), 0, ControlFlow::Continue(()));
        in_order::for_each(groups, threads, read, tick, |(place, runs, failures)| {
            for failure in failures {
                match failure {
                    Failure::NoRun(part, problem) => {
                        let has_siblings = || stems.contains(RotationName::of(&part.name).stem());
                        reject(part, problem, has_siblings, &mut loaded)
                    }
                    Failure::Unreadable(error) => loaded.errors.push(error),
                }
            }
            for (at, run) in runs {
                count += 1;
                waiting.insert((at, count), run);
            }
            let later = waiting.split_off(&(place + 1, 0));
            flow = std::mem::replace(&mut waiting, later).into_values().try_for_each(&mut take);
            flow
        });
        if flow.is_continue() {
            let _ = waiting.into_values().try_for_each(take);
        }
        if count == 0 {
            let empty = |name: &String| InputError::new(name.clone(), Problem::NothingInside);
            loaded.errors.extend(gathered.containers.iter().map(empty));
        }
        loaded.lone_part = rotation_name::hint_at_siblings(parts);
        loaded.notes.extend(loaded.lone_part.clone());
        loaded
    }
}

/// A file that has grown, or that the survey read twice, adds to the `total`.
fn progress(reading: &Reading, total: Option<u64>) -> Progress {
    let done = reading.done();
    Progress { done, total: total.map(|total| total.max(done)) }
}

fn note(part: &Part, file: &Surveyed, loaded: &mut Loaded) {
    if let Some(error) = &file.interruption {
        loaded.notes.push(format!("{}: read only in part: {error}", part.name));
    }
    if let Some(what) = file.unsupported.filter(|_| !file.ends.is_empty()) {
        loaded.note_unread(format!("skipped part of {}: it is {what}", part.name));
    }
    if !(file.ends.is_empty() && matches!(file.problem, Problem::Foreign(_) | Problem::Empty)) {
        loaded.files.extend(part.path().map(PathBuf::from));
    }
}

/// The stems of the rotations that have several of `parts`.
fn shared_stems(parts: &[Part]) -> HashSet<String> {
    let names: HashSet<&str> = parts.iter().map(|part| part.name.as_str()).collect();
    let stems = names.into_iter().map(|name| RotationName::of(name).stem().to_owned());
    let mut seen = HashSet::new();
    stems.filter_map(|stem| seen.replace(stem)).collect()
}

/// A file that was asked for by name is an error; one that came along with others is a note.
fn reject(part: &Part, problem: Problem, has_siblings: impl Fn() -> bool, loaded: &mut Loaded) {
    let just_rotated = || {
        matches!(problem, Problem::Empty | Problem::NoCollections | Problem::Lacking(_))
            && has_siblings()
    };
    if !part.asked_for || just_rotated() {
        let is_unread = matches!(problem, Problem::Unreadable(_) | Problem::Unsupported(_));
        let note = format!("skipped {}", InputError::new(part.name.clone(), problem));
        if is_unread { loaded.note_unread(note) } else { loaded.notes.push(note) }
    } else {
        loaded.errors.push(InputError::new(part.name.clone(), problem));
    }
}
