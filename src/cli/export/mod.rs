//! `gcscope export`: runs in the formats of other programs.

mod directory;
mod format;
mod probes;
mod tables;
mod timeline;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gcscope::export::{Table, TableFormat};
use gcscope::model::PauseGoal;

use self::format::{Format, Target};
use self::timeline::Align;
use crate::analysis::Bounds;
use crate::inputs::Jobs;
use crate::values;

const EXAMPLES: &str = "\
Examples:
  gcscope export gc.log -o gc.pftrace                 a timeline to open at ui.perfetto.dev
  gcscope export gc.log -o gc.json.gz                 the same, for any viewer of Chrome's traces
  gcscope export gc.log --from 5m -o late.pftrace     without the first five minutes
  gcscope export logs/ --format parquet -o fleet/web1 --label host=web1
                                                      tables for DuckDB, Spark or ClickHouse
  gcscope export gc.log --table pauses -o pauses.csv  one table, for a spreadsheet";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ExportArguments {
    /// GC records: files, directories, archives, or - for standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,

    /// Output format [default: by the extension of -o]
    #[arg(long)]
    format: Option<Format>,

    /// Write to PATH, gzipped if it ends in .gz [default: - for standard output]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    #[command(flatten)]
    bounds: Bounds,

    /// Allow MAX of pause in any SLICE, as in 20ms/100ms [default: the goal the input states]
    #[arg(long, value_name = "MAX/SLICE", value_parser = values::pause_goal)]
    pause_goal: Option<PauseGoal>,

    #[command(flatten)]
    jobs: Jobs,

    /// How to place several runs against each other [default: calendar, unless they lie far apart]
    #[arg(long, help_heading = "Timelines")]
    align: Option<Align>,

    /// Label every run, as in host=web1; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = tables::label, help_heading = "Tables")]
    label: Vec<(String, String)>,

    /// Write only this table; may be repeated
    #[arg(long, value_parser = table_parser(), value_delimiter = ',', help_heading = "Tables")]
    table: Vec<Table>,
}

fn table_parser() -> impl TypedValueParser<Value = Table> {
    let all = || Table::ALL.iter().copied();
    PossibleValuesParser::new(all().map(Table::name))
        .try_map(move |name| all().find(|table| table.name() == name).ok_or("no such table"))
}

/// Exports every run that can be read. An input that cannot still makes the status 2.
pub(crate) fn run(arguments: &ExportArguments) -> Result<ExitCode> {
    let target = Target::new(arguments)?;
    let table_format = match target.format {
        Format::Parquet => Some(TableFormat::Parquet),
        Format::Csv => Some(TableFormat::Csv),
        Format::Jsonl => Some(TableFormat::Jsonl),
        _ => None,
    };
    let draws = matches!(target.format, Format::Perfetto | Format::Chrome);
    let misplaced = [
        ("--align", arguments.align.is_some() && !draws),
        ("--pause-goal", arguments.pause_goal.is_some() && !draws && table_format.is_none()),
        ("--from or --to", arguments.bounds.are_given() && target.format == Format::Probes),
        ("--label", !arguments.label.is_empty() && table_format.is_none()),
        ("--table", !arguments.table.is_empty() && table_format.is_none()),
    ];
    if let Some((option, _)) = misplaced.iter().find(|(_, misplaced)| *misplaced) {
        bail!("{option} has no meaning for --format {}", target.format.name());
    }
    match table_format {
        Some(format) => tables::run(arguments, &target, format),
        None if target.format == Format::Probes => probes::run(arguments, &target),
        None => timeline::run(arguments, &target),
    }
}
