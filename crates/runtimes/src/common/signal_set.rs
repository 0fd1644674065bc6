//! The signals that a log has shown so far, from which its reader works out coverage.

use gcscope_model::{Coverage, Signal};

#[derive(Debug, Default)]
pub(crate) struct SignalSet(u32);

impl SignalSet {
    #[inline]
    pub(crate) fn insert(&mut self, signal: Signal) {
        self.0 |= 1 << signal as u32;
    }

    #[inline]
    pub(crate) fn contains(&self, signal: Signal) -> bool {
        self.0 & 1 << signal as u32 != 0
    }
}

/// The coverage of packets where some collections have none.
pub(crate) fn sampled(every_nth: bool, harness: bool) -> Coverage {
    Coverage::Sampled(match (every_nth, harness) {
        (true, true) => "sampled: every Nth GC inside the harness",
        (true, false) => "sampled: every Nth GC",
        (false, true) => "sampled: the GCs inside the harness",
        (false, false) => "sampled: some GCs have no packets",
    })
}
