//! Real recordings of a workload, with the JDK's `profile` settings.

use std::path::Path;
use std::process::Command;

use crate::support::Result;
use crate::support::race::run;

const WORKLOAD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/workloads/Workload.java");
/// Two short runs show how a recording grows with the mebibytes allocated.
const TRIALS: [f64; 2] = [100.0, 800.0];

pub(super) struct Recording {
    options: &'static [&'static str],
    settings: &'static str,
}

/// Most of its bytes are allocations, of which gcscope reads a sample.
pub(super) const OF_A_PROGRAM: Recording = Recording {
    options: &["-Xmn16m", "-XX:-ResizeTLAB", "-XX:TLABSize=16k"],
    settings: "profile,jdk.ObjectAllocationInNewTLAB#enabled=true",
};

/// It collects all the time, and half its bytes are workers' phases: the most work for gcscope.
pub(super) const OF_THE_COLLECTOR: Recording =
    Recording { options: &["-Xmn2m"], settings: "profile" };

impl Recording {
    pub(super) fn generate(&self, path: &Path, bytes: usize, java: &Path) -> Result<()> {
        let [few, more] = TRIALS;
        let (small, larger) = (self.record(path, few, java)?, self.record(path, more, java)?);
        let needed = few + (bytes as f64 - small) * (more - few) / (larger - small);
        self.record(path, needed, java).map(drop)
    }

    /// Returns the size of the recording.
    fn record(&self, path: &Path, mebibytes: f64, java: &Path) -> Result<f64> {
        let (settings, file) = (self.settings, path.display());
        let mut command = Command::new(java);
        command.args(["-XX:+UseG1GC", "-Xms32m", "-Xmx32m"]).args(self.options);
        command.arg(format!("-XX:StartFlightRecording=settings={settings},filename={file}"));
        run(command.args([WORKLOAD, &format!("{mebibytes:.0}"), "1", "0"]))?;
        Ok(path.metadata()?.len() as f64)
    }
}
