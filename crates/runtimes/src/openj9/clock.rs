//! Turns zoneless local timestamps into times that never run backwards.
//!
//! Daylight saving and clock steps move timestamps, but not the intervals and durations that the
//! runtime measures. A stanza that states one is a checkpoint; the stanzas before it are held back
//! and then fitted in between it and the last checkpoint. The same figures place pauses within the
//! millisecond of their timestamps.
//!
//! Time that the process spent frozen in a snapshot is left out, as if the clock had been stepped.

use gcscope_model::{Anchor, MAX_TIME, MILLISECOND, Nanos};

use super::stanza::{Body, Stanza};
use super::words::Collection;

/// A timestamp is taken a little after the moment that was measured.
const JITTER: Nanos = 500 * MILLISECOND;
/// The two clocks may also drift apart by one part in this many.
const DRIFT: Nanos = 1000;

/// A checkpoint that later ones are measured from.
#[derive(Clone, Copy, Debug)]
struct Origin {
    time: Nanos,
    holes: u64,
}

/// What placing some stanzas showed.
#[derive(Debug, Default)]
pub(super) struct Placed {
    /// The first of them whose timestamp, or the one before, is out of order.
    pub(super) went_back: Option<usize>,
    /// The run's first anchor, and one for a step of the clock.
    pub(super) anchors: [Option<Anchor>; 2],
    /// They end with the process being restored from a snapshot.
    pub(super) is_restored: bool,
}

#[derive(Debug, Default)]
pub(super) struct RunClock {
    /// Added to every timestamp, to make up for steps of the clock.
    skew: Nanos,
    latest: Option<Nanos>,
    exclusive: Option<Origin>,
    cycle: Option<Origin>,
    /// When the last exclusive section ended, by its duration.
    resumed: Option<Nanos>,
}

impl RunClock {
    pub(super) fn is_checkpoint(&self, stanza: &Stanza) -> bool {
        match stanza.body {
            Body::ExclusiveStart { .. } | Body::ExclusiveEnd { .. } => true,
            Body::Initialized { restored, .. } => restored,
            // Metronome writes no exclusive sections.
            Body::CycleStart { of, .. } => {
                self.exclusive.is_none() && of.collection == Collection::Global
            }
            _ => false,
        }
    }

    /// Its checkpoints are the starts of cycles, and no pause ends with one.
    pub(super) fn counts_by_cycles(&self) -> bool {
        self.exclusive.is_none() && self.cycle.is_some()
    }

    /// Gives each stanza its time, and trusts the last one that has a timestamp the most.
    pub(super) fn place(&mut self, stanzas: &mut [Stanza]) -> Placed {
        let mut placed = Placed::default();
        let (old_skew, is_first) = (self.skew, self.latest.is_none());
        let last = stanzas.iter().enumerate().rev().find_map(|(index, stanza)| {
            let wall = stanza.wall?;
            if let (Body::Initialized { restored: true, .. }, Some(latest)) =
                (stanza.body, self.latest)
            {
                let time = self.thaw(latest, wall);
                placed.anchors[1] = Some(Anchor::new(time, wall, None));
                placed.is_restored = true;
                return Some((index, time));
            }
            let expected = self.expected(stanza);
            let time = self.fix(wall, expected);
            if self.skew != old_skew {
                placed.anchors[1] = Some(Anchor::new(time, wall, None));
                placed.went_back = (self.skew > old_skew).then_some(index);
            }
            Some((index, self.refine(stanza, time, expected)))
        });
        for (index, stanza) in stanzas.iter_mut().enumerate() {
            match (stanza.wall, last) {
                (_, Some((last, time))) if index == last => self.latest = Some(time),
                (Some(wall), Some((_, limit))) => {
                    let (time, error) = self.fit([wall + old_skew, wall + self.skew], limit);
                    if error > JITTER {
                        placed.went_back = placed.went_back.or(Some(index));
                    }
                    self.latest = Some(time);
                }
                _ => {}
            }
            stanza.time = self.latest;
            if is_first && placed.anchors[0].is_none() {
                placed.anchors[0] = stanza.time.map(|time| Anchor::new(time, time, None));
            }
            self.measure_from(stanza);
        }
        placed
    }

    /// When the runtime's own measurement says that `stanza` came.
    fn expected(&self, stanza: &Stanza) -> Option<(Nanos, Nanos)> {
        let (origin, elapsed) = match stanza.body {
            Body::ExclusiveStart { interval, .. } => (self.exclusive?, interval?),
            Body::ExclusiveEnd { duration } => (self.exclusive?, duration?),
            Body::CycleStart { interval, .. } if self.is_checkpoint(stanza) => {
                (self.cycle?, interval?)
            }
            _ => return None,
        };
        (origin.holes == stanza.holes && !stanza.clock_error && elapsed > 0)
            .then(|| ((origin.time + elapsed).min(MAX_TIME), JITTER + elapsed / DRIFT))
    }

    /// The time of a checkpoint. Where its timestamp cannot be right, the clock has been stepped.
    fn fix(&mut self, wall: Nanos, expected: Option<(Nanos, Nanos)>) -> Nanos {
        let stamped = (wall + self.skew).clamp(0, MAX_TIME);
        let measured = expected.filter(|(time, tolerance)| (time - stamped).abs() > *tolerance);
        // Timestamps are whole milliseconds, and stay so after a step.
        let time = measured
            .map_or(stamped, |(time, _)| time - time % MILLISECOND)
            .max(self.latest.unwrap_or(0));
        if (time - stamped).abs() > JITTER {
            self.skew = time - wall;
        }
        time
    }

    /// Carries on from `latest` as the process is restored. Its next intervals may count from before.
    fn thaw(&mut self, latest: Nanos, wall: Nanos) -> Nanos {
        let time = latest.max(self.resumed.unwrap_or(latest));
        *self = Self { skew: time - wall, latest: self.latest, ..Self::default() };
        time
    }

    /// Moves the start of an exclusive section on from its timestamp, which is cut to the
    /// millisecond, so that sections which share one do not overlap.
    fn refine(&mut self, stanza: &Stanza, time: Nanos, expected: Option<(Nanos, Nanos)>) -> Nanos {
        match (stanza.body, expected) {
            (Body::ExclusiveStart { interval: Some(interval), .. }, Some((measured, _))) => {
                // Over a longer time, the two clocks may drift apart by more than a timestamp hides.
                let is_exact = interval / DRIFT < MILLISECOND;
                let within = if is_exact { measured.clamp(time, time + MILLISECOND) } else { time };
                within.max(self.resumed.take().map_or(time, |resumed| resumed.min(measured)))
            }
            (Body::ExclusiveStart { .. } | Body::ExclusiveEnd { .. }, _) => {
                self.resumed = expected.map(|(end, _)| end);
                time
            }
            _ => time,
        }
    }

    /// The time up to `limit` that is nearest to either reading, and how far from it that is.
    fn fit(&self, readings: [Nanos; 2], limit: Nanos) -> (Nanos, Nanos) {
        let [old, new] = readings.map(|reading| {
            let time = reading.min(limit).max(self.latest.unwrap_or(0));
            (time, time.saturating_sub(reading).saturating_abs())
        });
        let (time, error) = if new.1 < old.1 { new } else { old };
        // A wild timestamp must not drag the stanzas after it along.
        (self.latest.filter(|_| error > JITTER).unwrap_or(time), error)
    }

    fn measure_from(&mut self, stanza: &Stanza) {
        let origin = stanza.wall.and(stanza.time).map(|time| Origin { time, holes: stanza.holes });
        match stanza.body {
            Body::ExclusiveStart { .. } => self.exclusive = origin,
            Body::CycleStart { .. } if self.is_checkpoint(stanza) => self.cycle = origin,
            _ => {}
        }
    }
}
