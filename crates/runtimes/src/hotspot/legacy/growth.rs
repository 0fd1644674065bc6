//! Finds a stretch of missing collections by what they promoted to the old generation.
//!
//! Large arrays also go straight there. So a jump counts only if it follows a silence that is far
//! longer than those around it, and nothing else in the run comes near it.

use gcscope_model::{CauseKind, Damage, DamageKind, Interval, Nanos, Pause, Record};

use crate::common::run::Writer;

/// Sizes are rounded, and one generation's is often the difference of two others.
pub(super) const ROUNDING: u64 = 64 << 10;
/// This many silences show how often the run collects.
const RECENT: usize = 4;
/// How many times longer or larger than the others a silence or a jump must be.
const OUTSTANDING: u8 = 3;
const MAX_JUMPS: usize = 64;

/// What came into the heap between two collections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gain {
    Old(u64),
    /// Without details, the log gives only the whole heap.
    Whole {
        bytes: u64,
        capacity: Option<u64>,
    },
}

#[derive(Debug)]
struct Jump {
    bytes: u64,
    silence: Interval,
    damage: Damage,
    /// Too few silences came before it, so this many after it must be short too.
    unconfirmed: usize,
}

#[derive(Debug, Default)]
pub(super) struct Growth {
    silences: [Option<Nanos>; RECENT],
    /// What a full eden holds, at which capacity of the heap, and how often in a row it did.
    eden: (u64, Option<u64>, usize),
    largest_usual: u64,
    jumps: Vec<Jump>,
}

impl Growth {
    /// Takes what the heap gained in the `silence` before `pause`.
    pub(super) fn take(&mut self, gain: Gain, silence: Interval, pause: &Pause) {
        let jump = match gain {
            Gain::Old(bytes) => bytes,
            Gain::Whole { bytes, capacity } => self.beyond_eden(bytes, capacity),
        };
        let far_exceeds = |long: Interval, short| long.length() / Nanos::from(OUTSTANDING) > short;
        if let Some(last) = self.jumps.last_mut().filter(|last| last.unconfirmed > 0) {
            last.unconfirmed -= 1;
            if !far_exceeds(last.silence, silence.length()) {
                self.largest_usual = self.largest_usual.max(last.bytes);
                self.jumps.pop();
            }
        }
        let unconfirmed = self.silences.iter().filter(|earlier| earlier.is_none()).count();
        let is_long = unconfirmed < RECENT
            && self.silences.iter().flatten().all(|&earlier| far_exceeds(silence, earlier));
        self.silences.rotate_left(1);
        self.silences[RECENT - 1] = Some(silence.length());
        // While native code holds off a collection, objects of any size go to the old generation.
        let was_held_off = pause.cause.is_some_and(|cause| cause.kind == CauseKind::GcLocker);
        if is_long && !was_held_off && jump > ROUNDING && self.jumps.len() < MAX_JUMPS {
            let damage =
                Damage::new(DamageKind::MissingPause, 1, Some(silence.start), pause.position);
            self.jumps.push(Jump { bytes: jump, silence, damage, unconfirmed });
        } else {
            self.largest_usual = self.largest_usual.max(jump);
        }
    }

    fn beyond_eden(&mut self, bytes: u64, capacity: Option<u64>) -> u64 {
        let (eden, at, times) = self.eden;
        let is_same = at == capacity && bytes.abs_diff(eden) <= ROUNDING;
        self.eden = (bytes, capacity, if is_same { times + 1 } else { 1 });
        if at == capacity && times >= RECENT { bytes.saturating_sub(eden) } else { 0 }
    }

    pub(super) fn finish(&mut self, out: &mut Writer<'_>) {
        for Jump { bytes, silence, damage, unconfirmed } in self.jumps.drain(..) {
            if unconfirmed == 0 && bytes / u64::from(OUTSTANDING) > self.largest_usual {
                out.earlier_damage(damage);
                out.push(Record::Gap(silence));
            }
        }
    }
}
