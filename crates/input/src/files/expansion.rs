//! Bounds what a file may decompress or unpack to, so that a small one cannot take hours or fill a disk.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Logs compress some tens of times, and more with the NULs that `copytruncate` leaves.
const MAX_TIMES: u64 = 10_000;
/// What even the smallest file may expand to.
const LEAST_BYTES: u64 = 64 << 20;

/// The most bytes that each layer of one file may yield.
#[derive(Clone, Debug)]
pub(super) enum Allowance {
    Fixed(u64),
    /// A pipe has no size, so its allowance grows with the stored bytes that have come.
    Growing(Arc<AtomicU64>),
}

impl Allowance {
    pub(super) fn for_size(stored: u64) -> u64 {
        stored.saturating_mul(MAX_TIMES).max(LEAST_BYTES)
    }

    fn bytes(&self) -> u64 {
        match self {
            Self::Fixed(bytes) => *bytes,
            Self::Growing(stored) => Self::for_size(stored.load(Ordering::Relaxed)),
        }
    }

    /// What is left to a member of `size` bytes among `all`. Sharing keeps nesting from multiplying it.
    pub(super) fn share(&self, size: u64, all: u64) -> u64 {
        (u128::from(self.bytes()) * u128::from(size) / u128::from(all.max(size).max(1))) as u64
    }

    /// Passes on `content` until it outgrows what is left after `spent` bytes, and then fails.
    pub(super) fn cap<R: Read>(&self, content: R, spent: u64) -> Capped<R> {
        Capped { content, allowance: self.clone(), spent }
    }
}

pub(super) struct Capped<R> {
    content: R,
    allowance: Allowance,
    spent: u64,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = self.allowance.bytes().saturating_sub(self.spent);
        if room == 0 && self.content.read(&mut [0])? > 0 {
            return Err(over_limit(format!(
                "it expands past {} bytes; the limit is {MAX_TIMES} times the size of the file \
                 given, so unpack it first if it is sound",
                self.spent
            )));
        }
        let length = self.content.by_ref().take(room).read(buffer)?;
        self.spent += length as u64;
        Ok(length)
    }
}

pub(super) fn over_limit(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::QuotaExceeded, cause)
}
