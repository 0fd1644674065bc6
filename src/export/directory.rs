//! Makes a directory's files appear only once all of them are whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A hidden directory that holds the files until they are published, and vanishes otherwise.
pub(super) struct Draft {
    hidden: TempDir,
    target: PathBuf,
    target_exists: bool,
}

impl Draft {
    pub(super) fn begin(target: &Path) -> io::Result<Self> {
        let target = std::path::absolute(target)?;
        let target_exists = target.is_dir();
        // Inside an existing directory, which may be a mount point or have a read-only parent.
        let home = if target_exists { &target } else { target.parent().unwrap_or(&target) };
        fs::create_dir_all(home)?;
        let hidden = tempfile::Builder::new().prefix(".gcscope-").tempdir_in(home)?;
        Ok(Self { hidden, target, target_exists })
    }

    pub(super) fn create(&self, name: &str) -> io::Result<File> {
        File::create_new(self.hidden.path().join(name))
    }

    /// A new directory appears whole. In one that exists, each of `names` is replaced whole, and
    /// nothing else is touched.
    pub(super) fn publish(mut self, names: &[String]) -> io::Result<()> {
        if !self.target_exists {
            fs::rename(self.hidden.path(), &self.target)?;
            self.hidden.disable_cleanup(true);
            return Ok(());
        }
        if let Some(name) = names.iter().find(|name| self.target.join(name).is_dir()) {
            return Err(io::Error::other(format!("{name} in it is a directory")));
        }
        for name in names {
            let (new, old) = (self.hidden.path().join(name), self.target.join(name));
            if let Ok(old) = old.metadata() {
                fs::set_permissions(&new, old.permissions())?;
            }
            fs::rename(new, old)?;
        }
        Ok(())
    }
}
