//! What the benchmarks share: generated logs, and timing.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const SAMPLE: &str = include_str!("../../samples/g1.log");
/// The sample lasts less than this, and numbers exactly this many collections.
const SAMPLE_SECONDS: u64 = 6;
const SAMPLE_COLLECTIONS: u64 = 71;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Writes the sample's collections over and over, at later times and with higher ids, until
/// they make about this many `bytes`. The first is `delay` seconds late.
pub(crate) fn generate(path: &Path, bytes: usize, delay: u64) -> Result<PathBuf> {
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    let (header, body): (Vec<&str>, Vec<&str>) = SAMPLE
        .lines()
        .filter(|line| !line.contains(",exit"))
        .partition(|line| line.contains("gc,init") || line.ends_with("Using G1"));
    writeln!(out, "{}", header.join("\n"))?;
    for repeat in 0..(bytes / SAMPLE.len()) as u64 {
        for line in &body {
            let (seconds, rest) = line[1..].split_once('.').ok_or("a line has no uptime")?;
            write!(out, "[{}.", seconds.parse::<u64>()? + delay + repeat * SAMPLE_SECONDS)?;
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

pub(crate) fn time(command: &mut Command) -> Result<Duration> {
    let start = Instant::now();
    // Captured, not discarded: grep stops at the first match when it writes to /dev/null.
    let output = command.output()?;
    if output.status.success() {
        Ok(start.elapsed())
    } else {
        Err(format!("{command:?} failed").into())
    }
}

pub(crate) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
