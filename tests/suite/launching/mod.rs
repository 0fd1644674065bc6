//! Recording the runtimes other than JVMs, as a user without root.

mod dotnet;
mod go;
mod harm;
mod machine;
mod node;
mod python;

use std::fs;

use gcscope_model::Trace;

use crate::recording::rig::{NOBODY, Rig, Running, wait_until};
use crate::support::decode;
use crate::support::toolchains::{Churn, Toolchain};

/// It is on every command line and in every environment, and may be in no capture.
const SECRET: &str = "hunter2";

/// One toolchain's workload, and a directory in which to record it.
struct Bench {
    rig: Rig,
    workload: Churn,
    /// The line of shell that starts the workload.
    churn: String,
    /// The path of `go`, `dotnet`, `node` or `python3`.
    program: String,
}

impl Bench {
    fn new(toolchain: Toolchain) -> Self {
        let (rig, workload) = (Rig::empty(), Churn::new(toolchain));
        let words = workload.words.iter().map(|word| word.display().to_string());
        let churn = format!("{} {SECRET}=1", words.collect::<Vec<String>>().join(" "));
        rig.succeed("mkdir -m 777 tmp");
        std::os::unix::fs::symlink(rig.path("counters.txt"), workload.path("counters.txt"))
            .unwrap();
        Self { rig, workload, churn, program: toolchain.program().display().to_string() }
    }

    /// Runs `command` as nobody, who may read the toolchains even if they are in root's home.
    fn as_user(settings: &str, command: &str) -> String {
        let may_read = "--securebits=+no_setuid_fixup --inh-caps=+dac_read_search --ambient-caps=+dac_read_search";
        let own = format!("HOME=$PWD TMPDIR=$PWD/tmp TOKEN={SECRET}");
        format!("{NOBODY} {may_read} env {own} {settings} {command}")
    }

    fn line(settings: &str, command: &str) -> String {
        Self::as_user(settings, &format!("gcscope record -q -o out.gcs -- {command}"))
    }

    /// The status, standard output and standard error of a recorded command.
    fn record(&self, settings: &str, command: &str) -> (i32, String, String) {
        self.run(&Self::line(settings, command))
    }

    /// Runs a line of shell, and leaves out the line that `record` ends with.
    fn run(&self, line: &str) -> (i32, String, String) {
        let (status, output, errors) = self.rig.run(line);
        let own = |text: String| {
            text.split_inclusive('\n').filter(|line| !line.starts_with("recorded ")).collect()
        };
        (status, own(output), own(errors))
    }

    /// Records a command that prints `done` and nothing else.
    #[track_caller]
    fn record_quiet(&self, settings: &str, command: &str) -> Vec<Trace> {
        assert_eq!(
            self.record(settings, command),
            (0, "done\n".into(), String::new()),
            "{command}"
        );
        self.runs()
    }

    /// Starts recording, and returns once the capture holds a pause.
    fn start(&self, line: &str) -> Running {
        let _ = fs::remove_file(self.rig.path("out.gcs"));
        let mut recorder = self.rig.start(&format!("exec {line}"));
        wait_until(|| self.pauses_so_far() > 0 || !recorder.is_running());
        assert!(recorder.is_running(), "{line}: {:?}", recorder.finish());
        recorder
    }

    fn pauses_so_far(&self) -> usize {
        let bytes = fs::read(self.rig.path("out.gcs")).unwrap_or_default();
        decode(bytes).iter().map(pauses).sum()
    }

    /// The runs in the capture, which must hold no secret and none of the program's output.
    #[track_caller]
    fn runs(&self) -> Vec<Trace> {
        let bytes = fs::read(self.rig.path("out.gcs")).unwrap();
        let text = String::from_utf8_lossy(&bytes).replace('\0', "");
        for private in [SECRET, "request ", "request=", "churn.dll"] {
            assert!(!text.contains(private), "the capture holds {private:?}");
        }
        decode(bytes)
    }

    fn write(&self, name: &str, text: &str) {
        self.rig.succeed(&format!("mkdir -p $(dirname {name}); touch {name}; chmod 755 {name}"));
        fs::write(self.rig.path(name), text).unwrap();
    }

    fn counter(&self, name: &str) -> usize {
        self.workload.counter(name) as usize
    }

    /// Waits until gcscope's temporary files are gone.
    fn wait_until_clean(&self) {
        let is_ours =
            |file: fs::DirEntry| file.file_name().to_string_lossy().starts_with("gcscope");
        wait_until(|| !fs::read_dir(self.rig.path("tmp")).unwrap().flatten().any(is_ours));
    }
}

fn pauses(run: &Trace) -> usize {
    run.pauses.rows().len()
}
