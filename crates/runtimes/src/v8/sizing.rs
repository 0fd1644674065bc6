//! How much heap Node.js needs. Its limit is for the old generation alone.

use gcscope_model::sizing::{CommandLine, Needs, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::{SEMI_SPACES, V8, size_of};
use crate::common::settings::MEBIBYTE;

/// `NODE_OPTIONS` refuses it.
const MIN_SEMI_SPACE: &str = "--min-semi-space-size";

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

    /// A limit that the user set stays, at the new size.
    fn variants(&self, size: u64, _live: u64, run: &RunInfo) -> Vec<(&'static str, Change)> {
        let semi_space = 1 << (size / MEBIBYTE / 6).clamp(1, 256).ilog2();
        let mut growing = Change::setting(format!("--max-semi-space-size={semi_space}"));
        let limit = size_of("--max-old-space-size", run).map(|_| self.limit(size, run));
        growing.options.extend(limit.into_iter().flat_map(|limit| limit.options));
        let fixed = growing.clone().adding(format!("{MIN_SEMI_SPACE}={semi_space}"));
        vec![
            ("fixed semi-space", fixed),
            ("growing semi-space", growing.removing([MIN_SEMI_SPACE])),
        ]
    }

    fn apply(&self, change: &Change, command: &mut CommandLine) -> Option<()> {
        let is_replaced = |it: &str| change.replaces(it) || change.replaces(&it.replace('_', "-"));
        command.remove(&["NODE_OPTIONS"], is_replaced);
        if command.runs("node") || command.runs("nodejs") {
            command.words.splice(1..1, change.options.iter().map(Into::into));
            return Some(());
        }
        command.append("NODE_OPTIONS", &change.options);
        change.options.iter().all(|option| !option.starts_with(MIN_SEMI_SPACE)).then_some(())
    }
}
