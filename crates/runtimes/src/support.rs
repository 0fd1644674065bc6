//! What a runtime's folder offers to the rest of gcscope.

use gcscope_input::formats::{ByteFormat, LineFormat};
use gcscope_model::launch::Recipe;

use crate::capture::interpreter::Provider;

/// Write `Support { what_it_has, ..Support::NONE }`.
pub(crate) struct Support {
    pub(crate) lines: &'static [LineFormat],
    pub(crate) bytes: &'static [ByteFormat],
    /// How to record it.
    pub(crate) recipe: Option<Recipe>,
    /// What the hits of its probes mean in a capture.
    pub(crate) provider: Option<Provider>,
}

impl Support {
    pub(crate) const NONE: Self = Self { lines: &[], bytes: &[], recipe: None, provider: None };
}
