//! A JDK 8 log of any length: G1 with details, references, ages and stopped times.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use super::date;
use crate::support::Result;

const SAMPLE: &str = include_str!("../../../samples/legacy/jdk8-g1-details.log");
/// Every date stamp in the sample begins like the first of these and ends like the second.
const DATE: (&str, &str) = ("2026-12-25T", "+0000: ");
/// The sample lasts less than this.
const SAMPLE_MILLISECONDS: u64 = 1000;

/// A stamp of the sample, and the text up to the next.
struct Stamped {
    milliseconds: u64,
    id: Option<u64>,
    text: &'static str,
}

impl Stamped {
    fn parse(piece: &'static str) -> Option<Self> {
        let (uptime, text) = piece.split_once(DATE.1)?.1.split_once(": ")?;
        let milliseconds = uptime.replace('.', "").parse().ok()?;
        Some(match text.strip_prefix('#').and_then(|text| text.split_once(": ")) {
            Some((id, text)) => Self { milliseconds, id: Some(id.parse().ok()?), text },
            None => Self { milliseconds, id: None, text },
        })
    }
}

/// Writes the sample's records over and over, at later times and with higher ids.
pub(super) fn generate(path: &Path, bytes: usize) -> Result<()> {
    let (before_exit, _) = SAMPLE.rsplit_once("Heap\n").ok_or("the sample has no end")?;
    let mut pieces = before_exit.split(DATE.0);
    let mut out = BufWriter::new(File::create(path)?);
    write!(out, "{}", pieces.next().unwrap_or_default())?;
    let body: Vec<_> = pieces.map(Stamped::parse).collect::<Option<_>>().ok_or("a bad stamp")?;
    let ids = body.iter().filter_map(|stamped| stamped.id).max().unwrap_or(0) + 1;
    let mut repeat = 0;
    while out.stream_position()? < bytes as u64 {
        for Stamped { milliseconds, id, text } in &body {
            let time = milliseconds + repeat * SAMPLE_MILLISECONDS;
            write!(out, "{}{}{}.{:03}: ", date(time)?, DATE.1, time / 1000, time % 1000)?;
            if let Some(id) = id {
                write!(out, "#{}: ", id + repeat * ids)?;
            }
            write!(out, "{text}")?;
        }
        repeat += 1;
    }
    write!(out, "{}", &SAMPLE[before_exit.len()..])?;
    Ok(out.flush()?)
}
