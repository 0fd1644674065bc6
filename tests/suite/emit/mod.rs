//! What `gcscope-emit` writes, read back by gcscope and by others.

mod capture;
mod example;
mod records;
mod tracker;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use gcscope_model::{Nanos, PauseKind, Trace};

use crate::support::{decode, only};

fn read(path: impl AsRef<Path>) -> Trace {
    only(decode(fs::read(path).unwrap()))
}

/// The kind and the length of each pause, to the microsecond as verbose XML has it.
fn pauses(trace: &Trace) -> Vec<(PauseKind, Nanos)> {
    let rows = trace.pauses.rows().iter();
    rows.map(|pause| (pause.kind, (pause.extent.duration + 500) / 1000)).collect()
}

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn validate(logs: &[PathBuf]) {
    let schema = env::var_os("VERBOSEGC_XSD").expect("set VERBOSEGC_XSD to OMR's schema");
    run(Command::new("xmllint").args(["--noout", "--schema"]).arg(schema).args(logs));
}
