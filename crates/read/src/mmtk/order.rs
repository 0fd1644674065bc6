//! Puts hits back in order of time. Tracers drain one CPU's buffer after another.

use super::event::Hit;

/// A hit may come this many places late. bpftrace's default buffer holds about 6,000 a CPU.
const WINDOW: usize = 1 << 17;

/// Holds hits back by count alone, since a tracer that stalls can be any length of time behind.
#[derive(Debug, Default)]
pub(crate) struct Reorder {
    held: Vec<Hit>,
}

impl Reorder {
    /// Takes `hit`, and may give earlier ones to `release`.
    #[inline]
    pub(crate) fn push(&mut self, hit: Hit, release: impl FnMut(Hit)) {
        self.held.push(hit);
        if self.held.len() == 2 * WINDOW {
            self.release_earliest(WINDOW, release);
        }
    }

    pub(crate) fn flush(&mut self, release: impl FnMut(Hit)) {
        self.release_earliest(self.held.len(), release);
    }

    fn release_earliest(&mut self, count: usize, release: impl FnMut(Hit)) {
        // Stable, so that hits of the same instant stay in the order written.
        self.held.sort_by_key(|hit| hit.time);
        self.held.drain(..count).for_each(release);
    }
}

#[cfg(test)]
mod tests {
    use gcscope_model::{Names, Nanos, Position};

    use super::*;
    use crate::mmtk::event::Event;

    #[test]
    fn blocks_of_a_window_written_backwards_come_out_in_order() {
        let position = Position::line(Names::default().intern(b"x"), 1);
        let (window, mut order, mut times) = (WINDOW as Nanos, Reorder::default(), Vec::new());
        let blocks = (0..4).flat_map(|block| (7 + block * window..7 + (block + 1) * window).rev());
        for time in (0..7).chain(blocks) {
            let hit = Hit { time, thread: 1, position, event: Event::Requested };
            order.push(hit, |hit| times.push(hit.time));
            assert!(order.held.len() < 2 * WINDOW);
        }
        order.flush(|hit| times.push(hit.time));
        assert!(times.into_iter().eq(0..7 + 4 * window));
    }
}
