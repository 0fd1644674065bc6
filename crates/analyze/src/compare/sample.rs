//! One run, laid out so that any metric can be measured over any part of it.

use std::ops::Range;

use gcscope_model::{Coverage, FlowKind, Interval, IntervalSet, Nanos, Pause, Signal};

use super::Metric;
use super::parts::PartTimes;
use crate::durations::{self, nearest_rank};
use crate::flows::{self, Measured};
use crate::losses::Losses;
use crate::range::View;
use crate::{Report, cpu, heap, mmu};

/// A run that may have lost more than one part in this many says little about its rates.
const TOLERABLE_LOSS: u64 = 20;
const MAX_PIECES: f64 = 1000.0;

/// How much of a run's pauses its input may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loss {
    None,
    Slight,
    Heavy,
}

/// Some consecutive pauses, and the time that they belong to.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) pauses: Range<usize>,
    span: Option<Interval>,
}

pub(super) struct Sample<'a> {
    pub(super) report: &'a Report<'a>,
    pub(super) loss: Loss,
    /// Those that begin within the bounds, in order.
    pauses: Vec<Pause>,
    paused: IntervalSet,
    lost: IntervalSet,
    stalled: IntervalSet,
    /// When each measured stretch of allocation ended, and its bytes over the program's own time.
    allocated: Vec<(Nanos, Measured)>,
    live: Vec<(Option<Nanos>, u64)>,
    /// Each stretch in which all of the collector's CPU time was measured, with that time.
    pub(super) gc_cpu: Vec<(Interval, Nanos)>,
    /// Empty unless both sides have work packets.
    pub(super) parts: PartTimes,
}

impl<'a> Sample<'a> {
    pub(super) fn new(report: &'a Report<'a>) -> Self {
        let (view, trace) = (View::of(report), report.trace);
        let rows = trace.pauses.rows();
        let mut pauses: Vec<_> =
            rows.iter().filter(|pause| view.holds(pause.extent.start)).collect();
        pauses.sort_by_key(|pause| pause.extent.start);
        let paused = view.paused(rows);
        let stalled: IntervalSet =
            trace.stalls.iter().filter_map(|stall| view.clip(stall.extent)).collect();
        let allocated = (view.span.into_iter())
            .flat_map(|span| flows::within(&trace.flows, FlowKind::Allocation, span))
            .map(|flow| {
                let time = flow.interval.length() - paused.length_in(flow.interval);
                (flow.interval.end, Measured { time, ..Measured::of(flow) })
            })
            .collect();
        let losses = Losses::new(&view);
        Self {
            report,
            loss: loss(report, &losses, pauses.len() as u64),
            lost: IntervalSet::from_iter(losses.gaps).without(&paused),
            stalled: stalled.without(&paused),
            live: heap::live_readings(view.samples())
                .map(|(sample, bytes)| (sample.end, bytes))
                .collect(),
            gc_cpu: cpu::inside(trace, view.span)
                .filter_map(|it| Some((it.interval, it.gc?)))
                .collect(),
            pauses,
            paused,
            allocated,
            parts: PartTimes::default(),
        }
    }

    pub(super) fn pause_count(&self) -> usize {
        self.pauses.len()
    }

    /// Whether both are one run, given twice. Two real runs never agree on every pause.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        let extent = |pause: &Pause| pause.extent;
        (self.report.span, &self.allocated, &self.live)
            == (other.report.span, &other.allocated, &other.live)
            && self.report.trace.pause_batches.len() == other.report.trace.pause_batches.len()
            && (&self.stalled, &self.gc_cpu) == (&other.stalled, &other.gc_cpu)
            && self.cost(Metric::PauseCpu, &self.whole())
                == other.cost(Metric::PauseCpu, &other.whole())
            && self.pauses.iter().map(extent).eq(other.pauses.iter().map(extent))
    }

    pub(super) fn whole(&self) -> Part {
        Part { pauses: 0..self.pauses.len(), span: self.report.span }
    }

    /// The run in `count` parts with equally many pauses. It must have that many.
    pub(super) fn blocks(&self, count: usize) -> Vec<Part> {
        let first_pause = |block: usize| block * self.pauses.len() / count;
        let start = |block: usize| match block {
            0 => Some(self.report.span?.start),
            _ if block == count => Some(self.report.span?.end),
            _ => self.pauses[first_pause(block)].extent.start,
        };
        let part = |block| Part {
            pauses: first_pause(block)..first_pause(block + 1),
            span: start(block).zip(start(block + 1)).map(|(start, end)| Interval::new(start, end)),
        };
        (0..count).map(part).collect()
    }

    /// The run in equal parts that are as near to `length` as can be.
    pub(super) fn pieces(&self, length: Option<Nanos>) -> Vec<Part> {
        let Some((span, length)) = self.report.span.zip(length) else { return vec![self.whole()] };
        let count =
            (span.length() as f64 / length.max(1) as f64).round().clamp(1.0, MAX_PIECES) as Nanos;
        let start = |piece: Nanos| {
            if piece == count { span.end } else { span.start + span.length() / count * piece }
        };
        let first_pause = |piece: Nanos| match piece {
            0 => 0,
            _ if piece == count => self.pauses.len(),
            _ => self.pauses.partition_point(|pause| pause.extent.start < Some(start(piece))),
        };
        let part = |piece| Part {
            pauses: first_pause(piece)..first_pause(piece + 1),
            span: Some(Interval::new(start(piece), start(piece + 1))),
        };
        (0..count).map(part).collect()
    }

    /// The cost that `metric` stands for, where more is worse. `None` if the input cannot tell.
    pub(super) fn cost(&self, metric: Metric, part: &Part) -> Option<f64> {
        let pauses = &self.pauses[part.pauses.clone()];
        let lengths = pauses.iter().map(|pause| pause.extent.duration);
        let has_all = |signal| self.report.trace.info.coverage.get(signal) == Coverage::Complete;
        let has_times = self.report.utilization.is_some();
        let is_batched = self.report.batched_pauses.is_some();
        // The last part also takes what happens at its very end.
        let holds = |time: Option<Nanos>| match part.span.zip(time) {
            Some((span, time)) => {
                span.start <= time
                    && (time < span.end || Some(time) == self.report.span.map(|all| all.end))
            }
            None => pauses.len() == self.pauses.len(),
        };
        match metric {
            Metric::Percentile(thousandths) if has_all(Signal::Pauses) => {
                let index = nearest_rank(pauses.len() as u64, thousandths).checked_sub(1)?;
                Some(*lengths.collect::<Vec<_>>().select_nth_unstable(index as usize).1 as f64)
            }
            Metric::MaxPause if has_all(Signal::Pauses) || is_batched => {
                Some(lengths.max().unwrap_or(0) as f64)
            }
            Metric::Overhead if has_times || is_batched => {
                let batches =
                    self.report.trace.pause_batches.iter().filter(|batch| holds(batch.time));
                let unlisted = durations::total(batches.map(crate::batches::unlisted_time));
                self.share(self.paused.length_in(part.span?).saturating_add(unlisted), part)
            }
            Metric::Mmu(window) if has_times => {
                let span = part.span.filter(|span| (1..=span.length()).contains(&window))?;
                Some(
                    mmu::worst_of_length(&self.paused.within(span), span, window).paused as f64
                        / window as f64,
                )
            }
            Metric::Stalled if has_all(Signal::Stalls) => {
                self.report.stalls.as_ref()?.elapsed?;
                self.share(self.stalled.length_in(part.span?), part)
            }
            Metric::AllocationRate => {
                let flows = self.allocated.iter().filter(|flow| holds(Some(flow.0)));
                flows.map(|flow| flow.1).sum::<Measured>().per_second()
            }
            Metric::LiveSet => {
                let readings = self.live.iter().filter(|reading| holds(reading.0));
                let count = readings.clone().count();
                (count > 0)
                    .then(|| readings.map(|reading| reading.1 as f64).sum::<f64>() / count as f64)
            }
            // Each part stands for its share of the whole, whatever the bounds leave out.
            Metric::RunTime => {
                let share = part.span?.length() as f64 / self.report.span?.length().max(1) as f64;
                Some(super::pace::run_time(self)? as f64 * share)
            }
            Metric::PauseCpu if has_times && has_all(Signal::Cpu) => {
                // Go gives CPU time for whole cycles, and none for a pause.
                (self.pauses.is_empty() || self.pauses.iter().any(|it| it.cpu.is_some()))
                    .then_some(())?;
                let times = pauses.iter().filter_map(|pause| pause.cpu);
                self.share(
                    durations::total(times.map(|cpu| cpu.user.saturating_add(cpu.system))),
                    part,
                )
            }
            Metric::GcCpu if self.gc_cpu.is_empty() => {
                self.report.cpu?.gc.and(self.cost(Metric::PauseCpu, part))
            }
            Metric::GcCpu => {
                // A rate from a small part of the run does not stand for it.
                self.report.cpu?.gc?;
                let own = self.gc_cpu.iter().filter(|used| holds(Some(used.0.end)));
                let elapsed = durations::total(own.clone().map(|used| used.0.length()));
                (elapsed > 0)
                    .then(|| durations::total(own.map(|used| used.1)) as f64 / elapsed as f64)
            }
            Metric::Part(index) => self.parts.cost(index, holds),
            _ => None,
        }
    }

    /// `amount` over the time in `part` that the input has not lost.
    fn share(&self, amount: Nanos, part: &Part) -> Option<f64> {
        let observed = part.span?.length() - self.lost.length_in(part.span?);
        (observed > 0).then(|| amount as f64 / observed as f64)
    }
}

fn loss(report: &Report<'_>, losses: &Losses<'_>, pauses: u64) -> Loss {
    let is_slight = |lost: u64, all: u64| lost <= all / TOLERABLE_LOSS;
    let span = report.span.map_or(0, Interval::length);
    match losses.most_hidden_pauses() {
        _ if !losses.may_hide_pauses() => Loss::None,
        Some(hidden)
            if is_slight(hidden.saturating_sub(1), pauses)
                && is_slight(report.unobserved.unsigned_abs(), span.unsigned_abs()) =>
        {
            Loss::Slight
        }
        _ => Loss::Heavy,
    }
}
