//! Node.js, whose trace would go to standard output.

use std::time::Duration;

use gcscope_model::{CauseKind, IncidentKind, SECOND, Trace};

use super::{Bench, pauses};
use crate::support::toolchains::Toolchain;
use crate::support::{damage, only};

const WORK: &str = "trees=3000 live=1 force=1000";
const EXPOSED: &str = "NODE_OPTIONS=--expose-gc";

/// `gc()` first finishes any marking that is under way, which then counts too.
fn forced(run: &Trace) -> usize {
    let causes = run.pauses.rows().iter().filter_map(|pause| pause.cause);
    causes.filter(|cause| cause.kind == CauseKind::Explicit).count()
}

#[test]
#[ignore = "needs root and Node.js"]
fn each_thread_is_a_run_with_every_collection_and_the_output_is_untouched() {
    for toolchain in Toolchain::NODE {
        let bench = Bench::new(toolchain);
        let command = format!("{} {WORK} chatter=10 exit=7", bench.churn);
        let settings = "NODE_OPTIONS='--expose-gc --max-old-space-size=200'";
        let alone = bench.rig.run(&Bench::as_user(settings, &command));
        assert_eq!(bench.record(settings, &command), alone);
        let run = only(bench.runs());
        // The program's observer misses the collections before and after its work.
        assert!(pauses(&run) >= bench.counter("minor") + bench.counter("major"));
        assert_eq!((alone.0, damage(&run)), (7, vec![]));
        assert!((3..=bench.counter("major")).contains(&forced(&run)));
        assert_eq!(run.info.heap_max, Some(200 << 20));
        assert_eq!(run.info.flags, ["--expose-gc", "--max-old-space-size=200"]);

        let runs = bench.record_quiet(EXPOSED, &format!("{} {WORK} threads=3", bench.churn));
        assert!(runs.len() == 3 && runs.iter().all(|run| forced(run) >= 3));
        bench.wait_until_clean();
    }
}

#[test]
#[ignore = "needs root and Node.js"]
fn a_trace_that_the_user_turned_on_stays_in_the_output() {
    for toolchain in Toolchain::NODE {
        let bench = Bench::new(toolchain);
        let command = format!("{} {WORK}", bench.churn.replacen(' ', " --trace-gc ", 1));
        let (_, output, _) = bench.record(EXPOSED, &command);
        // The output also has the collections from before any script runs.
        let log = bench.rig.capture().log;
        assert!(output.replace("done\n", "").ends_with(&log), "{output}\n{log}");
        assert_eq!(pauses(&only(bench.runs())), log.lines().count());
    }
}

#[test]
#[ignore = "needs root and Node.js"]
fn npm_start_records_the_program_and_a_child_whose_output_is_captured() {
    for toolchain in Toolchain::NODE {
        let bench = Bench::new(toolchain);
        bench
            .write("package.json", r#"{"type": "module", "scripts": {"start": "node parent.js"}}"#);
        let child = format!("execSync('{} {WORK}')", bench.churn);
        let parent = format!(
            "import {{ execSync }} from 'child_process'; gc(); console.log(`${{{child}}}`.trim());"
        );
        bench.write("parent.js", &parent);
        let settings = format!("{EXPOSED} PATH=$(dirname {}):$PATH", bench.program);
        let runs = bench.record_quiet(&settings, "npm --silent --no-update-notifier start");
        let mut counts: Vec<usize> = runs.iter().map(forced).collect();
        counts.sort_unstable();
        assert!(counts.len() == 2 && counts[0] >= 1 && counts[1] >= 3, "{counts:?}");
    }
}

#[test]
#[ignore = "needs root and Node.js"]
fn the_time_after_the_last_collection_is_part_of_the_run() {
    let bench = Bench::new(Toolchain::Node(20));
    bench.write(
        "idle.js",
        "gc(); process.stdin.once('data', () => { console.log('done'); process.exit(); });",
    );
    let mut recorder = bench.start(&Bench::line(EXPOSED, &format!("{} idle.js", bench.program)));
    // Whatever collections may follow, the run reaches at least this far past the first.
    std::thread::sleep(Duration::from_secs(1));
    recorder.proceed();
    assert_eq!(recorder.finish().0, 0);
    assert!(only(bench.runs()).info.span.unwrap().length() > SECOND / 2);
}

#[test]
#[ignore = "needs root and Node.js"]
fn a_program_that_never_yields_is_recorded_up_to_its_crash() {
    for toolchain in Toolchain::NODE {
        let bench = Bench::new(toolchain);
        let leak = "-e 'for (const all = []; ; ) all.push(new Array(1000).fill(0))'";
        let command = format!("{} --max-old-space-size=16 {leak}", bench.program);
        let (status, _, errors) =
            bench.rig.run(&format!("ulimit -c 0; {}", Bench::line("", &command)));
        assert!(status == 128 + 6 && errors.contains("heap out of memory"), "{errors}");
        let run = only(bench.runs());
        assert!(
            pauses(&run) > 0 && run.incidents.iter().any(|it| it.kind == IncidentKind::OutOfMemory)
        );
    }
}
