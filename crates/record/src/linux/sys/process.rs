//! Clocks, users, signals, limits and priorities.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::Path;

use super::{checked, opened};

#[allow(clippy::unnecessary_cast, reason = "the fields are narrower on 32-bit systems")]
pub(crate) fn clock_ns(clock: libc::clockid_t) -> i64 {
    let mut time = libc::timespec::default();
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(clock, &mut time) };
    time.tv_sec as i64 * 1_000_000_000 + time.tv_nsec as i64
}

pub(crate) fn page_size() -> usize {
    // SAFETY: it takes no pointer.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The unit of a process's start time.
pub(crate) fn tick_ns() -> i64 {
    // SAFETY: it takes no pointer.
    1_000_000_000 / (unsafe { libc::sysconf(libc::_SC_CLK_TCK) } as i64).max(1)
}

pub(crate) fn is_root() -> bool {
    // SAFETY: it takes no pointer.
    unsafe { libc::geteuid() == 0 }
}

pub(crate) fn send_signal(pid: u32, signal: i32) -> io::Result<()> {
    // SAFETY: it takes no pointer.
    checked(unsafe { libc::kill(pid as i32, signal) }).map(drop)
}

/// The limits on open files and on locked memory, which older kernels charge eBPF to.
#[derive(Clone, Copy)]
pub(crate) struct Limits([libc::rlimit; 2]);

impl Limits {
    /// Raises them as far as is allowed, and returns what they were.
    pub(crate) fn raise() -> Self {
        let mut limits = [libc::rlimit { rlim_cur: 0, rlim_max: 0 }; 2];
        // SAFETY: both are writable.
        unsafe {
            libc::getrlimit(libc::RLIMIT_NOFILE, &mut limits[0]);
            libc::getrlimit(libc::RLIMIT_MEMLOCK, &mut limits[1]);
        }
        let [files, memory] =
            limits.map(|limit| libc::rlimit { rlim_cur: limit.rlim_max, ..limit });
        Self([files, memory]).apply();
        Self([
            files,
            libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY },
        ])
        .apply();
        Self(limits)
    }

    pub(super) fn apply(&self) {
        // SAFETY: both are readable.
        unsafe {
            libc::setrlimit(libc::RLIMIT_NOFILE, &self.0[0]);
            libc::setrlimit(libc::RLIMIT_MEMLOCK, &self.0[1]);
        }
    }
}

/// While it lives, the thread runs ahead of the target's, if it may. A target that fills every CPU
/// would otherwise keep it from emptying the buffer.
pub(crate) struct Priority(i32);

impl Priority {
    pub(crate) fn raise() -> Self {
        // SAFETY: they take no pointer.
        unsafe {
            let before = libc::getpriority(libc::PRIO_PROCESS, 0);
            libc::setpriority(libc::PRIO_PROCESS, 0, before - 10);
            Self(before)
        }
    }
}

impl Drop for Priority {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer.
        unsafe { libc::setpriority(libc::PRIO_PROCESS, 0, self.0) };
    }
}

/// Opens a directory as a process whose root is `root` would: links cannot lead out of it.
pub(crate) fn open_directory_in(root: &File, path: &Path) -> io::Result<File> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let how = [(libc::O_DIRECTORY | libc::O_CLOEXEC) as u64, 0, libc::RESOLVE_IN_ROOT];
    // SAFETY: `how` has the layout of `struct open_how`, and the call opens a descriptor.
    unsafe {
        opened(libc::syscall(
            libc::SYS_openat2,
            root.as_raw_fd(),
            path.as_ptr(),
            &how,
            size_of_val(&how),
        ))
    }
    .map(File::from)
}

/// The process at the other end.
pub(crate) fn peer(stream: &UnixStream) -> io::Result<u32> {
    let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    // SAFETY: `peer` is writable and has that size.
    checked(unsafe {
        libc::getsockopt(
            stream.as_raw_fd(),
            libc::SOL_SOCKET,
            libc::SO_PEERCRED,
            (&raw mut peer).cast(),
            &mut size,
        )
    })?;
    Ok(peer.pid as u32)
}
