//! MMTk's bpftrace text of any length.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::support::Result;

const SAMPLE: &str = include_str!("../../../samples/mmtk/v033-concurrentimmix.log");
const GC_COUNT: &str = "@gc_count: ";
const NANOSECONDS_BETWEEN_REPEATS: u64 = 1_000_000;

/// An event's line: what precedes its time, the time, and what follows.
fn split(line: &str) -> Option<(&str, u64, &str)> {
    let start = line.match_indices(',').nth(2)?.0 + 1;
    let end = line[start..].find(',').map_or(line.len(), |length| start + length);
    Some((&line[..start], line[start..end].parse().ok()?, &line[end..]))
}

/// Writes the sample's events over and over, at later times, between its first and last lines.
pub(super) fn generate(path: &Path, bytes: usize) -> Result<()> {
    let events: Vec<_> = SAMPLE.lines().filter_map(split).collect();
    let times = || events.iter().map(|&(_, time, _)| time);
    let (first, last) = times().min().zip(times().max()).ok_or("the sample has no events")?;
    let bytes_a_repeat: usize =
        SAMPLE.lines().filter(|line| split(line).is_some()).map(|line| line.len() + 1).sum();
    let repeats = (bytes / bytes_a_repeat) as u64;

    let mut out = BufWriter::new(File::create(path)?);
    for line in SAMPLE.lines().take_while(|line| split(line).is_none()) {
        writeln!(out, "{line}")?;
    }
    for repeat in 0..repeats {
        let delay = repeat * (last - first + NANOSECONDS_BETWEEN_REPEATS);
        for (front, time, back) in &events {
            writeln!(out, "{front}{}{back}", time + delay)?;
        }
    }
    for line in SAMPLE.lines().filter(|line| line.starts_with('@')) {
        match line.strip_prefix(GC_COUNT) {
            Some(count) => writeln!(out, "{GC_COUNT}{}", count.parse::<u64>()? * repeats)?,
            None => writeln!(out, "{line}")?,
        }
    }
    Ok(out.flush()?)
}
