//! The file that a capture replaces. A capture is written under its own name from the start, so
//! that it can be read while it grows, and the previous file waits beside it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Dropping this deletes the previous file.
pub(super) struct Previous {
    home: PathBuf,
    aside: TempPath,
}

impl Previous {
    /// Opens an empty file in the place of `path`. A device, or a file that cannot be renamed, is
    /// written to as it is.
    pub(super) fn replace(path: &Path) -> io::Result<(File, Option<Self>)> {
        let existing = path.metadata().ok().filter(fs::Metadata::is_file);
        let set_aside = || {
            // What may not be written, as a running program, may not be replaced either.
            File::options().write(true).open(path)?;
            let home = path.canonicalize()?;
            Ok::<_, io::Error>(Self { aside: move_beside(&home, "previous")?, home })
        };
        let Some((existing, previous)) = existing.and_then(|it| Some((it, set_aside().ok()?)))
        else {
            return Ok((File::create(path)?, None));
        };
        match File::create_new(&previous.home) {
            Ok(file) => {
                // Some file systems keep neither, and the capture matters more.
                let _ = file.set_permissions(existing.permissions());
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    let _ = fchown(&file, Some(existing.uid()), Some(existing.gid()));
                }
                Ok((file, Some(previous)))
            }
            Err(error) => previous.restore().and(Err(error)),
        }
    }

    /// Puts it back, over the capture.
    pub(super) fn restore(mut self) -> io::Result<()> {
        self.aside.disable_cleanup(true);
        fs::rename(&self.aside, &self.home)
    }

    /// Puts it back, and returns where the capture has gone.
    pub(super) fn restore_beside_capture(mut self) -> io::Result<PathBuf> {
        self.aside.disable_cleanup(true);
        let capture = move_beside(&self.home, "partial")?.keep()?;
        self.restore().map(|()| capture)
    }
}

/// Renames `capture.gcs` to a free name such as `capture.gcs.partial-Xa3k9Q`.
fn move_beside(file: &Path, word: &str) -> io::Result<TempPath> {
    let mut prefix = file.file_name().unwrap_or_default().to_owned();
    prefix.push(format!(".{word}-"));
    let directory = file.parent().unwrap_or(file);
    let free = tempfile::Builder::new().prefix(&prefix).tempfile_in(directory)?.into_temp_path();
    fs::rename(file, &free).map(|()| free)
}
