//! Follows the counter that numbers a process's stanzas, which shows losses, repeats and restarts.

use std::collections::VecDeque;

use gcscope_model::{Nanos, Position};

/// Threads take an id before they queue to write, so a hole this small may yet be filled. It is
/// also too small to hold a pause.
const SMALL_HOLE: u64 = 3;
/// How many later ids may come before a small hole counts as a loss.
const PATIENCE: u64 = 64;
const MAX_AWAITED: usize = 1024;
/// How many stanzas back a repeat is recognised.
const REMEMBERED: usize = 1 << 16;

/// How an id relates to those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turn {
    /// The next one, or one that was awaited.
    Due,
    /// Some are missing before it.
    Ahead,
    /// The very same stanza has been read.
    Repeated,
    /// Another process's, or from an earlier part of the log.
    Behind,
}

#[derive(Debug, Default)]
pub(super) struct Numbering {
    highest: Option<u64>,
    /// The highest id on an unknown element, which a later build or the program may have written.
    excused: u64,
    awaited: VecDeque<(u64, Position)>,
    /// Ids with their timestamps, in order. The first, which is the header's, is never forgotten.
    stamps: VecDeque<(u64, Nanos)>,
    /// Ids missing since the last stanza began.
    missing: u64,
    holes: u64,
}

impl Numbering {
    pub(super) fn turn(&self, id: u64, wall: Option<Nanos>) -> Turn {
        match self.highest {
            Some(highest) if id > highest.max(self.excused) + 1 => Turn::Ahead,
            Some(highest) if id <= highest && self.awaiting(id).is_none() => {
                let seen = wall.is_some_and(|wall| self.stamps.binary_search(&(id, wall)).is_ok());
                if seen { Turn::Repeated } else { Turn::Behind }
            }
            _ => Turn::Due,
        }
    }

    /// Whether `id` is due, or so little ahead that it is surely from the same counter.
    pub(super) fn is_near(&self, id: u64) -> bool {
        self.highest.is_some_and(|highest| (highest + 1..=highest + 1 + SMALL_HOLE).contains(&id))
            || self.awaiting(id).is_some()
    }

    /// Takes the id of an unknown element: it leaves no hole, and may still come on a known one.
    pub(super) fn excuse(&mut self, id: u64) {
        if self.highest.is_some_and(|highest| id == highest.max(self.excused) + 1) {
            self.excused = id;
        } else if let Some(index) = self.awaiting(id) {
            self.awaited.remove(index);
        }
    }

    pub(super) fn see(&mut self, id: u64, wall: Option<Nanos>, position: Position) {
        let next = self.highest.map_or(id, |highest| highest.max(self.excused) + 1);
        if id > next {
            self.holes += 1;
            if id - next <= SMALL_HOLE && self.awaited.len() < MAX_AWAITED {
                self.awaited.extend((next..id).map(|id| (id, position)));
            } else {
                self.missing += id - next;
            }
        } else if let Some(index) = self.awaiting(id) {
            self.awaited.remove(index);
        }
        self.highest = self.highest.max(Some(id));
        if let Some(wall) = wall {
            if self.stamps.len() == REMEMBERED {
                self.stamps.swap_remove_front(1);
            }
            if self.stamps.back().is_none_or(|&(last, _)| last < id) {
                self.stamps.push_back((id, wall));
            } else {
                let index = self.stamps.partition_point(|&(earlier, _)| earlier < id);
                self.stamps.insert(index, (id, wall));
            }
        }
    }

    pub(super) fn highest(&self) -> Option<u64> {
        self.highest
    }

    pub(super) fn last_stamp(&self) -> Option<Nanos> {
        self.stamps.back().map(|&(_, wall)| wall)
    }

    /// How many holes there have been, including those that were filled later.
    pub(super) fn holes(&self) -> u64 {
        self.holes
    }

    /// How many ids large holes have held since the last call.
    pub(super) fn take_missing(&mut self) -> u64 {
        std::mem::take(&mut self.missing)
    }

    /// The place of an id that is no longer expected; at the end of the input none is.
    pub(super) fn take_overdue(&mut self, at_end: bool) -> Option<Position> {
        let &(id, position) = self.awaited.front()?;
        (at_end || Some(id + PATIENCE) < self.highest).then(|| {
            self.awaited.pop_front();
            position
        })
    }

    fn awaiting(&self, id: u64) -> Option<usize> {
        self.awaited.iter().position(|&(awaited, _)| awaited == id)
    }
}
