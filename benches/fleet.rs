//! Times the ranking and the exports of 1,000 logs against `grep -rc Pause` on the same directory.
//! Usage: `cargo bench --bench fleet [-- DIRECTORY]`. A directory that does not exist is filled with
//! the generated logs and kept. It needs GNU time.

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use support::race::race;
use support::{Result, unified};

const LOGS: u64 = 1000;
const BYTES_A_LOG: usize = 600_000;
const TIME_FOR_EACH: Duration = Duration::from_secs(6);
const EXPORTS: [&str; 4] = ["parquet -j 1", "parquet", "csv", "jsonl"];

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let named = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let logs = named.map_or(scratch.path().join("logs"), PathBuf::from);
    if !logs.exists() {
        for host in 0..LOGS {
            let directory = logs.join(format!("host{host}"));
            fs::create_dir_all(&directory)?;
            // Each at its own times, or they would be taken for copies.
            unified::generate(&directory.join("gc.log"), BYTES_A_LOG, host * 100)?;
        }
    }
    let on_logs = |program: &str, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).arg(&logs);
        command
    };
    let gcscope = env!("CARGO_BIN_EXE_gcscope");
    let mut commands = vec![on_logs("grep", "-rc Pause"), on_logs(gcscope, "report")];
    for (index, format) in EXPORTS.iter().enumerate() {
        let mut export = on_logs(gcscope, &format!("export --format {format}"));
        export.arg("-o").arg(scratch.path().join(index.to_string()));
        commands.push(export);
    }
    let timings = race(&mut commands, TIME_FOR_EACH)?;
    for (name, timing) in ["grep", "ranking"].iter().chain(&EXPORTS).zip(&timings) {
        println!("{name:12} {timing}  {:.1} times grep's time", timing.over(&timings[0]));
    }
    Ok(())
}
