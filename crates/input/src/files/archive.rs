//! Unpacks zip and tar archives into a scratch file, so that members can be read in any order.

use std::io::{self, BufReader, Read};

use super::compression::{Opened, is_compressed};
use super::cut_zip;
use super::expansion::{Allowance, over_limit};
use super::stored::{ScratchFile, Stored, Stretch};

const MAX_MEMBERS: usize = 100_000;
const MAX_BYTES: u64 = 32 << 30;
const LONGEST_NAME: usize = 4096;

/// A file taken out of an archive.
pub(super) struct Member {
    pub(super) name: String,
    pub(super) stored: Stored,
    pub(super) size: u64,
}

impl Member {
    /// Whether it can yield more than its size. One that cannot be read is left to fail later.
    pub(super) fn may_expand(&self) -> bool {
        let mut head = Vec::new();
        let _ = self.stored.open().and_then(|file| file.take(512).read_to_end(&mut head));
        is_compressed(&head) || is_archive(&head)
    }
}

pub(super) fn is_archive(head: &[u8]) -> bool {
    is_zip(head) || head.get(257..262) == Some(b"ustar")
}

fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

/// Holds unpacked members, which last as long as anything refers to them.
#[derive(Default)]
pub(super) struct Scratch {
    file: Option<ScratchFile>,
    files: usize,
    bytes: u64,
}

impl Scratch {
    /// Adds the archive's files to `members`. On an error, those before it are there, and so is
    /// the readable part of the one it came in.
    pub(super) fn unpack(&mut self, archive: Opened, members: &mut Vec<Member>) -> io::Result<()> {
        let allowance = archive.allowance.clone();
        let mut unpacking = Unpacking { scratch: self, members, allowance, spent: 0 };
        if is_zip(archive.head()) { unpacking.zip(archive) } else { unpacking.tar(archive) }
    }

    fn next_stretch(&mut self) -> io::Result<Stretch> {
        if self.files == MAX_MEMBERS {
            return Err(over_limit(format!("archives hold more than {MAX_MEMBERS} files")));
        }
        self.files += 1;
        match &mut self.file {
            Some(file) => file.begin(),
            empty => empty.insert(ScratchFile::new()?).begin(),
        }
    }

    fn fill(&mut self, stretch: &mut Stretch, content: &mut dyn Read) -> io::Result<()> {
        let mut content = BufReader::with_capacity(1 << 16, content.take(MAX_BYTES - self.bytes));
        let copied = io::copy(&mut content, stretch);
        self.bytes += stretch.length;
        copied.and_then(|_| match self.bytes {
            MAX_BYTES => {
                Err(over_limit(format!("archives unpack to more than {} GiB", MAX_BYTES >> 30)))
            }
            _ => Ok(()),
        })
    }
}

/// One archive on its way into the scratch file.
struct Unpacking<'a> {
    scratch: &'a mut Scratch,
    members: &'a mut Vec<Member>,
    allowance: Allowance,
    spent: u64,
}

impl Unpacking<'_> {
    fn tar(&mut self, archive: Opened) -> io::Result<()> {
        for entry in tar::Archive::new(archive).entries()? {
            let mut entry = entry?;
            let kind = entry.header().entry_type();
            if kind.is_file() || kind.is_gnu_sparse() {
                self.add(shown(&entry.path_bytes()), &mut entry)?;
            }
        }
        Ok(())
    }

    fn zip(&mut self, mut archive: Opened) -> io::Result<()> {
        // A zip's index is at its end.
        let mut copy = self.scratch.next_stretch()?;
        let copied = self.scratch.fill(&mut copy, &mut archive);
        match zip::ZipArchive::new(BufReader::new(copy.clone())) {
            // An index for a later offset is that of a zip inside this one.
            Ok(archive) if archive.offset() == 0 => copied.and(self.indexed_zip(archive)),
            _ => {
                let front = BufReader::new(copy.clone());
                let salvaged = cut_zip::for_each_member(front, |name, content| match name.last() {
                    Some(b'/') => io::copy(&mut content.take(1), &mut io::sink()).map(drop),
                    _ => self.add(shown(name), content),
                });
                let cause = "the index at the end of the zip is missing or damaged";
                copied.and(salvaged).and(Err(io::Error::other(cause)))
            }
        }
    }

    fn indexed_zip(&mut self, mut archive: zip::ZipArchive<BufReader<Stretch>>) -> io::Result<()> {
        let mut first_failure = Ok(());
        for index in 0..archive.len() {
            let outcome = archive.by_index(index).map_err(io::Error::from).and_then(|mut entry| {
                if entry.is_file() { self.add(shown(entry.name_raw()), &mut entry) } else { Ok(()) }
            });
            match outcome {
                Err(error) if error.kind() == io::ErrorKind::QuotaExceeded => return Err(error),
                outcome => first_failure = first_failure.and(outcome),
            }
        }
        first_failure
    }

    fn add(&mut self, name: String, content: &mut dyn Read) -> io::Result<()> {
        let naming = |error: io::Error| io::Error::new(error.kind(), format!("at {name}: {error}"));
        let mut stretch = self.scratch.next_stretch().map_err(naming)?;
        let content = &mut self.allowance.cap(content, self.spent);
        let outcome = self.scratch.fill(&mut stretch, content).map_err(naming);
        let size = stretch.length;
        self.spent += size;
        self.members.push(Member { name, stored: Stored::Unpacked(stretch), size });
        outcome
    }
}

fn shown(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(&name[..name.len().min(LONGEST_NAME)]);
    name.trim_start_matches("./").to_owned()
}
