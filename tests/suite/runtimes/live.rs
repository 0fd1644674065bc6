//! Real runs, against what each runtime counted itself.

use std::fs;

use gcscope_model::{CauseKind, DamageKind, PauseKind, Trace};

use super::cpython::by_generation;
use super::dotnet::collection_counts;
use super::{errors, kinds, losses, totals};
use crate::support::toolchains::{Churn, Toolchain};
use crate::support::{decode, only};

/// The record and the counter read the clock at different places, and a thread can lose its
/// processor between the two. So one of several runs must agree, and not each.
#[track_caller]
fn assert_times_agree(mut share_of_counter: impl FnMut() -> f64) {
    let shares = (0..8).map(|_| share_of_counter());
    let misses = Vec::from_iter(shares.take_while(|share| !(0.75..1.25).contains(share)));
    assert!(misses.len() < 8, "{misses:?}");
}

#[test]
#[ignore = "needs Go"]
fn go_agrees_with_its_memory_statistics() {
    for toolchain in Toolchain::GO {
        let churn = Churn::new(toolchain);
        assert_times_agree(|| {
            // With the collector off, every cycle is one that the program waits for.
            let output = churn.run("GODEBUG=gctrace=1 GOGC=off", "trees=2000 live=2 force=100");
            let run = only(decode(output.stderr));
            let causes = run.cycles.iter().map(|cycle| cycle.cause.unwrap().kind);
            let forced = causes.filter(|&cause| cause == CauseKind::Explicit).count();
            assert_eq!(forced as f64, churn.counter("NumForcedGC"));
            assert_eq!(
                (totals(&run).0 as f64, losses(&run)),
                (2.0 * churn.counter("NumGC"), vec![])
            );
            totals(&run).1 as f64 * 1000.0 / churn.counter("PauseTotalNs")
        });
    }
}

#[test]
#[ignore = "needs .NET"]
fn dotnet_agrees_with_its_collection_counts() {
    // A change in the number of heaps is a pause that the program's exit could cut short.
    const TRACE: &str = "DOTNET_EnableEventPipe=1 DOTNET_EventPipeOutputPath=gc.nettrace \
        DOTNET_EventPipeConfig=Microsoft-Windows-DotNETRuntime:1:4 DOTNET_GCgen0size=400000 \
        DOTNET_GCHeapHardLimit=20000000 DOTNET_GCDynamicAdaptationMode=0";
    for (toolchain, server) in Toolchain::DOTNET.into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
        let (churn, settings) =
            (Churn::new(toolchain), format!("{TRACE} DOTNET_gcServer={server}"));
        assert_times_agree(|| {
            churn.run(&settings, "trees=6000 live=4 threads=2 large=100 settle=1");
            let run = only(decode(fs::read(churn.path("gc.nettrace")).unwrap()));
            let own = ["Gen0", "Gen1", "Gen2"].map(|name| churn.counter(name) as usize);
            assert_eq!((collection_counts(&run), losses(&run)), (own, vec![]), "{toolchain:?}");
            assert_eq!(run.info.heap_max, Some(512 << 20), "{toolchain:?}");
            // The counter leaves out the restart, which on a busy machine can be most of a pause.
            (totals(&run).1 as f64 / 1000.0 / churn.counter("PauseMs")).min(1.0)
        });
    }
}

/// What Node.js prints on standard output and error. V8 drops its lines when a pipe is full.
fn printed(churn: &Churn, options: &str, arguments: &str) -> String {
    let file = fs::File::create(churn.path("output")).unwrap();
    let mut command = churn.command(options, arguments);
    command.stdout(file.try_clone().unwrap()).stderr(file).status().unwrap();
    fs::read_to_string(churn.path("output")).unwrap()
}

fn majors(run: &Trace) -> usize {
    kinds(run).into_iter().filter(|&kind| kind != PauseKind::Young).count()
}

#[test]
#[ignore = "needs Node.js"]
fn node_agrees_with_its_performance_observer() {
    for (toolchain, option) in
        Toolchain::NODE.into_iter().flat_map(|it| [(it, ""), (it, "--trace-gc-nvp")])
    {
        let churn = Churn::new(toolchain);
        let options = format!("--trace-gc --expose-gc {option}");
        let printed = printed(&churn, &options, "trees=3000 live=1 force=500 chatter=50");
        let run = only(decode(&printed));
        let lines =
            printed.lines().filter(|it| it.contains("mutator") || it.contains("average mu"));
        assert_eq!(
            (totals(&run).0, losses(&run)),
            (lines.count(), vec![]),
            "{toolchain:?} {option}"
        );
        // The observer misses those of start-up, and any after its last turn.
        assert!(majors(&run) as f64 >= churn.counter("major") && churn.counter("major") >= 6.0);
        assert!((totals(&run).0 - majors(&run)) as f64 >= churn.counter("minor"));
    }
}

#[test]
#[ignore = "needs Node.js"]
fn a_real_crash_is_one_error_and_repeats_nothing() {
    for toolchain in Toolchain::NODE {
        let churn = Churn::new(toolchain);
        let options = "--trace-gc --max-old-space-size=16";
        let printed = printed(&churn, options, "trees=99999 live=0 leak=1");
        let before = only(decode(printed.split("<--- Last few GCs").next().unwrap()));
        let run = only(decode(&printed));
        assert_eq!((totals(&run), errors(&run)), (totals(&before), 1), "{toolchain:?}");
        assert!(run.damage.iter().all(|damage| damage.kind != DamageKind::DuplicatePause));
    }
}

#[test]
#[ignore = "needs Python"]
fn python_agrees_with_its_statistics() {
    for toolchain in Toolchain::PYTHON {
        let churn = Churn::new(toolchain);
        let run = only(decode(churn.run("", "trees=300 live=1 cycles=1 force=100 debug=1").stderr));
        let own = ["gen0", "gen1", "gen2"].map(|name| churn.counter(name) as usize);
        assert_eq!((by_generation(&run), losses(&run)), (own, vec![]), "{toolchain:?}");
    }
}
