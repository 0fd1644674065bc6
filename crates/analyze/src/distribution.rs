//! Exact percentiles of the pause time in a window, over every position that the window can take.
//!
//! As a window slides, its pause time rises, falls or holds steady by a nanosecond a nanosecond,
//! and changes course only where one of its ends meets an end of a pause. That gives two plateaus a
//! pause, among which a radix selection finds any rank in linear time.

use gcscope_model::{Interval, IntervalSet, Nanos};

use crate::durations::nearest_rank;

/// A stretch in which the amount of pause holds steady, as what it and the slopes on either side
/// add to the number of windows that hold each amount.
#[derive(Clone, Copy, Debug)]
struct Plateau {
    amount: Nanos,
    at_amount: i64,
    at_each_greater: i64,
}

impl Plateau {
    /// It lasts for `positions`, perhaps none, between the slopes `before` and `after`.
    ///
    /// A slope puts one window at each amount that it crosses. Its lower plateau adds that for all
    /// amounts from there up, and its upper one takes away those that it did not reach.
    #[inline]
    fn new(amount: Nanos, before: i64, positions: i64, after: i64) -> Self {
        let at_amount = positions + i64::from(after == 1) - i64::from(before == 1);
        Self { amount, at_amount, at_each_greater: after - before }
    }
}

/// For each share in `thousandths`, the least pause time that this share of windows of `length`
/// stays within. Windows lie wholly in `observed`; `None` if none fits. `worst` is the most pause
/// that any window holds.
pub(crate) fn percentiles<const N: usize>(
    paused: &IntervalSet,
    observed: &IntervalSet,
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
        at_each: 0,
        rank: nearest_rank(positions as u64, share) as i64,
    });
    // More buckets mean fewer rounds, but should not outnumber the plateaus by much.
    let radix_bits = paused.intervals().len().max(1).ilog2().clamp(6, 15);
    loop {
        let mut histograms: Vec<Histogram> = Vec::new();
        for search in searches.iter().filter(|search| search.least < search.most) {
            if histograms.iter().all(|histogram| histogram.range.least != search.least) {
                histograms.push(Histogram::new(*search, radix_bits));
            }
        }
        if histograms.is_empty() {
            return Some(searches.map(|search| search.least));
        }
        for &stretch in stretches() {
            slide(paused, stretch, length, |plateau| {
                histograms.iter_mut().for_each(|histogram| histogram.add(plateau))
            });
        }
        for search in searches.iter_mut().filter(|search| search.least < search.most) {
            if let Some(histogram) =
                histograms.iter().find(|histogram| histogram.range.least == search.least)
            {
                *search = histogram.narrow(search.rank);
            }
        }
    }
}

/// Slides a window through `stretch`.
fn slide(paused: &IntervalSet, stretch: Interval, length: Nanos, mut visit: impl FnMut(Plateau)) {
    let mut window = Window::at(paused.intervals(), stretch, length);
    let mut inside = paused.length_in(Interval::new(stretch.start, stretch.start + length));
    let mut before = 0;
    let mut steady = if window.slope() == 0 { window.advance() } else { 0 };
    while window.start < window.last_start {
        let after = window.slope();
        visit(Plateau::new(inside, before, steady, after));
        (inside, before) = (inside + after * window.advance(), after);
        steady = window.advance();
    }
    visit(Plateau::new(inside, before, steady + 1, 0));
}

/// A sliding window. Each of its ends counts the starts and ends of pauses that it has passed.
struct Window<'a> {
    pauses: &'a [Interval],
    length: Nanos,
    start: Nanos,
    last_start: Nanos,
    back: usize,
    front: usize,
}

impl<'a> Window<'a> {
    fn at(pauses: &'a [Interval], stretch: Interval, length: Nanos) -> Self {
        let passed_at = |time| {
            pauses.partition_point(|pause| pause.start <= time)
                + pauses.partition_point(|pause| pause.end <= time)
        };
        let (start, last_start) = (stretch.start, stretch.end - length);
        Self {
            pauses,
            length,
            start,
            last_start,
            back: passed_at(start),
            front: passed_at(start + length),
        }
    }

    #[inline]
    fn slope(&self) -> i64 {
        (self.front % 2) as i64 - (self.back % 2) as i64
    }

    /// Slides until one end passes one edge, so that plateaus and slopes alternate. Returns how far.
    #[inline]
    fn advance(&mut self) -> Nanos {
        let next_edge = |passed: usize| match self.pauses.get(passed / 2) {
            Some(pause) => *if passed.is_multiple_of(2) { &pause.start } else { &pause.end },
            None => Nanos::MAX,
        };
        let (back, front) = (next_edge(self.back), next_edge(self.front) - self.length);
        self.back += usize::from(back < front);
        self.front += usize::from(back >= front);
        let start = back.min(front).min(self.last_start);
        start - std::mem::replace(&mut self.start, start)
    }
}

/// The amount sought has `rank`, counted from 1, among those from `least` to `most`.
#[derive(Clone, Copy, Debug)]
struct Search {
    least: Nanos,
    most: Nanos,
    /// The windows that plateaus below `least` put at each of these amounts.
    at_each: i64,
    rank: i64,
}

/// Counts the windows whose amounts lie in a search's range, in buckets of `1 << shift` amounts.
struct Histogram {
    range: Search,
    shift: u32,
    /// What the plateaus in each bucket add to it, and to each amount in later ones. These sums may
    /// wrap on their way to a count that fits.
    buckets: Vec<(i64, i64)>,
}

impl Histogram {
    fn new(range: Search, radix_bits: u32) -> Self {
        let width = range.most - range.least;
        let shift = (Nanos::BITS - width.leading_zeros()).saturating_sub(radix_bits);
        Self { range, shift, buckets: vec![(0, 0); (width >> shift) as usize + 1] }
    }

    #[inline]
    fn add(&mut self, plateau: Plateau) {
        let offset = plateau.amount - self.range.least;
        let index = usize::try_from(offset >> self.shift).unwrap_or(usize::MAX);
        if let Some((own, later)) = self.buckets.get_mut(index) {
            let greater_amounts = !offset & ((1 << self.shift) - 1);
            *own = own.wrapping_add(plateau.at_amount + plateau.at_each_greater * greater_amounts);
            *later += plateau.at_each_greater;
        }
    }

    /// The search within the one bucket that holds `rank`.
    fn narrow(&self, mut rank: i64) -> Search {
        let Search { mut least, most, mut at_each, .. } = self.range;
        for &(own, later) in &self.buckets[..self.buckets.len() - 1] {
            let count = own.wrapping_add(at_each << self.shift);
            if rank <= count {
                break;
            }
            (least, at_each, rank) = (least + (1 << self.shift), at_each + later, rank - count);
        }
        Search { least, most: most.min(least + (1 << self.shift) - 1), at_each, rank }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mmu::worst_of_length;
    use crate::testing::{SPAN, intervals, seeded};

    const SHARES: [u16; 5] = [1, 500, 900, 990, 1000];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 150, ..seeded() })]

        /// At a scale of 211, selection takes three rounds.
        #[test]
        fn percentiles_are_those_of_every_window_listed(
            pauses in intervals(), lost in intervals(), length in 1..=SPAN, scale in prop::sample::select(vec![1, 211]),
        ) {
            let scaled = |intervals: &[Interval]| -> IntervalSet {
                intervals.iter().map(|interval| Interval::new(interval.start * scale, interval.end * scale)).collect()
            };
            let (span, length) = (Interval::new(0, SPAN * scale), length * scale - scale / 2);
            let paused = scaled(&pauses);
            let observed = IntervalSet::from_iter([span]).without(&scaled(&lost[..lost.len() % 3]));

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
