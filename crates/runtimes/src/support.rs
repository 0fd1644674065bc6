//! What a runtime's folder offers to the rest of gcscope.

use gcscope_input::formats::{ByteFormat, LineFormat};
use gcscope_model::launch::Recipe;

use crate::capture::interpreter::Provider;

/// Write `Support { what_it_has, ..Support::NONE }`.
pub(crate) struct Support {
    pub(crate) lines: &'static [LineFormat],
    pub(crate) bytes: &'static [ByteFormat],
    /// For whoever has no record yet: a kind of runtime, and what makes it write one.
    pub(crate) switches: &'static [(&'static str, &'static str)],
    /// How to record it.
    pub(crate) recipe: Option<Recipe>,
    /// What the hits of its probes mean in a capture.
    pub(crate) provider: Option<Provider>,
}

impl Support {
    pub(crate) const NONE: Self =
        Self { lines: &[], bytes: &[], switches: &[], recipe: None, provider: None };
}
