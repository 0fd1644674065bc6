//! How much heap OpenJ9 needs.

use gcscope_model::sizing::{Needs, Sizer};
use gcscope_model::{Change, RunInfo};

use super::runtime::OpenJ9;
use crate::common::jvm_sizing;
use crate::common::settings::is_set;

impl Sizer for OpenJ9 {
    fn needs(&self, _run: &RunInfo) -> Needs {
        jvm_sizing::NEEDS
    }

    /// The JVM does not start if the sizes of its generations no longer add up.
    fn limit(&self, size: u64, run: &RunInfo) -> Change {
        let is_possible = |name: &&str| run.flags.is_empty() || is_set(name, run);
        let rivals = ["-Xmn", "-Xmo", "-Xsoftmx"].into_iter().filter(is_possible);
        jvm_sizing::limit(size, run).removing(rivals)
    }
}
