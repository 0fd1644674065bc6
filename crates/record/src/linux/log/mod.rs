//! Recording a runtime through its own log: it writes a temporary file, whose text goes into the
//! capture.

mod attach;

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::PathBuf;

use gcscope_model::launch::{Filter, LogFile, OwnLog};

use super::journal::Journal;
use super::procfs::{self, Status};
use super::scratch::random;

/// Whether a process has got far enough to take a request.
pub(super) fn is_up(pid: u32, own_log: &dyn OwnLog) -> bool {
    own_log.listener(pid).threads.iter().any(|name| procfs::has_thread_named(pid, name))
}

/// The logs that a command was told to write. Dropping it deletes them.
///
/// A runtime that cannot open its log may not start, so the files are not in a directory of ours,
/// which a later process or another user could find missing.
pub(super) struct LaunchedLogs {
    pub(super) own_log: &'static dyn OwnLog,
    pub(super) prefix: String,
}

impl LaunchedLogs {
    /// The processes that have a file, however briefly they lived.
    pub(super) fn writers(&self) -> Vec<u32> {
        let pid = |name: &str| self.own_log.writer(name.strip_prefix(&self.prefix)?);
        self.files().filter_map(|file| pid(file.file_name().to_str()?)).collect()
    }

    fn files(&self) -> impl Iterator<Item = fs::DirEntry> {
        let files = fs::read_dir("/tmp").into_iter().flatten().flatten();
        files.filter(|file| file.file_name().as_encoded_bytes().starts_with(self.prefix.as_bytes()))
    }
}

impl Drop for LaunchedLogs {
    fn drop(&mut self) {
        for file in self.files() {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// A process that writes a log, or can.
pub(super) struct Writer {
    own_log: &'static dyn OwnLog,
    pid: u32,
    inner_pid: u32,
    user: u32,
    /// Its `/tmp`, which may be a container's.
    directory: File,
}

impl Writer {
    pub(super) fn of(pid: u32, own_log: &'static dyn OwnLog) -> io::Result<Self> {
        let ids =
            Status::of(pid).and_then(|status| status.inner_pid().zip(status.effective_user()));
        let (inner_pid, user) = ids.ok_or(io::ErrorKind::NotFound)?;
        let directory = procfs::directory(pid, "/tmp".as_ref())?;
        Ok(Self { own_log, pid, inner_pid, user, directory })
    }

    /// One that ended before it was noticed.
    pub(super) fn ended(pid: u32, user: u32, own_log: &'static dyn OwnLog) -> io::Result<Self> {
        Ok(Self { own_log, pid, inner_pid: pid, user, directory: File::open("/tmp")? })
    }

    /// Whether it has opened its log, and may yet fail to start.
    pub(super) fn has_empty_log(&self, prefix: &str) -> bool {
        let length = |log: &LogFile| Some(self.open(&log.name).ok()?.metadata().ok()?.len());
        let logs = self.own_log.launched(prefix, self.inner_pid);
        logs.iter().any(|log| log.opens_early && length(log) == Some(0))
    }

    fn switch_off(&self, log: &LogFile) -> io::Result<()> {
        log.switch_off.iter().try_for_each(|request| attach::request(self, request))?;
        log.remains.map_or(Ok(()), |remains| Err(io::Error::other(remains)))
    }

    fn temporary(&self, name: &str) -> PathBuf {
        procfs::path_of(&self.directory).join(name)
    }

    /// Anyone can write to `/tmp`, so only a plain file of its own user will do.
    fn open(&self, name: &str) -> io::Result<File> {
        let file = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .open(self.temporary(name))?;
        let is_own = file.metadata().map(|facts| facts.is_file() && facts.uid() == self.user)?;
        if !is_own {
            return Err(io::Error::other("its log belongs to another user"));
        }
        // The runtime makes it readable by all. The recording matters more than a failure to mend that.
        let _ = file.set_permissions(Permissions::from_mode(0o600));
        Ok(file)
    }
}

/// A log that a process writes for us. Dropping it deletes the files.
pub(super) struct Log {
    writer: Writer,
    plan: LogFile,
    file: File,
    filter: Box<dyn Filter>,
}

impl Log {
    /// The log that a process has because of how it was launched, if it has.
    pub(super) fn launched(writer: Writer, prefix: &str) -> Option<Self> {
        let mut plans = writer.own_log.launched(prefix, writer.inner_pid).into_iter();
        let (file, plan) = plans.find_map(|plan| Some((writer.open(&plan.name).ok()?, plan)))?;
        Some(Self { filter: writer.own_log.filter(), writer, plan, file })
    }

    /// The log that a running process has been told to write to `/tmp/NAME`.
    pub(super) fn attached(writer: Writer, name: &str) -> io::Result<Self> {
        let (_, plan) = writer.own_log.switch_on(name);
        let file = writer.open(name).inspect_err(|_| drop(writer.switch_off(&plan)))?;
        Ok(Self { filter: writer.own_log.filter(), writer, plan, file })
    }

    /// It may take seconds.
    pub(super) fn switch_on(writer: Writer, prefix: &str) -> io::Result<Self> {
        let name = format!("{prefix}.{:08x}.log", random() as u32);
        attach::request(&writer, &writer.own_log.switch_on(&name).0)?;
        Self::attached(writer, &name)
    }

    pub(super) fn switch_off(&self) -> io::Result<()> {
        self.writer.switch_off(&self.plan)
    }

    pub(super) fn noun(&self) -> &'static str {
        self.writer.own_log.noun()
    }

    /// Copies what has been logged since the last time.
    pub(super) fn read(&mut self, journal: &mut Journal) {
        // Looking for a successor first means that the old file was complete when it was read.
        let inode = |file: &File| file.metadata().ok().map(|facts| facts.ino());
        let successor =
            self.writer.open(&self.plan.name).ok().filter(|file| inode(file) != inode(&self.file));
        let mut bytes = Vec::new();
        let mut outcome = self.file.read_to_end(&mut bytes);
        if let Some(successor) = successor {
            self.file = successor;
            outcome = outcome.and(self.file.read_to_end(&mut bytes));
        }
        let passed = self.filter.pass(bytes).map(|bytes| {
            if !bytes.is_empty() {
                journal.log(self.writer.pid, bytes);
            }
        });
        if let Err(error) = outcome.and(passed) {
            journal.tell(&format!("cannot read the log of process {}: {error}", self.writer.pid));
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        for suffix in self.plan.suffixes.iter().chain(&[""]) {
            let _ = fs::remove_file(self.writer.temporary(&format!("{}{suffix}", self.plan.name)));
        }
    }
}
