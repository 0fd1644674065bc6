//! From the paths a user gives to traces. This is the only part of the crate that does I/O.
//!
//! Each file is first read alone. Files that turn out to be parts of one run are then read again,
//! in order and through one decoder, because rotation can cut through the middle of a record.

mod archive;
mod compression;
mod error;
mod fit;
mod foreign;
mod gather;
mod overlap;
mod part;
mod read_ahead;
mod rotation;
mod rotation_name;
mod store_behind;

use std::io;
use std::path::PathBuf;

use gcscope_model::{Signal, Trace, TraceBuilder};

use self::compression::Opened;
pub use self::error::{InputError, Problem};
use self::gather::Gathered;
use self::part::Part;
use self::rotation::{Link, ReadPart};
use crate::Decoder;

/// What came of reading some inputs. One bad input does not cost the others.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// One for each run, in the order of the inputs.
    pub traces: Vec<Trace>,
    /// Things the user should know that did not stop an input from being read.
    pub notes: Vec<String>,
    /// Inputs that could not be used.
    pub errors: Vec<InputError>,
}

/// How far [`load`] has come, in bytes as they are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    pub done: u64,
    /// `None` while reading from a pipe. It grows when parts of a rotation are found.
    pub total: Option<u64>,
}

/// Reads files, directories, archives and `-` for standard input, telling formats by content.
/// Parts of one rotation are joined into one run.
pub fn load(paths: &[PathBuf], on_progress: &mut dyn FnMut(Progress)) -> Loaded {
    let mut loaded = Loaded::default();
    let Gathered { parts, containers, scratch } = gather::gather(paths, &mut loaded);
    let total = parts.iter().map(Part::size).sum();
    let mut loader = Loader { loaded, progress: Progress { done: 0, total }, on_progress };

    let mut read: Vec<ReadPart<'_>> = parts.iter().map(|part| loader.read_alone(part)).collect();
    let chains = rotation::plan(&read, &mut loader.loaded.notes);
    let joined = chains.iter().filter(|chain| chain.len() > 1).flatten();
    for link in joined {
        read[link.part].traces = Vec::new();
        loader.progress.total =
            loader.progress.total.zip(parts[link.part].size()).map(|(total, size)| total + size);
    }
    for chain in &chains {
        let first = &mut read[chain[0].part];
        let mut traces = if chain.len() > 1 {
            loader.read_joined(chain, &parts)
        } else {
            std::mem::take(&mut first.traces)
        };
        let had_lines = !traces.is_empty();
        traces.retain(says_anything);
        if traces.is_empty() {
            let problem =
                first.problem.take().filter(|_| !had_lines).unwrap_or(Problem::NoCollections);
            loader.reject(first.part, problem, &parts);
        }
        loader.loaded.traces.append(&mut traces);
    }
    drop(scratch);

    let mut loaded = loader.loaded;
    if loaded.traces.is_empty() {
        loaded.errors.extend(
            containers.into_iter().map(|name| InputError::new(name, Problem::NothingInside)),
        );
    }
    loaded.notes.extend(rotation_name::hint_at_siblings(&parts));
    loaded
}

/// A few stray lines, such as a warning about the logging options, do not make a run.
fn says_anything(trace: &Trace) -> bool {
    let signals = [
        Signal::Pauses,
        Signal::Heap,
        Signal::Concurrent,
        Signal::Safepoints,
        Signal::Stalls,
        Signal::Work,
    ];
    let info = &trace.info;
    info.started
        || !trace.damage.is_empty()
        || signals.iter().any(|&signal| info.coverage.has(signal))
}

struct Loader<'a> {
    loaded: Loaded,
    progress: Progress,
    on_progress: &'a mut dyn FnMut(Progress),
}

impl Loader<'_> {
    fn read_alone<'p>(&mut self, part: &'p Part) -> ReadPart<'p> {
        let failed = |problem| ReadPart { part, traces: Vec::new(), problem: Some(problem) };
        let opened = match part.open() {
            Ok(opened) => opened,
            Err(error) => return failed(Problem::Unreadable(error)),
        };
        if let Some(what) = foreign::binary(opened.head()) {
            self.progress.done += part.size().unwrap_or(0);
            return failed(Problem::Foreign(what.to_owned()));
        }
        let mut problem = if opened.head().trim_ascii().is_empty() {
            Problem::Empty
        } else {
            Problem::Foreign(foreign::text(opened.head()))
        };
        let mut builder = TraceBuilder::default();
        let mut decoder = Decoder::new(&part.name, &mut builder);
        let outcome = self.pump(opened, &mut decoder, &mut builder);
        decoder.finish(&mut builder);
        let traces = builder.finish();
        match outcome {
            Ok(()) => {}
            Err(error) if traces.is_empty() => problem = Problem::Unreadable(error),
            Err(error) => {
                self.loaded.notes.push(format!("{}: read only in part: {error}", part.name))
            }
        }
        ReadPart { part, traces, problem: Some(problem) }
    }

    fn read_joined(&mut self, chain: &[Link], parts: &[Part]) -> Vec<Trace> {
        let mut builder = TraceBuilder::default();
        let mut decoder = Decoder::new(&parts[chain[0].part].name, &mut builder);
        for (index, link) in chain.iter().enumerate() {
            let part = &parts[link.part];
            let opened = part.open().and_then(|mut opened| {
                if link.repeated > 0 {
                    let lines = overlap::skip(&mut opened, link.repeated)?;
                    decoder.overlapping_part(&part.name, link.repeated, lines, &mut builder);
                } else if index > 0 {
                    decoder.next_part(&part.name, &mut builder);
                }
                Ok(opened)
            });
            match opened {
                // A failure to read was noted the first time, and is in the trace as damage.
                Ok(opened) => drop(self.pump(opened, &mut decoder, &mut builder)),
                Err(error) => self
                    .loaded
                    .errors
                    .push(InputError::new(part.name.clone(), Problem::Unreadable(error))),
            }
        }
        decoder.finish(&mut builder);
        builder.finish()
    }

    fn pump(
        &mut self,
        opened: Opened,
        decoder: &mut Decoder,
        builder: &mut TraceBuilder,
    ) -> io::Result<()> {
        let done_before = self.progress.done;
        let outcome = store_behind::with_store(builder, |builder, store| {
            read_ahead::for_each_chunk(opened, |chunk, stored_bytes_read| {
                decoder.feed(chunk, builder);
                store.relieve(builder);
                self.progress.done = done_before + stored_bytes_read;
                (self.on_progress)(self.progress);
            })
        });
        outcome.inspect_err(|_| decoder.lose_rest(builder))
    }

    /// A file that was asked for by name is an error; one that came along with others is a note.
    fn reject(&mut self, part: &Part, problem: Problem, all: &[Part]) {
        let just_rotated = matches!(problem, Problem::Empty | Problem::NoCollections)
            && all.iter().any(|other| {
                other.name != part.name && rotation_name::are_siblings(&other.name, &part.name)
            });
        let error = InputError::new(part.name.clone(), problem);
        if !part.asked_for || just_rotated {
            self.loaded.notes.push(format!("skipped {error}"));
        } else {
            self.loaded.errors.push(error);
        }
    }
}
