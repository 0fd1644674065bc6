//! `gcscope size`: how small the heap and the container can be.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use gcscope::Document;
use gcscope::analysis::size::Settings;

use crate::analysis::{self, Bounds};
use crate::inputs::{self, Jobs};
use crate::output::Destination;
use crate::{messages, values};

const EXAMPLES: &str = "\
Examples:
  gcscope size gc.log                    the heap and the container limit to set
  gcscope size gc.log --heap 512m,1g     what other sizes would cost
  gcscope size monday.log friday.log     one service, by its most demanding run
  gcscope size logs/                     many services, by memory to save
  gcscope size gc.log -o size.html       with the curve of cost against size

It answers from records alone, so give it one that holds your highest load.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct SizeArguments {
    /// GC records: files, directories, archives, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Predict collections and pause time in a heap of SIZE, such as 512m or 2g; may be repeated
    #[arg(long, value_name = "SIZE", value_parser = values::size, value_delimiter = ',')]
    heap: Vec<u64>,

    /// The share of time that GC may take
    #[arg(long, value_name = "PERCENT", value_parser = values::share, default_value = "5%")]
    max_overhead: f64,

    #[command(flatten)]
    destination: Destination,

    #[command(flatten)]
    bounds: Bounds,

    /// Give each service's page after a table of several
    #[arg(long)]
    full: bool,

    #[command(flatten)]
    jobs: Jobs,
}

pub(crate) fn run(arguments: &SizeArguments) -> Result<ExitCode> {
    let (output, format) = arguments.destination.open(&arguments.inputs)?;
    let index = inputs::open(&arguments.inputs, arguments.jobs).index();
    output.refuse_to_overwrite(index.files())?;

    let mut settings = Settings::default();
    (settings.heaps, settings.max_overhead) = (arguments.heap.clone(), arguments.max_overhead);
    let (sizes, left_out, loaded) =
        gcscope::size(index, &arguments.inputs, &arguments.bounds.options(), &settings);
    if !sizes.runs.is_empty() {
        let mut style = output.text_style();
        style.full = arguments.full;
        output.write(|out| sizes.write(format, style, out))?;
    }
    messages::notes(&loaded.notes);
    Ok(analysis::conclude(&loaded.errors, sizes.runs.len(), &left_out))
}
