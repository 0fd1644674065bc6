//! What holds for every runtime when something is killed, or cannot be done.

use serde_json::Value;

use super::{Bench, pauses};
use crate::recording::rig::wait_until;
use crate::support::toolchains::Toolchain;

const ONE_OF_EACH: [Toolchain; 4] =
    [Toolchain::Go(26), Toolchain::Dotnet(10), Toolchain::Node(26), Toolchain::Python(314)];
const ENDLESS: &str = "seconds=600 live=0 rest=1 force=20";
const EXPOSED: &str = "NODE_OPTIONS=--expose-gc";

#[test]
#[ignore = "needs root, Go, .NET, Node.js and Python"]
fn a_killed_program_keeps_what_was_recorded() {
    for toolchain in ONE_OF_EACH {
        let bench = Bench::new(toolchain);
        let command = format!("sh -c 'echo ready $$; exec {} {ENDLESS}'", bench.churn);
        let mut recorder = bench.start(&Bench::line(EXPOSED, &command));
        let before = bench.pauses_so_far();
        bench.rig.succeed(&format!("kill -9 {}", recorder.ready()));
        assert_eq!(recorder.finish().0, 128 + 9, "{toolchain:?}");
        assert!(bench.runs().iter().map(pauses).sum::<usize>() >= before);
        bench.wait_until_clean();
    }
}

#[test]
#[ignore = "needs root, Go, .NET, Node.js and Python"]
fn a_command_goes_on_and_starts_more_after_its_recorder_is_killed() {
    for toolchain in ONE_OF_EACH {
        let bench = Bench::new(toolchain);
        let (churn, work) = (&bench.churn, "trees=100 live=0 force=10");
        let first = format!("{churn} {ENDLESS} chatter=50 &");
        let script = format!(
            "#!/bin/sh\n{first}\nread go\n{churn} {work} >second\nkill $! && echo alive >>second\n"
        );
        bench.write("start", &script);
        let mut recorder = bench.start(&format!("{} >first 2>&1", Bench::line(EXPOSED, "./start")));
        recorder.signal("KILL");
        recorder.status();
        let read = |name| std::fs::read_to_string(bench.rig.path(name)).unwrap_or_default();
        let printed = read("first").lines().count();
        wait_until(|| read("first").lines().count() > printed + 2);
        assert!(read("first").lines().all(|line| line.contains("request")), "{}", read("first"));
        recorder.proceed();
        wait_until(|| read("second") == "done\nalive\n");
        bench.wait_until_clean();
    }
}

#[test]
#[ignore = "needs root, Go, Node.js and Python"]
fn a_process_that_cannot_be_attached_to_is_left_alone_with_advice() {
    for (toolchain, advice) in [
        (Toolchain::Go(21), "GODEBUG=gctrace=1"),
        (Toolchain::Node(20), "inspector"),
        (Toolchain::Python(314), "gcscope record -- python"),
    ] {
        let bench = Bench::new(toolchain);
        let command = format!("{} {ENDLESS} chatter=10 2>&1", bench.churn);
        let mut program = bench.rig.start(&format!("exec {}", Bench::as_user("", &command)));
        program.line();
        let line = Bench::as_user("", &format!("gcscope record --pid {}", program.pid()));
        let (status, _, errors) = bench.rig.run(&line);
        assert!(status == 2 && errors.contains(advice) && !errors.contains("CAP_BPF"), "{errors}");
        assert!(program.is_running() && !bench.rig.path("capture.gcs").exists());
    }
}

#[test]
#[ignore = "needs root, Go, .NET, Node.js and Python"]
fn watch_shows_the_pauses_of_a_command_while_it_runs() {
    for toolchain in ONE_OF_EACH {
        let bench = Bench::new(toolchain);
        let line = Bench::as_user(EXPOSED, &format!("gcscope watch -- {} {ENDLESS}", bench.churn));
        let mut watcher = bench.rig.start(&format!("exec {line}"));
        while serde_json::from_str::<Value>(&watcher.line()).unwrap()["event"] != "pause" {}
        watcher.signal("TERM");
        assert_eq!(watcher.finish().0, 0, "{toolchain:?}");
        bench.wait_until_clean();
    }
}
