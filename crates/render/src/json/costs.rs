//! CPU time, requests, allocation sites, and the general counters.

use gcscope_analyze as analyze;
use gcscope_model::Name;

use super::object::{Resolve, Word, if_any, ms, objects};

objects! {
    pub(super) struct Cpu(cpu: analyze::Cpu) {
        gc_ms: Option<f64> = cpu.gc.map(ms),
        program_ms: Option<f64> = cpu.program.map(ms),
        gc_in_pauses_ms: Option<f64> = cpu.in_pauses.map(ms),
        gc_assists_ms: Option<f64> = cpu.assists.map(ms),
        gc_idle_ms: Option<f64> = cpu.idle.map(ms),
        measured_ms: Option<f64> = cpu.measured.map(ms),
        gc_cores: Option<f64> = cpu.gc_cores,
        gc_share: Option<f64> = cpu.gc_share,
    }

    pub(super) struct Requests(found: analyze::RequestsSummary) {
        count: u64 = found.count,
        slow: u64 = found.slow,
        slow_from_gc: u64 = found.slow_from_gc,
        slow_by_chance: f64 = found.slow_by_chance,
        slow_from_ms: f64 = ms(found.slow_from),
        p50_ms: f64 = ms(found.p50),
        p99_ms: f64 = ms(found.p99),
        p99_without_gc_ms: f64 = ms(found.p99_without_gc),
        cause: Word = found.cause.name(),
        approximate: bool = found.approximate,
        notes: Vec<String> = found.notes.clone(),
    }

    pub(super) struct Site(site: analyze::Site, trace) {
        frame: Option<String> = site.frame.resolve(trace),
        line: Option<u32> = site.line,
        class: String = site.class.resolve(trace),
        share: f64 = site.share,
        samples: u64 = site.samples,
    }

    pub(super) struct Counter(found: analyze::CounterSummary, trace) {
        name: String = found.counter.name.resolve(trace),
        unit: Word = found.counter.unit.name(),
        kind: Word = found.counter.kind.name(),
        owner: Word = found.owner.name(),
        owner_name: Option<String> = found.owner.label().resolve(trace),
        samples: u64 = found.samples,
        total: Option<i64> = found.total,
        min: Option<i64> = found.min,
        max: Option<i64> = found.max,
        last: Option<i64> = found.last,
        values: Option<Vec<NameCount>> = if_any(found.words.resolve(trace)),
    }

    pub(super) struct NameCount(pair: (Name, u64), trace) {
        name: String = pair.0.resolve(trace),
        count: u64 = pair.1,
    }
}
