//! The section on whether the slow requests were slow because of GC.

use gcscope_analyze::{Report, RequestsCause, RequestsMismatch, RequestsSummary};
use gcscope_model::Nanos;
use jiff::Timestamp;

use crate::page::{Block, Section};
use crate::units::{count, counted, duration, wall_time, whole_percent};

pub(super) fn requests(report: &Report<'_>) -> Option<Section> {
    let found = match report.requests.as_ref()? {
        Ok(found) => found,
        Err(_) => return Section::new("Requests", requests_mismatch(report).map(Block::Line)),
    };
    let answer = match found.cause {
        RequestsCause::NoneSlow => Block::Line("No request was much slower than the rest.".into()),
        RequestsCause::Gc => Block::Warning("GC made most of the slow requests slow.".into()),
        RequestsCause::PartlyGc => {
            Block::Line("GC explains some of the slow requests, but not most.".into())
        }
        RequestsCause::NotGc => Block::Line("GC does not explain the slow requests.".into()),
        RequestsCause::CannotTell => Block::Line(
            "Pauses are so frequent that the slow requests could have met them by chance.".into(),
        ),
    };
    let [p50, p99, without] = [found.p50, found.p99, found.p99_without_gc].map(duration);
    let all = counted(found.count, "request");
    let percentiles =
        format!("{all}: p50 {p50}, p99 {p99}. Without GC, p99 would be about {without}.");
    let coarse = found.approximate.then(|| {
        "The times are whole seconds, so GC's part may be less. Log milliseconds to be sure."
            .to_owned()
    });
    let lines =
        slow(found).into_iter().chain([percentiles]).chain(coarse).chain(found.notes.clone());
    Section::new("Requests", [answer].into_iter().chain(lines.map(Block::Line)))
}

fn slow(found: &RequestsSummary) -> Option<String> {
    let share = |part: f64| whole_percent(part / found.slow as f64);
    (found.slow > 0).then(|| {
        format!(
            "{} took {} or more. A pause or stall made up most of the delay in {} of them ({}); \
             chance would give {}.",
            count(found.slow),
            duration(found.slow_from),
            count(found.slow_from_gc),
            share(found.slow_from_gc as f64),
            share(found.slow_by_chance)
        )
    })
}

/// Why the requests could not be held against the run of `report`, if they could not.
pub fn requests_mismatch(report: &Report<'_>) -> Option<String> {
    let date = |unix: Nanos| Timestamp::from_nanosecond(unix.into()).map(|it| format!("{it:.0}"));
    Some(match *report.requests.as_ref()?.as_ref().err()? {
        RequestsMismatch::NoDates => "The GC record has no dates to match the requests by. For a JVM, log \
             with -Xlog:gc*:file=gc.log:time,uptime,level,tags or -XX:+PrintGCDateStamps, or add its JFR file."
            .to_owned(),
        RequestsMismatch::NoZone { in_run, example } => {
            let (sign, minutes) = (if example < 0 { '-' } else { '+' }, example.abs() / 60);
            format!(
                "The times of the {} have no time zone. Give it, as in --request-zone={sign}{:02}:{:02}.",
                if in_run { "GC record" } else { "requests" },
                minutes / 60, minutes % 60
            )
        }
        RequestsMismatch::Apart(own) => {
            let span = report.span?;
            format!(
                "The requests and the GC record do not overlap. The requests run from {} to {}, and the \
                 record from {} to {}. Check the files, their time zones and the machines' clocks.",
                date(own.start).ok()?,
                date(own.end).ok()?,
                wall_time(report.trace, span.start)?,
                wall_time(report.trace, span.end)?
            )
        }
        _ => "The GC record does not hold every pause with its time, so requests cannot be matched.".to_owned(),
    })
}
