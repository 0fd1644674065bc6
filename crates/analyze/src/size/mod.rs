//! How much memory a run needs, from its record alone. Sizes are in bytes.
//!
//! `demand` finds the most data that may have been alive at once, and `forecast` replays the run in
//! another heap. Here they are put together, always towards the safe side: a size is said to fit
//! only if it holds that data with the runtime's margin, and collections would not take over.

mod container;
mod demand;
mod forecast;
mod service;

use gcscope_model::sizing::{MEBIBYTE, Needs, round_up, scaled};
use gcscope_model::{Change, Nanos, RunInfo, StallKind, Trait};

pub use self::container::Outside;
pub use self::demand::{Basis, Demand};
pub use self::forecast::Forecast;
use self::forecast::Model;
pub use self::service::Service;
use crate::range::View;
use crate::{Answer, Check, Cpu, Finding, Report, RunSummary, Severity};

/// With fewer collections than this, a run says too little about its data.
const MIN_COLLECTIONS: u64 = 4;
/// A heap in which GC takes more than this share is not called safe, unless no size does better.
const THRASHING: f64 = 0.15;
/// Live data beyond this share of a heap may have been held down by it.
const FULL: f64 = 0.9;
/// The recommended heap is at least this many times the smallest safe one, for the load to vary.
const MARGIN: f64 = 1.25;
/// A cost within this factor of the least that any heap gives is not worth more memory.
const NEAR_BEST: f64 = 1.25;
/// Sizes are tried up to this many times the safe one, or the present one if that is larger.
const REACH: u64 = 4;

/// These show that the heap was too small for the collector to work as it should.
const SHORT_OF_ROOM: [Check; 8] = [
    Check::CrowdedHeap,
    Check::FallbackFullGc,
    Check::EvacuationFailure,
    Check::AllocationStall,
    Check::DegeneratedCycle,
    Check::AllocationPacing,
    Check::ConcurrentSaturated,
    Check::Fragmentation,
];

/// What to ask.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The sizes to predict for.
    pub heaps: Vec<u64>,
    /// The share of time that GC may take, from 0 to 1.
    pub max_overhead: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { heaps: Vec::new(), max_overhead: 0.05 }
    }
}

/// Why a run gets no recommendation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Its runtime has no limit to set, or is unknown.
    NoLimit,
    /// The input gives no sizes.
    NoSizes,
    /// It has too few collections.
    TooShort,
    /// Its diagnosis suspects a leak.
    Leak,
    /// Its data was still growing when it ended.
    StillGrowing,
    /// Its heap ran out or was as good as full, which hides how much it needs.
    RanOut,
    /// It seems to need more memory, but has a problem that no limit cures.
    OtherProblem,
}

impl Obstacle {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoLimit => "no-limit",
            Self::NoSizes => "no-sizes",
            Self::TooShort => "too-short",
            Self::Leak => "leak",
            Self::StillGrowing => "still-growing",
            Self::RanOut => "ran-out",
            Self::OtherProblem => "other-problem",
        }
    }
}

/// What one size of heap would mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The limit.
    pub heap: u64,
    /// Whether the program would neither run out of memory nor thrash. `None` if only a run can tell.
    pub fits: Option<bool>,
    /// `None` if it does not fit, or its collector has no model.
    pub forecast: Option<Forecast>,
}

/// The limits to set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recommendation {
    /// For the heap.
    pub heap: u64,
    /// For the container.
    pub container: u64,
    /// What the second allows for beside the first.
    pub outside: Outside,
    /// The runtime's options to add.
    pub options: Vec<String>,
    /// Those to take off first, each whole or up to its value.
    pub remove_options: Vec<String>,
    /// Whether GC should then keep to the goal. `None` if its cost is unknown.
    pub meets_goal: Option<bool>,
}

/// How much memory one run needs. It borrows nothing, so a fleet's runs can be read a few at a time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sizing {
    /// As the run's report is headed.
    pub name: String,
    /// The files that it was read from.
    pub sources: Vec<String>,
    /// Its runtime, collector and settings.
    pub info: RunInfo,
    /// Its length, within the bounds.
    pub span: Option<Nanos>,
    /// Its heap's limit or, where that is unknown or far off, the most that the heap grew to.
    pub heap: Option<u64>,
    /// `heap` is the limit.
    pub is_limit: bool,
    /// The share of time that GC took: of the CPUs' where [`Self::costs_cpu`], and else in pauses.
    pub overhead: Option<f64>,
    /// A problem that no size cures, and that distorts these figures.
    pub fix_first: Option<Finding>,
    /// What was alive.
    pub demand: Option<Demand>,
    /// The smallest heap that is safe.
    pub min_heap: Option<u64>,
    /// The limits for this run alone.
    pub recommended: Result<Recommendation, Obstacle>,
    /// One for each size that was asked for.
    pub predictions: Vec<Prediction>,
    /// The same for round sizes, from near the live data to well beyond it. Empty without a model.
    pub curve: Vec<Prediction>,
    /// The least that is sure to hold the data seen, whether or not that was all of it.
    floor: Option<u64>,
}

impl Sizing {
    /// Whether it is a further heap of some process, as a worker thread's is. Its label then names
    /// that process, and no service.
    pub fn shares_process(&self) -> bool {
        let names = |(label, pid): (&String, u64)| label.contains(&format!("pid {pid}"));
        self.info.label.as_ref().zip(self.info.pid).is_some_and(names)
    }

    /// Whether its collector's cost is CPU time beside the program, and hardly pauses.
    pub fn costs_cpu(&self) -> bool {
        costs_cpu(&self.info)
    }
}

fn costs_cpu(info: &RunInfo) -> bool {
    info.vm.traits(info).contains(&Trait::HeapGoal)
}

/// Without the work on processors that had nothing else to run, which costs the program nothing.
fn cpu_share(cpu: Cpu, info: &RunInfo) -> Option<f64> {
    let idle = cpu.idle.zip(cpu.gc).map_or(0.0, |(idle, all)| idle as f64 / all.max(1) as f64);
    Some(cpu.gc_cores? * (1.0 - idle) / f64::from(info.cpus?.max(1)))
}

/// The share of time in steps of marking, which stop the program but are no pauses.
fn in_steps(report: &Report<'_>) -> f64 {
    let mut kinds = report.stalls.iter().flat_map(|stalls| &stalls.by_kind);
    let steps = kinds.find(|it| it.kind == StallKind::MarkingSteps).zip(report.span);
    steps.map_or(0.0, |(steps, span)| steps.thread_time as f64 / span.length().max(1) as f64)
}

/// The likeliest cause of a problem, if its cure is not another limit.
fn other_problem(report: &Report<'_>) -> Option<Finding> {
    let info = &report.trace.info;
    let limit = info.vm.sizer()?.limit(MEBIBYTE, info);
    let cause = report.diagnosis.causes().find(|found| found.severity > Severity::Note)?;
    let sets_limit = cause.options.iter().any(|it| Change::setting(it).replaces(&limit.options[0]));
    (!sets_limit && cause.first_step.is_some()).then(|| cause.clone())
}

/// Round sizes, from the first that holds `from` up to `to`. There is at least one.
fn ladder(from: u64, to: u64) -> impl Iterator<Item = u64> + Clone {
    let next = move |&size: &u64| {
        Some(round_up(size.checked_add(1)?)).filter(|&next| next > size + 1 && next <= to)
    };
    std::iter::successors(Some(round_up(from)), next)
}

/// The sizes for some runs, and for the services that they belong to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sizes {
    /// In the order of the inputs.
    pub runs: Vec<Sizing>,
    /// The one with the most memory to save comes first.
    pub services: Vec<Service>,
    /// The goal that they were sized for.
    pub max_overhead: f64,
}

impl Sizes {
    /// Runs of one runtime to which `service_of` gives the same name get the same limits.
    pub fn new(
        runs: Vec<Sizing>,
        settings: &Settings,
        service_of: impl Fn(&Sizing) -> String,
    ) -> Self {
        Self {
            services: service::all(&runs, service_of),
            runs,
            max_overhead: settings.max_overhead,
        }
    }
}

/// Sizes the heap of one run.
pub fn size(report: &Report<'_>, settings: &Settings) -> Sizing {
    let (trace, view) = (report.trace, View::of(report));
    let info = &trace.info;
    let traits = info.vm.traits(info);
    let grown = report.heap.as_ref().map(|heap| heap.committed_peak.unwrap_or(0).max(heap.peak));
    // A limit that such a heap never came near costs no memory.
    let is_far = |&max: &u64| traits.contains(&Trait::GrowsOnDemand) && grown < Some(max / 2);
    let limit = info.heap_max.filter(|max| *max > 0 && !is_far(max));
    let overhead = match costs_cpu(info) {
        true => report.cpu.and_then(|cpu| cpu_share(cpu, info)),
        false => RunSummary::of(report).stopped.map(|share| (share + in_steps(report)).min(1.0)),
    };
    let mut sizing = Sizing {
        name: trace.name(),
        sources: trace.sources.iter().map(|&source| trace.text(source).to_owned()).collect(),
        info: info.clone(),
        span: report.span.map(|span| span.length()),
        heap: limit.or(grown).filter(|&heap| heap > 0),
        is_limit: limit.is_some(),
        overhead,
        demand: demand::measure(
            &view,
            &traits,
            report.heap.as_ref().and_then(|heap| heap.live?.trend),
        ),
        fix_first: other_problem(report),
        min_heap: None,
        recommended: Err(Obstacle::NoLimit),
        predictions: Vec::from_iter(settings.heaps.iter().map(|&heap| Prediction {
            heap,
            fits: None,
            forecast: None,
        })),
        curve: Vec::new(),
        floor: None,
    };
    match Run::new(report, &view, &sizing) {
        Ok(run) => run.fill(&mut sizing, settings),
        Err(obstacle) => sizing.recommended = Err(obstacle),
    }
    sizing
}

/// The recommended heap of a healthy run that takes twice that, and may take four times.
pub fn oversized(report: &Report<'_>) -> Option<u64> {
    /// A smaller limit is not worth a line.
    const MIN_LIMIT: u64 = 768 * MEBIBYTE;
    let heap = report.heap.as_ref()?;
    let (max, committed) = heap.max.zip(heap.committed_peak)?;
    let is_candidate = report.diagnosis.verdict.answer == Answer::NoProblem
        && max >= MIN_LIMIT
        && heap.live.is_none_or(|live| live.max < max / 8);
    let enough = is_candidate.then(|| size(report, &Settings::default()))?.recommended.ok()?.heap;
    (enough <= max / 4 && enough <= committed / 2).then_some(enough)
}

/// A run that has sizes, of a runtime that has a limit.
struct Run<'a> {
    report: &'a Report<'a>,
    needs: Needs,
    demand: Demand,
    now: u64,
    overhead: Option<f64>,
    model: Option<Model>,
    grows_on_demand: bool,
    is_short_of_room: bool,
    is_exhausted: bool,
    obstacle: Option<Obstacle>,
}

impl<'a> Run<'a> {
    fn new(report: &'a Report<'a>, view: &View<'_>, sizing: &Sizing) -> Result<Self, Obstacle> {
        let info = &report.trace.info;
        let needs = info.vm.sizer().ok_or(Obstacle::NoLimit)?.needs(info);
        let has_pauses = report.pauses.as_ref().is_none_or(|pauses| pauses.count > 0);
        let lack = if has_pauses { Obstacle::NoSizes } else { Obstacle::TooShort };
        let (demand, now) = sizing.demand.zip(sizing.heap).ok_or(lack)?;
        let found = |least, checks: &[Check]| {
            let mut findings = report.diagnosis.findings.iter();
            findings.any(|found| found.severity >= least && checks.contains(&found.id))
        };
        let is_exhausted = found(Severity::Note, &[Check::HeapExhausted]);
        let is_short_of_room = is_exhausted || found(Severity::Warning, &SHORT_OF_ROOM);
        // A leak that has filled the heap levels off too.
        let is_full = sizing.is_limit && demand.live > Some(scaled(now, FULL));
        let obstacles = [
            (found(Severity::Note, &[Check::GrowingLiveSet]), Obstacle::Leak),
            (is_exhausted || is_full && is_short_of_room, Obstacle::RanOut),
            (demand.collections < MIN_COLLECTIONS, Obstacle::TooShort),
            (demand.is_growing, Obstacle::StillGrowing),
        ];
        Ok(Self {
            report,
            needs,
            demand,
            now,
            overhead: sizing.overhead,
            model: needs.pace.filter(|_| !is_exhausted).and_then(|it| Model::new(view, it, now)),
            grows_on_demand: info.vm.traits(info).contains(&Trait::GrowsOnDemand),
            is_short_of_room,
            is_exhausted,
            obstacle: obstacles.into_iter().find_map(|(holds, obstacle)| holds.then_some(obstacle)),
        })
    }

    fn fill(&self, sizing: &mut Sizing, settings: &Settings) {
        let floor = self.floor();
        // A heap that grows on demand makes no use of a limit far above its data.
        let top = match self.grows_on_demand {
            true => floor.max(self.demand.peak.saturating_mul(3)),
            false => floor.saturating_mul(REACH),
        };
        let top = top.max(self.now);
        let top = top.min(self.needs.max_useful.unwrap_or(top).max(floor));
        let least_cost = self.cost(top).unwrap_or(0.0);
        let first_within = |from, max_cost: f64| {
            let is_within = |&size: &u64| self.cost(size).is_none_or(|cost| cost <= max_cost);
            ladder(from, top).find(is_within).unwrap_or(round_up(from.max(top)))
        };
        // The run itself shows that its own heap is enough.
        let has_room = self.demand.live.unwrap_or(self.demand.peak) <= scaled(self.now, 0.8);
        let is_proven =
            has_room && !self.is_short_of_room && self.overhead.is_some_and(|it| it <= THRASHING);
        let proven = is_proven.then(|| self.now.next_multiple_of(MEBIBYTE));
        let proven = proven.filter(|_| !self.grows_on_demand).unwrap_or(u64::MAX);
        let min_heap = first_within(floor, THRASHING.max(NEAR_BEST * least_cost)).min(proven);

        sizing.floor = Some(floor);
        sizing.min_heap = self.obstacle.is_none().then_some(min_heap);
        for prediction in &mut sizing.predictions {
            *prediction = self.predict(prediction.heap, sizing.min_heap);
        }
        if let Some(obstacle) = self.obstacle {
            sizing.recommended = Err(obstacle);
            return;
        }
        let curve = ladder(self.demand.peak, top).map(|heap| self.predict(heap, Some(min_heap)));
        sizing.curve = curve.filter(|point| point.forecast.is_some()).collect();

        let goal = settings.max_overhead;
        // Where memory is short, the goal gives way. The margin does not.
        let safe = round_up(scaled(min_heap, MARGIN));
        let wanted = first_within(safe, goal.max(NEAR_BEST * least_cost));
        let has_room = |&size: &u64| {
            let memory = self.report.trace.info.memory_limit;
            memory.is_none_or(|memory| size.saturating_add(self.outside(size).bytes) <= memory)
        };
        let mut heap = ladder(safe, wanted).filter(has_room).last().unwrap_or(safe);
        if self.overhead.is_some_and(|now| now <= goal.max(NEAR_BEST * least_cost)) {
            heap = heap.min(proven);
        }
        // Rounding up must not cross a size beyond which the heap holds less.
        heap = heap.min(self.needs.max_useful.filter(|&max| max >= min_heap).unwrap_or(heap));
        // The cost of that problem would be taken for a lack of room. More heap can make it worse.
        if sizing.fix_first.is_some() && heap > self.now.next_multiple_of(MEBIBYTE) {
            (sizing.min_heap, sizing.recommended) = (None, Err(Obstacle::OtherProblem));
            return sizing.curve.clear();
        }
        let outside = self.outside(heap);
        // The cost is a worst case, which the run itself may have beaten in no more heap.
        let was_met = heap >= self.now && self.overhead.is_some_and(|now| now <= goal);
        let meets_goal = self.cost(heap).map(|cost| cost <= goal || was_met);
        sizing.recommended = Ok(Recommendation::new(heap, outside, meets_goal, &sizing.info));
    }

    /// The least that holds the data with the collector's margin.
    fn floor(&self) -> u64 {
        let Demand { peak, unseen, .. } = self.demand;
        let held = scaled(peak, self.needs.headroom).saturating_add(unseen);
        let more_than_now = scaled(self.now, if self.is_short_of_room { 1.5 } else { 0.0 });
        held.saturating_add(self.needs.slack).max(more_than_now)
    }

    /// The share of time that GC would take in a heap of `size`, at worst where there is no model.
    fn cost(&self, size: u64) -> Option<f64> {
        if let Some(forecast) = self.forecast(size) {
            // A smaller heap is advised only with room for the model to be wrong.
            return forecast.overhead.map(|cost| cost * if size < self.now { 1.2 } else { 1.0 });
        }
        let room = |heap: u64| heap.saturating_sub(self.demand.peak).max(heap / 10).max(1) as f64;
        // Such a heap collects no less often for a higher limit, unless it has reached this one.
        let is_free = self.grows_on_demand && !self.is_short_of_room;
        let factor = (room(self.now) / room(size)).max(if is_free { 1.0 } else { 0.0 });
        // Concurrent cycles fall behind once they run for about half of the time.
        let cycles = self.report.concurrent.as_ref().and_then(|cycles| cycles.share);
        let cycles = cycles.filter(|_| !self.grows_on_demand).unwrap_or(0.0) * THRASHING / 0.5;
        Some(with_more_gc(self.overhead?, factor).max(cycles * factor))
    }

    fn forecast(&self, heap: u64) -> Option<Forecast> {
        self.model.as_ref()?.forecast(heap, self.overhead)
    }

    fn predict(&self, heap: u64, min_heap: Option<u64>) -> Prediction {
        let is_too_small = heap < self.demand.proven || heap <= self.now && self.is_exhausted;
        let fits = match min_heap {
            Some(min_heap) if heap >= min_heap => Some(true),
            _ => is_too_small.then_some(false),
        };
        Prediction { heap, fits, forecast: self.forecast(heap).filter(|_| fits != Some(false)) }
    }

    fn outside(&self, heap: u64) -> Outside {
        Outside::of(self.report, &self.needs, heap)
    }
}

/// The share of time that GC takes if it does `factor` times the work, and the program the same.
fn with_more_gc(share: f64, factor: f64) -> f64 {
    share * factor / (1.0 - share + share * factor).max(f64::MIN_POSITIVE)
}

impl Recommendation {
    fn new(heap: u64, outside: Outside, meets_goal: Option<bool>, info: &RunInfo) -> Self {
        let change = info.vm.sizer().map(|sizer| sizer.limit(heap, info));
        let (options, remove_options) =
            change.map(|it| (it.options, it.remove)).unwrap_or_default();
        let container = container::limit(heap, outside);
        Self { heap, container, outside, options, remove_options, meets_goal }
    }
}
