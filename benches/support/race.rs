//! Times commands in turn, so that all meet the same conditions.

use std::fmt;
use std::process::Command;
use std::time::{Duration, Instant};

use super::Result;

const MAX_ROUNDS: usize = 11;

/// What one command took.
#[derive(Default)]
pub(crate) struct Timing {
    rounds: Vec<Duration>,
    pub(crate) peak_bytes: u64,
}

impl Timing {
    pub(crate) fn median(&self) -> Duration {
        let mut rounds = self.rounds.clone();
        rounds.sort();
        (rounds[(rounds.len() - 1) / 2] + rounds[rounds.len() / 2]) / 2
    }

    /// How many times as long as `other` it took.
    pub(crate) fn over(&self, other: &Self) -> f64 {
        self.median().div_duration_f64(other.median())
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, megabytes) = (self.median().as_secs_f64(), self.peak_bytes as f64 / 1e6);
        write!(out, "{seconds:8.4} s {megabytes:6.0} MB  (median of {:2})", self.rounds.len())
    }
}

/// Runs `commands` in rounds. Each drops out once it has used its `allowance` of time.
pub(crate) fn race(commands: &mut [Command], allowance: Duration) -> Result<Vec<Timing>> {
    let mut timings: Vec<_> = commands.iter().map(|_| Timing::default()).collect();
    for round in 0..MAX_ROUNDS {
        for (command, timing) in commands.iter_mut().zip(&mut timings) {
            let start = Instant::now();
            if round == 0 {
                timing.peak_bytes = peak_memory(command)?;
            } else if timing.rounds.iter().sum::<Duration>() < allowance {
                run(command)?;
            } else {
                continue;
            }
            timing.rounds.push(start.elapsed());
        }
    }
    Ok(timings)
}

/// Returns the command's output, which is never discarded: grep stops at its first match when it
/// writes to /dev/null.
pub(crate) fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed: {said}").into());
    }
    Ok(output.stdout)
}

/// Runs `command` under GNU time. That adds a millisecond, so only the first round does.
fn peak_memory(command: &Command) -> Result<u64> {
    let kibibytes = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["-f", "%M", "-o"]).arg(kibibytes.path());
    run(timed.arg(command.get_program()).args(command.get_args()))?;
    Ok(std::fs::read_to_string(&kibibytes)?.trim().parse::<u64>()? * 1024)
}
