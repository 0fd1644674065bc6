//! What `record` and `watch` both do about a command that they run.

use std::io;

use gcscope::capture::ExitStatus;
use gcscope::record::Options;

/// Keeps the command's output out of a result that goes to standard output.
#[cfg(unix)]
pub(crate) fn divert_to_standard_error(options: &mut Options) -> io::Result<()> {
    let errors = std::os::fd::AsFd::as_fd(&io::stderr()).try_clone_to_owned()?;
    options.command_streams[1] = Some(std::fs::File::from(errors).into());
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn divert_to_standard_error(_: &mut Options) -> io::Result<()> {
    Ok(())
}

/// The status to pass on if the command failed, as a shell would give it.
pub(crate) fn failure_status(status: ExitStatus) -> Option<u8> {
    match status {
        ExitStatus::Code(code @ 1..) => Some(code),
        ExitStatus::Signal(signal) => Some(128 | signal),
        _ => None,
    }
}
