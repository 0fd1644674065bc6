//! Tracing and waiting for processes. All calls about one process must come from one thread.

use std::io;
use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;

use gcscope_capture::ExitStatus;

use super::checked;

/// A signal that nothing acts on unless it asks to, and that a traced thread still stops for.
pub(crate) const HARMLESS_SIGNAL: i32 = libc::SIGURG;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Ended(ExitStatus),
    Executed,
    /// Stopped by job control.
    Suspended,
    /// About to receive a signal.
    Signal(i32),
    /// It is new, has made a thread or a process, or was continued.
    Other,
}

fn request(request: i64, tid: u32, data: usize) -> io::Result<()> {
    // SAFETY: `data` is a number for every request but `GETSIGINFO`, whose caller passes a buffer.
    checked(unsafe { libc::syscall(libc::SYS_ptrace, request, i64::from(tid), 0usize, data) })
        .map(drop)
}

/// Traces a process and all that it starts. It runs on, untraced, if the calling thread ends.
pub(crate) fn seize(pid: u32) -> io::Result<()> {
    let options = libc::PTRACE_O_TRACEEXEC
        | libc::PTRACE_O_TRACEFORK
        | libc::PTRACE_O_TRACEVFORK
        | libc::PTRACE_O_TRACECLONE;
    request(libc::PTRACE_SEIZE.into(), pid, options as usize)
}

// These three fail only for a thread that was killed meanwhile, which `wait` then reports.

pub(crate) fn resume(tid: u32, signal: i32) {
    let _ = request(libc::PTRACE_CONT.into(), tid, signal as usize);
}

pub(crate) fn detach(tid: u32, signal: i32) {
    let _ = request(libc::PTRACE_DETACH.into(), tid, signal as usize);
}

pub(crate) fn leave_suspended(tid: u32) {
    let _ = request(libc::PTRACE_LISTEN.into(), tid, 0);
}

pub(crate) fn signal_is_from_kernel(tid: u32) -> bool {
    // SAFETY: all zeros is a valid `siginfo_t`.
    let mut info: libc::siginfo_t = unsafe { std::mem::zeroed() };
    request(libc::PTRACE_GETSIGINFO.into(), tid, (&raw mut info).expose_provenance()).is_ok()
        && info.si_code == libc::SI_KERNEL
}

/// The next change in a child or tracee of the calling thread, and of no other thread.
pub(crate) fn wait() -> io::Result<(u32, Change)> {
    wait_for(-1, libc::__WALL | libc::__WNOTHREAD)
}

pub(crate) fn try_wait(pid: u32) -> Option<ExitStatus> {
    match wait_for(pid as i32, libc::WNOHANG) {
        Ok((0, _)) => None,
        Ok((_, Change::Ended(status))) => Some(status),
        Ok(_) => None,
        Err(_) => Some(ExitStatus::Unknown),
    }
}

fn wait_for(pid: i32, flags: i32) -> io::Result<(u32, Change)> {
    let mut status = 0;
    // SAFETY: `status` is writable.
    let tid = checked(unsafe { libc::waitpid(pid, &mut status, flags) })? as u32;
    let change = match (status >> 16, libc::WSTOPSIG(status)) {
        _ if libc::WIFEXITED(status) => {
            Change::Ended(ExitStatus::Code(libc::WEXITSTATUS(status) as u8))
        }
        _ if libc::WIFSIGNALED(status) => {
            Change::Ended(ExitStatus::Signal(libc::WTERMSIG(status) as u8))
        }
        (0, signal) => Change::Signal(signal),
        (libc::PTRACE_EVENT_EXEC, _) => Change::Executed,
        (libc::PTRACE_EVENT_STOP, signal) if signal != libc::SIGTRAP => Change::Suspended,
        _ => Change::Other,
    };
    Ok((tid, change))
}

/// Makes a [`wait`] that `thread` is in fail with `Interrupted`.
pub(crate) fn interrupt<T>(thread: &JoinHandle<T>) {
    extern "C" fn do_nothing(_: i32) {}
    // SAFETY: all zeros is a valid `sigaction`, without `SA_RESTART`. The handle keeps the thread's
    // id valid.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = do_nothing as extern "C" fn(i32) as usize;
        libc::sigaction(HARMLESS_SIGNAL, &action, std::ptr::null_mut());
        libc::pthread_kill(thread.as_pthread_t() as _, HARMLESS_SIGNAL);
    }
}
