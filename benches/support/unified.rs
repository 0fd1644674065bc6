//! A unified G1 log of any length.

use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use super::Result;

const SAMPLE: &str = include_str!("../../samples/g1.log");
/// This many of the sample's collections are used. They end a cycle and precede any trouble, whose
/// lines other tools do not all understand.
const SAMPLE_COLLECTIONS: u64 = 22;
/// They take less than this.
const SAMPLE_SECONDS: u64 = 4;

/// Writes the sample's collections over and over, at later times and with higher ids, until
/// they make about this many `bytes`. The first is `delay` seconds late.
pub(crate) fn generate(path: &Path, bytes: usize, delay: u64) -> Result<()> {
    let mut out = BufWriter::new(std::fs::File::create(path)?);
    let (header, body): (Vec<&str>, Vec<&str>) = SAMPLE
        .lines()
        .take_while(|line| !line.contains(&format!("GC({SAMPLE_COLLECTIONS})")))
        .partition(|line| line.starts_with("[0."));
    writeln!(out, "{}", header.join("\n"))?;
    let mut repeat = 0;
    while out.stream_position()? < bytes as u64 {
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
        repeat += 1;
    }
    Ok(out.flush()?)
}
