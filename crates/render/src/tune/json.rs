//! Tuning for programs. No field is ever removed or renamed.

use gcscope_analyze::compare::CONFIDENCE;
use gcscope_analyze::tune::{self, Failure};

use crate::json::object::{Word, ms, objects};

objects! {
    pub(super) struct Tuning(tuning: tune::Tuning) {
        goal: Word = tuning.settings.goal.name(),
        conclusion: Word = tuning.conclusion.name(),
        recommended: Options = Options::new(&tuning.recommended()),
        min_heap: Option<MinHeap> = tuning.min_heap.as_ref().map(MinHeap::new),
        ending: Word = tuning.ending.name(),
        elapsed_ms: f64 = ms(tuning.elapsed),
        max_memory_bytes: u64 = tuning.settings.max_memory,
        confidence: f64 = CONFIDENCE,
        candidates: Vec<Candidate> = tuning.candidates.iter().map(Candidate::new).collect(),
    }

    struct Options(of: Option<&tune::Candidate>) {
        options: Vec<String> = of.map(|it| it.change.options.clone()).unwrap_or_default(),
        remove_options: Vec<String> = of.map(|it| it.change.remove.clone()).unwrap_or_default(),
    }

    struct MinHeap(found: tune::MinHeap) {
        finished_bytes: u64 = found.finished,
        failed_bytes: Option<u64> = found.failed,
    }

    struct Candidate(it: tune::Candidate) {
        #[serde(flatten)] options: Options = Options::new(&Some(it)),
        origin: Word = it.origin.name(),
        collector: Option<String> = it.observed().map(|seen| seen.info.collector.name().to_owned()),
        failed: bool = it.failure().is_some(),
        failure: Option<Word> = it.failure().map(Failure::name),
        wall_ms: Option<f64> = it.wall().map(ms),
        cpu_ms: Option<f64> = it.cpu().map(ms),
        pause_total_ms: Option<f64> = it.pause_total().map(ms),
        pause_max_ms: Option<f64> = it.pause_max().map(ms),
        peak_rss_bytes: Option<u64> = it.peak_resident(),
        change: Option<Change> = it.gain.as_ref().map(Change::new),
        lower_bound_overhead: LowerBound = LowerBound::new(&it.lower_bound),
        runs: Vec<Trial> = it.trials.iter().map(Trial::new).collect(),
    }

    struct Change(gain: tune::Gain) {
        value: f64 = gain.change,
        low: f64 = gain.low,
        high: f64 = gain.high,
    }

    struct LowerBound(bound: tune::LowerBound) {
        wall: Option<f64> = bound.wall,
        cpu: Option<f64> = bound.cpu,
    }

    struct Trial(it: tune::Trial) {
        wall_ms: f64 = ms(it.wall),
        cpu_ms: Option<f64> = it.cpu.map(ms),
        pause_total_ms: Option<f64> = it.observed.as_ref().and_then(|seen| seen.pause_total).map(ms),
        peak_rss_bytes: Option<u64> = it.peak_resident,
        failure: Option<String> = it.failure.as_ref().map(super::summary::describe_failure),
    }
}
