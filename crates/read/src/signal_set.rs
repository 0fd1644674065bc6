//! The signals that a log has shown so far, from which its reader works out coverage.

use gcscope_model::Signal;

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
