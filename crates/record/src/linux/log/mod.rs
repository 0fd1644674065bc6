//! Recording a JVM through its own log: it writes a temporary file, whose text goes into the capture.

mod attach;
mod guard;
mod header;
mod launch;

use std::fs::{self, File, OpenOptions, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub(crate) use guard::run_guard_if_asked;
pub(super) use launch::{LaunchOption, default_library};

use self::guard::Guard;
use self::header::HeaderFilter;
use super::journal::Journal;
use super::procfs::{self, Status};
use super::sys::process::open_directory_in;

const WHAT: &str = "gc*,safepoint";
const DECORATORS: &str = "time,uptime,level,tags";
/// This bounds the space that the log takes in `/tmp`.
const ROTATED_FILES: u32 = 2;
const ROTATION: &str = "filecount=2,filesize=8m";

const PREFIX: &str = "gcscope-";

fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// What the names of one recording's logs begin with, and the guard over them.
pub(super) struct Prefix {
    pub(super) text: String,
    _guard: Option<Guard>,
}

impl Prefix {
    pub(super) fn new(guard: Option<&Path>, journal: &mut Journal) -> Self {
        let text = format!("{PREFIX}{:016x}", random());
        let guard = guard.and_then(|program| {
            let tell = |error: &io::Error| {
                journal.tell(&format!("if gcscope is killed, the JVM will go on logging: {error}"));
            };
            Guard::start(program, &text).inspect_err(tell).ok()
        });
        Self { text, _guard: guard }
    }
}

/// Whether a JVM has got far enough to take an attach request.
pub(super) fn is_up(pid: u32) -> bool {
    ["Signal Dispatch", "Attach Listener"].iter().any(|name| procfs::has_thread_named(pid, name))
}

pub(super) struct Jvm {
    pid: u32,
    inner_pid: u32,
    user: u32,
    /// Its `/tmp`, which may be a container's.
    directory: File,
}

impl Jvm {
    pub(super) fn of(pid: u32) -> io::Result<Self> {
        let ids =
            Status::of(pid).and_then(|status| status.inner_pid().zip(status.effective_user()));
        let (inner_pid, user) = ids.ok_or(io::ErrorKind::NotFound)?;
        let directory =
            match open_directory_in(&File::open(procfs::path(pid, "root"))?, "/tmp".as_ref()) {
                Err(error) if error.raw_os_error() == Some(libc::ENOSYS) => OpenOptions::new()
                    .read(true)
                    .custom_flags(libc::O_NOFOLLOW)
                    .open(procfs::path(pid, "root/tmp")),
                directory => directory,
            }?;
        Ok(Self { pid, inner_pid, user, directory })
    }

    /// One that ended before it was noticed.
    pub(super) fn ended(pid: u32, user: u32) -> io::Result<Self> {
        Ok(Self { pid, inner_pid: pid, user, directory: File::open("/tmp")? })
    }

    /// From Java 9 a JVM opens its log before it checks its options, and writes to it once it runs.
    pub(super) fn has_empty_log(&self, option: &LaunchOption) -> bool {
        let [unified, _] = option.file_names(self.inner_pid);
        self.open(&unified).and_then(|file| file.metadata()).is_ok_and(|facts| facts.len() == 0)
    }

    fn temporary(&self, name: &str) -> PathBuf {
        procfs::path_of(&self.directory).join(name)
    }

    /// Anyone can write to `/tmp`, so only a plain file of the JVM's own user will do.
    fn open(&self, name: &str) -> io::Result<File> {
        let file = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .open(self.temporary(name))?;
        let is_own = file.metadata().map(|facts| facts.is_file() && facts.uid() == self.user)?;
        if !is_own {
            return Err(io::Error::other("its log belongs to another user"));
        }
        // The JVM makes it readable by all. The recording matters more than a failure to mend that.
        let _ = file.set_permissions(Permissions::from_mode(0o600));
        Ok(file)
    }
}

/// A log that a JVM writes for us. Dropping it deletes the files.
pub(super) struct JvmLog {
    jvm: Jvm,
    /// What the JVM calls it; `None` before Java 9.
    output: Option<String>,
    name: String,
    file: File,
    filter: HeaderFilter,
}

impl JvmLog {
    /// The log that a JVM has because of the launch option, if it has.
    pub(super) fn launched(jvm: Jvm, option: &LaunchOption) -> Option<Self> {
        let [unified, legacy] = option.file_names(jvm.inner_pid);
        let mut candidates = [(unified, Some(option.output())), (legacy, None)].into_iter();
        let (file, name, output) =
            candidates.find_map(|(name, output)| Some((jvm.open(&name).ok()?, name, output)))?;
        Some(Self { jvm, output, name, file, filter: HeaderFilter::default() })
    }

    /// The log that a JVM has been told to write to `/tmp/NAME`.
    fn attached(jvm: Jvm, name: String) -> io::Result<Self> {
        let output = format!("/tmp/{name}");
        let file = jvm.open(&name).inspect_err(|_| drop(switch_off(&jvm, &output)))?;
        Ok(Self { jvm, output: Some(output), name, file, filter: HeaderFilter::default() })
    }

    /// Does what `jcmd PID VM.log` would. It may take seconds.
    pub(super) fn switch_on(jvm: Jvm, prefix: &str) -> io::Result<Self> {
        let name = format!("{prefix}.{:08x}.log", random() as u32);
        let what = format!("what={WHAT} decorators={DECORATORS} output_options={ROTATION}");
        attach::run(&jvm, &format!("VM.log output=/tmp/{name} {what}"))?;
        Self::attached(jvm, name)
    }

    pub(super) fn switch_off(&self) -> io::Result<()> {
        match &self.output {
            Some(output) => switch_off(&self.jvm, output),
            None => {
                let flags = ["PrintGCDetails", "PrintGC"];
                flags.iter().try_for_each(|flag| attach::clear_flag(&self.jvm, flag))?;
                Err(io::Error::other(
                    "Java 8 logs no more collections, but keeps it open until a restart",
                ))
            }
        }
    }

    /// Copies what has been logged since the last time.
    pub(super) fn read(&mut self, journal: &mut Journal) {
        // Looking for a successor first means that the old file was complete when it was read.
        let inode = |file: &File| file.metadata().ok().map(|facts| facts.ino());
        let successor =
            self.jvm.open(&self.name).ok().filter(|file| inode(file) != inode(&self.file));
        let mut bytes = Vec::new();
        let mut outcome = self.file.read_to_end(&mut bytes);
        if let Some(successor) = successor {
            self.file = successor;
            outcome = outcome.and(self.file.read_to_end(&mut bytes));
        }
        let bytes = self.filter.pass(bytes);
        if !bytes.is_empty() {
            journal.log(self.jvm.pid, bytes);
        }
        if let Err(error) = outcome {
            journal.tell(&format!("cannot read the log of process {}: {error}", self.jvm.pid));
        }
    }
}

fn switch_off(jvm: &Jvm, output: &str) -> io::Result<()> {
    attach::run(jvm, &format!("VM.log output={output} what=all=off"))
}

impl Drop for JvmLog {
    fn drop(&mut self) {
        for suffix in (0..ROTATED_FILES).map(|number| format!(".{number}")).chain([String::new()]) {
            let _ = fs::remove_file(self.jvm.temporary(&format!("{}{suffix}", self.name)));
        }
    }
}
