//! Puts hits back in order of time. Tracers drain one CPU's buffer after another.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};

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
    /// Each is in order, and ends earlier than the one before it. That takes about one for each CPU.
    /// Of two hits of the same instant, the one written first is never in a later queue.
    queues: Vec<VecDeque<Hit>>,
    held: usize,
}

impl<Hit> Default for Reorder<Hit> {
    fn default() -> Self {
        Self { queues: Vec::new(), held: 0 }
    }
}

impl<Hit: Timed> Reorder<Hit> {
    /// Takes `hit`, and may give earlier ones to `release`.
    #[inline]
    pub(crate) fn push(&mut self, hit: Hit, release: impl FnMut(Hit)) {
        let ends_later = |queue: &VecDeque<Hit>| queue.back().map(Hit::time) > Some(hit.time());
        let index = self.queues.partition_point(ends_later);
        match self.queues.get_mut(index) {
            Some(queue) => queue.push_back(hit),
            None => self.queues.push([hit].into()),
        }
        self.held += 1;
        if self.held == 2 * WINDOW {
            self.release(Nanos::MAX, WINDOW, release);
        }
    }

    /// Releases the hits up to and including `time`.
    pub(crate) fn release_until(&mut self, time: Nanos, release: impl FnMut(Hit)) {
        self.release(time, 0, release);
    }

    pub(crate) fn flush(&mut self, release: impl FnMut(Hit)) {
        self.release_until(Nanos::MAX, release);
    }

    /// Merges the queues up to `until`, or to where only `keep` hits are left.
    fn release(&mut self, until: Nanos, keep: usize, mut release: impl FnMut(Hit)) {
        let first_of = |queue: &VecDeque<Hit>, index| Some(Reverse((queue.front()?.time(), index)));
        let mut firsts: BinaryHeap<_> =
            self.queues.iter().zip(0..).filter_map(|(queue, at)| first_of(queue, at)).collect();
        while self.held > keep
            && let Some(mut earliest) = firsts.peek_mut().filter(|first| first.0.0 <= until)
        {
            let index: usize = earliest.0.1;
            let queue = &mut self.queues[index];
            queue.pop_front().into_iter().for_each(&mut release);
            self.held -= 1;
            match first_of(queue, index) {
                Some(next) => *earliest = next,
                None => drop(PeekMut::pop(earliest)),
            }
        }
        self.queues.retain_mut(|queue| {
            if queue.len() < queue.capacity() / 16 {
                queue.shrink_to_fit();
            }
            !queue.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A time, and the place in which it was written.
    impl Timed for (Nanos, usize) {
        fn time(&self) -> Nanos {
            self.0
        }
    }

    #[test]
    fn blocks_of_a_window_written_backwards_come_out_in_order() {
        let (window, mut order, mut times) = (WINDOW as Nanos, Reorder::default(), Vec::new());
        let blocks = (0..4).flat_map(|block| (7 + block * window..7 + (block + 1) * window).rev());
        for time in (0..7).chain(blocks) {
            order.push((time, 0), |(time, _)| times.push(time));
            assert!(order.held < 2 * WINDOW);
        }
        order.flush(|(time, _)| times.push(time));
        assert!(times.into_iter().eq(0..7 + 4 * window));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn releasing_agrees_with_a_stable_sort(
            batches in prop::collection::vec((prop::collection::vec(0..12_i64, 0..20), 0..12_i64), 1..6)
        ) {
            let (mut order, mut held, mut places) = (Reorder::default(), Vec::new(), 0..);
            for (times, until) in batches {
                for hit in times.into_iter().zip(&mut places) {
                    order.push(hit, drop);
                    held.push(hit);
                }
                let mut released = Vec::new();
                order.release_until(until, |hit| released.push(hit));
                held.sort_unstable();
                let due: Vec<_> = held.extract_if(.., |hit| hit.0 <= until).collect();
                prop_assert_eq!(released, due);
            }
        }
    }
}
