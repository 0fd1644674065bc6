//! What an emitter's names, times and cycle numbers mean in the run.

use std::collections::BTreeMap;

use gcscope_model::{DamageKind, GcId, Interval, MAX_TIME, MILLISECOND, Name, Nanos, SECOND};

use crate::capture::hit::Hit;
use crate::common::run::Writer;

const MAX_NAMES: usize = 1 << 16;
/// A probe fires within this long of the time that it states, if both are read from one clock.
const LONGEST_DELAY: Nanos = 10 * SECOND;

/// The first `N` arguments. A later library may pass more.
pub(super) fn arguments<const N: usize>(hit: &Hit<'_>) -> Option<[u64; N]> {
    let mut values = [0; N];
    for (index, value) in values.iter_mut().enumerate() {
        *value = hit.unsigned(index)?;
    }
    Some(values)
}

/// `None` for all ones, which stands for unknown.
pub(super) fn duration(nanos: u64) -> Option<Nanos> {
    Nanos::try_from(nanos).ok().filter(|&nanos| nanos <= MAX_TIME)
}

#[derive(Debug, Default)]
pub(super) struct Vocabulary {
    texts: BTreeMap<u64, String>,
    /// `CLOCK_MONOTONIC` as the capture began.
    capture_start: u64,
    /// The emitter's clock when the run's read zero.
    origin: Option<i128>,
    /// Each emitter counts its cycles from 1, so those of a later one are moved past the earlier's.
    earlier_cycles: u32,
    last_cycle: u32,
}

impl Vocabulary {
    pub(super) fn new(capture_start: u64) -> Self {
        Self { capture_start, ..Self::default() }
    }

    pub(super) fn change_emitter(&mut self) {
        (self.origin, self.earlier_cycles) = (None, self.last_cycle);
    }

    pub(super) fn learn(&mut self, id: u64, text: Option<&str>) {
        if let Some(text) =
            text.filter(|&text| self.text(id) != Some(text) && self.texts.len() < MAX_NAMES)
        {
            self.texts.insert(id, text.to_owned());
        }
    }

    pub(super) fn text(&self, id: u64) -> Option<&str> {
        self.texts.get(&id).map(String::as_str)
    }

    pub(super) fn name(&self, id: u64, out: &mut Writer<'_>) -> Name {
        let text = self.text(id).unwrap_or_else(|| {
            out.damage(DamageKind::MissingName, 1);
            "(unnamed)"
        });
        out.intern(text.as_bytes())
    }

    /// `None` for 0, which stands for no cycle.
    pub(super) fn cycle(&mut self, number: u64) -> Option<GcId> {
        let number = u32::try_from(number).ok().filter(|&number| number > 0)?;
        let id = number.checked_add(self.earlier_cycles)?;
        self.last_cycle = self.last_cycle.max(id);
        Some(GcId(id))
    }

    /// Puts a time that `hit` states on the run's clock. The first must be that of the hit itself.
    pub(super) fn time(&mut self, stated: u64, hit: &Hit<'_>) -> Nanos {
        let origin = *self.origin.get_or_insert_with(|| {
            let exact = i128::from(self.capture_start) + i128::from(hit.run_origin());
            // An emitter with a clock of its own, or in a time namespace, is placed by this hit.
            let observed = i128::from(stated) - i128::from(hit.time);
            let plausible = i128::from(-MILLISECOND)..i128::from(LONGEST_DELAY);
            if plausible.contains(&(exact - observed)) { exact } else { observed }
        });
        (i128::from(stated) - origin).clamp((-MAX_TIME).into(), MAX_TIME.into()) as Nanos
    }

    /// `None` if the clock ran backwards.
    pub(super) fn interval(&mut self, start: u64, end: u64, hit: &Hit<'_>) -> Option<Interval> {
        let (placed_end, placed_start) = (self.time(end, hit), self.time(start, hit));
        (start <= end).then(|| Interval::new(placed_start, placed_end))
    }
}
