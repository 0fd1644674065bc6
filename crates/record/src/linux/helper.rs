//! Processes that run beside a recording, and outlive a recorder that is killed.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// A command that runs `program` as the helper called `name`. A name has no "gcscope" in it, so
/// that killing the recorder by name spares the helper.
pub(super) fn command(program: &Path, name: &str) -> Command {
    let mut command = Command::new(program);
    command.arg0(name).current_dir("/");
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The value of a variable that the recorder set, if this process is the helper called `name`.
pub(super) fn setting(name: &str, variable: &str) -> Option<OsString> {
    env::args_os().next().filter(|own| own == name).and_then(|_| env::var_os(variable))
}
