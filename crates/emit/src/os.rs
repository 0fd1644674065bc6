//! The few things that the standard library cannot ask of the operating system.

pub(crate) use imp::*;

/// How many seconds local time is ahead of UTC at `unix_seconds`.
#[cfg(any(feature = "jfr", feature = "xml"))]
pub(crate) fn utc_offset(unix_seconds: u64) -> i64 {
    use chrono::{Local, TimeZone};

    let local = Local.timestamp_opt(unix_seconds.cast_signed(), 0).single();
    local.map_or(0, |local| local.offset().local_minus_utc().into())
}

#[cfg(unix)]
mod imp {
    use std::time::Duration;

    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::signal::{SigSet, SigmaskHow};
    use nix::sys::time::{TimeVal, TimeValLike};
    use nix::time::ClockId;

    use crate::CpuTime;

    /// `CLOCK_MONOTONIC`, which is also the clock of eBPF tracers.
    pub(crate) fn monotonic() -> u64 {
        ClockId::CLOCK_MONOTONIC.now().map_or(0, |now| crate::event::nanos(Duration::from(now)))
    }

    pub(crate) fn cpu_time() -> Option<CpuTime> {
        let usage = getrusage(UsageWho::RUSAGE_SELF).ok()?;
        let nanos = |time: TimeVal| time.num_nanoseconds().cast_unsigned();
        Some(CpuTime { user: nanos(usage.user_time()), system: nanos(usage.system_time()) })
    }

    /// Runs `spawn` so that the thread it starts inherits a mask of all signals. The host's handlers
    /// then never run on it, and a closed pipe or a file size limit is an error rather than fatal.
    pub(crate) fn with_signals_blocked<T>(spawn: impl FnOnce() -> T) -> T {
        let before = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK);
        let spawned = spawn();
        // Setting a mask fails only for an unknown way of setting it.
        let _ = before.and_then(|before| before.thread_set_mask());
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

    pub(crate) fn with_signals_blocked<T>(spawn: impl FnOnce() -> T) -> T {
        spawn()
    }
}
