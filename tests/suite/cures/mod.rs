//! Advice works when it is followed. These are a few of the scenarios of `benches/advice.rs`.

mod harness;

use harness::scenarios::{CONTROLS, FAULTS};
use harness::{Adviser, Ending, advice, false_alarms, known_fix, treat};

#[track_caller]
fn assert_cured(name: &str, adviser: Adviser) {
    let fault = FAULTS.iter().find(|fault| fault.setup.name == name).unwrap();
    let treatment = treat(fault, adviser);
    assert_eq!(treatment.ending, Ending::Cured, "\n{}", treatment.steps.join("\n"));
}

#[test]
#[ignore = "needs JDK17_HOME and H2"]
fn advice_cures_a_heap_that_is_too_small() {
    assert_cured("h2-parallel-small-heap", advice);
}

#[test]
#[ignore = "needs JDK8_HOME"]
fn advice_cures_a_tiny_young_generation() {
    assert_cured("javac-parallel-tiny-young", advice);
}

#[test]
#[ignore = "needs JDK17_HOME"]
fn advice_cures_a_low_limit_on_metaspace() {
    assert_cured("javac-g1-small-metaspace", advice);
}

#[test]
#[ignore = "needs JDK17_HOME and Tomcat"]
fn advice_cures_explicit_collections() {
    assert_cured("tomcat-g1-explicit", advice);
}

/// If this fails too, suspect the harness before the advice.
#[test]
#[ignore = "needs JDK11_HOME and Tomcat"]
fn a_known_fix_counts_as_a_cure() {
    assert_cured("tomcat-serial-tiny-young", known_fix);
}

#[test]
#[ignore = "needs JDK21_HOME and H2"]
fn a_healthy_application_gets_no_warning() {
    let control = CONTROLS.iter().find(|control| control.name == "h2-g1-healthy").unwrap();
    assert_eq!(false_alarms(control), [""; 0]);
}
