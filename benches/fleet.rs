//! Times the ranking and the exports of 1,000 logs against `grep -rc Pause` on the same directory.
//! Usage: `cargo bench --bench fleet [-- DIRECTORY]`. A directory that does not exist is filled with
//! the generated logs and kept.

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use support::{Result, generate, median, time};

const ROUNDS: usize = 3;
const LOGS: u64 = 1000;
const BYTES_A_LOG: usize = 600_000;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let named = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let logs = named.map_or(scratch.path().join("logs"), PathBuf::from);
    if !logs.exists() {
        for host in 0..LOGS {
            let directory = logs.join(format!("host{host}"));
            fs::create_dir_all(&directory)?;
            // Each at its own times, or they would be taken for copies.
            generate(&directory.join("gc.log"), BYTES_A_LOG, host * 100)?;
        }
    }
    let gcscope = env!("CARGO_BIN_EXE_gcscope");
    let mut cases = [
        ("grep", "-rc Pause"),
        (gcscope, "report"),
        (gcscope, "export --format parquet -o out -j 1"),
        (gcscope, "export --format parquet -o out"),
        (gcscope, "export --format csv -o out"),
        (gcscope, "export --format jsonl -o out"),
    ]
    .map(|case| (case, Vec::new()));
    let logs = logs.canonicalize()?;
    for _ in 0..ROUNDS {
        for ((program, arguments), times) in &mut cases {
            let mut command = Command::new(program);
            times.push(time(command.current_dir(&scratch).args(arguments.split(' ')).arg(&logs))?);
        }
    }
    let medians = cases.map(|((_, arguments), times)| (arguments, median(times)));
    let (_, grep) = medians[0];
    println!("median of {ROUNDS}; grep {grep:.0?}");
    for (arguments, time) in &medians[1..] {
        println!("{arguments}: {time:.2?}, {:.1} times grep", time.div_duration_f64(grep));
    }
    Ok(())
}
