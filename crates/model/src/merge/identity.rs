//! The few facts that show most records to be of different processes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::{Clock, Collector, Format, Interval, MILLISECOND, Nanos, Origin, SECOND, Trace};

/// Two records of one process read one clock for their dates, but at different moments.
const DATE_SLACK: Nanos = 2 * SECOND;
/// A runtime's parts start their clocks one after the other.
const UPTIME_SLACK: Nanos = 500 * MILLISECOND;
/// A capture's uptime also counts the runtime's launcher.
const LAUNCH_SLACK: Nanos = 5 * SECOND;
/// Clocks drift apart by up to one part in this many.
pub(super) const DRIFT_RATIO: Nanos = 5000;
/// Every container numbers its processes from 1, so its replicas share the low ids.
const MIN_TELLING_PID: u64 = 1000;

/// What a record says about its process. It is small, so one can be kept for each run of a fleet.
#[derive(Clone, Debug)]
pub struct Identity {
    format: Format,
    collector: Collector,
    releases: RangeInclusive<u32>,
    label: Option<String>,
    pid: Option<u64>,
    span: Option<Interval>,
    has_uptime: bool,
    /// When its clock read zero, since the Unix epoch.
    origin: Option<Nanos>,
}

/// What to add to one record's times to get another's, give or take `slack`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Offset {
    pub(super) expected: Nanos,
    pub(super) slack: Nanos,
}

impl Identity {
    /// The facts about `trace`.
    pub fn of(trace: &Trace) -> Self {
        let info = &trace.info;
        let anchor = trace.anchors.first().filter(|anchor| anchor.utc_offset.is_some());
        Self {
            format: info.format,
            collector: info.collector.clone(),
            releases: info.releases.clone(),
            label: info.label.clone(),
            pid: info.pid,
            span: info.span,
            // Its ticks are uptime, even where the file lacks the event that shows it.
            has_uptime: info.clock == Some(Clock::Uptime)
                || info.format.origin == Origin::ChunkedRecording,
            origin: anchor.map(|anchor| anchor.unix_at(0)),
        }
    }

    /// Gives `each` the indexes of every two of `all` that may be of one process, the lower first.
    pub fn for_each_pair(all: &[Self], mut each: impl FnMut(usize, usize)) {
        // Only records of two formats merge, and not if they date the start of the process apart.
        let start = |own: &Self| own.origin.filter(|_| own.has_uptime);
        let slack = DATE_SLACK + LAUNCH_SLACK + 2 * all.iter().map(Self::drift).max().unwrap_or(0);
        let mut by_format = BTreeMap::<_, Vec<_>>::new();
        for (index, own) in all.iter().enumerate() {
            by_format.entry(own.format).or_default().push((start(own), index));
        }
        by_format.values_mut().for_each(|starts| starts.sort_unstable());
        for (index, own) in all.iter().enumerate() {
            let (from, to) = start(own).map_or((Nanos::MIN, Nanos::MAX), |start| {
                (start.saturating_sub(slack), start.saturating_add(slack))
            });
            for (_, starts) in by_format.range(..own.format) {
                let (undated, dated) = starts.split_at(starts.partition_point(|it| it.0.is_none()));
                let near = dated[dated.partition_point(|it| it.0 < Some(from))..].iter();
                let others = undated.iter().chain(near.take_while(|it| it.0 <= Some(to)));
                let pairs = others.map(|&(_, other)| (other.min(index), other.max(index)));
                pairs
                    .filter(|&(first, second)| all[first].may_be_one_process(&all[second]))
                    .for_each(|(first, second)| each(first, second));
            }
        }
    }

    /// What it was read from.
    pub fn format(&self) -> Format {
        self.format
    }

    /// If false, [`merge`](crate::merge) keeps the two apart. If true, their pauses decide.
    pub fn may_be_one_process(&self, other: &Self) -> bool {
        let collectors = [&self.collector, &other.collector];
        let offsets = self.by_date(other).zip(self.by_uptime(other));
        self.format != other.format
            && self.span.and(other.span).is_some()
            && (collectors[0] == collectors[1] || collectors.contains(&&Collector::Unknown))
            && self.releases.start().max(other.releases.start())
                <= self.releases.end().min(other.releases.end())
            && self.label.as_ref().zip(other.label.as_ref()).is_none_or(|(own, its)| own == its)
            // A recorder outside a container knows the process by another id.
            && (self.shares_pid(other) != Some(false) || self.has_capture(other))
            && offsets.is_none_or(|(date, up)| date.expected.saturating_abs() <= date.slack + up.slack)
            && (self.offset(other).is_none_or(|it| self.meets(other, it)) || self.shares_start(other))
    }

    /// Both name the same collector, and cover some of the same time if `expected` is exact.
    pub(super) fn ran_beside(&self, other: &Self, expected: Nanos) -> bool {
        self.collector == other.collector && self.meets(other, Offset { expected, slack: 0 })
    }

    fn meets(&self, other: &Self, Offset { expected, slack }: Offset) -> bool {
        self.span.zip(other.span).is_some_and(|(own, its)| {
            its.start.saturating_add(expected) <= own.end.saturating_add(slack)
                && own.start.saturating_sub(slack) <= its.end.saturating_add(expected)
        })
    }

    /// What to add to the times of `other`, if anything but their pauses tells.
    pub(super) fn offset(&self, other: &Self) -> Option<Offset> {
        self.by_date(other).into_iter().chain(self.by_uptime(other)).min_by_key(|it| it.slack)
    }

    pub(super) fn shares_pid(&self, other: &Self) -> Option<bool> {
        self.pid.zip(other.pid).map(|(own, its)| own == its)
    }

    /// Both give the same pid and the same date for the start of the process.
    pub(super) fn shares_start(&self, other: &Self) -> bool {
        self.shares_pid(other) == Some(true)
            && self.by_uptime(other).is_some()
            && self.by_date(other).is_some_and(|it| it.expected.saturating_abs() <= it.slack)
    }

    /// No other process is likely to share its pid and its start.
    pub(super) fn is_distinctive(&self) -> bool {
        self.pid >= Some(MIN_TELLING_PID)
    }

    pub(super) fn by_date(&self, other: &Self) -> Option<Offset> {
        let expected = other.origin?.saturating_sub(self.origin?);
        Some(Offset { expected, slack: DATE_SLACK + self.drift().max(other.drift()) })
    }

    fn by_uptime(&self, other: &Self) -> Option<Offset> {
        let slack = if self.has_capture(other) { LAUNCH_SLACK } else { UPTIME_SLACK };
        (self.has_uptime && other.has_uptime)
            .then(|| Offset { expected: 0, slack: slack + self.drift().max(other.drift()) })
    }

    fn has_capture(&self, other: &Self) -> bool {
        [self.format, other.format].contains(&Format::CAPTURE)
    }

    fn drift(&self) -> Nanos {
        let age = |span: Interval| if self.has_uptime { span.end.max(0) } else { span.length() };
        self.span.map_or(0, age) / DRIFT_RATIO
    }
}
