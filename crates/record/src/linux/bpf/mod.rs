//! The kernel's side of a recording: maps, generated programs and their attachment.

mod assembler;
mod layout;
mod links;
mod program;

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;

pub(super) use layout::{RawHit, Shape};
pub(super) use links::{Detacher, Link};

use super::procfs::{self, Namespace, has_capability};
use super::sys::bpf::{self, Map, MapKind, Uprobe};
use super::sys::ring::Ring;
use crate::elf::Site;
use crate::operand::Machine;
use crate::{Error, Options};

const MAX_SAMPLED_PROCESSES: u32 = 4096;
const MAX_SKIPPING_THREADS: u32 = 4096;

/// Which processes a program records.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    /// The pid namespace to take ids from; `None` for the initial one.
    pub(super) namespace: Option<Namespace>,
    /// `None` for every process.
    pub(super) process: Option<Pids>,
}

#[derive(Clone, Copy)]
pub(super) struct Pids {
    /// In the recorder's namespace.
    pub(super) outer: u32,
    /// In the process's own.
    pub(super) inner: u32,
}

/// A site, with the number that its hits carry.
pub(super) struct Point<'a> {
    pub(super) number: u32,
    pub(super) site: &'a Site,
    pub(super) shape: &'a Shape,
}

pub(super) struct Kernel {
    pub(super) ring: Ring,
    lost: Map,
    states: Map,
    /// The threads that are inside a packet that is left out.
    skipping: Map,
    stop_for_tracer: OwnedFd,
    /// Set if attaching by perf events, and not by uprobe-multi links.
    perf_source: Option<u32>,
    every: u32,
    harness: bool,
}

impl Kernel {
    pub(super) fn open(options: &Options) -> Result<Self, Error> {
        if Machine::HOST == Machine::Other {
            return Err(Error::KernelFeature { feature: "an x86-64 or arm64 processor" });
        }
        let ring = Ring::new(options.buffer_bytes).map_err(refusal("eBPF ring buffers"))?;
        let lost = Map::new(MapKind::Array, 8, 1).map_err(refusal("eBPF maps"))?;
        let states = Map::new(MapKind::Hash, program::STATE_BYTES, MAX_SAMPLED_PROCESSES)
            .map_err(refusal("eBPF maps"))?;
        let skipping =
            Map::new(MapKind::Hash, 4, MAX_SKIPPING_THREADS).map_err(refusal("eBPF maps"))?;
        let for_link = bpf::load(&program::stop_for_tracer(), true).ok();
        let (stop_for_tracer, perf_source) =
            match for_link.filter(|program| !options.perf_events && links_work(program)) {
                Some(program) => (program, None),
                None => {
                    let program = bpf::load(&program::stop_for_tracer(), false)
                        .map_err(refusal("eBPF tracing"))?;
                    (program, Some(perf_source()?))
                }
            };
        Ok(Self {
            ring,
            lost,
            states,
            skipping,
            stop_for_tracer,
            perf_source,
            every: options.every,
            harness: options.harness,
        })
    }

    pub(super) fn uses_perf_events(&self) -> bool {
        self.perf_source.is_some()
    }

    /// Since the start.
    pub(super) fn lost_hits(&self) -> io::Result<u64> {
        self.lost.get(0)
    }

    pub(super) fn forget(&self, pid: u32) {
        self.states.remove(pid);
    }

    pub(super) fn attach(
        &self,
        file: &File,
        points: &[Point],
        scope: Scope,
    ) -> io::Result<Vec<Link>> {
        let (path, pid) = (path_of(file)?, scope.process.map(|process| process.outer));
        let uprobe = |point: &Point, cookie| Uprobe {
            offset: point.site.location.offset,
            semaphore_offset: point.site.semaphore.map_or(0, |semaphore| semaphore.offset),
            cookie,
            at_return: point.site.is_at_return(),
        };
        if let Some(source) = self.perf_source {
            let attach = |point: &Point| {
                let program =
                    bpf::load(&program::for_site(self, scope, point.number, point.shape), false)?;
                bpf::perf_event(source, &program, &path, uprobe(point, 0), pid)
            };
            return points.iter().map(attach).collect();
        }
        let (mut shapes, mut uprobes) = (Vec::new(), Vec::new());
        for point in points {
            let shape =
                shapes.iter().position(|&shape| shape == point.shape).unwrap_or_else(|| {
                    shapes.push(point.shape);
                    shapes.len() - 1
                });
            uprobes.push(uprobe(point, program::cookie(point.number, shape)));
        }
        let program = bpf::load(&program::for_link(self, scope, &shapes), true)?;
        // Returns come first, so that no call is seen whose return is not.
        uprobes.sort_by_key(|uprobe| !uprobe.at_return);
        let alike = uprobes.chunk_by(|one, next| one.at_return == next.at_return);
        alike.map(|uprobes| bpf::link(&program, &path, uprobes, pid)).collect()
    }

    /// Makes a traced process stop whenever it reaches `offset` in `file`.
    pub(super) fn stop_at(&self, file: &File, offset: u64, pid: u32) -> io::Result<Link> {
        let uprobe = Uprobe { offset, ..Uprobe::default() };
        match self.perf_source {
            Some(source) => {
                bpf::perf_event(source, &self.stop_for_tracer, &path_of(file)?, uprobe, Some(pid))
            }
            None => bpf::link(&self.stop_for_tracer, &path_of(file)?, &[uprobe], Some(pid)),
        }
    }
}

fn path_of(file: &File) -> io::Result<CString> {
    Ok(CString::new(procfs::path_of(file).into_os_string().into_encoded_bytes())?)
}

/// Kernels with uprobe-multi links refuse a directory with `EBADF`. The first of them recorded only
/// one thread of a process; the change that mended that also made a negative pid `EINVAL`.
fn links_work(program: &OwnedFd) -> bool {
    let error = |pid| bpf::link(program, c"/", &[Uprobe::default()], pid).err()?.raw_os_error();
    error(None) == Some(libc::EBADF) && error(Some(u32::MAX)) == Some(libc::EINVAL)
}

const CAP_SYS_ADMIN: u32 = 21;
const CAP_PERFMON: u32 = 38;
const CAP_BPF: u32 = 39;

fn perf_source() -> Result<u32, Error> {
    let source = fs::read_to_string("/sys/bus/event_source/devices/uprobe/type").ok();
    let source = source
        .and_then(|text| text.trim().parse().ok())
        .ok_or(Error::KernelFeature { feature: "uprobes" })?;
    if has_capability(CAP_SYS_ADMIN) {
        Ok(source)
    } else {
        Err(Error::Privilege { missing: "CAP_SYS_ADMIN for perf events" })
    }
}

fn refusal(feature: &'static str) -> impl FnOnce(io::Error) -> Error {
    move |error| match error.raw_os_error() {
        Some(libc::EPERM | libc::EACCES) => {
            match [CAP_BPF, CAP_PERFMON]
                .map(|needed| has_capability(needed) || has_capability(CAP_SYS_ADMIN))
            {
                [true, true] => Error::Forbidden,
                [true, false] => Error::Privilege { missing: "CAP_PERFMON" },
                [false, true] => Error::Privilege { missing: "CAP_BPF" },
                [false, false] => Error::Privilege { missing: "CAP_BPF and CAP_PERFMON" },
            }
        }
        Some(libc::EINVAL | libc::ENOSYS) => Error::KernelFeature { feature },
        _ => Error::system(format!("set up {feature}"))(error),
    }
}
