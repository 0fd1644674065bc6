//! Every runtime's capture says what the machine did.

use gcscope_analyze::{Options, analyze};

use super::Bench;
use crate::support::only;
use crate::support::toolchains::Toolchain::{Dotnet, Go, Node, Python};

#[test]
#[ignore = "needs root, and Go, .NET, Node.js and Python"]
fn threads_cpu_time_and_memory_are_kept_without_root() {
    // Whether it has threads for GC alone, and whether GC's CPU time can be told from the program's.
    // For Go that depends on the load.
    for (toolchain, settings, are_dedicated, has_gc_time) in [
        (Go(26), "", false, None),
        (Dotnet(10), "", false, Some(true)),
        (Dotnet(8), "DOTNET_gcServer=1 DOTNET_GCgen0size=400000", true, Some(true)),
        (Node(26), "", false, Some(false)),
        (Python(314), "", false, Some(true)),
    ] {
        let bench = Bench::new(toolchain);
        let trace = only(
            bench.record_quiet(settings, &format!("{} seconds=2 live=1 rest=20", bench.churn)),
        );
        let report = analyze(&trace, &Options::default()).unwrap();
        let scheduling = report.scheduling.unwrap();
        assert_eq!(scheduling.are_dedicated, Some(are_dedicated), "{toolchain:?}");
        assert!(scheduling.throughout.running > 0, "{toolchain:?}");
        let gc_cores = report.cpu.and_then(|cpu| cpu.gc_cores);
        assert!(has_gc_time.is_none_or(|it| it == gc_cores.is_some()), "{toolchain:?}");
        let resident =
            report.counters.iter().find(|it| trace.text(it.counter.name) == "resident-memory");
        assert!(resident.unwrap().max > Some(1 << 20), "{toolchain:?}");
    }
}
