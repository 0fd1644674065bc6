//! A file that has no name until it is whole and on the disk, so that no signal leaves half of it.

use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::Path;

use tempfile::TempPath;

pub(crate) struct Draft(File);

impl Draft {
    pub(crate) fn new(directory: &Path) -> io::Result<Self> {
        tempfile::tempfile_in(directory).map(Self)
    }

    pub(crate) fn file(&self) -> &File {
        &self.0
    }

    /// Gives it a hidden name, ready to be renamed to `target`, and the permissions of that file.
    pub(crate) fn name_beside(&self, target: &Path) -> io::Result<TempPath> {
        let named = hidden().make_in(directory_of(target), |path| self.name(path, target))?;
        Ok(named.into_temp_path())
    }

    /// Gives it the new name `path`, and the permissions of `model` if that exists.
    pub(crate) fn name(&self, path: &Path, model: &Path) -> io::Result<()> {
        let prepare = |file: &File| {
            model.metadata().map_or(Ok(()), |model| file.set_permissions(model.permissions()))
        };
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, CWD, linkat};

            prepare(&self.0).and_then(|()| sync_file(&self.0))?;
            let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&self.0));
            if linkat(CWD, own, CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
                return Ok(());
            }
        }
        // Other systems, and network file systems, cannot name a file that has no name.
        let (mut content, mut copy) = (&self.0, File::create_new(path)?);
        let copied =
            prepare(&copy).and(content.rewind()).and_then(|()| io::copy(&mut content, &mut copy));
        copied.and_then(|_| sync_file(&copy)).inspect_err(|_| drop(std::fs::remove_file(path)))
    }
}

pub(crate) fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".gcscope-");
    builder
}

pub(crate) fn directory_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file system that has no way to do it is no failure.
pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput) => {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Makes new names outlast a power cut. Not every directory that can be written can be opened.
pub(crate) fn sync_directory(directory: &Path) {
    let _ = File::open(directory).and_then(|directory| directory.sync_all());
}
