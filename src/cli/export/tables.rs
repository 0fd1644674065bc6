//! Exports any number of runs as tables, holding only a few at a time.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use gcscope::export::{Labels, RunRows, Table, TableFormat, TableWriter};
use gcscope::model::Trace;
use gcscope::{InputIndex, Loaded};
use rayon::prelude::*;

use super::ExportArguments;
use super::directory::Drafts;
use super::format::Target;
use crate::output::Output;
use crate::{analysis, inputs, messages};

/// Runs in this much input are read once, and the rest twice.
const KEPT_BYTES: u64 = 64 << 20;

/// A label as it is typed.
pub(super) fn label(text: &str) -> Result<(String, String), String> {
    let (key, value) = (text.split_once('=').filter(|(key, _)| !key.is_empty()))
        .ok_or("expected KEY=VALUE, such as release=1.4")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub(super) fn run(
    arguments: &ExportArguments,
    target: &Target<'_>,
    format: TableFormat,
) -> Result<ExitCode> {
    let is_wanted = |table: &Table| arguments.table.is_empty() || arguments.table.contains(table);
    let tables: Vec<Table> = Table::ALL.iter().copied().filter(is_wanted).collect();
    let directory = target.directory(&tables)?;
    let labels = labels(&arguments.label)?;
    let index = inputs::open(&arguments.inputs, arguments.jobs).keep_bytes(KEPT_BYTES).index();
    let read = [&arguments.inputs, index.files()].concat();
    match directory {
        Some(directory) => tables.iter().try_for_each(|&table| {
            Output::new(Some(&directory.join(target.file_name(table))), &[])?
                .refuse_to_overwrite(&read)
        })?,
        None => target.output.refuse_to_overwrite(&read)?,
    }
    let mut options = arguments.bounds.options();
    options.mmu_only = true;
    options.pause_goal = arguments.pause_goal;
    let mut fleet = Fleet {
        index: Some(index),
        prepare: &|trace| {
            RunRows::within(trace, labels.clone(), options.clone())
                .map_err(|it| gcscope::why_left_out(&it.0, it.1))
        },
        names_by_content: HashMap::new(),
        ids: HashSet::new(),
        left_out: Vec::new(),
        loaded: Loaded::default(),
    };
    let written = match directory {
        Some(directory) => write_directory(&mut fleet, directory, &tables, target, format),
        None => write_stream(&mut fleet, &tables, target, format),
    };
    // Nothing else tells of a file that is missing from the tables, so no note is left out.
    fleet.loaded.notes.chunks(1).for_each(messages::notes);
    match written {
        Err(error) if fleet.index.is_some() || !fleet.is_empty() => Err(error),
        _ => Ok(analysis::conclude(
            &fleet.loaded.errors,
            fleet.names_by_content.len(),
            &fleet.left_out,
        )),
    }
}

fn labels(given: &[(String, String)]) -> Result<Labels> {
    let mut labels = BTreeMap::new();
    for (key, value) in given {
        if labels.insert(key.clone(), value.clone()).is_some_and(|earlier| earlier != *value) {
            bail!("--label {key} is given two values");
        }
    }
    Ok(labels.into_iter().collect())
}

type Prepare<'a> = &'a (dyn Fn(Trace) -> Result<RunRows, String> + Sync);

/// The runs to export, and what has come of reading them.
struct Fleet<'a> {
    index: Option<InputIndex<'a>>,
    prepare: Prepare<'a>,
    names_by_content: HashMap<String, String>,
    ids: HashSet<String>,
    /// Why each run that the bounds leave nothing of is not exported.
    left_out: Vec<String>,
    loaded: Loaded,
}

impl Fleet<'_> {
    fn is_empty(&self) -> bool {
        self.names_by_content.is_empty()
    }

    /// Gives `write` each run once. Fails if there is none, so that no output is replaced.
    fn for_each(&mut self, mut write: impl FnMut(RunRows) -> io::Result<()>) -> io::Result<()> {
        let Some(index) = self.index.take() else { return Ok(()) };
        let (mut notes, mut outcome) = (Vec::new(), Ok(()));
        let take = |run: Result<RunRows, String>| {
            match run
                .map(|run| (self.names_by_content.get(run.content_hash()), run.trace().name(), run))
            {
                Err(message) => self.left_out.push(message),
                Ok((Some(first), name, _)) => {
                    notes.push(format!("skipped {name}: it is the same run as {first}"));
                }
                Ok((None, name, mut run)) => {
                    if !self.ids.insert(run.id().to_owned()) {
                        run.identify_by_content();
                    }
                    self.names_by_content.insert(run.content_hash().to_owned(), name);
                    outcome = write(run);
                }
            }
            if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        self.loaded = index.for_each(self.prepare, take);
        self.loaded.notes.append(&mut notes);
        outcome?;
        if self.is_empty() { Err(io::Error::other("there is no run")) } else { Ok(()) }
    }
}

/// Writes one table, or several in JSON lines, to one file or to standard output.
fn write_stream(
    fleet: &mut Fleet<'_>,
    tables: &[Table],
    target: &Target<'_>,
    format: TableFormat,
) -> Result<()> {
    let format = if tables.len() > 1 { TableFormat::MixedJsonl } else { format };
    target.write(|out| {
        let mut writers = Vec::new();
        fleet.for_each(|run| {
            // Not before the first run, so that a failure prints no heading.
            for &table in &tables[writers.len()..] {
                writers.push(TableWriter::begin(table, format, out)?);
            }
            writers.iter_mut().try_for_each(|writer| writer.add(&run, out))
        })?;
        writers.into_iter().try_for_each(|writer| writer.finish(out))
    })
}

/// Writes each table to its own file.
fn write_directory(
    fleet: &mut Fleet<'_>,
    directory: &Path,
    tables: &[Table],
    target: &Target<'_>,
    format: TableFormat,
) -> Result<()> {
    let cannot_write = || format!("cannot write {}", directory.display());
    let names: Vec<String> = tables.iter().map(|&table| target.file_name(table)).collect();
    let drafts = Drafts::begin(directory, names).with_context(cannot_write)?;
    let mut write = || {
        let mut writers = Vec::new();
        for (&table, file) in tables.iter().zip(drafts.files()) {
            let mut out = io::BufWriter::with_capacity(1 << 16, file);
            writers.push((TableWriter::begin(table, format, &mut out)?, out));
        }
        fleet.for_each(|run| writers.par_iter_mut().try_for_each(|(it, out)| it.add(&run, out)))?;
        let finish = |(writer, mut out): (TableWriter, _)| {
            writer.finish(&mut out).and_then(|()| Write::flush(&mut out))
        };
        writers.into_par_iter().try_for_each(finish)
    };
    write().with_context(cannot_write)?;
    drafts.publish().with_context(cannot_write)
}
