//! One thread's time, as running, waiting for a CPU, or neither.
//!
//! `schedstat` has exact totals, but no times. Switch records have times, but do not show when a
//! sleeping thread was woken. So the totals say how much of its sleep was really a wait.

use std::collections::VecDeque;
use std::fs::File;
use std::ops::Range;

use gcscope_capture::{State, Stretch};

use super::cgroup::Stop;
use super::read_again;
use crate::linux::journal::Journal;
use crate::linux::sys::switches::{Switches, Turn};

/// Nanoseconds on a CPU, and waiting for one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Totals {
    pub(super) running: u64,
    pub(super) waiting: u64,
}

impl Totals {
    pub(super) fn read(schedstat: &File) -> Option<Self> {
        let mut buffer = [0; 96];
        let mut numbers = read_again(schedstat, &mut buffer)?.split(' ').map(str::parse);
        Some(Self { running: numbers.next()?.ok()?, waiting: numbers.next()?.ok()? })
    }
}

pub(super) struct Thread {
    schedstat: File,
    last: Totals,
    /// Without them, its time is placed only to within a poll.
    pub(super) switches: Option<Switches>,
    /// These three are of the sample that is being made.
    pub(super) switch_count: u64,
    pub(super) totals: Totals,
    pub(super) history: History,
}

impl Thread {
    /// With `counts_past`, what it has done so far goes into its first totals.
    pub(super) fn new(schedstat: File, tid: u32, counts_past: bool, now: u64) -> Option<Self> {
        let last = Totals::read(&schedstat)?;
        let totals = if counts_past { last } else { Totals::default() };
        let history = History { tid, reached: now, ..History::default() };
        Some(Self { schedstat, last, switches: None, switch_count: 0, totals, history })
    }

    /// Takes in what it did during `poll`. Returns false if some of that was placed by guessing.
    pub(super) fn poll(&mut self, poll: Range<u64>, journal: &Journal) -> bool {
        let mut turns = Vec::new();
        let note = |time, turn| turns.push((journal.time_of(time), turn));
        let is_whole = self.switches.as_mut().is_some_and(|switches| switches.take(note));
        if is_whole && turns.is_empty() && self.history.turn.is_some_and(|it| it != Turn::Running) {
            return true;
        }
        // It fails once the thread has ended.
        let now = Totals::read(&self.schedstat);
        let last = std::mem::replace(&mut self.last, now.unwrap_or_default());
        let added = Totals {
            running: self.last.running.saturating_sub(last.running),
            waiting: self.last.waiting.saturating_sub(last.waiting),
        };
        self.totals.running += added.running;
        self.totals.waiting += added.waiting;
        self.switch_count += turns.len() as u64;
        if is_whole {
            self.history.follow(&turns, added, poll, now.is_some());
        } else {
            self.history.guess(added, poll);
        }
        is_whole || added == Totals::default()
    }
}

/// The stretches of one thread that have not been written yet.
#[derive(Default)]
pub(super) struct History {
    tid: u32,
    pub(super) stretches: Vec<Stretch>,
    /// What it has been doing since `reached`, if switch records have shown that.
    turn: Option<Turn>,
    reached: u64,
    /// Waiting that the kernel has counted, and that has no place yet.
    owed_ns: u64,
    /// How many of `stretches` have been held against the quota's stops.
    checked: usize,
}

impl History {
    fn push(&mut self, start_ns: u64, end_ns: u64, state: State) {
        match self.stretches.last_mut() {
            _ if end_ns <= start_ns => {}
            Some(last)
                if (last.end_ns, last.state, state) == (start_ns, State::Running, last.state) =>
            {
                last.end_ns = end_ns;
            }
            _ => self.stretches.push(Stretch { tid: self.tid, start_ns, end_ns, state }),
        }
    }

    fn follow(&mut self, turns: &[(u64, Turn)], added: Totals, poll: Range<u64>, lives: bool) {
        let mut spans = Vec::new();
        for &(time, turn) in turns {
            let time = time.max(self.reached);
            spans.push(match (self.turn.replace(turn), turn) {
                (Some(Turn::Preempted), Turn::Running) => (self.reached..time, Turn::Preempted),
                (_, Turn::Running) => (self.reached..time, Turn::Asleep),
                (Some(Turn::Running), _) => (self.reached..time, Turn::Running),
                _ => (self.reached.max(poll.start).min(time)..time, Turn::Running),
            });
            self.reached = time;
        }
        let first_turn = if added.running > 0 { Turn::Running } else { Turn::Asleep };
        if !lives {
            self.turn = Some(Turn::Asleep);
        } else if *self.turn.get_or_insert(first_turn) == Turn::Running && self.reached < poll.end {
            spans.push((self.reached.max(poll.start)..poll.end, Turn::Running));
            self.reached = poll.end;
        }

        let total = |wanted: Turn| -> u64 {
            spans.iter().filter(|it| it.1 == wanted).map(|(span, _)| span.end - span.start).sum()
        };
        let owed_ns = (self.owed_ns + added.waiting).saturating_sub(total(Turn::Preempted));
        let asleep_ns = total(Turn::Asleep);
        self.owed_ns = if asleep_ns == 0 { owed_ns } else { 0 };
        let share = (owed_ns as f64 / asleep_ns.max(1) as f64).min(1.0);
        for (Range { start, end }, turn) in spans {
            match turn {
                Turn::Running => self.push(start, end, State::Running),
                Turn::Preempted => self.push(start, end, State::Waiting),
                Turn::Asleep => {
                    let woken = end.saturating_sub((share * (end - start) as f64) as u64);
                    self.push(woken.max(start), end, State::Waiting);
                }
            }
        }
    }

    /// A wait is counted only when it ends, so it may reach far back before the poll.
    fn guess(&mut self, added: Totals, poll: Range<u64>) {
        self.turn = None;
        let length = added.running + added.waiting;
        if length > 0 {
            let start = poll.end.saturating_sub(length).min(poll.start).max(self.reached);
            self.reached = (start + length).min(poll.end).max(start);
            let resumed = self.reached.saturating_sub(added.running).max(start);
            self.push(start, resumed, State::Waiting);
            self.push(resumed, self.reached, State::Running);
        }
    }

    /// Marks the parts of new waits that `stops` account for. Such a wait lasts until its stop ends.
    pub(super) fn blame(&mut self, stops: &VecDeque<Stop>) {
        for Stretch { mut start_ns, end_ns, state, .. } in self.stretches.split_off(self.checked) {
            let first = stops.partition_point(|stop| stop.ended.end <= start_ns);
            let within = stops.range(first..).take_while(|stop| stop.ended.start <= end_ns);
            for stop in within.filter(|_| state == State::Waiting) {
                let resumed = end_ns.min(stop.ended.end);
                let stopped = resumed.saturating_sub(stop.length).max(start_ns);
                self.push(start_ns, stopped, state);
                self.push(stopped, resumed, State::Throttled);
                start_ns = resumed;
            }
            self.push(start_ns, end_ns, state);
        }
        self.checked = self.stretches.len();
    }

    pub(super) fn take(&mut self) -> Vec<Stretch> {
        self.checked = 0;
        std::mem::take(&mut self.stretches)
    }
}

/// Fewer stretches, each within `grain_ns` of its place. Those that share so short a time are summed
/// by state, and left out if they fill less than half of it.
pub(super) fn thin(mut stretches: &[Stretch], grain_ns: u64) -> Vec<Stretch> {
    let mut kept: Vec<Stretch> = Vec::new();
    while let Some((&Stretch { tid, mut start_ns, .. }, rest)) = stretches.split_first() {
        let is_near = |it: &&Stretch| it.tid == tid && it.end_ns <= start_ns + grain_ns;
        let group;
        (group, stretches) = stretches.split_at(1 + rest.iter().take_while(is_near).count());
        let lengths = State::ALL.map(|state| {
            let alike = group.iter().filter(|it| it.state == state);
            alike.map(|it| it.end_ns - it.start_ns).sum::<u64>()
        });
        if lengths.iter().sum::<u64>() < grain_ns / 2 {
            continue;
        }
        for (state, length) in State::ALL.into_iter().zip(lengths).filter(|it| it.1 > grain_ns / 16)
        {
            let end_ns = start_ns + length;
            match kept.last_mut().filter(|last| (last.tid, last.state) == (tid, state)) {
                Some(last) if start_ns <= last.end_ns + grain_ns / 16 => last.end_ns = end_ns,
                _ => kept.push(Stretch { tid, start_ns, end_ns, state }),
            }
            start_ns = end_ns;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::State::{Running, Throttled, Waiting};
    use super::*;

    fn plain(stretches: &[Stretch]) -> Vec<(u64, u64, State)> {
        stretches.iter().map(|it| (it.start_ns, it.end_ns, it.state)).collect()
    }

    #[test]
    fn waiting_that_no_preemption_explains_goes_to_the_end_of_a_sleep() {
        let mut history = History::default();
        let turns = [(40, Turn::Running), (50, Turn::Preempted), (70, Turn::Running)];
        history.follow(&turns, Totals { running: 40, waiting: 25 }, 0..100, true);
        history.follow(&[(120, Turn::Asleep)], Totals { running: 20, waiting: 0 }, 100..200, true);
        let expected =
            [(35, 40, Waiting), (40, 50, Running), (50, 70, Waiting), (70, 120, Running)];
        assert_eq!(plain(&history.take()), expected);
    }

    #[test]
    fn a_polled_wait_reaches_back_and_is_throttling_only_inside_a_stop() {
        let mut history = History::default();
        history.guess(Totals { running: 6, waiting: 0 }, 0..10);
        history.guess(Totals::default(), 10..90);
        history.guess(Totals { running: 4, waiting: 90 }, 90..100);
        history.blame(&VecDeque::from([
            Stop { ended: 0..2, length: 2 },
            Stop { ended: 10..90, length: 70 },
        ]));
        let expected = [
            (0, 6, Running),
            (6, 20, Waiting),
            (20, 90, Throttled),
            (90, 96, Waiting),
            (96, 100, Running),
        ];
        assert_eq!(plain(&history.take()), expected);
    }

    #[test]
    fn thinning_keeps_long_stretches_and_the_sums_of_busy_times() {
        let mut history = History::default();
        history.push(0, 5, Running);
        for start in (1000..1100).step_by(10) {
            history.push(start, start + 3, Running);
            history.push(start + 3, start + 10, Waiting);
        }
        history.push(1100, 1900, Throttled);
        let expected = [(1000, 1030, Running), (1030, 1100, Waiting), (1100, 1900, Throttled)];
        assert_eq!(plain(&thin(&history.take(), 100)), expected);
    }
}
