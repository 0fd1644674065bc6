//! System calls that the standard library lacks. All of the recorder's `unsafe` is below here.

#![allow(unsafe_code)]

pub(super) mod bpf;
pub(super) mod launch;
pub(super) mod process;
pub(super) mod ptrace;
pub(super) mod ring;
pub(super) mod stream;
pub(super) mod switches;

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

/// Turns -1 into the error in `errno`.
fn checked(result: impl Into<i64>) -> io::Result<i64> {
    match result.into() {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// # Safety
/// `result` must be that of a call that has just opened a descriptor, or failed to.
unsafe fn opened(result: impl Into<i64>) -> io::Result<OwnedFd> {
    // SAFETY: nothing else owns a descriptor that was just opened.
    checked(result).map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor as i32) })
}
