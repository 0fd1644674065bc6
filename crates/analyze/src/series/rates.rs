//! Rates of allocation, promotion and CPU use, as they change.

use gcscope_model::{Flow, FlowKind, Interval, SECOND, Table};

use super::Point;
use crate::flows::{self, Measured};

pub(super) fn of(flows: &Table<Flow>, kind: FlowKind, span: Interval) -> Vec<Point> {
    per_second(flows::within(flows, kind, span).map(|flow| (flow.interval, flow.bytes)), span)
}

/// Each rate is averaged over a hundredth of `span` or over a second, whichever is less. Logs round
/// sizes, so two collections in quick succession would show a rate that never was.
pub(super) fn per_second(
    amounts: impl Iterator<Item = (Interval, u64)>,
    span: Interval,
) -> Vec<Point> {
    let least = (span.length() / 100).clamp(1, SECOND);
    let mut amounts: Vec<_> = amounts.collect();
    amounts.sort_by_key(|(over, _)| over.start);

    let mut sums: Vec<Sum> = Vec::new();
    for (over, bytes) in amounts {
        let sum = Sum { over, measured: Measured { bytes, time: over.length() } };
        match sums.last_mut() {
            Some(last) if last.measured.time < least && sum.over.start - last.over.end < least => {
                last.add(sum)
            }
            _ => sums.push(sum),
        }
    }
    // What a long pause or the end of the run cut short belongs with the time before it.
    sums.dedup_by(|next, last| {
        let joins = next.measured.time < least && next.over.start - last.over.end < least;
        if joins {
            last.add(*next);
        }
        joins
    });
    sums.iter().filter_map(Sum::rate).collect()
}

#[derive(Clone, Copy)]
struct Sum {
    over: Interval,
    measured: Measured,
}

impl Sum {
    fn add(&mut self, other: Self) {
        (self.over, self.measured) =
            (self.over.hull(other.over), self.measured.plus(other.measured));
    }

    fn rate(&self) -> Option<Point> {
        let rate = self.measured.per_second()?.round() as i64;
        Some(Point { end: self.over.end, ..Point::new(self.over.start, rate) })
    }
}

#[cfg(test)]
mod tests {
    use gcscope_model::MILLISECOND;

    use super::*;

    #[test]
    fn short_flows_are_averaged_and_unmeasured_time_stays_empty() {
        let at = |start, end| Interval::new(start * MILLISECOND, end * MILLISECOND);
        let flows = [(0, 1, 900), (1, 1000, 100), (5000, 7000, 8000), (99_000, 101_000, 1)]
            .map(|(start, end, bytes)| Flow::new(FlowKind::Allocation, at(start, end), bytes));
        let rates = of(&Table::from_iter(flows), FlowKind::Allocation, at(0, 100_000));
        let rates: Vec<_> =
            rates.iter().map(|rate| (Interval::new(rate.start, rate.end), rate.value)).collect();
        assert_eq!(rates, [(at(0, 1000), 1000), (at(5000, 7000), 4000)]);
    }
}
