//! Times the full report against `grep -c Pause` on one log, taking turns so that both meet the
//! same conditions. Usage: `cargo bench --bench against_grep [-- LOG]`.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const ROUNDS: usize = 11;
const GENERATED_BYTES: usize = 200_000_000;
const SAMPLE: &str = include_str!("../samples/g1.log");
/// The sample lasts less than this, and numbers exactly this many collections.
const SAMPLE_SECONDS: u64 = 6;
const SAMPLE_COLLECTIONS: u64 = 71;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let generated = tempfile::NamedTempFile::new()?;
    let log = match std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(path) => PathBuf::from(path),
        None => generate(generated.path())?,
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

/// Writes the sample's collections over and over, at later times and with higher ids.
fn generate(path: &Path) -> Result<PathBuf> {
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    let (header, body): (Vec<&str>, Vec<&str>) = SAMPLE
        .lines()
        .filter(|line| !line.contains(",exit"))
        .partition(|line| line.contains("gc,init") || line.ends_with("Using G1"));
    writeln!(out, "{}", header.join("\n"))?;
    for repeat in 0..(GENERATED_BYTES / SAMPLE.len()) as u64 {
        for line in &body {
            let (seconds, rest) = line[1..].split_once('.').ok_or("a line has no uptime")?;
            write!(out, "[{}.", seconds.parse::<u64>()? + repeat * SAMPLE_SECONDS)?;
            match rest
                .split_once("GC(")
                .and_then(|(tags, rest)| Some((tags, rest.split_once(')')?)))
            {
                Some((tags, (id, text))) => writeln!(
                    out,
                    "{tags}GC({}){text}",
                    id.parse::<u64>()? + repeat * SAMPLE_COLLECTIONS
                )?,
                None => writeln!(out, "{rest}")?,
            }
        }
    }
    out.flush()?;
    Ok(path.to_owned())
}

fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    // Captured, not discarded: grep stops at the first match when it writes to /dev/null.
    let output = command.output()?;
    if output.status.success() {
        Ok(start.elapsed())
    } else {
        Err(format!("{command:?} failed").into())
    }
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
