//! No output replaces a record that is not an input either, and every output replaces itself.

use std::fs;

use super::{COMMANDS, LOG, contents, workspace};
use crate::support::{gcscope, gzip, outcome, sample, tar};

#[test]
fn no_output_replaces_a_record() {
    let directory = workspace();
    let log = sample(LOG);
    let files = [
        ("plain", log.clone()),
        ("late", [b"starting up\n".repeat(20_000), log.clone()].concat()),
        ("packed", gzip(&log)),
        ("bundle", tar(&[("gc.log", &log)])),
        ("recording", sample("jfr/jdk11-cms-churn.jfr")),
        ("verbose", sample("openj9/gencon.xml")),
        ("traced", sample("mmtk/v033-concurrentimmix.log")),
        ("dump", b"JAVA PROFILE 1.0.2\0".to_vec()),
        ("app.log.0", log),
        ("app.log", Vec::new()),
        ("capture", sample("captures/icedtea.gcs")),
    ];
    files.iter().for_each(|(name, bytes)| fs::write(directory.path().join(name), bytes).unwrap());
    let before = contents(directory.path());
    let of_each_command = COMMANDS.map(|command| format!("{command} in -o plain"));
    let of_each_file = files.map(|(name, _)| format!("base.log --format json -o {name}"));
    for line in
        of_each_command.into_iter().chain(of_each_file).chain(["record -o plain -- true".into()])
    {
        let (status, _, messages) =
            outcome(gcscope().current_dir(&directory).args(line.split(' ')));
        assert!(status == 2 && messages.contains("would overwrite"), "{line}: {messages}");
    }
    assert!(contents(directory.path()) == before);
}

#[test]
fn every_output_replaces_every_other() {
    let directory = workspace();
    let path = |name: &str| directory.path().join(name);
    fs::write(path("in/old"), sample("legacy/jdk8-serial-churn-verbose.log")).unwrap();
    fs::write(path("in/traced"), sample("captures/mmtk033-genimmix.gcs")).unwrap();
    fs::write(path("out.gz.1"), "an older report").unwrap();
    for command in COMMANDS.iter().chain(&COMMANDS[..1]) {
        let line = format!("{command} in -o out.gz");
        let (_, _, messages) = outcome(gcscope().current_dir(&directory).args(line.split(' ')));
        assert!(!messages.contains("error:"), "{line}: {messages}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_is_left_of_an_archive_or_a_draft_when_the_process_is_killed() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_gcscope"));
    command.args(["export", "-", "--format", "probes", "-o", "hits"]).current_dir(&directory);
    let mut child = command.env("TMPDIR", directory.path()).stdin(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so it returns once both files are being written.
    let archive = tar(&[("one", &vec![b'x'; 1 << 21])]);
    child.stdin.as_ref().unwrap().write_all(&archive[..1 << 20]).unwrap();
    let open = fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap();
    let targets = open.filter_map(|entry| fs::read_link(entry.unwrap().path()).ok());
    assert_eq!(targets.filter(|it| it.starts_with(directory.path())).count(), 2);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 0);
}
