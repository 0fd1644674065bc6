//! No output replaces an input, and a failed write leaves what was there.

mod records;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::support::{gcscope, gcscope_under, gzip, outcome, sample, sample_path, zip};

const LOG: &str = "unified/jdk11-serial-leak.log";

/// Each command that writes one file, up to its inputs.
const COMMANDS: [&str; 13] = [
    "report --format text",
    "report --format json",
    "report --format markdown",
    "report --format html",
    "export --format perfetto",
    "export --format chrome",
    "export --format mmtk-log",
    "export --format probes",
    "export --format jsonl --table pauses",
    "export --format csv --table pauses",
    "export --format parquet --table pauses",
    "check --format json --max-pause 1s",
    "compare --format json --base base.log --new",
];

/// Every file under `directory`, hidden ones too.
fn contents(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(directory).into_iter().map(Result::unwrap);
    let read = |path: PathBuf| (path.clone(), fs::read(path).unwrap_or_default());
    entries.map(|entry| read(entry.into_path())).collect()
}

/// A directory with `base.log`, and with a log and a capture in `in`.
fn workspace() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    let write = |name, content| fs::write(directory.path().join(name), sample(content)).unwrap();
    fs::create_dir(directory.path().join("in")).unwrap();
    write("base.log", LOG);
    write("in/gc.log", LOG);
    write("in/hits", "captures/icedtea.gcs");
    directory
}

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let directory = workspace();
    let path = |name: &str| directory.path().join(name);
    let capture = sample("captures/icedtea.gcs");
    symlink("in/hits", path("soft")).unwrap();
    symlink("in", path("linked")).unwrap();
    fs::hard_link(path("in/hits"), path("hard")).unwrap();
    fs::write(path("in/old"), zip(&[("hits", &capture)])).unwrap();
    fs::write(path("in/cut"), &gzip(&capture)[..200]).unwrap();
    fs::write(path("in/repeated"), &capture).unwrap();
    fs::write(path("outside"), &capture).unwrap();
    symlink("../outside", path("in/pod")).unwrap();
    #[cfg(target_os = "linux")]
    {
        let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9");
        fs::write(path("in").join(name), &capture).unwrap();
        symlink(path("in").join(name), path("latin")).unwrap();
    }
    let before = contents(directory.path());
    let named = ["./in/../in/hits", "soft", "hard", "linked/hits"].map(|name| ("in/hits", name));
    let found = ["hard", "in/old", "in/cut", "in/repeated", "outside", "latin"];
    let cases = named.into_iter().chain(found.map(|name| ("linked", name)));
    for (input, output) in cases.filter(|(_, output)| path(output).exists()) {
        for command in COMMANDS {
            let line = format!("{command} {input} -o {output}");
            let (status, _, messages) =
                outcome(gcscope().current_dir(&directory).args(line.split(' ')));
            assert!(
                status == 2 && messages.contains("would overwrite an input"),
                "{line}: {messages}"
            );
        }
    }
    assert!(contents(directory.path()) == before);
}

#[test]
fn tables_may_go_into_an_input_directory_but_not_over_a_record() {
    let directory = workspace();
    let export = || {
        outcome(
            gcscope().current_dir(&directory).args(["export", "in", "--format", "csv", "-o", "in"]),
        )
    };
    assert_eq!((export().0, export().0), (0, 0));
    fs::write(directory.path().join("in/pauses.csv"), zip(&[("gc.log", &sample(LOG))])).unwrap();
    let before = contents(directory.path());
    let (status, _, messages) = export();
    assert!(
        status == 2 && messages.contains("pauses.csv: the output would overwrite"),
        "{messages}"
    );
    assert!(contents(directory.path()) == before);
}

#[test]
fn the_shell_cannot_point_an_output_at_an_input_either() {
    let directory = workspace();
    let before = contents(directory.path());
    for line in [
        "in/gc.log >>in/gc.log",
        "in >>in/gc.log",
        "export --format jsonl in >>in/gc.log",
        "watch in/gc.log >>in/gc.log",
        "watch in >>in/gc.log",
        "export --format probes in >>in/hits",
        "- --format json -o in/gc.log <in/gc.log",
    ] {
        let mut shell = assert_cmd::Command::new("sh");
        shell.args(["-c", &format!("exec \"$0\" {line}"), env!("CARGO_BIN_EXE_gcscope")]);
        let (status, _, messages) =
            outcome(shell.current_dir(&directory).timeout(std::time::Duration::from_secs(60)));
        assert!(status == 2 && messages.contains(" input"), "{line}: {messages}");
        assert!(contents(directory.path()) == before, "{line}");
    }
}

#[test]
fn a_failed_write_leaves_the_previous_file_and_no_draft() {
    let directory = workspace();
    fs::copy(sample_path("mmtk/v030-genimmix.log"), directory.path().join("in/mmtk")).unwrap();
    fs::create_dir(directory.path().join("tables")).unwrap();
    for name in ["previous", "previous.gz", "tables/runs.csv", "tables/pauses.parquet"] {
        fs::write(directory.path().join(name), "whole").unwrap();
    }
    let before = contents(directory.path());
    let others = [
        "export --format chrome in -o previous.gz",
        "export --format csv in -o tables",
        "export --format parquet in -o tables",
        "export --format jsonl in -o new",
    ];
    let lines = COMMANDS.map(|command| format!("{command} in -o previous"));
    for line in lines.iter().map(String::as_str).chain(others) {
        // One block lets the write begin.
        let mut command = gcscope_under(&["-f 1"]);
        let (status, _, messages) = outcome(command.current_dir(&directory).args(line.split(' ')));
        assert!(status == 2 && messages.contains("File too large"), "{line}: {messages}");
        assert!(contents(directory.path()) == before, "{line}");
    }
}

#[test]
#[ignore = "needs root"]
fn a_full_disk_leaves_the_previous_file() {
    let directory = workspace();
    let inside = "mkdir disk && mount -t tmpfs -o size=8k none disk && echo whole >disk/a.html && \
                  \"$0\" in -o disk/a.html; \"$0\" export in --format csv -o disk; cat disk/a.html; ls -A disk";
    let mut command = assert_cmd::Command::new("unshare");
    command.args(["--mount", "sh", "-c", inside, env!("CARGO_BIN_EXE_gcscope")]);
    let (_, printed, messages) = outcome(command.current_dir(&directory));
    assert_eq!(
        (printed.as_str(), messages.matches("No space left").count()),
        ("whole\na.html\n", 2)
    );
}
