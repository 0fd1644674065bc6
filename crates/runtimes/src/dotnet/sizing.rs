//! How much heap .NET needs.

use gcscope_model::sizing::{Needs, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::DotNet;
use crate::common::settings::MEBIBYTE;

impl Sizer for DotNet {
    fn needs(&self, run: &RunInfo) -> Needs {
        // Server GC gives up heaps that would get less than 16 MiB of the limit.
        let is_server = run.collector.name() == "dotnet-server";
        let heaps = run.parallel_workers.or(run.cpus).filter(|_| is_server).unwrap_or(1);
        Needs {
            headroom: 2.0,
            slack: (16 + 16 * u64::from(heaps)) * MEBIBYTE,
            max_useful: None,
            pace: None,
            outside: 128 * MEBIBYTE,
            outside_share: 0.125,
            outside_for: "the runtime, threads and compiled code",
        }
    }

    fn limit(&self, size: u64, _run: &RunInfo) -> Change {
        Change::setting(format!("DOTNET_GCHeapHardLimit={size:#X}"))
    }
}
