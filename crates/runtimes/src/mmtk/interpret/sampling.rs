//! Which pauses a capture holds the packets of.

use gcscope_model::Coverage;

use crate::common::signal_set::sampled;

#[derive(Debug, Default)]
pub(crate) struct Sampling {
    /// The recorder's settings, where the capture states them.
    pub(crate) every: Option<u64>,
    pub(crate) harness: bool,
    pub(super) saw_packets: bool,
    skipped: bool,
    /// The harness skips only a first stretch of pauses.
    skipped_after_packets: bool,
}

impl Sampling {
    /// Notes a pause that lost no events.
    pub(super) fn count(&mut self, has_packets: bool) {
        self.skipped |= !has_packets;
        self.skipped_after_packets |= !has_packets && self.saw_packets;
    }

    pub(super) fn coverage(&self) -> Coverage {
        let every_nth = self.every.map_or(self.skipped_after_packets, |every| every > 1);
        match (self.saw_packets, self.skipped) {
            (false, false) => Coverage::Absent("a capture of a whole GC"),
            (false, true) => Coverage::Absent("a capture without -H or -e"),
            (true, false) => Coverage::Complete,
            (true, true) => sampled(every_nth, self.harness),
        }
    }
}
