//! The report for programs. docs/json.md describes every field; none is ever removed or renamed.

mod events;
mod findings;
mod fragmentation;
mod heap;
mod marking;
mod other_time;
mod pauses;
mod probes;
mod work;

use std::io::{self, Write};

use gcscope_analyze::{Group, Occurrences, Percentiles, Report};
use gcscope_model::{Cause, Coverage, MILLISECOND, Name, Nanos, Place, Position, Trace};
use serde_json::{Map, Value, json};

pub use self::events::EventWriter;
use crate::units::{is_unprintable, wall_time};

const SCHEMA: u32 = 1;

/// Writes one JSON document with a member of `runs` for each report.
pub fn write_json(reports: &[Report<'_>], out: &mut dyn Write) -> io::Result<()> {
    write_document(json!({"runs": reports.iter().map(run).collect::<Value>()}), out)
}

pub(crate) fn write_document(fields: Value, out: &mut dyn Write) -> io::Result<()> {
    let document = merge(json!({"schema": SCHEMA}), fields);
    writeln!(out, "{}", escaped(&serde_json::to_string_pretty(&document)?))
}

/// JSON lets some control codes stand unescaped in a string, and terminals act on them.
fn escaped(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            _ if character == '\n' || !is_unprintable(character) => text.push(character),
            _ => text.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    text
}

fn run(report: &Report<'_>) -> Value {
    let (trace, info, span) = (report.trace, &report.trace.info, report.span);
    json!({
        "format": info.format.name(),
        "collector": info.collector.name(),
        "runtime": info.runtime,
        "version": info.version,
        "flags": (!info.flags.is_empty()).then_some(&info.flags),
        "sources": trace.sources.iter().map(|&source| trace.text(source)).collect::<Value>(),
        "label": info.label,
        "pid": info.pid,
        "clock": info.clock.map(|clock| clock.name()),
        "start_ms": span.map(|span| ms(span.start)),
        "start_time": span.and_then(|span| wall_time(trace, span.start)),
        "span_ms": span.map(|span| ms(span.length())),
        "unobserved_ms": report.utilization.as_ref().map(|_| ms(report.unobserved)),
        "pauses": report.pauses.as_ref().map(|found| pauses::pauses(trace, found)),
        "batched_pauses": report.batched_pauses.as_ref().map(other_time::batched_pauses),
        "mmu": report.utilization.as_ref().map(|found| pauses::mmu(trace, found)),
        "utilization_percentiles": report.utilization.as_ref().map(pauses::utilization_percentiles),
        "pause_goal": report.goal.as_ref().map(|found| pauses::goal(trace, found)),
        "heap": report.heap.as_ref().map(|found| heap::heap(trace, found)),
        "fragmentation": report.fragmentation.as_ref().map(|found| fragmentation::fragmentation(trace, found)),
        "compactions": report.compactions.as_ref().map(|found| fragmentation::compactions(trace, found)),
        "tenuring": report.tenuring.as_ref().map(heap::tenuring),
        "concurrent": report.concurrent.as_ref().map(|found| other_time::concurrent(trace, found, report.marking.as_ref())),
        "marking": report.marking.as_ref().map(|found| marking::marking(trace, found)),
        "safepoints": report.safepoints.as_ref().map(|found| other_time::safepoints(trace, found)),
        "stalls": report.stalls.as_ref().map(|found| other_time::stalls(trace, found)),
        "work": report.work.as_ref().map(|found| work::work(trace, found)),
        "probes": report.probes.as_ref().map(|found| probes::probes(trace, found)),
        "notes": trace.info.notes,

        "incidents": occurrences(trace, &report.incidents, |kind| kind.name()),
        "verdict": findings::verdict(&report.diagnosis.verdict),
        "findings": findings::findings(trace, &report.diagnosis),
        "checks": findings::checks(&report.diagnosis),
        "damage": occurrences(trace, &report.damage, |kind| kind.name()),
        "coverage": coverage(trace),
    })
}

/// Enough of a run to tell which it is.
pub(crate) fn identity(report: &Report<'_>) -> Value {
    let (trace, info) = (report.trace, &report.trace.info);
    json!({
        "sources": trace.sources.iter().map(|&source| trace.text(source)).collect::<Value>(),
        "label": info.label,
        "pid": info.pid,
        "format": info.format.name(),
        "collector": info.collector.name(),
        "span_ms": report.span.map(|span| ms(span.length())),
        "damage": occurrences(trace, &report.damage, |kind| kind.name()),
    })
}

fn coverage(trace: &Trace) -> Map<String, Value> {
    let describe = |coverage| match coverage {
        Coverage::Absent(remedy) => json!({"state": coverage.name(), "remedy": remedy}),
        Coverage::Sampled(which) => json!({"state": coverage.name(), "which": which}),
        _ => json!({"state": coverage.name()}),
    };
    trace
        .info
        .coverage
        .iter()
        .map(|(signal, coverage)| (signal.name().replace('-', "_"), describe(coverage)))
        .collect()
}

fn occurrences<Kind: Copy>(
    trace: &Trace,
    all: &[Occurrences<Kind>],
    name: fn(Kind) -> &'static str,
) -> Value {
    let describe = |found: &Occurrences<Kind>| {
        let positions: Value = found.positions.iter().map(|&at| position(trace, at)).collect();
        json!({"kind": name(found.kind), "count": found.count, "places": found.places, "positions": positions})
    };
    all.iter().map(describe).collect()
}

pub(crate) fn ms(nanos: Nanos) -> f64 {
    // In two parts, so that times since the epoch keep their microseconds.
    const EXACT: Nanos = 1 << f64::MANTISSA_DIGITS;
    let in_ms = |nanos: Nanos| nanos as f64 / MILLISECOND as f64;
    if nanos < EXACT {
        in_ms(nanos)
    } else {
        (nanos / MILLISECOND) as f64 + in_ms(nanos % MILLISECOND)
    }
}

pub(crate) fn position(trace: &Trace, position: Position) -> Value {
    let file = trace.text(position.source());
    match position.place() {
        Place::Line(line) => json!({"file": file, "line": line}),
        Place::Byte(offset) => json!({"file": file, "offset": offset}),
    }
}

fn text(trace: &Trace, name: Option<Name>) -> Option<&str> {
    name.map(|name| trace.text(name))
}

fn cause(trace: &Trace, cause: Option<Cause>) -> Value {
    json!({"cause": text(trace, cause.map(|cause| cause.label)), "cause_kind": cause.map(|cause| cause.kind.name())})
}

/// The fields of `first` and then those of `second`.
pub(crate) fn merge(mut first: Value, second: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (first.as_object_mut(), second) {
        fields.extend(more);
    }
    first
}

/// Each group as the fields that `key` gives it, with its count, total and maximum.
fn groups<Key: Copy>(groups: &[Group<Key>], key: impl Fn(Key) -> Value) -> Value {
    groups.iter().map(|group| merge(key(group.key), totals(group))).collect()
}

fn totals<Key>(group: &Group<Key>) -> Value {
    json!({"count": group.count, "total_ms": ms(group.total), "max_ms": ms(group.max)})
}

fn percentiles(percentiles: Option<Percentiles>) -> Value {
    let at = |field: fn(Percentiles) -> Nanos| percentiles.map(field).map(ms);
    json!({
        "min_ms": at(|found| found.min),
        "mean_ms": at(|found| found.mean),
        "p50_ms": at(|found| found.p50),
        "p90_ms": at(|found| found.p90),
        "p95_ms": at(|found| found.p95),
        "p99_ms": at(|found| found.p99),
        "p999_ms": at(|found| found.p999),
        "max_ms": at(|found| found.max),
    })
}
