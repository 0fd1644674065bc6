//! When the program stood still.

use gcscope_model::{Coverage, Interval, IntervalSet, Pause, Position, Signal, Table};

use crate::range::View;

/// The pauses of a run whose input holds them all, with their times.
pub(crate) struct Timeline<'a> {
    pub(crate) span: Interval,
    /// Those that reach into the span, cut to it, in order of their starts, each with its row.
    pub(crate) pauses: Vec<(Interval, usize)>,
    rows: &'a Table<Pause>,
    pub(crate) paused: IntervalSet,
    /// The span without the stretches that the input has lost.
    pub(crate) observed: IntervalSet,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(view: &View<'a>) -> Option<Self> {
        let trace = view.trace;
        let span = view.span.filter(|span| span.length() > 0)?;
        let rows = trace.pauses.rows();
        if trace.info.coverage.get(Signal::Pauses) != Coverage::Complete {
            return None;
        }
        rows.iter().try_for_each(|pause| pause.extent.start.map(drop))?;
        let pauses = view.place(rows);
        let paused: IntervalSet = pauses.iter().map(|(interval, _)| *interval).collect();
        let lost = IntervalSet::from_iter(trace.gaps.iter().copied()).without(&paused);
        Some(Self {
            span,
            pauses,
            rows,
            paused,
            observed: IntervalSet::from_iter([span]).without(&lost),
        })
    }

    /// The pause at `index` in [`Self::pauses`].
    #[inline(always)]
    pub(crate) fn pause(&self, index: usize) -> Option<Pause> {
        Some(self.rows.at(self.pauses.get(index)?.1))
    }

    /// Each pause with the time that it takes.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Interval, Pause)> + Clone {
        self.pauses.iter().map(
            #[inline(always)]
            |&(interval, row)| (interval, self.rows.at(row)),
        )
    }

    /// Where the input records the longest pause in `window`.
    pub(crate) fn longest_in(&self, window: Interval) -> Option<Position> {
        let first = self
            .pauses
            .partition_point(|(interval, _)| interval.start < window.start)
            .saturating_sub(1);
        let candidates =
            self.pauses[first..].iter().take_while(|(interval, _)| interval.start < window.end);
        let inside = candidates
            .filter_map(|&(interval, row)| Some((interval.intersection(window)?.length(), row)));
        inside.min_by_key(|(length, _)| -length).map(|(_, row)| self.rows.at(row).position)
    }
}
