//! Finds the time in a capture at which the clock of a runtime's own log reads zero.
//!
//! A log with dates says so itself, to the millisecond. Otherwise, no line is written before the
//! pause in it has ended, and most are written at once: the least delay of any line gives the origin.

use gcscope_capture::{Header, Process};
use gcscope_model::{Anchor, MILLISECOND, Nanos, Record, SECOND};

/// Logs round their stamps to this.
const ROUNDING: Nanos = MILLISECOND;
/// The recorder looks at a log file this often.
const POLLING: Nanos = 50 * MILLISECOND;

#[derive(Default)]
pub(super) struct Tie {
    anchor: Option<Anchor>,
    /// The end of the last pause, if the reader has only just pushed it.
    fresh: Option<Nanos>,
    /// The two earliest origins that lines allow, the earlier first.
    bounds: [Option<Nanos>; 2],
}

impl Tie {
    pub(super) fn see(&mut self, record: &Record<'_>) {
        match *record {
            // Later ones come of setting the clock, which the capture's own does not follow.
            Record::Anchor(anchor) => self.anchor = self.anchor.or(Some(anchor)),
            Record::Pause(pause, _) => self.fresh = self.fresh.max(pause.extent.end()),
            _ => {}
        }
    }

    pub(super) fn arrived_at(&mut self, time: Nanos) {
        let Some(bound) = self.fresh.take().map(|end| time.saturating_sub(end)) else { return };
        let mut all = [self.bounds[0], self.bounds[1], Some(bound)];
        all.sort_by_key(|bound| bound.unwrap_or(Nanos::MAX));
        self.bounds = [all[0], all[1]];
    }

    /// The origin, and its error if that is known. `None` while more lines would improve it, unless
    /// the caller `cannot_wait`.
    pub(super) fn origin(
        &self,
        facts: &Process,
        header: Option<&Header>,
        cannot_wait: bool,
    ) -> Option<(Nanos, Option<Nanos>)> {
        let dated = self
            .anchor
            .zip(header)
            .map(|(anchor, header)| anchor.unix_at(0).saturating_sub(header.unix_ns));
        // The program's calendar may be set, faked or in an unstated zone.
        let is_credible = |&origin: &Nanos| {
            let after_start = facts.started_ns.is_none_or(|start| origin >= start - SECOND);
            after_start
                && self.bounds[0].is_some_and(|bound| origin <= bound.saturating_add(2 * ROUNDING))
        };
        match (dated.filter(is_credible), self.bounds) {
            (Some(origin), _) => Some((origin, Some(ROUNDING))),
            (None, [Some(least), _]) if !facts.is_logged_live => Some((least, Some(POLLING))),
            (None, [Some(least), Some(next)])
                if cannot_wait || next.abs_diff(least) <= ROUNDING as u64 =>
            {
                Some((least, Some(next.saturating_sub(least).max(ROUNDING))))
            }
            _ if !cannot_wait => None,
            (None, [Some(only), _]) => Some((only, Some(POLLING))),
            (None, [None, _]) => Some((dated.or(facts.started_ns)?, None)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Nanos = MILLISECOND;

    fn after_lines(lines: &[(Nanos, Nanos)]) -> Tie {
        let mut tie = Tie::default();
        for &(end, written) in lines {
            tie.fresh = Some(end * MS);
            tie.arrived_at(written * MS);
        }
        tie
    }

    #[test]
    fn one_late_line_is_not_trusted_until_two_agree() {
        let mut facts = Process::default();
        facts.is_logged_live = true;
        let late = after_lines(&[(10, 190), (200, 300)]);
        assert_eq!(late.origin(&facts, None, false), None);
        assert_eq!(late.origin(&facts, None, true), Some((100 * MS, Some(80 * MS))));
        let agreed = after_lines(&[(10, 190), (200, 300), (400, 501)]);
        assert_eq!(agreed.origin(&facts, None, false), Some((100 * MS, Some(MS))));
    }

    #[test]
    fn a_date_counts_unless_a_line_came_before_it() {
        let (mut tie, mut header) = (after_lines(&[(200, 340)]), Header::default());
        header.unix_ns = 1000 * SECOND;
        for (zero, expected) in [(100 * MS, (100 * MS, MS)), (3600 * SECOND, (140 * MS, POLLING))] {
            tie.anchor = Some(Anchor::new(0, header.unix_ns + zero, Some(0)));
            let found = tie.origin(&Process::default(), Some(&header), false);
            assert_eq!(found, Some((expected.0, Some(expected.1))));
        }
    }
}
