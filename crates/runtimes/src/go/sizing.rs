//! How much memory Go needs. Its limit covers the runtime's own memory too.

use gcscope_model::sizing::{Needs, Pace, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::Go;
use crate::common::settings::MEBIBYTE;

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
}
