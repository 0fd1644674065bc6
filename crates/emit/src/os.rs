//! The few things that the standard library cannot ask of the operating system.

pub(crate) use imp::*;

#[cfg(unix)]
#[allow(unsafe_code, reason = "calls to the C library")]
mod imp {
    use std::mem::zeroed;

    use crate::CpuTime;

    /// `CLOCK_MONOTONIC`, which is also the clock of eBPF tracers.
    pub(crate) fn monotonic() -> u64 {
        // SAFETY: zero is a valid `timespec`, and the call writes only to it.
        let now = unsafe {
            let mut now = zeroed();
            libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now);
            now
        };
        now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
    }

    pub(crate) fn cpu_time() -> Option<CpuTime> {
        // SAFETY: zero is a valid `rusage`, and the call writes only to it.
        let usage = unsafe {
            let mut usage = zeroed();
            (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)?
        };
        let nanos = |it: libc::timeval| it.tv_sec as u64 * 1_000_000_000 + it.tv_usec as u64 * 1000;
        Some(CpuTime { user: nanos(usage.ru_utime), system: nanos(usage.ru_stime) })
    }

    /// How many seconds local time is ahead of UTC at `unix_seconds`.
    #[cfg(any(feature = "jfr", feature = "xml"))]
    pub(crate) fn utc_offset(unix_seconds: u64) -> i64 {
        // SAFETY: zero is a valid `tm`, and the call writes only to it.
        let local = unsafe {
            let mut local = zeroed();
            libc::localtime_r(&(unix_seconds as _), &mut local);
            local
        };
        local.tm_gmtoff as _
    }

    /// Runs `spawn` so that the thread it starts inherits a mask of all signals. The host's handlers
    /// then never run on it, and a closed pipe or a file size limit is an error rather than fatal.
    pub(crate) fn with_signals_blocked<T>(spawn: impl FnOnce() -> T) -> T {
        // SAFETY: zero is a valid `sigset_t`, and the calls touch only the two sets and this
        // thread's mask, which is put back below.
        let before = unsafe {
            let (mut all, mut before) = (zeroed(), zeroed());
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
            before
        };
        let spawned = spawn();
        // SAFETY: `before` is the mask that the call above returned.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut()) };
        spawned
    }
}

#[cfg(not(unix))]
mod imp {
    use std::sync::OnceLock;
    use std::time::Instant;

    pub(crate) fn monotonic() -> u64 {
        static FIRST: OnceLock<Instant> = OnceLock::new();
        crate::event::nanos(FIRST.get_or_init(Instant::now).elapsed())
    }

    pub(crate) fn cpu_time() -> Option<crate::CpuTime> {
        None
    }

    /// Records are stamped in UTC.
    #[cfg(any(feature = "jfr", feature = "xml"))]
    pub(crate) fn utc_offset(_unix_seconds: u64) -> i64 {
        0
    }

    pub(crate) fn with_signals_blocked<T>(spawn: impl FnOnce() -> T) -> T {
        spawn()
    }
}
