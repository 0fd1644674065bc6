//! .NET, which sends its events over a socket.

use gcscope_model::launch::Attach;

use super::{Bench, pauses};
use crate::support::toolchains::Toolchain;
use crate::support::{damage, decode, only, sample};

/// A blocking collection is one pause.
const BLOCKING: &str = "DOTNET_gcConcurrent=0";
const WORK: &str = "trees=4000 live=1 force=500 settle=1";

#[test]
#[ignore = "needs root and .NET"]
fn every_collection_is_recorded_from_the_start_and_the_output_is_untouched() {
    for toolchain in Toolchain::DOTNET {
        let bench = Bench::new(toolchain);
        let command = format!("{} {WORK} chatter=100 exit=7", bench.churn);
        let alone = bench.rig.run(&Bench::as_user(BLOCKING, &command));
        for command in [command.clone(), format!("sh -c '{command}; exit $?'")] {
            assert_eq!(bench.record(BLOCKING, &command), alone);
            let run = only(bench.runs());
            assert_eq!((alone.0, pauses(&run), damage(&run)), (7, bench.counter("Gen0"), vec![]));
            assert_eq!(run.info.collector.name(), "dotnet-workstation");
            assert_eq!(run.info.flags, [BLOCKING]);
        }
        bench.wait_until_clean();
    }
}

#[test]
#[ignore = "needs root and .NET"]
fn the_users_own_trace_is_still_written() {
    let bench = Bench::new(Toolchain::Dotnet(8));
    let own = "DOTNET_EnableEventPipe=1 DOTNET_EventPipeOutputPath=own.nettrace \
               DOTNET_EventPipeRundown=0 DOTNET_EventPipeConfig=Microsoft-Windows-DotNETRuntime:1:4";
    let run =
        only(bench.record_quiet(&format!("{BLOCKING} {own}"), &format!("{} {WORK}", bench.churn)));
    let own = only(decode(std::fs::read(bench.rig.path("own.nettrace")).unwrap()));
    assert_eq!([pauses(&run), pauses(&own)], [bench.counter("Gen0"); 2]);
}

#[test]
#[ignore = "needs root and .NET"]
fn a_running_process_is_recorded_and_left_running() {
    for toolchain in Toolchain::DOTNET {
        let bench = Bench::new(toolchain);
        let command = format!("{} seconds=600 live=0 rest=1 force=20 chatter=100", bench.churn);
        let mut program = bench.rig.start(&format!("exec {}", Bench::as_user(BLOCKING, &command)));
        program.line();
        let line =
            Bench::as_user("", &format!("gcscope record -q -o out.gcs --pid {}", program.pid()));
        // A recorder that is killed leaves it ready for the next.
        bench.start(&line).signal("KILL");
        let mut recorder = bench.start(&line);
        recorder.signal("INT");
        let (status, _, errors) = recorder.finish();
        assert_eq!(status, 0, "{errors}");
        assert_eq!(only(bench.runs()).info.pid, Some(program.pid().into()));
        assert!(program.is_running());
    }
}

#[test]
fn blanking_a_trace_cut_anywhere_removes_its_command_line_and_no_pause() {
    let launchers = gcscope::recipes().iter().filter_map(|recipe| recipe.launcher);
    let service = launchers.map(|launcher| launcher.attach()).find_map(|attach| match attach {
        Attach::Service(service) => Some(service),
        _ => None,
    });
    let (new_filter, trace) =
        (service.unwrap().filter, sample("dotnet/net10-attach-server.nettrace"));
    let has_path = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace('\0', "").contains(".dll");
    assert!(has_path(&trace));
    for size in [1, 7, 4096] {
        let mut filter = new_filter();
        let kept: Vec<u8> =
            trace.chunks(size).flat_map(|it| filter.pass(it.to_vec()).unwrap()).collect();
        assert!(kept.len() == trace.len() && !has_path(&kept));
        assert_eq!(only(decode(kept)).pauses.rows(), only(decode(&trace)).pauses.rows());
    }
    assert!(
        new_filter().pass(b"Nettrace\0\0\0\0 of a later version, with any text".into()).is_err()
    );
}
