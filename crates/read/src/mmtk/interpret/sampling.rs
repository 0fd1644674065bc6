//! Which pauses a capture holds the packets of.

use gcscope_model::Coverage;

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
        match (every_nth, self.harness) {
            _ if !self.saw_packets && !self.skipped => Coverage::Absent("a capture of a whole GC"),
            _ if !self.saw_packets => Coverage::Absent("a capture without -H or -e"),
            _ if !self.skipped => Coverage::Complete,
            (true, true) => Coverage::Sampled("sampled: every Nth GC inside the harness"),
            (true, false) => Coverage::Sampled("sampled: every Nth GC"),
            (false, true) => Coverage::Sampled("sampled: the GCs inside the harness"),
            (false, false) => Coverage::Sampled("sampled: some GCs have no packets"),
        }
    }
}
