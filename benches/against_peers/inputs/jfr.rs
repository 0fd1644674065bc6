//! A real recording, with the JDK's `profile` settings, of a workload that collects all the time.
//! Most of its bytes are then events of the collector, which is the most work for gcscope.

use std::path::Path;
use std::process::Command;

use crate::support::Result;
use crate::support::race::run;

const WORKLOAD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/workloads/Workload.java");
/// Two short runs show how a recording grows with the mebibytes allocated.
const TRIALS: [f64; 2] = [50.0, 500.0];

pub(super) fn generate(path: &Path, bytes: usize, java: &Path) -> Result<()> {
    let [few, more] = TRIALS;
    let (small, larger) = (record(path, few, java)?, record(path, more, java)?);
    let needed = few + (bytes as f64 - small) * (more - few) / (larger - small);
    record(path, needed, java).map(drop)
}

/// Returns the size of the recording.
fn record(path: &Path, mebibytes: f64, java: &Path) -> Result<f64> {
    let mut command = Command::new(java);
    command.args(["-XX:+UseG1GC", "-Xms32m", "-Xmx32m", "-Xmn2m"]);
    command.arg(format!("-XX:StartFlightRecording=settings=profile,filename={}", path.display()));
    run(command.args([WORKLOAD, &format!("{mebibytes:.0}"), "1", "0"]))?;
    Ok(path.metadata()?.len() as f64)
}
