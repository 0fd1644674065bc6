//! The header, and C programs that are linked with the library.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use gcscope_input::Decoder;
use gcscope_model::{MILLISECOND, PauseKind, Trace, TraceBuilder};

fn own(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Builds `source` in `directory`, with the `library` that Cargo has put beside this test.
fn compile(source: &str, library: &str, others: &[&str], directory: &Path) -> Command {
    let (library, program) =
        (env::current_exe().unwrap().with_file_name(library), directory.join("program"));
    run(Command::new("cc")
        .args(["-std=c11", "-Wall", "-Wextra", "-Werror", "-I"])
        .args([&own("include"), &own(source), &library])
        .args(others)
        .args(["-lpthread", "-ldl", "-lm", "-o"])
        .arg(&program));
    let mut command = Command::new(program);
    command.current_dir(directory);
    command
}

fn read(path: &Path) -> Trace {
    let mut builder = TraceBuilder::default();
    let mut decoder = Decoder::new(gcscope_runtimes::formats(), "record", &mut builder);
    decoder.feed(&fs::read(path).unwrap(), &mut builder);
    decoder.finish(&mut builder);
    let [trace] = builder.finish().try_into().unwrap();
    assert_eq!(trace.damage, []);
    trace
}

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file(own("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(own("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let path = own("include/gcscope_emit.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(fs::read(path).unwrap() == generated, "run this test with UPDATE_HEADER=1");
}

#[test]
#[cfg(unix)]
fn null_and_misuse_are_errors_that_leave_the_record_whole() {
    let shared = format!("libgcscope_emit_c{}", env::consts::DLL_SUFFIX);
    for library in ["libgcscope_emit_c.a", &shared] {
        let directory = tempfile::tempdir().unwrap();
        run(compile("tests/abi.c", library, &[], directory.path()).arg("gc.xml"));
        let log = directory.path().join("gc.xml");
        let trace = read(&log);
        let pauses = trace.pauses.rows().iter().map(|pause| (pause.kind, pause.extent.duration));
        assert_eq!(Vec::from_iter(pauses), [(PauseKind::FinalMark, 7 * MILLISECOND)]);
        let stalls = trace.stalls.iter().map(|stall| stall.extent.duration);
        let waits = trace.safepoints.iter().filter_map(|safepoint| safepoint.time_to_safepoint);
        assert_eq!(Vec::from_iter(stalls.chain(waits)), [3 * MILLISECOND, 2 * MILLISECOND]);
        assert_eq!(trace.markings[0].tracing.by_helpers, Some(30));
        assert!(fs::read_to_string(log).unwrap().contains("<finalization enqueued=\"12\" />"));
    }
}

#[test]
#[ignore = "needs libgc-dev"]
fn a_malformed_variable_is_refused_by_name() {
    let directory = tempfile::tempdir().unwrap();
    let mut boehm = compile("examples/boehm.c", "libgcscope_emit_c.a", &["-lgc"], directory.path());
    let said = boehm.env("GCSCOPE_EMIT", "xml=gc.xml;jfr=gc.jfr").output().unwrap().stderr;
    let expected = "setting \"GCSCOPE_EMIT=xml=gc.xml;jfr=gc.jfr\": put commas between settings";
    assert_eq!(String::from_utf8(said).unwrap(), format!("no telemetry: {expected}\n"));
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
#[ignore = "needs libgc-dev"]
fn gcscope_counts_as_many_collections_as_libgc() {
    let directory = tempfile::tempdir().unwrap();
    let mut boehm = compile("examples/boehm.c", "libgcscope_emit_c.a", &["-lgc"], directory.path());
    let printed = run(boehm.env("GCSCOPE_EMIT", "xml=gc.xml,jfr=gc.jfr"));
    let collections: usize = printed.split(' ').next().unwrap().parse().unwrap();
    assert!(collections > 10, "{printed}");
    for record in ["gc.xml", "gc.jfr"] {
        let trace = read(&directory.path().join(record));
        assert_eq!(trace.info.collector.name(), "boehm");
        let counts = [trace.cycles.len(), trace.pauses.rows().len(), trace.heap.rows().len()];
        assert_eq!(counts, [collections; 3], "{record}");
    }
}
