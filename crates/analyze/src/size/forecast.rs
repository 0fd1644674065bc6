//! Replays a run's allocation in a heap of another size. docs/sizing.md has the errors.
//!
//! Each model gives only a ratio to the same replay in the real heap, so what it leaves out, such
//! as options that it does not know, largely cancels.

use std::collections::HashMap;

use gcscope_model::sizing::Pace;
use gcscope_model::{
    CauseKind, Coverage, GcId, MILLISECOND, Nanos, Pause, PauseKind, Signal, Space,
};

use super::demand::{alive_at_start, is_collection};
use super::{MEBIBYTE, with_more_gc};
use crate::range::View;

const MIB: f64 = MEBIBYTE as f64;
/// A long run is replayed in about this many steps.
const MAX_STEPS: usize = 2000;
/// The range of pause time reaches this factor to either side of the estimate.
const SPREAD: f64 = 1.72;

/// What the same work would cost in another heap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// Young, mixed and full ones; or cycles, under a collector without generations.
    pub collections: u64,
    /// The ends of the likely total of pauses. `None` where pauses are too short to be foretold.
    pub pauses: Option<(Nanos, Nanos)>,
    /// The likeliest share of time, as in [`Sizing::overhead`](super::Sizing::overhead).
    pub overhead: Option<f64>,
}

/// Some collections in a row. Sizes are in bytes.
#[derive(Clone, Copy, Default)]
struct Step {
    collections: f64,
    allocated: f64,
    /// What the last collection before them left, without what later ones show to be garbage.
    kept: f64,
    committed: f64,
    /// The size of the young generation, or the heap's goal.
    room: f64,
}

/// Some pauses, and their total in nanoseconds.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: f64,
    time: f64,
}

pub(super) struct Model {
    pace: Pace,
    /// The real heap.
    now: f64,
    /// It started smaller than that.
    grows: bool,
    /// The steps begin with the process.
    from_start: bool,
    steps: Vec<Step>,
    /// The full collections that a lack of room forced.
    forced: Tally,
    /// Those that the program or its classes set off, whatever the heap.
    requested: Tally,
    /// All other collections, with the pauses of concurrent cycles.
    usual: Tally,
    /// How pause time follows their count: 1 if each costs the same, and less where they mostly
    /// copy data that would be copied anyway.
    exponent: f64,
    /// What forced full collections left on average, and the most that any collection left.
    live: f64,
    highest: f64,
    workers: f64,
}

impl Model {
    pub(super) fn new(view: &View<'_>, pace: Pace, now: u64) -> Option<Self> {
        let info = &view.trace.info;
        (info.coverage.get(Signal::Pauses) == Coverage::Complete).then_some(())?;
        let (steps, highest) = steps(view, pace)?;
        let now = now as f64;
        let grows = steps.iter().any(|step| step.committed < 0.8 * now);
        let young = steps.iter().map(|step| step.room / now).fold(0.0, f64::max);
        // An option has fixed the young generation, and what becomes of that is unknown.
        if pace == Pace::ThirdOfHeap && (young > 0.36 || young < 0.18 && !grows) {
            return None;
        }
        let mut model = Self {
            pace,
            now,
            grows,
            from_start: info.started && view.span == info.span,
            steps,
            forced: Tally::default(),
            requested: Tally::default(),
            usual: Tally::default(),
            exponent: 1.0,
            live: 0.0,
            highest,
            workers: f64::from(info.parallel_workers.unwrap_or(1).clamp(1, 8)),
        };
        model.count_pauses(view);
        (model.usual.count >= 2.0).then_some(model)
    }

    fn count_pauses(&mut self, view: &View<'_>) {
        let whole = view.heap().filter(|(sample, _)| sample.follows_old_collection);
        let left: HashMap<GcId, u64> =
            whole.filter_map(|(it, _)| Some((it.cycle?, it.after))).collect();
        let mut young = Vec::new();
        for pause in view.trace.pauses.rows().iter().filter(|it| view.holds(it.extent.start)) {
            let counted =
                if self.pace == Pace::Goal { PauseKind::FinalMark } else { PauseKind::Young };
            let (tally, counts) = match pause.kind {
                _ if is_requested(&pause)
                    && (pause.kind == PauseKind::Full || self.pace == Pace::Goal) =>
                {
                    (&mut self.requested, pause.kind != PauseKind::InitialMark)
                }
                PauseKind::Full => {
                    self.live +=
                        pause.cycle.and_then(|id| left.get(&id)).map_or(0.0, |&it| it as f64);
                    (&mut self.forced, true)
                }
                kind => (&mut self.usual, kind == counted || kind == PauseKind::Mixed),
            };
            tally.count += f64::from(counts);
            tally.time += pause.extent.duration as f64;
            young.extend((pause.kind == PauseKind::Young).then_some(pause.extent.duration));
        }
        self.live /= self.forced.count.max(1.0);
        young.sort_unstable();
        if let Some(&shortest) = young.get(young.len() / 10) {
            let fixed = shortest as f64 * self.usual.count / self.usual.time.max(1.0);
            self.exponent = 0.25 + 0.75 * fixed.min(1.0);
        }
    }

    /// `overhead` is the real run's.
    pub(super) fn forecast(&self, heap: u64, overhead: Option<f64>) -> Option<Forecast> {
        let heap = heap as f64;
        let ratio = match self.pace {
            Pace::ThirdOfHeap => self.in_third(heap) / self.in_third(self.now),
            Pace::FreeRoom => self.in_free_room(heap) / self.in_free_room(self.now),
            Pace::Goal => self.under_limit(heap)?,
        };
        let ratio = Some(ratio).filter(|ratio| ratio.is_finite())?;
        let forced = self.forced_in(heap);
        // A forced full collection takes the place of a young one.
        let usual = ((self.usual.count + self.forced.count) * ratio - forced.count).max(0.0);
        let usual_time = self.usual.time * (usual / self.usual.count).powf(self.exponent);
        let time = usual_time + forced.time + self.requested.time;
        let real_time = self.usual.time + self.forced.time + self.requested.time;
        Some(Forecast {
            collections: (usual + forced.count + self.requested.count).round() as u64,
            pauses: (self.pace != Pace::Goal)
                .then_some(((time / SPREAD) as Nanos, (time * SPREAD) as Nanos)),
            overhead: overhead.map(|share| with_more_gc(share, time / real_time.max(1.0))),
        })
    }

    fn in_third(&self, heap: f64) -> f64 {
        let factor = |step: &Step| match self.grows && step.room < 0.2 * self.now {
            // It was smaller than it could be, so only a lower limit changes it.
            true => (step.room / (0.3 * heap)).max(1.0),
            false => (self.now / heap).powf(0.95),
        };
        self.steps.iter().map(|step| step.collections * factor(step)).sum()
    }

    /// The young generation takes what is free but a reserve, within limits. In a new process it
    /// starts small, and grows as the collector learns that its pauses are short: slowly while much
    /// of what is allocated survives, and fast once little does.
    fn in_free_room(&self, heap: f64) -> f64 {
        const FIRST: f64 = 15.0 * MIB;
        const SLOW_GROWTH: f64 = 1.22;
        const FAST_GROWTH: f64 = 3.0;
        const MUCH: f64 = 0.05;
        let (mut collections, mut learned) = (0.0, FIRST);
        for (index, step) in self.steps.iter().enumerate() {
            let survived = self.steps.get(index + 1).map_or(0.0, |next| next.kept - step.kept);
            let is_fast = survived <= MUCH * step.allocated;
            let size = match self.grows {
                true if step.committed < 0.9 * self.now => heap.min(step.committed),
                true => heap.min((heap * self.now).sqrt()),
                false => heap,
            };
            let room = (0.9 * size - step.kept).clamp(0.1 * size, 0.6 * size);
            let mut left = step.allocated;
            while left > 0.0 {
                let allowed = learned.max(0.05 * size);
                let (young, taken) = match self.from_start && allowed < room {
                    true => (allowed, left.min(allowed)),
                    false => (room, left),
                };
                collections += taken / young;
                left -= taken;
                learned = match is_fast {
                    true => allowed * FAST_GROWTH.powf(taken / young),
                    false => learned * SLOW_GROWTH.powf(taken / young),
                };
            }
        }
        collections
    }

    /// How many times as often a soft limit of `heap` makes it collect.
    fn under_limit(&self, heap: f64) -> Option<f64> {
        // The limit covers the runtime's own memory, and some is kept spare.
        let cap = 0.94 * heap - 5.0 * MIB;
        // A goal that is not about twice the live data may be a limit's, and follow a higher one.
        let is_usual = |it: &&Step| (1.8..3.2).contains(&(it.room / it.kept.max(2.0 * MIB)));
        let is_usual = self.steps.iter().filter(is_usual).count() * 2 > self.steps.len();
        (is_usual || heap <= 1.1 * self.now + 8.0 * MIB).then_some(())?;
        let factor = |step: &Step| {
            let room = |goal: f64| (goal - step.kept).max(0.15 * step.kept).max(MIB);
            room(step.room) / room(step.room.min(cap))
        };
        let sum = |weight: &dyn Fn(&Step) -> f64| -> f64 {
            self.steps.iter().map(|step| step.collections * weight(step)).sum()
        };
        Some(sum(&factor) / sum(&|_| 1.0))
    }

    /// Full collections come each time that promoted objects have filled the old generation.
    fn forced_in(&self, heap: f64) -> Tally {
        /// What one thread takes to compact a byte, where the run does not show it.
        const COST: f64 = 3.0 * MILLISECOND as f64 / MIB;
        let old = |heap: f64| heap * if self.pace == Pace::ThirdOfHeap { 2.0 / 3.0 } else { 0.9 };
        let free = |heap: f64| (old(heap) - self.live).max(0.01 * heap);
        // An old generation that starts small is collected on its way up, whatever its limit.
        if self.forced.count > 0.0 && !(self.grows && self.highest < 0.5 * self.now) {
            let factor = free(self.now) / free(heap);
            return Tally { count: self.forced.count * factor, time: self.forced.time * factor };
        }
        let overflows =
            self.pace == Pace::ThirdOfHeap && self.highest > old(heap) && heap < self.now;
        let more = if overflows { self.highest / old(heap) } else { 0.0 };
        let time = self.forced.time + more * old(heap) * COST / self.workers;
        Tally { count: self.forced.count + more, time }
    }
}

fn is_requested(pause: &Pause) -> bool {
    use CauseKind::*;
    pause
        .cause
        .is_some_and(|it| matches!(it.kind, Explicit | Tooling | Periodic | Metaspace | CodeCache))
}

/// The steps, and the most that a collection left.
fn steps(view: &View<'_>, pace: Pace) -> Option<(Vec<Step>, f64)> {
    let is_collection = is_collection(view);
    let (mut steps, mut next) = (Vec::new(), Step::default());
    let mut last = (view.trace.info.started && view.span == view.trace.info.span).then_some(0);
    let mut highest = 0;
    for (sample, spaces) in view.heap() {
        let before = last.replace(sample.after).unwrap_or(sample.after);
        next.allocated += sample.before.saturating_sub(before) as f64;
        if is_collection(sample) {
            let committed = sample.committed.map(u64::from);
            let young =
                spaces.clone().find(|it| it.space == Space::Young).and_then(|it| it.capacity);
            let room = match pace {
                Pace::Goal => sample.goal.map_or(sample.peak, u64::from),
                _ => young.map(u64::from).or(committed.map(|all| all / 10 * 3))?,
            };
            let committed = committed.unwrap_or(room) as f64;
            steps.push(Step { collections: 1.0, committed, room: room as f64, ..next });
            next = Step { kept: alive_at_start(sample) as f64, ..Step::default() };
            highest = highest.max(sample.after);
        }
    }
    if pace == Pace::FreeRoom {
        let mut lowest = f64::MAX;
        for step in steps.iter_mut().rev() {
            lowest = lowest.min(step.kept);
            step.kept = lowest;
        }
    }
    let join = |some: &[Step]| Step {
        collections: some.len() as f64,
        allocated: some.iter().map(|step| step.allocated).sum(),
        ..some[some.len() / 2]
    };
    Some((steps.chunks(steps.len() / MAX_STEPS + 1).map(join).collect(), highest as f64))
}
