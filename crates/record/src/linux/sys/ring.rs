//! The reading end of an eBPF ring buffer.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use super::bpf::{Map, MapKind};
use super::process::page_size;

const HEADER_BYTES: usize = 8;
const BUSY: u32 = 1 << 31;
const DISCARDED: u32 = 1 << 30;

/// Memory that is shared with the kernel.
pub(super) struct Mapping {
    start: *mut u8,
    length: usize,
}

impl Mapping {
    pub(super) fn new(
        file: &OwnedFd,
        offset: usize,
        length: usize,
        protection: i32,
    ) -> io::Result<Self> {
        let descriptor = file.as_raw_fd();
        // SAFETY: the kernel chooses the address, so nothing is overwritten.
        match unsafe {
            libc::mmap(
                std::ptr::null_mut(),
                length,
                protection,
                libc::MAP_SHARED,
                descriptor,
                offset as _,
            )
        } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Self { start: start.cast(), length }),
        }
    }

    fn position(&self) -> &AtomicU64 {
        self.word(0)
    }

    pub(super) fn word(&self, offset: usize) -> &AtomicU64 {
        assert!(offset.is_multiple_of(8) && offset < self.length);
        // SAFETY: it is aligned, and lies in pages that stay mapped for as long as `self` lives.
        unsafe { &*self.start.add(offset).cast() }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: no reference into the mapping outlives it.
        unsafe { libc::munmap(self.start.cast(), self.length) };
    }
}

pub(crate) struct Ring {
    pub(crate) map: Map,
    consumer: Mapping,
    /// A page for the producer's position, the data, and the data's first page again, so that a
    /// record that wraps around is in one piece.
    producer: Mapping,
    size: usize,
    page: usize,
}

impl Ring {
    pub(crate) fn new(bytes: u32) -> io::Result<Self> {
        let page = page_size();
        let size = (bytes as usize).clamp(page, 1 << 30).next_power_of_two();
        let map = Map::new(MapKind::Ring, 0, size as u32)?;
        let consumer = Mapping::new(&map.descriptor, 0, page, libc::PROT_READ | libc::PROT_WRITE)?;
        let producer = Mapping::new(&map.descriptor, page, size + 2 * page, libc::PROT_READ)?;
        Ok(Self { map, consumer, producer, size, page })
    }

    /// The position after the last record that has been reserved.
    pub(crate) fn end(&self) -> u64 {
        self.producer.position().load(Ordering::Acquire)
    }

    pub(crate) fn has_read_to(&self, position: u64) -> bool {
        self.consumer.position().load(Ordering::Relaxed) >= position
    }

    /// Moves up to `most` words of records before `end` into `words`, each after its length in
    /// words. Stops at a record that is still being written.
    pub(crate) fn take(&mut self, end: u64, most: usize, words: &mut Vec<u64>) {
        let mut position = self.consumer.position().load(Ordering::Relaxed);
        words.clear();
        while position < end && words.len() < most {
            // SAFETY: the offset is within the data, and the kernel aligns records to eight bytes.
            let record = unsafe {
                self.producer.start.add(self.page + (position as usize & (self.size - 1)))
            };
            // SAFETY: a record begins with its length, which the kernel writes atomically.
            let header = unsafe { &*record.cast::<AtomicU32>() }.load(Ordering::Acquire);
            if header & BUSY != 0 {
                break;
            }
            let length = ((header & !DISCARDED) as usize).div_ceil(8);
            if header & DISCARDED == 0 && HEADER_BYTES + 8 * length <= self.page {
                words.push(length as u64);
                // SAFETY: a page past any offset is mapped, and the kernel leaves a finished record
                // alone until the consumer's position passes it.
                words.extend_from_slice(unsafe {
                    std::slice::from_raw_parts(record.add(HEADER_BYTES).cast(), length)
                });
            }
            position += (HEADER_BYTES + 8 * length) as u64;
        }
        self.consumer.position().store(position, Ordering::Release);
    }
}
