//! The part of a run that `--from` and `--to` leave.

use gcscope_analyze::Report;
use gcscope_model::{Interval, Nanos, Nested, Packets, Trace};

/// The bounds that cut into a run. As in a report, what begins between them counts whole.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub(crate) span: Option<Interval>,
    from: Option<Nanos>,
    to: Option<Nanos>,
}

impl Range {
    /// The range that `report` covers.
    pub fn of(report: &Report<'_>) -> Self {
        let (span, whole) = (report.span, report.trace.info.span);
        let inside =
            |end: fn(Interval) -> Nanos| span.map(end).filter(|&it| Some(it) != whole.map(end));
        Self { span, from: inside(|span| span.start), to: inside(|span| span.end) }
    }

    pub(crate) fn holds(self, time: Option<Nanos>) -> bool {
        self.from.is_none_or(|from| time.is_some_and(|time| time >= from))
            && self.to.is_none_or(|to| time.is_some_and(|time| time < to))
    }

    /// Damage of unknown time may lie inside.
    pub(crate) fn may_hold(self, time: Option<Nanos>) -> bool {
        time.is_none() || self.holds(time)
    }

    /// A copy of `whole` with only those rows of the tables that timelines draw.
    pub fn cut(self, whole: &Trace) -> Trace {
        let mut trace = whole.clone();
        trace.info.span = self.span;
        trace.gaps = whole.gaps.iter().filter_map(|gap| gap.intersection(self.span?)).collect();
        trace.pauses = self.rows(&whole.pauses, |row| row.extent.start);
        trace.heap = self.rows(&whole.heap, |row| row.start.or(row.end));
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
        trace.damage.retain(|row| self.may_hold(row.time));
        trace
    }

    fn rows<Row: Copy, Part: Copy>(
        self,
        all: &Nested<Row, Part>,
        start: impl Fn(&Row) -> Option<Nanos>,
    ) -> Nested<Row, Part> {
        let mut kept = Nested::default();
        let inside = all.iter().filter(|(row, _)| self.holds(start(row)));
        inside.for_each(|(row, parts)| kept.push(*row, parts));
        kept
    }
}
