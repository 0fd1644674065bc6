//! Reads the times and durations of requests: from access logs, load tests, CSV and JSON lines.

mod access_log;
mod columns;
mod values;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use gcscope_model::{Nanos, Requests};

use self::columns::Columns;
use self::values::Collector;
use crate::files::compression::Opened;

/// No request takes more, and a file without line breaks must not fill the memory.
const MAX_LINE: u64 = 1 << 20;
/// If none of this many lines is a request, the file holds none.
const MAX_PREAMBLE: u64 = 1000;

/// Why a file gave no requests.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct RequestsError {
    name: String,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error(
        "no request was found; expected an access log, the results of JMeter or k6, or CSV or JSON \
         lines with a time and a duration"
    )]
    NoRequests,
    #[error(
        "the log has no durations; add $request_time to nginx's log_format, or %D to the pattern \
         of Apache or Tomcat"
    )]
    NoDurations,
    #[error(
        "line {0} has several numbers that could be the duration; name the right one, as in duration=%D"
    )]
    SeveralDurations(u64),
    #[error("no field holds the {0}; name it {1}")]
    NoColumn(&'static str, &'static str),
    #[error(
        "its durations have no unit, and a typical one is {0}; give --request-unit s, ms, us or ns"
    )]
    UnclearUnit(f64),
    #[error("all its durations are 0, so their unit is too coarse; log milliseconds or less")]
    CoarseUnit,
}

/// Reads `path`, which may be compressed. `unit` is that of the durations that do not state their own.
pub fn read_requests(path: &Path, unit: Option<Nanos>) -> Result<Requests, RequestsError> {
    let read = || {
        let bytes = Opened::new(File::open(path)?, None)?;
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let text = decoder.utf8_passthru(true).strip_bom(true).build(bytes);
        collect(BufReader::with_capacity(1 << 16, text))?.finish(unit)
    };
    read().map_err(|problem| RequestsError { name: path.display().to_string(), problem })
}

fn collect(mut text: impl BufRead) -> Result<Collector, Problem> {
    let (mut all, mut line) = (Collector::default(), Vec::new());
    // What the lines so far have lacked, in case no later one does better.
    let mut problem = Problem::NoRequests;
    let mut columns = None::<Columns>;
    for number in 1.. {
        line.clear();
        match text.by_ref().take(MAX_LINE).read_until(b'\n', &mut line) {
            Ok(0) => break,
            Err(error) if all.is_empty() => return Err(error.into()),
            Err(error) => {
                all.notes.push(format!("The file cannot be read beyond line {number}: {error}."));
                break;
            }
            Ok(_) if all.is_empty() && all.skipped.0 > MAX_PREAMBLE => break,
            Ok(_) => {}
        }
        let content = line.trim_ascii();
        if content.is_empty() {
            continue;
        }
        if columns.is_none() && all.is_empty() {
            match Columns::of(content) {
                Some(Ok(found)) if found.is_table() => {
                    found.describe(&mut all);
                    found.read_table(text, number, &mut all);
                    break;
                }
                Some(Ok(found)) => columns.insert(found).describe(&mut all),
                Some(Err(lack)) => problem = lack,
                None => {}
            }
        }
        let outcome = match &columns {
            Some(columns) => columns.read_json(content, &mut all).ok_or(Problem::NoRequests),
            None => access_log::read(content, number, &mut all),
        };
        match outcome {
            Ok(()) => continue,
            Err(Problem::NoRequests) => {}
            Err(lack) => problem = lack,
        }
        all.skip(number);
    }
    if all.is_empty() { Err(problem) } else { Ok(all) }
}
