//! Runs a real application, changes its options as gcscope advises, and runs it again.
//! The tests and `benches/advice.rs` share it.

mod applications;
mod counts;
pub(crate) mod scenarios;

use std::fmt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use applications::{Installation, Run};
use scenarios::{Fault, Setup};

const ROUNDS: usize = 2;

/// Findings about the machine, which a busy one earns whatever the application does.
const ABOUT_THE_MACHINE: [&str; 2] = ["starved-collector", "safepoint-overhead"];

/// A change to the JVM's options, and the finding that proposed it.
pub(crate) struct Change {
    finding: String,
    /// Each is an option, or the start of one.
    remove: Vec<String>,
    add: Vec<String>,
}

impl Change {
    fn is_empty(&self) -> bool {
        self.remove.is_empty() && self.add.is_empty()
    }

    fn apply(&self, options: &mut Vec<String>) {
        options.retain(|option| !self.remove.iter().any(|start| option.starts_with(start)));
        options.extend_from_slice(&self.add);
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.finding)?;
        if self.is_empty() {
            return write!(f, " no options");
        }
        for (verb, options) in [("remove", &self.remove), ("add", &self.add)] {
            if !options.is_empty() {
                write!(f, " {verb} {}", options.join(" "))?;
            }
        }
        Ok(())
    }
}

/// Chooses a change, given the JSON report of the last run.
pub(crate) type Adviser = fn(&Fault, &Value) -> Change;

/// What the first finding of `report` proposes.
pub(crate) fn advice(_: &Fault, report: &Value) -> Change {
    let first = &report["findings"][0];
    let list = |field: &str| {
        let options = first[field].as_array().into_iter().flatten();
        options.map(|option| option.as_str().unwrap().to_owned()).collect()
    };
    let finding = first["id"].as_str().unwrap_or("no finding").to_owned();
    Change { finding, remove: list("remove_options"), add: list("options") }
}

/// The change that is known to cure `fault`. It shows that the fault's limits can be met.
pub(crate) fn known_fix(fault: &Fault, _: &Value) -> Change {
    Change { finding: "known fix".to_owned(), remove: words(fault.remove), add: words(fault.add) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Cured,
    NotCured,
    /// The first run was within the limits, so there was nothing to cure.
    NotPlanted,
    /// The JVM refused the changed options.
    DidNotStart,
}

/// How it ended, and a line for each run and each change on the way.
pub(crate) struct Treatment {
    pub(crate) ending: Ending,
    pub(crate) steps: Vec<String>,
}

/// Runs `fault`, and applies what `adviser` makes of each report until the fault is cured.
pub(crate) fn treat(fault: &Fault, adviser: Adviser) -> Treatment {
    let installation = Installation::new(&fault.setup);
    let mut options = fault.setup.options();
    let mut steps = Vec::new();
    let mut round = 0;
    let ending = loop {
        let run = match installation.run(&options, round) {
            Ok(run) => run,
            Err(refusal) => {
                steps.push(refusal);
                break Ending::DidNotStart;
            }
        };
        let report = report(&run.log);
        let (within, counted) = counts::judge(fault.limits, &run, &report);
        steps.push(counted);
        match (within, round) {
            (true, 0) => break Ending::NotPlanted,
            (true, _) => break Ending::Cured,
            (false, ROUNDS) => break Ending::NotCured,
            (false, _) => round += 1,
        }
        let change = adviser(fault, &report);
        steps.push(change.to_string());
        if change.is_empty() {
            break Ending::NotCured;
        }
        change.apply(&mut options);
    };
    Treatment { ending, steps }
}

/// Runs a healthy `control`, and returns the ids of its findings that are more than notes.
pub(crate) fn false_alarms(control: &Setup) -> Vec<String> {
    let Run { log, succeeded } = Installation::new(control).run(&control.options(), 0).unwrap();
    assert!(succeeded, "the application failed: see the files beside {}", log.display());
    let report = report(&log);
    let mut excused = ABOUT_THE_MACHINE.to_vec();
    let mut alarms = Vec::new();
    // A cause comes before its consequences.
    for finding in report["findings"].as_array().unwrap() {
        let id = finding["id"].as_str().unwrap();
        if finding["cause"].as_str().is_some_and(|cause| excused.contains(&cause)) {
            excused.push(id);
        }
        if finding["severity"] != "note" && !excused.contains(&id) {
            alarms.push(id.to_owned());
        }
    }
    alarms
}

/// The JSON report of the one run in `log`, by the program that `GCSCOPE` names or by this build.
fn report(log: &Path) -> Value {
    let gcscope = std::env::var_os("GCSCOPE").unwrap_or(env!("CARGO_BIN_EXE_gcscope").into());
    let mut command = Command::new(gcscope);
    let output = command.args(["--format", "json"]).arg(log).output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&output.stderr));
    let mut json: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(json["runs"].as_array().unwrap().len(), 1, "runs in {}", log.display());
    json["runs"][0].take()
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
