//! Unpacks zip and tar archives into a scratch directory, so that members can be read in any order.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::compression::Opened;

const MOST_MEMBERS: usize = 100_000;
const MOST_BYTES: u64 = 32 << 30;

/// A file taken out of an archive.
pub(super) struct Member {
    pub(super) name: String,
    pub(super) path: PathBuf,
}

pub(super) fn is_archive(head: &[u8]) -> bool {
    is_zip(head) || head.get(257..262) == Some(b"ustar")
}

fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

/// Holds unpacked members until it is dropped. They are stored under numbers, never their names.
#[derive(Default)]
pub(super) struct Scratch {
    directory: Option<TempDir>,
    files: usize,
    bytes: u64,
}

impl Scratch {
    /// Adds the archive's files to `members`. On an error, those before it are there, and so is
    /// the readable part of the one it came in.
    pub(super) fn unpack(
        &mut self,
        mut archive: Opened,
        members: &mut Vec<Member>,
    ) -> io::Result<()> {
        if is_zip(archive.head()) {
            // A zip's index is at its end.
            let copy = self.next_path()?;
            self.fill(&copy, &mut archive)?;
            return self.unpack_zip(File::open(copy)?, members);
        }
        for entry in tar::Archive::new(archive).entries()? {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() || entry.header().entry_type().is_gnu_sparse()
            {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                self.add(name, &mut entry, members)?;
            }
        }
        Ok(())
    }

    fn unpack_zip(&mut self, file: File, members: &mut Vec<Member>) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
        let mut first_failure = Ok(());
        for index in 0..archive.len() {
            let outcome = archive.by_index(index).map_err(io::Error::from).and_then(|mut entry| {
                let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
                if entry.is_file() { self.add(name, &mut entry, members) } else { Ok(()) }
            });
            first_failure = first_failure.and(outcome);
        }
        first_failure
    }

    fn add(
        &mut self,
        name: String,
        content: &mut dyn Read,
        members: &mut Vec<Member>,
    ) -> io::Result<()> {
        let path = self.next_path()?;
        let outcome = self.fill(&path, content);
        members.push(Member { name: name.trim_start_matches("./").to_owned(), path });
        outcome
    }

    fn next_path(&mut self) -> io::Result<PathBuf> {
        if self.files == MOST_MEMBERS {
            return Err(io::Error::other(format!("archives hold more than {MOST_MEMBERS} files")));
        }
        self.files += 1;
        let directory = match &mut self.directory {
            Some(directory) => directory,
            empty => empty.insert(TempDir::with_prefix("gcscope-")?),
        };
        Ok(directory.path().join(self.files.to_string()))
    }

    fn fill(&mut self, path: &Path, content: &mut dyn Read) -> io::Result<()> {
        self.bytes +=
            io::copy(&mut content.take(MOST_BYTES - self.bytes), &mut File::create(path)?)?;
        if self.bytes == MOST_BYTES {
            return Err(io::Error::other(format!(
                "archives unpack to more than {} GiB",
                MOST_BYTES >> 30
            )));
        }
        Ok(())
    }
}
