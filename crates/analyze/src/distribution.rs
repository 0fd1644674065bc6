//! Exact percentiles of the pause time in a window, over every position that the window can take.
//!
//! As a window slides, its pause time rises, falls or holds steady by a nanosecond a nanosecond,
//! and changes course only where one of its ends meets an end of a pause. That gives four pieces a
//! pause, among which a radix selection finds any rank in linear time.

use gcscope_model::{Interval, Nanos};

use crate::cover::Cover;
use crate::durations::nearest_rank;

/// `positions` windows hold each amount of pause from `least` to `most`.
#[derive(Clone, Copy, Debug)]
struct Piece {
    least: Nanos,
    most: Nanos,
    positions: i64,
}

/// For each share in `thousandths`, the least pause time that this share of windows of `length`
/// stays within. Windows lie wholly in `observed`; `None` if none fits. `worst` is the most pause
/// that any window holds.
pub(crate) fn percentiles<const N: usize>(
    paused: &Cover,
    observed: &Cover,
    length: Nanos,
    worst: Nanos,
    thousandths: [u16; N],
) -> Option<[Nanos; N]> {
    let stretches = || observed.intervals().iter().filter(|stretch| stretch.length() >= length);
    let positions: i64 = stretches().map(|stretch| stretch.length() - length + 1).sum();
    if positions == 0 {
        return None;
    }
    let mut searches = thousandths.map(|share| Search {
        least: 0,
        most: worst,
        rank: nearest_rank(positions as u64, share) as i64,
    });
    // More buckets mean fewer rounds, but should not outnumber the pieces by much.
    let radix_bits = paused.intervals().len().max(1).ilog2().clamp(6, 15);
    loop {
        let mut histograms: Vec<Histogram> = Vec::new();
        for search in searches.iter().filter(|search| search.least < search.most) {
            if histograms.iter().all(|histogram| histogram.least != search.least) {
                histograms.push(Histogram::new(search.least, search.most, radix_bits));
            }
        }
        if histograms.is_empty() {
            return Some(searches.map(|search| search.least));
        }
        for &stretch in stretches() {
            slide(paused, stretch, length, |piece| {
                histograms.iter_mut().for_each(|histogram| histogram.add(piece))
            });
        }
        for search in searches.iter_mut().filter(|search| search.least < search.most) {
            if let Some(histogram) =
                histograms.iter().find(|histogram| histogram.least == search.least)
            {
                *search = histogram.narrow(search.rank);
            }
        }
    }
}

/// Slides a window through `stretch`.
fn slide(paused: &Cover, stretch: Interval, length: Nanos, mut visit: impl FnMut(Piece)) {
    let mut back = Edge::at(paused, stretch.start);
    let mut front = Edge::at(paused, stretch.start + length);
    let mut inside = front.paused_before - back.paused_before;
    let mut remaining = stretch.length() - length + 1;
    while remaining > 0 {
        let steps = remaining.min(back.until_change).min(front.until_change);
        let slope = Nanos::from(front.is_in_pause()) - Nanos::from(back.is_in_pause());
        let last = inside + slope * (steps - 1);
        let positions = if slope == 0 { steps } else { 1 };
        visit(Piece { least: inside.min(last), most: inside.max(last), positions });
        inside = last + slope;
        remaining -= steps;
        back.advance(steps);
        front.advance(steps);
    }
}

/// One end of the sliding window.
struct Edge<'a> {
    pauses: &'a [Interval],
    /// How many starts and ends of pauses it has passed.
    passed: usize,
    until_change: Nanos,
    /// Where it began.
    paused_before: Nanos,
}

impl<'a> Edge<'a> {
    fn at(paused: &'a Cover, time: Nanos) -> Self {
        let pauses = paused.intervals();
        let ended = pauses.partition_point(|pause| pause.end <= time);
        let (passed, until_change, begun) = match pauses.get(ended) {
            Some(pause) if pause.start <= time => {
                (2 * ended + 1, pause.end - time, time - pause.start)
            }
            Some(pause) => (2 * ended, pause.start - time, 0),
            None => (2 * ended, Nanos::MAX, 0),
        };
        Self { pauses, passed, until_change, paused_before: paused.length_of_first(ended) + begun }
    }

    #[inline]
    fn is_in_pause(&self) -> bool {
        self.passed % 2 == 1
    }

    #[inline]
    fn advance(&mut self, steps: Nanos) {
        self.until_change -= steps;
        if self.until_change == 0 {
            self.passed += 1;
            let index = self.passed / 2;
            self.until_change = match self.pauses.get(index) {
                Some(pause) if self.is_in_pause() => pause.length(),
                Some(pause) => pause.start - self.pauses[index - 1].end,
                None => Nanos::MAX,
            };
        }
    }
}

/// The amount sought has `rank`, counted from 1, among those from `least` to `most`.
#[derive(Clone, Copy, Debug)]
struct Search {
    least: Nanos,
    most: Nanos,
    rank: i64,
}

/// Counts the windows whose amounts lie from `least` to `most`, in buckets of `1 << shift` amounts.
struct Histogram {
    least: Nanos,
    most: Nanos,
    shift: u32,
    /// A count, and the change in the number of pieces that cross the whole bucket.
    buckets: Vec<(i64, i64)>,
}

impl Histogram {
    fn new(least: Nanos, most: Nanos, radix_bits: u32) -> Self {
        let shift = (Nanos::BITS - (most - least).leading_zeros()).saturating_sub(radix_bits);
        Self { least, most, shift, buckets: vec![(0, 0); ((most - least) >> shift) as usize + 1] }
    }

    #[inline]
    fn add(&mut self, piece: Piece) {
        let low = piece.least.max(self.least) - self.least;
        let high = piece.most.min(self.most) - self.least;
        if low > high {
            return;
        }
        let (first, last) = (low >> self.shift, high >> self.shift);
        if first == last {
            self.buckets[first as usize].0 += (high - low + 1) * piece.positions;
        } else {
            self.buckets[first as usize].0 += ((first + 1) << self.shift) - low;
            self.buckets[first as usize + 1].1 += 1;
            self.buckets[last as usize].0 += high - (last << self.shift) + 1;
            self.buckets[last as usize].1 -= 1;
        }
    }

    /// The search within the one bucket that holds `rank`.
    fn narrow(&self, mut rank: i64) -> Search {
        let (mut least, mut crossing) = (self.least, 0);
        for &(count, change) in &self.buckets[..self.buckets.len() - 1] {
            crossing += change;
            let count = count + (crossing << self.shift);
            if rank <= count {
                break;
            }
            rank -= count;
            least += 1 << self.shift;
        }
        Search { least, most: self.most.min(least + (1 << self.shift) - 1), rank }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cover::testing::{SPAN, intervals, seeded};
    use crate::mmu::worst_of_length;

    const SHARES: [u16; 5] = [1, 500, 900, 990, 1000];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 150, ..seeded() })]

        /// At a scale of 211, selection takes three rounds.
        #[test]
        fn percentiles_are_those_of_every_window_listed(
            pauses in intervals(), lost in intervals(), length in 1..=SPAN, scale in prop::sample::select(vec![1, 211]),
        ) {
            let scaled = |intervals: &[Interval]| -> Cover {
                intervals.iter().map(|interval| Interval::new(interval.start * scale, interval.end * scale)).collect()
            };
            let (span, length) = (Interval::new(0, SPAN * scale), length * scale - scale / 2);
            let paused = scaled(&pauses);
            let observed = Cover::from_iter([span]).without(&scaled(&lost[..lost.len() % 3]));

            let (mut starts, mut ends) = (paused.scan(), paused.scan());
            let positions = observed.intervals().iter().flat_map(|stretch| stretch.start..=stretch.end - length);
            let mut amounts: Vec<Nanos> = positions.map(|start| ends.before(start + length) - starts.before(start)).collect();
            amounts.sort_unstable();
            let expected = (!amounts.is_empty()).then(|| SHARES.map(|share| amounts[(amounts.len() * usize::from(share)).div_ceil(1000) - 1]));

            let worst = worst_of_length(&paused, span, length).paused;
            prop_assert_eq!(percentiles(&paused, &observed, length, worst, SHARES), expected);
        }
    }
}
