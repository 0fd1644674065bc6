//! Go, whose trace shares standard error with the program.

use super::{Bench, pauses};
use crate::support::toolchains::Toolchain;
use crate::support::{damage, only, project_path};

/// With only forced cycles, none is under way when the counters are read.
const FORCED: &str = "GOGC=100000";
const WORK: &str = "trees=200 live=0 force=10";

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
#[ignore = "needs root and Go"]
fn every_cycle_is_kept_apart_from_the_programs_output() {
    for toolchain in Toolchain::GO {
        let bench = Bench::new(toolchain);
        let command =
            format!("{} trees=400 live=0 force=10 threads=2 chatter=1 exit=7", bench.churn);
        let (_, _, alone) = bench.rig.run(&Bench::as_user(FORCED, &command));
        let (status, output, errors) = bench.record(FORCED, &command);
        assert_eq!((status, output.as_str()), (7, "done\n"));
        assert_eq!(sorted_lines(&errors), sorted_lines(&alone));
        let run = only(bench.runs());
        assert_eq!((pauses(&run), damage(&run)), (2 * bench.counter("NumGC"), vec![]));
        bench.wait_until_clean();
    }
}

#[test]
#[ignore = "needs root and Go"]
fn a_program_is_found_behind_wrappers_and_scripts() {
    let bench = Bench::new(Toolchain::Go(26));
    let program = bench.churn.split(' ').next().unwrap();
    bench.rig.succeed(&format!("mkdir bin; cp {program} bin/server"));
    bench.write("bin/start", "#!/bin/sh\nhere=$(dirname \"$0\")\nexec \"$here/server\" \"$@\"\n");
    for command in [
        format!("bin/start {WORK}"),
        format!("sh -c 'bin/server {WORK}; true'"),
        format!("nice env GODEBUG=madvdontneed=1 bin/server {WORK}"),
    ] {
        let run = only(bench.record_quiet(FORCED, &command));
        assert_eq!(pauses(&run), 2 * bench.counter("NumGC"), "{command}");
    }
    let twice = format!("sh -c 'bin/server {WORK} >/dev/null; bin/server {WORK}'");
    let runs = bench.record_quiet(FORCED, &twice);
    assert_eq!(runs.iter().map(pauses).collect::<Vec<_>>(), [2 * bench.counter("NumGC"); 2]);
}

#[test]
#[ignore = "needs root and Go"]
fn go_run_records_the_program_and_not_the_compiler() {
    let bench = Bench::new(Toolchain::Go(26));
    let (go, source) = (&bench.program, project_path("workloads/go/churn.go"));
    // As root, whose build cache already holds the standard library.
    let (status, output, errors) = bench.run(&format!(
        "CGO_ENABLED=0 GOFLAGS=-trimpath gcscope record -q -o out.gcs -- {go} run {} trees=200 live=0 force=10",
        source.display()
    ));
    assert_eq!((status, output.as_str(), errors.as_str()), (0, "done\n", ""));
    assert!(pauses(&only(bench.runs())) >= 2 * bench.counter("NumGC"));
    let (status, _, errors) = bench.record("", &format!("{go} test"));
    assert!(status == 2 && errors.contains("go test -c"), "{errors}");
}

#[test]
#[ignore = "needs root and Go"]
fn a_program_that_never_collects_keeps_its_exit_status() {
    let bench = Bench::new(Toolchain::Go(26));
    let runs = bench.record_quiet(FORCED, &format!("{} trees=1 live=0", bench.churn));
    assert_eq!(runs.iter().map(pauses).sum::<usize>(), 0);
}

#[test]
#[ignore = "needs root and Go"]
fn a_trace_that_the_user_turned_on_stays_in_the_output() {
    let bench = Bench::new(Toolchain::Go(21));
    let (_, _, errors) =
        bench.record("GOGC=100000 GODEBUG=gctrace=1", &format!("{} {WORK}", bench.churn));
    let cycles = bench.counter("NumGC");
    assert_eq!((errors.lines().count(), pauses(&only(bench.runs()))), (cycles, 2 * cycles));
}

#[test]
#[ignore = "needs root, Go and script"]
fn a_terminal_stays_a_terminal_and_both_streams_stay_in_order() {
    let bench = Bench::new(Toolchain::Go(26));
    let checks =
        "test -t 1 && test -t 2 && stty size <&2; echo one >/dev/stderr; echo two; echo three >&2";
    bench.write("start", &format!("#!/bin/sh\n{} {WORK}\n{checks}\n", bench.churn));
    let line = Bench::line(FORCED, "./start");
    let (_, output, _) =
        bench.run(&format!("script -qec 'stty rows 31 cols 97; {line}' /dev/null"));
    assert_eq!(output, "done\r\n31 97\r\none\r\ntwo\r\nthree\r\n");
    assert_eq!(pauses(&only(bench.runs())), 2 * bench.counter("NumGC"));
    assert_eq!(bench.run(&format!("{line} 2>&1")).1, "done\none\ntwo\nthree\n");
}
