//! `--requests`, and the options that say how to read that file.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use gcscope::Report;
use gcscope::model::{MICROSECOND, MILLISECOND, Nanos, Requests, SECOND};
use jiff::fmt::strtime;

#[derive(Debug, Args)]
pub(crate) struct RequestFile {
    /// Say whether the slow requests in FILE met GC: an access log, JMeter, k6, CSV or JSON lines
    #[arg(id = "requests", long, value_name = "FILE")]
    pub(crate) path: Option<PathBuf>,

    /// The unit of that file's durations, if it is unclear: s, ms, us or ns
    #[arg(long, value_name = "UNIT", value_parser = unit, requires = "requests")]
    request_unit: Option<Nanos>,

    /// The time zone of whichever file states none, such as +02:00
    #[arg(long, value_name = "OFFSET", value_parser = zone, requires = "requests", allow_hyphen_values = true)]
    request_zone: Option<i32>,
}

impl RequestFile {
    pub(crate) fn read(&self) -> Result<Option<Arc<Requests>>> {
        let Some(path) = &self.path else { return Ok(None) };
        let requests = gcscope::read_requests(path, self.request_unit)?;
        Ok(Some(Arc::new(Requests { given_zone: self.request_zone, ..requests })))
    }

    /// The message for requests that fit none of the runs.
    pub(crate) fn mismatch(&self, runs: &[Report<'_>]) -> Option<String> {
        let reasons: Option<Vec<_>> = runs.iter().map(gcscope::requests_mismatch).collect();
        Some(format!("{}: {}", self.path.as_ref()?.display(), reasons?.first()?))
    }
}

fn unit(text: &str) -> Result<Nanos, &'static str> {
    Ok(match text {
        "s" => SECOND,
        "ms" => MILLISECOND,
        "us" | "µs" => MICROSECOND,
        "ns" => 1,
        _ => return Err("expected s, ms, us or ns"),
    })
}

fn zone(text: &str) -> Result<i32, &'static str> {
    let text = if matches!(text, "Z" | "UTC") { "+00:00" } else { text };
    let parsed = strtime::parse("%:z", text).or_else(|_| strtime::parse("%z", text)).ok();
    parsed
        .and_then(|it| Some(it.offset()?.seconds()))
        .ok_or("expected UTC, or an offset such as +02:00")
}
