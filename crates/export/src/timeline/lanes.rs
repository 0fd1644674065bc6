//! Spreads slices that overlap over tracks of one name, since a track can only nest them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;

use gcscope_model::{Extent, GcId, Interval, Nanos};

use super::canvas::Track;
use super::pen::Pen;

/// Keeps the search for a parent short, however many slices overlap.
const MAX_LANES_WITH_PARENTS: usize = 64;

/// A slice lies inside another only if that one has the same cycle and less depth.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Nesting {
    pub(super) cycle: Option<GcId>,
    pub(super) depth: u8,
}

#[derive(Default)]
struct Lanes {
    /// For each lane, the slices that may still be open with their ends, the outermost first.
    open: Vec<Vec<(Nanos, Nesting)>>,
    busy_until: BinaryHeap<Reverse<(Nanos, usize)>>,
    free: BinaryHeap<Reverse<usize>>,
}

impl Lanes {
    /// The lane for the next slice in order of starts.
    fn place(&mut self, at: Interval, nesting: Nesting) -> usize {
        while let Some(&Reverse((_, lane))) = self.busy_until.peek().filter(|b| b.0.0 <= at.start) {
            self.busy_until.pop();
            self.open[lane].clear();
            self.free.push(Reverse(lane));
        }
        let lane = self.lane_of_parent(at, nesting).unwrap_or_else(|| {
            let lane = self.free.pop().map_or(self.open.len(), |Reverse(lane)| lane);
            self.open.resize_with(self.open.len().max(lane + 1), Vec::new);
            self.busy_until.push(Reverse((at.end, lane)));
            lane
        });
        self.open[lane].push((at.end, nesting));
        lane
    }

    fn lane_of_parent(&mut self, at: Interval, nesting: Nesting) -> Option<usize> {
        self.open.iter_mut().take(MAX_LANES_WITH_PARENTS).position(|open| {
            while open.pop_if(|(end, _)| *end <= at.start).is_some() {}
            open.last().is_some_and(|&(end, parent)| {
                at.end <= end && parent.cycle == nesting.cycle && parent.depth < nesting.depth
            })
        })
    }
}

/// Gives each of `rows` a place on a track called `name`, and has `draw` draw it there. Those
/// without a start go end to end on a track that says so.
pub(super) fn spread<Row>(
    pen: &mut Pen<'_, '_>,
    name: &str,
    rows: impl IntoIterator<Item = (Extent, Nesting, Row)>,
    mut draw: impl FnMut(&mut Pen<'_, '_>, Track, Interval, Row) -> io::Result<()>,
) -> io::Result<()> {
    let (mut timed, mut untimed) = (Vec::new(), Vec::new());
    for (extent, nesting, row) in rows {
        match extent.interval() {
            Some(at) => timed.push((at, nesting, row)),
            None => untimed.push((extent.duration, row)),
        }
    }
    timed.sort_by_key(|(at, nesting, _)| (at.start, Reverse(at.end), nesting.depth));
    let (mut lanes, mut tracks) = (Lanes::default(), Vec::new());
    for (at, nesting, row) in timed {
        let lane = lanes.place(at, nesting);
        if lane == tracks.len() {
            tracks.push(pen.track(name)?);
        }
        draw(pen, tracks[lane], at, row)?;
    }
    if !untimed.is_empty() {
        let track = pen.track(&format!("{name} (no timestamps: end to end)"))?;
        let mut at = Interval::new(pen.origin, pen.origin);
        for (duration, row) in untimed {
            at = Interval::new(at.end, at.end.saturating_add(duration));
            draw(pen, track, at, row)?;
        }
    }
    Ok(())
}

/// The extent of an `interval`.
pub(super) fn extent_of(interval: Interval) -> Extent {
    Extent::starting_at(Some(interval.start), interval.length())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn slices_that_share_a_lane_are_apart_or_parent_and_child(
            mut slices in prop::collection::vec((0..40_i64, 0..20_i64, 0..3_u8, 0..2_u32), 0..40)
        ) {
            slices.sort_by_key(|&(start, length, depth, _)| (start, Reverse(length), depth));
            let (mut lanes, mut placed) = (Lanes::default(), Vec::<(usize, Interval, Nesting)>::new());
            for (start, length, depth, cycle) in slices {
                let at = Interval::new(start, start + length);
                let nesting = Nesting { cycle: Some(GcId(cycle)), depth };
                let lane = lanes.place(at, nesting);
                let open = placed.iter().filter(|(_, earlier, _)| earlier.end > start);
                let has_parent = open.clone().any(|(other, ..)| *other == lane);
                prop_assert!(has_parent || lane <= open.clone().count());
                for (_, outer, parent) in open.filter(|(other, ..)| *other == lane) {
                    prop_assert!(at.end <= outer.end);
                    prop_assert!(parent.depth < depth && parent.cycle == nesting.cycle);
                }
                placed.push((lane, at, nesting));
            }
        }
    }
}
