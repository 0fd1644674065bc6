//! Every series that shares a run's axis.

use gcscope_model::{
    Activity, CounterKind, CpuUse, Extent, FlowKind, HaltKind, HeapSample, IncidentKind, Marking,
    MarkingEnd, Nanos, Objects, Outcome, Owner, Position, Scope, Space, StallKind, Unit, Value,
};

use super::{Axis, Point, Series, Subject, rates, signed, thin};
use crate::range::View;
use crate::timeline::Timeline;
use crate::{Report, cpu, goal, heap, marking};

/// The heap is what people zoom in on, so other subjects get this fraction of its points.
const HEAP_TO_OTHERS: usize = 4;

const MAX_SIZES: usize = 4;

/// Each subject that has any point on `axis`. No series has more than about `most` points, or twice
/// that for the readings before and after collections. Those that had more keep their peaks and
/// troughs, and gain bands.
pub fn over_time(report: &Report<'_>, axis: &Axis, most: usize) -> Vec<Series> {
    let mut all = Collected { view: View::of(report), axis, most, series: Vec::new() };
    all.other_stops();
    all.pause_parts(report);
    all.requests(report);
    all.goal_use(report);
    if report.heap.is_some() {
        all.heap();
        all.rates();
    }
    all.sizes(report);
    all.cpu();
    all.objects();
    all.cycles();
    all.marking();
    all.trouble();
    all.series
}

/// Only [`Subject::HeapAfter`], in at most `most` points.
pub fn heap_after(report: &Report<'_>, axis: &Axis, most: usize) -> Option<Series> {
    let mut all = Collected { view: View::of(report), axis, most, series: Vec::new() };
    all.add(Subject::HeapAfter, all.after(|sample| Some(sample.after)));
    all.series.pop().filter(|_| report.heap.is_some())
}

struct Collected<'a> {
    view: View<'a>,
    axis: &'a Axis,
    most: usize,
    series: Vec<Series>,
}

impl Collected<'_> {
    fn add(&mut self, subject: Subject, mut points: Vec<Point>) {
        points.sort_by_key(|point| point.start);
        let total = points.len();
        let few = self.most / HEAP_TO_OTHERS;
        let (points, bands) = match subject {
            Subject::Cycles(..)
            | Subject::LateMarking
            | Subject::Incidents(_)
            | Subject::Percolations => (thin::join_short(points, few), Vec::new()),
            Subject::HeapUsed => thin::keep_extremes(points, self.most.saturating_mul(2)),
            Subject::HeapAfter => thin::keep_extremes(points, self.most),
            _ => thin::keep_extremes(points, few),
        };
        if total > 0 {
            self.series.push(Series { subject, points, bands, total });
        }
    }

    fn point(&self, time: Option<Nanos>, position: Position, value: i64) -> Option<Point> {
        Some(Point {
            position: Some(position),
            ..Point::new(self.axis.place(time, position)?, value)
        })
    }

    /// Something within the bounds whose value is how long it took.
    fn lasting(&self, extent: Extent, position: Position) -> Option<Point> {
        let point = self.point(extent.start, position, extent.duration);
        let point = point.filter(|_| self.view.holds(extent.start))?;
        let end = extent.end().filter(|_| self.axis.is_time()).unwrap_or(point.start);
        Some(Point { end, ..point })
    }

    fn other_stops(&mut self) {
        let trace = self.view.trace;
        for &kind in StallKind::ALL {
            let stalls = trace.stalls.iter().filter(|stall| stall.kind == kind);
            let points = stalls.filter_map(|stall| {
                let point = self.lasting(stall.extent, stall.position)?;
                // The input does not say when the parts of a sum were.
                let start = if kind.is_summed() { point.end } else { point.start };
                Some(Point { start, label: stall.thread, ..point })
            });
            self.add(Subject::Stalls(kind), points.collect());
        }
        let (mut others, mut waits) = (Vec::new(), Vec::new());
        for safepoint in &trace.safepoints {
            let Some(point) = self.lasting(safepoint.extent, safepoint.position) else { continue };
            let point = Point { label: safepoint.operation, ..point };
            let unpaused = point.value.saturating_sub(safepoint.paused).max(0);
            others.extend((!safepoint.for_gc).then_some(Point { value: unpaused, ..point }));
            waits.extend(safepoint.time_to_safepoint.map(|value| Point { value, ..point }));
        }
        self.add(Subject::OtherSafepoints, others);
        self.add(Subject::TimeToSafepoint, waits);
    }

    /// Waits too small to have held a pause up are left out.
    fn pause_parts(&mut self, report: &Report<'_>) {
        let Some(scheduling) = &report.scheduling else { return };
        for activity in Activity::ALL.iter().copied().map(Some).chain([None]) {
            let points = scheduling.pauses.iter().filter_map(|split| {
                let value = match activity {
                    Some(Activity::Running) => split.elapsed.running,
                    Some(Activity::Throttled) => split.elapsed.throttled,
                    Some(_) => split.elapsed.waiting,
                    None => split.elapsed.blocked,
                };
                let point = self.lasting(split.pause.extent, split.pause.position)?;
                (value > point.value / 10 || activity == Some(Activity::Running))
                    .then_some(Point { value, ..point })
            });
            self.add(Subject::PausePart(activity), points.collect());
        }
    }

    fn requests(&mut self, report: &Report<'_>) {
        let Some(Ok(requests)) = &report.requests else { return };
        for from_gc in [true, false] {
            let own =
                requests.slowest.iter().filter(|it| it.from_gc == from_gc).map(|it| it.interval);
            let points = own.map(|at| Point { end: at.end, ..Point::new(at.start, at.length()) });
            self.add(Subject::SlowRequests { from_gc }, points.collect());
        }
    }

    fn goal_use(&mut self, report: &Report<'_>) {
        let Some((goal, timeline)) = report.goal.zip(Timeline::new(&self.view)) else { return };
        let pauses = timeline.iter().map(|(interval, pause)| (interval, pause.position));
        let mut met_and_missed = [Vec::new(), Vec::new()];
        goal::for_each_slice(pauses, goal.goal, |end, paused, position| {
            let point = self.point(Some(end), position, paused);
            met_and_missed[usize::from(paused > goal.goal.max)].extend(point);
        });
        for (missed, points) in [false, true].into_iter().zip(met_and_missed) {
            self.add(Subject::GoalUse { missed }, points);
        }
    }

    fn at_end(&self, sample: HeapSample, bytes: u64) -> Option<Point> {
        self.point(sample.end.or(sample.start), sample.position, signed(bytes))
    }

    fn after(&self, size: impl Fn(HeapSample) -> Option<u64>) -> Vec<Point> {
        self.view.samples().filter_map(|sample| self.at_end(sample, size(sample)?)).collect()
    }

    fn heap(&mut self) {
        let readings = self.view.samples().flat_map(|sample| {
            let before =
                self.point(sample.start.or(sample.end), sample.position, signed(sample.before));
            // The input does not say when in a cycle the peak came.
            let is_hidden = sample.peak > sample.before.max(sample.after);
            let peak = self.at_end(sample, sample.peak).filter(|_| is_hidden);
            [before, peak, self.at_end(sample, sample.after)]
        });
        self.add(Subject::HeapUsed, readings.flatten().collect());
        self.add(Subject::HeapAfter, self.after(|sample| Some(sample.after)));

        let committed = self.after(|sample| Some(sample.committed?.get()));
        let ends_of_steps = committed
            .chunk_by(|one, next| one.value == next.value)
            .flat_map(|step| step.first().into_iter().chain(step[1..].last()));
        self.add(Subject::Committed, ends_of_steps.copied().collect());

        let goals = self.view.samples().filter_map(|sample| {
            self.point(sample.start.or(sample.end), sample.position, signed(sample.goal?.get()))
        });
        self.add(Subject::HeapGoal, goals.collect());

        let live = heap::live_readings(self.view.samples());
        let live = live.filter_map(|(sample, bytes)| self.at_end(sample, bytes));
        self.add(Subject::LiveSet, live.collect());

        for space in
            [Space::Old, Space::Humongous, Space::LargeObjects, Space::Pinned, Space::Metaspace]
        {
            let mut points: Vec<Point> = (self.view.heap())
                .filter_map(|(sample, mut spaces)| {
                    self.at_end(sample, spaces.find(|used| used.space == space)?.after)
                })
                .collect();
            if points.iter().all(|point| point.value == 0) {
                points.clear();
            }
            self.add(Subject::SpaceAfter(space), points);
        }
    }

    fn rates(&mut self) {
        let Some(span) = self.view.span.filter(|_| self.axis.is_time()) else { return };
        for &kind in FlowKind::ALL {
            self.add(Subject::Rate(kind), rates::of(&self.view.trace.flows, kind, span));
        }
    }

    fn sizes(&mut self, report: &Report<'_>) {
        let of_run = report.counters.iter().filter(|it| it.owner == Owner::Run && it.samples > 1);
        let sizes = (of_run.map(|it| it.counter)).filter(|it| {
            (it.kind, it.unit) == (CounterKind::Gauge, Unit::Bytes) && self.axis.is_time()
        });
        for counter in Vec::from_iter(sizes.take(MAX_SIZES)) {
            let points = self.view.trace.counters.iter().filter_map(|sample| {
                let Value::Integer(bytes) = sample.value else { return None };
                let is_own = (sample.counter, sample.owner) == (counter, Owner::Run);
                (is_own && self.view.holds(sample.time)).then_some(Point::new(sample.time?, bytes))
            });
            self.add(Subject::Size(counter.name), points.collect());
        }
    }

    fn cpu(&mut self) {
        let Some(span) = self.view.span.filter(|_| self.axis.is_time()) else { return };
        let mut add = |subject, part: fn(CpuUse) -> Option<Nanos>| {
            let stretches = cpu::inside(self.view.trace, Some(span));
            let times =
                stretches.filter_map(|used| Some((used.interval, part(used)?.max(0) as u64)));
            let mut points = rates::per_second(times, span);
            if points.iter().all(|point| point.value == 0) {
                points.clear();
            }
            self.add(subject, points);
        };
        add(Subject::GcCpu, |used| used.gc);
        add(Subject::AssistCpu, |used| used.assists);
        add(Subject::IdleCpu, |used| used.idle);
        add(Subject::ProcessCpu, |used| used.process);
    }

    fn objects(&mut self) {
        let mut add = |subject, count: fn(Objects) -> Option<u64>| {
            let cycles = self.view.trace.cycles.iter().filter(|cycle| self.view.holds(cycle.start));
            let points = cycles.filter_map(|cycle| {
                let point =
                    self.point(cycle.start, cycle.position, signed(count(cycle.objects?)?))?;
                Some(Point { label: Some(cycle.label), ..point })
            });
            self.add(subject, points.collect());
        };
        add(Subject::Examined, Objects::examined);
        add(Subject::Unreachable, |objects| Some(objects.unreachable()));
    }

    fn between(&self, start: Option<Nanos>, end: Option<Nanos>, at: Position) -> Option<Point> {
        let start = start.or(end);
        let length = end.zip(start).map_or(0, |(end, start)| end.saturating_sub(start));
        Some(Point { value: 0, ..self.lasting(Extent::starting_at(start, length), at)? })
    }

    fn cycles(&mut self) {
        let cycles: Vec<_> =
            self.view.trace.cycles.iter().filter(|cycle| cycle.concurrent).collect();
        for &scope in Scope::ALL {
            for &outcome in Outcome::ALL {
                let alike =
                    cycles.iter().filter(|cycle| (cycle.scope, cycle.outcome) == (scope, outcome));
                let points = alike.filter_map(|cycle| {
                    let (label, cause) = (Some(cycle.label), cycle.cause.map(|cause| cause.label));
                    let point = self.between(cycle.start, cycle.end, cycle.position)?;
                    Some(Point { label, cause, ..point })
                });
                self.add(Subject::Cycles(scope, outcome), points.collect());
            }
        }
    }

    fn marking(&mut self) {
        let late = marking::within(&self.view).filter_map(|marking| match marking.ending? {
            MarkingEnd::Halted(reason) if reason.kind == HaltKind::Incomplete => {
                let point = self.between(marking.start, marking.end, marking.position)?;
                Some(Point { label: Some(reason.label), ..point })
            }
            _ => None,
        });
        self.add(Subject::LateMarking, late.collect());

        let mut add = |subject, size: fn(&Marking) -> Option<u64>| {
            let points = marking::within(&self.view).filter_map(|marking| {
                self.point(marking.start.or(marking.end), marking.position, signed(size(marking)?))
            });
            self.add(subject, points.collect());
        };
        add(Subject::FreeAtKickoff, |marking| marking.kickoff?.free);
        add(Subject::KickoffThreshold, |marking| marking.kickoff?.threshold);
        add(Subject::Traced, |marking| marking.tracing.traced);
        add(Subject::TracingTarget, |marking| marking.tracing.target);
    }

    fn trouble(&mut self) {
        let trace = self.view.trace;
        for &kind in IncidentKind::ALL {
            let alike = trace.incidents.iter().filter(|incident| incident.kind == kind);
            let points = alike.filter_map(|found| self.between(found.time, None, found.position));
            self.add(Subject::Incidents(kind), points.collect());
        }
        let percolations = trace.percolations.iter().filter_map(|found| {
            let point = self.between(found.time, None, found.position)?;
            Some(Point { label: Some(found.reason.label), ..point })
        });
        self.add(Subject::Percolations, percolations.collect());
    }
}
