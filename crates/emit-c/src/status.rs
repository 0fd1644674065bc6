//! Results, and the barrier that keeps panics from C.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gcscope_emit::Error;

/// GCSCOPE_OK, or what went wrong.
pub type gcscope_status = i32;

pub const GCSCOPE_OK: gcscope_status = 0;
/// A pointer that is needed is null.
pub const GCSCOPE_NULL: gcscope_status = 1;
/// A constant, a size, a count, a name or a setting makes no sense.
pub const GCSCOPE_INVALID: gcscope_status = 2;
/// A span or another object is not in the state that the call needs.
pub const GCSCOPE_MISUSE: gcscope_status = 3;
/// A file could not be created or written, or a thread could not be started.
pub const GCSCOPE_IO: gcscope_status = 4;
pub const GCSCOPE_TIMED_OUT: gcscope_status = 5;
/// A bug in this library.
pub const GCSCOPE_INTERNAL: gcscope_status = 6;

pub(crate) type Outcome<T = ()> = Result<T, gcscope_status>;

/// Describes a status in a few words. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn gcscope_status_text(status: gcscope_status) -> *const c_char {
    let text = match status {
        GCSCOPE_OK => c"success",
        GCSCOPE_NULL => c"a required pointer is null",
        GCSCOPE_INVALID => c"an argument or a setting is invalid",
        GCSCOPE_MISUSE => c"an object is not in the state that the call needs",
        GCSCOPE_IO => c"an output could not be created or written",
        GCSCOPE_TIMED_OUT => c"outputs were not flushed in time",
        GCSCOPE_INTERNAL => c"internal error",
        _ => c"unknown status",
    };
    text.as_ptr()
}

#[inline]
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> gcscope_status {
    let outcome = catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(GCSCOPE_INTERNAL));
    outcome.err().unwrap_or(GCSCOPE_OK)
}

pub(crate) fn status_of(error: &Error) -> gcscope_status {
    match error {
        Error::Setting(..) => GCSCOPE_INVALID,
        Error::Forked | Error::ProbesTaken => GCSCOPE_MISUSE,
        Error::TimedOut => GCSCOPE_TIMED_OUT,
        _ => GCSCOPE_IO,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guard(|| panic!("on purpose")), GCSCOPE_INTERNAL);
    }
}
