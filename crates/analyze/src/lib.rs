//! Answers questions about one run: how long it paused, how badly the pauses cluster, and what the
//! heap did. It sees only the model, never the format that a run was read from.
//!
//! A part of the [`Report`] that the input cannot answer is `None`.

mod batches;
pub mod check;
pub mod compare;
mod concurrent;
mod cover;
mod distribution;
mod durations;
#[doc(hidden)]
pub mod figures;
mod findings;
mod fragmentation;
mod goal;
mod heap;
mod losses;
mod marking;
mod mmu;
mod occurrences;
mod pauses;
mod probes;
mod range;
mod ranking;
pub mod series;
mod stops;
mod tenuring;
mod timeline;
mod utilization;
mod work;

use gcscope_model::{DamageKind, IncidentKind, Interval, Nanos, PauseGoal, Trace};

pub use batches::BatchedPauses;
pub use concurrent::Concurrent;
pub use durations::{Bucket, Group, Percentiles};
pub use findings::{Answer, Check, Diagnosis, Evidence, Finding, NotAssessable, Severity, Verdict};
pub use fragmentation::{Compactions, FragmentationSummary};
pub use goal::{CollectorView, Goal, GoalUse, goal_use_over_time};
pub use heap::{Heap, LiveSet, Rate, SpaceSummary, Trend};
pub use marking::{MarkingSummary, Spread, TracedAgainstTarget, TracedByThreads};
pub use occurrences::Occurrences;
pub use pauses::{Pauses, PhaseKey};
pub use probes::{Probes, SpanSummary};
pub use range::{Bound, RangeError};
pub use ranking::{Standing, rank};
pub use stops::{Safepoints, StallSummary, Stalls};
pub use tenuring::TenuringSummary;
pub use utilization::{Utilization, WindowPercentiles, WindowUtilization, WorstWindow};
pub use work::{
    Breakdown, PacketSizes, Parallelism, PauseWork, SerialStretch, SerialWork, StageTime, Work,
    WorkerTime, short_type,
};

use range::View;
use timeline::Timeline;

/// What to ask beyond the defaults.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    pub from: Option<Bound>,
    pub to: Option<Bound>,
    /// Windows to add to the log-spaced ones. Those that are not positive are ignored.
    pub mmu_windows: Vec<Nanos>,
    /// Replaces the goal that the input states.
    pub pause_goal: Option<PauseGoal>,
}

/// Everything that is known about one run, between the bounds asked for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report<'a> {
    pub trace: &'a Trace,
    /// The run's span, cut to the bounds.
    pub span: Option<Interval>,
    /// The bounds left part of the run out.
    pub bounded: bool,
    /// Time in the span whose collections the input has lost.
    pub unobserved: Nanos,
    pub pauses: Option<Pauses>,
    pub batched_pauses: Option<BatchedPauses>,
    pub utilization: Option<Utilization>,
    pub goal: Option<Goal>,
    pub heap: Option<Heap>,
    pub fragmentation: Option<FragmentationSummary>,
    pub compactions: Option<Compactions>,
    pub tenuring: Option<TenuringSummary>,
    pub concurrent: Option<Concurrent>,
    pub marking: Option<MarkingSummary>,
    pub safepoints: Option<Safepoints>,
    pub stalls: Option<Stalls>,
    pub work: Option<Work>,
    pub probes: Option<Probes>,

    pub incidents: Vec<Occurrences<IncidentKind>>,
    pub damage: Vec<Occurrences<DamageKind>>,
    /// The verdict and the findings behind it.
    pub diagnosis: Diagnosis,
}

/// Analyses `trace`. Fails only if `options` has bounds that leave nothing of it.
pub fn analyze<'a>(trace: &'a Trace, options: &Options) -> Result<Report<'a>, RangeError> {
    let view = View::new(trace, options.from, options.to)?;
    let timeline = Timeline::new(&view);
    let timeline = timeline.as_ref();
    let incidents = trace.incidents.iter().filter(|incident| view.holds(incident.time));
    // Damage of unknown time may lie inside the bounds.
    let damage =
        trace.damage.iter().filter(|damage| damage.time.is_none() || view.holds(damage.time));
    let mut report = Report {
        trace,
        span: view.span,
        bounded: view.span != trace.info.span,
        unobserved: timeline
            .map_or(0, |timeline| timeline.span.length() - timeline.observed.length()),
        pauses: pauses::summarize(&view, timeline),
        batched_pauses: batches::summarize(&view),
        utilization: timeline
            .map(|timeline| utilization::summarize(timeline, &options.mmu_windows)),
        goal: goal::summarize(&view, timeline, options.pause_goal),
        heap: heap::summarize(&view),
        fragmentation: fragmentation::summarize(&view),
        compactions: fragmentation::compactions(&view),
        tenuring: tenuring::summarize(&view),
        concurrent: concurrent::summarize(&view, timeline),
        marking: marking::summarize(&view),
        safepoints: stops::safepoints(&view),
        stalls: stops::stalls(&view, timeline),
        work: work::summarize(&view),
        probes: probes::summarize(&view),
        incidents: occurrences::count(
            incidents.map(|incident| (incident.kind, 1, incident.position)),
        ),
        damage: occurrences::count(
            damage.map(|damage| (damage.kind, damage.count, damage.position)),
        ),
        diagnosis: Diagnosis::default(),
    };
    report.diagnosis = findings::diagnose(&view, timeline, &report);
    Ok(report)
}
