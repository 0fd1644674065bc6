//! How much heap Node.js needs. Its limit is for the old generation alone.

use gcscope_model::sizing::{Needs, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::{SEMI_SPACES, V8, size_of};
use crate::common::settings::MEBIBYTE;

impl Sizer for V8 {
    fn needs(&self, run: &RunInfo) -> Needs {
        // Recent releases let a semi-space grow this far by default.
        let semi_space = size_of("--max-semi-space-size", run).unwrap_or(64 * MEBIBYTE);
        Needs {
            headroom: 2.0,
            slack: 32 * MEBIBYTE,
            max_useful: None,
            pace: None,
            outside: semi_space.saturating_mul(SEMI_SPACES).saturating_add(96 * MEBIBYTE),
            outside_share: 0.125,
            outside_for: "the young generation, Node.js itself and a few Buffers",
        }
    }

    fn limit(&self, size: u64, _run: &RunInfo) -> Change {
        Change::setting(format!("--max-old-space-size={}", size / MEBIBYTE))
    }
}
