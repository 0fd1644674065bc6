//! Sizes for programs. No field is ever removed or renamed.

use gcscope_analyze::size::{self, Basis, Sizing};

use super::summary::explain;
use crate::json::object::{Word, ms, objects};

objects! {
    pub(super) struct Sizes(sizes: size::Sizes) {
        max_overhead: f64 = sizes.max_overhead,
        services: Vec<Service> = sizes.services.iter().map(Service::new).collect(),
        runs: Vec<Run> = runs(sizes),
    }

    struct Service(service: size::Service) {
        name: String = service.name.clone(),
        runs: Vec<usize> = service.runs.clone(),
        deciding_run: usize = service.deciding,
        heap_bytes: Option<u64> = service.heap,
        saving_bytes: Option<i64> = service.saving(),
        recommended: Option<Limits> = service.recommended.as_ref().ok().map(Limits::new),
        obstacle: Option<Word> = service.recommended.as_ref().err().map(|it| it.name()),
    }

    struct Run(of: (&Sizing, &size::Service, &Sizing)) {
        sources: Vec<String> = of.0.sources.clone(),
        label: Option<String> = of.0.info.label.clone(),
        service: String = of.1.name.clone(),
        collector: String = of.0.info.collector.name().to_owned(),
        span_ms: Option<f64> = of.0.span.map(ms),
        heap_bytes: Option<u64> = of.0.heap,
        overhead: Option<f64> = of.0.overhead,
        fix_first: Option<Word> = of.0.fix_first.as_ref().map(|found| found.id.name()),
        live_set: Option<LiveSet> = of.0.demand.as_ref().map(LiveSet::new),
        min_heap_bytes: Option<u64> = of.0.min_heap,
        own_heap_bytes: Option<u64> = of.0.recommended.as_ref().ok().map(|limits| limits.heap),
        recommended: Option<Limits> = of.1.recommended.as_ref().ok().map(Limits::new),
        obstacle: Option<Word> = of.1.recommended.as_ref().err().map(|it| it.name()),
        explanation: Option<String> = of.1.recommended.as_ref().err().map(|&it| explain(it, of.2)),
        predictions: Vec<Prediction> = of.0.predictions.iter().map(Prediction::new).collect(),
        curve: Vec<Prediction> = of.0.curve.iter().map(Prediction::new).collect(),
    }

    struct LiveSet(demand: size::Demand) {
        bytes: Option<u64> = demand.live,
        peak_bytes: u64 = demand.peak,
        basis: Word = match demand.basis {
            Basis::OldCollections => "old-collections",
            Basis::UpperBound => "upper-bound",
        },
        readings: u64 = demand.readings,
        collections: u64 = demand.collections,
    }

    struct Limits(limits: size::Recommendation) {
        heap_bytes: u64 = limits.heap,
        container_bytes: u64 = limits.container,
        options: Vec<String> = limits.options.clone(),
        remove_options: Vec<String> = limits.remove_options.clone(),
        meets_goal: Option<bool> = limits.meets_goal,
        outside_heap_bytes: u64 = limits.outside.bytes,
        outside_heap_measured_bytes: Option<u64> = limits.outside.measured,
    }

    struct Prediction(at: size::Prediction) {
        heap_bytes: u64 = at.heap,
        fits: Option<bool> = at.fits,
        collections: Option<u64> = at.forecast.map(|it| it.collections),
        pause_total_low_ms: Option<f64> = at.forecast.and_then(|it| Some(ms(it.pauses?.0))),
        pause_total_high_ms: Option<f64> = at.forecast.and_then(|it| Some(ms(it.pauses?.1))),
        overhead: Option<f64> = at.forecast.and_then(|it| it.overhead),
    }
}

fn runs(sizes: &size::Sizes) -> Vec<Run> {
    let of_services = sizes.services.iter().flat_map(|it| it.runs.iter().map(move |&at| (at, it)));
    let mut all = Vec::from_iter(of_services);
    all.sort_by_key(|&(at, _)| at);
    let run = |(at, service): (usize, &size::Service)| {
        Run::new(&(&sizes.runs[at], service, &sizes.runs[service.deciding]))
    };
    all.into_iter().map(run).collect()
}
