//! Exact percentiles of the pause time in a window, over every position that the window can take.
//!
//! As a window slides, its pause time rises, falls or holds steady by a nanosecond a nanosecond,
//! and changes course only where one of its ends meets an end of a pause. That gives four pieces a
//! pause, among which a radix selection finds any rank in linear time.

use gcscope_model::{Interval, Nanos};

use crate::cover::Cover;

const RADIX_BITS: u32 = 12;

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
    let ranks =
        thousandths.map(|share| crate::durations::nearest_rank(positions as u64, share) as i64);
    let every_piece = |visit: &mut dyn FnMut(Piece)| {
        stretches().for_each(|&stretch| slide(paused, stretch, length, &mut *visit));
    };
    Some(select(&every_piece, 0, worst, ranks))
}

/// Slides a window through `stretch`.
fn slide(paused: &Cover, stretch: Interval, length: Nanos, visit: &mut dyn FnMut(Piece)) {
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

type Pieces<'a> = &'a dyn Fn(&mut dyn FnMut(Piece));

/// The amounts at `ranks`, counted from 1, among pieces that all lie from `least` to `most`.
fn select<const N: usize>(
    pieces: Pieces<'_>,
    least: Nanos,
    most: Nanos,
    ranks: [i64; N],
) -> [Nanos; N] {
    let shift = (Nanos::BITS - (most - least).leading_zeros()).saturating_sub(RADIX_BITS);
    let counts = histogram(pieces, least, most, shift);
    let buckets = ranks.map(|mut rank| {
        let holds_rank = |&count: &i64| {
            let holds = rank <= count;
            rank -= if holds { 0 } else { count };
            holds
        };
        let bucket = counts.iter().position(holds_rank).unwrap_or(0);
        let first = least + ((bucket as Nanos) << shift);
        (first, most.min(first.saturating_add((1 << shift) - 1)), rank)
    });
    if shift == 0 {
        return buckets.map(|(amount, ..)| amount);
    }
    let mut narrowed: [Vec<Piece>; N] = std::array::from_fn(|_| Vec::new());
    pieces(&mut |piece| {
        for (kept, &(first, last, _)) in narrowed.iter_mut().zip(&buckets) {
            if piece.least <= last && first <= piece.most {
                kept.push(Piece {
                    least: piece.least.max(first),
                    most: piece.most.min(last),
                    ..piece
                });
            }
        }
    });
    std::array::from_fn(|index| {
        let (first, last, rank) = buckets[index];
        select(&|visit| narrowed[index].iter().copied().for_each(visit), first, last, [rank])[0]
    })
}

/// How many windows fall in each bucket of `1 << shift` amounts, counted from `least`.
fn histogram(pieces: Pieces<'_>, least: Nanos, most: Nanos, shift: u32) -> Vec<i64> {
    let buckets = ((most - least) >> shift) as usize + 1;
    let mut counts = vec![0; buckets];
    // Where the number of pieces that cross whole buckets changes.
    let mut crossings = vec![0_i64; buckets];
    pieces(&mut |piece| {
        let (low, high) = (piece.least - least, piece.most - least);
        let (first, last) = ((low >> shift) as usize, (high >> shift) as usize);
        if first == last {
            counts[first] += (high - low + 1) * piece.positions;
        } else {
            counts[first] += ((first as Nanos + 1) << shift) - low;
            counts[last] += high - ((last as Nanos) << shift) + 1;
            crossings[first + 1] += 1;
            crossings[last] -= 1;
        }
    });
    let mut crossing = 0;
    for (count, change) in counts.iter_mut().zip(crossings) {
        crossing += change;
        *count += crossing << shift;
    }
    counts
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

        /// At a scale of 211, amounts pass the radix and selection takes two rounds.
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
