//! What the collector cost in CPU time, beside the program.

use gcscope_model::{
    Collector, Coverage, CpuTime, CpuUse, Interval, MILLISECOND, Nanos, Pause, Signal, Trace,
};

use crate::durations::total;
use crate::range::View;
use crate::scheduling::cpu::Shared;

/// A sum stands for the whole span only if this share of the span was measured.
const MIN_MEASURED: f64 = 0.9;
/// Where threads ran for less of the time that they were ready, elapsed time is no guide to CPU time.
const MIN_RUN_SHARE: f64 = 0.75;
/// Logs round CPU times to this.
const TICK: Nanos = 10 * MILLISECOND;

/// CPU time within the bounds, summed over threads. What the input cannot tell is `None`.
///
/// Barriers and allocation run on the program's threads, and count as the program's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cpu {
    /// All of the collector's, in and out of pauses. It includes the next three.
    pub gc: Option<Nanos>,
    /// The collector's in pauses.
    pub in_pauses: Option<Nanos>,
    /// The collector's work that the program's threads were made to do as they allocated.
    pub assists: Option<Nanos>,
    /// The collector's work on processors that had nothing else to run.
    pub idle: Option<Nanos>,
    /// The rest of the process's.
    pub program: Option<Nanos>,
    /// The time in which all of the collector's work was measured. The next two hold for that
    /// time, so they can be known where too little was measured to give `gc`.
    pub measured: Option<Nanos>,
    /// How many processors the collector kept busy, on average.
    pub gc_cores: Option<f64>,
    /// The collector's share of the process's CPU time, from 0 to 1.
    pub gc_share: Option<f64>,
}

/// `in_pauses` is the kernel's figure, which is finer than any that a log rounds.
pub(crate) fn summarize(view: &View<'_>, in_pauses: Option<Nanos>) -> Option<Cpu> {
    let mut cpu = within(view, view.span);
    cpu.in_pauses = in_pauses.map(|time| time.min(cpu.gc.unwrap_or(time))).or(cpu.in_pauses);
    (cpu != Cpu::default()).then_some(cpu)
}

/// The figures for `span`, which is a part of the view's.
pub(crate) fn within(view: &View<'_>, span: Option<Interval>) -> Cpu {
    let sum = |part: fn(CpuUse) -> Option<Nanos>| Sum::of(inside(view.trace, span), part);
    let whole = |part| sum(part)?.if_most_of(span?);
    let of_all_pauses = of_pauses(view, span);
    let parts = Cpu {
        in_pauses: whole(|used| used.in_pauses).or(of_all_pauses),
        assists: whole(|used| used.assists),
        idle: whole(|used| used.idle),
        ..Cpu::default()
    };
    let is_measured = whole(|used| used.gc).is_some();
    let shared = span.and_then(|span| Shared::within(view, span));
    let process_of = |shared: Shared| Sum { cpu: shared.process, elapsed: shared.elapsed };
    if let Some((shared, span)) = shared.zip(span).filter(|_| !is_measured)
        && let Some(in_pauses) = shared.in_pauses
    {
        let gc = Sum { cpu: in_pauses.saturating_add(shared.helpers), elapsed: shared.elapsed };
        let parts = Cpu { in_pauses: gc.if_most_of(span).and(Some(in_pauses)), ..parts };
        return parts.with(gc, Some((gc.cpu, process_of(shared))), span);
    }
    if let Some(gc) = of_all_pauses.filter(|_| !is_measured && works_only_in_pauses(view)) {
        let Some(span) = span else { return Cpu { gc: Some(gc), ..parts } };
        let lost = view.trace.gaps.iter().filter_map(|gap| gap.intersection(span));
        let elapsed = span.length() - total(lost.map(Interval::length));
        return parts.with(Sum { cpu: gc, elapsed }, beside_process(view, span), span);
    }
    let both = sum(|used| used.process.and(used.gc)).zip(sum(|used| used.gc.and(used.process)));
    // A runtime that times its own work counts the time that its threads wait for a CPU too.
    let covers_span =
        |&it: &Shared| span.and_then(|span| process_of(it).if_most_of(span)).is_some();
    let own = whole(|used| used.gc).zip(shared.filter(covers_span));
    if own.is_some_and(|(gc, shared)| gc > shared.process) {
        return Cpu::default();
    }
    let own =
        own.filter(|(_, it)| it.run_share >= MIN_RUN_SHARE).map(|(gc, it)| (gc, process_of(it)));
    let both = both.map(|(gc, process)| (gc.cpu, process)).or(own);
    sum(|used| used.gc).zip(span).map_or(parts, |(gc, span)| parts.with(gc, both, span))
}

impl Cpu {
    /// `both` is the collector's time and the process's, from where both were measured.
    fn with(self, gc: Sum, both: Option<(Nanos, Sum)>, span: Interval) -> Self {
        let gc_of_span = gc.if_most_of(span);
        let program = |(gc, process): (Nanos, Sum)| Some((process.if_most_of(span)? - gc).max(0));
        Self {
            gc: gc_of_span,
            program: gc_of_span.and(both).and_then(program),
            measured: Some(gc.elapsed),
            gc_cores: ratio(gc.cpu, gc.elapsed),
            gc_share: both.and_then(|(gc, process)| ratio(gc, process.cpu.max(gc))),
            ..self
        }
    }
}

/// The pauses' time and the process's, from the first measure of the process to the last.
fn beside_process(view: &View<'_>, span: Interval) -> Option<(Nanos, Sum)> {
    let stretches = || inside(view.trace, Some(span)).filter(|used| used.process.is_some());
    let covered = stretches().map(|used| used.interval).reduce(Interval::hull)?;
    let process = Sum::of(stretches(), |used| used.process)?;
    process.if_most_of(covered)?;
    Some((of_pauses(view, Some(covered))?, process))
}

/// The stretches that lie wholly inside `span`. Nothing tells how one that crosses its edge divides.
pub(crate) fn inside(trace: &Trace, span: Option<Interval>) -> impl Iterator<Item = CpuUse> {
    trace
        .cpu
        .iter()
        .filter(move |used| span.is_some_and(|span| is_inside(trace, used.interval, span)))
}

/// The kernel's samples begin before a log's first line and end after its last, and those count whole.
pub(crate) fn is_inside(trace: &Trace, stretch: Interval, span: Interval) -> bool {
    let in_run = trace.info.span.and_then(|run| run.intersection(stretch));
    span.hull(in_run.filter(|_| !trace.machine.is_empty()).unwrap_or(stretch)) == span
}

fn ratio(part: Nanos, whole: Nanos) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// CPU time, and the elapsed time in which it was measured.
#[derive(Clone, Copy)]
struct Sum {
    cpu: Nanos,
    elapsed: Nanos,
}

impl Sum {
    fn of(
        stretches: impl Iterator<Item = CpuUse>,
        part: fn(CpuUse) -> Option<Nanos>,
    ) -> Option<Self> {
        let known = |used: CpuUse| Some(Self { cpu: part(used)?, elapsed: used.interval.length() });
        stretches.filter_map(known).reduce(|sum, next| Self {
            cpu: sum.cpu.saturating_add(next.cpu),
            elapsed: sum.elapsed.saturating_add(next.elapsed),
        })
    }

    fn if_most_of(self, span: Interval) -> Option<Nanos> {
        (self.elapsed as f64 >= MIN_MEASURED * span.length() as f64).then_some(self.cpu)
    }
}

/// Even a G1 run without a concurrent cycle has threads that work beside the program.
fn works_only_in_pauses(view: &View<'_>) -> bool {
    let info = &view.trace.info;
    info.coverage.get(Signal::Concurrent) == Coverage::Unavailable
        && info.collector != Collector::Unknown
        && view.trace.pause_batches.is_empty()
}

/// The sum of what the pauses state, unless too many state nothing or rounding has hidden it.
fn of_pauses(view: &View<'_>, span: Option<Interval>) -> Option<Nanos> {
    view.require(Signal::Cpu)?;
    (view.trace.info.coverage.get(Signal::Pauses) == Coverage::Complete).then_some(())?;
    let begins_inside = |pause: &Pause| match (span, pause.extent.start) {
        _ if span == view.span => view.holds(pause.extent.start),
        (Some(span), Some(start)) => (span.start..span.end).contains(&start),
        _ => false,
    };
    let (mut paused, mut stated, mut count) = (0, 0, 0_u64);
    let mut sum = CpuTime::new(0, 0, 0);
    for pause in view.trace.pauses.rows().iter().filter(begins_inside) {
        paused += pause.extent.duration;
        if let Some(cpu) = pause.cpu {
            (stated, count) = (stated + pause.extent.duration, count + 1);
            sum = sum.saturating_add(cpu);
        }
    }
    let cpu = sum.user.saturating_add(sum.system);
    // The real time is rounded as the others are. Errors that cancel grow as the root of the count.
    let chance = TICK as f64 * (count as f64).sqrt();
    let is_rounded_away = (sum.real as f64) < MIN_MEASURED * stated as f64 - chance;
    // Some sandboxes report no CPU time at all.
    let is_unmeasured = cpu == 0 && paused > 0;
    (stated as f64 >= MIN_MEASURED * paused as f64 && !is_rounded_away && !is_unmeasured)
        .then_some(cpu)
}
