//! Plants each fault in a real application, follows gcscope's advice, and counts the cures.
//! Usage: `cargo bench --profile dev --bench advice [-- [--known-fixes] [PART_OF_A_NAME...]]`.
//!
//! It fails if under nine faults in ten are cured, a JVM refuses the advice, a fault does not show,
//! or a healthy control gets a warning. `--known-fixes` checks the faults themselves: it applies
//! each one's known fix, and all must be cured. `GCSCOPE` names another program to take advice from.
//! It needs the JDKs and libraries that `.ci/install` provides.

#[path = "../tests/suite/cures/harness/mod.rs"]
mod harness;

use std::process::ExitCode;

use harness::scenarios::{CONTROLS, FAULTS, Setup};
use harness::{Ending, advice, false_alarms, known_fix, treat};

fn main() -> ExitCode {
    let (flags, parts): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let known_fixes = flags.iter().any(|flag| flag == "--known-fixes");
    let chosen = |setup: &Setup| parts.is_empty() || parts.iter().any(|it| setup.name.contains(it));

    let mut endings = Vec::new();
    for fault in FAULTS.iter().filter(|fault| chosen(&fault.setup)) {
        let treatment = treat(fault, if known_fixes { known_fix } else { advice });
        row(&fault.setup, &format!("{:?}", treatment.ending), &treatment.steps);
        endings.push(treatment.ending);
    }
    let (mut controls, mut quiet) = (0, 0);
    for control in CONTROLS.iter().filter(|control| !known_fixes && chosen(control)) {
        let alarms = false_alarms(control);
        row(control, if alarms.is_empty() { "Quiet" } else { "FalseAlarm" }, &alarms);
        controls += 1;
        quiet += usize::from(alarms.is_empty());
    }

    let ended = |ending| endings.iter().filter(|&&it| it == ending).count();
    let (faults, cured) = (endings.len(), ended(Ending::Cured));
    let (refused, unplanted) = (ended(Ending::DidNotStart), ended(Ending::NotPlanted));
    println!(
        "\n{cured} of {faults} faults cured, {refused} did not start, {unplanted} did not show; \
         {quiet} of {controls} controls quiet"
    );
    let enough = cured * 10 >= faults * if known_fixes { 10 } else { 9 };
    let passed = enough && refused + unplanted == 0 && quiet == controls && faults + controls > 0;
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn row(setup: &Setup, result: &str, steps: &[String]) {
    let steps = steps.join(&format!("\n{:52}", ""));
    println!("{:32} JDK {:<2} {result:11} {steps}", setup.name, setup.jdk);
}
