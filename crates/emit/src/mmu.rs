//! Keeping pauses within a goal, as G1 does.

use std::collections::VecDeque;
use std::time::Duration;

use crate::event::nanos;

/// The pause time in the slice that a pause ends, against the goal. All in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MmuReport {
    /// The length of the slice.
    pub slice: u64,
    /// The pause time in it.
    pub paused: u64,
    /// The most that the goal allows.
    pub max: u64,
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    start: u64,
    end: u64,
}

/// Remembers recent pauses, to tell when another fits a goal of at most `max` in any `slice`.
///
/// It allocates only when it is made. When a slice holds more pauses than it has room for, it
/// joins the two that lie closest and counts the time between them as pause, so its figures can be
/// too high and never too low.
#[derive(Debug)]
pub struct MmuTracker {
    max: u64,
    slice: u64,
    capacity: usize,
    /// In order of time, and apart from each other.
    recent: VecDeque<Stretch>,
}

impl MmuTracker {
    /// A tracker with room for 256 pauses. `None` unless `0 < max <= slice`.
    pub fn new(max: Duration, slice: Duration) -> Option<Self> {
        Self::with_capacity(max, slice, 256)
    }

    /// `None` unless `0 < max <= slice`, and `capacity` is from 1 to a million.
    pub fn with_capacity(max: Duration, slice: Duration, capacity: usize) -> Option<Self> {
        let is_valid = !max.is_zero() && max <= slice && (1..=1 << 20).contains(&capacity);
        is_valid.then(|| {
            let recent = VecDeque::with_capacity(capacity + 1);
            Self { max: nanos(max), slice: nanos(slice), capacity, recent }
        })
    }

    /// Adds the pause from `start` to `end`, and reports on the slice that it ends.
    /// [`Cycle::tracked_pause`](crate::Cycle::tracked_pause) calls this for you.
    pub fn add_pause(&mut self, start: u64, end: u64) -> MmuReport {
        let mut added = Stretch { start: start.min(end), end };
        let horizon = end.saturating_sub(self.slice);
        while self.recent.front().is_some_and(|oldest| oldest.end <= horizon) {
            self.recent.pop_front();
        }
        while let Some(last) = self.recent.back().filter(|last| last.end >= added.start) {
            added = Stretch { start: last.start.min(added.start), end: last.end.max(added.end) };
            self.recent.pop_back();
        }
        self.recent.push_back(added);
        if self.recent.len() > self.capacity {
            self.join_closest();
        }
        MmuReport { slice: self.slice, paused: nanos(self.paused_in_slice(end)), max: self.max }
    }

    /// The pause time in the slice that ends at `now`, which is not before the last pause's end.
    pub fn paused_in_slice(&self, now: u64) -> Duration {
        let from = now.saturating_sub(self.slice);
        let within = |pause: &Stretch| pause.end.min(now).saturating_sub(pause.start.max(from));
        Duration::from_nanos(self.recent.iter().map(within).sum())
    }

    /// How long after `now` a pause of this `length` can begin and meet the goal. A pause longer
    /// than the goal allows is treated as the longest that it does.
    pub fn delay(&self, now: u64, length: Duration) -> Duration {
        let length = nanos(length).min(self.max);
        let mut budget = self.max - length;
        for pause in self.recent.iter().rev() {
            let spent = pause.end - pause.start;
            if spent > budget {
                // The slice that the new pause ends may reach back this far, and no further.
                let earliest = (pause.end - budget).saturating_add(self.slice - length);
                return Duration::from_nanos(earliest.saturating_sub(now));
            }
            budget -= spent;
        }
        Duration::ZERO
    }

    fn join_closest(&mut self) {
        let gap_before = |&index: &usize| self.recent[index].start - self.recent[index - 1].end;
        if let Some(index) = (1..self.recent.len()).min_by_key(gap_before) {
            self.recent[index - 1].end = self.recent[index].end;
            self.recent.remove(index);
        }
    }
}
