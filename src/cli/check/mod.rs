//! `gcscope check`: fail a build on a budget.

mod budgets;
mod file;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use gcscope::Format;
use gcscope::analysis::check::check;

use self::budgets::Budgets;
use self::file::BudgetFile;
use crate::analysis::Bounds;
use crate::gate::Inputs;
use crate::inputs::Jobs;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  gcscope check gc.log --max-pause 200ms --max-p99 50ms --min-mmu 0.8@100ms
  gcscope check gc.log --from 30s --max-overhead 5% --fail-on warning
  gcscope check logs/ --budgets gc-budgets.toml -o summary.md

Exit status: 0 every budget was kept, 1 one was broken, 2 bad usage or an unusable input,
3 the input lacks the evidence or is too damaged to tell.";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct CheckArguments {
    /// GC records: files, directories, archives, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// text, json or markdown [default: by the extension of -o, or text]
    #[arg(long, hide_possible_values = true)]
    format: Option<Format>,

    /// Write to FILE; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    bounds: Bounds,

    #[command(flatten)]
    jobs: Jobs,

    /// Read budgets from a TOML file, as in max-pause = "200ms"; options override it
    #[arg(long = "budgets", visible_alias = "config", alias = "budget", value_name = "FILE")]
    file: Option<PathBuf>,

    #[command(flatten)]
    budgets: Budgets,
}

pub(crate) fn run(arguments: &CheckArguments) -> Result<ExitCode> {
    let file = arguments.file.as_deref().map(BudgetFile::read).transpose()?.unwrap_or_default();
    let budgets = arguments.budgets.clone().or(file.budgets).list();
    ensure!(
        !budgets.is_empty(),
        "no budget was given; add one such as --max-pause 200ms, or see `gcscope check --help`"
    );
    let mut options = arguments.bounds.options();
    (options.from, options.to) = (options.from.or(file.from), options.to.or(file.to));

    let read = [&arguments.inputs[..], arguments.file.as_slice()].concat();
    let output = Output::new(arguments.output.as_deref(), &read)?;
    let format = output.format(arguments.format)?;
    ensure!(
        format != Format::Html,
        "check writes text, json or markdown; for a web page, use `gcscope report`"
    );
    let inputs = Inputs::load(&arguments.inputs, arguments.jobs, &output)?;
    let (reports, mut unchecked) = inputs.analyze(&options)?;
    unchecked.extend(inputs.missing_parts(&reports));
    let gate = check(&reports, &budgets, unchecked);
    output.show(&gate, format)?;
    Ok(crate::gate::status(gate.outcome, &[&inputs]))
}
