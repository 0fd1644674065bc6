//! Whether the slow requests were slow because of GC.

mod clock;

use gcscope_model::{Interval, IntervalSet, MILLISECOND, Nanos, Request, Requests, Stamp};

use crate::durations::nearest_rank;
use crate::range::View;
use crate::timeline::Timeline;

/// A request is slow if it is among the slowest hundredth, or this many, and stands out.
const MIN_SLOWEST: usize = 20;
/// It stands out if it takes this many times the median, and this much longer.
const SLOW_FACTOR: Nanos = 3;
const SLOW_MARGIN: Nanos = 10 * MILLISECOND;
/// Each slow request is tried at this many other times, to see what chance gives.
const TRIALS: usize = 32;
/// Two programs stamp one moment this far apart.
const CLOCK_SLACK: Nanos = 2 * MILLISECOND;
const MAX_DRAWN: usize = 1000;

/// Why requests cannot be held against a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RequestsMismatch {
    /// The run has only uptimes.
    NoDates,
    /// The run does not hold every pause with its time.
    NoPauses,
    /// One side has local times, and more than one zone fits.
    NoZone {
        /// That side is the run.
        in_run: bool,
        /// A zone that fits, in seconds east of UTC.
        example: i32,
    },
    /// No request lies within the run. They cover this time, since the Unix epoch.
    Apart(Interval),
}

/// What the slow requests have to do with GC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestsCause {
    /// No request stands out.
    NoneSlow,
    /// GC accounts for half of them or more, and chance does not.
    Gc,
    /// It accounts for clearly more than chance would give.
    PartlyGc,
    /// It accounts for no more than that.
    NotGc,
    /// So many would meet a pause by chance that nothing follows.
    CannotTell,
}

impl RequestsCause {
    /// The name used in machine-readable output.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoneSlow => "none-slow",
            Self::Gc => "gc",
            Self::PartlyGc => "partly-gc",
            Self::NotGc => "not-gc",
            Self::CannotTell => "cannot-tell",
        }
    }
}

/// One slow request, on the run's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SlowRequest {
    /// When it ran. With coarse times, where it fits the pauses best.
    pub interval: Interval,
    /// The part of it in pauses and stalls.
    pub stopped: Nanos,
    /// That part is half or more of what it took beyond the median.
    pub from_gc: bool,
}

/// The requests that lie within the bounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RequestsSummary {
    /// How many there are.
    pub count: u64,
    /// Their median duration.
    pub p50: Nanos,
    /// Their 99th percentile.
    pub p99: Nanos,
    /// The same, with the time in pauses and stalls taken out of each.
    pub p99_without_gc: Nanos,
    /// The least that a slow one takes.
    pub slow_from: Nanos,
    /// How many are slow.
    pub slow: u64,
    /// How many of those are [`SlowRequest::from_gc`].
    pub slow_from_gc: u64,
    /// How many would be, had they run at any other time.
    pub slow_by_chance: f64,
    /// What follows from the last three.
    pub cause: RequestsCause,
    /// Their times are whole seconds, so each was put where it fits the pauses best.
    pub approximate: bool,
    /// Up to a thousand, the slowest first.
    pub slowest: Vec<SlowRequest>,
    /// What was assumed or left out in reading them.
    pub notes: Vec<String>,
}

pub(crate) fn summarize(
    requests: &Requests,
    view: &View<'_>,
    timeline: Option<&Timeline<'_>>,
) -> Result<RequestsSummary, RequestsMismatch> {
    let trace = view.trace;
    let shift = clock::shift(requests, trace, view.span.ok_or(RequestsMismatch::NoDates)?)?;
    let timeline = timeline.ok_or(RequestsMismatch::NoPauses)?;
    let on_clock = |request: &Request| {
        let unix = request.time + shift;
        let begun = trace.anchors.partition_point(|anchor| anchor.unix <= unix);
        Request { time: trace.anchors[begun.saturating_sub(1)].time_at(unix), ..*request }
    };
    let is_observed = |request: &Request| {
        timeline
            .observed
            .length_in(Interval::new(request.time, request.time + requests.resolution.max(1)))
            > 0
    };
    let rows: Vec<_> = requests.rows.iter().map(on_clock).filter(is_observed).collect();
    let mut durations: Vec<_> = rows.iter().map(|request| request.duration).collect();
    let p50 = percentile(&mut durations, 500).ok_or_else(|| {
        let time = |request: Option<&Request>| request.map_or(0, |request| request.time);
        RequestsMismatch::Apart(Interval::new(
            time(requests.rows.first()),
            time(requests.rows.last()),
        ))
    })?;
    let p99 = percentile(&mut durations, 990).unwrap_or(p50);
    let stands_out = (SLOW_FACTOR * p50).max(p50 + SLOW_MARGIN);
    let rank = rows.len().saturating_sub(MIN_SLOWEST);
    let slow_from = stands_out.max(p99.min(*durations.select_nth_unstable(rank).1));
    let slow: Vec<_> =
        rows.iter().copied().filter(|request| request.duration >= slow_from).collect();

    let stopped = stopped(view, timeline);
    let placer = |stamp| Placer { stopped: &stopped, stamp, resolution: requests.resolution, p50 };
    let from_gc = |placer: &Placer<'_>| slow.iter().filter(|&&it| placer.place(it).from_gc).count();
    // Where the file does not say which end it stamps, the wrong one fits no better than chance.
    let placers = [Stamp::Start, Stamp::End]
        .into_iter()
        .filter(|&it| requests.stamp.is_none_or(|own| own == it));
    let (slow_from_gc, placer) = placers
        .map(placer)
        .map(|it| (from_gc(&it), it))
        .max_by_key(|it| it.0)
        .expect("one stamp fits");
    let slow_by_chance = placer.by_chance(&slow, &rows);

    let approximate = requests.resolution > MILLISECOND;
    for (duration, &request) in durations.iter_mut().zip(&rows) {
        let stopped = match request.duration {
            // Any quick request could be put inside a pause, though few were.
            own if own <= p50 || approximate && own < stands_out => 0,
            own if own < stands_out => stopped.length_in(placer.earliest(request)),
            _ => placer.place(request).stopped,
        };
        *duration = (request.duration - stopped).max(request.duration.min(p50));
    }
    let mut slowest = slow.clone();
    slowest.sort_by_key(|request| std::cmp::Reverse(request.duration));
    Ok(RequestsSummary {
        count: rows.len() as u64,
        p50,
        p99,
        p99_without_gc: percentile(&mut durations, 990).unwrap_or(p99),
        slow_from,
        slow: slow.len() as u64,
        slow_from_gc: slow_from_gc as u64,
        slow_by_chance,
        cause: cause(slow.len() as f64, slow_from_gc as f64, slow_by_chance),
        approximate,
        slowest: slowest.iter().take(MAX_DRAWN).map(|&request| placer.place(request)).collect(),
        notes: requests.notes.clone(),
    })
}

fn percentile(durations: &mut [Nanos], thousandths: u16) -> Option<Nanos> {
    let index = nearest_rank(durations.len() as u64, thousandths).checked_sub(1)?;
    Some(*durations.select_nth_unstable(index as usize).1)
}

/// When the collector held up all of the program, or one of its threads.
fn stopped(view: &View<'_>, timeline: &Timeline<'_>) -> IntervalSet {
    let stalls =
        view.trace.stalls.iter().filter(|stall| !stall.kind.is_summed()).map(|it| it.extent);
    let safepoints = view.trace.safepoints.iter().filter(|stop| stop.for_gc).map(|it| it.extent);
    let others = stalls.chain(safepoints).filter_map(|extent| view.clip(extent));
    timeline.paused.intervals().iter().copied().chain(others).collect()
}

fn cause(slow: f64, from_gc: f64, by_chance: f64) -> RequestsCause {
    // Three standard deviations, and a tenth of the slow requests.
    let noise = 3.0 * (by_chance * (1.0 - by_chance / slow)).sqrt();
    let beats_chance = from_gc - by_chance > noise.max(slow / 10.0);
    match from_gc >= slow / 2.0 {
        _ if slow == 0.0 => RequestsCause::NoneSlow,
        true if beats_chance => RequestsCause::Gc,
        true => RequestsCause::CannotTell,
        false if beats_chance => RequestsCause::PartlyGc,
        false => RequestsCause::NotGc,
    }
}

/// Finds where a request ran, as far as its time tells.
struct Placer<'a> {
    stopped: &'a IntervalSet,
    stamp: Stamp,
    resolution: Nanos,
    p50: Nanos,
}

impl Placer<'_> {
    fn earliest(&self, Request { time, duration }: Request) -> Interval {
        let start = if self.stamp == Stamp::Start { time } else { time - duration };
        Interval::new(start, start + duration)
    }

    /// Of all the times at which it can have run, that with the most GC in it.
    fn place(&self, request: Request) -> SlowRequest {
        let (earliest, duration) = (self.earliest(request).start, request.duration);
        let (first, last) = (earliest - CLOCK_SLACK, earliest + self.resolution + CLOCK_SLACK);
        let all = self.stopped.intervals();
        let beginning_by = |time| all.partition_point(|stop| stop.start <= time);
        let ending_by = |time| all.partition_point(|stop| stop.end <= time);
        // The best place is at a limit, or begins or ends with a stop.
        let with_start = all[beginning_by(first)..beginning_by(last)].iter().map(|stop| stop.start);
        let with_end = all[ending_by(first + duration)..ending_by(last + duration)].iter();
        let starts = [first, last]
            .into_iter()
            .chain(with_start)
            .chain(with_end.map(|stop| stop.end - duration));
        let at = |start| {
            let interval = Interval::new(start, start + duration);
            (self.stopped.length_in(interval), interval)
        };
        let better = |best: (Nanos, _), next: (Nanos, _)| if next.0 > best.0 { next } else { best };
        let (stopped, interval) = starts.map(at).fold(at(earliest), better);
        SlowRequest { interval, stopped, from_gc: 2 * stopped >= duration - self.p50 }
    }

    /// How many of the `slow` would count as from GC at times spread evenly over `all` requests.
    fn by_chance(&self, slow: &[Request], all: &[Request]) -> f64 {
        /// Its multiples spread evenly, and fall in with no period of the pauses.
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let (Some(first), Some(last)) = (all.first(), all.last()) else { return 0.0 };
        let steps = (last.time - first.time) / self.resolution.max(1) + 1;
        let tried = slow.iter().step_by(slow.len().div_ceil(MAX_DRAWN).max(1));
        let trials = tried.flat_map(|request| [request.duration; TRIALS]).zip(1_u32..);
        let (hits, count) = trials.fold((0_u32, 1), |(hits, _), (duration, count)| {
            let step = ((f64::from(count) * GOLDEN).fract() * steps as f64) as Nanos;
            let time = first.time + step * self.resolution.max(1);
            (hits + u32::from(self.place(Request { time, duration }).from_gc), count)
        });
        slow.len() as f64 * f64::from(hits) / f64::from(count)
    }
}
