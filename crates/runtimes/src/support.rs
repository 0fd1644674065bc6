//! What a runtime's folder offers to the rest of gcscope.

use gcscope_input::formats::{ByteFormat, LineFormat};

/// Write `Support { what_it_has, ..Support::NONE }`.
pub(crate) struct Support {
    pub(crate) lines: &'static [LineFormat],
    pub(crate) bytes: &'static [ByteFormat],
}

impl Support {
    pub(crate) const NONE: Self = Self { lines: &[], bytes: &[] };
}
