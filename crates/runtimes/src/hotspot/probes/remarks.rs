//! Measures G1's allocation across its remarks and cleanups, which free old regions unseen.
//!
//! They leave the young generation alone, so all that they can hide is humongous allocation.

use gcscope_model::SpaceUse;

#[derive(Debug, Default)]
pub(super) struct Remarks {
    pub(super) has_passed_one: bool,
    /// Use of the young and the old generation after the last collection.
    last: Option<(u64, u64)>,
    /// Their growth between recent collections, in which older ones count for less.
    recent: (u64, u64),
}

impl Remarks {
    /// How much was freed since the last collection, at least. `None` if the program allocates so
    /// much in the old generation that it may be far more.
    pub(super) fn freed_before(&mut self, young: &SpaceUse, old: &SpaceUse) -> Option<u64> {
        let has_passed_one = std::mem::take(&mut self.has_passed_one);
        let (last_young, last_old) = self.last.replace((young.after, old.after))?;
        let (in_young, in_old) = &mut self.recent;
        if !has_passed_one {
            *in_young = *in_young / 2 + young.before.saturating_sub(last_young);
            *in_old = *in_old / 2 + old.before.saturating_sub(last_old);
            return Some(0);
        }
        (*in_old < *in_young / 10).then(|| last_old.saturating_sub(old.before))
    }
}
