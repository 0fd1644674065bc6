//! What the collector cost in CPU time, beside the program.

use gcscope_model::{
    Collector, Coverage, CpuTime, CpuUse, Interval, MILLISECOND, Nanos, Pause, Signal,
};

use crate::durations::total;
use crate::range::View;

/// A sum stands for the whole span only if this share of the span was measured.
const MIN_MEASURED: f64 = 0.9;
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

pub(crate) fn summarize(view: &View<'_>) -> Option<Cpu> {
    let cpu = within(view, view.span);
    (cpu != Cpu::default()).then_some(cpu)
}

/// The figures for `span`, which is a part of the view's.
pub(crate) fn within(view: &View<'_>, span: Option<Interval>) -> Cpu {
    // Nothing tells how a stretch that crosses an edge divides.
    let is_inside = |used: &&CpuUse| span.is_some_and(|span| span.hull(used.interval) == span);
    let stretches: Vec<CpuUse> = view.trace.cpu.iter().filter(is_inside).copied().collect();
    let sum = |part: fn(&CpuUse) -> Option<Nanos>| Sum::of(&stretches, part);
    let whole = |part| sum(part)?.if_most_of(span?);

    let in_pauses = whole(|used| used.in_pauses).or_else(|| of_pauses(view, span));
    let cpu = Cpu {
        in_pauses,
        assists: whole(|used| used.assists),
        idle: whole(|used| used.idle),
        ..Cpu::default()
    };
    if let Some(gc) = sum(|used| used.gc) {
        let program = |used: &CpuUse| Some(used.process?.saturating_sub(used.gc?).max(0));
        let both = sum(|used| used.process.and(used.gc)).zip(sum(program));
        return Cpu {
            gc: whole(|used| used.gc),
            program: whole(program),
            measured: Some(gc.elapsed),
            gc_cores: ratio(gc.cpu, gc.elapsed),
            gc_share: both.and_then(|(gc, rest)| ratio(gc.cpu, gc.cpu.saturating_add(rest.cpu))),
            ..cpu
        };
    }
    let Some(gc) = in_pauses.filter(|_| works_only_in_pauses(view)) else { return cpu };
    let lost = |span| total(view.trace.gaps.iter().filter_map(|gap| overlap(*gap, span)));
    let measured = span.map(|span| span.length() - lost(span));
    let is_whole = |span| Sum { cpu: gc, elapsed: measured? }.if_most_of(span);
    let gc_of_span = span.map_or(Some(gc), is_whole);
    let process = gc_of_span.and(whole(|used| used.process)).map(|process| process.max(gc));
    Cpu {
        gc: gc_of_span,
        program: process.map(|process| process - gc),
        measured,
        gc_cores: measured.and_then(|elapsed| ratio(gc, elapsed)),
        gc_share: process.and_then(|process| ratio(gc, process)),
        ..cpu
    }
}

fn overlap(first: Interval, second: Interval) -> Option<Nanos> {
    first.intersection(second).map(Interval::length)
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
    fn of(stretches: &[CpuUse], part: fn(&CpuUse) -> Option<Nanos>) -> Option<Self> {
        let known =
            |used: &CpuUse| Some(Self { cpu: part(used)?, elapsed: used.interval.length() });
        stretches.iter().filter_map(known).reduce(|sum, next| Self {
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
    let begins_inside = |pause: &&Pause| match (span, pause.extent.start) {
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
