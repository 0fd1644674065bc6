//! What a run's damage can hide or distort, for those who must not be misled by it.

use gcscope_model::{Damage, DamageKind, Interval, Nanos, Pause, Table, Trace};

use crate::range::View;

/// More than the eight of a major collection under generational ZGC.
const MAX_PAUSES_IN_A_COLLECTION: u64 = 10;

/// The damage and lost time within some bounds.
pub(crate) struct Losses<'a> {
    /// That which may hide a pause, or make one seem longer.
    pub(crate) of_pauses: Vec<&'a Damage>,
    /// That which can change other figures, but none about pauses.
    pub(crate) of_others: Vec<&'a Damage>,
    pub(crate) gaps: Vec<Interval>,
    /// When the last recorded pause began.
    last_pause: Option<Nanos>,
}

impl<'a> Losses<'a> {
    pub(crate) fn new(view: &View<'a>) -> Self {
        let Trace { damage, gaps, pauses, .. } = view.trace;
        let last_pause = pauses.rows().iter().filter_map(|pause| pause.extent.start).max();
        // A writer that is still running leaves one. Where it is a pause's, readers add a gap.
        let is_loose_end = |damage: &Damage| {
            damage.kind == DamageKind::CutRecord
                && damage.time.is_some()
                && damage.time >= last_pause
        };
        let (of_others, of_pauses) = (damage.iter())
            .filter(|damage| damage.time.is_none() || view.holds(damage.time))
            .filter(|damage| damage.kind.affects_figures() && !is_loose_end(damage))
            .partition(|damage| {
                matches!(
                    damage.kind,
                    DamageKind::DuplicatePause
                        | DamageKind::UnfinishedPacket
                        | DamageKind::TooManyNames
                        | DamageKind::TooManyProcesses
                )
            });
        let gaps = gaps.iter().filter_map(|gap| gap.intersection(view.span?)).collect();
        Self { of_pauses, of_others, gaps, last_pause }
    }

    pub(crate) fn may_hide_pauses(&self) -> bool {
        !self.of_pauses.is_empty() || !self.gaps.is_empty()
    }

    /// The most pauses that can be missing, if there is a limit.
    pub(crate) fn most_hidden_pauses(&self) -> Option<u64> {
        if self.of_pauses.is_empty() {
            return self.gaps.is_empty().then_some(0);
        }
        self.of_pauses.iter().try_fold(0_u64, |sum, damage| {
            let each = match damage.kind {
                DamageKind::SkippedGcIds | DamageKind::UnloggedPauses => MAX_PAUSES_IN_A_COLLECTION,
                DamageKind::UnreadablePause
                | DamageKind::UnfinishedPause
                | DamageKind::UnreadableRecord
                | DamageKind::DroppedMessages
                | DamageKind::LostEvents
                | DamageKind::LostBytes
                | DamageKind::SplitLine
                | DamageKind::TimeBackwards => 1,
                // The events that it lost are counted on their own.
                DamageKind::DoubtfulPause => 2,
                _ => return None,
            };
            Some(sum.saturating_add(damage.count.saturating_mul(each)))
        })
    }

    /// Pauses may seem closer together than they were.
    pub(crate) fn may_misplace_pauses(&self) -> bool {
        self.of_pauses.iter().any(|damage| {
            matches!(damage.kind, DamageKind::TimeBackwards | DamageKind::InterleavedProcesses)
        })
    }

    /// When the losses begin, if no recorded pause comes later.
    pub(crate) fn start_of_damaged_end(&self) -> Option<Nanos> {
        let times = self.of_pauses.iter().map(|damage| damage.time);
        let first = times.chain(self.gaps.iter().map(|gap| Some(gap.start))).min()??;
        (first > self.last_pause?).then_some(first)
    }
}

/// The pauses that are known to be as long as they seem: all but those that may be two run together.
pub(crate) fn certain_pauses(trace: &Trace) -> Table<Pause> {
    let doubtful = trace.damage.iter().filter(|damage| damage.kind == DamageKind::DoubtfulPause);
    let mut times: Vec<Nanos> = doubtful.filter_map(|damage| damage.time).collect();
    times.sort_unstable();
    let is_doubtful = |interval: Interval| {
        let first = times.partition_point(|&time| time < interval.start);
        times.get(first).is_some_and(|&time| time <= interval.end)
    };
    let pauses = trace.pauses.rows().iter();
    pauses.filter(|pause| !pause.extent.interval().is_some_and(is_doubtful)).collect()
}
