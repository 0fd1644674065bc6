//! Tests of gcscope as a whole. They are one program so that they link once.

mod absurd;
mod captures;
mod check;
mod command;
mod compare;
mod compare_simulated;
mod cures;
mod damage;
mod emit;
mod every_output;
mod evidence;
mod findings;
mod fleets;
mod following;
mod help;
mod html;
mod inputs;
mod jfr;
#[cfg(target_os = "linux")]
mod launching;
mod layers;
mod legacy;
#[cfg(target_os = "linux")]
mod limits;
mod live_jvms;
#[cfg(target_os = "linux")]
mod manual;
mod mmtk;
mod mmtk_log;
mod openj9;
#[cfg(unix)]
mod overwriting;
mod properties;
mod questions;
#[cfg(target_os = "linux")]
mod recording;
mod rotation;
mod runtime_advice;
mod runtimes;
mod scheduling;
mod size;
mod snapshots;
mod support;
mod threads;
mod timeline;
mod tune;
mod unified;
mod watch;
mod workers;
