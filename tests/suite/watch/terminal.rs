//! The dashboard in a real terminal, on a tmux server of the test's own.

use std::fs;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};

use super::watcher::wait_for;
use crate::support::sample_path;

struct Tmux(tempfile::TempDir);

impl Tmux {
    /// Runs `gcscope watch ARGUMENTS`, and notes the terminal's modes before and after.
    fn watching(arguments: &str) -> Self {
        let tmux = Self(tempfile::tempdir().unwrap());
        let script = format!(
            "trap : INT; export TMPDIR=$PWD; stty -g > before; mkfifo pipe; sh -c 'echo $$ > pid; exec {} watch {arguments}'; \
             status=$?; stty -g > after; echo \"ended with $status\"; read line",
            env!("CARGO_BIN_EXE_gcscope")
        );
        tmux.run(&["new-session", "-d", "-x", "100", "-y", "30", "sh", "-c", &script]);
        tmux
    }

    fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.path().join("socket"));
        command.current_dir(&self.0);
        command
    }

    fn run(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn wait_for(&self, text: &str) -> String {
        wait_for(text, || {
            Some(self.run(&["capture-pane", "-p"])).filter(|shown| shown.contains(text))
        })
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn assert_restored(&self) {
        self.wait_for("ended with 0");
        assert_eq!(self.read("before"), self.read("after"));
        assert_eq!(self.run(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

#[test]
#[ignore = "needs tmux"]
fn keys_and_signals_end_the_dashboard_and_restore_the_terminal() {
    for ending in ["q", "C-c", "SIGTERM"] {
        let tmux = Tmux::watching(sample_path("g1.log").to_str().unwrap());
        tmux.wait_for("Heap before and after GC");
        tmux.run(&["resize-window", "-x", "60", "-y", "20"]);
        // The terminal library holds back a key that comes with the resize until the next key.
        assert!(!tmux.wait_for("\n┌ Last").contains("Heap before"));
        if ending == "SIGTERM" {
            let pid = Pid::from_raw(tmux.read("pid").trim().parse().unwrap()).unwrap();
            kill_process(pid, Signal::TERM).unwrap();
        } else {
            tmux.run(&["send-keys", ending]);
        }
        tmux.assert_restored();
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_end_of_the_input_leaves_a_report() {
    let tmux = Tmux::watching("- < pipe");
    let pipe = tmux.0.path().join("pipe");
    wait_for("the pipe", || pipe.exists().then_some(()));
    let mut input = fs::OpenOptions::new().write(true).open(pipe).unwrap();
    std::io::copy(&mut fs::File::open(sample_path("g1.log")).unwrap(), &mut input).unwrap();
    tmux.wait_for("Recent pauses");
    drop(input);
    tmux.assert_restored();
    tmux.wait_for("In all: ");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs tmux, root and USDT_JDK_HOME"]
fn a_command_stays_off_the_dashboard_and_ends_with_it() {
    let jdk = crate::support::Jdk::new(8);
    let tmux = Tmux::watching(&format!(
        "-- {} -Xmx64m -Xlog:gc::pid -cp {} Workload 2000000 30 0",
        super::jvms::probed_java(),
        jdk.directory.path().display()
    ));
    let shown = tmux.wait_for("Pause Young");
    assert!(shown.contains("quitting ends the command") && !shown.contains("GC("), "{shown}");
    tmux.run(&["send-keys", "q"]);
    tmux.assert_restored();
    let mut names = fs::read_dir(&tmux.0).unwrap().map(|it| it.unwrap().file_name());
    let name = names.find(|name| name.to_string_lossy().starts_with("gcscope-output-")).unwrap();
    let output = tmux.read(name.to_str().unwrap());
    let (pid, _) = output[1..].split_once("] Using").unwrap();
    let is_gone = || fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty();
    wait_for("the JVM to end", || is_gone().then_some(()));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs tmux"]
fn a_command_that_had_ctrl_c_gets_no_second_signal() {
    let script = tempfile::NamedTempFile::new().unwrap();
    let lines = [
        "trap 'echo TERM >> signals' TERM",
        "trap 'echo INT >> signals; sleep 2; sleep 1; exit' INT",
        "echo ready",
        "while :; do sleep 1; done",
    ];
    fs::write(&script, lines.join("\n")).unwrap();
    let tmux =
        Tmux::watching(&format!("--via log --format none -- sh {}", script.path().display()));
    tmux.wait_for("ready");
    tmux.run(&["send-keys", "C-c"]);
    tmux.wait_for("ended with");
    assert_eq!(tmux.read("signals"), "INT\n");
}
