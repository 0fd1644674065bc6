//! How much heap .NET needs.

use gcscope_model::sizing::{Needs, Sizer};
use gcscope_model::{Change, RunInfo};

use super::advice::DotNet;
use crate::common::settings::{MEBIBYTE, is_set, round_down};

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

    fn variants(&self, size: u64, live: u64, run: &RunInfo) -> Vec<(&'static str, Change)> {
        let cpus = u64::from(run.cpus.unwrap_or(2).max(1));
        let limit = self.limit(size, run).options.join(" ");
        let limit = if is_set("DOTNET_GCHeapHardLimit=", run) { &limit } else { "" };
        let variant = |is_server: u8, heaps: u64| {
            let budget = round_down(size.saturating_sub(live) / 3 / heaps);
            Change::setting(format!(
                "DOTNET_gcServer={is_server} DOTNET_GCgen0size={budget:#X} {limit}"
            ))
            .removing(["DOTNET_GCgen0MaxBudget", "DOTNET_GCConserveMemory"])
        };
        let server = (cpus > 1).then(|| ("Server GC", variant(1, cpus)));
        [("Workstation GC", variant(0, 1))].into_iter().chain(server).collect()
    }
}
