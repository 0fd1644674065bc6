//! CPython, through a callback or its probes.

use gcscope_model::{PauseKind, Trace};

use super::{Bench, pauses};
use crate::support::toolchains::Toolchain;
use crate::support::{damage, only};

const WORK: &str = "trees=300 live=1 force=100";

fn full(run: &Trace) -> usize {
    run.pauses.rows().iter().filter(|pause| pause.kind == PauseKind::Full).count()
}

/// Some of the collections before the program's work come before the callback is installed.
#[track_caller]
fn assert_counted(run: &Trace, bench: &Bench) {
    let own: usize = ["gen0", "gen1", "gen2"].map(|name| bench.counter(name)).iter().sum();
    assert!((own..=own + bench.counter("before")).contains(&pauses(run)), "{}", pauses(run));
    assert_eq!((full(run), damage(run)), (bench.counter("gen2"), vec![]));
}

#[test]
#[ignore = "needs root and Python"]
fn every_collection_is_recorded_and_the_output_is_untouched() {
    for toolchain in Toolchain::PYTHON {
        let bench = Bench::new(toolchain);
        let command = format!("{} {WORK} threshold=900 chatter=10 exit=7", bench.churn);
        let alone = bench.rig.run(&Bench::as_user("", &command));
        assert_eq!((alone.0, &bench.record("", &command)), (7, &alone));
        let run = only(bench.runs());
        assert_counted(&run, &bench);
        assert_eq!(run.info.flags[0], "gc.threshold0=900");
        bench.wait_until_clean();
    }
}

#[test]
#[ignore = "needs root and Python"]
fn a_script_in_a_venv_keeps_its_path_and_its_sitecustomize() {
    for toolchain in Toolchain::PYTHON {
        let bench = Bench::new(toolchain);
        bench.rig.succeed(&format!("{} -m venv --without-pip venv", bench.program));
        bench.write("own/sitecustomize.py", "MARK = 'mine'\n");
        let code = "import gc, sys, sitecustomize\ngc.collect()\nprint(sitecustomize.MARK, sys.path, gc.get_debug())";
        bench
            .write("tool", &format!("#!{}\n{code}\n", bench.rig.path("venv/bin/python").display()));
        let alone = bench.rig.run(&Bench::as_user("PYTHONPATH=own", "./tool"));
        assert!(alone.1.starts_with("mine"), "{alone:?}");
        assert_eq!(bench.record("PYTHONPATH=own", "./tool"), alone);
        assert_eq!(full(&only(bench.runs())), 1);
    }
}

#[test]
#[ignore = "needs root and Python"]
fn a_forked_child_is_a_run_of_its_own_though_it_closes_every_file() {
    let code = "import gc, os
gc.collect()
if not os.fork():
    os.closerange(3, 1000); gc.collect(); gc.collect(); os._exit(0)
os.wait(); print('done')";
    for toolchain in Toolchain::PYTHON {
        let bench = Bench::new(toolchain);
        bench.write("fork.py", code);
        let runs = bench.record_quiet("", &format!("{} fork.py", bench.program));
        assert_eq!(runs.iter().map(full).collect::<Vec<_>>(), [1, 2]);
    }
}

#[test]
#[ignore = "needs root and Python"]
fn a_signal_that_comes_during_a_collection_reaches_the_program() {
    // The finalizer is no Python function, so the signal is still pending when the collection ends.
    let code = "import _thread, gc
class Ring: __del__ = staticmethod(_thread.interrupt_main)
ring = Ring(); ring.next = ring; del ring
try: gc.collect(); gc.collect()
except KeyboardInterrupt: print('done')";
    for toolchain in Toolchain::PYTHON {
        let bench = Bench::new(toolchain);
        bench.write("signal_in_gc.py", code);
        bench.record_quiet("", &format!("{} signal_in_gc.py", bench.program));
    }
}

#[test]
#[ignore = "needs root and a Python with probes"]
fn probes_record_what_the_callback_cannot_and_nothing_twice() {
    let bench = Bench::new(Toolchain::Python(311));
    let isolated = bench.churn.replacen(' ', " -I ", 1);
    for churn in [&bench.churn, &isolated] {
        let capture = bench.rig.record(&format!("-- {churn} {WORK}"));
        let run = only(bench.runs());
        assert_eq!((pauses(&run), capture.log.as_str()), (capture.count("gc__done"), ""));
        // They also see the collections of the interpreter's shutdown.
        let own = ["before", "gen0", "gen1", "gen2"].map(|name| bench.counter(name)).iter().sum();
        assert!((own..own + 5).contains(&pauses(&run)), "{own} {}", pauses(&run));
    }
    bench.rig.succeed("rm out.gcs counters.txt");
    let (status, _, errors) = bench.record("", &format!("{isolated} trees=3000"));
    assert!(status == 2 && errors.contains("-I, -E or -S"), "{errors}");

    let mut program = bench
        .rig
        .start(&format!("exec {} seconds=600 rest=1 force=9 chatter=99 2>&1", bench.churn));
    program.line();
    let mut recorder =
        bench.start(&format!("gcscope record -q -o out.gcs --pid {}", program.pid()));
    recorder.signal("INT");
    assert_eq!((recorder.finish().0, only(bench.runs()).info.collector.name()), (0, "cpython"));
}
