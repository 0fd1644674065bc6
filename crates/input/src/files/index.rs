//! Reads any number of inputs on several threads, holding only a few runs at a time.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;

use gcscope_model::{Identity, Trace};

use super::gather::{self, Gathered};
use super::group::{Chain, Failure, FirstReading, Group, read_group, says_anything};
use super::part::Part;
use super::reading::Reading;
use super::related::{self, Candidate};
use super::rotation::{self, Link, ReadPart};
use super::run_ends::{PauseLedger, RunEnds};
use super::sources::{Files, Sources};
use super::{InputError, Inputs, Loaded, Problem, Progress, in_order, rotation_name};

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

        let (mut ends, mut firsts, mut room) = (Vec::new(), Vec::new(), kept_bytes);
        let mut ledger: io::Result<PauseLedger> = Ok(PauseLedger::new(kept_bytes / 8));
        let tick = &mut || on_progress(Progress { done: reading.done(), total });
        let read = |part| (part, reading.alone(part));
        in_order::for_each(parts.iter().collect(), threads, read, tick, |(part, read)| {
            if let Some(error) = read.interruption {
                loaded.notes.push(format!("{}: read only in part: {error}", part.name));
            }
            if let Some(what) = read.unsupported.filter(|_| !read.traces.is_empty()) {
                loaded.note_unread(format!("skipped part of {}: it is {what}", part.name));
            }
            if !(read.traces.is_empty()
                && matches!(read.problem, Problem::Foreign(_) | Problem::Empty))
            {
                loaded.files.extend(part.path().map(PathBuf::from));
            }
            let may_repeat = parts.len() > 1 && part.stored().is_some();
            if let Ok(open) = &mut ledger
                && may_repeat
                && let Err(error) = open.add(ends.len(), &read.traces)
            {
                ledger = Err(error);
            }
            ends.push(ReadPart { part, runs: read.traces.iter().map(RunEnds::of).collect() });
            let runs = read.traces.iter().filter(|trace| says_anything(trace));
            let identities = Vec::from_iter(runs.map(|run| (run.info.format, Identity::of(run))));
            let runs = identities.len();
            let keep = !may_repeat || runs == 0 || read.length <= room;
            room -= if keep && runs > 0 { read.length.min(room) } else { 0 };
            let (traces, problem) = (keep.then_some(read.traces), Some(read.problem));
            firsts.push(FirstReading { traces, problem, identities });
            ControlFlow::Continue(())
        });
        let repeats = ledger.and_then(|ledger| rotation::sharing_a_pause(&ends, ledger));
        let repeats = repeats.unwrap_or_else(|error| {
            let name = "the temporary file that finds repeated logs".to_owned();
            loaded.errors.push(InputError::new(name, Problem::Unreadable(error)));
            Default::default()
        });

        let (mut chains, mut candidates) = (Vec::new(), Vec::new());
        for chain in rotation::plan(&ends, &repeats, &mut loaded.notes) {
            let runs_in = |link: &Link| firsts[link.part].identities.len();
            let later = chain[1..].iter().map(|link| runs_in(link).saturating_sub(1));
            let runs = runs_in(&chain[0]) + later.sum::<usize>();
            let identities =
                chain.iter().flat_map(|link| std::mem::take(&mut firsts[link.part].identities));
            candidates.push(Candidate { runs, identities: identities.collect() });
            let mut first = std::mem::take(&mut firsts[chain[0].part]);
            first.traces.take_if(|_| chain.len() > 1);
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
        let tick = &mut || on_progress(Progress { done: reading.done(), total });
        // A run that did not merge after all waits for its own turn.
        let (mut waiting, mut count, mut flow) = (BTreeMap::new(), 0, ControlFlow::Continue(()));
        in_order::for_each(groups, threads, read, tick, |(place, runs, failures)| {
            for failure in failures {
                match failure {
                    Failure::NoRun(part, problem) => reject(part, problem, parts, &mut loaded),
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

/// A file that was asked for by name is an error; one that came along with others is a note.
fn reject(part: &Part, problem: Problem, all: &[Part], loaded: &mut Loaded) {
    let just_rotated = || {
        matches!(problem, Problem::Empty | Problem::NoCollections | Problem::Lacking(_))
            && all.iter().any(|other| {
                other.name != part.name && rotation_name::are_siblings(&other.name, &part.name)
            })
    };
    if !part.asked_for || just_rotated() {
        let is_unread = matches!(problem, Problem::Unreadable(_) | Problem::Unsupported(_));
        let note = format!("skipped {}", InputError::new(part.name.clone(), problem));
        if is_unread { loaded.note_unread(note) } else { loaded.notes.push(note) }
    } else {
        loaded.errors.push(InputError::new(part.name.clone(), problem));
    }
}
