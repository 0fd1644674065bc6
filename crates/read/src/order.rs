//! Puts hits back in order of time. Tracers drain one CPU's buffer after another.

use gcscope_model::Nanos;

/// A hit may come this many places late. bpftrace's default buffer holds about 6,000 a CPU.
const WINDOW: usize = 1 << 17;

pub(crate) trait Timed {
    fn time(&self) -> Nanos;
}

/// Unless told that none earlier will follow, holds hits back by count alone, since a tracer that
/// stalls can be any length of time behind.
#[derive(Debug)]
pub(crate) struct Reorder<Hit> {
    held: Vec<Hit>,
}

impl<Hit> Default for Reorder<Hit> {
    fn default() -> Self {
        Self { held: Vec::new() }
    }
}

impl<Hit: Timed> Reorder<Hit> {
    /// Takes `hit`, and may give earlier ones to `release`.
    #[inline]
    pub(crate) fn push(&mut self, hit: Hit, release: impl FnMut(Hit)) {
        self.held.push(hit);
        if self.held.len() == 2 * WINDOW {
            self.sort();
            self.held.drain(..WINDOW).for_each(release);
        }
    }

    /// Releases the hits up to and including `time`.
    pub(crate) fn release_until(&mut self, time: Nanos, release: impl FnMut(Hit)) {
        self.sort();
        let count = self.held.partition_point(|hit| hit.time() <= time);
        self.held.drain(..count).for_each(release);
    }

    pub(crate) fn flush(&mut self, release: impl FnMut(Hit)) {
        self.release_until(Nanos::MAX, release);
    }

    fn sort(&mut self) {
        // Stable, so that hits of the same instant stay in the order written.
        self.held.sort_by_key(Timed::time);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Timed for Nanos {
        fn time(&self) -> Nanos {
            *self
        }
    }

    #[test]
    fn blocks_of_a_window_written_backwards_come_out_in_order() {
        let (window, mut order, mut times) = (WINDOW as Nanos, Reorder::default(), Vec::new());
        let blocks = (0..4).flat_map(|block| (7 + block * window..7 + (block + 1) * window).rev());
        for time in (0..7).chain(blocks) {
            order.push(time, |time| times.push(time));
            assert!(order.held.len() < 2 * WINDOW);
        }
        order.flush(|time| times.push(time));
        assert!(times.into_iter().eq(0..7 + 4 * window));
    }
}
