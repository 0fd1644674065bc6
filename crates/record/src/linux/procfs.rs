//! What `/proc` says about processes. Any of them may end at any moment, so most answers are optional.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::ops::RangeInclusive;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use gcscope_model::launch::Process;

use super::sys::process::{clock_ns, open_directory_in, tick_ns};

pub(super) fn path(pid: u32, name: &str) -> PathBuf {
    format!("/proc/{pid}/{name}").into()
}

/// A path to an open file, wherever it is and whatever it is now called.
pub(super) fn path_of(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

pub(super) fn read_text(pid: u32, name: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path(pid, name)).ok()?).into_owned())
}

/// The words of `cmdline` or `environ`.
pub(super) fn words(pid: u32, name: &str) -> Vec<String> {
    read_text(pid, name).unwrap_or_default().split_terminator('\0').map(str::to_owned).collect()
}

pub(super) fn process(pid: u32) -> Option<Process> {
    Some(Process {
        pid: Status::of(pid)?.inner_pid()?,
        executable: fs::read_link(path(pid, "exe")).ok()?,
        arguments: words(pid, "cmdline"),
        environment: words(pid, "environ"),
    })
}

/// A directory as the process sees it, which may be in a container.
pub(super) fn directory(pid: u32, name: &Path) -> io::Result<File> {
    match open_directory_in(&File::open(path(pid, "root"))?, name) {
        Err(error) if error.raw_os_error() == Some(libc::ENOSYS) => OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NOFOLLOW)
            .open(path(pid, "root").join(name.strip_prefix("/").unwrap_or(name))),
        directory => directory,
    }
}

pub(super) fn has_thread_named(pid: u32, name: &str) -> bool {
    let mut threads = fs::read_dir(path(pid, "task")).into_iter().flatten().flatten();
    threads.any(|thread| {
        fs::read_to_string(thread.path().join("comm")).is_ok_and(|comm| comm.trim_end() == name)
    })
}

pub(super) fn has_capability(capability: u32) -> bool {
    let effective = Status::of(std::process::id()).and_then(|status| status.mask("CapEff"));
    effective.is_some_and(|mask| mask >> capability & 1 != 0)
}

pub(super) struct Status(String);

impl Status {
    pub(super) fn of(pid: u32) -> Option<Self> {
        read_text(pid, "status").map(Self)
    }

    fn values(&self, field: &str) -> impl Iterator<Item = &str> {
        let line = self.0.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
        line.unwrap_or("").split_whitespace()
    }

    pub(super) fn number(&self, field: &str) -> Option<u32> {
        self.values(field).next()?.parse().ok()
    }

    pub(super) fn mask(&self, field: &str) -> Option<u64> {
        u64::from_str_radix(self.values(field).next()?, 16).ok()
    }

    pub(super) fn effective_user(&self) -> Option<u32> {
        self.values("Uid").nth(1)?.parse().ok()
    }

    /// The id that the process knows itself by.
    pub(super) fn inner_pid(&self) -> Option<u32> {
        self.values("NStgid").last().map_or(self.number("Tgid"), |pid| pid.parse().ok())
    }

    /// The id that a thread knows itself by.
    pub(super) fn inner_tid(&self) -> Option<u32> {
        self.values("NSpid").last()?.parse().ok()
    }

    pub(super) fn allowed_cpus(&self) -> Vec<RangeInclusive<u64>> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some(first.parse().ok()?..=last.parse().ok()?)
        };
        self.values("Cpus_allowed_list").flat_map(|it| it.split(',')).filter_map(range).collect()
    }

    /// Changes when a library is loaded, and is far cheaper to read than the list of mappings.
    pub(super) fn code_size(&self) -> [Option<u32>; 2] {
        ["VmExe", "VmLib"].map(|field| self.number(field))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Stat {
    pub(super) parent: u32,
    pub(super) session: u32,
    pub(super) is_suspended: bool,
    /// With the pid, this identifies a process.
    pub(super) start_ticks: i64,
}

impl Stat {
    /// `None` once all its threads have ended.
    pub(super) fn of(pid: u32) -> Option<Self> {
        let text = read_text(pid, "stat")?;
        let fields: Vec<&str> = text.rsplit_once(')')?.1.split_whitespace().collect();
        let (state, threads) = (*fields.first()?, *fields.get(17)?);
        (!matches!((state, threads), ("Z" | "X", "0" | "1"))).then_some(Self {
            parent: fields[1].parse().ok()?,
            session: fields[3].parse().ok()?,
            is_suspended: state == "T",
            start_ticks: fields.get(19)?.parse().ok()?,
        })
    }

    pub(super) fn age_ns(&self) -> i64 {
        clock_ns(libc::CLOCK_BOOTTIME) - self.start_ticks * tick_ns()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Namespace {
    pub(super) device: u64,
    pub(super) inode: u64,
}

/// `None` for the initial one.
pub(super) fn pid_namespace(pid: u32) -> Option<Namespace> {
    const INITIAL: u64 = 0xefff_fffc;
    let link = fs::metadata(path(pid, "ns/pid")).ok().filter(|link| link.ino() != INITIAL)?;
    Some(Namespace { device: link.dev(), inode: link.ino() })
}

/// How far a time namespace has moved this process's monotonic clock from the kernel's.
pub(super) fn monotonic_offset_ns() -> i64 {
    let offset = || {
        let text = fs::read_to_string("/proc/self/timens_offsets").ok()?;
        let mut numbers =
            text.strip_prefix("monotonic")?.split_whitespace().map(|word| word.parse::<i64>().ok());
        Some(numbers.next()?? * 1_000_000_000 + numbers.next()??)
    };
    offset().unwrap_or(0)
}

/// Part of a file in a process's memory.
pub(super) struct Mapping {
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) offset: u64,
    pub(super) writable: bool,
    pub(super) executable: bool,
    pub(super) inode: u64,
    pub(super) path: PathBuf,
}

pub(super) fn mappings(pid: u32) -> io::Result<Vec<Mapping>> {
    Ok(fs::read(path(pid, "maps"))?
        .split(|&byte| byte == b'\n')
        .filter_map(Mapping::parse)
        .collect())
}

impl Mapping {
    fn parse(line: &[u8]) -> Option<Self> {
        let (fields, name) = line.split_at(memchr::memchr(b'/', line)?);
        let fields: Vec<&str> = str::from_utf8(fields).ok()?.split_whitespace().collect();
        let [range, access, offset, _device, inode] = fields[..] else { return None };
        let (start, end) = range.split_once('-')?;
        let hex = |text| u64::from_str_radix(text, 16).ok();
        Some(Self {
            start: hex(start)?,
            end: hex(end)?,
            offset: hex(offset)?,
            writable: access.contains('w'),
            executable: access.contains('x'),
            inode: inode.parse().ok()?,
            path: OsStr::from_bytes(name.strip_suffix(b" (deleted)").unwrap_or(name)).into(),
        })
    }

    /// Opens the very file that is mapped, even in another mount namespace or after an upgrade.
    pub(super) fn open(&self, pid: u32) -> Option<File> {
        let exact = path(pid, &format!("map_files/{:x}-{:x}", self.start, self.end));
        let by_name =
            [path(pid, "root").join(self.path.strip_prefix("/").ok()?), self.path.clone()];
        let is_same = |name: &PathBuf| name.metadata().is_ok_and(|file| file.ino() == self.inode);
        let candidates = [exact].into_iter().chain(by_name.into_iter().filter(is_same));
        candidates.filter(|name| name.is_file()).find_map(|name| File::open(name).ok())
    }
}

/// Notices processes as they appear.
#[derive(Default)]
pub(super) struct Census {
    known: HashSet<u32>,
    last_pid: Option<String>,
}

impl Census {
    /// Unless `thorough`, it looks only if the kernel has handed out an id since the last time.
    pub(super) fn newcomers(&mut self, thorough: bool) -> Vec<u32> {
        let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
        let last_pid = load.split_whitespace().last().map(str::to_owned);
        if std::mem::replace(&mut self.last_pid, last_pid) == self.last_pid && !thorough {
            return Vec::new();
        }
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let all: Vec<u32> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        let new = all.iter().copied().filter(|pid| !self.known.contains(pid)).collect();
        self.known = all.into_iter().collect();
        new
    }
}
