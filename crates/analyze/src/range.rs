//! The part of a run that `--from` and `--to` leave.

use gcscope_model::{
    Anchor, Clock, Extent, HeapSample, Interval, IntervalSet, MILLISECOND, Nanos, Nested, Packets,
    Pause, Rows, SECOND, Signal, SpaceUse, Trace,
};

const DAY: Nanos = 86_400 * SECOND;

/// One end of the time to analyse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// Since the process started or, if the input gives no uptime, since its first timestamp.
    Elapsed(Nanos),
    /// Since the Unix epoch.
    Instant(Nanos),
    /// A date and time in the input's own zone, counted from the epoch as if that zone were UTC.
    Local(Nanos),
    /// Since midnight in the input's own zone: its first occurrence in the run, or else the nearest.
    TimeOfDay(Nanos),
}

/// Why some bounds leave nothing of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RangeError {
    /// Nothing in the run has a time.
    #[error("it has no timestamps")]
    NoTimestamps,
    /// A bound is a time of day or a date, and the run has only uptimes.
    #[error("it has no wall-clock times; give the bound as an uptime, such as 90s")]
    NoWallClock,
    /// A bound has a zone, and the run's local times have none.
    #[error("its times have no zone; give the bound without one")]
    NoZone,
    /// The first bound is not before the second.
    #[error("--from is not before --to")]
    Reversed,
    /// The run ends before the bounds, or begins after them.
    #[error("it lies outside that range")]
    Outside,
}

/// The bounds that cut into a run. As in a report, what begins between them counts whole.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// The run's span, cut to the bounds.
    pub span: Option<Interval>,
    from: Option<Nanos>,
    to: Option<Nanos>,
}

impl Range {
    /// The range that `report` covers.
    pub fn of(report: &crate::Report<'_>) -> Self {
        let (span, whole) = (report.span, report.trace.info.span);
        let inside =
            |end: fn(Interval) -> Nanos| span.map(end).filter(|&it| Some(it) != whole.map(end));
        Self { span, from: inside(|span| span.start), to: inside(|span| span.end) }
    }

    /// Whether something that begins at `time` counts.
    #[inline]
    pub fn holds(self, time: Option<Nanos>) -> bool {
        self.from.is_none_or(|from| time.is_some_and(|time| time >= from))
            && self.to.is_none_or(|to| time.is_some_and(|time| time < to))
    }

    /// Damage of unknown time may lie inside.
    pub fn may_hold(self, time: Option<Nanos>) -> bool {
        time.is_none() || self.holds(time)
    }

    /// A copy of `whole` with only those rows of the tables that timelines draw.
    pub fn cut(self, whole: &Trace) -> Trace {
        let mut trace = whole.clone();
        trace.info.span = self.span;
        trace.gaps = whole.gaps.iter().filter_map(|gap| gap.intersection(self.span?)).collect();
        trace.pauses =
            whole.pauses.iter().filter(|(row, _)| self.holds(row.extent.start)).collect();
        trace.heap =
            whole.heap.iter().filter(|(row, _)| self.holds(row.start.or(row.end))).collect();
        trace.marks = self.rows(&whole.marks, |row| Some(row.time));
        trace.spans = self.rows(&whole.spans, |row| Some(row.interval.start));
        trace.packets = Packets::default();
        let packets = whole.packets.iter().filter(|(row, _)| self.holds(Some(row.interval.start)));
        packets.for_each(|(row, attributes)| trace.packets.push(row, attributes));
        trace.cycles.retain(|row| self.holds(row.start.or(row.end)));
        trace.concurrent_phases.retain(|row| self.holds(row.extent.start));
        trace.safepoints.retain(|row| self.holds(row.extent.start));
        trace.stalls.retain(|row| self.holds(row.extent.start));
        trace.markings.retain(|row| self.holds(row.start.or(row.end)));
        trace.goal_reports.retain(|row| self.holds(row.time));
        trace.pause_batches.retain(|row| self.holds(row.time));
        trace.percolations.retain(|row| self.holds(row.time));
        trace.compactions.retain(|row| self.holds(row.time));
        trace.incidents.retain(|row| self.holds(row.time));
        trace.counters.retain(|row| self.holds(row.time));
        trace.cpu.retain(|row| self.holds(Some(row.interval.start)));
        trace.thread_states.retain(|row| self.holds(Some(row.interval.start)));
        trace.damage.retain(|row| self.may_hold(row.time));
        trace
    }

    fn rows<Row: Copy, Part: Copy>(
        self,
        all: &Nested<Row, Part>,
        start: impl Fn(&Row) -> Option<Nanos>,
    ) -> Nested<Row, Part> {
        let inside = all.iter().filter(|(row, _)| self.holds(start(row)));
        inside.map(|(row, parts)| (*row, parts)).collect()
    }
}

/// A trace seen through bounds.
pub(crate) struct View<'a> {
    pub(crate) trace: &'a Trace,
    pub(crate) span: Option<Interval>,
    pub(crate) range: Range,
}

impl<'a> View<'a> {
    fn through(trace: &'a Trace, range: Range) -> Self {
        Self { trace, span: range.span, range }
    }

    pub(crate) fn new(
        trace: &'a Trace,
        from: Option<Bound>,
        to: Option<Bound>,
    ) -> Result<Self, RangeError> {
        if from.is_none() && to.is_none() {
            let span = trace.info.span;
            let measured = span.zip(trace.warm_up_end).and_then(|(whole, from)| {
                whole.intersection(Interval::new(from, whole.end)).filter(|&rest| rest != whole)
            });
            let from = measured.map(|measured| measured.start);
            return Ok(Self::through(trace, Range { span: measured.or(span), from, to: None }));
        }
        let whole = trace.info.span.ok_or(RangeError::NoTimestamps)?;
        let from = from.map(|bound| resolve(bound, trace, whole)).transpose()?;
        let rest = Interval::new(from.unwrap_or(whole.start), whole.end);
        let to = to.map(|bound| resolve(bound, trace, rest)).transpose()?;
        if from.zip(to).is_some_and(|(from, to)| from >= to) {
            return Err(RangeError::Reversed);
        }
        // Bounds that ask for the warm-up get it.
        let end = to.map_or(whole.end, |to| to.min(whole.end));
        let from = from.or(trace.warm_up_end.filter(|&time| time < end));
        let asked = Interval::new(from.unwrap_or(whole.start), to.unwrap_or(whole.end));
        let range = Range {
            span: Some(whole.intersection(asked).ok_or(RangeError::Outside)?),
            from: from.filter(|&from| from > whole.start),
            to: to.filter(|&to| to < whole.end),
        };
        Ok(Self::through(trace, range))
    }

    /// The view that `report` was made through.
    pub(crate) fn of(report: &crate::Report<'a>) -> Self {
        Self::through(report.trace, Range::of(report))
    }

    #[inline]
    pub(crate) fn holds(&self, time: Option<Nanos>) -> bool {
        self.range.holds(time)
    }

    /// The readings of the heap that count, each with those of its spaces.
    #[inline]
    pub(crate) fn heap(
        &self,
    ) -> impl Iterator<Item = (HeapSample, Rows<'a, SpaceUse>)> + Clone + use<'a> {
        let range = self.range;
        self.trace.heap.iter().filter(move |(sample, _)| range.holds(sample.start.or(sample.end)))
    }

    /// The same, without the spaces.
    #[inline]
    pub(crate) fn samples(&self) -> impl Iterator<Item = HeapSample> + Clone + use<'a> {
        self.heap().map(|(sample, _)| sample)
    }

    /// The part of `extent` inside the span.
    #[inline]
    pub(crate) fn clip(&self, extent: Extent) -> Option<Interval> {
        extent.interval()?.intersection(self.span?)
    }

    /// Those of `pauses` that reach into the span, cut to it, in order of their starts. Each
    /// comes with its index.
    ///
    /// No two pauses are at once, but timestamps in whole milliseconds make close ones overlap. The
    /// later one is then moved on, so that the time of both counts.
    pub(crate) fn place(&self, pauses: impl IntoIterator<Item = Pause>) -> Vec<(Interval, usize)> {
        let pauses = pauses.into_iter().enumerate();
        let mut placed = Vec::with_capacity(pauses.size_hint().0);
        placed.extend(pauses.filter_map(|(index, pause)| Some((self.clip(pause.extent)?, index))));
        placed.sort_by_key(|(interval, _)| interval.start);
        let mut resumed = Nanos::MIN;
        for (interval, _) in &mut placed {
            if interval.start < resumed && resumed <= interval.start + MILLISECOND {
                let moved = Extent::starting_at(Some(resumed), interval.length());
                *interval = self.clip(moved).unwrap_or(*interval);
            }
            resumed = resumed.max(interval.end);
        }
        placed.sort_by_key(|(interval, _)| interval.start);
        placed
    }

    /// The time in the span that `pauses` take.
    pub(crate) fn paused(&self, pauses: impl IntoIterator<Item = Pause>) -> IntervalSet {
        self.place(pauses).into_iter().map(|(interval, _)| interval).collect()
    }

    /// `Some` if the input holds `signal`.
    pub(crate) fn require(&self, signal: Signal) -> Option<()> {
        self.trace.info.coverage.has(signal).then_some(())
    }
}

/// The instant on the run's clock that `bound` means. A time of day is looked for in `within`.
fn resolve(bound: Bound, trace: &Trace, within: Interval) -> Result<Nanos, RangeError> {
    let offset = |anchor: &Anchor| Nanos::from(anchor.utc_offset.unwrap_or(0)) * SECOND;
    let first = trace.anchors.first().ok_or(RangeError::NoWallClock);
    // The last anchor that puts the instant at or after itself is the one in force then.
    let locate = |unix: &dyn Fn(&Anchor) -> Nanos| {
        let in_force = trace.anchors.iter().rfind(|anchor| unix(anchor) >= anchor.unix);
        in_force.map_or(first, Ok).map(|anchor| anchor.time_at(unix(anchor)))
    };
    match bound {
        Bound::Elapsed(elapsed) => {
            let origin = trace.info.span.filter(|_| trace.info.clock != Some(Clock::Uptime));
            Ok(origin.map_or(0, |span| span.start).saturating_add(elapsed))
        }
        Bound::Instant(_) if first?.utc_offset.is_none() => Err(RangeError::NoZone),
        Bound::Instant(unix) => locate(&|_| unix),
        Bound::Local(local) => locate(&|anchor| local.saturating_sub(offset(anchor))),
        Bound::TimeOfDay(since_midnight) => {
            let anchor = trace
                .anchors
                .iter()
                .rfind(|anchor| anchor.time <= within.start)
                .map_or(first, Ok)?;
            let local_start = anchor.unix_at(within.start).saturating_add(offset(anchor));
            let until_next =
                (since_midnight.rem_euclid(DAY) - local_start.rem_euclid(DAY)).rem_euclid(DAY);
            let earlier_is_nearer = DAY - until_next < until_next - within.length();
            let ahead = if earlier_is_nearer { until_next - DAY } else { until_next };
            resolve(Bound::Local(local_start.saturating_add(ahead)), trace, within)
        }
    }
}
