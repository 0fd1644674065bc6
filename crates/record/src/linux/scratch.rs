//! The temporary directory with the files that a command's runtimes load and write.
//!
//! The command may switch to another user, so anyone may use what is inside. Only those who can
//! read the command's environment know the inner directory's name.

use std::fs::{self, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use gcscope_model::launch::HOOK_LOG;

use super::procfs::{self, Census};

pub(super) fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

pub(super) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

pub(super) struct Scratch {
    pub(super) path: PathBuf,
    /// The process that was last seen to need it.
    user: Option<u32>,
}

impl Scratch {
    /// Chooses a name, and makes nothing yet.
    pub(super) fn new() -> Self {
        let temporary = std::path::absolute(std::env::temp_dir()).unwrap_or("/tmp".into());
        let [outer, inner] = [random(), random()];
        Self::at(temporary.join(format!("gcscope-{outer:012x}/{inner:016x}")))
    }

    pub(super) fn at(path: PathBuf) -> Self {
        Self { path, user: None }
    }

    fn outer(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub(super) fn exists(&self) -> bool {
        self.path.is_dir()
    }

    pub(super) fn create(&self) -> io::Result<()> {
        if !self.exists() {
            for (directory, mode) in [(self.outer(), 0o711), (&self.path, 0o755)] {
                fs::DirBuilder::new().mode(0o700).create(directory)?;
                set_mode(directory, mode)?;
            }
        }
        Ok(())
    }

    pub(super) fn write(&self, name: &str, contents: &[u8], mode: u32) -> io::Result<PathBuf> {
        let path = self.path.join(name);
        self.create()?;
        fs::write(&path, contents)?;
        set_mode(&path, mode).map(|()| path)
    }

    /// Makes the hooks fall silent.
    pub(super) fn remove_log(&self) {
        let _ = fs::remove_file(self.path.join(HOOK_LOG));
    }

    /// Whether any process has it in its environment. That one's children could not start without it.
    pub(super) fn is_needed(&mut self) -> bool {
        let name = self.path.file_name().unwrap_or_default().as_encoded_bytes();
        let needs_it = |&pid: &u32| {
            let environment = fs::read(procfs::path(pid, "environ")).unwrap_or_default();
            // A helper is told of the directory in a variable that begins like this.
            environment.split(|&byte| byte == 0).any(|variable| {
                !variable.starts_with(b"GCSCOPE_") && memchr::memmem::find(variable, name).is_some()
            })
        };
        let anyone = || Census::default().newcomers(true).into_iter().find(needs_it);
        self.user = self.user.filter(needs_it).or_else(anyone);
        self.user.is_some()
    }

    pub(super) fn remove(&self) {
        let _ = (fs::remove_dir_all(&self.path), fs::remove_dir(self.outer()));
    }
}
