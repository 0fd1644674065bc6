//! CSV and JSON lines, whose fields are found by their names.

use std::io::Read;

use gcscope_model::{MICROSECOND, MILLISECOND, Nanos, SECOND, Stamp};
use memchr::memmem::Finder;
use serde_json::Value;

use super::Problem;
use super::access_log::closing_quote;
use super::values::Collector;

/// k6 writes every metric to one file. This one is a request's duration, in milliseconds.
const K6_METRIC: &str = "http_req_duration";

/// In lower case without punctuation, the best first.
#[rustfmt::skip]
const TIMES: [&str; 19] = [
    "start", "starttime", "startedat", "begin", "end", "endtime", "finishedat", "msec", "timestamp",
    "ts", "time", "timeiso8601", "timelocal", "datetime", "date", "startutc", "epoch", "unix", "t",
];
#[rustfmt::skip]
const DURATIONS: [&str; 11] = [
    "duration", "requestduration", "elapsed", "requesttime", "responsetime", "latency", "took",
    "timetaken", "elapsedtime", "rt", "metricvalue",
];
const UNITS: [(Nanos, &[&str]); 4] = [
    (SECOND, &["s", "sec", "secs", "seconds"]),
    (MILLISECOND, &["ms", "msec", "millis", "milliseconds"]),
    (MICROSECOND, &["us", "usec", "micros", "microseconds"]),
    (1, &["ns", "nanos", "nanoseconds"]),
];

/// The place of `name` among `known`, and the unit that it ends with.
fn find(name: &str, known: &[&str]) -> Option<(usize, Option<Nanos>)> {
    let name: String = name
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|it| it.to_ascii_lowercase())
        .collect();
    known.iter().enumerate().find_map(|(rank, known)| match name.strip_prefix(known)? {
        "" => Some((rank, None)),
        rest => Some((rank, Some(UNITS.iter().find(|(_, names)| names.contains(&rest))?.0))),
    })
}

pub(super) fn duration_field(name: &str) -> Option<(usize, Option<Nanos>)> {
    find(name, &DURATIONS)
}

pub(super) struct Columns {
    /// The places of the time and the duration.
    places: [usize; 2],
    /// Their names, in quotes.
    keys: [Finder<'static>; 2],
    /// `None` for JSON.
    delimiter: Option<u8>,
    unit: Option<Nanos>,
    stamp: Option<Stamp>,
    /// Finds the lines of k6 that are requests.
    k6: Option<Finder<'static>>,
}

impl Columns {
    /// `None` if `line` is neither a JSON object nor the heading of a table.
    pub(super) fn of(line: &[u8]) -> Option<Result<Self, Problem>> {
        if let Ok(object @ Value::Object(_)) = serde_json::from_slice(line) {
            let mut names = Vec::new();
            if object["metric"].is_string() && object["data"].is_object() {
                names = vec!["time", "value"];
                return Some(Ok(Self::new(
                    &names,
                    [0, 1],
                    None,
                    (Some(MILLISECOND), Some(Stamp::End)),
                    true,
                )));
            }
            keys(&object, &mut names);
            return Some(Self::named(&names, None));
        }
        let count = |delimiter: &u8| line.iter().filter(|&byte| byte == delimiter).count();
        let delimiter =
            [b'\t', b';', b','].into_iter().max_by_key(count).filter(|it| count(it) > 0)?;
        let names: Vec<_> = str::from_utf8(line).ok()?.split(char::from(delimiter)).collect();
        let is_known = |name: &&str| find(name, &TIMES).or(duration_field(name)).is_some();
        (!line.contains(&b'[') && names.iter().any(is_known))
            .then(|| Self::named(&names, Some(delimiter)))
    }

    fn named(names: &[&str], delimiter: Option<u8>) -> Result<Self, Problem> {
        let best = |known: &[&str]| {
            let found =
                names.iter().enumerate().filter_map(|(at, name)| Some((find(name, known)?, at)));
            found.min_by_key(|&((rank, _), at)| (rank, at))
        };
        let ((rank, _), time) =
            best(&TIMES).ok_or(Problem::NoColumn("time of a request", "start, end or time"))?;
        let ((_, unit), duration) =
            best(&DURATIONS).ok_or(Problem::NoColumn("duration", "duration_ms or the like"))?;
        let has = |name| names.iter().any(|own| own.trim_matches('"') == name);
        let is_k6 = names[0] == "metric_name";
        let (unit, stamp) = match TIMES[rank] {
            _ if is_k6 => (Some(MILLISECOND), Some(Stamp::End)),
            // JMeter stamps the start or the end, as it is set up.
            _ if has("timeStamp") && has("elapsed") => (Some(MILLISECOND), None),
            "start" | "starttime" | "startedat" | "begin" | "startutc" => {
                (unit, Some(Stamp::Start))
            }
            "end" | "endtime" | "finishedat" => (unit, Some(Stamp::End)),
            // These are nginx's names, and so is `request_time`.
            "msec" | "timeiso8601" | "timelocal" if has("request_time") => {
                (Some(SECOND), Some(Stamp::End))
            }
            _ => (unit, None),
        };
        Ok(Self::new(names, [time, duration], delimiter, (unit, stamp), is_k6))
    }

    fn new(
        names: &[&str],
        places: [usize; 2],
        delimiter: Option<u8>,
        (unit, stamp): (Option<Nanos>, Option<Stamp>),
        is_k6: bool,
    ) -> Self {
        let quoted = |name: &str| Finder::new(&format!("\"{name}\"")).into_owned();
        let (keys, k6) = (places.map(|at| quoted(names[at])), is_k6.then(|| quoted(K6_METRIC)));
        Self { places, keys, delimiter, unit, stamp, k6 }
    }

    pub(super) fn is_table(&self) -> bool {
        self.delimiter.is_some()
    }

    pub(super) fn describe(&self, all: &mut Collector) {
        (all.unit, all.stamp) = (self.unit, self.stamp);
    }

    /// Reads the rows, which follow the heading on line `heading`.
    pub(super) fn read_table(&self, text: impl Read, heading: u64, all: &mut Collector) {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.delimiter.unwrap_or(b','));
        let (mut rows, mut row) = (builder.from_reader(text), csv::ByteRecord::new());
        loop {
            let line = heading + rows.position().line();
            match rows.read_byte_record(&mut row) {
                Ok(false) => return,
                Err(error) => {
                    return all
                        .notes
                        .push(format!("The file cannot be read beyond line {line}: {error}."));
                }
                Ok(true) if self.k6.is_some() && &row[0] != K6_METRIC.as_bytes() => {}
                Ok(true) => {
                    let fields = self.places.map(|at| row.get(at).map(<[u8]>::trim_ascii));
                    add(fields, all).unwrap_or_else(|| all.skip(line));
                }
            }
        }
    }

    /// Parsing each line whole would take several times as long as finding the two fields.
    pub(super) fn read_json(&self, line: &[u8], all: &mut Collector) -> Option<()> {
        line.ends_with(b"}").then_some(())?;
        let fields = self.keys.each_ref().map(|key| scalar(line, key));
        match &self.k6 {
            Some(metric) if metric.find(line).is_none() || fields[0].is_none() => Some(()),
            _ => add(fields, all),
        }
    }
}

fn add([time, duration]: [Option<&[u8]>; 2], all: &mut Collector) -> Option<()> {
    let time = all.time(time?)?;
    all.add(time, duration?)
}

/// The names of the strings and numbers in `value`, those of the outermost object first.
fn keys<'a>(value: &'a Value, names: &mut Vec<&'a str>) {
    let fields = value.as_object().into_iter().flatten();
    names.extend(
        fields
            .clone()
            .filter(|(_, it)| it.is_string() || it.is_number())
            .map(|(key, _)| key.as_str()),
    );
    fields.for_each(|(_, inner)| keys(inner, names));
}

/// The text of the first string or number that has `key`.
fn scalar<'a>(line: &'a [u8], key: &Finder<'_>) -> Option<&'a [u8]> {
    key.find_iter(line).find_map(|at| {
        let rest = line[at + key.needle().len()..].trim_ascii_start().strip_prefix(b":")?;
        match rest.trim_ascii_start() {
            [b'"', text @ ..] => Some(&text[..closing_quote(text)?]),
            digits @ [b'0'..=b'9', ..] => digits.split(|byte| b",} ".contains(byte)).next(),
            _ => None,
        }
    })
}
