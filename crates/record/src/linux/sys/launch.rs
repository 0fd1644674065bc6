//! Starting a command in two steps, so that it can be attached to before its first instruction.

use std::ffi::{CString, c_char};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::sync::Arc;

use super::checked;
use super::process::Limits;

pub(crate) struct Launch {
    pub(crate) program: CString,
    pub(crate) arguments: Vec<CString>,
    pub(crate) environment: Vec<CString>,
    /// The user, group and further groups to run as.
    pub(crate) identity: Option<(u32, u32, Vec<u32>)>,
    pub(crate) streams: [Option<Arc<File>>; 3],
    pub(crate) limits: Limits,
}

/// A child that has not yet run the command. If this is dropped, it never will.
pub(crate) struct Held {
    pub(crate) pid: u32,
    gate: PipeWriter,
    failure: PipeReader,
}

impl Launch {
    pub(crate) fn fork(&self) -> io::Result<Held> {
        let pointers = |strings: &[CString]| -> Vec<*const c_char> {
            strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
        };
        let (arguments, environment) = (pointers(&self.arguments), pointers(&self.environment));
        let (gate_end, gate) = io::pipe()?;
        let (mut failure, mut failure_end) = io::pipe()?;
        // SAFETY: the child neither allocates nor locks, and leaves by `exec` or `_exit`.
        let pid = checked(unsafe { libc::fork() })? as u32;
        if pid != 0 {
            drop(failure_end);
            failure.read_exact(&mut [0])?;
            return Ok(Held { pid, gate, failure });
        }
        drop(gate);
        become_traceable();
        let _ = failure_end.write(&[0]);
        if let Err(error) = self.exec(gate_end, &arguments, &environment) {
            let _ = failure_end.write(&error.raw_os_error().unwrap_or(0).to_ne_bytes());
        }
        // SAFETY: it ends the child without running the parent's destructors.
        unsafe { libc::_exit(127) }
    }

    fn exec(
        &self,
        mut gate: PipeReader,
        arguments: &[*const c_char],
        environment: &[*const c_char],
    ) -> io::Result<()> {
        gate.read_exact(&mut [0])?;
        self.limits.apply();
        // SAFETY: every pointer is into `self`, and both lists end with a null.
        unsafe {
            // Rust ignores this signal, and that would be inherited.
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            for (number, stream) in (0..).zip(&self.streams) {
                if let Some(stream) = stream {
                    checked(libc::dup2(stream.as_raw_fd(), number))?;
                }
            }
            if let Some((user, group, groups)) = &self.identity {
                checked(libc::setgroups(groups.len(), groups.as_ptr()))?;
                checked(libc::setgid(*group))?;
                checked(libc::setuid(*user))?;
            }
            checked(libc::execvpe(
                self.program.as_ptr(),
                arguments.as_ptr().cast(),
                environment.as_ptr().cast(),
            ))
            .map(drop)
        }
    }
}

/// A program with file capabilities cannot be traced, nor can its fork until it gives them up.
fn become_traceable() {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    // SAFETY: the arrays have the layouts of `capset`'s header and data.
    unsafe {
        if libc::prctl(libc::PR_GET_DUMPABLE) != 1
            && libc::geteuid() != 0
            && libc::syscall(libc::SYS_capset, &mut [CAPABILITY_VERSION_3, 0], &[0u32; 6]) == 0
        {
            libc::prctl(libc::PR_SET_DUMPABLE, 1usize);
        }
    }
}

impl Held {
    /// Returns once the command has replaced the child.
    pub(crate) fn release(mut self) -> io::Result<()> {
        self.gate.write_all(&[1])?;
        let mut code = [0; 4];
        match self.failure.read_exact(&mut code) {
            Ok(()) => Err(io::Error::from_raw_os_error(i32::from_ne_bytes(code))),
            Err(_) => Ok(()),
        }
    }
}
