//! Makes a directory's files appear only once all of them are whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::draft::{self, Draft};

pub(super) struct Drafts {
    files: Vec<(String, Draft)>,
    target: PathBuf,
    target_exists: bool,
}

impl Drafts {
    pub(super) fn begin(target: &Path, names: Vec<String>) -> io::Result<Self> {
        let target = std::path::absolute(target)?;
        let target_exists = target.is_dir();
        // Inside an existing directory, which may be a mount point or have a read-only parent.
        let home = if target_exists { &target } else { draft::directory_of(&target) };
        fs::create_dir_all(home)?;
        let files = names.into_iter().map(|name| Ok((name, Draft::new(home)?)));
        Ok(Self { files: files.collect::<io::Result<_>>()?, target, target_exists })
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().map(|(_, draft)| draft.file())
    }

    /// A new directory appears whole. In one that exists, each file is replaced whole, and nothing
    /// else is touched.
    pub(super) fn publish(self) -> io::Result<()> {
        let Self { files, target, target_exists } = &self;
        if let Some((name, _)) = files.iter().find(|(name, _)| target.join(name).is_dir()) {
            return Err(io::Error::other(format!("{name} in it is a directory")));
        }
        // The slow part comes before any file has a name that a signal would leave behind.
        self.files().try_for_each(draft::sync_file)?;
        let home = if *target_exists { target } else { draft::directory_of(target) };
        let mut hidden = draft::hidden().tempdir_in(home)?;
        for (name, draft) in files {
            draft.name(&hidden.path().join(name), &target.join(name))?;
        }
        if *target_exists {
            for (name, _) in files {
                fs::rename(hidden.path().join(name), target.join(name))?;
            }
        } else {
            draft::sync_directory(hidden.path());
            fs::rename(hidden.path(), target)?;
            hidden.disable_cleanup(true);
        }
        draft::sync_directory(home);
        Ok(())
    }
}
