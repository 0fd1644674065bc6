//! The report for programs. docs/json.md describes every field; none is ever removed or renamed.

mod costs;
mod events;
mod findings;
mod heap;
mod marking;
pub(crate) mod object;
mod other_time;
mod pauses;
mod scheduling;
mod work;

use std::io::{self, Write};

use gcscope_analyze::{Occurrences, Report};
use gcscope_model::{Coverage, DamageKind, Format, IncidentKind, Name, Signals, Trace};
use serde::{Serialize, Serializer};

pub use self::events::EventWriter;
use self::object::{Position, Resolve, Word, if_any, ms, objects};
use crate::units::{is_unprintable, wall_time};

const SCHEMA: u32 = 1;

/// Writes one JSON document with a member of `runs` for each report.
pub fn write_json(reports: &[Report<'_>], out: &mut dyn Write) -> io::Result<()> {
    write_document(Runs::new(reports), out)
}

pub(crate) fn write_document(fields: impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<T> {
        schema: u32,
        #[serde(flatten)]
        fields: T,
    }
    write_escaped(&serde_json::to_string_pretty(&Document { schema: SCHEMA, fields })?, out)
}

/// JSON lets some control codes stand unescaped in a string, and terminals act on them.
fn write_escaped(json: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut text = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            _ if character == '\n' || !is_unprintable(character) => text.push(character),
            _ => text.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    writeln!(out, "{text}")
}

objects! {
    struct Runs(reports: [Report<'_>]) {
        runs: Vec<Run> = reports.iter().map(|report| report.resolve(report.trace)).collect(),
    }

    struct Run(report: Report<'_>, trace) {
        format: Word = trace.info.format.name,
        collector: String = trace.info.collector.name().to_owned(),
        runtime: Option<String> = trace.info.runtime.clone(),
        version: Option<String> = trace.info.version.clone(),
        flags: Option<Vec<String>> = if_any(trace.info.flags.clone()),
        sources: Vec<String> = trace.sources.resolve(trace),
        label: Option<String> = trace.info.label.clone(),
        pid: Option<u64> = trace.info.pid,
        clock: Option<Word> = trace.info.clock.map(|clock| clock.name()),
        start_ms: Option<f64> = report.span.map(|span| ms(span.start)),
        start_time: Option<String> = report.span.and_then(|span| wall_time(trace, span.start)),
        span_ms: Option<f64> = report.span.map(|span| ms(span.length())),
        unobserved_ms: Option<f64> = report.utilization.as_ref().map(|_| ms(report.unobserved)),
        pauses: Option<pauses::Pauses> = report.pauses.resolve(trace),
        batched_pauses: Option<other_time::BatchedPauses> = report.batched_pauses.resolve(trace),
        mmu: Option<Vec<pauses::Mmu>> =
            report.utilization.as_ref().map(|found| found.windows.resolve(trace)),
        utilization_percentiles: Option<Vec<pauses::WindowPercentiles>> =
            report.utilization.as_ref().map(pauses::window_percentiles),
        pause_goal: Option<pauses::Goal> = report.goal.resolve(trace),
        heap: Option<heap::Heap> = report.heap.resolve(trace),
        fragmentation: Option<heap::Fragmentation> = report.fragmentation.resolve(trace),
        compactions: Option<heap::Compactions> = report.compactions.resolve(trace),
        tenuring: Option<heap::Tenuring> = report.tenuring.resolve(trace),
        concurrent: Option<other_time::Concurrent> =
            report.concurrent.as_ref().map(|it| (it, report.marking.as_ref()).resolve(trace)),
        marking: Option<marking::Marking> = report.marking.resolve(trace),
        safepoints: Option<other_time::Safepoints> = report.safepoints.resolve(trace),
        stalls: Option<other_time::Stalls> = report.stalls.resolve(trace),
        work: Option<work::Work> = report.work.resolve(trace),
        probes: Option<work::Probes> = report.probes.resolve(trace),
        notes: Vec<String> = trace.info.notes.clone(),
        incidents: Vec<Counted> = counted(&report.incidents, IncidentKind::name, trace),
        verdict: findings::Verdict = report.diagnosis.verdict.resolve(trace),
        findings: Vec<findings::Finding> = report.diagnosis.findings.resolve(trace),
        checks: findings::Checks = report.diagnosis.resolve(trace),
        damage: Vec<Counted> = counted(&report.damage, DamageKind::name, trace),
        #[serde(serialize_with = "coverage")] coverage: Signals = trace.info.coverage.clone(),
        merged: Option<Vec<Merged>> = if_any(trace.merged.resolve(trace)),
        cpu: Option<costs::Cpu> = report.cpu.resolve(trace),
        scheduling: Option<scheduling::Scheduling> = report.scheduling.resolve(trace),
        requests: Option<costs::Requests> =
            report.requests.as_ref().and_then(|it| Some(it.as_ref().ok()?.resolve(trace))),
        allocation_sites: Option<Vec<costs::Site>> = if_any(report.sites.any.resolve(trace)),
        humongous_sites: Option<Vec<costs::Site>> = if_any(report.sites.humongous.resolve(trace)),
        retained_sites: Option<Vec<costs::Site>> = if_any(report.sites.retained.resolve(trace)),
        counters: Option<Vec<costs::Counter>> = if_any(report.counters.resolve(trace)),
    }

    struct Merged(record: (Format, Name), trace) {
        format: Word = record.0.name,
        file: String = record.1.resolve(trace),
    }

    // Enough of a run to tell which it is.
    pub(crate) struct Identity(report: Report<'_>) {
        sources: Vec<String> = report.trace.sources.resolve(report.trace),
        label: Option<String> = report.trace.info.label.clone(),
        pid: Option<u64> = report.trace.info.pid,
        format: Word = report.trace.info.format.name,
        collector: String = report.trace.info.collector.name().to_owned(),
        span_ms: Option<f64> = report.span.map(|span| ms(span.length())),
        damage: Vec<Counted> = counted(&report.damage, DamageKind::name, report.trace),
    }
}

#[derive(Serialize)]
struct Counted {
    kind: Word,
    count: u64,
    places: u64,
    positions: Vec<Position>,
}

fn counted<K: Copy>(all: &[Occurrences<K>], name: fn(K) -> Word, trace: &Trace) -> Vec<Counted> {
    let describe = |&Occurrences { kind, count, places, ref positions, .. }: &Occurrences<K>| {
        Counted { kind: name(kind), count, places, positions: positions.resolve(trace) }
    };
    all.iter().map(describe).collect()
}

fn coverage<S: Serializer>(signals: &Signals, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(tag = "state", rename_all = "lowercase")]
    enum State {
        Complete,
        Sampled { which: Word },
        Absent { remedy: Word },
        Unavailable,
    }
    let state = |coverage| match coverage {
        Coverage::Complete => State::Complete,
        Coverage::Sampled(which) => State::Sampled { which },
        Coverage::Absent(remedy) => State::Absent { remedy },
        _ => State::Unavailable,
    };
    let states = signals.iter().map(|(signal, it)| (signal.name().replace('-', "_"), state(it)));
    serializer.collect_map(states)
}
