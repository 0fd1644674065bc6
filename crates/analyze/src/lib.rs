//! Answers questions about one run: how long it paused, how badly the pauses cluster, and what the
//! heap did. It sees only the model, never the format that a run was read from.
//!
//! A part of the [`Report`] that the input cannot answer is `None`.
//!
//! ```
//! use gcscope_analyze::{Options, analyze};
//! use gcscope_model::MILLISECOND;
//!
//! # let mut traces = gcscope_model::TraceBuilder::default();
//! # let mut decoder = gcscope_input::Decoder::new(gcscope_runtimes::formats(), "gc.log", &mut traces);
//! # decoder.feed(b"[1.0s][info][gc] GC(0) Pause Young (Allocation Failure) 6M->2M(48M) 30.0ms\n\
//! #     [2.0s][info][gc] GC(1) Pause Young (Allocation Failure) 8M->2M(48M) 10.0ms\n", &mut traces);
//! # decoder.finish(&mut traces);
//! # let trace = traces.finish().remove(0);
//! // `trace` is from `gcscope::open`, and has pauses of 30 ms and 10 ms.
//! let report = analyze(&trace, &Options::default())?;
//! let pauses = report.pauses.expect("the log records pauses");
//! assert_eq!((pauses.count, pauses.total), (2, 40 * MILLISECOND));
//! assert!(report.work.is_none());
//! println!("{}", report.diagnosis.verdict.summary);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batches;
pub mod check;
pub mod compare;
mod concurrent;
mod counters;
mod cpu;
mod distribution;
mod durations;
mod findings;
mod flows;
mod fragmentation;
mod goal;
mod heap;
mod locks;
mod losses;
mod marking;
mod mmu;
mod occurrences;
mod pauses;
mod probes;
mod range;
mod ranking;
mod requests;
mod scheduling;
pub mod series;
mod sites;
pub mod size;
mod stops;
mod tenuring;
#[cfg(test)]
mod testing;
mod threads;
mod timeline;
pub mod tune;
mod utilization;
mod work;

use std::sync::Arc;

use gcscope_model::{DamageKind, IncidentKind, Interval, Nanos, PauseGoal, Requests, Trace};

pub use batches::BatchedPauses;
pub use concurrent::Concurrent;
pub use counters::CounterSummary;
pub use cpu::Cpu;
pub use durations::{Bucket, Group, Percentiles};
pub use findings::{Answer, Check, Diagnosis, Evidence, Finding, NotAssessable, Severity, Verdict};
pub use fragmentation::{Compactions, FragmentationSummary};
#[doc(hidden)]
pub use gcscope_model::figures;
pub use goal::{CollectorView, Goal, GoalUse, goal_use_over_time};
pub use heap::{Heap, LiveSet, Rate, SpaceSummary, Trend};
pub use locks::LockSummary;
pub use marking::{MarkingSummary, Spread, TracedAgainstTarget, TracedByThreads};
pub use occurrences::Occurrences;
pub use pauses::{Pauses, PhaseKey};
pub use probes::{Probes, SpanSummary};
pub use range::{Bound, Range, RangeError};
pub use ranking::{RunSummary, rank};
pub use requests::{RequestsCause, RequestsMismatch, RequestsSummary, SlowRequest};
pub use scheduling::{Lost, Scheduling, SplitPause, States, WorkerStates};
pub use sites::{Site, Sites};
pub use stops::{Safepoints, StallSummary, Stalls};
pub use tenuring::TenuringSummary;
pub use utilization::{Utilization, WindowPercentiles, WindowUtilization, WorstWindow};
pub use work::{
    AttributeSummary, Breakdown, CriticalStep, CriticalWork, PacketSizes, Parallelism, PauseWork,
    SerialStretch, SerialWork, StageTime, Work, WorkerTime, critical_steps, short_type,
};

use range::View;
use threads::Threads;
use timeline::Timeline;

/// What to ask beyond the defaults.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Leaves out what began before this. Without it, a warm-up that the input marks is left out.
    pub from: Option<Bound>,
    /// Leaves out what began at or after this.
    pub to: Option<Bound>,
    /// Windows to add to the log-spaced ones. Those that are not positive are ignored.
    pub mmu_windows: Vec<Nanos>,
    /// Saves time by leaving out the BMU and the percentiles of every window.
    pub mmu_only: bool,
    /// Replaces the goal that the input states.
    pub pause_goal: Option<PauseGoal>,
    /// Requests to hold against the pauses.
    pub requests: Option<Arc<Requests>>,
}

/// Everything that is known about one run, between the bounds asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The run itself, whatever the bounds.
    pub trace: &'a Trace,
    /// The run's span, cut to the bounds.
    pub span: Option<Interval>,
    /// The bounds left part of the run out.
    pub bounded: bool,
    /// Time in the span whose collections the input has lost.
    pub unobserved: Nanos,
    /// Counts, percentiles and throughput.
    pub pauses: Option<Pauses>,
    /// Pauses that the input only sums up.
    pub batched_pauses: Option<BatchedPauses>,
    /// How badly pauses cluster: MMU and BMU.
    pub utilization: Option<Utilization>,
    /// How the run kept to a pause goal, if it has one.
    pub goal: Option<Goal>,
    /// Peaks, rates and the live set.
    pub heap: Option<Heap>,
    /// The collector's estimates of unusable free space.
    pub fragmentation: Option<FragmentationSummary>,
    /// Compactions inside pauses.
    pub compactions: Option<Compactions>,
    /// Thresholds, and the ages of survivors.
    pub tenuring: Option<TenuringSummary>,
    /// Cycles and phases that ran beside the program.
    pub concurrent: Option<Concurrent>,
    /// Why concurrent marking began, and how it ended.
    pub marking: Option<MarkingSummary>,
    /// Stops of all threads, for GC or not.
    pub safepoints: Option<Safepoints>,
    /// Single threads' waits for the collector.
    pub stalls: Option<Stalls>,
    /// Work packets, and how busy the workers were.
    pub work: Option<Work>,
    /// Probes that no other part accounts for.
    pub probes: Option<Probes>,
    /// CPU time of the collector and of the program.
    pub cpu: Option<Cpu>,
    /// What GC threads did in pauses, and what kept them from running.
    pub scheduling: Option<Scheduling>,
    /// Whether the slow requests were slow because of GC, if any were given.
    pub requests: Option<Result<RequestsSummary, RequestsMismatch>>,
    /// Which code allocates.
    pub sites: Sites,
    /// The general counters.
    pub counters: Vec<CounterSummary>,

    /// Trouble that the collector met, by kind.
    pub incidents: Vec<Occurrences<IncidentKind>>,
    /// Where the input falls short, by kind.
    pub damage: Vec<Occurrences<DamageKind>>,
    /// The verdict and the findings behind it.
    pub diagnosis: Diagnosis,
}

/// Analyses `trace`. Fails only if `options` has bounds that leave nothing of it.
pub fn analyze<'a>(trace: &'a Trace, options: &Options) -> Result<Report<'a>, RangeError> {
    let view = View::new(trace, options.from, options.to)?;
    let threads = Threads::for_run(trace);
    let (timeline, heap) = threads.both(|| Timeline::new(&view), || heap::summarize(&view));
    let timeline = timeline.as_ref();
    // No finding rests on utilization, which takes as long as all the rest.
    let (report, utilization) = threads.both(
        || all_but_utilization(&view, timeline, heap, options),
        || timeline.map(|timeline| utilization::summarize(timeline, options, threads)),
    );
    Ok(Report { utilization, ..report })
}

fn all_but_utilization<'a>(
    view: &View<'a>,
    timeline: Option<&Timeline<'_>>,
    heap: Option<Heap>,
    options: &Options,
) -> Report<'a> {
    let trace = view.trace;
    let (pauses, concurrent) = Threads::for_run(trace)
        .both(|| pauses::summarize(view, timeline), || concurrent::summarize(view, timeline));
    let incidents = trace.incidents.iter().filter(|incident| view.holds(incident.time));
    let damage = trace.damage.iter().filter(|damage| view.range.may_hold(damage.time));
    let scheduling = scheduling::summarize(view);
    let pauses_on_cpu =
        scheduling.as_ref().zip(pauses.as_ref()).and_then(|(it, all)| it.cpu_in(all));
    let mut report = Report {
        trace,
        span: view.span,
        bounded: view.span != trace.info.span,
        unobserved: timeline
            .map_or(0, |timeline| timeline.span.length() - timeline.observed.length()),
        pauses,
        batched_pauses: batches::summarize(view),
        utilization: None,
        goal: goal::summarize(view, timeline, options.pause_goal),
        heap,
        fragmentation: fragmentation::summarize(view),
        compactions: fragmentation::compactions(view),
        tenuring: tenuring::summarize(view),
        concurrent,
        marking: marking::summarize(view),
        safepoints: stops::safepoints(view),
        stalls: stops::stalls(view, timeline),
        work: work::summarize(view),
        probes: probes::summarize(view),
        cpu: cpu::summarize(view, pauses_on_cpu),
        scheduling,
        requests: options.requests.as_ref().map(|all| requests::summarize(all, view, timeline)),
        sites: sites::summarize(view),
        counters: counters::summarize(view),
        incidents: occurrences::count(
            incidents.map(|incident| (incident.kind, 1, incident.position)),
        ),
        damage: occurrences::count(
            damage.map(|damage| (damage.kind, damage.count, damage.position)),
        ),
        diagnosis: Diagnosis::default(),
    };
    report.diagnosis = findings::diagnose(view, timeline, &report);
    report
}
