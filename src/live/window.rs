//! The latest records of one run, and traces made of them for the analysis.

use std::collections::VecDeque;
use std::sync::Arc;

use gcscope_analyze::{Bound, Options, analyze};
use gcscope_model::{
    Anchor, Clock, Name, Names, Nanos, PauseGoal, Record, RunInfo, SECOND, Sink, ThreadState,
    Trace, TraceBuilder,
};

use super::kept::Kept;

/// A concurrent cycle is recorded as it ends, and is tallied against the pauses and phases in it.
const LONGEST_CYCLE: Nanos = 900 * SECOND;
/// How many records are kept for that, or as packets and marks, however long the window is.
const MAX_BESIDES: usize = 50_000;
const MAX_ANCHORS: usize = 256;
const MAX_SOURCES: usize = 512;

/// What new records add to the totals that only an analysis can give. `None` is unknown.
#[derive(Clone, Copy, Debug)]
pub(super) struct Increments {
    pub(super) goal_violations: Option<i64>,
    pub(super) concurrent: Option<Nanos>,
}

pub(super) struct Window {
    pub(super) info: RunInfo,
    anchors: VecDeque<Anchor>,
    sources: VecDeque<Name>,
    /// Each with its end or, if it has none, that of the record before it.
    records: VecDeque<(Option<Nanos>, Kept)>,
    /// Packets and marks, which come by the thousand and would crowd out the pauses.
    work: VecDeque<Kept>,
    /// So do these. A pause whose states were dropped is not split.
    states: VecDeque<ThreadState>,
    /// How many of the last records have not been tallied.
    untallied: usize,
    /// Records up to here were dropped for lack of room.
    floor: Option<Nanos>,
}

impl Window {
    pub(super) fn new(info: RunInfo) -> Self {
        Self {
            info,
            anchors: VecDeque::new(),
            sources: VecDeque::new(),
            records: VecDeque::new(),
            work: VecDeque::new(),
            states: VecDeque::new(),
            untallied: 0,
            floor: None,
        }
    }

    pub(super) fn add(&mut self, record: Record<'_>) {
        match (record, Kept::new(record)) {
            (Record::Info(info), _) => self.info.clone_from(info),
            (Record::Anchor(anchor), _) => {
                self.anchors.drain(..self.anchors.len().saturating_sub(MAX_ANCHORS - 1));
                self.anchors.push_back(anchor);
            }
            (Record::Source(source), _) => {
                self.sources.retain(|&known| known != source);
                self.sources.drain(..self.sources.len().saturating_sub(MAX_SOURCES - 1));
                self.sources.push_back(source);
            }
            (Record::ThreadState(state), _) => {
                self.states.drain(..self.states.len().saturating_sub(MAX_BESIDES - 1));
                self.states.push_back(state);
            }
            (_, Some(work @ (Kept::Packet(..) | Kept::Mark(..)))) => self.work.push_back(work),
            (_, Some(kept)) => {
                let before = self.records.back().and_then(|(end, _)| *end);
                let latest = self.info.span.map(|span| span.end);
                self.records.push_back((kept.end().or(before.max(latest)), kept));
                self.untallied += 1;
            }
            (_, None) => {}
        }
    }

    /// The records that `tally` has not yet taken, other than packets and marks.
    pub(super) fn untallied(&self) -> usize {
        self.untallied
    }

    /// The names of threads and files that it refers to.
    pub(super) fn passing_names(&self) -> impl Iterator<Item = Name> {
        let names = self.records.iter().flat_map(|(_, kept)| match kept.record() {
            Record::Stall(stall) => [stall.thread, Some(stall.position.source())],
            Record::Pause(pause, _) => [None, Some(pause.position.source())],
            _ => [None, None],
        });
        names.flatten().chain(self.sources.iter().copied())
    }

    /// How much of the last `length` it holds, if some of that was dropped for lack of room.
    pub(super) fn shortened_to(&self, length: Nanos) -> Option<Nanos> {
        Some(self.info.span?.end - self.floor?).filter(|&held| held < length)
    }

    /// A trace without rows, which gives records their names and dates.
    pub(super) fn context(&self, names: Arc<Names>) -> Trace {
        self.trace_of([].into_iter(), names)
    }

    /// A trace of the last `length` of the run, and the bound that leaves just that.
    pub(super) fn latest(&self, length: Nanos, names: Arc<Names>) -> (Trace, Option<Bound>) {
        let span = self.info.span;
        let from = span.and_then(|span| {
            let from = self.floor.unwrap_or(span.start).max(span.end - length).min(span.end - 1);
            Some(from).filter(|&from| from > span.start)
        });
        let origin = span.filter(|_| self.info.clock != Some(Clock::Uptime));
        let bound = from.map(|from| Bound::Elapsed(from - origin.map_or(0, |span| span.start)));
        let records = self.records.iter().filter(|(end, _)| end.is_none() || *end >= from);
        let work = self.work.iter().filter(|kept| kept.end() >= from);
        let all = records.map(|(_, kept)| kept).chain(work);
        let states = self.states.iter().filter(|state| Some(state.interval.end) >= from);
        let all = all.map(Kept::record).chain(states.copied().map(Record::ThreadState));
        (self.trace_of(all, names), bound)
    }

    /// Analyses the stretch that the new records touch, with and without them. The difference is
    /// what they add, even if some of them are late.
    pub(super) fn tally(&mut self, goal: Option<PauseGoal>, names: &Arc<Names>) -> Increments {
        let old = self.records.len() - std::mem::take(&mut self.untallied);
        let start_of = |kept: &Kept| match kept.record() {
            Record::Pause(pause, _) => Some(pause.extent.start),
            Record::Cycle(cycle) if cycle.concurrent => Some(cycle.start),
            Record::ConcurrentPhase(phase) if phase.depth == 0 => Some(phase.extent.start),
            _ => None,
        };
        let slice = goal.or(self.info.pause_goal).map_or(0, |goal| goal.slice);
        let starts = self.records.range(old..).filter_map(|(_, kept)| start_of(kept)?);
        let since = starts.min().map_or(Nanos::MAX, |start| start.saturating_sub(slice));
        let mut options = Options::default();
        options.pause_goal = goal;
        let figures = |count: usize| {
            let first = old.saturating_sub(MAX_BESIDES);
            let records = (first..).zip(self.records.range(first..count));
            let touched = records.filter(|(index, (end, kept))| {
                (*index >= old || *end >= Some(since)) && start_of(kept).is_some()
            });
            let bare = touched.map(|(_, (_, kept))| match kept.record() {
                Record::Pause(pause, _) => Record::Pause(pause, &[]),
                record => record,
            });
            let trace = self.trace_of(bare, Arc::clone(names));
            let report = analyze(&trace, &options).ok();
            let (goal, concurrent) = report.map_or((None, None), |it| (it.goal, it.concurrent));
            let violations = goal.and_then(|goal| goal.all_pauses).map(|it| it.violations as i64);
            (violations, concurrent.and_then(|concurrent| concurrent.time))
        };
        let (before, after) = (figures(old), figures(self.records.len()));
        Increments {
            goal_violations: after.0.map(|count| count - before.0.unwrap_or(0)),
            concurrent: after.1.map(|time| time - before.1.unwrap_or(0)),
        }
    }

    /// Drops the records that are older than `length`, and all but the last `most`, unless a tally
    /// still needs them.
    pub(super) fn trim(&mut self, length: Nanos, most: usize) {
        let latest = self.info.span.map(|span| span.end);
        let oldest = latest.map(|latest| latest - length.max(LONGEST_CYCLE));
        let oldest_shown = latest.map(|latest| latest - length);
        while self.untallied == 0
            && let Some(&(end, _)) = self.records.front()
            && (self.records.len() > most
                || end < oldest
                || end < oldest_shown && self.records.len() > MAX_BESIDES)
        {
            self.floor = self.floor.max(end).min(latest);
            self.records.pop_front();
        }
        let cycle_of = |kept: &Kept| match kept {
            Kept::Packet(packet, _) => packet.cycle,
            Kept::Mark(mark, _) => mark.cycle,
            _ => None,
        };
        // A collection with half of its packets would seem to have had idle workers.
        let mut dropped = None;
        while let Some(front) = self.work.front()
            && (self.work.len() > most.min(MAX_BESIDES)
                || front.end() < oldest_shown
                || dropped.is_some() && cycle_of(front) == dropped)
        {
            dropped = cycle_of(front).or(dropped);
            self.work.pop_front();
        }
        if self.records.capacity() > 4 * most {
            self.records.shrink_to_fit();
        }
        if self.work.capacity() > 4 * most {
            self.work.shrink_to_fit();
        }
    }

    fn trace_of<'a>(&self, rows: impl Iterator<Item = Record<'a>>, names: Arc<Names>) -> Trace {
        let mut builder = TraceBuilder::default();
        let run = builder.begin_run(&self.info);
        let sources = self.sources.iter().map(|&source| Record::Source(source));
        let anchors = self.anchors.iter().map(|&anchor| Record::Anchor(anchor));
        sources.chain(anchors).chain(rows).for_each(|record| builder.push(run, record));
        let mut trace = builder.finish().swap_remove(0);
        trace.names = names;
        trace
    }
}

#[cfg(test)]
mod tests {
    use gcscope_model::{Format, Interval};

    use super::*;

    #[test]
    fn a_window_knows_when_records_inside_it_were_dropped() {
        let mut info = RunInfo::new(Format::log("test"));
        info.observe(Interval::new(0, 100 * SECOND));
        let mut window = Window::new(info);
        (1..=100).for_each(|at| window.add(Record::Gap(Interval::new(0, at * SECOND))));
        window.tally(None, &Arc::default());
        window.trim(60 * SECOND, 70);
        assert_eq!(window.shortened_to(60 * SECOND), None);
        window.trim(60 * SECOND, 20);
        assert_eq!(window.shortened_to(60 * SECOND), Some(20 * SECOND));
    }
}
