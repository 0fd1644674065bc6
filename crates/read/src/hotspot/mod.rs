//! HotSpot's vocabulary, which its logs old and new and its JFR events share.

pub(crate) mod cause;
pub(crate) mod pacing;
pub(crate) mod safepoint;
pub(crate) mod tenuring;

use crate::cursor::contains;

/// Whether `line` is what the JVM prints when a thread dies of a full heap or metaspace.
pub(crate) fn is_uncaught_out_of_memory(line: &[u8]) -> bool {
    const REASONS: [&[u8]; 3] = [b"Java heap space", b"GC overhead limit exceeded", b"Metaspace"];
    // With no memory left even to report the error, the JVM prints this instead.
    line.starts_with(
        b"Exception: java.lang.OutOfMemoryError thrown from the UncaughtExceptionHandler",
    ) || (line.starts_with(b"Exception in thread ") || line.starts_with(b"Terminating due to "))
        && contains(line, b"java.lang.OutOfMemoryError: ")
        && REASONS.iter().any(|reason| contains(line, reason))
}
