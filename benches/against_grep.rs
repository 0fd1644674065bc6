//! Times the full report against `grep -c Pause` on one log, taking turns so that both meet the
//! same conditions. Usage: `cargo bench --bench against_grep [-- LOG]`.

mod support;

use std::path::PathBuf;
use std::process::Command;

use support::{Result, generate, median, time};

const ROUNDS: usize = 11;
const GENERATED_BYTES: usize = 200_000_000;

fn main() -> Result<()> {
    let generated = tempfile::NamedTempFile::new()?;
    let log = match std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(path) => PathBuf::from(path),
        None => generate(generated.path(), GENERATED_BYTES, 0)?,
    };
    let (mut grep, mut gcscope) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        grep.push(time(Command::new("grep").args(["-c", "Pause"]).arg(&log))?);
        gcscope.push(time(Command::new(env!("CARGO_BIN_EXE_gcscope")).arg(&log))?);
    }
    let (grep, gcscope) = (median(grep), median(gcscope));
    println!("{} MB, median of {ROUNDS}", log.metadata()?.len() / 1_000_000);
    println!(
        "grep {grep:.0?}, gcscope {gcscope:.0?}: {:.1} times grep",
        gcscope.div_duration_f64(grep)
    );
    Ok(())
}
