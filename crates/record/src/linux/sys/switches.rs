//! The times at which a thread gets a CPU and leaves it, from a perf event that counts nothing.
//! Layouts and numbers are those of `linux/perf_event.h`.

use std::io;
use std::sync::atomic::Ordering;

use super::bpf::Attributes;
use super::process::page_size;
use super::ring::Mapping;

/// Room for about 500 turns on a CPU.
const BUFFER_BYTES: usize = 16 << 10;
/// In the first page: how far the kernel has written, and how far that has been read.
const HEAD: usize = 1024;
const TAIL: usize = 1032;
const SWITCH: u32 = 14;
const SWITCH_BYTES: u64 = 16;
const OUT: u16 = 1 << 13;
const PREEMPTED: u16 = 1 << 14;

/// What a thread is doing from a switch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    Running,
    /// It could have gone on running.
    Preempted,
    /// Nothing tells when it is woken, so this includes the wait for a CPU after that.
    Asleep,
}

/// The event lasts for as long as its buffer is mapped.
pub(crate) struct Switches {
    mapping: Mapping,
    page: usize,
    size: usize,
}

impl Switches {
    /// It needs no rights over one's own threads, unless the system forbids perf events.
    pub(crate) fn of(tid: u32) -> io::Result<Self> {
        const SOFTWARE: u32 = 1;
        const DUMMY: u64 = 9;
        const SAMPLE_TIME: u64 = 1 << 2;
        // exclude_kernel, exclude_hv, sample_id_all, use_clockid and context_switch.
        const FLAGS: u64 = 1 << 5 | 1 << 6 | 1 << 18 | 1 << 25 | 1 << 26;
        let attributes = Attributes::new().word(0, SOFTWARE).long(8, DUMMY).long(24, SAMPLE_TIME);
        let attributes = attributes.long(40, FLAGS).word(92, libc::CLOCK_MONOTONIC as u32);
        // SAFETY: the attributes hold no pointer.
        let event = unsafe { attributes.open_event(tid as i32, -1) }?;
        let page = page_size();
        let size = BUFFER_BYTES.max(page);
        let mapping = Mapping::new(&event, 0, page + size, libc::PROT_READ | libc::PROT_WRITE)?;
        Ok(Self { mapping, page, size })
    }

    /// Gives the new switches to `each`, with the kernel's time. Returns false if some were lost.
    pub(crate) fn take(&mut self, mut each: impl FnMut(u64, Turn)) -> bool {
        let head = self.mapping.word(HEAD).load(Ordering::Acquire);
        let mut tail = self.mapping.word(TAIL).load(Ordering::Relaxed);
        let word = |position: u64| {
            let offset = self.page + (position as usize & (self.size - 1));
            self.mapping.word(offset).load(Ordering::Relaxed)
        };
        // The kernel says that it lost some only once there is room again.
        let mut is_whole = head - tail + 4 * SWITCH_BYTES < self.size as u64;
        while tail < head {
            let [kind @ .., flags_0, flags_1, size_0, size_1] = word(tail).to_ne_bytes();
            let flags = u16::from_ne_bytes([flags_0, flags_1]);
            match (u32::from_ne_bytes(kind), flags & OUT != 0, flags & PREEMPTED != 0) {
                (SWITCH, false, _) => each(word(tail + 8), Turn::Running),
                (SWITCH, true, true) => each(word(tail + 8), Turn::Preempted),
                (SWITCH, true, false) => each(word(tail + 8), Turn::Asleep),
                _ => is_whole = false,
            }
            tail += u64::from(u16::from_ne_bytes([size_0, size_1])).max(8);
        }
        self.mapping.word(TAIL).store(head, Ordering::Release);
        is_whole
    }
}

/// The clock of the CPU time that a process has used, its ended threads included.
pub(crate) fn cpu_clock(pid: u32) -> Option<libc::clockid_t> {
    let mut clock = 0;
    // SAFETY: `clock` is writable.
    (unsafe { libc::clock_getcpuclockid(pid as i32, &mut clock) } == 0).then_some(clock)
}
