//! How much memory Go needs. Its limit covers the runtime's own memory too.

use gcscope_model::sizing::{Needs, Pace, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::Go;
use crate::common::settings::{MEBIBYTE, is_set, round_up};

impl Sizer for Go {
    fn needs(&self, _run: &RunInfo) -> Needs {
        Needs {
            headroom: 1.6,
            slack: 12 * MEBIBYTE,
            max_useful: None,
            pace: Some(Pace::Goal),
            outside: 48 * MEBIBYTE,
            outside_share: 0.1,
            outside_for: "the program's code, and for going over the limit, which is a soft one",
        }
    }

    fn limit(&self, size: u64, _run: &RunInfo) -> Change {
        Change::setting(format!("GOMEMLIMIT={}MiB", size / MEBIBYTE))
    }

    /// A limit that the user set stays, a little above the goal.
    fn variants(&self, size: u64, live: u64, run: &RunInfo) -> Vec<(&'static str, Change)> {
        let gogc = (size.saturating_sub(live) / (live / 100).max(1) / 25 * 25).max(25);
        let limit = self.limit(round_up(size.saturating_add(size / 8)), run).options;
        let mut change = Change::setting(format!("GOGC={gogc}"));
        change.options.extend(limit.into_iter().filter(|_| is_set("GOMEMLIMIT=", run)));
        vec![("GOGC", change)]
    }
}
