//! Allocation, from the heap's growth between collections.
//!
//! Marking cycles also free memory, and do not say how much. The stretch between the two
//! collections around that must still be measured: it may be where the program was idle.

use gcscope_model::{Collector, Interval, MAX_TIME, Nanos, Outcome, PauseKind};

use super::collection::Stamp;
use super::cycles::Judged;
use super::losses::Stretches;
use crate::common::flow::{AllocationMeter, Reading};
use crate::common::run::Writer;

pub(super) struct Allocation<'a> {
    meter: AllocationMeter,
    /// The last collection, and its reading.
    last: Option<(&'a Judged<'a>, Reading)>,
    /// When the heap's growth is not what was allocated.
    unmeasurable: Stretches,
    /// When eden's is not either.
    outside_eden: Stretches,
    /// The bytes in use as each marking cycle ended, in order of time.
    after_marking: Vec<(Nanos, u64)>,
}

impl<'a> Allocation<'a> {
    pub(super) fn new(
        collections: &[Judged<'_>],
        gaps: &Stretches,
        collector: &Collector,
        all_pauses: bool,
    ) -> Self {
        let with_gaps = |stretches: &mut dyn Iterator<Item = Interval>| {
            Stretches::new(stretches.chain(gaps.all().iter().copied()).collect())
        };
        let freeing = |found| frees_during(found, collector, all_pauses);
        let marking = collections.iter().filter(|found| found.is_marking(collector));
        let others = collections.iter().filter(|found| !found.is_marking(collector));
        let end = |found: &Judged<'_>| {
            Some((found.events.seen.interval.end, found.events.after.whole?.1.used))
        };
        let mut after_marking: Vec<_> = marking.filter_map(end).collect();
        after_marking.sort_unstable();
        Self {
            meter: AllocationMeter::default(),
            last: None,
            unmeasurable: with_gaps(&mut collections.iter().flat_map(freeing)),
            outside_eden: with_gaps(&mut others.flat_map(freeing)),
            after_marking,
        }
    }

    /// Takes each collection that is not a marking cycle, in order of time.
    pub(super) fn measure(
        &mut self,
        found: &'a Judged<'a>,
        mut reading: Reading,
        out: &mut Writer<'_>,
    ) {
        if let Some((last, earlier)) = self.last.replace((found, reading))
            && let Some(between) =
                earlier.end.zip(reading.start).map(|(from, to)| Interval::new(from, to))
            && self.unmeasurable.touch(between)
        {
            match last.events.after.eden.zip(found.events.before.eden) {
                // Marking frees nothing in eden, which takes all but G1's humongous objects. Those
                // show as further growth, unless marking freed more.
                Some((emptied, filled)) if !self.outside_eden.touch(between) => {
                    let grown = filled.used.saturating_sub(emptied.used);
                    reading.before = reading.before.max(earlier.after + grown);
                }
                _ => self.resume_after_marking(between, reading, out),
            }
        }
        self.meter.measure(reading, out);
    }

    /// Leaves out `between` up to the end of the last marking cycle in it, or else all of it.
    fn resume_after_marking(&mut self, between: Interval, next: Reading, out: &mut Writer<'_>) {
        self.meter.interrupt();
        let ended = self.after_marking.partition_point(|&(time, _)| time <= between.end);
        if let Some(&(time, used)) = self.after_marking[..ended].last()
            && time >= between.start
            && !self.unmeasurable.touch(Interval::new(time, between.end))
        {
            self.meter.measure(Reading { end: Some(time), after: used, ..next }, out);
        }
    }
}

/// When a collection may free memory, so that the heap's growth then is not what was allocated.
fn frees_during(found: &Judged<'_>, collector: &Collector, all_pauses: bool) -> Vec<Interval> {
    let Judged { events, cycle } = found;
    let (seen, remark) = (events.seen.interval, events.pause_of(PauseKind::FinalMark));
    match collector {
        _ if cycle.outcome == Outcome::Unfinished => {
            vec![Interval::new(seen.start, cycle.end.map_or(seen.end, |_| MAX_TIME))]
        }
        Collector::G1 if cycle.concurrent && all_pauses => {
            events.pauses.iter().map(|pause| pause.stamp.interval).collect()
        }
        Collector::Cms if cycle.concurrent && all_pauses => {
            Vec::from_iter(remark.map(|remark| Interval::new(remark.stamp.interval.end, seen.end)))
        }
        _ => {
            let readings = events.before.whole.zip(events.after.whole);
            let between = |((first, _), (last, _)): ((Stamp, _), (Stamp, _))| {
                Interval::new(first.interval.start, last.interval.end)
            };
            vec![readings.map_or(seen, between)]
        }
    }
}
