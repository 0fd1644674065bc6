//! The `bpf` and `perf_event_open` system calls. Layouts and numbers are those of `linux/bpf.h`
//! and `linux/perf_event.h`.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use super::{checked, opened};

const MAP_CREATE: i32 = 0;
const MAP_LOOKUP_ELEM: i32 = 1;
const MAP_DELETE_ELEM: i32 = 3;
const PROG_LOAD: i32 = 5;
const LINK_CREATE: i32 = 28;
const PROG_TYPE_KPROBE: u32 = 2;
const TRACE_UPROBE_MULTI: u32 = 48;
const F_SLEEPABLE: u32 = 1 << 4;

/// The kernel lets only programs with a GPL-compatible licence read a process's memory.
const LICENCE: &CStr = c"Dual MIT/GPL";

/// `union bpf_attr` or `struct perf_event_attr`: zeros but for the fields that are set.
#[repr(C, align(8))]
pub(super) struct Attributes([u8; 128]);

impl Attributes {
    pub(super) fn new() -> Self {
        Self([0; 128])
    }

    fn bytes(mut self, offset: usize, bytes: &[u8]) -> Self {
        self.0[offset..offset + bytes.len()].copy_from_slice(bytes);
        self
    }

    pub(super) fn word(self, offset: usize, value: u32) -> Self {
        self.bytes(offset, &value.to_ne_bytes())
    }

    pub(super) fn long(self, offset: usize, value: u64) -> Self {
        self.bytes(offset, &value.to_ne_bytes())
    }

    fn pointer<T>(self, offset: usize, pointer: *const T) -> Self {
        self.long(offset, pointer.expose_provenance() as u64)
    }

    /// # Safety
    /// Each pointer that was set must be valid for what `command` does with it.
    unsafe fn call(mut self, command: i32) -> libc::c_long {
        // SAFETY: the size is that of the attributes, and the caller answers for their pointers.
        unsafe { libc::syscall(libc::SYS_bpf, command, &raw mut self, size_of::<Self>()) }
    }

    /// # Safety
    /// Each pointer that was set must be valid for what the event does with it.
    pub(super) unsafe fn open_event(self, pid: i32, cpu: i32) -> io::Result<OwnedFd> {
        const CLOSE_ON_EXEC: libc::c_ulong = 8;
        let mut attributes = self.word(4, size_of::<Self>() as u32);
        let (call, attributes) = (libc::SYS_perf_event_open, &raw mut attributes);
        // SAFETY: the attributes state their size and outlive the call, which opens a descriptor.
        unsafe { opened(libc::syscall(call, attributes, pid, cpu, -1, CLOSE_ON_EXEC)) }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum MapKind {
    Hash = 1,
    Array = 2,
    Ring = 27,
}

/// Keys are 32-bit numbers.
pub(crate) struct Map {
    pub(crate) descriptor: OwnedFd,
    value_size: usize,
}

impl Map {
    pub(crate) fn new(kind: MapKind, value_size: u32, entries: u32) -> io::Result<Self> {
        let key_size = if value_size == 0 { 0 } else { 4 };
        let attributes = Attributes::new()
            .word(0, kind as u32)
            .word(4, key_size)
            .word(8, value_size)
            .word(12, entries);
        // SAFETY: there are no pointers, and the command opens a descriptor.
        let descriptor = unsafe { opened(attributes.bytes(28, b"gcscope").call(MAP_CREATE)) }?;
        Ok(Self { descriptor, value_size: value_size as usize })
    }

    /// The first eight bytes of a value.
    pub(crate) fn get(&self, key: u32) -> io::Result<u64> {
        let mut value = vec![0u64; self.value_size.div_ceil(8).max(1)];
        // SAFETY: the key and the value have at least the sizes that the map was created with.
        checked(unsafe {
            self.element(&key).pointer(16, value.as_mut_ptr()).call(MAP_LOOKUP_ELEM)
        })?;
        Ok(value[0])
    }

    pub(crate) fn remove(&self, key: u32) {
        // SAFETY: the key has the size that the map was created with.
        unsafe { self.element(&key).call(MAP_DELETE_ELEM) };
    }

    fn element(&self, key: &u32) -> Attributes {
        Attributes::new().word(0, self.descriptor.as_raw_fd() as u32).pointer(8, key)
    }
}

/// A program for a uprobe-multi link may sleep, and so can read memory that is not paged in.
pub(crate) fn load(instructions: &[[u8; 8]], for_link: bool) -> io::Result<OwnedFd> {
    let attributes = Attributes::new()
        .word(0, PROG_TYPE_KPROBE)
        .word(4, instructions.len() as u32)
        .pointer(8, instructions.as_ptr())
        .pointer(16, LICENCE.as_ptr())
        .word(44, if for_link { F_SLEEPABLE } else { 0 })
        .bytes(48, b"gcscope")
        .word(68, if for_link { TRACE_UPROBE_MULTI } else { 0 });
    // SAFETY: the instructions and the licence outlive the call, which opens a descriptor.
    unsafe { opened(attributes.call(PROG_LOAD)) }
}

/// One place in a file to run a program at.
#[derive(Clone, Copy, Default)]
pub(crate) struct Uprobe {
    pub(crate) offset: u64,
    /// 0 for none.
    pub(crate) semaphore_offset: u64,
    pub(crate) cookie: u64,
    /// It is at the start of a function, and fires as that returns. A link's must all agree.
    pub(crate) at_return: bool,
}

/// `None` attaches in every process.
pub(crate) fn link(
    program: &OwnedFd,
    path: &CStr,
    uprobes: &[Uprobe],
    pid: Option<u32>,
) -> io::Result<OwnedFd> {
    let column = |field: fn(&Uprobe) -> u64| uprobes.iter().map(field).collect::<Vec<u64>>();
    let columns =
        [column(|at| at.offset), column(|at| at.semaphore_offset), column(|at| at.cookie)];
    let attributes = Attributes::new()
        .word(0, program.as_raw_fd() as u32)
        .word(8, TRACE_UPROBE_MULTI)
        .pointer(16, path.as_ptr())
        .pointer(24, columns[0].as_ptr())
        .pointer(32, columns[1].as_ptr())
        .pointer(40, columns[2].as_ptr())
        .word(48, uprobes.len() as u32)
        .word(52, uprobes.iter().any(|at| at.at_return).into())
        .word(56, pid.unwrap_or(0));
    // SAFETY: the path and the columns, of the stated length, outlive the call, which opens a descriptor.
    unsafe { opened(attributes.call(LINK_CREATE)) }
}

/// `source` is the number of the kernel's `uprobe` event source. There is no cookie.
pub(crate) fn perf_event(
    source: u32,
    program: &OwnedFd,
    path: &CStr,
    uprobe: Uprobe,
    pid: Option<u32>,
) -> io::Result<OwnedFd> {
    const SET_BPF: u32 = 0x4004_2408;
    let attributes = Attributes::new()
        .word(0, source)
        .long(8, uprobe.semaphore_offset << 32 | u64::from(uprobe.at_return))
        .pointer(56, path.as_ptr())
        .long(64, uprobe.offset);
    // The program runs on every CPU, whichever one the event is opened for.
    let (pid, cpu) = pid.map_or((-1, 0), |pid| (pid as i32, -1));
    // SAFETY: the path outlives the call.
    let event = unsafe { attributes.open_event(pid, cpu) }?;
    // SAFETY: the request takes a descriptor by value.
    checked(unsafe { libc::ioctl(event.as_raw_fd(), SET_BPF as _, program.as_raw_fd()) })?;
    Ok(event)
}
