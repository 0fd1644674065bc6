//! Counts and sums since watching began, over all runs.

use std::collections::{BTreeMap, BTreeSet};

use gcscope_model::{
    DamageKind, FlowKind, IncidentKind, MICROSECOND, MILLISECOND, Nanos, Outcome, PauseKind,
    Record, RunInfo, SECOND, Signal, StallKind,
};

use super::window::Increments;

/// The upper bounds of the pause histogram. ZGC's pauses take tens of microseconds.
pub const BUCKETS: [Nanos; 29] = {
    const US: Nanos = MICROSECOND;
    const MS: Nanos = MILLISECOND;
    [
        5 * US,
        10 * US,
        15 * US,
        20 * US,
        30 * US,
        50 * US,
        75 * US,
        100 * US,
        200 * US,
        500 * US,
        MS,
        2 * MS,
        5 * MS,
        10 * MS,
        20 * MS,
        30 * MS,
        50 * MS,
        75 * MS,
        100 * MS,
        150 * MS,
        200 * MS,
        300 * MS,
        500 * MS,
        SECOND,
        2 * SECOND,
        5 * SECOND,
        10 * SECOND,
        30 * SECOND,
        60 * SECOND,
    ]
};

/// Leaves room to add a few kinds together.
const MAX_DAMAGE: u64 = u64::MAX / 4;

/// A number of things, and the time that they took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    /// How many there were.
    pub count: u64,
    /// What they took together.
    pub time: Nanos,
}

impl Sum {
    /// Each run's records add up, but those of many absurd runs need not. Then nothing is added.
    fn add(&mut self, count: u64, time: Nanos) -> Option<()> {
        *self = Self { count: self.count.checked_add(count)?, time: self.time.checked_add(time)? };
        Some(())
    }
}

/// A sum whose terms can be negative, as when a late pause turns out to lie in a concurrent cycle.
#[derive(Clone, Copy, Debug, Default)]
struct Corrected {
    exact: i64,
    /// A counter that fell would be taken for one that was reset.
    highest: i64,
}

/// Counts and sums over all runs. Those of a signal that it does not [know](Self::knows) are unknown.
#[derive(Debug, Default)]
pub struct Totals {
    /// How many runs there have been.
    pub runs: u64,
    /// Those that any run has held. The totals of the others are unknown.
    signals: BTreeSet<Signal>,
    /// All pauses.
    pub pauses: Sum,
    /// `None` before the first pause.
    pub longest_pause: Option<Nanos>,
    /// The pauses of each kind.
    pub pauses_by_kind: BTreeMap<PauseKind, Sum>,
    /// How many pauses fit each of [`BUCKETS`] and not the one before it.
    pub histogram: [u64; BUCKETS.len()],
    /// How many concurrent cycles ended in each way.
    pub concurrent_cycles: BTreeMap<Outcome, u64>,
    /// Single threads' waits for the collector.
    pub stalls: BTreeMap<StallKind, Sum>,
    /// Bytes, and the time in which they were measured.
    pub flows: BTreeMap<FlowKind, Sum>,
    /// Trouble that the collector met.
    pub incidents: BTreeMap<IncidentKind, u64>,
    /// Where the input fell short.
    pub damage: BTreeMap<DamageKind, u64>,
    goal_violations: Option<Corrected>,
    concurrent: Option<Corrected>,
}

impl Totals {
    pub(super) fn add(&mut self, record: Record<'_>) {
        if self.try_add(record).is_none() {
            self.refuse();
        }
    }

    fn refuse(&mut self) {
        *self.damage.entry(DamageKind::AbsurdValue).or_default() += 1;
    }

    fn try_add(&mut self, record: Record<'_>) -> Option<()> {
        match record {
            Record::Pause(pause, _) => {
                let duration = pause.extent.duration;
                self.pauses.add(1, duration)?;
                self.longest_pause = self.longest_pause.max(Some(duration));
                self.pauses_by_kind.entry(pause.kind).or_default().add(1, duration)?;
                let bucket = BUCKETS.partition_point(|&bound| bound < duration);
                self.histogram.get_mut(bucket).into_iter().for_each(|count| *count += 1);
            }
            Record::Cycle(cycle) if cycle.concurrent => {
                *self.concurrent_cycles.entry(cycle.outcome).or_default() += 1;
            }
            Record::Stall(stall) => {
                self.stalls.entry(stall.kind).or_default().add(1, stall.extent.duration)?;
            }
            Record::Flow(flow) => {
                self.flows.entry(flow.kind).or_default().add(flow.bytes, flow.interval.length())?;
            }
            Record::Incident(incident) => *self.incidents.entry(incident.kind).or_default() += 1,
            Record::Damage(damage) => {
                let count = self.damage.entry(damage.kind).or_default();
                *count = count.checked_add(damage.count).filter(|&sum| sum < MAX_DAMAGE)?;
            }
            _ => {}
        }
        Some(())
    }

    pub(super) fn add_tally(&mut self, tally: Increments) {
        let mut fits = true;
        let terms = [tally.goal_violations, tally.concurrent];
        for (sum, term) in [&mut self.goal_violations, &mut self.concurrent].into_iter().zip(terms)
        {
            if let Some(term) = term {
                let sum = sum.get_or_insert_default();
                let exact = sum.exact.checked_add(term);
                fits &= exact.is_some();
                sum.exact = exact.unwrap_or(sum.exact);
                sum.highest = sum.highest.max(sum.exact);
            }
        }
        if !fits {
            self.refuse();
        }
    }

    pub(super) fn note_coverage(&mut self, info: &RunInfo) {
        self.signals.extend(Signal::ALL.iter().filter(|&&signal| info.coverage.has(signal)));
    }

    /// Whether any run has held `signal`.
    pub fn knows(&self, signal: Signal) -> bool {
        self.signals.contains(&signal)
    }

    /// How many pauses broke the pause goal, if there is one.
    pub fn goal_violations(&self) -> Option<u64> {
        self.goal_violations.map(|sum| sum.highest.unsigned_abs())
    }

    /// The time that the collector worked beside the program.
    pub fn concurrent_time(&self) -> Option<Nanos> {
        self.concurrent.map(|sum| sum.highest)
    }

    /// Events, messages and collections that the input is known to have lost.
    pub fn lost_events(&self) -> u64 {
        let kinds = [DamageKind::LostEvents, DamageKind::DroppedMessages, DamageKind::SkippedGcIds];
        kinds.iter().filter_map(|kind| self.damage.get(kind)).sum()
    }
}
