//! Times gcscope beside other tools on the same inputs, and prints the ratios.
//! See `cargo bench --bench against_peers -- --help`. It needs GNU time.

mod inputs;
mod peers;
mod rows;
#[path = "../support/mod.rs"]
mod support;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use inputs::Inputs;
use peers::Peers;
use rows::{Bench, Row};
use support::Result;

/// Times gcscope beside other tools. A tool whose command is not given is left out.
#[derive(Parser)]
struct Arguments {
    /// The rows to measure [default: all]
    rows: Vec<Row>,
    /// Use this file in place of the generated input of the one row that is named
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Keep the generated inputs here, and use those that are there already
    #[arg(long, value_name = "DIRECTORY")]
    keep: Option<PathBuf>,
    /// The JVM, of JDK 17 or later, that makes the JFR recordings
    #[arg(long, value_name = "PROGRAM", default_value = "java")]
    java: PathBuf,
    #[command(flatten)]
    peers: Peers,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let Arguments { rows, input, keep, java, peers, .. } = Arguments::parse();
    if input.is_some() && (rows.len() != 1 || rows[0] == Row::Scaling) {
        return Err("--input needs exactly one row, other than scaling".into());
    }
    let scratch = tempfile::tempdir()?;
    let directory = keep.unwrap_or(scratch.path().join("inputs"));
    let bench = Bench { inputs: Inputs { directory, java }, peers, scratch: scratch.path() };
    let rows = if rows.is_empty() { Row::value_variants() } else { &rows };
    rows.iter().try_for_each(|&row| bench.measure(row, input.clone()))
}
