//! Tells a live set that keeps growing from one that grew and levelled off.
//!
//! Use after any collection bounds the live set from above. So the floor at a moment, the least use
//! from then on, rises only if what a later collection of the old generation could not free was not
//! yet there. Garbage that is waiting to be collected does not raise it.

use gcscope_model::{HeapSample, Nanos};

use super::context::Context;
use super::occupancy::held;
use gcscope_model::figures::{bytes, duration};

/// The least rise that matters, as a share of the heap.
pub(super) const MIN_GROWTH: f64 = 0.1;
/// Windows are cut into thirds and quarters of this.
const SLICES: usize = 48;

/// The sample that sets the floor at the start of each slice of a run, and at its end.
pub(super) struct Floor(Vec<HeapSample>);

/// A steady rise of the floor.
#[derive(Clone, Copy)]
pub(super) struct Growth {
    pub(super) first: HeapSample,
    pub(super) middle: HeapSample,
    pub(super) last: HeapSample,
}

impl Growth {
    pub(super) fn bytes(self) -> u64 {
        held(self.last).saturating_sub(held(self.first))
    }

    pub(super) fn length(self) -> Option<Nanos> {
        Some(self.last.end?.saturating_sub(self.first.end?))
    }

    /// `from 3.00 MiB to 61.0 MiB in 3.19 s`
    pub(super) fn describe(self) -> String {
        let [from, to] = [self.first, self.last].map(|sample| bytes(held(sample)));
        let during = self.length().map(|length| format!(" in {}", duration(length)));
        format!("from {from} to {to}{}", during.unwrap_or_default())
    }
}

impl Floor {
    /// The floor up to `last`. What is freed later counts only `with_sequel`.
    pub(super) fn up_to(run: &Context<'_>, last: HeapSample, with_sequel: bool) -> Option<Self> {
        let all = || run.view.samples().enumerate();
        // Without timestamps, collections stand in for time.
        let along = |index: usize, sample: HeapSample| sample.end.unwrap_or(index as Nanos);
        let index_of_last = || all().position(|(_, sample)| sample == last);
        let end = last.end.or_else(|| Some(index_of_last()? as Nanos))?;
        let first = along(0, all().next()?.1);
        // Programs load what they need as they start.
        let start = first + if run.info.started { (end - first) / 10 } else { 0 };
        let scale = SLICES as f64 / Some(end - start).filter(|&length| length > 0)? as f64;

        let mut lowest = [last; SLICES + 1];
        for (index, sample) in all() {
            let time = along(index, sample);
            if time >= start && (with_sequel || time <= end) {
                let slice = &mut lowest[(((time - start) as f64 * scale) as usize).min(SLICES)];
                if held(sample) < held(*slice) {
                    *slice = sample;
                }
            }
        }
        for slice in (0..SLICES).rev() {
            if held(lowest[slice + 1]) < held(lowest[slice]) {
                lowest[slice] = lowest[slice + 1];
            }
        }
        Some(Self(lowest.into()))
    }

    /// The rise over the last `1 / fraction` of the time, however it came.
    pub(super) fn rise(&self, fraction: usize) -> Growth {
        let slices = SLICES / fraction;
        let [first, middle, last] = [slices, slices / 2, 0].map(|back| self.0[SLICES - back]);
        Growth { first, middle, last }
    }

    /// That rise, if it went on in each third of its time, or in the last and two more quarters.
    pub(super) fn steady_rise(&self, fraction: usize) -> Option<Growth> {
        let (growth, slices) = (self.rise(fraction), SLICES / fraction);
        let rises_in = |parts: usize, from_last: usize| {
            let at = |part: usize| held(self.0[SLICES - part * slices / parts]);
            at(from_last) - at(from_last + 1) > growth.bytes() / (3 * parts as u64)
        };
        let in_thirds = (0..3).all(|part| rises_in(3, part));
        let in_quarters = rises_in(4, 0) && (1..4).filter(|&part| rises_in(4, part)).count() >= 2;
        (in_thirds || in_quarters).then_some(growth)
    }
}
